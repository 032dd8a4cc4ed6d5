"""Seeded profiles go from every readable format to every writable one. Totals and names
must survive, or the tool must have said what it dropped."""
import json
import os
import random
import re
from collections import Counter

import kprffile
import pproffile
import test_prf
from support import ToolTest, flat_run
from test_html import Page

# SEEDS=100 looks further.
SEEDS = range(int(os.environ.get("SEEDS", 3)))
MICROSECONDS = 1000  # per sample, in every input that has a rate
PLAIN_NAMES = ["main", "draw_column", "_lead", "trail_", "x", "0x10", "42"]
ODD_NAMES = ["List<int>::add", "operator&", "f(int, char)", 'say "hi"', "a;b", "a:b",
             "café", "f 12", "[unknown]", "[DOS]", "Module: profile(x)", "0001:00000010",
             "a\\b", "Line numbers for x", "Executable Image: x", "#1", "a.b/c.(*T).m",
             "(1) odd", "n" * 300]
PATHS = ["/bin/game", "C:\\R&D\\<new> game.exe", "/opt/a (1)/game"]
UNITS = [("samples", "count"), ("cpu", "nanoseconds"), ("space", "bytes")]


def draw_stacks(rng, names, heaviest):
    """Weights by stack, outermost frame first."""
    names = rng.sample(names, rng.randint(3, len(names)))
    return {tuple(rng.choices(names, k=rng.randint(1, 5))): rng.randint(1, heaviest)
            for _ in range(rng.randint(1, 30))}


def self_weights(pairs):
    weights = Counter()
    for name, weight in pairs:
        weights[name] += weight
    return +weights


def leaves(stacks):
    return self_weights((stack[-1], weight) for stack, weight in stacks.items())


def nm_listing(offsets):
    return "".join(f"{offset:08x} T {name}\n" for name, offset in offsets.items())


def make_folded(rng, write):
    stacks = draw_stacks(rng, PLAIN_NAMES + [n for n in ODD_NAMES if ";" not in n], 200)
    stacks = {("main", *stack): weight for stack, weight in stacks.items()}
    lines = (f"{';'.join(stack)} {weight}\n" for stack, weight in stacks.items())
    return write("in.folded", "".join(lines)), leaves(stacks)


def make_pprof(rng, write):
    unit = rng.choice(UNITS)
    heaviest = 200 if unit == UNITS[0] else 10**12
    stacks = draw_stacks(rng, PLAIN_NAMES + ODD_NAMES, heaviest)
    samples = [(stack[::-1], [weight]) for stack, weight in stacks.items()]
    return write("in.pb", pproffile.build(samples, [unit])), leaves(stacks)


def make_igprof(rng, write):
    stacks = draw_stacks(rng, PLAIN_NAMES + ["List<int>::add", "operator&", "a;b"], 200)
    counter = rng.choice(["PERF_TICKS", "MEM_TOTAL"])
    lines, known = ["P=(ID=1 N=(game) T=0.001)"], {}

    def mention(kind, key, definition):
        """A number, which is followed by its definition the first time."""
        table = known.setdefault(kind, {})
        if key in table:
            return f"{kind}{table[key]}"
        table[key] = len(table)
        return f"{kind}{table[key]}=({definition()})"

    def function(name):
        path = rng.choice(["/bin/game", "/lib/R&D <new>.so"])
        return f"{mention('F', path, lambda: path)}+{16 * len(lines)} N=({name})"

    for stack, weight in stacks.items():
        for depth, name in enumerate(stack, 1):
            lines.append(f"C{depth} {mention('FN', name, lambda: function(name))}+0")
        lines[-1] += f" {mention('V', counter, lambda: counter)}:(1,{weight},{weight})"
    return write("in.igprof", "\n".join(lines) + "\n"), leaves(stacks)


def draw_program(rng):
    """Self weights, and offsets, by name."""
    weights = leaves(draw_stacks(rng, ["main", "draw", "mix", "a.b", "x", "f$1"], 200))
    return weights, {name: 0x40 * (i + 1) for i, name in enumerate([*weights, "end"])}


def make_smp(rng, write):
    weights, offsets = draw_program(rng)
    places = [(0x1B, 0x401000 + offsets[name] + rng.randrange(0x40))
              for name in weights.elements()]
    rng.shuffle(places)
    write("in.nm", nm_listing({name: 0x401000 + at for name, at in offsets.items()}))
    return write("in.smp", flat_run(path=rng.choice(PATHS)).samples(places)), weights


def make_kprf(rng, write):
    weights, offsets = draw_program(rng)
    scale = rng.choice([1, 10**9])
    weights = Counter({name: weight * scale for name, weight in weights.items()})
    functions = [kprffile.Function(0, offsets[name], 1, 0, (t, t, t), (t, t, t))
                 for name, t in weights.items()]
    write("in.nm", nm_listing(offsets))
    data = kprffile.build([(rng.choice(PATHS), 0x10000)], functions)
    return write("in.kPrf2", data), weights


def make_counts(rng, write):
    weights, offsets = draw_program(rng)
    write("in.nm", nm_listing(offsets))
    lines = (f"{offsets[name] + rng.randrange(0x40):#x} {weight}\n"
             for name, weight in weights.items())
    return write("in.txt", "".join(lines)), weights


def make_prf(rng, write):
    weights, offsets = draw_program(rng)
    write("in.nm", nm_listing({name: 0x401000 + at for name, at in offsets.items()}))
    rows = [(weight, rng.randint(1, 9), 0x401000 + offsets[name], 0)
            for name, weight in weights.items()]
    header = "Format: C/C++ 1\nTicks Per Second 0\nStart Run\n"
    return write("in.prf", header + test_prf.image("in.exe", 0x401000, *rows)), weights


MAKERS = {"folded": make_folded, "pprof": make_pprof, "igprof": make_igprof,
          "smp": make_smp, "kprf": make_kprf, "counts": make_counts, "prf": make_prf}
BOTH_WAYS = ["folded", "pprof", "igprof", "smp", "kprf"]


def read_callgrind(text):
    names, pairs, current, is_call = {}, [], None, False
    for line in text.splitlines():
        mention = re.fullmatch(r"(c?)fn=\((\d+)\)(?: (.*))?", line)
        if mention:
            name = names.setdefault(mention[2], mention[3])
            current = current if mention[1] else name
        elif line[:1].isdigit() and not is_call:
            pairs.append((current, int(line.split()[-1])))
        is_call = line.startswith("calls=")
    return self_weights(pairs)


def read_speedscope(text):
    """It counts time, where there is a rate."""
    document = json.loads(text)
    frames = document["shared"]["frames"]
    return self_weights(
        (frames[stack[-1]]["name"],
         weight / (MICROSECONDS if profile["unit"] == "microseconds" else 1))
        for profile in document["profiles"]
        for stack, weight in zip(profile["samples"], profile["weights"]))


def read_firefox(text):
    def cell(thread, table, row, column):
        return thread[table]["data"][row][thread[table]["schema"][column]]

    def leaf(thread, sample):
        stack = cell(thread, "samples", sample, "stack")
        frame = cell(thread, "stackTable", stack, "frame")
        return thread["stringTable"][cell(thread, "frameTable", frame, "location")]

    return Counter(leaf(thread, sample) for thread in json.loads(text)["threads"]
                   for sample in range(len(thread["samples"]["data"])))


def read_html(text):
    rows = Page(text).rows("functions")
    return self_weights((row["function"], row["self"]) for row in rows)


VIEWERS = {"callgrind": read_callgrind, "speedscope": read_speedscope,
           "firefox": read_firefox, "html": read_html}


class RoundTrips(ToolTest):
    def weights(self, path):
        rows = self.dump_json("--top=0", path)["rows"]
        return self_weights((row["function"], row["self"]) for row in rows)

    def convert(self, source, target):
        """Converts into a new folder, away from any symbol file."""
        path = self.folder / f"out{len(self.files())}" / "result"
        path.parent.mkdir()
        return path, self.smpconv(f"--to-{target}", source, "-o", path).errors

    def assert_survives(self, expected, found, notes):
        resampled = re.search(r"(?:become|spread over) (\d+) samples", notes)
        if resampled and int(resampled[1]) != sum(expected.values()):
            # A sample file is read back in the unit of its source.
            samples, total = int(resampled[1]), sum(expected.values())
            is_restored = "sample file" in notes
            self.assertEqual(sum(found.values()), total if is_restored else samples)
            self.assertLessEqual(set(found), set(expected))
            factor = 1 if is_restored else samples / total
            step = max(1, total / samples) if is_restored else 1
            for name, weight in expected.items():
                self.assertAlmostEqual(found[name], weight * factor,
                                       delta=1.01 * step, msg=name)
        elif respelt := re.search(r"(\d+) of the names had to change", notes):
            self.assertCountEqual(found.values(), expected.values())
            changed = set(expected.items()) - set(found.items())
            self.assertLessEqual(len(changed), int(respelt[1]))
        else:
            self.assertEqual(found, expected, notes)

    def check_every_target(self, name):
        for seed in SEEDS:
            source, expected = MAKERS[name](random.Random(f"{name} {seed}"), self.write)
            with self.subTest(seed=seed):
                self.assertEqual(self.weights(source), expected)
            for target in [*BOTH_WAYS, *VIEWERS]:
                with self.subTest(seed=seed, target=target):
                    result, notes = self.convert(source, target)
                    if target == name and "in.nm" in self.files():
                        # A plain copy, which goes on getting its names as the input did.
                        self.copy(self.folder / "in.nm", result.with_suffix(".nm"))
                    found = (VIEWERS[target](result.read_text()) if target in VIEWERS
                             else self.weights(result))
                    self.assert_survives(expected, found, notes)
                    if target != name and {name, target} <= {*BOTH_WAYS}:
                        back, notes = self.convert(result, name)
                        self.assert_survives(found, self.weights(back), notes)

    def test_from_folded_stacks(self):
        self.check_every_target("folded")

    def test_from_pprof(self):
        self.check_every_target("pprof")

    def test_from_igprof(self):
        self.check_every_target("igprof")

    def test_from_a_sample_file(self):
        self.check_every_target("smp")

    def test_from_a_data_set(self):
        self.check_every_target("kprf")

    def test_from_counts_per_address(self):
        self.check_every_target("counts")

    def test_from_an_instrumented_profile(self):
        self.check_every_target("prf")

    def test_no_format_is_left_out(self):
        rows = [line.split() for line in self.smpconv("--list-formats").text.splitlines()]
        self.assertCountEqual([row[0] for row in rows if row[1] == "yes"], MAKERS)
        self.assertCountEqual([row[0] for row in rows if row[2].startswith("--to-")],
                              [*BOTH_WAYS, *VIEWERS])
