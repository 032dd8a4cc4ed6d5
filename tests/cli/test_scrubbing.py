"""Earlier 16-bit recordings hold all words of the stack. What is written from them does
not, and has the form of today's recordings."""
import shutil
import struct

import smpfile
import truth
from smpfile import CANDIDATES, ONLY_ADDRESSES
from support import ROOT, ToolTest, dos_run, needs_decoder

RECORDINGS = ["alloca16", "stacks-small", "stacks-large", "waits-small"]
PASSWORD = b"Tr0ub4dor&3!"


@needs_decoder
class Scrubbing(ToolTest):
    def recording(self, name):
        shutil.copytree(ROOT / "testdata" / "smprec" / name, self.folder / name)
        return self.folder / name / "game.smp"

    def stacks(self, path):
        return self.smpconv("--to-folded", "-o", "-", path).text

    def words(self, path):
        return {word for scan in smpfile.parse(path.read_bytes()).scans()
                for word in scan.words}

    def with_password(self):
        """Writes it over the words at the stack's very top, which no caller uses."""
        path = self.recording("stacks-small")
        data = bytearray(path.read_bytes())
        recording = smpfile.parse(bytes(data))
        for block in recording.of_kind(CANDIDATES):
            first = next(recording.replay_words(block.body))
            head = 10 + 4 + 4 * (block.body[5] & 1)
            end = block.offset + 8 + head + 2 * len(first.words)
            if len(first.words) > len(PASSWORD):
                data[end - len(PASSWORD):end] = PASSWORD
        path.write_bytes(data)
        self.assertIn(PASSWORD, data)
        return path

    def outputs(self, path, *options):
        """Yields the file that each way of copying writes, and its warnings."""
        output = path.with_name("out.smp")
        for arguments in ["--salvage"], ["--salvage", "--byte-order", "big"]:
            yield output, self.smpconv("--to-smp", *arguments, *options, path, "-o",
                                       output).errors
        yield output, self.smpmerge("--force", *options, path, path, "-o", output).errors

    def test_a_password_is_gone(self):
        path = self.with_password()
        secret = {int.from_bytes(PASSWORD[i:i + 2], "little") for i in range(0, 12, 2)}
        self.assertLessEqual(secret, self.words(path))
        for output, errors in self.outputs(path):
            self.assertEqual((secret & self.words(output), errors), (set(), ""))

    def test_the_call_stacks_stay_the_same(self):
        for name in RECORDINGS:
            path = self.recording(name)
            plain = [self.stacks(output)
                     for output, _ in self.outputs(path, "--no-symbols")]
            for (output, _), expected in zip(self.outputs(path), plain):
                blocks = smpfile.parse(output.read_bytes()).of_kind(CANDIDATES)
                self.assertTrue(all(block.body[5] & ONLY_ADDRESSES for block in blocks))
                self.assertIn("main", expected)
                self.assertEqual(self.stacks(output), expected, name)

    def test_without_the_program_all_stays_and_a_warning_says_so(self):
        path = self.with_password()
        path.with_suffix(".exe").unlink()
        for output, errors in self.outputs(path):
            self.assertEqual(self.words(output), self.words(path))
            self.assertIn("copied with all local variables", errors)

    def test_a_scrubbed_file_is_copied_as_it_is(self):
        path = self.recording("stacks-large")
        first, second = path.with_name("first.smp"), path.with_name("second.smp")
        self.smpconv("--to-smp", "--salvage", path, "-o", first)
        self.smpconv("--to-smp", "--salvage", first, "-o", second)
        self.assertEqual(second.read_bytes(), first.read_bytes())

    def test_a_group_beyond_the_depth_or_with_a_wrong_count_is_damage(self):
        path = self.recording("stacks-small")
        output, _ = next(self.outputs(path))
        data = output.read_bytes()
        block = smpfile.parse(data).of_kind(CANDIDATES)[0]
        record = block.offset + 8 + 10 + 2 * (block.body[5] & 1) + 6
        for change in 0x01, 0x04:
            damaged = bytearray(data)
            damaged[record + 1] ^= change
            output.write_bytes(damaged)
            self.assertIn("garbled", self.smpdump("--check", output, status=1).errors)


def run_with_a_pattern():
    form = 1, 1, 2 | (1 | ONLY_ADDRESSES) << 8, 0, 0x900, 0x8000
    pattern = 2 * 1024 + 992 + 3, 0b110, 34, 0x1234
    references = (32 + 3) * 1024 + 1, 0b010, (32 + 3) * 1024, 0
    numbers = *form, 3, 32, 0, *pattern, *references
    run = dos_run().samples([(0x2000, 1)])
    return run.add(CANDIDATES, 0, struct.pack(f"<{len(numbers)}H", *numbers))


class OnlyAddresses(ToolTest):
    def test_a_reference_has_the_words_of_its_pattern_and_its_own_frame_pointer(self):
        blocks = self.dump_json(self.write("a.smp", run_with_a_pattern()))["blocks"]
        scan, = (scan for block in blocks for scan in block.get("scans", ()))
        self.assertEqual(scan["words"], [0, 0x8000 - 64 + 34, 0x1234, *[0] * 13,
                                         0, 34, 0x1234, *[0] * 13])

    @needs_decoder
    def test_a_real_recording_has_true_stacks(self):
        path = ROOT / "testdata" / "smprec" / "addresses-large" / "game.smp"
        stacks = truth.read_folded(self.smpconv("--to-folded", "-o", "-", path).text)
        del stacks["[smprec]"]
        self.assertEqual(truth.judge(stacks)["true"], stacks)
