"""No output takes the place of a file that the user still needs."""
import gzip
import os

from support import BUILD, DOS16, KPRF, ROOT, ToolTest, recording

TESTDATA = ROOT / "testdata"
EXTENSIONS = {"kprf": ".kPrf2", "igprof": ".igprof", "pprof": ".pb.gz",
              "folded": ".folded", "callgrind": ".callgrind", "html": ".html",
              "speedscope": ".speedscope.json", "firefox": ".firefox.json"}


class Refusing(ToolTest):
    def setUp(self):
        super().setUp()
        self.copy(DOS16)
        self.copy(DOS16.with_suffix(".map"))

    def contents(self):
        return {name: (self.folder / name).read_bytes() for name in self.files()}

    def shell(self, command, status=0):
        return self.run_program(["sh", "-c", command], status,
                                env={"PATH": f"{BUILD}:{os.environ['PATH']}"})

    def assert_refused(self, command, words="which is an input"):
        with self.subTest(command):
            before = self.contents()
            self.assertIn(words, self.shell(command, 1).errors)
            self.assertEqual(self.contents(), before)


class Inputs(Refusing):
    def test_the_input_under_any_name(self):
        os.link(self.folder / "game.smp", self.folder / "hard")
        os.symlink("game.smp", self.folder / "soft")
        for name in "./game.smp", "hard", "soft", "- >>game.smp", "/dev/stdout 1<>hard":
            self.assert_refused(f"smpconv --to-html game.smp -o {name}")
            self.assert_refused(f"smpconv --to-smp - <game.smp -o {name}")

    def test_the_symbol_files_that_were_found(self):
        self.copy(DOS16.with_suffix(".map"), "game.sym")
        self.write("GAME.EXE", "MZ")
        os.link(self.folder / "game.map", self.folder / "hard")
        for name in "game.map", "game.sym", "GAME.EXE", "hard":
            for tool in "smpconv", "smpmerge":
                self.assert_refused(f"{tool} --to-html game.smp -o {name}")
        self.assert_refused("smpconv --to-smp game.smp -o game.map")

    def test_the_map_of_a_converted_input(self):
        self.smpconv("--to-smp", self.write("a.folded", "main;work 5\nmain;play 3\n"))
        self.assert_refused("smpconv --to-html a.smp -o a.map")
        # Each of these would write its own map under the same name.
        self.assert_refused("smpconv --to-smp --focus work a.smp -o a.part")
        self.assert_refused("smpmerge a.smp a.folded -o a.all")

    def test_a_symbol_file_that_was_given_but_is_not_needed(self):
        self.copy(DOS16.with_suffix(".map"), "other.map")
        for given in "other.map", "game=other.map":
            for tool in "smpconv", "smpmerge":
                self.assert_refused(
                    f"{tool} --to-smp --symbols {given} game.smp -o other.map")

    def test_the_list_of_inputs(self):
        self.write("list", "game.smp\n")
        self.assert_refused("smpmerge -T list -o list")
        self.assert_refused("smpmerge -T - -o list <list")

    def test_a_merge_may_replace_an_input_but_not_write_into_it(self):
        self.assert_refused("smpmerge game.smp game.smp -o - >>game.smp")
        total = self.dump_json("--top", "game.smp")["total"]
        self.shell("smpmerge game.smp - -o game.smp <game.smp")
        self.assertEqual(self.dump_json("--top", "game.smp")["total"], 2 * total)

    def test_a_merge_replaces_a_converted_input_together_with_its_map(self):
        self.smpconv("--to-smp", self.write("a.folded", "main;work 5\n"))
        self.smpmerge("a.smp", self.write("b.folded", "main;play 3\n"), "-o", "a.smp")
        self.assertEqual([row["function"] for row in self.top("a.smp")],
                         ["work", "play", "main"])

    def test_a_copy_may_share_the_map_of_its_original(self):
        self.smpconv("--to-smp", self.write("a.folded", "main;work 5\n"))
        self.smpconv("--to-smp", "a.smp", "-o", "a.smp.gz")
        self.assertEqual(self.top("a.smp.gz")[0]["function"], "work")


class DefaultNames(Refusing):
    def assert_kept(self, name, content):
        self.write("game" + EXTENSIONS[name], content)
        self.assert_refused(f"smpconv --to-{name} game.smp", "name the output with -o")

    def test_what_other_programs_wrote(self):
        igprof = (TESTDATA / "igprof" / "cpu.igprof").read_bytes()
        for name, content in [
                ("kprf", (KPRF / "basic64.dat").read_bytes()),
                ("pprof", (TESTDATA / "pprof" / "cpu.pb.gz").read_bytes()),
                ("igprof", igprof), ("igprof", igprof.replace(b"ID=52d2", b"ID=1")),
                ("folded", "perf;main;work 5\n"), ("folded", "GAME.EXE;main 2.5\n"),
                ("folded", self.smpconv("--to-folded", "game.smp", "-o", "-").data),
                ("igprof", "P=(HEX ID=1 N=(app) T=0.005)\n"),
                ("callgrind", "# callgrind format\nversion: 1\ncreator: callgrind-3\n"),
                ("speedscope", '{"$schema":"x",\n"exporter":"py-spy"}'),
                ("firefox", '{"meta":{"version":24,"interval":1}}'),
                ("html", "<!DOCTYPE html>\n<title>My game</title>")]:
            self.assert_kept(name, content)

    def test_any_other_file_until_it_is_named(self):
        for name, extension in EXTENSIONS.items():
            self.assert_kept(name, "my notes\n")
            self.assert_kept(name, gzip.compress(b"my notes\n")[:10])
            self.assert_kept(name, DOS16.read_bytes())
            self.smpconv(f"--to-{name}", "game.smp", "-o", "game" + extension)

    def test_a_conversion_of_an_earlier_recording_is_replaced(self):
        for source in "dos16", "dos16-callgraph", "win32-threads":
            path = self.with_maps(source)
            for name, extension in EXTENSIONS.items():
                with self.subTest(source=source, format=name):
                    self.smpconv(f"--to-{name}", "--to", "0.2s", path)
                    self.smpconv(f"--to-{name}", path)
                    new = path.with_name("new" + extension)
                    self.smpconv(f"--to-{name}", path, "-o", new)
                    data = path.with_name("game" + extension).read_bytes()
                    self.assertEqual(data.removeprefix(b"# written by libsamp 0\n"),
                                     new.read_bytes())

    def test_conversions_of_other_formats_are_replaced(self):
        for path in (self.write("a.txt", "main;work 5\n"),
                     self.copy(TESTDATA / "igprof" / "heap.igprof", "b.txt"),
                     self.copy(TESTDATA / "pprof" / "cpu.pb.gz", "c.gz")):
            for name in EXTENSIONS:
                with self.subTest(input=path.name, format=name):
                    self.smpconv(f"--to-{name}", path)
                    self.smpconv(f"--to-{name}", path)

    def test_a_data_set_of_the_first_release_is_replaced(self):
        self.copy(TESTDATA / "written" / "overlays.kPrf2", "game.kPrf2")
        self.smpconv("--to-kprf", "game.smp")


class DanglingLinks(ToolTest):
    def test_they_are_followed(self):
        (self.folder / "out").mkdir()
        os.symlink("out/next", self.folder / "first")
        os.symlink("last", self.folder / "out" / "next")
        self.smpconv("--to-smp", DOS16, "-o", "first")
        self.assertTrue((self.folder / "first").is_symlink())
        self.assertEqual((self.folder / "out" / "last").read_bytes(), DOS16.read_bytes())

    def test_one_that_leads_nowhere_is_left(self):
        for name, target in ("loop", "loop"), ("lost", "no/folder"):
            os.symlink(target, self.folder / name)
            self.smpmerge(recording("dos4g"), "-o", name, status=1)
            self.assertEqual(os.readlink(self.folder / name), target)
