"""Builds are told apart by their contents, and not by their dates."""
import shutil
import struct

import smpfile
from support import ROOT, ToolTest, flat_run, needs_decoder

DATA = ROOT / "testdata"
DIFFERS = "another build than was sampled: its checksum differs"


def u32(data, offset):
    return struct.unpack_from("<I", data, offset)[0]


def summed_parts(exe):
    """As smp(5) lists them."""
    last, pages, _, paragraphs = struct.unpack_from("<4H", exe, 2)
    header = exe[u32(exe, 0x3C):]
    if header.startswith(b"PE\0\0"):
        count, skipped = struct.unpack_from("<H12xH", header, 6)
        sections = struct.iter_unpack("<8xI4xII12xI", header[24 + skipped:][:40 * count])
        return [exe[at:at + min(stored, size or stored)]
                for size, stored, at, flags in sections if at and flags & 0xA0000000]
    if not header.startswith((b"LE\0\0", b"LX\0\0")):
        return [exe[paragraphs * 16:pages * 512 - -last % 512]]
    before_last = u32(header, 0x14) - 1
    size = before_last * u32(header, 0x28) + u32(header, 0x2C)
    if header.startswith(b"LX"):
        at, size = struct.unpack_from("<IH", header, u32(header, 0x48) + 8 * before_last)
        size += at << u32(header, 0x2C)
    fixups = header[u32(header, 0x68):u32(header, 0x70)]
    return [fixups, exe[u32(header, 0x80):][:size]]


def checksum_of(exe):
    low, high = 1, 0
    for part in summed_parts(exe):
        for word, in struct.iter_unpack("<I", part + bytes(-len(part) % 4)):
            low = (low + word) % 2 ** 32
            low = ((low << 16 | low >> 16) + high) % 2 ** 32
            high = (high + low) % 2 ** 32
    return high << 32 | low


def summed_run(checksum, time_stamp=1, **settings):
    return smpfile.Builder(**settings).image(
        "C:\\game.exe", ((1, 0), (0x1B, 0x401000)), time_stamp=time_stamp,
        checksum=checksum).samples([(0x1B, 0x401000)] * 4)


class BuildTest(ToolTest):
    def enter(self, source, name, days=0, has_checksum=True):
        """Copies a recording and its build, as if that had been copied `days` later."""
        shutil.copytree(DATA / source, self.folder / name)
        exe, = (self.folder / name).glob("*.exe")
        path = exe.with_suffix(".smp")
        true = smpfile.read(path)
        run = smpfile.Builder(rate=true.rate, smprec=source.startswith("smprec"))
        run.ticks = true.ticks
        for block in true.blocks:
            if block.kind == smpfile.MAIN_LOAD:
                stamp = run.pack("I", u32(block.body, 0) + days * 86400)
                run.add(block.kind, 0, stamp + block.body[4:])
                if has_checksum:
                    run.add(smpfile.CHECKSUM, 0,
                            run.pack("Q", checksum_of(exe.read_bytes())))
            elif block.kind not in (smpfile.INFO, smpfile.LAST):
                run.blocks.append(block)
        path.write_bytes(run.to_bytes())
        return path

    def change_a_byte(self, exe):
        data = bytearray(exe.read_bytes())
        part = max(summed_parts(bytes(data)), key=len)
        data[data.index(part) + len(part) // 3] ^= 1
        exe.write_bytes(data)

    def errors(self, *arguments):
        return self.smpdump("--top", *arguments).errors

    def checksums(self, path):
        blocks = smpfile.read(self.folder / path).of_kind(smpfile.CHECKSUM)
        return [int.from_bytes(block.body, "little") for block in blocks]


class Blocks(BuildTest):
    def test_dump_and_byte_order(self):
        little = self.write("little.smp", summed_run(0x0123456789ABCDEF))
        self.smpconv("--to-smp", "--byte-order", "big", little, "-o", "big.smp")
        self.assertEqual((self.folder / "big.smp").read_bytes(),
                         summed_run(0x0123456789ABCDEF, order=">").to_bytes())
        for path in little, "big.smp":
            self.smpdump("--check", path)
            self.assertIn("CHECKSUM:  tick 0 length 16\n  checksum 0123456789abcdef\n",
                          self.smpdump(path).text)
            self.assertIn('"checksum": "0123456789abcdef"',
                          self.smpdump("--json", path).text)

    def test_one_of_another_size_is_damage(self):
        path = self.write("a.smp", summed_run(7).add(smpfile.CHECKSUM, 0, b"1234"))
        outcome = self.smpdump("--check", path, status=1)
        self.assertIn("CHECKSUM", outcome.text + outcome.errors)
        self.smpconv("--to-smp", "--salvage", path, "-o", "b.smp")
        self.assertEqual(self.checksums("b.smp"), [7])

    def test_filters_keep_it_and_a_stray_one_is_ignored(self):
        stray = flat_run().add(smpfile.CHECKSUM, 0, bytes(range(8)))
        for run, kept in (summed_run(7), [7]), (stray.samples([(0x1B, 0x401000)]), []):
            path = self.write("a.smp", run)
            self.smpconv("--to-smp", "--to", "2ms", path, "-o", "b.smp")
            self.assertEqual(self.checksums("b.smp"), kept)


class Reports(BuildTest):
    def test_the_verdict_is_sure_either_way(self):
        for name in "mz", "le", "lx", "pe":
            with self.subTest(name):
                path = self.enter(f"code/{name}", name, days=3)
                exe = path.with_suffix(".exe")
                exe.write_bytes(exe.read_bytes() + b"debug information")
                self.assertEqual(self.errors(path), "")
                self.change_a_byte(exe)
                self.assertIn(DIFFERS, self.errors(path))
                self.assertIn(DIFFERS, self.smpdump("--symbolize", path).errors)

    def test_another_stub_is_no_other_build(self):
        path = self.enter("code/le", "a")
        exe = path.with_suffix(".exe")
        extender = b"MZ" + struct.pack("<HH", 0, 1) + bytes(506)
        exe.write_bytes(extender + exe.read_bytes())
        self.assertEqual(self.errors(path), "")

    @needs_decoder
    def test_the_stacks_follow_the_verdict(self):
        path = self.enter("smprec/stacks-small", "a", days=3)
        self.assertIn("main", self.smpdump("--tree", path).text)
        self.change_a_byte(path.with_suffix(".exe"))
        self.assertIn("the program is of another build",
                      self.smpdump("--tree", "--symbols", path.parent, path).errors)

    def test_names_of_another_build_are_not_used_unasked(self):
        path = self.enter("smprec/game", "a")
        other = self.enter("smprec/game-fixed", "b")
        path = self.write("b/old.smp", path.read_bytes())
        for stale in path.parent.glob("*.map"):
            stale.unlink()
        self.assertNotIn("draw_span", self.smpdump("--top", path).text)
        self.assertIn("draw_span",
                      self.smpdump("--top", "--symbols", other.parent, path).text)

    def test_the_right_build_wins_wherever_it_is(self):
        path = self.enter("smprec/game", "right")
        right = self.smpdump("--top", "--csv", path).text
        wrong = self.enter("smprec/game-fixed", "wrong")
        shutil.copy(path, wrong)
        self.assertIn(DIFFERS, self.errors(wrong))
        for given in "right", "right/game.exe":
            outcome = self.smpdump("--top", "--csv", "--symbols", given, wrong)
            self.assertEqual(outcome.text, right)
            self.assertNotIn("build", outcome.errors)
        outcome = self.smpdump("--top", "--csv", "--symbols", "wrong/game.exe", path)
        self.assertEqual(outcome.text, right)
        self.assertIn(f"{DIFFERS}; not using it", outcome.errors)

    def test_the_right_map_outlives_a_wrong_program(self):
        path = self.enter("smprec/game", "a")
        right = self.errors(path)
        for name in "game.exe", "game.sym":
            shutil.copy(DATA / "smprec" / "stacks-flat" / name, path.parent)
        self.assertNotIn("build", right)
        self.assertIn(f"{DIFFERS}; not using it", self.errors(path))
        self.assertNotIn("game.sym", self.smpdump("--summary", path).text)

    @needs_decoder
    def test_without_a_checksum_contents_outweigh_dates(self):
        path = self.enter("smprec/game", "a", days=3, has_checksum=False)
        self.assertNotIn("build", self.errors(path))
        path.with_suffix(".exe").unlink()
        self.assertIn("copied without its date", self.errors(path))


class Merging(BuildTest):
    # The filter takes the way through profiles.
    WAYS = [], ["--to", "1000s"]

    def merge(self, way, *paths, **expected):
        return self.smpmerge(*way, *paths, "-o", "sum.smp", **expected).errors

    def test_checksums_outrank_time_stamps(self):
        first, copy, other, old = (
            self.write(f"{i}.smp", summed_run(*build))
            for i, build in enumerate([(7, 100), (7, 200), (8, 100), (0, 100)]))
        for way in self.WAYS:
            self.assertNotIn("build", self.merge(way, first, copy))
            self.assertEqual(self.checksums("sum.smp"), [7])
            for paths in [first, other], [old, first, other]:
                self.assertRegex(self.merge(way, *paths, status=1),
                                 "checksum 0+8.* another build")
            for paths in ["--force", first, other], [first, old], [old, first]:
                self.merge(way, *paths)
                self.assertEqual(self.checksums("sum.smp"), [])

    @needs_decoder
    def test_without_checksums_equal_programs_settle_it(self):
        first, copy = (self.enter("smprec/game", f"{days}", days, has_checksum=False)
                       for days in (0, 3))
        beside = shutil.copy(copy, first.with_name("later.smp"))
        for way in self.WAYS:
            self.assertNotIn("build", self.merge(way, first, copy))
            self.assertIn("time stamp", self.merge(way, first, beside, status=1))
        self.change_a_byte(copy.with_suffix(".exe"))
        self.assertIn("another build", self.merge([], first, copy, status=1))
