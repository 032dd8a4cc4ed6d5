"""What a 16-bit recording holds of the stack, and how deep a stack it takes."""
import struct

from recorded import RecordingTest
from targets import DOS16

TARGETS = [DOS16[0], DOS16[-1]]


class Stacks16(RecordingTest):
    def whole_share(self):
        stacks = {stack: n for stack, n in self.stacks().items() if "smprec" not in stack}
        return (sum(n for stack, n in stacks.items() if stack.startswith("main"))
                / sum(stacks.values()))

    def test_passwords_in_a_local_buffer_are_not_recorded(self):
        def check(target):
            target.build(self.folder, ["secret.c"], ["-onatx", "-oe=0"])
            passwords = target.run(self.folder).encode("latin-1").split()
            self.assertEqual(len(passwords), 200)
            data = self.output.read_bytes()
            self.assertEqual([text for text in passwords for i in range(len(text) - 3)
                              if text[i:i + 4] in data], [])
            recorded = {word for scan in self.sound_recording(self.output).scans()
                        for word in scan.words if not 0 < scan.stack_top - word < 256}
            pairs = [word for text in passwords
                     for word in struct.unpack("<7H", text[:14])]
            print(f"\n{target.name:16} {sum(word in recorded for word in pairs)} of"
                  f" {len(pairs)} pairs of characters", end="", flush=True)
            # A pair may equal a return address, just as it may a frame pointer.
            self.assertLessEqual(sum(word in recorded for word in pairs), 2)
            self.assertGreater(self.whole_share(), 0.98)
        self.for_each(TARGETS, check)

    def test_a_stack_of_16_kib_is_whole_and_a_deeper_one_is_cut(self):
        def check(target):
            target.build(self.folder, ["steady.c", "clock.c"],
                         link=["option", "stack=32k"])
            target.run(self.folder, "325")
            depths = [len(scan.words) * 2
                      for scan in self.sound_recording(self.output).scans()]
            self.assertGreater(max(depths), 15000)
            self.assertGreater(self.whole_share(), 0.95)
            target.run(self.folder, "500")
            self.assertLess(self.whole_share(), 0.05)
            self.assertTrue(any(stack.startswith("[cut];dig;dig")
                                for stack in self.stacks()))
        self.for_each(TARGETS, check)

    def test_an_unoptimised_smprec_has_stack_enough(self):
        def check(target):
            target.build(self.folder, ["secret.c"], ["-od"])
            self.assertEqual(len(target.run(self.folder).split()), 200)
            self.assertGreater(self.whole_share(), 0.98)
        self.for_each(TARGETS[-1:], check)

    def test_recursion_of_1000_calls_is_whole(self):
        def check(target):
            target.build(self.folder, ["recurse.c"], ["-onatx", "-oe=0", "-of+"],
                         ["option", "stack=32k"])
            target.run(self.folder)
            self.sound_recording(self.output).scans()
            stacks = self.stacks()
            deep = [n for stack, n in stacks.items()
                    if stack.startswith("main;" + "dig;" * 1001 + "idle")]
            self.assertGreater(sum(deep) / sum(stacks.values()), 0.85)
        self.for_each(TARGETS, check)
