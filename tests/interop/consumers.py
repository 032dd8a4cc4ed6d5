"""Finding the programs that read our exports, and the figures that they should show."""
import json
import os
import re
import shutil
from collections import Counter, namedtuple
from pathlib import Path

from support import KPRF, ROOT, SMP, ToolTest, csv_rows, expected_data_set, recording

STRICT = os.environ.get("CI") == "true" or os.environ.get("INTEROP_STRICT") == "1"
NODE_MODULES = Path(os.environ.get("NODE_MODULES", ROOT / "node_modules"))
IGPROF = ROOT / "testdata" / "igprof"
CALLGRAPH = recording("dos16-callgraph")
THREADS = recording("win32-threads")
THREAD_SAMPLES = {272: 651, 280: 606, 284: 145}

WITH_STACKS = [CALLGRAPH, IGPROF / "cpu.igprof", IGPROF / "cpu-threads.igprof.gz",
               IGPROF / "heap.igprof"]
WITHOUT_STACKS = [recording("dos16"), recording("dos16-overlay-dynamic"),
                  recording("linux"), THREADS, KPRF / "basic64.dat",
                  KPRF / "basic32-align4.dat"]
SOURCES = WITH_STACKS + WITHOUT_STACKS
CPP_SOURCES = [recording("dos4g-cpp"), IGPROF / "words-cpu.igprof.gz"]

# Each name as the input has it, and as a viewer should show it.
HOSTILE = {
    b"</script>": "</script>",
    b'say "hi"': 'say "hi"',
    b"a:b": "a:b",
    b"f(int)": "f(int)",
    b"f(int]": "f(int]",
    b"ns::f<int>(int)": "ns::f<int>(int)",
    b"caf\xe9": "caf\\xe9",
    b"caf\xc3\xa9": "caf\xe9",
    b"esc\x1b[2J": "esc\\x1b[2J",
    b"a & b": "a & b",
    b"f 12": "f 12",
    b"f_12": "f_12",
    b"(1) odd": "(1) odd",
    b"fn=(2)": "fn=(2)",
    b"# no": "# no",
}
HOSTILE_WEIGHTS = {shown: 10 + i for i, shown in enumerate(HOSTILE.values())}

Figures = namedtuple("Figures", "own inclusive")


def add_up(pairs):
    sums = Counter()
    for name, value in pairs:
        # Two names for one address.
        sums[name.replace("__I4M", "__U4M")] += int(value)
    return +sums


def figures_of(rows):
    """`rows` are (name, own, inclusive). Functions of one name are added."""
    rows = list(rows)
    return Figures(add_up((name, own) for name, own, _ in rows),
                   add_up((name, inclusive) for name, _, inclusive in rows))


def table_figures(rows):
    return figures_of((row["function"], row["self"], row["total"]) for row in rows)


def without_module(label):
    """Undoes what tells two static functions apart: `draw_column [level]`."""
    return re.sub(r" \[\w+\]( #\d+)?$", "", label)


def data_set_own_costs(name):
    expected = expected_data_set(name)
    return add_up((expected["names"][hex(record["uEntryPtr"])]["name"],
                   record["OnTopOfStack"]["SumTicks"])
                  for record in expected["functions"])


def corpus_own_costs(source):
    """What the original tools found, for the functions that have a plain name."""
    if SMP in source.parents:
        text = (source.parent / "functions.tsv").read_text()
        return add_up((row["function"], row["self"]) for row in csv_rows(text, "\t"))
    if source.parent == KPRF:
        return data_set_own_costs(source.stem)
    expected = json.loads(
        (IGPROF / f"{source.name.split('.')[0]}.expected.json").read_text())
    counter = expected["counters"].get("PERF_TICKS") or expected["counters"]["MEM_TOTAL"]
    return add_up((name, values["self"]) for name, values in counter["functions"].items()
                  if not name.startswith("@"))


class ConsumerTest(ToolTest):
    def need(self, found, what):
        if not found:
            (self.fail if STRICT else self.skipTest)(f"needs {what}")
        return found

    def program(self, name, variable=""):
        return self.need(shutil.which(os.environ.get(variable, name)), name)

    def npm_file(self, name):
        path = NODE_MODULES / name
        self.need(path.exists(), f"{path}; run `npm ci`")
        return path

    def export(self, source, target, name=None):
        path = self.folder / (name or f"out.{target}")
        self.smpconv(f"--to-{target}", source, "-o", path)
        return path

    def hostile(self):
        return self.write("hostile.folded", b"".join(
            b"main;%s %d\n" % (name, HOSTILE_WEIGHTS[shown])
            for name, shown in HOSTILE.items()))

    def ours(self, source):
        return table_figures(self.top(source))

    def assert_own_costs(self, found, source):
        self.assertEqual(found, self.ours(source).own)
        expected = corpus_own_costs(source)
        if source == THREADS:
            # wprof leaves part of a large section unnamed.
            self.assertEqual(expected - found, Counter())
        else:
            self.assertEqual({name: found[name] for name in expected}, dict(expected))

    def assert_figures(self, found, source):
        self.assert_own_costs(found.own, source)
        if source in WITH_STACKS:
            self.assertEqual(found.inclusive, self.ours(source).inclusive)
        if source == CALLGRAPH:
            text = (source.parent / "functions.tsv").read_text()
            self.assertEqual(found, table_figures(csv_rows(text, "\t")))

    def assert_cpp_costs(self, found, source):
        """Viewers may spell overloads in full, so only the figures are compared."""
        own = [int(row["self"]) for row in self.top(source)]
        self.assertCountEqual(found, [cost for cost in own if cost])
