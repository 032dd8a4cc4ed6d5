"""smpconv --to-html: the data in the page. tests/browser has the page at work."""
import json
from collections import Counter
from html.parser import HTMLParser

from support import (DATA_SETS, FULLY_MAPPED, KPRF, RECORDINGS, ROOT, SMP, ToolTest,
                     counts, expected_counts, expected_data_set, flat_run, recording)

SOMEWHERE = (0x1B, 0x401010)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.text = text
        self.elements = []
        self.data = None
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.data is None and self.elements and self.elements[-1][0] == "script":
            self.data = json.loads(data)

    def rows(self, name):
        table = self.data[name]
        return [dict(zip(table["columns"], row)) for row in table["rows"]]

    def column(self, table, name):
        return [row[name] for row in self.rows(table)]

    def stacks(self):
        names = self.column("frames", "name")
        numbers = iter(self.data["tree"])
        path, weights = [], Counter()
        for depth in numbers:
            path[depth:] = [next(numbers) for _ in range(next(numbers))]
            weights[";".join(names[frame] for frame in path[1:])] += next(numbers)
        return +weights

    def weights_by_span(self):
        weights = Counter()
        for part, pairs in zip(self.rows("parts"), self.data["part_weights"]):
            if part["span"] is not None:
                weights[part["span"]] += sum(pairs[1::2])
        return weights


class Html(ToolTest):
    def page(self, *arguments):
        return Page(self.smpconv("--to-html", "-o", "-", *arguments).text)

    def test_functions_match_the_corpus(self):
        for name in FULLY_MAPPED:
            with self.subTest(name):
                rows = self.page(self.with_maps(name)).rows("functions")
                self.assertEqual(counts(rows), expected_counts(name))

    def test_stacks_and_totals_match_the_corpus(self):
        page = self.page(recording("dos16-callgraph"))
        lines = (SMP / "dos16-callgraph" / "stacks.folded").read_text().splitlines()
        self.assertEqual(page.stacks(), {stack: int(weight) for stack, weight
                                         in (line.rsplit(" ", 1) for line in lines)})
        self.assertEqual(counts(page.rows("functions"), "total"),
                         expected_counts("dos16-callgraph", "total"))

    def test_without_stacks_it_is_image_module_function(self):
        stacks = self.page(recording("win32-threads")).stacks()
        self.assertEqual(stacks["util.dll;util;mix"],
                         expected_counts("win32-threads")["util", "mix"])

    def test_every_section_adds_up_to_the_total(self):
        for name in RECORDINGS:
            with self.subTest(name):
                page = self.page(recording(name))
                total = page.data["total"]
                self.assertEqual(sum(page.stacks().values()), total)
                for table in {"functions", "lines", "images", "threads",
                              "phases"} & set(page.data):
                    self.assertEqual(sum(page.column(table, "self")), total, table)
                if total:
                    self.assertEqual(sum(page.weights_by_span().values()), total)

    def test_kprofiler_figures_match_the_corpus(self):
        page = self.page(KPRF / "basic64.dat")
        expected = expected_data_set("basic64")
        self.assertCountEqual(
            [(row["calls"], row["self"], row["total_max"])
             for row in page.rows("functions")],
            [(f["cOnStack"], f["OnTopOfStack"]["SumTicks"], f["OnStack"]["MaxTicks"])
             for f in expected["functions"]])
        self.assertCountEqual(
            [(row["thread"], row["sleep"]) for row in page.rows("threads")],
            [(str(t["ThreadId"]), t["SleepTicks"]) for t in expected["threads"]])

    def test_every_data_set_makes_a_page(self):
        for name in DATA_SETS:
            with self.subTest(name):
                self.assertTrue(self.page(KPRF / f"{name}.dat").data["has_calls"])

    def test_a_data_sets_graph_and_table_have_smpdumps_figures(self):
        for name in DATA_SETS:
            with self.subTest(name):
                page = self.page(KPRF / f"{name}.dat")
                report = self.dump_json("--top=0", KPRF / f"{name}.dat")
                rows = page.rows("functions")
                for column in "self", "total":
                    self.assertEqual(counts(rows, column), counts(report["rows"], column))
                self.assertEqual(sorted(page.stacks().values()),
                                 sorted(row["self"] for row in rows if row["self"]))
                self.assertEqual(page.data["total"], report["total"])

    def test_only_an_address_is_of_that_kind(self):
        kinds = {"mix0x10": "symbol", "[a.exe+0x1f]": "address", "[0x10]": "address",
                 "[unknown]": "zone", "[lib0x1.so]": "zone", "[box0x]": "zone"}
        page = self.page(self.write("a.folded", "".join(f"{name} 1\n" for name in kinds)))
        self.assertEqual({row["function"]: row["kind"] for row in page.rows("functions")},
                         kinds)

    def test_filters_apply(self):
        page = self.page("--image", "util.dll", recording("win32-threads"))
        self.assertEqual(set(page.column("functions", "image")), {"util.dll"})

    def test_it_is_called_salvaged_only_if_something_was_damaged(self):
        def is_salvaged(*arguments):
            return self.page("--salvage", *arguments).column("summary", "is_salvaged")[0]

        sound, killed = recording("dos16"), SMP / "damaged" / "killed.smp"
        self.assertFalse(is_salvaged(sound))
        self.assertFalse(is_salvaged(self.write("a.folded", "a;b 1\n")))
        self.assertTrue(is_salvaged(killed))
        self.assertTrue(is_salvaged("--ignore", "fib", killed))
        self.assertTrue(is_salvaged("--diff", killed, sound))
        self.assertTrue(is_salvaged(self.write("b.folded", "a;b 1\na;c 2\na;d\na 3\n")))
        merged = Page(self.smpmerge("--to-html", "--salvage", "--force", "-o", "-",
                                    killed, sound).text)
        self.assertEqual(merged.column("summary", "is_salvaged"), [1])

    def test_it_loads_nothing(self):
        page = self.page(recording("linux"))
        self.assertIn("default-src 'none'", page.text)
        self.assertEqual([value for _, attributes in page.elements
                          for name, value in attributes.items()
                          if name in ("src", "href")], ["data:,"])
        self.assertNotRegex(page.text, r"(?m)^import |url\(|@import")

    def test_it_has_only_the_recordings_own_paths(self):
        page = self.page("--symbols", self.folder, recording("win32-threads"))
        self.assertNotIn(str(ROOT / "testdata"), page.text)
        self.assertNotIn(str(self.folder), page.text)
        self.assertIn("render.c", page.column("lines", "file"))

    def test_hostile_text_stays_text(self):
        texts = ["</script><p>", "<!--<script>", "<!-- scripts -->", "\"'&amp;", "=a;b)"]
        run = flat_run(path="C:\\<b>.exe").samples([SOMEWHERE] * 10)
        for tick, text in enumerate([*texts, "a\nb", "caf\x82", "caf\x83"]):
            run.mark(tick, text)
        page = self.page(self.write("game.smp", run))
        self.assertEqual(page.column("marks", "text"),
                         [*texts, "a\\x0ab", "caf\\x82", "caf\\x83"])
        self.assertEqual(page.elements, self.page(recording("linux")).elements)

    def test_folded_stacks_keep_their_names(self):
        stacks = {"main;</script>": 3, "main;operator\"\" <!--": 2, "main": 1}
        text = "".join(f"{stack} {weight}\n" for stack, weight in stacks.items())
        page = self.page(self.write("in.folded", text))
        self.assertEqual(page.stacks(), stacks)
        self.assertNotIn(str(self.folder), page.text)
