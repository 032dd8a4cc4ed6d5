"""flamegraph.pl and callgrind_annotate."""
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

from consumers import (CALLGRAPH, CPP_SOURCES, HOSTILE_WEIGHTS, SOURCES, WITH_STACKS,
                       WITHOUT_STACKS, ConsumerTest, add_up, corpus_own_costs)


def find_flamegraph():
    packaged = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
    return (os.environ.get("FLAMEGRAPH") or shutil.which("flamegraph.pl")
            or (packaged.exists() and packaged))


def number(text):
    return int(text.replace(",", ""))


class FlameGraph(ConsumerTest):
    def boxes(self, folded):
        """The (name, width) of every box. Parsing shows that the SVG is well formed."""
        script = self.need(find_flamegraph(), "flamegraph.pl")
        outcome = self.run_program([self.program("perl"), script, "--minwidth=0", folded])
        self.assertEqual(outcome.errors, "")
        titles = ElementTree.fromstring(outcome.data).iterfind(".//{*}title")
        matches = (re.fullmatch(r"(.*) \(([\d,]+) samples, .*%\)", title.text)
                   for title in titles)
        return sorted((match[1], number(match[2])) for match in matches)

    def test_the_recorded_stacks_draw_the_same_boxes(self):
        boxes = self.boxes(self.export(CALLGRAPH, "folded"))
        self.assertIn(("all", 2406), boxes)
        self.assertEqual(sorted((name.split(" [")[0], count) for name, count in boxes),
                         self.boxes(CALLGRAPH.parent / "stacks.folded"))

    def test_totals(self):
        for source in WITH_STACKS:
            with self.subTest(source):
                widths = add_up(self.boxes(self.export(source, "folded")))
                ours = self.ours(source)
                self.assertEqual(widths["all"], sum(ours.own.values()))
                self.assertEqual(widths["main"], ours.inclusive["main"])

    def test_without_stacks_a_function_s_box_is_its_own_cost(self):
        for source in WITHOUT_STACKS:
            with self.subTest(source):
                boxes = self.boxes(self.export(source, "folded"))
                self.assertIn(("all", sum(self.ours(source).own.values())), boxes)
                widths, expected = add_up(boxes), corpus_own_costs(source)
                del expected["main"]  # also a module, with a box of its own
                self.assertEqual({name: widths[name] for name in expected}, expected)

    def test_hostile_names(self):
        boxes = self.boxes(self.export(self.hostile(), "folded"))
        total = sum(HOSTILE_WEIGHTS.values())
        self.assertCountEqual([width for _, width in boxes],
                              [total, total, *HOSTILE_WEIGHTS.values()])
        for name in "caf\xe9", "caf\\xe9", 'say "hi"', "a & b":
            self.assertIn((name, HOSTILE_WEIGHTS[name]), boxes)


class Callgrind(ConsumerTest):
    def annotate(self, source, *options):
        """The total, and the (file:function, cost) of every row."""
        outcome = self.run_program(
            [self.program("callgrind_annotate"), "--threshold=100", "--auto=no", *options,
             self.export(source, "callgrind")])
        self.assertEqual(outcome.errors, "")
        (total, _), *rows = re.findall(r"^ *([\d,]+) \( *[\d.]+%\)  (.*?)(?: \[.*\])?$",
                                       outcome.text, re.M)
        return number(total), [(place, number(cost)) for cost, place in rows]

    def by_function(self, source, *options):
        total, rows = self.annotate(source, *options)
        self.assertEqual(total, sum(self.ours(source).own.values()))
        return add_up((re.sub(r"^(\w:\\)?[^:]*:", "", place), n) for place, n in rows)

    def test_own_costs(self):
        for source in SOURCES:
            with self.subTest(source):
                self.assert_own_costs(self.by_function(source), source)

    def test_inclusive_costs_count_recursion_once(self):
        for source in WITH_STACKS:
            with self.subTest(source):
                self.assertEqual(self.by_function(source, "--inclusive=yes"),
                                 self.ours(source).inclusive)

    def test_cpp_overloads_stay_apart(self):
        for source in CPP_SOURCES:
            with self.subTest(source):
                self.assert_cpp_costs([n for _, n in self.annotate(source)[1]], source)

    def test_hostile_names(self):
        self.assertEqual(self.by_function(self.hostile()), HOSTILE_WEIGHTS)
