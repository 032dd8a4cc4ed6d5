"""What makes a run: never a program's mark; and each is added to an output only once."""
import shutil

import smpfile
from support import ROOT, ToolTest, dos_run

WRITTEN = ROOT / "testdata" / "written"
HERE = (0x2000, 0x10)
LIKE_SEAMS = "run 2: boss level", "run 2: boss", "run 3: e1m1.wad", "run 2: b.smp"
FORMATS = "smp", "kprf", "pprof", "igprof", "folded"


def played(text, tick=100, threads=1, blocks=5):
    """Blocks of 64 samples for each thread, and a mark, as smprec writes them."""
    run = dos_run(smprec=True)
    for start in range(0, blocks * 64, 64):
        if start <= tick < start + 64:
            run.mark(tick, text)
        for thread in range(1, threads + 1):
            run.samples([HERE] * 64, thread, start)
    return run


class RunsTest(ToolTest):
    def summary(self, *words):
        return self.dump_json("--summary", *words)["summary"][0]

    def runs(self, *words):
        summary = self.summary(*words)
        return summary["runs"], summary["total"]


class ProgramsMarks(RunsTest):
    def test_they_never_split_a_recording(self):
        for text in LIKE_SEAMS:
            for tick in 0, 10, 64, 100, 256, 300:
                self.write("a.smp", played(text, tick))
                self.assertEqual(self.runs("a.smp"), (1, 320), (text, tick))
            self.write("a.smp", played(text, threads=2))
            self.assertEqual(self.runs("a.smp"), (1, 640), text)

    def test_nor_one_of_watcoms_samplers(self):
        run = dos_run().samples([HERE] * 300)
        run.add(smpfile.MARK, 300, run.addresses([HERE]) + b"\1\0run 2: b.smp\0")
        self.write("a.smp", run.samples([HERE] * 300))
        self.smpconv("--to-smp", "--from=0s", "a.smp", "-o", "b.smp")
        for name in "a.smp", "b.smp":
            self.assertEqual(self.runs(name), (1, 600))

    def test_nor_a_merge_however_it_is_made(self):
        self.write("a.smp", played("run 2: b.smp"))
        for options in [], ["--from=0s"], ["--byte-order=big"]:
            notes = self.smpmerge(*options, "a.smp", "a.smp", "-o", "two.smp").errors
            self.smpmerge(*options, "two.smp", "a.smp", "two.smp", "-o", "five.smp")
            notes += self.smpconv("--to-smp", "--byte-order=little", "five.smp", "-o",
                                  "copy.smp").errors
            self.assertEqual(self.runs("copy.smp"), (5, 1600))
            self.assertNotIn("unknown", notes)

    def test_the_gate_sees_the_regression(self):
        self.write("a.smp", played("level 1"))
        self.write("b.smp", played("run 2: boss level", blocks=8))
        self.assertIn("60.0%", self.smpdump("--diff", "a.smp", "b.smp", "--fail-above=5%",
                                            status=3).errors)


class EarlierMerges(RunsTest):
    """Each is of three runs with the mark "run 2: boss level"."""
    TOTALS = {"flat": 960, "nested": 960, "filtered": 960, "threads": 1920}

    def test_they_keep_their_runs(self):
        for name, total in self.TOTALS.items():
            path = WRITTEN / f"runs-{name}.smp"
            self.assertEqual(self.runs(path), (3, total), name)
            self.assertEqual(self.runs(path, "--to=boss"), (3, total * 100 // 320), name)
            self.smpmerge(path, path, "-o", "six.smp")
            self.assertEqual(self.runs("six.smp"), (6, 2 * total), name)

    def test_their_runs_are_not_added_again(self):
        self.copy(WRITTEN / "runs-flat.smp", "all.smp")
        self.write("b.smp", played("run 2: boss level"))
        self.smpmerge("all.smp", "b.smp", "-o", "all.smp", status=1)
        self.write("b.smp", played("run 2: boss level", blocks=6))
        self.smpmerge("all.smp", "b.smp", "-o", "all.smp")

    def test_nor_those_of_a_sum_without_ids(self):
        self.write("all.folded", b"main 12\n")
        self.write("a.folded", b"main 5\n")
        self.write("b.folded", b"main 7\n")
        self.smpmerge("--to-folded", "a.folded", "all.folded", "b.folded", "-o",
                      "all.folded", status=1)
        self.smpmerge("--to-folded", "a.folded", "all.folded", "-o", "all.folded")


class Facts(RunsTest):
    def test_losses_stay_with_their_run(self):
        self.write("a.smp", played("x"))
        self.write("b.smp", played("x").lost(7))
        for options in [], ["--from=0s"]:
            self.smpmerge(*options, "b.smp", "a.smp", "-o", "two.smp")
            self.smpmerge("two.smp", "-o", "again.smp")
            self.assertEqual([self.summary("again.smp", side, "run 2")["lost"]
                              for side in ("--to", "--from")], [7, 0])

    def test_a_merge_remembers_salvaging(self):
        self.write("a.smp", played("x"))
        self.write("cut.smp", played("x").to_bytes()[:-100])
        for options in [], ["--from=0s"]:
            self.smpmerge("--salvage", *options, "a.smp", "cut.smp", "-o", "two.smp")
            self.assertEqual([block["is_salvaged"]
                              for block in self.dump_json("two.smp")["blocks"]
                              if block["kind"] == "RUN"], [False, True])

    def test_filtering_before_or_after_merging_is_the_same(self):
        self.write("a.smp", played("go", 100))
        self.write("b.smp", played("go", 30, blocks=6))
        cut = "--from=go", "--to=300ms"
        self.smpmerge(*cut, "a.smp", "b.smp", "a.smp", "-o", "before.smp")
        self.smpmerge("a.smp", "b.smp", "a.smp", "-o", "all.smp")
        self.smpconv("--to-smp", *cut, "all.smp", "-o", "after.smp")
        for name in "before.smp", "after.smp":
            file = self.sound_recording(name)
            self.assertEqual([mark.tick for mark in file.marks()],
                             [0, 200, 200, 470, 470])
            self.assertEqual((file.ticks, *self.runs(name)), (670, 3, 670))


class Twice(RunsTest):
    def setUp(self):
        super().setUp()
        for name in "abc":
            self.write(name, played("x"))

    def test_it_is_refused_in_every_format(self):
        for name in FORMATS:
            with self.subTest(name):
                to = f"--to-{name}"
                inputs = [f"{run}.{name}" for run in "abc"]
                for path in inputs:
                    self.smpconv(to, path[0], "-o", path)
                self.smpmerge(to, *inputs[:2], "-o", "all")
                self.smpmerge(to, "all", inputs[2], "-o", "all")
                before = (self.folder / "all").read_bytes()
                for again in inputs, inputs[:1], [self.folder / inputs[2]], ["all"]:
                    self.assertIn("already holds", self.smpmerge(
                        to, "all", *again, "-o", "all", status=1).errors)
                self.assertEqual((self.folder / "all").read_bytes(), before)
                self.assertEqual(self.runs("all"), (3, 960))
                self.smpmerge(to, "--force", "all", *inputs, "-o", "all")
                self.assertEqual(self.runs("all"), (6, 1920))

    def test_a_run_that_came_by_way_of_another_merge(self):
        for name in FORMATS:
            self.smpmerge("a", "b", "-o", "two")
            self.smpmerge(f"--to-{name}", "two", "c", "-o", "all")
            for again in "two", "b":
                self.smpmerge(f"--to-{name}", "all", again, "-o", "all", status=1)

    def test_folders(self):
        for folder in "one/1", "one/2":
            (self.folder / folder).mkdir(parents=True)
            self.write(f"{folder}/game.smp", played("x"))
        self.smpmerge("one/1/game.smp", "-o", "one/all")
        shutil.move(self.folder / "one", self.folder / "moved")
        self.smpmerge("moved/all", "moved/1/game.smp", "-o", "moved/all", status=1)
        self.smpmerge("moved/all", "moved/2/game.smp", "-o", "moved/all")

    def test_a_new_recording_under_an_old_name_is_added(self):
        self.smpmerge("a", "b", "-o", "all")
        self.write("a", played("x", blocks=6))
        self.smpmerge("all", "a", "-o", "all")
        self.assertEqual(self.runs("all"), (3, 1024))
