"""smpconv between sample files and kProfiler data sets."""
import gzip
import random
from collections import Counter

import kprffile
import smpfile
from support import (DAMAGED, DATA_SETS, DOS16, FULLY_MAPPED, KPRF, RECORDINGS, SMP,
                     ToolTest, counts, dos_run, expected_counts, expected_data_set,
                     flat_run, recording)

# Entries of functions in dos16/game.map, loaded at paragraph 0x2000.
MAIN, MIX, FIB = (0x2000, 0x28), (0x201F, 0), (0x201F, 0x3A)


def inside(function, offset=4):
    return function[0], function[1] + offset


def linear(address):
    return address[0] * 16 + address[1]


def sums(data_set, time):
    return [function[time]["SumTicks"] for function in data_set["functions"]]


def triple(times):
    return times["MinTicks"], times["MaxTicks"], times["SumTicks"]


class ToKprofiler(ToolTest):
    def convert(self, *arguments):
        self.notes = self.smpconv("--to-kprf", *arguments, "-o", "out.kPrf2").errors
        return self.sound_data_set("out.kPrf2")

    def by_entry(self, run):
        self.copy(SMP / "dos16" / "game.map")
        functions = self.convert(self.write("a.smp", run))["functions"]
        return {function["uEntryPtr"]: function for function in functions}

    def test_every_input_meets_the_checklist_in_both_layouts(self):
        paths = [*map(recording, RECORDINGS), DAMAGED / "no-samples.smp"]
        for path in paths + sorted(KPRF.glob("*32*.dat")):
            for bits in 32, 64:
                with self.subTest(path, bits=bits):
                    header = self.convert(path, "--kprf-bits", bits)["header"]
                    self.assertEqual(header["cFormatBits"], bits)

    def test_self_time_is_samples_in_microseconds(self):
        for name in FULLY_MAPPED:
            rate = smpfile.read(recording(name)).rate
            found = sums(self.convert(self.with_maps(name)), "OnTopOfStack")
            self.assertCountEqual(filter(None, found),
                                  [n * rate for n in expected_counts(name).values()])

    def test_inclusive_time_comes_from_stacks(self):
        expected = expected_counts("dos16-callgraph", "total").values()
        found = sums(self.convert(self.with_maps("dos16-callgraph")), "OnStack")
        self.assertCountEqual(found, [count * 998 for count in expected])

    def test_recursion_counts_once(self):
        stack = [inside(MAIN), inside(FIB), inside(FIB), inside(FIB)]
        functions = self.by_entry(dos_run().stacks([stack] * 2))
        self.assertEqual(functions[linear(FIB)]["OnStack"]["SumTicks"], 2000)

    def test_unbroken_runs_are_calls(self):
        alone, calling = [inside(MAIN)], [inside(MAIN), inside(MIX)]
        functions = self.by_entry(dos_run().stacks([calling, alone] + [calling] * 3))
        main, mix = functions[linear(MAIN)], functions[linear(MIX)]
        self.assertEqual((mix["cOnStack"], main["cOnStack"], main["cCalls"]), (2, 1, 2))
        self.assertEqual(triple(mix["OnStack"]), (1000, 3000, 4000))
        self.assertEqual(triple(main["OnStack"]), (5000, 5000, 5000))
        self.assertEqual(triple(main["OnTopOfStack"]), (1000, 1000, 1000))
        self.assertIn("estimates", self.notes)

    def test_addresses_are_rounded_to_their_function(self):
        functions = self.by_entry(dos_run().samples([inside(MIX, 1), inside(MIX, 9)]))
        self.assertEqual(list(functions), [linear(MIX)])

    def test_without_symbols_each_address_is_a_record(self):
        hits = Counter(linear(s.address) for s in smpfile.read(DOS16).samples())
        functions = self.convert("--no-symbols", DOS16)["functions"]
        self.assertEqual({f["uEntryPtr"]: f["OnTopOfStack"]["SumTicks"] / 998
                          for f in functions}, hits)
        self.assertIn("no symbols", self.notes)

    def test_threads_and_modules(self):
        path = self.with_maps("win32-threads")
        hits = Counter(sample.thread for sample in smpfile.read(path).samples())
        result = self.convert(path)
        found = [(t["ThreadId"], t["ProfiledTicks"] / 2000) for t in result["threads"]]
        self.assertCountEqual(found, hits.items())
        names = {s["szPath"].lower().split("\\")[-1] for s in result["modsegs"]}
        self.assertLessEqual({"game.exe", "util.dll", "kernel32.dll"}, names)

    def test_command_line_gives_the_rate(self):
        self.assertRegex(self.convert(DOS16)["commandLine"], r"game\.exe.*sampled.*998")

    def test_no_markup_reaches_the_html_report(self):
        run = flat_run(path="C:\\<b>&.exe").samples([(0x1B, 0x401010)])
        self.assertEqual(kprffile.markup_in(self.convert(self.write("a.smp", run))), [])


class FromKprofiler(ToolTest):
    def convert(self, *arguments):
        self.smpconv("--to-smp", *arguments, "-o", "out.smp")
        return self.sound_recording("out.smp")

    def assert_same_shares(self, weights, result):
        hits = Counter(sample.address for sample in result.samples())
        found = sorted(count / sum(hits.values()) for count in hits.values())
        found = [0] * (len(weights) - len(found)) + found
        self.assertEqual(len(found), len(weights))
        for weight, share in zip(sorted(weights), found):
            self.assertAlmostEqual(weight / sum(weights), share, delta=0.0001)

    def test_shares_of_self_time_are_kept(self):
        for name in sorted(set(DATA_SETS) - {"stacks32-early"}):
            weights = [sum(f["OnTopOfStack"]["SumTicks"] for f in records)
                       for records in kprffile.by_place(expected_data_set(name)).values()]
            with self.subTest(name):
                self.assert_same_shares(weights, self.convert(KPRF / f"{name}.dat"))

    def test_64_bit_addresses_are_rebased(self):
        modules = [("/a", 0x7F00_0000_1000), ("/b", 0x5500_0000_1000)]
        functions = [kprffile.Function(i, 0x20, 1, 0, (t, t, t), (t, t, t))
                     for i, t in enumerate([3000, 1000])]
        result = self.convert(self.write("a.kPrf2", kprffile.build(modules, functions)))
        hits = Counter(sample.address for sample in result.samples())
        for image, share in zip(sorted(result.images()), (0.75, 0.25)):
            (_, actual), = image.pairs
            self.assertEqual(hits[inside(actual, 0x20)] / sum(hits.values()), share)

    def test_tick_rate_gives_real_times(self):
        ticks = sum(sums(expected_data_set("basic64"), "OnTopOfStack"))
        result = self.convert(KPRF / "basic64.dat", "--tick-rate", "100kHz")
        seconds = len(result.samples()) * result.rate / 1e6
        self.assertAlmostEqual(seconds / (ticks / 1e5), 1, places=3)


class RoundTrip(ToolTest):
    def there_and_back(self, path):
        self.smpconv("--to-kprf", path, "-o", path.with_name("a.kPrf2"))
        self.smpconv("--to-smp", path.with_name("a.kPrf2"), "-o", path.with_name("b.smp"))
        return path.with_name("b.smp")

    def test_sample_counts_and_rate_are_kept(self):
        for name in RECORDINGS:
            with self.subTest(name):
                path = self.with_maps(name)
                back = self.there_and_back(path)
                self.assertEqual(self.sound_recording(back).rate, smpfile.read(path).rate)
                self.assertEqual(counts(self.top(back)), counts(self.top(path)))

    def test_bios_and_dos_stay_apart(self):
        run = dos_run().samples([(0xF000, 5)] * 3 + [(0x70, 1)] * 2 + [MIX])
        found = counts(self.top(self.there_and_back(self.write("a.smp", run))))
        self.assertEqual((found["", "[BIOS]"], found["", "[DOS]"]), (3, 2))

    def test_random_runs(self):
        for seed in range(10):
            chance = random.Random(seed)
            hits = [0x401000 + chance.randrange(60) for _ in range(500)]
            run = flat_run(rate=chance.randrange(1, 60000))
            run.samples([(0x1B, offset) for offset in hits])
            back = self.sound_recording(self.there_and_back(self.write("a.smp", run)))
            # A data set has no selectors, so only the offsets can come back.
            self.assertEqual((back.rate, Counter(s.address[1] for s in back.samples())),
                             (run.rate, Counter(hits)), f"seed {seed}")


class Copies(ToolTest):
    def convert(self, data, *options):
        return self.smpconv("--to-smp", *options, "-", "-o", "-", stdin=data).data

    def varied(self, **settings):
        run = dos_run(**settings).mark(0, "go").add(42, 3, b"abc")
        return run.samples([MAIN, MIX]).to_bytes()

    def test_sound_files_are_copied_byte_for_byte(self):
        for path in [*map(recording, RECORDINGS), DAMAGED / "no-samples.smp"]:
            self.smpconv("--to-smp", path, "-o", "copy.smp")
            self.assertEqual((self.folder / "copy.smp").read_bytes(), path.read_bytes())

    def test_other_versions_and_orders_are_copied_too(self):
        for order in "<>":
            for minor in 1, 2:
                data = self.varied(order=order, minor=minor)
                self.assertEqual(self.convert(data), data)

    def test_byte_order(self):
        self.assertEqual(self.convert(self.varied(), "--byte-order=big"),
                         self.varied(order=">"))

    def test_byte_order_there_and_back(self):
        for name in RECORDINGS:
            data = recording(name).read_bytes()
            big = self.convert(data, "--byte-order=big")
            self.assertEqual(smpfile.parse(big).order, ">")
            self.assertEqual(smpfile.parse(big).samples(), smpfile.parse(data).samples())
            self.assertEqual(self.convert(big, "--byte-order=little"), data)

    def test_version(self):
        old, new = self.varied(minor=1), self.varied()
        self.assertEqual(self.convert(new, "--smp-version=2.1"), old)
        self.assertEqual(self.convert(old, "--smp-version=2.2"), new)


class OutputNames(ToolTest):
    def test_gz_is_compressed(self):
        self.smpconv("--to-smp", DOS16, "-o", "a.smp.gz")
        self.assertEqual(gzip.decompress((self.folder / "a.smp.gz").read_bytes()),
                         DOS16.read_bytes())

    def test_standard_output_gets_the_same_bytes(self):
        for target, source in ("--to-kprf", DOS16), ("--to-smp", KPRF / "basic64.dat"):
            self.smpconv(target, source, "-o", "out")
            self.assertEqual(self.smpconv(target, source, "-o", "-").data,
                             (self.folder / "out").read_bytes())

    def test_default_is_the_stem_with_the_extension(self):
        self.smpconv("--to-kprf", self.copy(DOS16, "a.b.smp"))
        self.smpconv("--to-kprf", self.write("c.smp.gz",
                                             gzip.compress(DOS16.read_bytes())))
        self.smpconv("--to-smp", "c.kPrf2")
        self.assertEqual(self.files(),
                         ["a.b.kPrf2", "a.b.smp", "c.kPrf2", "c.smp", "c.smp.gz"])

    def test_the_input_is_never_overwritten(self):
        cases = [("--to-smp", DOS16, "a.smp", []), ("--to-kprf", DOS16, "b.kPrf2", []),
                 ("--to-kprf", DOS16, "c.smp", ["-o", "./c.smp"])]
        for target, source, name, more in cases:
            path = self.copy(source, name)
            self.assertIn(name, self.smpconv(target, name, *more, status=1).errors)
            self.assertEqual(path.read_bytes(), source.read_bytes())
