"""--diff of recordings with frames, and --diff --sort total."""
import json

from support import csv_rows, flat_run
from test_frames import FramesTest, game, plain_game, stack


def demo(count, frame, loading=0, mark="frame"):
    """`frame` maps stacks to milliseconds. `loading` comes before and after."""
    run = flat_run().stacks([stack("main work")] * (loading or 1))
    for _ in range(count):
        run.mark(run.ticks, mark)
        run.stacks([stack(text) for text, time in frame.items() for _ in range(time)])
    return run.mark(run.ticks, mark).stacks([stack("main work")] * (loading or 1))


class DiffTest(FramesTest):
    def compare(self, base, now, *arguments, status=0):
        paths = [run if isinstance(run, str) else self.save(run, name)
                 for run, name in ((base, "base.smp"), (now, "now.smp"))]
        self.result = self.smpdump("--json", "--diff", *paths, *arguments, status=status)
        return json.loads(self.result.text)

    def merged(self, name, runs):
        self.smpmerge(*[self.save(run, f"{i}.smp") for i, run in enumerate(runs)],
                      "-o", name)
        return name


def figures(report):
    return {row["figure"]: (row["base"], row["now"]) for row in report["frames"]}


def column(report, name):
    return {row["function"]: row[name] for row in report["rows"]}


class Figures(DiffTest):
    def test_each_side_has_its_own(self):
        report = self.compare(plain_game(), game({"main draw": 8}, {}))
        self.assertEqual(figures(report), {
            "frames": (40, 40), "frames_per_second": (83.3333, 125),
            "median_seconds": (0.01, 0.008), "p99_seconds": (0.03, 0.008),
            "worst_seconds": (0.03, 0.008), "slow_frames": (4, 0),
            "threshold_seconds": (0.015, 0.012)})
        self.assertNotIn("frame_seconds", report["overall"][0])
        self.assertRegex(self.smpdump("--diff", "base.smp", "now.smp").text,
                         r"frames per second +83.3 +125 +\+50.0%\n"
                         r"median +10.0 ms +8.0 ms")

    def test_none_unless_both_have_frames(self):
        bare = flat_run().stacks([stack("main draw")] * 480)
        self.assertEqual(self.compare(plain_game(), bare)["frames"], [])

    def test_merged_runs_count_as_one(self):
        runs = [plain_game().stacks([stack("main work")] * (i + 1)) for i in range(3)]
        report = self.compare(self.merged("all.smp", runs), plain_game())
        self.assertEqual({base == now for base, now in figures(report).values()}, {True})
        self.assertNotIn("frame_seconds", report["overall"][0])


class PerFrame(DiffTest):
    FAST, SLOW = {"main update": 2, "main draw": 8}, {"main update": 2, "main draw": 18}

    def test_a_demo_in_real_time(self):
        report = self.compare(demo(200, self.FAST, 500), demo(100, self.SLOW, 500),
                              "--fail-above=5%", status=3)
        (overall,) = report["overall"]
        self.assertEqual([overall[key] for key in
                          ("change_percent", "base_frame_seconds", "frame_seconds")],
                         [100, 0.01, 0.02])
        self.assertEqual(column(report, "change_frame_seconds"),
                         {"draw": 0.01, "update": 0})
        self.assertIn("draw in game grew by 100.0% of the base's time per frame",
                      self.result.errors)
        self.assertIn("+100.0% per frame, 20.00 ms against the base's 10.00 ms",
                      overall["sentence"])

    def test_more_frames_are_no_regression(self):
        for base in demo(100, self.SLOW, 500), demo(50, self.FAST, 1500):
            self.compare(base, demo(200, self.FAST, 500), "--fail-above=1%")

    def test_other_groupings_filters_and_totals(self):
        sides = demo(200, self.FAST, 500), demo(100, self.SLOW, 500)
        for arguments, percent in [(["--by=module"], 100), (["--focus=draw"], 125),
                                   (["--to=1.501s"], 100), (["--sort=total"], 100)]:
            report = self.compare(*sides, *arguments)
            self.assertEqual(report["rows"][0]["change_percent"], percent)
        self.assertEqual(column(report, "frame_seconds"),
                         {"main": 0.02, "draw": 0.018, "update": 0.002})

    def test_marks_of_other_texts_are_not_held_against_each_other(self):
        report = self.compare(demo(200, self.FAST, mark="sound"), demo(100, self.SLOW))
        self.assertEqual(report["overall"][0]["change_percent"], 0)

    def test_the_spread_is_that_of_the_time_per_frame(self):
        def runs(name, *lengths):
            return self.merged(name, [demo(3960 // length, {"main draw": length})
                                      for length in lengths])

        base = runs("a.smp", 9, 10, 11)
        for lengths, noise in ((10, 11, 12), True), ((18, 20, 22), False):
            report = self.compare(base, runs(f"{noise}.smp", *lengths))
            self.assertEqual(report["overall"][0]["noise"], noise)


class Totals(DiffTest):
    def test_callers_have_the_change_of_their_callees(self):
        base = game({"main update work": 10, "main draw draw work": 10}, {})
        now = game({"main update work": 5, "main draw draw work": 15}, {})
        self.assertEqual(column(self.compare(base, now), "change"), {"work": 0})
        report = self.compare(base, now, "--sort=total")
        self.assertEqual(column(report, "change"),
                         {"draw": 200, "update": -200, "main": 0, "work": 0})
        self.assertEqual(column(report, "total")["draw"], 600)
        rows = csv_rows(self.smpdump("--csv", "--diff", "base.smp", "now.smp", "--top=1",
                                     "--sort=total").text)
        self.assertEqual((rows[1]["function"], rows[1]["change"]), ("[3 more]", ""))

    def test_noise_goes_by_the_spread_of_the_totals(self):
        def runs(name, *times):
            return self.merged(name, [
                flat_run().stacks([stack("main draw draw work")] * time)
                .stacks([stack("main update work")] * (2000 - time))
                for time in times])

        base = runs("a.smp", 400, 700, 1000)
        for times, noise in ((700, 1000, 1300), True), ((1700, 1800, 1900), False):
            report = self.compare(base, runs(f"{noise}.smp", *times), "--sort=total")
            self.assertEqual(column(report, "noise")["draw"], noise)

    def test_what_has_no_totals(self):
        paths = self.save(plain_game(stacks=False), "a.smp"), self.save(plain_game())
        self.assertIn("a.smp: it has no call stacks",
                      self.smpdump("--diff", *paths, "--sort=total", status=1).errors)
        self.assertIn("--sort self or --sort total",
                      self.smpdump("--diff", *paths, "--sort=name", status=2).errors)

    def test_cut_stacks_are_warned_of(self):
        path = self.write("a.folded", "main;draw 50\n[cut];draw 50\n")
        self.assertNotIn("too low", self.smpdump("--diff", path, path).errors)
        self.assertIn("callers' totals are too low",
                      self.smpdump("--diff", path, path, "--sort=total").errors)
