"""The frame pointers that smprec records, live and saved."""
import json

from recorded import RecordingTest
from smpfile import CALLED_OUT, NO_STACK
from targets import DOS16, DOS32, WIN32


class FramePointers(RecordingTest):
    def pointers(self, flags):
        """For each sample with these flags, its frame pointer and the innermost words
        that could be saved ones, each as (words above the stack pointer, bytes up to the
        top)."""
        stack = []
        for block in json.loads(self.smpdump("--json", self.output).text)["blocks"]:
            for scan in block.get("scans", ()):
                kept = stack[len(stack) - scan["kept"]:]
                if "words" in scan:
                    stack = scan["words"] + kept
                    saved = [(i, scan["stack_top"] - word)
                             for i, word in enumerate(stack)]
                else:
                    stack = scan["candidates"] + kept
                    saved = [(scan["depth"] - word["height"], word["frame_pointer"])
                             for word in stack if "frame_pointer" in word]
                if scan["flags"] == flags:
                    yield scan["frame_pointer"], saved

    def assert_saved_is_live(self, flags, positions):
        samples = list(self.pointers(flags))
        right = [live for live, saved in samples
                 if any((position, live) in saved for position in positions)]
        self.assertGreater(len(right), 0.9 * len(samples))
        self.assertGreater(len(set(right)), 40)

    def test_a_saved_one_changes_below_the_same_return_address_and_an_odd_stack(self):
        def check(target):
            target.build(self.folder, ["pointers.c"])
            target.run(self.folder)
            self.assert_saved_is_live(0, [0])
        self.for_each([DOS16[0], DOS16[-1], DOS32[0], WIN32[0]], check)

    def test_saved_ones_do_not_take_the_room_of_return_addresses(self):
        def check(target):
            target.build(self.folder, ["steady.c", "clock.c"], ["-oneatx", "-of+"],
                         ["option", "stack=32k"])
            target.run(self.folder, "200")
            scans = [scan for scan in self.sound_recording(self.output).scans()
                     if not scan.flags & NO_STACK]
            whole = [scan for scan in scans if not scan.flags
                     and sum(segment != 0 for _, (segment, _) in scan.candidates) > 200]
            self.assertGreater(len(whole), 0.95 * len(scans))
        self.for_each(DOS32[:1], check)

    def test_a_call_to_dos_has_that_of_its_caller(self):
        def check(target):
            target.build(self.folder, ["pointers.c"])
            target.run(self.folder, "dos")
            # Above the frame of the INT, and a word that DOSBox's DOS may have pushed.
            self.assert_saved_is_live(CALLED_OUT, [3, 4])
        self.for_each([DOS16[0], DOS32[0]], check)
