"""The filters, which must choose the same samples in smpdump and smpconv."""
from collections import Counter

import smpfile
from support import KPRF, ToolTest, counts, expected_counts
from test_reports import (CALLGRAPH, DOS4G, LINUX, THREADS, folded_stacks, name_of,
                          summed, wprof_places)

PLAYING = 'playing "level 1", <fast>'


class Samples(ToolTest):
    def assert_keeps(self, path, options, wanted):
        expected = Counter(s.address for s in smpfile.read(path).samples() if wanted(s))
        self.assertTrue(expected)
        rows = self.top("--by", "address", *options, path)
        self.assertEqual({row["address"]: int(row["self"]) for row in rows},
                         {"%04x:%08x" % address: n for address, n in expected.items()})
        self.smpconv("--to-smp", *options, path, "-o", "cut.smp")
        # A file that is written afresh has selectors of its own.
        self.assertEqual(
            Counter(s.address[1] for s in self.sound_recording("cut.smp").samples()),
            summed((offset, n) for (_, offset), n in expected.items()))

    def test_thread(self):
        for thread in 272, 280, 284:
            self.assert_keeps(THREADS, ["--thread", thread], lambda s: s.thread == thread)

    def test_image_in_any_case(self):
        for name in "util.dll", "UTIL.DLL":
            self.assert_keeps(THREADS, ["--image", name],
                              lambda s: 0x1F0000 <= s.address[1] < 0x200000)

    def test_from_a_mark(self):
        self.assert_keeps(LINUX, ["--from", PLAYING], lambda s: s.tick >= 177)

    def test_to_is_exclusive(self):
        self.assert_keeps(LINUX, ["--to", PLAYING], lambda s: s.tick < 177)
        self.assert_keeps(LINUX, ["--from", PLAYING, "--to", "done"],
                          lambda s: 177 <= s.tick < 879)

    def test_times(self):
        self.assert_keeps(LINUX, ["--from", "0.1s", "--to", "300ms"],
                          lambda s: 100 <= s.tick < 300)
        self.assert_keeps(LINUX, ["--from", "0.5s", "--to", "done"],
                          lambda s: 500 <= s.tick < 879)

    def test_time_between_two_ticks(self):
        self.assert_keeps(DOS4G, ["--from", "1.5s"], lambda s: s.tick * 998 >= 1500000)
        self.assert_keeps(DOS4G, ["--to", "1.5s"], lambda s: s.tick * 998 < 1500000)

    def test_filters_combine(self):
        places = dict(wprof_places("linux"))
        self.assert_keeps(LINUX, ["--focus", "draw_*", "--to", "0.4s"],
                          lambda s: s.tick < 400 and places[s][1] == "draw_column")


class Stacks(ToolTest):
    def assert_keeps(self, options, wanted):
        expected = summed((stack[-1], n) for stack, n in folded_stacks()
                          if wanted(set(stack)))
        self.smpconv("--to-smp", *options, CALLGRAPH, "-o", "cut.smp")
        for arguments in ([*options, CALLGRAPH],
                          ["--symbols", CALLGRAPH.parent, "cut.smp"]):
            rows = self.top(*arguments)
            self.assertEqual(summed((name_of(r), r["self"]) for r in rows), expected)

    def test_focus_keeps_what_a_function_calls(self):
        self.assert_keeps(["--focus", "step_world"], lambda s: "step_world" in s)

    def test_ignore_drops_what_a_function_calls(self):
        self.assert_keeps(["--ignore", "render_frame"], lambda s: "render_frame" not in s)

    def test_patterns(self):
        self.assert_keeps(["--focus", "walk_*|mi?"],
                          lambda s: s & {"walk_left", "walk_right", "mix"})

    def test_focus_and_ignore(self):
        self.assert_keeps(["--focus", "run_frames", "--ignore", "mix"],
                          lambda s: "run_frames" in s and "mix" not in s)

    def test_module_tells_two_statics_apart(self):
        self.assertEqual(counts(self.top("--focus", "level:draw_column", DOS4G)),
                         {("level", "draw_column"): 113})

    def test_data_set(self):
        rows = self.top("--image", "libshapes.so", KPRF / "basic64.dat")
        self.assertCountEqual([row["function"] for row in rows],
                              ["slow_add", "shape_area", "shape_perimeter"])


class NothingMatches(ToolTest):
    CASES = [(["--thread", "9", THREADS], "272, 280, 284"),
             (["--image", "other.dll", THREADS], "game.exe"),
             (["--focus", "nobody", LINUX], "walk_left"),
             (["--from", "menu", LINUX], f"loading, {PLAYING}, done"),
             (["--to", "menu", LINUX], f"loading, {PLAYING}, done"),
             (["--from", "9s", LINUX], "0.880s")]

    def test_it_says_what_there_is(self):
        for arguments, listing in self.CASES:
            with self.subTest(arguments):
                outcome = self.smpdump("--top", *arguments, status=1)
                self.assertEqual(outcome.text, "")
                self.assertIn(listing, outcome.errors)
                self.assertIn(listing, self.smpconv("--to-smp", *arguments, "-o", "a.smp",
                                                    status=1).errors)
                self.assertEqual(self.files(), [])

    def test_nothing_to_ignore_is_only_a_warning(self):
        arguments = "--ignore", "nobody", LINUX
        self.assertEqual(counts(self.top(*arguments)), expected_counts("linux"))
        self.assertRegex(self.smpdump("--top", *arguments).errors, "nobody.*walk_left")
