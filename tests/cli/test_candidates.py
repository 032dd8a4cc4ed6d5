"""What smprec adds to the sample file: candidates, lost samples and three zones."""
import random
from collections import Counter
from functools import partial

import smpfile
from smpfile import (CALLED_OUT, CANDIDATES, CAPPED, IN_BIOS, IN_DOS, IN_EXTENDER,
                     NO_STACK, OTHER_STACK, Scan, Words)
from support import ToolTest, csv_rows, dos_run, flat_run

BASE = 0x401000
ZONES = {"[DOS]": 1, "[BIOS]": 2, "[extender]": 3}


def flat_scans(base=BASE):
    outer = (9, (0x1B, base + 0x205)), (2, (0x1B, base + 0x305))
    return [Scan(((14, (0x1B, base + 0x105)), *outer), 20),
            Scan(outer, 70000, CAPPED | CALLED_OUT),
            Scan(((30, (0x1B, base + 0x9005)), outer[1]), 31, OTHER_STACK),
            Scan(flags=NO_STACK)]


def flat_samples(base=BASE):
    return [(0x1B, base + 1), IN_EXTENDER, (0x1B, base + 2), IN_DOS]


def small_run(base=BASE, **settings):
    """Two threads, a mark inside a block, and a loss."""
    run = flat_run(base, smprec=True, **settings).mark(2, "frame")
    run.samples(flat_samples(base)).candidates(flat_scans(base))
    run.samples(flat_samples(base), 7, 0).candidates(flat_scans(base), 7)
    return run.lost(5).samples(flat_samples(base)).candidates(flat_scans(base))


def real_scans(paragraph, shift=0):
    """The stack shrinks, and grows over what it held and over what it never did."""
    outer = 0x25, paragraph + 0x10, *range(7, 0, -1)
    stacks = (0x345, *outer), outer[1:], (0, 9, 0x345, 0x26, *outer[1:]), ()
    return [Words(words, flags, shift, 0x900)
            for words, flags in zip(stacks, (0, CAPPED, CALLED_OUT, NO_STACK))]


def real_run(paragraph, **settings):
    run = dos_run(paragraph, smprec=True, **settings)
    return run.samples([(paragraph, 1)] * 4).words(real_scans(paragraph))


def framed_flat_scans(base=BASE):
    """A saved frame pointer whose number could be taken for an address in the program."""
    outer = (11, (0, BASE + 6)), (9, (0x1B, base + 0x205))
    return [Scan(((15, (0, 42)), (14, (0x1B, base + 0x105)), *outer), 20, 0, 62),
            Scan(outer, 12, CALLED_OUT, 0)]


def framed_flat_run(base=BASE, **settings):
    run = flat_run(base, smprec=True, **settings)
    return run.samples(flat_samples(base)[:2]).candidates(framed_flat_scans(base))


def framed_real_scans(shift=0, top=0x3000):
    return [Words((0x2FFE, 7, 8), 0, shift, 0x900, 6, top),
            Words((5, 6), CAPPED, shift, 0x900, 0, top),
            Words((0x2FFC, 5, 9), 0, shift, 0x900, 5, top)]


def framed_real_run(paragraph=0x2000, top=0x3000, **settings):
    run = dos_run(paragraph, smprec=True, **settings)
    return run.samples([(paragraph, 1)] * 3).words(framed_real_scans(0, top))


def zone_run():
    samples = [IN_DOS] + [IN_BIOS] * 2 + [IN_EXTENDER] * 3 + [(0x1B, BASE + 1)] * 4
    return flat_run(smprec=True).samples(samples)


class CandidatesTest(ToolTest):
    def summary(self, *arguments, table="summary"):
        return csv_rows(self.smpdump("--summary", "--csv", "--table", table,
                                     *arguments).text)

    def advice(self, run):
        rows = self.summary(self.write("advised.smp", run), table="advice")
        return {row["topic"]: row["text"] for row in rows}

    def merge(self, *runs, options=()):
        paths = [self.write(f"{i}.smp", run) for i, run in enumerate(runs)]
        self.smpmerge(*options, *paths, "-o", "all.smp")
        self.smpdump("--check", "all.smp")
        return smpfile.read(self.folder / "all.smp") if options else \
            self.sound_recording("all.smp")

    def salvage(self, data):
        outcome = self.smpconv("--salvage", "--to-smp", "-", "-o", "-", stdin=data)
        result = smpfile.parse(outcome.data)
        self.assertEqual(list(smpfile.info_faults(result)), [])
        return result


class DumpTest(CandidatesTest):
    def test_text(self):
        text = self.smpdump(self.write("a.smp", small_run())).text
        self.assertIn("""\
CANDIDATES:  tick 0 length 78
  unchecked stack words of 4 bytes that might be return addresses
  thread id 7  #samples 4
  - depth 20
      height    14  001b:00401105
      height     9  001b:00401205
      height     2  001b:00401305
  - depth 70000, capped, called out
      and the outermost 2 as before
  - depth 31, other stack
      height    30  001b:0040a005
      and the outermost 1 as before
  - depth 0, no stack
LOST:  tick 4 length 12
  #samples dropped 5
""", text)

    def test_candidates_are_named_by_their_call(self):
        text = self.smpdump("--symbolize", self.write("a.smp", small_run())).text
        self.assertRegex(text, r"height    14  001b:00401105  \[\w+\.exe\+0x\w*104\]\n")

    def test_words(self):
        for order in "<>":
            path = self.write("a.smp", real_run(0x2000, order=order))
            self.assertIn("""\
  code paragraphs 0900  segment shift 0000
  - depth 10
      height    10  0345 0025 2010 0007 0006 0005 0004 0003
      height     2  0002 0001
  - depth 8, capped
      and the outermost 8 as before
  - depth 12, called out
      height    12  0000 0009 0345 0026
      and the outermost 8 as before
  - depth 0, no stack
""", self.smpdump(path).text)
            self.assertEqual(self.dump_json(path)["blocks"][-2]["scans"][2], {
                "flags": CALLED_OUT, "depth": 12, "kept": 8, "segment_shift": 0,
                "code_paragraphs": 0x900, "words": [0, 9, 0x345, 0x26]})

    def test_json(self):
        for order in "<>":
            blocks = self.dump_json(self.write("a.smp", small_run(order=order)))["blocks"]
            kinds = {block["kind"]: block for block in blocks}
            self.assertEqual(kinds["LOST"]["lost"], 5)
            self.assertEqual(kinds["CANDIDATES"]["word_size"], 4)
            self.assertEqual(kinds["CANDIDATES"]["scans"][2], {
                "flags": OTHER_STACK, "depth": 31, "kept": 1,
                "candidates": [{"height": 30, "address": "001b:0040a005"}]})

    def test_frame_pointers(self):
        flat, real = (self.write(f"{i}.smp", run)
                      for i, run in enumerate([framed_flat_run(), framed_real_run()]))
        self.assertIn("  - depth 20, frame pointer 62 bytes below the top\n"
                      "      height    15  points 42 bytes below the top\n",
                      self.smpdump(flat).text)
        self.assertIn("  stack top 3000\n", self.smpdump(real).text)
        self.assertIn('{"height": 15, "frame_pointer": 42,',
                      self.smpdump("--json", flat).text)
        self.assertIn('"frame_pointer": 0, "stack_top": 0,',
                      self.smpdump("--json", real).text)

    def test_unchecked_candidates_are_no_call_stacks(self):
        row, = self.summary(self.write("a.smp", small_run()))
        self.assertEqual((row["total"], row["has_stacks"]), ("12", "0"))


class CopyTest(CandidatesTest):
    def test_either_byte_order_gives_the_same_bytes_as_if_recorded_in_it(self):
        for given, name, wanted in ("<", "big", ">"), (">", "little", "<"), \
                                   ("<", "little", "<"):
            for run in small_run, partial(real_run, 0x2000), framed_flat_run, \
                    framed_real_run:
                outcome = self.smpconv("--to-smp", "--byte-order", name, "-", "-o", "-",
                                       stdin=run(order=given).to_bytes())
                self.assertEqual(outcome.data, run(order=wanted).to_bytes())
                self.assertNotIn("byte order", outcome.errors)


class DamageTest(CandidatesTest):
    def damaged(self, at, byte):
        """The small run, with a byte of its first CANDIDATES block changed."""
        data = bytearray(small_run().to_bytes())
        data[smpfile.parse(bytes(data)).of_kind(CANDIDATES)[0].offset + at] = byte
        return bytes(data)

    def test_a_bad_block_is_found_and_costs_only_its_own_stacks(self):
        true = smpfile.parse(small_run().to_bytes())
        faults = {"tick": (0, 1), "length": (4, 70), "kind": (7, 0), "thread": (8, 2),
                  "entries": (10, 3), "word size": (12, 3), "first keeps": (15, 1),
                  "count": (16, 200), "keeps too many": (47, 4)}
        for name, change in faults.items():
            with self.subTest(name):
                path = self.write("bad.smp", self.damaged(*change))
                self.smpdump("--check", path, status=1)
                self.assertIn("--salvage", self.smpdump("--top", path, status=1).errors)
                saved = self.salvage(path.read_bytes())
                self.assertEqual(saved.samples(), true.samples())
                self.assertEqual(saved.scans(), [None] * 4 + true.scans()[4:])
                self.assertEqual(saved.losses(), [(4, 5)])

    def test_more_than_4095_candidates_and_odd_losses_are_faults(self):
        words = tuple((5000 - i, (0x1B, BASE + i)) for i in range(4096))
        deep = flat_run().samples([(0x1B, BASE)] * 2)
        deep.candidates([Scan(words[1:], 5000), Scan(words, 5000)])
        for run, kind in (deep, "CANDIDATES"), \
                         (small_run().add(smpfile.LOST, 0, b"12"), "LOST"):
            outcome = self.smpdump("--check", self.write("bad.smp", run), status=1)
            self.assertIn(f"the {kind} block", outcome.text + outcome.errors)

    def test_garbled_words_are_faults(self):
        for name, (*numbers, status) in {
            "sound": (1, 1, 7, 2, 2, 1 << 11 | 2, 8, 0),
            "first lacks words": (2, 1, 7, 2, 0, 1),
            "too deep": (1, 1, 7, 2048, 0, 1),
            "run below the stack": (1, 1, 7, 2, 2, 1 << 11 | 3, 8, 1),
            "run above the stack": (1, 1, 7, 2, 3, 2 << 11 | 1, 8, 8, 1),
            "run beyond its entry": (1, 1, 7, 2, 2, 2 << 11 | 2, 8, 8, 1),
        }.items():
            with self.subTest(name):
                run = dos_run(smprec=True).samples([(0x2000, 1)] * 2)
                run.add(CANDIDATES, 0,
                        run.pack(f"{5 + len(numbers)}H", 1, 2, 2, 0, 0, *numbers))
                self.smpdump("--check", self.write("a.smp", run), status=status)

    def test_a_crash_anywhere_leaves_every_whole_block(self):
        data = bytearray(small_run().to_bytes())
        true = smpfile.parse(bytes(data))
        info = true.blocks[0].offset
        data[info:info + 4], data[info + 28:info + 100] = bytes(4), bytes(72)
        ends = [b.offset + 8 + len(b.body) for b in true.of_kind(CANDIDATES)]
        for size in [*range(ends[0] - 80, len(data) - 16, 7), *ends]:
            saved = self.salvage(bytes(data[:size]))
            count, whole = len(saved.samples()), 4 * sum(end <= size for end in ends)
            self.assertEqual(saved.samples(), true.samples()[:count])
            self.assertEqual(saved.scans(),
                             true.scans()[:whole] + [None] * (count - whole))
            self.assertEqual(saved.tallies()[smpfile.INFO], (1, 100))

    def test_cut_candidates_are_not_taken_for_samples(self):
        # These words read as a prefix, a thread and a sample.
        scans = [Words((6, 0, 16, smpfile.SAMPLES, 1, 3, 0, 16))]
        run = dos_run(16, smprec=True).samples([(16, 1)] * 6).words(scans * 6)
        saved = self.salvage(run.to_bytes()[:-20])
        self.assertEqual([sample.address for sample in saved.samples()], [(16, 1)] * 6)

    def test_candidates_move_with_overlapping_samples(self):
        run = flat_run().samples(flat_samples()).samples(flat_samples(), tick=2)
        saved = self.salvage(run.candidates(flat_scans()).to_bytes())
        self.assertEqual(saved.scans(), [None] * 4 + flat_scans())


class MergeTest(CandidatesTest):
    def test_runs_are_rebased_with_their_candidates(self):
        for order in "little", "big":
            merged = self.merge(small_run(), small_run(0x801000, order=">"),
                                options=["--byte-order", order])
            self.assertEqual([s.address for s in merged.samples()], flat_samples() * 6)
            self.assertEqual(merged.scans(), flat_scans() * 6)
            self.assertEqual(merged.losses(), [(4, 5), (17, 5)])
            self.assertEqual([(s.thread, s.tick) for s in merged.samples()[12::4]],
                             [(1, 13), (7, 13), (1, 22)])

    def test_words_stay_and_tell_how_far_their_segments_have_moved(self):
        for order in "little", "big":
            merged = self.merge(real_run(0x2000), real_run(0x3000), real_run(0x1000),
                                options=["--byte-order", order])
            self.assertEqual(merged.scans(), real_scans(0x2000) + real_scans(
                0x3000, 0xF000) + real_scans(0x1000, 0x1000))
        again = self.merge(real_run(0x2100), (self.folder / "all.smp").read_bytes())
        self.assertEqual(again.scans()[-4:], real_scans(0x1000, 0x1100))

    def test_frame_pointers_are_kept_and_not_rebased(self):
        merged = self.merge(framed_flat_run(), small_run(0x801000),
                            framed_flat_run(0x901000, order=">"),
                            framed_flat_run(0x901000, rate=2000))
        twice = [scan for scan in framed_flat_scans() for _ in range(2)]
        self.assertEqual(merged.scans(), framed_flat_scans() + flat_scans() * 3
                         + framed_flat_scans() + twice)

    def test_each_run_keeps_the_top_of_its_stack(self):
        merged = self.merge(framed_real_run(), real_run(0x2000),
                            framed_real_run(0x3000, 0x4000, order=">"),
                            framed_real_run(rate=2000))
        twice = [scan for scan in framed_real_scans() for _ in range(2)]
        self.assertEqual(merged.scans(), framed_real_scans() + real_scans(0x2000)
                         + framed_real_scans(0xF000, 0x4000) + twice)

    def test_any_words_survive_in_blocks_of_any_length(self):
        chance, words, scans = random.Random(1), [0] * 2047, []
        for _ in range(200):
            at, count = chance.randrange(2047), chance.choice([1, 31, 32, 700])
            words[at:at + count] = (chance.randrange(3) for _ in words[at:at + count])
            scans.append(Words(tuple(words[chance.choice([0, at]):])))
        run = dos_run(smprec=True)
        for first in range(0, 200, 10):
            run.samples([(0x2000, 1)] * 10).words(scans[first:first + 10])
        idle = dos_run(smprec=True)
        for _ in range(2):
            idle.samples([(0x2000, 1)] * 6000).words([Words(())] * 6000)
        self.assertEqual(self.merge(run, idle).scans(), scans + [Words(())] * 12000)

    def test_the_words_of_two_programs_follow_their_own_through_two_merges(self):
        def other(paragraph, **settings):
            return real_run(paragraph, path="C:\\OTHER.EXE", **settings)

        def of_other(shift, program):
            return [scan._replace(program=program) for scan in real_scans(0x2000, shift)]

        for rate in 1000, 999:  # Blocks are copied whole, or else entry by entry.
            merged = self.merge(real_run(0x2000), other(0x2000, rate=rate))
            (_, (moved, _)), = merged.images()[1].pairs
            self.assertEqual(merged.scans(),
                             real_scans(0x2000) + of_other(moved - 0x2000, moved))
            both = (self.folder / "all.smp").read_bytes()
            self.assertEqual(self.merge(real_run(0x3000), both).scans()[4:],
                             real_scans(0x2000, 0x1000) + of_other(moved - 0x2000, moved))
            self.assertEqual(self.merge(other(0x5000), both).scans()[4:],
                             of_other(0, 0x2000) + real_scans(0x2000, 0x3000))

    def test_another_program_is_not_put_where_words_may_point(self):
        other = dos_run(0x2100, path="C:\\OTHER.EXE").samples([(0x2100, 1)])
        (_, (segment, _)), = self.merge(real_run(0x2000), other).images()[1].pairs
        self.assertNotIn(segment, range(0x2000, 0x2900))

    def test_another_program_is_not_put_where_candidates_point(self):
        other = flat_run(BASE + 0x1000, "C:\\other.exe").samples([(0x1B, BASE + 0x1001)])
        merged = self.merge(small_run(), other)
        self.assertEqual(merged.scans(), flat_scans() * 3 + [None])
        self.assertGreater(merged.images()[1].pairs[0][1][1], BASE + 0x9005)

    def test_a_slower_run_repeats_its_candidates_and_losses(self):
        merged = self.merge(small_run(rate=500), small_run(rate=1500))
        thrice = [scan for scan in flat_scans() for _ in range(3)]
        self.assertEqual(merged.scans(), flat_scans() * 3 + thrice * 3)
        self.assertEqual(merged.losses(), [(4, 5), (13 + 12, 15)])

    def test_runs_with_call_graphs_or_no_stacks_mix_in(self):
        stack = (0x1B, BASE + 9), (0x1B, BASE + 1)
        plain = flat_run().samples([stack[1]])
        merged = self.merge(plain, small_run(), flat_run().stacks([stack]), small_run())
        self.assertEqual(merged.scans(), ([None] + flat_scans() * 3) * 2)
        self.assertEqual([s.stack for s in merged.samples()],
                         [None] * 13 + [stack] + [None] * 12)

    def test_thousands_of_candidates_are_kept(self):
        words = tuple((4095 - i, (0x1B, BASE + i)) for i in range(4095))
        scans = [Scan(words[first:], 4096) for first in (3000, 0, 4000, 255, 256, 0)]
        run = flat_run(smprec=True).samples([(0x1B, BASE)] * 3).candidates(scans[:3])
        run.samples([(0x1B, BASE)] * 3).candidates(scans[3:])
        self.assertEqual(self.merge(run, run).scans(), scans * 2)

    def test_small_blocks_are_joined_and_full_ones_split(self):
        chance, run, scans = random.Random(1), flat_run(smprec=True), []
        words = tuple((255 - i, (0x1B, BASE + i)) for i in range(255))
        for block in range(40):
            fresh = [Scan(words[chance.randrange(256):], 256) for _ in range(20)]
            run.mark(20 * block + 7, "frame")
            run.samples([(0x1B, BASE)] * 20).candidates(fresh)
            scans += fresh
        merged = self.merge(run, run)
        self.assertEqual(merged.scans(), scans * 2)
        self.assertIn(len(merged.of_kind(CANDIDATES)), range(4, 20))


class LostTest(CandidatesTest):
    def test_losses_are_added_up_and_reported(self):
        path = self.write("a.smp", small_run().lost(2))
        self.assertEqual(self.summary(path)[0]["lost"], "7")
        outcome = self.smpdump("--summary", path)
        self.assertIn("\nLost      7 more had to be dropped", outcome.text)
        self.assertEqual(outcome.errors.count("7 samples were dropped"), 1)

    def test_they_survive_a_merge_with_filters_weighted_by_time(self):
        merged = self.merge(small_run(rate=500), small_run(rate=1500),
                            options=["--thread", "7"])
        self.assertEqual(merged.losses(), [(0, 5), (13, 15)])

    def test_nothing_is_said_without_any(self):
        path = self.write("a.smp", zone_run())
        self.assertEqual(self.summary(path)[0]["lost"], "0")
        outcome = self.smpdump("--summary", path)
        self.assertNotIn("dropped", outcome.text + outcome.errors)


class ZoneTest(CandidatesTest):
    def zones(self, path):
        found = Counter()
        for row in self.top(path):
            found[row["function"]] += int(row["self"])
        return {name: found[name] for name in ZONES}

    def test_zones_survive_every_round_trip(self):
        path = self.write("a.smp", zone_run())
        self.assertEqual(self.zones(path), ZONES)
        for name in "pprof", "folded", "kprf":
            with self.subTest(name):
                self.smpconv(f"--to-{name}", path, "-o", f"{name}.out")
                self.smpconv("--to-smp", f"{name}.out", "-o", f"{name}.smp")
                found = self.zones(f"{name}.smp")
                self.assertEqual([found[zone] / found["[DOS]"] for zone in ZONES],
                                 [1, 2, 3])

    def test_a_filtered_copy_stays_in_protected_mode(self):
        self.smpconv("--to-smp", "--to", "8ms", self.write("a.smp", zone_run()),
                     "-o", "b.smp")
        addresses = [s.address for s in self.sound_recording("b.smp").samples()]
        self.assertEqual(addresses[:6], [IN_DOS] + [IN_BIOS] * 2 + [IN_EXTENDER] * 3)
        self.assertEqual(self.zones("b.smp"), ZONES)

    def test_their_neighbours_are_unknown(self):
        run = flat_run().samples([(2, 0), (2, 99), (3, 1), IN_BIOS])
        rows = self.top(self.write("a.smp", run))
        self.assertEqual({row["function"]: row["self"] for row in rows},
                         {"[unknown]": "3", "[BIOS]": "1"})


class AdviceTest(CandidatesTest):
    def test_time_in_known_zones_is_not_blamed_on_symbols(self):
        self.assertEqual(self.advice(zone_run())["outside"],
                         "60% is outside every image: waiting, I/O or other services in "
                         "DOS, the BIOS or an extender. --image leaves it out.")
        self.assertIn("another build",
                      self.advice(zone_run().samples([(9, 9)]))["outside"])

    def test_only_watcom_s_samplers_are_blamed_for_few_or_no_samples(self):
        for topic, samples in ("no-samples", []), ("few-samples", [(0x2000, 1)]):
            theirs = self.advice(dos_run(rate=4000).samples(samples))[topic]
            self.assertRegex(theirs, r"INT 8.*smprec\(3\)")
            ours = dos_run(rate=4000, smprec=True).samples(samples)
            self.merge(ours, ours)
            for run in ours, (self.folder / "all.smp").read_bytes():
                self.assertNotRegex(self.advice(run)[topic], "INT 8|/c|/r|wsamp")
