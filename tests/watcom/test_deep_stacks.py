"""The scan of 32-bit stacks that are deep, busy or crowded with candidates."""
from recorded import RecordingTest
from targets import DOS32


class DeepStacks(RecordingTest):
    def test_a_scan_of_the_changes_finds_what_a_search_of_every_word_does(self):
        def check(target):
            for options in ["-oneatx"], ["-od"]:
                target.build(self.folder, ["rescan.c"], options, smprec=False)
                printed = target.run(self.folder, setting="off")
                lines = map(str.split, printed.splitlines())
                seen = {name: list(map(int, figures)) for name, *figures in lines}
                wrong_and_capped = {name: figures[:2] for name, figures in seen.items()}
                self.assertEqual(wrong_and_capped, {
                    "shallow": [0, 0], "deep": [0, 0], "deeper": [0, 300],
                    "crowded": [0, 10]})
                self.assertGreater(seen["deep"][2], 255)
        self.for_each(DOS32[:2], check)

    def test_stacks_are_whole_up_to_16_kib(self):
        def check(target):
            target.build(self.folder, ["deep.c"], link=["option", "stack=64k"])
            target.run(self.folder)
            stacks = {stack: count for stack, count in self.stacks().items()
                      if "[smprec]" not in stack}
            whole = sum(stacks[stack] for stack in stacks if stack.startswith("main"))
            self.assertGreaterEqual(whole / sum(stacks.values()), 0.95)
            self.assertIn("main;" + "recurse;" * 901 + "burn", stacks)
            self.assertIn("main;refill;parse;burn", stacks)
            self.assertIn("main;touch;parse;burn", stacks)
        self.for_each(DOS32[:2], check)
