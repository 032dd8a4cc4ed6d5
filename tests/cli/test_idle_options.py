"""An option that a job has no use for draws one warning, and changes nothing else."""
import re

from support import DOS16, KPRF, ROOT, ToolTest, dos_run

INPUTS = {"SMP": DOS16, "MAP": DOS16.with_suffix(".map"), "KPRF": KPRF / "basic64.dat",
          "IGPROF": ROOT / "testdata" / "igprof" / "cpu.igprof"}

# A command, the options that it has no use for, and some that it has.
CASES = [
    ("smpdump SMP", "--symbols MAP,--no-symbols,--names raw,--tick-rate 5,--counter x",
     "--brief,--salvage,--symbolize"),
    ("smpdump --symbolize SMP", "--tick-rate 5", "--symbols MAP,--names raw"),
    ("smpdump KPRF", "--brief,--symbolize,--salvage,--names raw,--tick-rate 5", ""),
    ("smpdump IGPROF", "--brief,--symbolize,--symbols MAP,--tick-rate 5",
     "--names raw,--counter PERF_TICKS"),
    ("smpdump --check SMP", "--brief,--symbols MAP,--names raw,--salvage", ""),
    ("smpdump --top SMP", "--brief,--counter x,--tick-rate 5", "--symbols MAP,--salvage"),
    ("smpdump --top --no-symbols SMP", "--symbols MAP,--names raw", ""),
    ("smpdump --tree SMP", "--top", "--top=3"),
    ("smpdump --summary KPRF", "--salvage,--counter x", "--tick-rate 5"),
    ("smpconv --to-smp SMP -o -", "--symbols MAP,--names raw,--tick-rate 5",
     "--salvage,--no-symbols"),
    ("smpconv --to-smp --focus mix SMP -o -", "--counter x",
     "--symbols MAP,--names full"),
    ("smpconv --to-kprf SMP -o -", "--counter x", "--symbols MAP,--names raw"),
    ("smpconv --to-folded IGPROF -o -", "--symbols MAP,--no-symbols", "--names raw"),
    ("smpmerge SMP SMP -o -", "--symbols MAP,--names raw,--kprf-bits 64", "--strict"),
    ("smpmerge KPRF KPRF -o -", "--byte-order big,--tick-rate 5", "--kprf-bits 64"),
    ("smpmerge --to-folded SMP KPRF -o - --tick-rate 1GHz", "--counter x", "--salvage"),
]


class IdleOptions(ToolTest):
    def run_line(self, line):
        tool, *words = (INPUTS.get(word, word) for word in line.split())
        outcome = getattr(self, tool)(*words)
        return outcome.data, re.findall(r"(--\S+) has no effect on .*; ", outcome.errors)

    def test_each_is_named_once(self):
        for command, idle, _ in CASES:
            plain, _ = self.run_line(command)
            for option in idle.split(","):
                with self.subTest(command=command, option=option):
                    self.assertEqual(self.run_line(f"{command} {option}"),
                                     (plain, option.split()[:1]))

    def test_the_others_draw_no_warning(self):
        for command, _, useful in CASES:
            for option in useful.split(","):
                with self.subTest(command=command, option=option):
                    self.assertEqual(self.run_line(f"{command} {option}")[1], [])

    def test_a_rate_is_idle_for_a_converted_recording(self):
        for kind in "kprf", "pprof":
            self.smpconv(f"--to-{kind}", DOS16, "-o", "out")
            self.assertEqual(self.run_line("smpdump --top --tick-rate 5 out"),
                             (self.run_line("smpdump --top out")[0], ["--tick-rate"]))

    def test_names_count_in_a_merge_of_converted_files(self):
        self.smpconv("--to-smp", self.write("a.folded", "main;work 5\n"))
        for option in "--names raw", "--symbols a.map":
            _, idle = self.run_line(f"smpmerge a.smp a.smp -o b.smp {option}")
            self.assertEqual(idle, [])

    def test_a_name_that_promises_another_format(self):
        for job, name in [(["smpmerge"], "M.HTM"), (["smpconv", "--to-folded"], "x.html"),
                          (["smpconv", "--to-smp"], "y.htm.gz")]:
            self.assertIn("whatever the name; for html, give --to-html",
                          getattr(self, job[0])(*job[1:], DOS16, "-o", name).errors)
        self.assertNotIn("whatever", self.smpconv("--to-html", DOS16, "-oZ.HTM").errors)

    def test_salvage_hides_no_fault_from_the_check(self):
        self.write("a.folded", "a;b 3\nc;d 4\nno count\na 1\n")
        self.assertIn("line 3",
                      self.smpdump("--check", "--salvage", "a.folded", status=1).errors)

    def test_a_pipe_is_still_whole_after_the_look_at_it(self):
        outcome = self.smpconv("--to-smp", "--tick-rate", "5", "-",
                               stdin=DOS16.read_bytes())
        self.assertIn("--tick-rate has no effect", outcome.errors)
        self.assertEqual(outcome.data, DOS16.read_bytes())

    def test_an_option_of_another_report_is_wrong_usage(self):
        reports = {"--summary": "", "--check": "",
                   "--tree": "--top=3 --invert", "--timeline": "--top=3 --slices=2",
                   "--callers=mix": "", "--annotate=mix": "--source=. --unfold",
                   "--diff SMP": "--top=3 --by=line --sort=total --fail-above=5% "
                                 "--base-symbols=."}
        for report, own in reports.items():
            for option in ("--top=3 --by=line --sort=total --invert --slices=2 "
                           "--source=. --unfold --fail-above=5% "
                           "--base-symbols=.").split():
                with self.subTest(report=report, option=option):
                    words = [INPUTS.get(word, word) for word in report.split()]
                    fits = option in own.split()
                    outcome = self.smpdump(*words, option, DOS16, status=0 if fits else 2)
                    name = option.split("=")[0]
                    self.assertNotIn(f"{name} has no effect", outcome.errors)
                    if not fits:
                        self.assertEqual(outcome.data, b"")
                        self.assertIn(f"{name} does not go with", outcome.errors)

    def test_each_side_of_a_comparison_reads_its_own_symbols(self):
        for tool in "smpdump", "smpconv --to-html -o -":
            line = f"{tool} --base-symbols MAP --symbols MAP --diff"
            self.assertEqual(self.run_line(f"{line} SMP SMP")[1], [])
            self.assertEqual(self.run_line(f"{line} IGPROF SMP")[1], ["--base-symbols"])
            self.assertEqual(self.run_line(f"{line} SMP IGPROF")[1], ["--symbols"])

    def test_a_job_that_fails_calls_no_option_idle(self):
        self.write("empty", "")
        self.assertNotIn("no effect",
                         self.smpdump("--top", "--names=raw", "empty", status=1).errors)


class Repeats(ToolTest):
    def test_a_forced_merge_says_each_thing_once(self):
        for stamp in 1, 2:
            self.write(f"{stamp}.smp", dos_run(time_stamp=stamp).samples([(0x2000, 1)]))
        errors = self.smpmerge("--force", "--to-folded", *self.files(), "-o", "-").errors
        self.assertIn("is another build", errors)
        self.assertCountEqual(errors.splitlines(), set(errors.splitlines()))
