"""`go tool pprof` reads what we write, and we read what Go writes."""
import re
from collections import Counter

from consumers import (CALLGRAPH, CPP_SOURCES, HOSTILE_WEIGHTS, SOURCES, THREAD_SAMPLES,
                       THREADS, ConsumerTest, add_up, figures_of, table_figures)
from support import DOS16, ROOT, SMP, csv_rows, recording

ROW = re.compile(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.*)$", re.M)
INLINE = re.compile(r" \((partial-)?inline\)$")


class PprofTest(ConsumerTest):
    def setUp(self):
        super().setUp()
        self.go = self.program("go")

    def pprof(self, *arguments):
        outcome = self.run_program([self.go, "tool", "pprof", *arguments])
        self.assertEqual(outcome.errors, "")
        return outcome

    def rows(self, *arguments, index=0, unit="B"):
        """(name, flat, cum). The unit keeps pprof from rounding to kB or ms."""
        text = self.pprof("-top", "-nodefraction=0", f"-sample_index={index}",
                          f"-unit={unit}", *arguments).text
        rows = [(INLINE.sub("", name), int(flat), int(cum))
                for flat, cum, name in ROW.findall(text)]
        total = re.search(r"of (\d+)\w* total", text)[1]
        self.assertEqual(int(total), sum(flat for _, flat, _ in rows))
        return rows

    def figures(self, *arguments, **settings):
        return figures_of(self.rows(*arguments, **settings))


class GoReadsOurs(PprofTest):
    def test_flat_and_cum(self):
        for source in SOURCES:
            with self.subTest(source):
                self.assert_figures(self.figures(self.export(source, "pprof")), source)

    def test_cpp_overloads_stay_apart(self):
        for source in CPP_SOURCES:
            with self.subTest(source):
                own = self.figures(self.export(source, "pprof")).own
                self.assert_cpp_costs(own.values(), source)

    def test_time_is_samples_times_the_period(self):
        own = self.figures(self.export(CALLGRAPH, "pprof"), index="cpu", unit="us").own
        self.assertEqual((own["mix"], sum(own.values())), (357 * 998, 2406 * 998))

    def test_lines(self):
        source = recording("dos4g")
        found = self.figures("-lines", self.export(source, "pprof")).own
        table = csv_rows((source.parent / "wprof.tsv").read_text(), "\t")
        expected = add_up(
            (f"{row['function'].rstrip('_')} {row['file']}:{row['line']}", row["samples"])
            for row in table if row["file"])
        self.assertGreater(len(expected), 10)
        self.assertEqual({name: found[name] for name in expected}, dict(expected))

    def test_static_functions_differ_by_file(self):
        own = self.figures("-filefunctions", self.export(CALLGRAPH, "pprof")).own
        self.assertEqual((own["draw_column render.obj"], own["draw_column level.obj"]),
                         (1170, 119))

    def test_thread_tags(self):
        path = self.export(THREADS, "pprof")
        text = self.pprof("-tags", "-sample_index=0", path).text
        tags = re.findall(r"([\d.]+) +\(.*%\): (\d+)", text)
        self.assertEqual({int(tag): float(n) for n, tag in tags}, THREAD_SAMPLES)
        self.assertEqual(
            self.figures("-tagfocus=thread=^280$", "-relative_percentages", path).own,
            table_figures(self.top("--thread=280", THREADS)).own)

    def test_go_merges_as_smpmerge_does(self):
        runs = DOS16, SMP / "dos16" / "moved.smp"
        parts = [self.export(run, "pprof", f"{run.stem}.pb.gz") for run in runs]
        theirs = self.write("theirs.pb.gz", self.pprof("-proto", *parts).data)
        self.smpmerge("--to-pprof", *runs, "-o", "ours.pb.gz")
        expected = sum((self.ours(run).own for run in runs), Counter())
        self.assertEqual(sum(expected.values()), 1308)
        self.assertEqual(self.figures(theirs).own, expected)
        self.assertEqual(self.figures("ours.pb.gz").own, expected)
        self.assertEqual(self.ours(theirs).own, expected)

    def test_hostile_names(self):
        self.assertEqual(self.figures(self.export(self.hostile(), "pprof")).own,
                         HOSTILE_WEIGHTS)


class WeReadGo(PprofTest):
    def record(self):
        self.copy(ROOT / "testdata" / "pprof" / "demo.go")
        self.run_program([self.go, "run", "demo.go"], env={"CGO_ENABLED": "0"})

    def test_cpu_profile(self):
        self.record()
        theirs = self.figures("cpu.pb.gz")
        self.assertIn("main.spin", theirs.inclusive)
        self.assertEqual(self.ours("cpu.pb.gz"), theirs)
        self.assertEqual(self.figures(self.export("cpu.pb.gz", "pprof")), theirs)

    def test_every_counter_of_a_heap_profile(self):
        self.record()
        for counter, kept in [("alloc_objects", 64), ("alloc_space", 64 << 16),
                              ("inuse_objects", 64), ("inuse_space", 64 << 16)]:
            with self.subTest(counter):
                ours = table_figures(self.top("--counter", counter, "heap.pb.gz"))
                self.assertEqual(ours.own["main.keep"], kept)
                self.assertEqual(ours, self.figures("heap.pb.gz", index=counter))
