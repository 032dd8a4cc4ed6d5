"""The tools over recordings that others made, read in place from SAMP_WILD."""
import os
import re
from collections import Counter
from pathlib import Path

import smpfile
from support import ToolTest, counts, csv_rows, dos_run, flat_run, times

WILD = Path(os.environ["SAMP_WILD"])
FILES = sorted(WILD.glob("*.[sS][mM][pP]"))
# Two names for one address; either is right.
ALIASES = {"__I4M": "__U4M", "PutFixedRec": "SysWrite"}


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


def plain(name):
    """A function's scoped name, however wprof or the linker spells it."""
    name = name.split("(")[0].split()[-1].removesuffix("_")
    return ALIASES.get(name, name)


class AgainstWprof:
    """What is asked of each recording with wprof's results, which are `path`."""

    def test_own_symbols_draw_no_warning(self):
        path = WILD / self.path.name.replace(".wprof.tsv", ".smp")
        outcome = self.smpdump("--summary", path)
        self.assertRegex(outcome.text, r"(?s)\.sym\s+\(DWARF\).*\.map\s+\(map\)")
        self.assertEqual(outcome.errors, "")

    def test_functions_and_lines(self):
        stem = self.path.name.removesuffix(".wprof.tsv")
        rows = self.top("--by", "address", "--symbols", WILD / f"{stem}.sym",
                        self.copy(WILD / f"{stem}.smp"))
        found = {row["address"]: row for row in rows}
        expected = [row for row in csv_rows(self.path.read_text(), "\t")
                    if not row["function"].startswith("*")]
        self.assertTrue(expected)
        for row in expected:
            ours = found[row["address"]]
            # wprof leaves out the namespace of a class.
            self.assertRegex(plain(ours["function"]),
                             rf"^(\w+::)?{re.escape(plain(row['function']))}$")
            if row["line"] != "0":
                self.assertEqual((ours["file"], ours["line"]), (row["file"], row["line"]))


class Symbols:
    """What is asked of each map, which is `path`, and of the .sym beside it."""

    def functions(self):
        """The C functions outside overlays that have an address to themselves."""
        text = self.path.read_text("latin-1").split("Overlay section 1 address")[0]
        symbols = re.findall(r"^([0-9a-f:]{8,13})[ *+s] +(.+?)\s*$", text, re.M)
        uses = Counter(address for address, _ in symbols)
        first = re.search(r" CODE\w* +\w* +([0-9a-f:]{8,13}) ", text)[1]
        return first, {address: name for address, name in symbols if uses[address] == 1
                       and re.fullmatch(r"[A-Za-z]\w*_|pm32_init", name)}

    def recording_of(self, first, addresses):
        """A run with a sample at each address, and where each of those lies."""
        parts = [[int(part, 16) for part in text.split(":")] for text in addresses]
        if len(first) == len("ssss:oooo"):
            return dos_run(0x100, time_stamp=0), [(0x100 + s, o) for s, o in parts]
        start = int(first.split(":")[-1], 16)
        return (flat_run(0x800000, time_stamp=0),
                [(0x1B, 0x800000 + part[-1] - start) for part in parts])

    def test_functions_are_where_the_map_has_them(self):
        first, functions = self.functions()
        self.assertTrue(functions)
        run, addresses = self.recording_of(first, functions)
        self.write("a.smp", run.samples(addresses))
        for file in filter(Path.exists, [self.path, self.path.with_suffix(".sym")]):
            with self.subTest(file.name):
                rows = self.top("--by", "address", "--symbols", file, "a.smp")
                self.assertEqual({row["address"]: plain(row["function"]) for row in rows},
                                 {"%04x:%08x" % address: plain(name) for address, name
                                  in zip(addresses, functions.values())})


def load_tests(loader, suite, pattern):
    for job, paths in [(Job, FILES), (AgainstWprof, WILD.glob("*.wprof.tsv")),
                       (Symbols, WILD.rglob("*.map"))]:
        for path in sorted(paths):
            case = type(path.stem, (job, ToolTest), {"path": path})
            suite.addTests(loader.loadTestsFromTestCase(case))
    return suite
