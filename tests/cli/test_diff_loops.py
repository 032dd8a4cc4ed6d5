"""smpdump --diff --by loop, after the loops of a function were edited."""
import programs
from support import ToolTest, needs_decoder

# Each counts a register of its own down: dec, and jnz back to that.
LOOPS = {name: bytes([0x48 + i, 0x75, 0xFD]) for i, name in enumerate("abcd")}


@needs_decoder
class Loops(ToolTest):
    def build(self, folder, **counts):
        """One function with these loops in this order, and so many samples in each."""
        (self.folder / folder).mkdir(exist_ok=True)
        code = b"".join(map(LOOPS.get, counts)) + b"\xC3"
        self.write(f"{folder}/game", programs.elf(code))
        offsets = [3 * i for i, count in enumerate(counts.values()) for _ in range(count)]
        return self.write(f"{folder}/game.smp", programs.recording("game", offsets))

    def rows(self, base, now):
        report = self.dump_json("--diff", self.build("old", **base),
                                self.build("new", **now), "--by=loop")
        return {(row["depth"], row["base"], row["self"]) for row in report["rows"]}

    def test_one_is_added_before_the_others(self):
        self.assertEqual(self.rows(dict(a=100, b=50), dict(c=7, a=101, b=51)),
                         {(1, 0, 7), (1, 100, 101), (1, 50, 51)})

    def test_one_is_removed(self):
        self.assertEqual(self.rows(dict(a=100, b=50), dict(b=51)),
                         {(1, 100, 0), (1, 50, 51)})

    def test_two_change_places(self):
        self.assertEqual(self.rows(dict(a=100, b=50), dict(b=51, a=101)),
                         {(1, 100, 101), (1, 50, 51)})

    def test_one_is_edited_among_others_that_stay(self):
        self.assertEqual(self.rows(dict(a=100, b=50), dict(a=101, c=20)),
                         {(1, 100, 101), (1, 50, 20)})

    def test_those_that_cannot_be_told_count_for_their_function(self):
        self.assertEqual(self.rows(dict(a=100, b=50), dict(c=7, d=20, a=101)),
                         {(1, 100, 101), (0, 50, 27)})
        self.assertIn("changed too much", self.smpdump(
            "--diff", "old/game.smp", "new/game.smp", "--by=loop").errors)
