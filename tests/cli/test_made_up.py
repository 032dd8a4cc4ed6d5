"""What a conversion has to make up never passes for a measurement."""
import json

from support import SMP, ToolTest, csv_rows

GAME = SMP.parent / "smprec" / "game"
HEAP = SMP.parent / "igprof" / "heap.igprof"


class MadeUp(ToolTest):
    def facts(self, *arguments):
        report = json.loads(self.smpdump("--top", "--json", *arguments).text)
        return report["unit"], report["total"], report["seconds_per_unit"]

    def test_bytes_stay_bytes_through_copies_filters_and_merges(self):
        self.smpconv("--to-smp", HEAP, "-o", "a.smp")
        self.smpconv("--to-smp", "--byte-order=big", "a.smp", "-o", "big.smp")
        self.smpconv("--to-smp", "--thread=1", "a.smp", "-o", "cut.smp")
        self.smpconv("--to-smp", "--no-symbols", HEAP, "-o", "bare.smp")
        self.smpconv("--to-smp", "--no-symbols", "--counter=MEM_LIVE", HEAP,
                     "-o", "live.smp")
        self.smpmerge("bare.smp", "live.smp", "-o", "sum.smp")
        live = self.facts("--counter=MEM_LIVE", HEAP)[1]
        totals = {"a": 2006188, "big": 2006188, "cut": 2006188, "sum": 2006188 + live}
        for name, total in totals.items():
            with self.subTest(name):
                self.assertEqual(self.facts(name), ("bytes", total, None))
                self.assertIn("no time order",
                              self.smpdump("--timeline", name, status=1).errors)
                self.smpdump("--check", name)

    def test_growth_is_not_scaled_away_nor_called_noise(self):
        for name, counter in ("a", "MEM_LIVE"), ("b", "MEM_TOTAL"):
            self.smpconv("--to-smp", "--counter", counter, HEAP, "-o", name + ".smp")
        report = json.loads(self.smpdump("--json", "--diff", "a.smp", "b.smp").text)
        self.assertEqual(report["overall"][0]["change"],
                         2006188 - self.facts("--counter=MEM_LIVE", HEAP)[1])
        self.assertFalse(any(row["noise"] for row in report["rows"]))

    def test_runs_of_a_scaled_sum_stay_apart(self):
        for name, counter in ("a", "MEM_LIVE"), ("b", "MEM_TOTAL"):
            self.smpconv("--to-smp", "--counter", counter, HEAP, "-o", name + ".smp")
        self.smpmerge("a.smp", "b.smp", "-o", "sum.smp")
        report = json.loads(self.smpdump("--json", "--diff", "a.smp", "sum.smp").text)
        self.assertEqual(report["overall"][0]["runs"], 2)
        self.assertAlmostEqual(report["overall"][0]["self"],
                               (self.facts("a.smp")[1] + 2006188) / 2, delta=1)

    def test_nominal_rate_is_no_rate(self):
        self.write("a.folded", b"main;f 30\nmain;g 10\n")
        for kind in "smp", "igprof":
            self.smpconv("--to-" + kind, "a.folded", "-o", "out")
            self.assertEqual(self.facts("out"), ("samples", 40, None))
        self.smpconv("--to-smp", "a.folded")
        self.assertEqual(self.facts("--tick-rate=100", "a.smp"), ("samples", 40, 0.01))
        self.assertNotIn("own rate",
                         self.smpdump("--top", "--tick-rate=100", "a.smp").errors)

    def test_viewers_are_told(self):
        for kind in "firefox", "speedscope":
            for path, is_made_up in (HEAP, True), (GAME / "game.smp", False):
                text = self.smpconv("--to-" + kind, path, "-o", "-").text
                self.assertEqual("order made up" in text, is_made_up)

    def test_estimated_calls_are_unknown_and_names_are_kept(self):
        self.smpconv("--to-kprf", GAME / "game.smp", "-o", "a.kPrf2")
        rows = csv_rows(self.smpdump("--top", "--csv", "a.kPrf2").text)
        self.assertEqual((rows[0]["function"], rows[0]["self"]), ("draw_span", "2532"))
        for column in "calls", "calls_made", "self_min", "self_avg", "total_max":
            self.assertEqual({row[column] for row in rows}, {""})
        threads = csv_rows(self.smpdump("--top", "--by=thread", "--csv", "a.kPrf2").text)
        self.assertEqual((threads[0]["self"], threads[0]["calls"]), ("3875", ""))
