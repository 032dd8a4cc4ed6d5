"""Other profilers' files as those profilers, and their crashes, really leave them."""
import gzip
import itertools
import json
import re
import struct
import zlib

import pproffile
from support import ROOT, ToolTest, recording

IGPROF = ROOT / "testdata" / "igprof"
HEADER = "P=(HEX ID=1 N=(app) T=0.005000)\n"
MAIN = "C1 FN0=(F0=(app)+10 N=(main))+0 V0=(PERF_TICKS):(1,1,1)\n"


class ForeignTest(ToolTest):
    def stacks(self, content, *options):
        """Leaves the warnings in self.errors."""
        outcome = self.smpconv("--to-folded", "-o", "-", self.write("in", content),
                               *options)
        self.errors = outcome.errors
        lines = (line.rsplit(" ", 1) for line in outcome.text.splitlines())
        return {stack: int(count) for stack, count in lines}

    def refusal(self, content, *options):
        return self.smpdump("--top", self.write("in", content), *options, status=1).errors


class FoldedStacks(ForeignTest):
    def test_empty_stacks(self):
        self.assertEqual(self.stacks(" 2\na;b 1\n\t3\r\n[unknown] 4\n"),
                         {"[unknown]": 9, "a;b": 1})
        self.assertEqual(self.stacks(" 2\n"), {"[unknown]": 2})
        self.assertIn("line 2", self.refusal("a;b 1\n2\n"))

    def test_blanks_around_semicolons(self):
        self.assertEqual(self.stacks("a; b c 1\na ;\tb c 2\n a;b c; 4\na; ;d 8\n"),
                         {"a;b c": 7, "a;[unknown];d": 8})

    def test_the_second_of_two_counts_is_the_weight(self):
        self.assertEqual(self.stacks("a;b 1 2\r\n 3 4\na;job 7 0.5 8\na;c 5 0\n"),
                         {"a;b": 2, "[unknown]": 4, "a;job_7": 8})
        self.assertIn("two counts", self.errors)

    def test_a_name_may_end_in_a_number(self):
        self.assertEqual(self.stacks("a;job 1 2\na;job 2 4\na 1"),
                         {"a;job_1": 2, "a;job_2": 4, "a": 1})

    def test_a_long_file_keeps_to_two_counts(self):
        text = "main;draw 1 2\n" * 9000
        self.assertEqual(self.stacks(text), {"main;draw": 18000})
        self.assertRegex(self.refusal(text + "main 1\n"), "line 9001: .*one count")

    def test_what_we_write_never_has_two_counts(self):
        for name in "f 1", "f 1.5", "f 1e-5":
            self.smpconv("--to-folded", self.write("p", pproffile.build([([name], [3])])),
                         "-o", "out")
            (row,) = self.top("out")
            self.assertEqual(row["function"], name.replace(" ", "_"))

    def test_fractions_keep_their_shares(self):
        for text, expected in [
                ("a 1.5\nb 2.25\nc 1e1\n", {"a": 150, "b": 225, "c": 1000}),
                ("a 1e-12\nb 0.000000000003\n", {"a": 1, "b": 3}),
                ("a 2.0\nb 0.5\nb 0.5\n", {"a": 2, "b": 1}),
                ("a 0.333333333333\nb 0.666666666667\n", {"a": 333333, "b": 666667}),
                ("a 7000000.4\nb 1000000.4\n", {"a": 7000000, "b": 1000001})]:
            self.assertEqual(self.stacks(text), expected)

    def test_fractions_merge_with_other_counts(self):
        texts = "m;a 0.5\n", "m;b 3\n", "m;c 0.25\n"
        inputs = [self.write(str(i), text) for i, text in enumerate(texts)]
        inputs.append(self.write("3", HEADER + MAIN))
        for count in 3, 4:
            for order in itertools.permutations(inputs[:count]):
                self.smpmerge("--to-folded", *order, "-o", "sum")
                self.assertEqual(
                    [row["self"] for row in self.top("sum") if row["self"] != "0"],
                    ["300", *["100"] * (count - 3), "50", "25"])

    def test_fractions_keep_their_time(self):
        path = self.write("in", "a;b 0.25\na;c 1.5\n")
        report = self.dump_json("--top", "--tick-rate=1", path)
        self.assertAlmostEqual(report["total"] * report["seconds_per_unit"], 1.75)


class SalvagedText(ForeignTest):
    def test_stray_lines_among_stacks(self):
        text = "Sampling...\na;b 1\nlost some\na;c 2\na;d"
        self.assertRegex(self.refusal(text), "line 1: .*try --salvage")
        self.assertEqual(self.stacks(text, "--salvage"), {"a;b": 1, "a;c": 2})
        self.assertEqual(re.findall(r"line (\d)", self.errors), ["1", "3", "5"])

    def test_zeros_behind_stacks(self):
        self.assertEqual(self.stacks("a;b 1\n" + "\0" * 999, "--salvage"), {"a;b": 1})

    def test_two_counts_with_a_stray_line_and_a_cut(self):
        self.assertEqual(self.stacks("a;b 1 2\noops\na;c 3", "--salvage"), {"a;b": 2})

    def test_many_faults_are_summed_up_and_endless_ones_refused(self):
        start = "a;b 1\n" * 20000
        self.assertEqual(self.stacks(start + "x\n" * 25, "--salvage"), {"a;b": 20000})
        self.assertEqual(len(self.errors.splitlines()), 11)
        self.assertIn("15 more", self.errors)
        self.assertIn("limit of 1000000",
                      self.refusal(start + "x\n" * 1000001, "--salvage"))

    def test_cut_gzip_keeps_every_whole_line(self):
        for text, expected in (("a;b 1\na;c 2\na;d 3", {"a;b": 1, "a;c": 2}),
                               (HEADER + MAIN + "C2 FN0+0 V0:(2,2", {"app;main": 1})):
            packer = zlib.compressobj(wbits=31)
            data = packer.compress(text.encode()) + packer.flush(zlib.Z_SYNC_FLUSH)
            self.assertRegex(self.refusal(data), "cut short; try --salvage")
            self.assertEqual(self.stacks(data, "--salvage"), expected)
            self.assertIn("cut short", self.errors)

    def test_a_dump_cut_anywhere_in_a_line(self):
        line = "C2 FN1=(F1=(lib)+20 N=(draw))+4 V0:(1e,1e,1e)"
        for size in range(1, len(line)):
            self.assertEqual(self.stacks(HEADER + MAIN + line[:size], "--salvage"),
                             {"app;main": 1})
            self.assertIn("line 3", self.errors)

    def test_callees_of_a_damaged_line_do_not_get_another_caller(self):
        text = (HEADER + MAIN + "C2 FN1=(F0+20 N=(load))+0\nC2 FN2=(F1=(li\n"
                "C3 FN3=(F1+40 N=(mix))+0 V0:(2,2,2)\nwarning\nC4 FN1+0 V0:(4,4,4)\n"
                "C2 FN2+0 V0:(8,8,8)\nC2 FN1+0 V0:(9,9,9) V\n")
        self.assertEqual(self.stacks(text, "--salvage"),
                         {"main": 1, "main;[unknown];mix": 2,
                          "main;[unknown];mix;load": 4, "main;[unknown]": 8})

    def test_a_dump_needs_its_header(self):
        self.assertIn("header", self.refusal(HEADER[:9] + "\n" + MAIN, "--salvage"))


class IgProfDumps(ForeignTest):
    def test_the_profiler_s_frames_go_and_their_callees_stay(self):
        for library in "/lib/libigprof.so", "libIgProf.so", "IgHook.dylib":
            text = (HEADER + MAIN + f"C2 FN1=(F1=({library})+1 N=(hook))+0 V0:(2,2,2)\n"
                    "C3 FN2=(F0+20 N=(malloc))+0 V0:(4,4,4)\n"
                    "C1 FN1+0 V0:(8,8,8)\nC2 FN0+0 V0:(10,10,10)\n")
            self.assertEqual(self.stacks(text), {"main": 17, "main;malloc": 4})

    def test_calls_survive_converting_and_merging(self):
        def calls(path):
            counts = re.findall(r":\((\w+),", (self.folder / path).read_text())
            return sum(int(count, 16) for count in counts)

        for dump in IGPROF / "heap.igprof", IGPROF / "words-heap.igprof.gz":
            figures = dump.with_name(dump.name.split(".")[0] + ".expected.json")
            for counter, theirs in json.loads(figures.read_text())["counters"].items():
                expected = theirs["total_events"] - 2  # the profiler's own
                options = "--to-igprof", "--counter", counter, "-o"
                self.smpconv(dump, *options, "copy")
                self.smpmerge(dump, "copy", *options, "sum")
                self.assertEqual((calls("copy"), calls("sum")), (expected, 2 * expected))

    def test_cr_line_ends_are_named_as_the_cause(self):
        self.assertIn("CR inside", self.refusal((HEADER + MAIN).replace("\n", "\r")))

    def test_namesakes_in_several_images_survive_round_trips(self):
        def functions(path):
            return {(row["image"], row["function"], row["self"])
                    for row in self.top(path)}

        source = expected = recording("win32-threads")
        for name in "first", "second":
            self.smpconv("--to-igprof", source, "-o", name)
            self.assertEqual(functions(source := name), functions(expected))
            self.assertEqual([row["module"] for row in self.top(name)
                              if row["function"] == "__CHK"], ["stk", "stk"])

    def test_namesakes_in_one_place_stay_apart(self):
        names = ["f [m]", "f [m] #2", "g [app]", "f [m]"]
        path = self.write("in", HEADER + MAIN + "".join(
            f"C2 FN{i}=(F0+{i} N=({name}))+0 V0:(1,{2**i:x},1)\n"
            for i, name in enumerate(names, 1)))
        self.assertEqual([(row["function"], row["module"], row["self"])
                          for row in self.top(path)[:3]],
                         [("f", "m", "18"), ("g", "", "8"), ("f #2", "m", "4")])


class DroppedFrames(ForeignTest):
    def dropped(self, names, drop, keep=""):
        samples = [([name, "main"], [2**i]) for i, name in enumerate(names)]
        bits = self.stacks(pproffile.build(samples, drop=drop, keep=keep)).get("main", 0)
        return [name for i, name in enumerate(names) if bits >> i & 1]

    def test_the_outermost_match_goes_with_all_it_calls(self):
        samples = [(["x", "new", "y", "new", "main"], [1]), (["f", "new", "new"], [2]),
                   (["new", "f", "new"], [4]), (["x", ("y", "new", "g"), "main"], [8]),
                   (["z", ("y", "new", "g"), "main"], [16]), (["new"], [32])]
        self.assertEqual(self.stacks(pproffile.build(samples, drop="new")),
                         {"main": 1, "new;new;f": 2, "new;f": 4, "main;g": 24, "new": 32})

    def test_whole_names_count_without_their_arguments(self):
        names = ["f(int)", ".f", "(anonymous namespace)::f(int)", "A::operator()(int)",
                 "ff", "fit", "g(f)"]
        self.assertEqual(self.dropped(names, r"f|.*::f|A::operator\(\)|fi.", "fit"),
                         names[:4])

    def test_patterns_mean_what_they_do_elsewhere(self):
        names = ["a", "A", "b", "ab", "aB", "aa", "aaa", "aaaa", "abab", "a1", "a_1",
                 "a b", "a.b", "a-b", "a]", "a{", "new[]", "caf\xe9", "ac", "abc"]
        for pattern in [
                "a|b|ab", "a*", "(ab)+", "a?b", "a{2}", "a{2,}", "a{1,3}", "a{0,2}b?",
                "a{0}b", "(a*)*", "(a|)+b", "(?:a|b){2,4}?", "a{", r"a\d", r"a\D",
                r"a\w+", r"a\sb", r"a\W.", r"a[.\-]b", "a[]]", "a[^a-z]+", r"[\d_a]+",
                "a[b-]b?", r"new(\[\])?", "caf.", "caf\xe9?", "(?i)ab", "(?i:a)b?",
                "^a$|^b", r"a\b.*", r"a\B.*", r"\x61", "(?P<n>a)(b|c|bc)",
                "((a|b)(a|b)|a)c?", r"a[\^]?", "caf[^a]", "caf..", r"a[\]^-]b?"]:
            with self.subTest(pattern):
                self.assertEqual(
                    self.dropped(names, pattern),
                    [name for name in names if re.fullmatch(pattern, name, re.ASCII)])
        self.assertEqual(self.dropped(names, r"\Qnew[]\E|a[[:digit:]]"), ["a1", "new[]"])

    def test_a_pattern_that_is_not_understood_drops_nothing(self):
        for pattern in "(a", "a)", "[a", "*a", "a\\", r"\pL", "(a{999}){999}", "(" * 999:
            self.assertEqual(self.dropped(["a"], pattern), [])
            self.assertIn("drop_frames", self.errors)

    def test_a_pattern_cannot_take_for_ever(self):
        samples = [(["a" * 100000], [1])]
        self.assertEqual(len(self.stacks(pproffile.build(samples, drop="(a*)*b"))), 1)
        for pattern in (".*" * 20000, ".*a.{30}", "(a|b)*a(a|b){30}", "a|" * 5000 + "a",
                        "(" * 30 + "a" + ")+" * 30, r"(\b|$|^)" * 30,
                        "|".join(f".*{n}.*" for n in range(30)),
                        "|".join(f"(a{{{n}}})*" for n in range(2, 30))):
            self.assertEqual(self.dropped(["a"], pattern), [])
            self.assertIn("past the limit", self.errors)

    def test_a_long_list_like_that_of_an_allocator_is_within_the_limit(self):
        pattern = "|".join(rf"(base::)?Lock{n}.*|(::)?do_malloc{n}|new{n}(\[\])?|"
                           rf"__builtin_(vec_)?new{n}|run{n}\..*" for n in range(20))
        names = ["base::Lock7Slow", "::do_malloc19", "new3[]", "run4.gc", "run4", "draw"]
        self.assertEqual(self.dropped(names, pattern), names[:4])


class Gperftools(ForeignTest):
    def test_a_legacy_profile_is_named_with_the_way_to_convert_it(self):
        words = 0, 3, 0, 10000, 0, 5, 1, 0x401000, 0, 1, 0
        heap = b"heap profile:   1:  64 [   1:  64] @ heapprofile\n1: 64 [1: 64] @ 0x40\n"
        for data in [heap, gzip.compress(heap),
                     *(struct.pack(form, *words)
                       for form in ("<11I", "<11Q", ">11I", ">11Q"))]:
            self.assertRegex(self.refusal(data), "gperftools.*pprof -proto")
