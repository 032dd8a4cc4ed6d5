"""Comparisons of merged runs, and what else makes a verdict trustworthy."""
import symfile
from support import KPRF, SMP, dos_run
from test_diff import IN_DRAW_COLUMN, OPTIMISED, DiffTest
from test_reports import DOS4G, IN_MIX

GAME = SMP.parent / "smprec" / "game"
FIXED = GAME.with_name("game-fixed")
RUNS = "game.smp", "run2.smp", "run3.smp"


class RunsTest(DiffTest):
    def merge(self, name, *words):
        self.smpmerge(*words, "-o", name)
        return name

    def runs_of(self, name, *counts):
        """Each count is of mix, or a pair of mix and draw_column."""
        pairs = [count if isinstance(count, tuple) else (count, 0) for count in counts]
        return self.merge(name, *(self.run_of(f"{i}-{name}", *pair)
                                  for i, pair in enumerate(pairs)))

    def overall(self, base, now, *options):
        return self.dump_json("--diff", base, now, *options)["overall"][0]

    def summary(self, base, now, *options):
        row = self.overall(base, now, *options)
        return row["base_runs"], row["runs"], row["base"], row["self"]


class PerRun(RunsTest):
    def test_three_runs_of_a_faster_build_pass(self):
        result = self.smpdump("--diff", self.run_of("a.smp", 1000, 0),
                              self.runs_of("b.smp", 985, 985, 986), "--fail-above=5%")
        self.assertRegex(" ".join(result.text.split()),
                         r"985 samples, .* per run; -1\.5% against the base's 1000.* "
                         r"means of 3 runs now and 1 in the base")

    def test_one_slower_run_fails_against_three(self):
        errors = self.smpdump("--diff", self.runs_of("a.smp", 1000, 1000, 1000),
                              self.run_of("b.smp", 1770, 0), "--fail-above=5%",
                              status=3).errors
        self.assertIn("[total] grew by 77.0%", errors)

    def test_single_runs_say_nothing_of_it(self):
        self.assertNotIn("per run", self.smpdump("--diff", DOS4G, OPTIMISED).text)

    def test_merged_again(self):
        both = self.merge("c.smp", self.runs_of("a.smp", 100, 100),
                          self.runs_of("b.smp", 200, 200, 200))
        self.assertEqual(self.summary("a.smp", both), (2, 5, 100, 160))

    def test_filtered_before_or_after_merging(self):
        base = self.runs_of("a.smp", (100, 7), (100, 50), (100, 9))
        self.smpconv("--to-smp", "--focus=mix", base, "-o", "after.smp")
        self.merge("before.smp", "--focus=mix", *(f"{i}-a.smp" for i in range(3)))
        for now in "after.smp", "before.smp":
            self.assertEqual(self.summary(base, now), (3, 3, 122, 100))

    def test_runs_that_were_cut_off_do_not_count(self):
        base = self.runs_of("a.smp", 100, 200, 400)
        self.smpconv("--to-smp", "--from=run 2", base, "-o", "late.smp")
        self.assertEqual(self.summary(base, "late.smp"), (3, 2, 233, 300))
        self.assertEqual(self.summary(base, base, "--to=run 2"), (1, 1, 100, 100))
        self.merge("later.smp", "--from=run 2", base, base)
        for late in "late.smp", "later.smp":
            self.assertEqual(
                self.smpdump("--diff", late, late, "--fail-above=5%").errors, "")

    def test_inputs_without_an_order(self):
        def merged(name, count):
            run = self.write("run.folded", b"main;mix %d\n" % count)
            return self.merge(name, run, run, run)

        row = self.overall(merged("a.smp", 627), merged("b.smp", 563))
        self.assertEqual((row["runs"], row["base"], row["self"], row["noise"]),
                         (3, 627, 563, False))

    def test_an_empty_run_does_not_thin_out_the_others(self):
        self.assertEqual(self.summary(self.runs_of("a.smp", 0, 90, 0, 110, 0),
                                      self.run_of("b.smp", 100, 0)), (2, 1, 100, 100))


class EachRunCut(RunsTest):
    def phased(self, name, loading, playing, quits=True):
        self.copy(SMP / "dos16" / "game.map")
        run = dos_run(time_stamp=0).samples([IN_DRAW_COLUMN] * loading)
        run.mark(loading, "playing").samples([IN_MIX] * playing)
        return self.write(name, run.mark(run.ticks, "quit") if quits else run)

    def test_marks_are_looked_up_in_each_run(self):
        fast, slow = self.phased("quit.smp", 50, 100), self.phased("slow.smp", 70, 250)
        base = self.merge("a.smp", fast, fast, fast)
        now = self.merge("b.smp", fast, slow, slow)
        cut = "--from=playing", "--to=quit"
        self.assertEqual(self.summary(base, now, *cut), (3, 3, 100, 200))
        self.assertTrue(self.overall(base, now, *cut)["by_spread"])
        self.smpdump("--diff", base, slow, *cut, "--fail-above=5%", status=3)
        self.assertEqual(self.summary(fast, base, "--from=playing"), (1, 3, 100, 100))
        self.assertEqual(self.summary(fast, base, "--to=QUI"), (1, 3, 150, 150))
        self.assertEqual(self.summary(base, now, "--from=run 2", "--to=playing"),
                         (2, 2, 50, 70))

    def test_times_count_from_the_start_of_each_run(self):
        base = self.runs_of("a.smp", 100, 200, 600)
        self.assertEqual(self.summary(base, base, "--from=50ms", "--to=300ms"),
                         (3, 3, 150, 150))

    def test_a_run_that_lacks_the_mark_is_named(self):
        good = self.phased("good.smp", 5, 5)
        now = self.merge("b.smp", good, self.phased("bad.smp", 5, 5, False), good)
        self.assertIn("no mark in run 2;",
                      self.smpdump("--diff", good, now, "--to=quit", status=1).errors)

    def test_a_run_that_never_reached_the_time_is_empty(self):
        base = self.runs_of("a.smp", 200, 50, 400)
        self.assertEqual(self.summary(base, base, "--from=100ms"), (2, 2, 200, 200))
        self.assertIn("run 2 of 3 has no samples in that time", self.smpdump(
            "--diff", base, base, "--from=100ms", "--fail-above=5%", status=1).errors)

    def test_other_reports_cut_each_run_too(self):
        run = self.phased("run.smp", 50, 100)
        summary = self.dump_json("--summary", self.merge("a.smp", run, run),
                                 "--from=playing")["summary"][0]
        self.assertEqual((summary["total"], summary["runs"]), (200, 2))
        self.assertAlmostEqual(summary["duration_seconds"], summary["seconds"])


class Sums(RunsTest):
    """Formats that know how many runs they hold, but not where those end."""

    def test_the_count_survives_merging_and_converting(self):
        runs = [self.run_of(f"{n}.smp", n, 0) for n in (100, 200, 600)]
        for name in "kprf", "pprof", "igprof", "folded":
            with self.subTest(name):
                to = f"--to-{name}"
                self.merge("sum", to, *runs)
                self.assertEqual(self.summary(runs[0], "sum"), (1, 3, 100, 300))
                self.merge("twice", to, "sum", "sum")
                self.assertEqual(self.summary("sum", "twice"), (3, 6, 300, 300))
                self.smpconv(to, self.merge("all.smp", *runs), "-o", "converted")
                self.assertEqual(self.summary("converted", "sum"), (3, 3, 300, 300))
                self.assertEqual(self.dump_json("--summary", "sum")["program"],
                                 "sum" if name == "folded" else "C:\\GAME.EXE")

    def test_measured_data_sets(self):
        one = self.copy(KPRF / "default32.dat")
        row = self.overall(one, self.merge("two.kPrf2", one, one), "--fail-above=0%")
        self.assertEqual((row["runs"], row["change"]), (2, 0))
        self.sound_data_set("two.kPrf2")

    def test_runs_appended_by_etp(self):
        one = KPRF.parent / "prf" / "etp.prf"
        self.copy(one.with_suffix(".map"))
        text = one.read_bytes()
        for content in text + text[text.index(b"Start Run"):], text + text:
            two = self.write("two.prf", content)
            row = self.overall(one, two, "--fail-above=0%")
            self.assertEqual((row["base_runs"], row["runs"], row["change"]), (1, 2, 0))
            self.assertRegex(self.smpdump("--summary", two).text, r"\nRuns +2, added up")
        self.assertNotIn("Runs", self.smpdump("--summary", one).text)

    def test_a_sum_among_the_runs_of_a_sample_file(self):
        run = self.run_of("a.smp", 100, 0)
        self.merge("sum", "--to-pprof", run, run)
        self.merge("three.smp", "sum", run)
        self.merge("six.smp", "three.smp", "three.smp")
        self.assertEqual(self.summary("three.smp", "six.smp"), (3, 6, 100, 100))
        self.assertFalse(self.overall("six.smp", "six.smp")["by_spread"])

    def test_callgrind_states_the_count(self):
        run = self.run_of("a.smp", 100, 0)
        self.assertIn("\ndesc: Runs: 2, added up\n",
                      self.smpmerge("--to-callgrind", run, run, "-o", "-").text)

    def test_a_default_name_spares_a_merge(self):
        run = self.run_of("a.smp", 100, 0)
        self.merge("b.smp", run, run)
        for to, extension in ("--to-kprf", ".kPrf2"), ("--to-pprof", ".pb.gz"):
            total = self.folder / self.merge("a" + extension, to, run, run)
            before = total.read_bytes()
            self.assertIn("will not overwrite", self.smpconv(to, run, status=1).errors)
            self.assertEqual(total.read_bytes(), before)
            self.smpconv(to, "b.smp")
            self.smpconv(to, "b.smp")


class Spread(RunsTest):
    def test_steady_runs_resolve_a_small_change(self):
        base = self.runs_of("a.smp", 627, 627, 627)
        row = self.overall(base, self.runs_of("b.smp", 563, 563, 563))
        self.assertEqual((row["change"], row["noise"], row["by_spread"]),
                         (-64, False, True))
        close = self.runs_of("c.smp", 620, 621, 620)
        self.assertFalse(self.overall(base, close)["noise"])
        self.assertTrue(self.overall(base, base)["noise"])

    def test_unsteady_runs_hide_a_large_one(self):
        self.assertTrue(self.overall(self.runs_of("a.smp", 1000, 2000, 1500),
                                     self.runs_of("b.smp", 1300, 2300, 1800))["noise"])

    def test_the_spread_of_fewer_than_three_runs_counts_too(self):
        for runs in (1000, 1200), (1100,):
            row = self.overall(self.runs_of("a.smp", 900, 1100),
                               self.runs_of("b.smp", *runs))
            self.assertEqual((row["noise"], row["by_spread"]), (True, False))

    def test_the_total_is_a_clock_and_a_row_is_a_count(self):
        base = self.run_of("a.smp", 3000, 2000)
        report = self.dump_json("--diff", base, self.run_of("b.smp", 2970, 2000))
        self.assertEqual([row["noise"] for row in report["rows"]], [True, True])
        self.assertEqual(report["overall"][0]["verdict"], "less")
        self.assertTrue(self.overall(base, "b.smp", "--focus=mix")["noise"])
        self.assertTrue(self.overall(base, self.run_of("c.smp", 3001, 2000))["noise"])

    def test_identical_runs_tell_no_more_than_one(self):
        """Twice the deviation is 64 for one run, and would be 37 for three."""
        base = self.runs_of("a.smp", *[(500, 500)] * 3)
        now = self.runs_of("b.smp", *[(550, 430)] * 3)
        report = self.dump_json("--diff", base, now)
        self.assertEqual([(row["change"], row["noise"]) for row in report["rows"]],
                         [(-70, False), (50, True)])
        self.assertIn("The runs on each side are identical",
                      " ".join(self.smpdump("--diff", base, now).text.split()))

    def test_independent_runs_lessen_the_sampling_error(self):
        base, now = (self.runs_of(name, *((mix + step, 500 - step)
                                          for step in (-24, 0, 24) * 2))
                     for name, mix in (("a.smp", 500), ("b.smp", 540)))
        report = self.dump_json("--diff", base, now)
        self.assertFalse(report["rows"][0]["noise"] or report["overall"][0]["identical"])

    def test_the_limit_is_that_of_welch(self):
        """With 4 degrees of freedom t is 2.776, and the standard error here 8.165."""
        base = self.runs_of("a.smp", 90, 100, 110)
        for gap, is_noise in (22, True), (23, False):
            now = self.runs_of("b.smp", 90 + gap, 100 + gap, 110 + gap)
            self.assertEqual(self.overall(base, now)["noise"], is_noise)

    def test_each_row_has_its_own_however_it_is_read(self):
        base = self.runs_of("a.smp", (100, 500), (900, 500), (500, 500))
        now = self.runs_of("b.smp", (300, 570), (1100, 570), (700, 570))
        for options in ([], ["--top=1"], ["--by=module"], ["--by=address"], ["--from=0s"],
                        ["--image=game"]):
            rows = self.dump_json("--diff", base, now, *options)["rows"]
            self.assertEqual([(row["change"], row["noise"]) for row in rows],
                             [(200, True), (70, False)], options)
        self.assertFalse(self.overall(base, now, "--ignore=mix")["noise"])

    def test_threads_whose_blocks_straddle_the_seams(self):
        def merged(name, second):
            run = dos_run(time_stamp=0).samples([IN_MIX] * 100, thread=1, tick=0)
            path = self.write("run.smp", run.samples([IN_DRAW_COLUMN] * second, thread=2,
                                                     tick=0))
            return self.merge(name, "--image=game", path, path, path)

        self.copy(SMP / "dos16" / "game.map")
        rows = self.dump_json("--diff", merged("a.smp", 50), merged("b.smp", 80),
                              "--by=thread")["rows"]
        self.assertEqual([(row["thread"], row["change"], row["noise"]) for row in rows],
                         [(2, 30, False), (1, 0, True)])

    def test_real_runs(self):
        base, now = (self.merge(f"{folder.name}.smp", *(folder / run for run in RUNS))
                     for folder in (GAME, FIXED))
        row = self.overall(base, now, "--base-symbols", GAME, "--symbols", FIXED)
        means = [round(sum(self.overall(f / run, f / run)["self"] for run in RUNS) / 3)
                 for f in (GAME, FIXED)]
        self.assertEqual([row["base"], row["self"], row["noise"]], [*means, False])


class Empty(RunsTest):
    def test_it_is_an_error_on_either_side_of_a_gate(self):
        full, empty = self.run_of("a.smp", 50, 0), self.run_of("none.smp", 0, 0)
        for pair in (full, empty), (empty, full):
            errors = self.smpdump("--diff", *pair, "--fail-above=5%", status=1).errors
            self.assertIn("none.smp: it has no samples", errors)
            self.smpdump("--diff", *pair)

    def test_so_is_one_run_among_others_wherever_it_stands(self):
        base, full = self.run_of("a.smp", 627, 0), self.run_of("full.smp", 1100, 0)
        timeless = self.run_of("timeless.smp", 0, 0)
        starved = dos_run(time_stamp=0)
        starved.ticks = 600
        for empty in timeless, self.write("starved.smp", starved):
            for place in range(3):
                runs = [full, full]
                runs.insert(place, empty)
                for to in "--to-smp", "--to-kprf", "--to-pprof":
                    now = self.merge("now", to, *runs)
                    self.assertEqual(self.summary(base, now), (1, 2, 627, 1100))
                    which = (f"run {place + 1} of 3" if to == "--to-smp"
                             else "1 of its 3 runs")
                    for gate, status in ([], 0), (["--fail-above=5%"], 1):
                        self.assertIn(f"{which} has no samples", self.smpdump(
                            "--diff", base, now, *gate, status=status).errors)

    def test_a_run_that_a_filter_emptied_still_counts(self):
        base = self.runs_of("a.smp", (100, 9), (0, 9))
        for more in [], ["--from=0s"]:
            self.assertEqual(self.summary(base, base, "--focus=mix", "--fail-above=5%",
                                          *more), (2, 2, 50, 50))

    def test_growth_from_nothing_is_no_share(self):
        pair = self.run_of("a.smp", 0, 9), self.run_of("b.smp", 7, 9)
        errors = self.smpdump("--diff", *pair, "--focus=mix", "--fail-above=5%",
                              status=3).errors
        self.assertIn("[total] grew to 7, and the base is empty", errors)

    def test_so_is_a_time_that_one_side_never_reached(self):
        self.smpdump("--diff", self.run_of("a.smp", 500, 0), self.run_of("b.smp", 50, 0),
                     "--from=100ms", "--fail-above=5%", status=1)

    def test_a_function_that_is_gone_is_not(self):
        self.smpdump("--diff", DOS4G, OPTIMISED, "--focus=draw_walls", "--fail-above=5%")

    def test_nor_are_slow_frames_that_are_gone(self):
        row = self.overall(GAME / "game.smp", FIXED / "game.smp", "--slower-than=25ms",
                           "--fail-above=5%")
        self.assertEqual((row["self"], row["change_percent"]), (0, -100))


class Rows(RunsTest):
    def test_change_against_its_own_base(self):
        pair = self.run_of("a.smp", 627, 3944), self.run_of("b.smp", 563, 3944)
        self.assertRegex(self.smpdump("--diff", *pair).text,
                         r"-1\.4% +-64 .* 627 +563 +-10\.2% .*mix")
        self.assertEqual(self.smpdump("--diff", *pair, "--csv").text.split()[0],
                         "module,function,base,self,change,change_percent,change_seconds,"
                         "noise,own_change_percent,waiting,waiting_percent")

    def test_a_new_function_has_none(self):
        rows = self.csv("--diff", self.run_of("a.smp", 5, 0), self.run_of("b.smp", 5, 9))
        self.assertEqual((rows[0]["self"], rows[0]["own_change_percent"]), ("9", ""))

    def test_symbols_for_the_base_alone(self):
        moved = self.write("old.smp", DOS4G.read_bytes())
        expected = self.csv("--diff", DOS4G, OPTIMISED)
        for more in [], ["--symbols", OPTIMISED.parent]:
            self.assertEqual(self.csv("--diff", moved, OPTIMISED, "--base-symbols",
                                      DOS4G.parent, *more), expected)
        self.smpdump("--top", DOS4G, "--base-symbols", DOS4G.parent, status=2)

    def test_shifted_lines_are_pointed_out(self):
        pair = DOS4G, OPTIMISED
        self.assertRegex(self.smpdump("--diff", *pair, "--by=line").errors,
                         r"shifted in 1 function.* draw_column was at lines 5-10")
        self.assertEqual(self.smpdump("--diff", *pair).errors, "")

    def test_a_line_is_compared_only_with_what_it_was(self):
        def build(name, first, last, counts):
            (self.folder / name).mkdir()
            self.write(f"{name}/game.map", symfile.wlink_map(
                [("_TEXT", "CODE", "0000:0000", 32)],
                ["Module: a.o(a.c)", "0000:0000  f_"],
                f"Line numbers for a.c\n\n{first} 0000:0000 {last} 0000:0010\n"))
            return self.write(f"{name}/game.smp", dos_run(time_stamp=0).samples(
                [(0x2000, 0)] * counts[0] + [(0x2000, 16)] * counts[1]))

        base = build("base", 5, 6, (100, 10))
        for now, expected in [
                (build("moved", 6, 7, (103, 11)), [(6, 100, 103), (7, 10, 11)]),
                (build("edited", 6, 9, (103, 11)), [(None, 110, 114)])]:
            rows = self.dump_json("--diff", base, now, "--by=line")["rows"]
            self.assertEqual([(row["line"], row["base"], row["self"]) for row in rows],
                             expected)

    def test_the_same_source_is_not_called_shifted(self):
        for pair in (GAME / "game.smp", FIXED / "game.smp"), (DOS4G, DOS4G):
            self.assertNotIn("shifted",
                             self.smpdump("--diff", *pair, "--by=line").errors)


class Page(RunsTest):
    def test_the_base_and_its_symbols_are_never_replaced(self):
        base = self.write("base.html", DOS4G.read_bytes())
        symbols = self.copy(DOS4G.with_suffix(".map"))
        for victim in base, symbols:
            before = victim.read_bytes()
            self.smpconv("--to-html", "--diff", base, "--base-symbols", symbols,
                         OPTIMISED, "-o", victim, status=1)
            self.assertEqual(victim.read_bytes(), before)

    def test_wrong_usage(self):
        for words in (["--to-folded", "--diff", DOS4G, OPTIMISED],
                      ["--to-html", "--diff", "-", "-"],
                      ["--to-html", "--base-symbols", ".", DOS4G]):
            self.smpconv(*words, "-o", "out", status=2)

    def test_its_options_are_idle_in_other_formats(self):
        for option in "--no-source", "--no-code", "--source=.":
            self.assertIn("it is for --to-html",
                          self.smpconv("--to-pprof", option, DOS4G, "-o", "out").errors)
            self.assertNotIn("no effect",
                             self.smpconv("--to-html", option, DOS4G, "-o", "out").errors)
