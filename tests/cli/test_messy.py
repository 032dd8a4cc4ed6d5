"""Input as other programs, editors and careless names leave it."""
import re
import subprocess

import kprffile
import pproffile
import smpfile
from support import (BUILD, DOS16, KPRF, PATIENCE_SECONDS, ROOT, SMP, ToolTest, counts,
                     dos_run, expected_counts, recording)

PPROF = ROOT / "testdata" / "pprof"
# ESC, BEL, backspace, DEL, and CSI both as a byte and in UTF-8.
NASTY = b"zq\x1b[2J\x07\x08\x7f\x9b\xc2\x9bqz"
RAW_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\udc80-\udcff]")
NASTY_PATH = NASTY.decode(errors="surrogateescape")


class GoProfile(ToolTest):
    def test_flat_and_cum_are_go_s(self):
        rows = re.findall(r"(?m)^ +(\d+) +\S+% +\S+% +(\d+) +\S+%  (\S+)",
                          (PPROF / "cpu.top.txt").read_text())
        self.assertCountEqual([(row["self"], row["total"], row["function"])
                               for row in self.top(PPROF / "cpu.pb.gz")], rows)

    def test_total_and_period(self):
        report = self.dump_json("--top", PPROF / "cpu.pb.gz")
        self.assertEqual((report["total"], report["seconds_per_unit"]), (77, 0.01))


class SavedElsewhere(ToolTest):
    WAYS = {"CRLF": lambda text: text.replace(b"\n", b"\r\n"),
            "byte order mark": lambda text: b"\xef\xbb\xbf" + text,
            "trailing spaces": lambda text: text.replace(b"\n", b"  \n"),
            "no last line end": bytes.rstrip}

    def assert_read_alike(self, original, *arguments):
        self.copy(original, "text")
        expected = self.top(*arguments)
        self.assertEqual([row for row in expected if row["function"][0] == "["], [])
        for way, save in self.WAYS.items():
            with self.subTest(way):
                self.write("text", save(original.read_bytes()))
                self.assertEqual(self.top(*arguments), expected)

    def test_map(self):
        self.assert_read_alike(SMP / "dos16" / "game.map",
                               "--symbols=text", self.copy(DOS16))

    def test_nm_listing(self):
        self.assert_read_alike(KPRF / "basic64.nm",
                               "--symbols=text", self.copy(KPRF / "basic64.dat"))

    def test_a_map_that_ends_in_dos_s_control_z(self):
        self.write("game.map", (SMP / "dos16" / "game.map").read_bytes() + b"\x1a")
        self.assertEqual(counts(self.top(self.copy(DOS16))), expected_counts("dos16"))

    def test_nothing_after_control_z_is_read(self):
        for lines in 1, 3000, 20000:
            for rest in b"", b"0\nmain;old 99\n", b"\0" * 70000:
                text = b"main;draw 1\r\n" * lines + b"main;mix 10\x1a" + rest
                rows = self.top(self.write("a.folded", text))
                self.assertEqual({row["function"]: int(row["self"]) for row in rows
                                  if row["self"] != "0"}, {"draw": lines, "mix": 10})

    def test_a_list_of_inputs_ends_at_control_z(self):
        self.write("a.folded", "main;draw 3\n")
        self.write("list", b"\xef\xbb\xbfa.folded\x1aold\nmissing\n")
        self.smpmerge("--files-from=list", "--to-folded", "-o", "sum.folded")
        self.assertEqual(self.top("sum.folded")[0]["self"], "3")

    def test_folded_lines_that_end_in_cr_are_not_one_stack(self):
        path = self.write("a.folded", "main;fib 12\rmain;draw 1300\rmain 3\r")
        self.assertRegex(self.smpdump("--top", path, status=1).errors, "line 1: .*CR")

    def test_symbol_lines_that_end_in_cr_are_named_as_the_cause(self):
        for symbols, profile in ((SMP / "dos16" / "game.map", DOS16),
                                 (KPRF / "basic64.nm", KPRF / "basic64.dat")):
            for last in b"", b"\n":
                with self.subTest(symbols=symbols.name, last=last):
                    lines = symbols.read_bytes().splitlines()
                    self.write("text", b"\r".join(lines) + last)
                    outcome = self.smpdump("--top", "--symbols=text", self.copy(profile))
                    self.assertIn("text: its lines end in CR alone", outcome.errors)

    def test_a_progress_line_above_a_map_is_no_cr_line_end(self):
        clean = (SMP / "dos16" / "game.map").read_bytes()
        self.write("game.map", b"50%\r100%\n" + clean)
        self.assertEqual(counts(self.top(self.copy(DOS16))), expected_counts("dos16"))

    def test_an_unusable_file_that_is_both_given_and_found_draws_one_warning(self):
        self.write("game.map", "Open Watcom Linker\n")
        for given in "game.map", "./game.map", "game.exe=game.map":
            with self.subTest(given):
                outcome = self.smpdump("--top", "--symbols", given, self.copy(DOS16))
                self.assertEqual(outcome.errors.count("not using its symbols"), 1)

    def test_utf_16_is_named_as_the_cause(self):
        # It is what `>` writes in Windows PowerShell.
        self.write("stacks", "main;fib 12\r\n".encode("utf-16"))
        self.write("names", (KPRF / "basic64.nm").read_text().encode("utf-16"))
        self.assertIn("UTF-16", self.smpdump("--top", "stacks", status=1).errors)
        outcome = self.smpdump("--top", "--symbols=names", KPRF / "basic64.dat")
        self.assertIn("UTF-16", outcome.errors)


class ControlCharacters(ToolTest):
    """They could retitle, clear or reprogram a terminal."""

    REPORTS = [["--summary"], ["--tree"], ["--tree", "--invert"], ["--callers=zq*"],
               ["--annotate=zq*"], ["--timeline"],
               *(["--top", f"--by={what}"] for what in
                 ("function", "line", "address", "module", "file", "image", "thread"))]

    def shown(self, tool, *arguments):
        """What a command prints, having asserted that it is harmless."""
        process = subprocess.run([BUILD / tool, *arguments], cwd=self.folder,
                                 capture_output=True, timeout=PATIENCE_SECONDS)
        text = (process.stdout + process.stderr).decode(errors="surrogateescape")
        with self.subTest(ascii([tool, *arguments])):
            self.assertIn(process.returncode, (0, 1, 2))
            self.assertEqual([ascii(line) for line in text.split("\n")
                              if RAW_CONTROL.search(line)][:3], [])
        return text

    def assert_harmless(self, path):
        for form in [], ["--csv"], ["--json"]:
            texts = [self.shown("smpdump", *report, *form, path)
                     for report in [*self.REPORTS, ["--diff", path]]]
            self.assertRegex("".join(texts), "zq.+qz")
        for options in ([], ["--json"], ["--symbolize"], ["--check"], ["--callers=none"],
                        ["--top", "--from=none"], ["--top", "--image=none"],
                        ["--top", "--counter=none"], ["--top", "--thread=99"]):
            self.shown("smpdump", *options, path)
        for target in "folded", "callgrind", "igprof", "speedscope", "firefox", "html":
            self.shown("smpconv", f"--to-{target}", path, "-o", "-")
        self.shown("smpmerge", path, DOS16, "-o", "out")

    def test_in_a_recording_and_its_map(self):
        text = NASTY.decode("latin-1")
        run = dos_run(path=f"C:\\{text}\\game.exe").mark(0, text + "\r")
        run.image(f"{text}.dll", ((0, 0), (0x3000, 0)), kind=smpfile.CODE_LOAD)
        run.stacks([[(0x2000, 1), (0x201F, 5)], [(0x3000, 1)]])
        names = (SMP / "dos16" / "game.map").read_bytes()
        self.write("game.map", names.replace(b"mix_", NASTY).replace(b"util", NASTY))
        self.assert_harmless(self.write("game.smp", run))

    def test_in_a_data_set(self):
        data = (KPRF / "basic64.dat").read_bytes()
        for old in b"libshapes.so", b"two words":
            data = data.replace(old, b"zq\x1b\x07\x9bqz".ljust(len(old), b"_"))
        data = bytearray(data)
        name_at = kprffile.parse(data)["header"]["offThreads"] + 8
        data[name_at:name_at + len(NASTY) + 1] = NASTY + b"\0"
        self.assert_harmless(self.write("in", data))

    def test_in_an_igprof_dump(self):
        self.assert_harmless(self.write("in", (
            b"P=(ID=1 N=(@) T=0.005)\n"
            b"C1 FN0=(F0=(@)+1 N=(@))+0 V0=(@):(1,1,1) V1=(@2):(1,1,1)\n"
        ).replace(b"@", NASTY)))

    def test_in_a_pprof_profile(self):
        mark = "@" * len(NASTY)
        data = pproffile.build([([mark], [1, 1])], [(mark, mark)] * 2)
        self.assert_harmless(self.write("in", data.replace(mark.encode(), NASTY)))

    def test_in_a_source_file(self):
        self.write("src/util.c", (NASTY + b"\n") * 40)
        text = self.shown("smpdump", "--annotate=mix", "--source=src", recording("linux"))
        self.assertRegex(text, "zq.+qz")

    def test_in_the_names_of_files(self):
        good = self.write(f"{NASTY_PATH}.folded", NASTY + b" 1\n")
        bad = self.write(f"{NASTY_PATH}.bad", b"a 1\n" + NASTY + b" " + NASTY + b"\n")
        self.assert_harmless(good)
        listing = self.write("list", NASTY + b"\n")
        for command in (["smpdump", "--top", bad], ["smpdump", "--check", bad],
                        ["smpdump", NASTY_PATH], ["smpconv", "--to-smp", good],
                        ["smpdump", "--top", "--symbols", bad, DOS16],
                        ["smpdump", "--check", self.copy(DOS16, f"{NASTY_PATH}.1")],
                        ["smpconv", "--to-smp", DOS16, "-o", f"{NASTY_PATH}/out"],
                        ["smpmerge", "-T", listing, "-o", "out"],
                        ["smpdump", f"--{NASTY_PATH}"]):
            self.shown(*command)
