"""smprec's candidates against a stripped program that is known by heart."""
import random
import re
import struct

import smpfile
import truth
from smpfile import CALLED_OUT, CANDIDATES, CAPPED, NO_STACK, OTHER_STACK, Scan, Words
from support import HAS_DECODER, ToolTest, dos_run, needs_decoder

# It means the same in 16- and 32-bit code. Labels with a dot are no functions. "W" is the
# size of a word, "@label" the distance to a label, and "&label" its address.
SOURCE = """
start:    e8 @main .main: b4 4c cd 21 0f 0b
main:     53 e8 @roomy .roomy: e8 @detour .detour: e8 @advance .advance:
          e8 @descend .descend: b8 &pointee ff d0 .pointer: e8 @grow .grow:
          50 e8 @popper .popper: e8 @ask .ask: e8 @sharer .sharer: .work: 5b c3
detour:   53 e8 @roomy .again: 5b c3
roomy:    53 83 ec 8W e8 @leaf .leaf: 83 c4 8W 5b c3
leaf:     53 .busy: 40 .shared: e8 @finish .finish: 5b c3
advance:  40 e9 @finish
descend:  51 51 48 0f 84 @.bottom e8 @descend .deeper: .bottom: 59 59 c3
finish:   40 c3
pointee:  40 c3
grow:     55 89 e5 29 c4 e8 @leaf .grown: 89 ec 5d c3
popper:   40 c2 W 00
ask:      53 cd 21 .asked: 5b c3
sharer:   53 e9 @.shared
chain:    89 ec 07 1f 61 cb
handler:  50 .handling: 58 cf
chainer:  60 1e 06 e8 @leaf .chaining: e9 @chain
"""
FAR_SOURCE = """
start:    e8 @main .main: b4 4c cd 21 0f 0b
main:     0e e8 @far .far: 90 52 56 0e e8 @far .twice: 90 5e 5a c3
far:      53 e8 @near .near: 5b cb
near:     40 c3
"""


def assemble(source, origin, width):
    """Returns the bytes and the labels."""
    labels = {}
    for _ in range(2):
        code = b""
        for word in source.split():
            if word.endswith(":"):
                labels[word[:-1]] = origin + len(code)
            elif word[0] in "@&":
                base = origin + len(code) + width if word[0] == "@" else 0
                value = (labels.get(word[1:], 0) - base) % 256**width
                code += value.to_bytes(width, "little")
            else:
                byte = int(word[:-1] or 1) * width if "W" in word else int(word, 16)
                code += bytes([byte])
    return code, labels


class StackTest(ToolTest):
    """Of a .COM program. A stack is its words, with "-" for what is no candidate."""

    width, segment, origin, name = 2, 0x1FF0, 0x100, "GAME.COM"
    system = 0x70, 0x10

    def setUp(self):
        super().setUp()
        self.build(SOURCE)

    def build(self, source):
        code, self.labels = assemble(source, self.origin, self.width)
        self.write(self.name, self.wrap(code))

    def wrap(self, code):
        return code

    def start(self):
        return dos_run(path="C:\\GAME.COM")

    def address(self, label):
        return self.system if label == "DOS" else (self.segment, self.labels[label])

    def entry(self, stack, flags=0):
        """An address is far if "+" follows it, and the next word is then its segment."""
        words = stack.split()
        return Words(tuple(self.segment if "+" in former
                           else self.labels.get(word.rstrip("+"), 0)
                           for former, word in zip(["", *words], words)), flags)

    def add(self, builder, samples):
        """Each is a label and its entry."""
        builder.samples([self.address(label) for label, _ in samples])
        add = builder.words if self.width == 2 else builder.candidates
        return add([entry for _, entry in samples])

    def record(self, *samples):
        return self.write("game.smp", self.add(self.start(), samples))

    def named(self, text):
        names = {at: label for label, at in self.labels.items() if label[0] != "."}
        return re.sub(r"sub_([0-9a-f]+)", lambda found: names[int(found[1], 16)], text)

    def folded(self, path):
        text = self.smpconv("--to-folded", "-o", "-", path).text
        return truth.read_folded(self.named(text))

    def check(self, label, stack, expected, flags=0):
        path = self.record((label, self.entry(stack, flags)))
        self.assertEqual(self.folded(path), {expected: 1})


@needs_decoder
class RealMode(StackTest):
    ROOMY = "- .leaf - - - - - - - - - .roomy - .main"

    def test_start_up_code_is_left_out(self):
        self.check(".busy", self.ROOMY, "main;roomy;leaf")
        self.check(".work", "- .main", "main")

    def test_stale_addresses_that_spell_a_possible_way_are_passed_over(self):
        self.check(".busy", "- .leaf - - .again - .detour - - - - .roomy - .main",
                   "main;roomy;leaf")

    def test_recursion_has_its_true_depth(self):
        self.check(".bottom", ".deeper .deeper .deeper .deeper - .descend - .main",
                   "main;descend;descend")

    def test_a_function_that_jumped_is_shown(self):
        self.check("finish", ".advance - .main", "main;advance;finish")

    def test_shared_code_is_the_function_that_was_called(self):
        self.check("finish", ".finish - .sharer - .main", "main;sharer;finish")

    def test_a_pointer_leads_to_a_function_whose_address_is_taken(self):
        self.check("pointee", ".pointer - .main", "main;pointee")

    def test_arguments_that_the_callee_pops(self):
        self.check("popper", ".popper - - .main", "main;popper")

    def test_past_alloca_the_search_goes_on_until_a_stack_is_whole(self):
        self.check(".busy", "- .grown .grow - - .roomy - - .grow - .main",
                   "main;grow;leaf")

    def test_a_stack_that_cannot_be_completed_is_cut(self):
        self.check(".busy", "- .leaf - -", "[cut];roomy;leaf", CAPPED)
        self.check(".busy", "- .roomy - .main", "[cut];leaf")
        self.check(".busy", "", "[cut];leaf", NO_STACK)

    def test_the_system_is_under_its_caller(self):
        self.check("DOS", ".asked+ - - - .ask - .main", "main;ask;[DOS]", CALLED_OUT)
        self.check("DOS", ".leaf - - - .ask - .main", "main;ask;[DOS]", CALLED_OUT)

    def test_a_handler_is_under_what_it_interrupted(self):
        self.check(".handling", "- .busy+ - - " + self.ROOMY, "main;roomy;leaf;handler")
        self.check(".handling", "- - - - " + self.ROOMY, "main;roomy;leaf;handler")
        self.check(".handling", "-", "handler", OTHER_STACK)

    def test_a_handler_that_chains_to_the_old_one(self):
        self.check(".busy", "- .chaining " + "- " * 13 + self.ROOMY,
                   "main;roomy;leaf;chainer;leaf")

    def mixture(self):
        return [(".busy", self.entry(self.ROOMY)),
                (".busy", self.entry(self.ROOMY)),
                ("finish", self.entry(".advance - .main")),
                (".busy", self.entry("- .leaf", CAPPED))]

    STACKS = {"main;roomy;leaf": 2, "main;advance;finish": 1, "[cut];roomy;leaf": 1}

    def test_totals(self):
        rows = self.top(self.record(*self.mixture()))
        self.assertEqual({self.named(row["function"]): int(row["total"]) for row in rows},
                         {"main": 3, "roomy": 3, "leaf": 3, "advance": 1, "finish": 1,
                          "[cut]": 1})

    def test_a_copy_has_call_graphs_and_all_else_as_it_was(self):
        builder = self.add(self.start(), self.mixture()).mark(9, "frame")
        builder.ticks = 9
        path = self.write("game.smp", self.add(builder, self.mixture()))
        self.smpconv("--to-smp", path, "-o", "copy.smp")
        copy = self.sound_recording("copy.smp")
        self.assertEqual(
            [b[:3] for b in copy.blocks[1:-1] if b.kind != smpfile.CALLGRAPH],
            [b[:3] for b in builder.blocks if b.kind != CANDIDATES])
        self.assertEqual(self.folded("copy.smp"),
                         {k: 2 * n for k, n in self.STACKS.items()})

    def test_a_filtered_copy_keeps_its_cuts(self):
        path = self.record(*self.mixture())
        self.smpconv("--to-smp", "--thread=1", path, "-o", "copy.smp")
        self.assertEqual(self.folded("copy.smp"), self.STACKS)

    def test_a_graph_too_large_for_one_block_is_split(self):
        deep = self.entry("- - .deeper " * 200 + "- - .descend - .main")
        samples = [(".bottom", deep)] + [("DOS", deep), ("finish", deep),
                                         (".bottom", deep)] * 100
        self.smpconv("--to-smp", self.record(*samples), "-o", "copy.smp")
        copy = self.sound_recording("copy.smp")
        self.assertGreater(len(copy.of_kind(smpfile.SAMPLES)), 1)
        self.assertEqual(self.folded("copy.smp"), self.folded("game.smp"))
        self.assertEqual(self.folded("copy.smp")["main" + ";descend" * 201], 101)

    def test_another_build_gives_no_stacks(self):
        path = self.record(*((label, self.entry(self.ROOMY)) for label in self.labels))
        self.build("start: " + "b8 90 90 90 90 " * 60 + "c3")
        outcome = self.smpdump(path, "--tree")
        self.assertIn("the program is of another build", outcome.errors)
        self.assertIn("no call stacks", outcome.text)

    def test_any_candidates_give_a_stack_for_each_sample(self):
        dice = random.Random(1)
        builder = self.start()
        for _ in range(50):
            stacks = (" ".join(dice.choice([*self.labels])
                               + dice.choice(["", "", "+ -", " - -"])
                               for _ in range(255)) for _ in range(20))
            self.add(builder, [(dice.choice([*self.labels, "DOS"]),
                                self.entry(stack, dice.randrange(16)))
                               for stack in stacks])
        path = self.write("game.smp", builder)
        folded = self.smpconv("--to-folded", "-o", "-", path).text
        self.assertEqual(sum(truth.read_folded(folded).values()), 1000)


class Flat(RealMode):
    width, segment, origin, name = 4, 1, 0x8048054, "game"
    system = 2, 1

    def wrap(self, code):
        size = 0x54 + len(code)
        return struct.pack("<7s9xHHIII8xHHH6x8I", b"\x7fELF\1\1\1", 2, 3, 1, self.origin,
                           52, 52, 32, 1, 1, 0, 0x8048000, 0, size, size, 5, 4096) + code

    def start(self):
        return smpfile.Builder().image("/game", ((1, 0), (1, 0)))

    def entry(self, stack, flags=0):
        words = stack.replace("+", "").split()
        return Scan(tuple((len(words) - i, self.address(word))
                          for i, word in enumerate(words) if word != "-"),
                    len(words), flags)

    def test_a_pointer_leads_nowhere_else(self):
        self.check(".bottom", "- - .pointer - .main", "[cut];descend")


@needs_decoder
class Far(StackTest):
    def test_a_near_call_after_push_cs(self):
        self.build(FAR_SOURCE)
        self.check("near", ".near - .twice+ - - - .main", "main;far;near")

    def test_far_addresses_of_a_run_that_a_merge_has_moved(self):
        self.build(FAR_SOURCE)
        for name, self.segment in ("a.smp", 0x1FF0), ("b.smp", 0x2FF0):
            sample = "near", self.entry(".near - .twice+ - - - .main")
            run = dos_run(self.segment + 0x10, path="C:\\GAME.COM")
            self.write(name, self.add(run, [sample]))
        self.smpmerge("a.smp", "b.smp", "-o", "all.smp")
        self.assertEqual(self.folded("all.smp"), {"main;far;near": 2})

    def test_more_return_addresses_than_the_limit_are_cut(self):
        def deep(count):
            return ".bottom", self.entry("- - .deeper " * count + "- - .descend - .main")
        self.check(".bottom", "- - .deeper " * 600 + "- - .descend - .main",
                   "[cut]" + ";descend" * 256)
        self.assertEqual(self.folded(self.record(deep(200), deep(400))),
                         {"main" + ";descend" * 201: 1, "[cut]" + ";descend" * 256: 1})


class Unchecked(StackTest):
    def test_without_the_program_reports_are_flat_and_copies_exact(self):
        path = self.record((".work", self.entry("- .main")))
        (self.folder / self.name).unlink()
        outcome = self.smpdump(path, "--tree")
        self.assertIn("takes the program itself" if HAS_DECODER else "Zydis",
                      outcome.errors)
        self.assertIn("no call stacks", outcome.text)
        self.assertEqual(self.smpconv("--to-smp", path, "-o", "-").data,
                         path.read_bytes())
