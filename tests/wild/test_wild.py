"""The tools over recordings that others made, read in place from SAMP_WILD."""
import os
from collections import Counter
from pathlib import Path

import smpfile
from support import ToolTest, counts, times

FILES = sorted(Path(os.environ["SAMP_WILD"]).glob("*.[sS][mM][pP]"))


class Job:
    """What is asked of each file, which is `path`."""

    def setUp(self):
        super().setUp()
        self.original = smpfile.read(self.path)
        self.samples = self.original.samples()

    def test_check(self):
        self.assertEqual(self.smpdump("--check", self.path).errors, "")

    def test_dump(self):
        lines = self.smpdump(self.path).text.splitlines()
        self.assertEqual(
            [line for line in lines if line[:4] == "  - " and len(line) == 17],
            ["  - %04x:%08x" % sample.address for sample in self.samples])

    def test_json(self):
        self.assertEqual(
            [block["offset"] for block in self.dump_json(self.path)["blocks"]],
            [block.offset for block in self.original.blocks])

    def test_top(self):
        self.assertEqual(sum(counts(self.top(self.path)).values()), len(self.samples))

    def test_copy(self):
        self.assertEqual(self.smpconv("--to-smp", self.path, "-o", "-").data,
                         self.path.read_bytes())

    def test_kprofiler_round_trip(self):
        self.smpconv("--to-kprf", self.path, "-o", "a.kPrf2")
        self.smpconv("--to-smp", "a.kPrf2", "-o", "back.smp")
        functions = self.sound_data_set("a.kPrf2")["functions"]
        back = self.sound_recording("back.smp")
        self.assertEqual((back.rate, len(back.samples())),
                         (self.original.rate, len(self.samples)))
        self.assertCountEqual(
            Counter(s.address for s in back.samples()).values(),
            [f["OnTopOfStack"]["SumTicks"] / back.rate for f in functions])

    def test_merge_with_itself(self):
        self.smpmerge(self.path, self.path, "-o", "twice.smp")
        merged = self.sound_recording("twice.smp").samples()
        self.assertEqual(Counter(sample.address for sample in merged),
                         times(2, Counter(sample.address for sample in self.samples)))


def load_tests(loader, suite, pattern):
    for path in FILES:
        case = type(path.stem, (Job, ToolTest), {"path": path})
        suite.addTests(loader.loadTestsFromTestCase(case))
    return suite
