"""The quick ways through a recording must give what counting one by one gives."""
import random
from collections import Counter

from support import ToolTest, flat_run

FUNCTIONS = 6
MAP = "\n".join(
    [
        "Open Watcom Linker Version 2.0",
        "_TEXT CODE AUTO 0001:00000000 00100000",
        "s = symbol is static",
        "Module: game.obj(game.c)",
        *(f"0001:{i * 0x100:08x}  f{i}_" for i in range(FUNCTIONS)),
        "| Linker Statistics |",
    ]
)


def address(function, offset=9):
    return 0x1B, 0x401000 + function * 0x100 + offset


def random_run(seed):
    """Threads take turns with blocks that may have stacks, some unknown or empty.
    Returns the run, and each thread's stacks of functions in time order."""
    chance, run = random.Random(seed), flat_run()
    frames, seen = {1: [], 2: []}, {1: [], 2: []}
    for _ in range(40):
        thread, has_stacks = chance.choice([1, 2]), chance.random() < 0.6
        leaves = [
            chance.choice([0, 0, 0, *range(FUNCTIONS)])
            for _ in range(chance.randrange(12))
        ]
        entries = []
        for leaf in leaves:
            stack = []
            entries.append(None)
            if has_stacks and chance.random() < 0.9:
                pop = chance.randrange(4)
                push = [chance.randrange(FUNCTIONS) for _ in range(chance.randrange(4))]
                stack = frames[thread][: max(len(frames[thread]) - pop, 0)] + push[::-1]
                frames[thread] = stack
                entries[-1] = pop, [address(function) for function in push]
            seen[thread].append(stack if stack[-1:] == [leaf] else stack + [leaf])
        run.samples([address(leaf, chance.randrange(3)) for leaf in leaves], thread)
        if has_stacks:
            run.callgraph(entries, thread)
    return run, seen


def count_calls(threads):
    """A call starts where a stack leaves the last, at a function's outermost place."""
    calls = Counter()
    for stacks in threads:
        for before, stack in zip([[], *stacks], stacks):
            calls.update(
                f"f{function}"
                for level, function in enumerate(stack)
                if stack.index(function) == level
                and before[: level + 1] != stack[: level + 1]
            )
    return calls


class Shortcuts(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("game.map", MAP)

    def column(self, name, *arguments):
        return +Counter({row["function"]: int(row[name]) for row in self.top(*arguments)})

    def test_totals_with_and_without_the_tree(self):
        for seed in range(8):
            run, seen = random_run(seed)
            stacks = seen[1] + seen[2]
            self.write("game.smp", run)
            for way in [], ["--by=function"]:
                self.assertEqual(
                    self.column("total", "game.smp", *way),
                    Counter(f"f{f}" for stack in stacks for f in set(stack)),
                )
                self.assertEqual(
                    self.column("self", "game.smp", *way),
                    Counter(f"f{stack[-1]}" for stack in stacks),
                )

    def test_calls_while_reading_and_from_the_order(self):
        for seed in range(8):
            run, seen = random_run(seed)
            self.write("game.smp", run)
            results = []
            for way in [], ["--from=0s"]:
                self.smpconv("--to-kprf", "game.smp", *way)
                self.assertEqual(
                    self.column("calls", "game.kPrf2"), count_calls(seen.values())
                )
                results.append(self.sound_data_set("game.kPrf2"))
            self.assertEqual(*results)

    def test_more_addresses_than_the_cache_holds(self):
        runs = [flat_run(base) for base in (0x401000, 0x801000)]
        for run, base in zip(runs, (0x401000, 0x801000)):
            for first in [*range(0, 70000, 10000)] * 2:
                run.samples([(0x1B, base + first + i) for i in range(10000)])
        self.smpmerge(
            self.write("a", runs[0]), self.write("b", runs[1]), "-o", "game.smp"
        )
        self.assertEqual(
            self.column("self", "game.smp"),
            {**{f"f{i}": 4 * 0x100 for i in range(5)}, "f5": 4 * (70000 - 0x500)},
        )
