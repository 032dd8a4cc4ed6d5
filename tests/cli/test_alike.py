"""What the three tools have in common works alike in each."""
import smpfile
from support import DOS16, ToolTest, recording


class Alike(ToolTest):
    def test_a_name_may_leave_out_smp(self):
        self.copy(DOS16, "run.SMP")
        self.assertEqual(self.smpdump("run").text, self.smpdump(DOS16).text)
        self.smpconv("--to-smp", "run", "-o", "copy.smp")
        self.assertEqual((self.folder / "copy.smp").read_bytes(), DOS16.read_bytes())
        self.assertEqual(self.smpmerge("run", "-o", "-").data,
                         self.smpmerge(DOS16, "-o", "-").data)

    def test_an_option_for_another_format_is_not_passed_over_in_silence(self):
        for tool in self.smpconv, self.smpmerge:
            for option, value, own in [("--byte-order", "big", "smp"),
                                       ("--smp-version", "2.1", "smp"),
                                       ("--kprf-bits", "64", "kprf")]:
                for name in "smp", "kprf", "folded":
                    errors = tool(f"--to-{name}", option, value, DOS16, "-o", "x").errors
                    self.assertEqual(f"{option} has no effect" in errors,
                                     name != own, errors)

    def test_a_name_in_another_letter_case_is_pointed_out(self):
        self.copy(DOS16, "runs/BZ.SMP")
        for name in "runs/bz.smp", "runs/bz":
            for tool, *options in ([self.smpdump], [self.smpconv, "--to-html"],
                                   [self.smpmerge, "-o", "x"]):
                self.assertIn("but runs/BZ.SMP exists",
                              tool(*options, name, status=1).errors)
        self.assertNotIn("exists", self.smpdump("runs/b.smp", status=1).errors)

    def test_a_name_that_promises_another_format(self):
        for name, meant in [("a.html", "html"), ("a.pb.gz", "pprof"),
                            ("A.KPRF2.gz", "kprf")]:
            self.assertIn(f"whatever the name; for {meant}, give --to-{meant}",
                          self.smpmerge(DOS16, "-o", name).errors)
        for arguments in ["a.smp.gz"], ["a.out"], ["a.html", "--to-smp"]:
            self.assertEqual(self.smpmerge(DOS16, "-o", *arguments).errors, "")

    def test_salvaging_keeps_the_names_of_a_converted_file(self):
        self.smpconv("--to-smp", self.write("a.folded", "main;work 5\n"))
        data = (self.folder / "a.smp").read_bytes()
        load = smpfile.parse(data).of_kind(smpfile.MAIN_LOAD)[0].offset
        self.write("a.smp", data[:load] + b"\xff" * 11 + data[load:])
        for tool, name in (self.smpconv, "b.smp"), (self.smpmerge, "c.smp"):
            tool("--salvage", "--to-smp", "a.smp", "-o", name)
            self.assertEqual([row["function"] for row in self.top(name)],
                             ["work", "main"])


class LeftOverMap(ToolTest):
    """A recording has taken the name of a converted file, whose map is still there."""

    def setUp(self):
        super().setUp()
        self.smpconv("--to-smp", self.write("old.folded", "main;work 5\n"), "-o", "a.smp")
        self.copy(recording("dos16-overlay-static"), "a.smp")

    def test_merging_keeps_the_overlay_records(self):
        self.assertEqual(self.smpmerge("a.smp", "-o", "b.smp").errors, "")
        before, after = (smpfile.read(self.folder / name).of_kind(smpfile.OVL_LOAD)
                         for name in ("a.smp", "b.smp"))
        self.assertGreater(len(before), 1)
        self.assertEqual([b.body for b in after], [b.body for b in before])

    def test_copying_leaves_it_behind(self):
        self.smpconv("--to-smp", "a.smp", "-o", "b.smp")
        self.assertEqual(self.files(), ["a.map", "a.smp", "b.smp", "old.folded"])
