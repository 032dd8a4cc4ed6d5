"""The other profilers' formats: reading, writing, and the trips between them."""
import gzip
import itertools
import json
import re
from collections import Counter

import pproffile
from support import (
    BUILD,
    DOS16,
    KPRF,
    ROOT,
    SMP,
    ToolTest,
    counts,
    expected_counts,
    recording,
)

IGPROF = ROOT / "testdata" / "igprof"
DUMPS = sorted([*IGPROF.glob("*.igprof"), *IGPROF.glob("*.igprof.gz")])
CALLGRAPH = recording("dos16-callgraph")
READABLE = ["smp", "igprof", "pprof", "folded"]
WRITABLE = [*READABLE, "kprf", "callgrind", "speedscope", "firefox", "html"]
HOSTILE = [
    b"</script>",
    b'say "hi"',
    b"a:b",
    b"f(int)",
    b"f(int]",
    b"caf\xe9",
    b"caf\\xe9",
    b"caf\xc3\xa9",
    b"=1+1",
    b"'=1+1",
    b"esc\x1b[2J",
    b"f 12",
    b"f_12",
    b"@?x",
    b"f'2",
    b"(1) odd",
]


def by_name(rows, column="self"):
    sums = Counter()
    for row in rows:
        sums[row["function"]] += int(row[column])
    return +sums


def folded(text):
    stacks = Counter()
    for line in text.splitlines():
        stack, count = line.rsplit(" ", 1)
        if not stack.startswith("# "):
            stacks[stack] += int(count)
    return stacks


def true_stacks():
    return folded((SMP / "dos16-callgraph" / "stacks.folded").read_text())


class FormatTest(ToolTest):
    def convert(self, source, target, *options):
        """Converts into a new folder, away from any symbol file."""
        path = self.folder / f"out{len(self.files())}" / f"result.{target}"
        path.parent.mkdir()
        self.smpconv(f"--to-{target}", source, "-o", path, *options)
        return path

    def stacks(self, *arguments):
        """Under bare names, as the truth has them."""
        text = self.smpconv("--to-folded", "-o", "-", *arguments).text
        return folded(re.sub(r"(?<=draw_column) \[\w+\]", "", text))


class IgProf(FormatTest):
    def test_every_counter_gives_the_figures_of_igprof_analyse(self):
        def our_spelling(name):
            unnamed = re.fullmatch(r"@\{(.*)\+(\d+)\}", name)
            return f"[{unnamed[1]}+{int(unnamed[2]):#x}]" if unnamed else name

        for dump in DUMPS:
            stem = dump.name.split(".")[0]
            expected = json.loads((IGPROF / f"{stem}.expected.json").read_text())
            for counter, figures in expected["counters"].items():
                rows = self.top("--names=raw", "--counter", counter, dump)
                theirs_by_name = figures["default_filters"]["functions"]
                for ours, theirs in ("self", "self"), ("total", "cumulative"):
                    with self.subTest(dump=dump.name, counter=counter, column=ours):
                        self.assertEqual(
                            by_name(rows, ours),
                            +Counter(
                                {
                                    our_spelling(name): values[theirs]
                                    for name, values in theirs_by_name.items()
                                }
                            ),
                        )

    def test_ticks_have_the_period_of_the_header(self):
        report = self.dump_json("--top", IGPROF / "cpu.igprof")
        self.assertEqual((report["total"], report["seconds_per_unit"]), (69, 0.005))

    def test_a_missing_counter_lists_those_there_are(self):
        errors = self.smpdump(
            "--top", "--counter=X", IGPROF / "heap.igprof", status=1
        ).errors
        self.assertIn("MEM_TOTAL, MEM_MAX, MEM_LIVE", errors)

    def test_gcc_names_are_demangled_if_the_build_can(self):
        names = by_name(self.top(IGPROF / "words-cpu.igprof.gz"))
        built_with_it = b"cplus_demangle" in (BUILD / "libsamp.a").read_bytes()
        name = (
            "text::Vowels::operator()"
            if built_with_it
            else (
                "_ZNK4text6VowelsclERKNSt7__cxx1112basic_string"
                "IcSt11char_traitsIcESaIcEEE"
            )
        )
        self.assertEqual(names[name], 42)

    def test_what_we_write_follows_the_writer_rules(self):
        hostile = self.write("h.folded", b"".join(b"m;%s 1\n" % n for n in HOSTILE))
        line_shape = re.compile(
            r"C([0-9a-f]+) FN([0-9a-f]+)(=\(F([0-9a-f]+)(=\([^)]*\))?\+[0-9a-f]+ "
            r'N=\(([^)"]*)\)\))?\+[0-9a-f]+( V0(=\(\w+\))?:\(\w+,\w+,\w+\))?'
        )
        for source in (
            CALLGRAPH,
            recording("win32-threads"),
            hostile,
            KPRF / "basic64.dat",
            SMP / "damaged" / "no-samples.smp",
        ):
            text = self.convert(source, "igprof").read_text()
            header, *lines, end = text.split("\n")
            self.assertRegex(header, r"^P=\(HEX ID=6c696273 N=\([^)]*\) T=[0-9.e-]+\)$")
            self.assertEqual((end, text.count(" V0=(")), ("", 1))
            depth = symbols = files = 0
            for match in map(line_shape.fullmatch, lines):
                self.assertLessEqual(int(match[1], 16), depth + 1)
                depth = int(match[1], 16)
                self.assertEqual(int(match[2], 16) == symbols, bool(match[3]))
                symbols += bool(match[3])
                if match[3]:
                    self.assertEqual(int(match[4], 16) == files, bool(match[5]))
                    files += bool(match[5])
                    self.assertNotRegex(match[6], r"^@\?|'\d+$")

    def test_malformed_lines_are_named(self):
        start = "P=(HEX ID=1 N=(a) T=0.005)\nC1 FN0=(F0=(a)+1 N=(f))+0\n"
        for rest, cause in [
            ("C3 FN0+0\n", "skips a level"),
            ("C2 FN7+0\n", "defined"),
            ("C2 FN0+0 V0:(1,1,1)\n", "defined"),
            ("C2 FN0+", "ends"),
            ("C2 FN0+0 V0=(T):(1,-1,1)\n", "negative"),
            ("hello\n", "syntax"),
        ]:
            errors = self.smpdump("--top", self.write("a", start + rest), status=1).errors
            self.assertRegex(errors, f"line 3: .*{cause}")


class Folded(FormatTest):
    def test_the_recorded_stacks(self):
        self.assertEqual(self.stacks(CALLGRAPH), true_stacks())

    def test_static_functions_of_one_name_stay_apart(self):
        def namesakes(path):
            return {row["module"]: row["self"] for row in self.top(path)
                    if row["function"] == "draw_column"}

        self.assertEqual(namesakes(CALLGRAPH), {"render": "1170", "level": "119"})
        self.assertEqual(namesakes(self.convert(CALLGRAPH, "folded")),
                         namesakes(CALLGRAPH))
        lone, = self.top(self.write("in", "draw [inlined] 1\n"))
        self.assertEqual(lone["function"], "draw [inlined]")

    def test_without_stacks_it_is_image_module_function(self):
        self.assertEqual(self.stacks(DOS16)["game.exe;render;draw_column"], 348)

    def test_as_editors_save_it(self):
        messy = b"\xef\xbb\xbf# notes\r\n\r\nmain;my f  2\r\n  main;my f\t3 \r\nmain 1"
        self.assertEqual(self.stacks(self.write("a", messy)), {"main;my f": 5, "main": 1})

    def test_a_bad_count_is_named_by_its_line(self):
        for bad in "a;b", "a;b -1", "a;b 1x":
            path = self.write("a", f"a;b 1\n{bad}\n")
            self.assertIn("line 2:", self.smpdump("--top", path, status=1).errors)

    def test_a_map_is_not_taken_for_stacks(self):
        errors = self.smpdump("--top", SMP / "dos16" / "game.map", status=1).errors
        self.assertIn("not a Watcom sample file", errors)

    def test_a_name_cannot_pass_for_another_format(self):
        for name in "WATCOM Profiler x", "P=(x", "\ufeffx":
            profile = self.write("p", pproffile.build([([name], [3])]))
            text = self.smpconv("--to-folded", profile, "-o", "-").text
            self.assertEqual(self.stacks(self.write("f", text.encode())), {"_" + name: 3})

    def test_names_with_semicolons_and_line_feeds_stay_apart(self):
        names = ["a;b", "a:b", "a\nb", "a b"]
        profile = pproffile.build([([name], [2**i]) for i, name in enumerate(names)])
        self.assertEqual(
            self.stacks(self.write("p", profile)),
            {"a:b #2": 1, "a:b": 2, "a\\x0ab": 4, "a b": 8},
        )


class Pprof(FormatTest):
    def test_samples_may_stand_anywhere_among_the_tables(self):
        field = pproffile.field
        one_more = field(2, field(1, 1) + field(2, 10))
        profile = one_more * 2 + pproffile.build([(["f"], [3])]) + one_more
        self.assertEqual(self.stacks(self.write("p", profile)), {"f": 33})

    def test_inlined_functions_are_frames(self):
        profile = pproffile.build([([("inner", "outer"), "main"], [3])])
        self.assertEqual(
            self.stacks(self.write("p", gzip.compress(profile))), {"main;outer;inner": 3}
        )

    def test_neighbours_share_outer_locations_whatever_their_ids(self):
        outer = [("inner", "outer"), "main"]
        samples = [(["f", *outer], [1]), (["g", *outer], [2]), ([], [4]), (outer, [8]),
                   (["f", *outer], [16]), (["f", "main"], [32]), (["f"], [64])]
        for first in 1, 2, 2**40:
            path = self.write("p", pproffile.build(samples, first_location=first))
            self.assertEqual(
                self.stacks(path),
                {"main;outer;inner;f": 17, "main;outer;inner;g": 2, "[unknown]": 4,
                 "main;outer;inner": 8, "main;f": 32, "f": 64})

    def test_counter_picks_a_sample_type_and_the_last_is_the_default(self):
        types = [("objects", "count"), ("space", "bytes")]
        path = self.write("p", pproffile.build([(["f"], [2, 64])], types))
        for options, expected in ([], ("bytes", 64)), (
            ["--counter=objects"],
            ("events", 2),
        ):
            report = self.dump_json("--top", path, *options)
            self.assertEqual((report["unit"], report["total"]), expected)

    def test_negative_values_are_taken_off_their_stack(self):
        samples = [(["f"], [5]), (["f"], [-2]), (["g"], [-1]), ([], [4])]
        path = self.write("p", pproffile.build(samples))
        self.assertEqual(self.stacks(path), {"f": 3, "[unknown]": 4})

    def test_rate_threads_lines_and_modules_survive(self):
        source = recording("win32-threads")
        result = self.convert(source, "pprof")
        self.assertEqual(result.read_bytes()[:2], b"\x1f\x8b")
        for by in "thread", "line", "image":
            self.assertCountEqual(
                self.top("--by", by, result), self.top("--by", by, source)
            )

    def test_every_cut_is_refused_with_an_offset(self):
        profile = pproffile.build([(["f", "main"], [3]), (["g"], [1])])
        for size in range(1, len(profile)):
            errors = self.smpdump(
                "--top", self.write("p", profile[:size]), status=1
            ).errors
            self.assertIn("offset 0x", errors)


class Trips(FormatTest):
    def test_stacks_survive_any_two_formats(self):
        for first, second in itertools.product(READABLE[1:], READABLE):
            with self.subTest(first=first, second=second):
                result = self.convert(self.convert(CALLGRAPH, first), second)
                self.assertEqual(self.stacks(result), true_stacks())

    def test_static_functions_of_one_name_stay_apart(self):
        for target in "igprof", "pprof":
            back = self.convert(self.convert(CALLGRAPH, target), "smp")
            self.sound_recording(back)
            found = counts(self.top(back))
            self.assertEqual(
                (found["render", "draw_column"], found["level", "draw_column"]),
                (1170, 119),
            )

    def test_everything_converts_to_everything_and_has_every_report(self):
        sources = [self.convert(CALLGRAPH, name) for name in READABLE[1:]]
        sources += [
            KPRF / "basic64.dat",
            KPRF / "nocmdline64.dat",
            IGPROF / "heap.igprof",
        ]
        for source in sources:
            shares = {
                row["function"]: float(row["self_percent"]) for row in self.top(source)
            }
            hottest = max(shares, key=shares.get)
            for target in WRITABLE:
                with self.subTest(source=source.name, target=target):
                    result = self.convert(source, target)
                    if target == "kprf":
                        self.sound_data_set(result)
                    elif target in READABLE:
                        self.assertIn(hottest, by_name(self.top(result)))
                    else:
                        self.assertIn(hottest, result.read_text())
            for report in ["--summary"], ["--tree"], ["--annotate", hottest]:
                self.assertIn(hottest, self.smpdump(*report, source).text)

    def test_hostile_names_stay_text_and_stay_apart(self):
        lines = (b"m;%s %d\n" % (name, i + 1) for i, name in enumerate(HOSTILE))
        source = self.write("h.folded", b"".join(lines))
        weights = list(range(1, len(HOSTILE) + 1))
        for target in READABLE:
            rows = self.top(self.convert(source, target))
            self.assertEqual(sorted(by_name(rows).values()), weights, target)
            for row in rows:
                self.assertRegex(row["function"], r"^[^=@\x00-\x1f][^\x00-\x1f]*$")
        frames = json.loads(self.convert(source, "speedscope").read_text())["shared"][
            "frames"
        ]
        self.assertEqual(len({frame["name"] for frame in frames}), len(HOSTILE) + 1)
        (thread,) = json.loads(self.convert(source, "firefox").read_text())["threads"]
        self.assertEqual(len(set(thread["stringTable"])), len(HOSTILE) + 1)
        self.assertIn("</script>", thread["stringTable"])

    def test_the_list_of_formats(self):
        rows = [
            line.split() for line in self.smpconv("--list-formats").text.splitlines()[1:]
        ]
        rows = [row for row in rows if row[2] != "no"]
        self.assertCountEqual([row[0] for row in rows], WRITABLE)
        self.assertCountEqual(
            [row[0] for row in rows if row[1] == "yes"], [*READABLE, "kprf"]
        )


class OwnMap(FormatTest):
    def setUp(self):
        super().setUp()
        self.source = self.write("in.folded", "main;work 3\n")

    def test_it_is_replaced_by_the_next_conversion(self):
        self.smpconv("--to-smp", IGPROF / "cpu.igprof", "-o", "out.smp")
        self.smpconv("--to-smp", self.source, "-o", "out.smp")
        self.assertEqual(self.files(), ["in.folded", "out.map", "out.smp"])
        self.assertEqual(self.stacks("out.smp"), {"main;work": 3})

    def test_another_map_is_never_replaced_or_hidden(self):
        for name in "a.map", "B.MAP":
            theirs = self.copy(SMP / "dos16" / "game.map", name)
            self.smpconv(
                "--to-smp", self.source, "-o", f"{name[0].lower()}.smp", status=1
            )
            self.assertEqual(
                theirs.read_bytes(), (SMP / "dos16" / "game.map").read_bytes()
            )
        self.assertEqual(self.files(), ["B.MAP", "a.map", "in.folded"])

    def test_the_program_s_own_symbols_are_not_taken_for_it(self):
        self.smpconv("--to-smp", self.convert(DOS16, "pprof"), "-o", "back.smp")
        self.copy(SMP / "dos16" / "game.sym")
        self.assertEqual(counts(self.top("back.smp")), expected_counts("dos16"))
        (self.folder / "back.map").unlink()
        self.assertEqual({row["function"][0] for row in self.top("back.smp")}, {"["})

    def test_converted_files_merge_by_name(self):
        self.smpconv("--to-smp", self.source, "-o", "a.smp")
        self.smpconv(
            "--to-smp", self.write("x/in.folded", "new 1\nmain;work 4\n"), "-o", "b.smp"
        )
        self.smpmerge("a.smp", "b.smp", "-o", "c.smp")
        self.assertEqual(self.stacks("c.smp"), {"main;work": 7, "new": 1})


class Viewers(FormatTest):
    def test_speedscope_has_each_thread_in_time_order(self):
        data = json.loads(
            self.convert(recording("win32-threads"), "speedscope").read_text()
        )
        self.assertEqual(
            {p["name"]: (p["endValue"], sum(p["weights"])) for p in data["profiles"]},
            {
                f"thread {t}": (2000 * n, 2000 * n)
                for t, n in [(272, 651), (280, 606), (284, 145)]
            },
        )
        data = json.loads(self.convert(recording("linux"), "speedscope").read_text())
        samples = data["profiles"][0]["samples"]
        names = [[data["shared"]["frames"][i]["name"] for i in s] for s in samples]
        self.assertEqual(
            (names[0], names[-1]), (["game", "util", "fib"], ["game", "main", "main"])
        )

    def markers(self, name):
        (thread,) = json.loads(self.convert(recording(name), "firefox").read_text())[
            "threads"
        ]
        return [
            (thread["stringTable"][row[0]], row[1]) for row in thread["markers"]["data"]
        ]

    def test_firefox_has_marks_and_overlay_loads_as_markers(self):
        self.assertEqual(
            self.markers("linux"),
            [("loading", 0), ('playing "level 1", <fast>', 177), ("done", 879)],
        )
        self.assertEqual(
            self.markers("dos16-overlay-dynamic"),
            [
                (f"Overlay load: section {section}", time)
                for section, time in [(3, 0), (2, 71.856), (1, 80.838)]
            ],
        )

    def test_callgrind_costs_add_up(self):
        text = self.convert(CALLGRAPH, "callgrind").read_text()
        own = re.findall(r"^(?<!calls=1 0\n)\d+ (\d+)$", text, flags=re.M)
        self.assertEqual(sum(map(int, own)), 2406)
        self.assertTrue(text.endswith("totals: 2406\n"))


class MixedMerges(FormatTest):
    def test_runs_are_weighted_by_time(self):
        self.smpmerge("--to-pprof", recording("linux"), IGPROF / "cpu.igprof", "-o", "m")
        report = self.dump_json("--top", "m")
        self.assertEqual(
            (report["total"], report["seconds_per_unit"]), (880 + 69 * 5, 0.001)
        )
        self.assertEqual(by_name(report["rows"])["fib"], 95 + 26 * 5)

    def test_a_recording_and_its_own_export_double(self):
        self.smpmerge(DOS16, self.convert(DOS16, "pprof"), "-o", "m.smp")
        self.assertEqual(
            counts(self.top("m.smp")),
            {key: 2 * n for key, n in expected_counts("dos16").items()},
        )

    def test_every_format_can_be_the_result(self):
        for target in WRITABLE:
            self.smpmerge(
                f"--to-{target}", DOS16, SMP / "dos16" / "moved.smp", "-o", target
            )
            if target in [*READABLE, "kprf"]:
                self.assertEqual(self.dump_json("--top", target)["total"], 1308)

    def test_time_is_not_added_to_bytes(self):
        errors = self.smpmerge(DOS16, IGPROF / "heap.igprof", "-o", "m", status=1).errors
        self.assertRegex(errors, "counts bytes, which cannot be added to the time")
        self.assertEqual(self.files(), [])

    def test_ticks_need_a_rate(self):
        inputs = "--to-pprof", recording("linux"), KPRF / "basic64.dat", "-o", "m"
        self.assertIn("--tick-rate", self.smpmerge(*inputs, status=1).errors)
        self.smpmerge(*inputs, "--tick-rate=1MHz")
        self.assertEqual(
            self.dump_json("--top", "m")["total"], 880_000_000 + 1_195_662_000
        )


class AcrossFormats(FormatTest):
    def test_a_copy_of_a_converted_file_gets_its_map(self):
        converted = self.convert(IGPROF / "cpu.igprof", "smp")
        copy = self.convert(converted, "smp", "--byte-order=big")
        self.assertEqual(by_name(self.top(copy))["fib"], 26)

    def test_a_recording_does_not_differ_from_its_exports(self):
        for target in READABLE[1:]:
            export = self.convert(CALLGRAPH, target)
            rows = self.top("--diff", CALLGRAPH, export, "--fail-above=0%")
            self.assertEqual({row["change"] for row in rows}, {"0"})

    def test_a_function_without_a_module_joins_its_namesake(self):
        for target in "folded", "igprof":
            export = self.convert(CALLGRAPH, target)
            for inputs in (CALLGRAPH, export), (export, CALLGRAPH):
                self.smpmerge("--to-pprof", *inputs, "-o", "m")
                found = [row["self"] for row in self.top("m") if row["function"] == "mix"]
                self.assertEqual(found, ["714"])

    def renamed(self, name, old, new):
        """A corpus recording as another program's, with its map."""
        self.copy(SMP / name / "game.map", f"{new}.map")
        data = recording(name).read_bytes().replace(old.encode(), new.encode())
        return self.write(f"{new}.smp", data)

    def test_a_linux_program_that_had_to_move_keeps_its_names(self):
        inputs = [self.renamed("linux", "game", name) for name in ("aaaa", "bbbb")]
        self.smpmerge(*inputs, "-o", "m.smp")
        self.smpconv("--to-kprf", "m.smp")
        self.smpconv("--to-smp", "m.kPrf2", "-o", "back.smp")
        for path in inputs:
            self.smpconv("--to-kprf", path)
        self.smpmerge("aaaa.kPrf2", "bbbb.kPrf2", "-o", "sum.kPrf2")
        for path in "m.kPrf2", "back.smp", "sum.kPrf2":
            self.assertEqual(
                counts(self.top(path, "--image=bbbb")), expected_counts("linux")
            )

    def test_overlays_of_two_programs_are_not_laid_over_each_other(self):
        inputs = [
            self.renamed("dos16-overlay-static", "game", n) for n in ("aaaa", "bbbb")
        ]
        self.smpmerge(*inputs, "-o", "m.smp")
        errors = self.smpconv(
            "--to-smp", "--from=0s", "m.smp", "-o", "b", status=1
        ).errors
        self.assertIn("two programs have overlays", errors)

    def test_an_input_without_a_time_stamp_does_not_join_two_builds(self):
        self.smpconv("--to-smp", self.convert(recording("dos4g"), "kprf"), "-o", "z.smp")
        builds = recording("dos4g"), recording("dos4g-optimised")
        errors = self.smpmerge("z.smp", *builds, "-o", "m", status=1).errors
        self.assertIn("another build", errors)

    def test_force_matches_by_name_only_where_builds_differ(self):
        self.smpmerge("--force", "--to-kprf", DOS16, DOS16, "-o", "same")
        self.assertEqual(
            counts(self.top("same", "--symbols", DOS16.parent))["util", "mix"], 202
        )
        builds = recording("dos4g"), recording("dos4g-optimised")
        self.smpmerge("--force", "--to-pprof", *builds, "-o", "both")
        self.assertEqual(counts(self.top("both"))["render", "draw_column"], 1050 + 421)

    def test_a_filter_need_not_match_in_every_input(self):
        inputs = "--to-folded", DOS16, recording("linux"), "-o", "m"
        self.smpmerge("--focus=__U4M", *inputs)
        self.assertEqual(by_name(self.top("m")), {"__U4M": 95})
        self.smpmerge("--focus=nothing", *inputs, status=1)

    def test_a_filtered_data_set_keeps_functions_without_a_segment_in_place(self):
        for name in "nocmdline64", "frames-full32":
            source = KPRF / f"{name}.dat"
            result = self.convert(source, "kprf", "--ignore=main")
            self.assertEqual(
                by_name(self.top(result, "--symbols", KPRF / f"{name}.nm")),
                by_name(self.top(source, "--ignore=main")),
            )

    def test_measured_totals_stay_shares_of_the_whole_run(self):
        (row,) = self.top("--focus=fib", KPRF / "basic64.dat")
        self.assertEqual(row["total_percent"], f"{100 * 616044 / 1195662:.4f}")

    def test_a_cut_of_a_recording_starts_at_its_own_beginning(self):
        cut = self.convert(recording("linux"), "smp", "--from=0.5s", "--to=0.6s")
        (summary,) = self.dump_json("--summary", cut)["summary"]
        self.assertEqual((summary["total"], summary["duration_seconds"]), (100, 0.1))
