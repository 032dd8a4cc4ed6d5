"""Symbols, executable and recording are checked against each other."""
import re
import shutil

import smpfile
from support import ROOT, SMP, ToolTest, dos_run, needs_decoder

CODE = ROOT / "testdata" / "code"
FORMATS = sorted(path.parent.name for path in CODE.glob("*/tiles.smp"))


def move_symbols(text, distance):
    """A map whose functions are all a little further on, in segments of the same size."""
    def moved(match):
        return f"{match[1]}{int(match[2], 16) + distance:0{len(match[2])}x}{match[3]}"
    return re.sub(r"^(\w{4}:|)(\w{8}|\w{4})([ *+s] +\w+_\s*)$", moved, text, flags=re.M)


class OtherBuild(ToolTest):
    def enter(self, name):
        shutil.rmtree(self.folder)
        shutil.copytree(CODE / name, self.folder)
        return (self.folder / "tiles.map").read_text()

    def warnings(self, path="tiles.smp"):
        return "".join(line for line in self.smpdump("--top", path).errors.splitlines()
                       if "another build" in line)

    def test_the_true_builds_draw_no_warning(self):
        for path in [*CODE.glob("*/tiles.smp"), *SMP.glob("*/game.smp")]:
            self.assertEqual(self.warnings(path), "")

    def test_symbols_with_another_entry_point(self):
        for name in FORMATS:
            with self.subTest(name):
                text = self.enter(name)
                self.write("tiles.map",
                           re.sub(r"(Entry point address: \S+)\w\w", r"\g<1>7f",
                                  text))
                self.assertRegex(self.warnings(), "tiles.map: .* entry point")

    def test_symbols_with_more_code(self):
        for name in "le", "lx", "ne", "pe":
            with self.subTest(name):
                text = self.enter(name)
                self.write("tiles.map",
                           re.sub(r"( CODE .* )0000(\w{4})", r"\g<1>0001\2", text))
                self.assertRegex(self.warnings(), "tiles.map: .* size")

    @needs_decoder
    def test_symbols_of_the_same_size_whose_functions_have_moved(self):
        for name in FORMATS:
            with self.subTest(name):
                self.write("tiles.map", move_symbols(self.enter(name), -3))
                self.assertRegex(self.warnings(), "tiles.map: .* calls")

    def test_a_com_program_with_the_map_of_another(self):
        for old, new in ("00000006", "00000002"), ("002e:", "0041:"):
            text = self.enter("com")
            self.write("tiles.map", text.replace(old, new))
            self.assertRegex(self.warnings(), "tiles.map: .* size")

    @needs_decoder
    def test_a_com_program_with_a_map_of_its_size_and_few_functions(self):
        text = re.sub(r"\w+:\w+s .*\n|.* (play|start)_.*\n", "", self.enter("com"))
        self.write("tiles.map", text)
        self.assertEqual(self.warnings(), "")
        self.write("tiles.map", move_symbols(text, 2))
        self.assertRegex(self.warnings(), "tiles.map: .* functions start")

    @needs_decoder
    def test_code_behind_padding_or_data_and_code_that_rewrites_itself(self):
        start = "90 " * 64 + "c3 "
        # Read out of step, each of these instructions is another of the same length.
        span = "b0 b0 " * 12 + "c3"
        rewritten = "b8 90 90 " * 7 + "c3"
        for code, symbols, sampled in (
                (start + "00 " + span, [], range(0x142, 0x15A, 2)),
                (start + "04 " + span, [0x142], range(0x142, 0x15A, 2)),
                (start + rewritten, [0x141], [*range(0x141, 0x155), 0x100, 0x101])):
            self.write("a.com", bytes.fromhex(code))
            self.write("a.map", "Open Watcom Linker\ncreating a DOS .COM executable\n"
                       "_TEXT CODE AUTO 0000:0000 00000200\nModule: a.obj(a.obj)\n" +
                       "".join(f"0000:{at:04x}s     f{at:x}\n"
                               for at in [0x100, *symbols]))
            run = dos_run(0x2010, "C:\\A.COM").samples([(0x2000, at) for at in sampled])
            self.assertEqual(self.warnings(self.write("a.smp", run)), "")

    @needs_decoder
    def test_a_recording_of_other_code(self):
        for name in FORMATS:
            self.enter(name)
            true = smpfile.read(self.folder / "tiles.smp")
            run = smpfile.Builder()
            run.blocks = true.of_kind(smpfile.MAIN_LOAD, smpfile.ADDR_MAP)
            self.write("tiles.smp", run.samples(
                [(sample.address[0],
                  sample.address[1] + 7) for sample in true.samples()]))
            for _ in "with its map", "stripped":
                with self.subTest(name):
                    self.assertRegex(self.warnings(), "another build than was sampled")
                (self.folder / "tiles.map").unlink(missing_ok=True)
