"""Loops and threads that only wait."""
import re

import smpfile
from support import ROOT, ToolTest, csv_rows, flat_run, needs_decoder

DATA = ROOT / "testdata" / "smprec"
RECORDINGS = [DATA / f"waits-{kind}" / "game.smp" for kind in ("flat", "small")]
SOURCE = (ROOT / "tests" / "watcom" / "programs" / "waits.c").read_text()
PARTS = re.findall(r"^void (w[ao]\w+)\(void\)$",
                   re.sub(r"#ifdef LIBRARY.*?#endif", "", SOURCE, flags=re.S), re.M)


def waiting_in(rows):
    return round(sum(int(row["self"]) * float(row["waiting_percent"] or 0) / 100
                     for row in rows))


class Waiting(ToolTest):
    def table(self, *arguments):
        return csv_rows(self.smpdump("--csv", *arguments).text)


@needs_decoder
class Recorded(Waiting):
    def test_each_part_is_what_its_name_says(self):
        self.assertEqual(len(PARTS), 16)
        for path in RECORDINGS:
            for name in PARTS:
                with self.subTest(path=path.parent.name, name=name):
                    rows = self.top(path, f"--focus={name}")
                    share = waiting_in(rows) / sum(int(row["self"]) for row in rows)
                    if name == "work_and_wait":
                        self.assertTrue(0.3 < share < 0.8, share)
                    elif name.startswith("wait"):
                        self.assertGreater(share, 0.95)
                    else:
                        self.assertEqual(share, 0)

    def test_every_way_of_reading_agrees(self):
        for path in RECORDINGS:
            summary = self.table("--summary", path)[0]
            for way in [], ["--from=0s"], *([f"--by={by}"] for by in (
                    "module", "line", "address", "loop", "thread")):
                rows = self.top(path, *way)
                self.assertEqual(waiting_in(rows), int(summary["waiting_total"]), way)
                self.assertEqual(sum(int(row["self"]) for row in rows),
                                 int(summary["total"]))
            places = [row["address"] for row in self.top(path, "--by=address")]
            self.assertEqual(len(places), len(set(places)))

    def test_marks_and_the_hot_loop(self):
        path = RECORDINGS[0]
        marked = {row["function"]: row["waiting"] for row in self.top(path)}
        self.assertEqual((marked["wait_ticks"], marked["work_and_wait"]), ("1", "0"))
        self.assertRegex(self.smpdump("--top", path).text, r"  waiting  wait_ticks")
        self.assertRegex(self.smpdump("--summary", path).text, r"Hot loop  work_")

    def test_a_merge_keeps_them(self):
        folder = RECORDINGS[0].parent
        for name in "game.exe", "game.map", "game.sym":
            self.copy(folder / name)
        self.smpmerge("--force", RECORDINGS[0], RECORDINGS[0], "-o", "all.smp")
        self.assertEqual(waiting_in(self.top("all.smp")),
                         2 * waiting_in(self.top(RECORDINGS[0])))


@needs_decoder
class Gate(Waiting):
    """Made-up runs of the recorded program, which waits and works in one function."""

    def setUp(self):
        super().setUp()
        for name in "game.exe", "game.map", "game.sym":
            self.copy(RECORDINGS[0].parent / name)
        self.at = {
            row["waiting"]: tuple(int(part, 16) for part in row["address"].split(":"))
            for row in self.top(RECORDINGS[0], "--by=address")
            if row["function"] == "work_and_wait" and int(row["self"]) > 3}

    def game(self, name, frames, loading=0):
        run = smpfile.Builder()
        run.blocks = smpfile.read(RECORDINGS[0]).of_kind(smpfile.MAIN_LOAD,
                                                         smpfile.ADDR_MAP)
        if loading:
            run.samples([self.at["0"]] * loading)
        for work, wait in frames:
            run.mark(run.ticks, "frame")
            run.samples([self.at["0"]] * work + [self.at["1"]] * wait)
        return self.write(name, run.mark(run.ticks, "frame"))

    def test_the_gate_judges_the_work(self):
        slow = self.game("slow.smp", [(30, 10)] * 40)
        fast = self.game("fast.smp", [(20, 30)] * 40)
        overall = self.table("--diff", slow, fast, "--fail-above=2", "--table=overall")[0]
        self.assertEqual(
            [overall[key] for key in ("self", "base_work", "work", "verdict")],
            ["2000", "1200", "800", "less"])
        failed = self.smpdump("--diff", fast, slow, "--fail-above=2", status=3)
        self.assertIn("work_and_wait in waits grew by 50.0%", failed.errors)

    def test_waiting_that_one_side_cannot_show_is_work(self):
        self.smpconv("--to-folded", self.game("base.smp", [(20, 20)] * 40))
        self.assertIn("+25.0% against the base's 1600. Waiting counts as work", " ".join(
            self.smpdump("--diff", "base.folded",
                         self.game("now.smp", [(30, 20)] * 40)).text.split()))

    def test_a_conversion_is_not_judged_by_what_it_has_lost(self):
        games = {"base": [(30, 10)] * 40, "faster": [(20, 20)] * 40,
                 "half": [(60, 20)] * 20}
        for name, frames in games.items():
            self.game(f"{name}.smp", frames)
        for kind, runs in ("pprof", 1), ("kprf", 1), ("folded", 2), ("igprof", 3):
            for name in games:
                self.smpmerge(f"--to-{kind}", *[f"{name}.smp"] * runs,
                              "-o", f"{name}.{kind}")
            for ending in "smp", kind:
                with self.subTest(kind=kind, ending=ending):
                    gate = "--fail-above=2", "--diff", f"base.{kind}"
                    self.smpdump(*gate, f"base.{ending}")
                    self.assertIn("lost which samples wait", self.smpdump(
                        *gate, f"faster.{ending}", status=1).errors)
                    self.assertRegex(
                        self.smpdump(*gate, f"half.{ending}", status=1).errors,
                        "lost its frames, which were (20 against 40|40 against 20)")

    def test_a_time_filter_leaves_each_run_its_own_last_mark(self):
        self.smpmerge(*[self.game("game.smp", [(30, 10)] * 40)] * 3, "-o", "all.smp")
        for cut in "--from=50ms", "--to=500ms":
            one, three = (self.table("--frames", "--table=summary", cut, name)[0]
                          for name in ("game.smp", "all.smp"))
            self.assertEqual((int(three["frames"]), three["mean_seconds"]),
                             (3 * int(one["frames"]), one["mean_seconds"]), cut)

    def test_what_is_left_of_a_frame(self):
        summary = self.table("--summary", self.game("game.smp", [(30, 10)] * 40))[0]
        self.assertEqual(float(summary["waiting_percent"]), 25)
        self.assertAlmostEqual(float(summary["waiting_frame_seconds"]),
                               10 * float(summary["rate_seconds"]), 5)

    def test_the_shares_of_a_worst_frame_count_its_waiting(self):
        path = self.game("game.smp", [(10, 10)] * 30 + [(10, 30)])
        worst = self.table("--frames", "--table=worst", path)[0]
        self.assertEqual(float(worst["hot_percent"]), 25)

    def test_loading_that_is_left_out_is_mentioned(self):
        base = self.game("base.smp", [(30, 10)] * 40)
        now = self.game("now.smp", [(30, 10)] * 41, 1024)
        self.assertIn("outside frames is not judged, and went from 0.00 s to 1.0",
                      self.smpdump("--diff", base, now).text)
        text = self.smpdump("--diff", base, self.game("now.smp", [(30, 10)] * 41, 9)).text
        self.assertNotIn("outside frames", text)

    def test_it_is_no_cause_of_slow_frames(self):
        path = self.game("game.smp", ([(10, 10)] * 9 + [(10, 50)]) * 4)
        self.assertEqual([float(row["extra_seconds"]) for row in
                          self.table("--frames", "--table=rows", path)], [0])


class Threads(Waiting):
    MAP = "\n".join([
        "Open Watcom Linker Version 2.0", "_TEXT CODE AUTO 0001:00000000 00001000",
        "s = symbol is static", "Module: game.obj(game.c)", "0001:00000000  start_",
        "0001:00000100  draw_", "| Linker Statistics |"])
    START, DRAW, SYSTEM = (0x1B, 0x401009), (0x1B, 0x401109), (0x1B, 0x1000)

    def run_with(self, threads):
        self.write("game.map", self.MAP)
        run = flat_run()
        for thread, samples in enumerate(threads, 1):
            run.samples(samples, thread)
            run.callgraph([(0, [self.START])] + [(0, [])] * (len(samples) - 1), thread)
        return self.write("game.smp", run)

    def test_those_that_only_wait_dilute_nothing(self):
        busy, idle = [self.DRAW] * 75 + [self.SYSTEM] * 25, [self.SYSTEM] * 100
        for threads in [busy, idle, idle], [idle, busy, idle]:
            path = self.run_with(threads)
            for way in [], ["--from=0s"]:
                self.assertEqual(
                    [(row["function"], row["total"], row["total_percent"], row["waiting"])
                     for row in self.top(path, *way)],
                    [("draw", "75", "75.0000", "0"), ("[unknown]", "25", "25.0000", "0"),
                     ("start", "100", "100.0000", "0"),
                     ("[waiting threads]", "200", "", "1")])
            self.assertEqual([row["waiting"] for row in self.top(path, "--by=thread")],
                             ["0", "1", "1"])
            self.assertEqual(self.top(path, "--thread=3")[0]["self_percent"], "100.0000")

    def test_one_that_works_a_little_counts(self):
        path = self.run_with([[self.DRAW] * 100, [self.SYSTEM] * 95 + [self.DRAW] * 5])
        self.assertEqual(self.top(path)[0]["self_percent"], "52.5000")
