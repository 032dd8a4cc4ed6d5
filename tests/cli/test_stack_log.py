"""Past a million call paths, reports keep stacks in a log and build only the heavy part
of the call tree. They must print what they print with a whole tree."""
import random

import bombs
from support import ToolTest, csv_rows, flat_run
from test_shortcuts import FUNCTIONS, MAP, address

BALLAST_THREAD = 9
WITHOUT_BALLAST = "--thread=1,2"


def add_ballast(run, is_varied):
    """128 deep stacks, which have either 1.15 million call paths or 9,000."""
    for i in range(128):
        outer = [address(i * is_varied >> bit & 1) for bit in range(7)]
        stack = [*[address(2)] * 9000, *outer, address(0)]
        run.samples(stack[:1], BALLAST_THREAD).callgraph([(10000, stack)], BALLAST_THREAD)


def add_frames(run, chance, count):
    """Every fifth frame is slow, as f3 then calls f4. Some blocks have no stacks."""
    stack = [0]
    for frame in range(count):
        run.mark(run.ticks, "frame")
        stacks = []
        for _ in range(8):
            stack = stack[:chance.randrange(1, 6)] + [
                chance.randrange(FUNCTIONS) for _ in range(chance.randrange(3))]
            stacks.append(stack)
        stacks += [[0, 3, 4, 5], [0, 3, 4], [0, 3, 4, 4]] * 8 * (frame % 5 == 0)
        stacks = [[address(f, chance.randrange(3, 6)) for f in s] for s in stacks]
        if chance.random() < 0.1:
            run.samples([stack[-1] for stack in stacks])
        else:
            run.stacks(stacks, chance.choice([1, 1, 2]))


def recording(is_varied):
    """Its first frames are in the tree either way."""
    run, chance = flat_run(), random.Random(1)
    add_frames(run, chance, 16)
    add_ballast(run, is_varied)
    add_frames(run, chance, 65)
    return run


def paths(rows):
    """A tree's rows, without the order of siblings that weigh the same."""
    path, found = [], set()
    for row in rows:
        path[int(row["depth"]):] = [row["function"]]
        found.add((*path, row["self"], row["total"]))
    return found


class StackLog(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("game.map", MAP)
        self.write("tree.smp", recording(False))
        self.write("log.smp", recording(True))

    def both(self, *options):
        return [self.smpdump(*options, WITHOUT_BALLAST, name).text.replace(name, "")
                for name in ("tree.smp", "log.smp")]

    def test_reports_agree(self):
        for command in [
            "--top",
            "--top --by=address --top=0",
            "--top --by=module --ignore=f5",
            "--top --by=line --from=100ms --to=900ms",
            "--top --focus=f3 --ignore=f5 --from=100ms",
            "--top --slower-than=20ms",
            "--callers=f4",
            "--callers=f0 --focus=f2 --to=900ms",
            "--timeline --focus=f3",
            "--frames --json",
            "--frames --ignore=f1",
            "--summary --focus=f4",
        ]:
            with self.subTest(command):
                self.assertEqual(*self.both(*command.split()))

    def test_trees_agree(self):
        for options in ("--top=0", "--top=1", "--top=12", "--top=200",
                        "--focus=f3 --top=5"):
            for way in [], ["--invert"]:
                with self.subTest(options, way=way):
                    texts = self.both("--tree", "--csv", *options.split(), *way)
                    self.assertEqual(*(paths(csv_rows(text)) for text in texts))

    def test_more_call_paths_than_a_tree_may_have(self):
        """Each of 1,999 samples has 9,000 frames, below a caller of its own."""
        self.write("deep.smp", bombs.call_paths())
        rows = self.top("--by=address", "deep.smp")
        self.assertEqual(sorted(int(row["total"]) for row in rows)[-3:], [1, 1999, 1999])
