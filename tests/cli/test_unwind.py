"""smprec's candidates against a stripped program that is known by heart."""
import gzip
import itertools
import json
import random
import re
import struct

import smpfile
import symfile
import truth
from smpfile import CALLED_OUT, CANDIDATES, CAPPED, NO_STACK, OTHER_STACK, Scan, Words
from support import HAS_DECODER, ROOT, ToolTest, dos_run, needs_decoder

# It means the same in 16- and 32-bit code. Labels with a dot are no functions. "W" is the
# size of a word, "@label" the distance to a label, and "&label" its address.
SOURCE = """
start:    e8 @main .main: b4 4c cd 21 0f 0b
main:     53 e8 @roomy .roomy: e8 @detour .detour: e8 @advance .advance:
          e8 @descend .descend: b8 &pointee ff d0 .pointer: e8 @grow .grow:
          50 e8 @popper .popper: e8 @ask .ask: e8 @sharer .sharer:
          e8 @method .method: e8 @quit .quit: b8 &grow .work: 5b c3
detour:   53 e8 @roomy .again: 5b c3
roomy:    53 83 ec 8W e8 @leaf .leaf: 83 c4 8W 5b c3
leaf:     53 .busy: 40 .shared: e8 @finish .finish: 5b c3
advance:  40 e9 @finish
descend:  51 51 48 0f 84 @.bottom e8 @descend .deeper: .bottom: 59 59 c3
finish:   40 c3
pointee:  40 c3
grow:     55 89 e5 29 c4 e8 @leaf .grown: e8 @saver .saved: e8 @relay .relayed:
          e8 @counter .counted: 89 ec 5d c3
popper:   40 c2 W 00
ask:      53 cd 21 .asked: 5b c3
sharer:   53 e9 @.shared
method:   55 89 e5 83 ec 16W 50 ff d0 .virtual: 50 e8 @popper2 ff d3 .burn: 89 ec 5d c3
popper2:  c2 2W 00
saver:    55 31 ed .saving: 5d c3
counter:  53 89 e3 29 c4 .counting: 44 39 dc 72 fb 5b c3
quit:     53 0f 84 @give_up 5b c3
give_up:  51 .giving_up: eb fe
giver:    e8 @give_up
relay:    50 c3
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

    def entry(self, stack, flags=0, bp=None):
        """An address is far if "+" follows it, and the next word is then its segment.
        "^4" is a saved frame pointer, to the fourth word from the top; `bp` likewise."""
        words = stack.split()
        values = tuple(self.segment if "+" in former
                       else 0x8000 - 2 * int(word[1:]) if word[0] == "^"
                       else self.labels.get(word.rstrip("+"), 0)
                       for former, word in zip(["", *words], words))
        if bp is None:
            return Words(values, flags)
        return Words(values, flags, frame_pointer=2 * bp, stack_top=0x8000)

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
        return truth.read_folded(self.named(text.split("# sum of")[0]))

    def check(self, label, stack, expected, flags=0, bp=None):
        path = self.record((label, self.entry(stack, flags, bp)))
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

    def test_past_alloca_stale_addresses_are_refuted(self):
        self.check(".busy", "- .grown .grow - - .roomy - - .grow - .main",
                   "main;grow;leaf")

    # Each could be the other with a larger or smaller buffer: main has called grow
    # through a pointer, or has called method, which has.
    EITHER = ".burn " + "- " * 17 + ".method - .main"
    TWO_READINGS = "- - " + EITHER.replace(".method", ".pointer")

    def test_two_readings_are_cut(self):
        self.build(SOURCE.replace(".work:", "b8 &method .work:"))
        self.check(".busy", "- .grown " + self.TWO_READINGS, "[cut];grow;leaf")

    def test_the_frame_pointer_chooses_between_them(self):
        self.build(SOURCE.replace(".work:", "b8 &method .work:"))
        for bp, expected in (22, "main;method;grow"), (4, "main;grow"):
            self.check(".grown", self.TWO_READINGS, expected, bp=bp)
            self.check(".busy", "- .grown " + self.TWO_READINGS, expected + ";leaf",
                       bp=bp)
            self.check(".saving", f"^{bp} .saved " + self.TWO_READINGS,
                       expected + ";saver", bp=0)

    def test_a_shared_epilogue_goes_by_the_frame_pointer(self):
        self.build(SOURCE.replace(".work:", "e8 @wide .wide: .work:") + """
            narrow: 55 89 e5 50 .leaving: c9 c3
            wide:   55 89 e5 50 50 50 e9 @.leaving""")
        self.check(".leaving", "- - - - .wide - .main", "main;wide;narrow", bp=4)

    def test_a_virtual_call_among_stack_arguments_hides_no_slot(self):
        self.build(SOURCE.replace(".work:", "b8 &method .work:"))
        stale = ".burn .pointer - .main " + "- " * 14 + ".method - .main"
        self.check("pointee", stale, "main;method;pointee")

    def test_code_that_counts_with_the_stack_pointer_is_cut(self):
        self.check(".counting", "- .counted - .grow - .main", "[cut];counter")

    def test_a_function_that_never_returns_may_be_jumped_to_from_any_depth(self):
        self.check(".giving_up", "- - .quit - .main", "main;quit;give_up")

    def test_a_return_to_a_pushed_address_is_a_jump(self):
        self.check("pointee", ".relayed - .grow - .main", "main;grow;relay;pointee")

    def test_a_stack_that_cannot_be_completed_is_cut(self):
        self.check(".busy", "- .leaf - -", "[cut];roomy;leaf", CAPPED)
        self.check(".busy", "- .roomy - .main", "[cut];leaf")
        self.check(".busy", "", "[cut];leaf", NO_STACK)

    def test_the_system_is_under_its_caller(self):
        self.check("DOS", ".asked+ - - - .ask - .main", "main;ask;[DOS]", CALLED_OUT)
        self.check("DOS", "- - .asked+ - - - .ask - .main", "main;ask;[DOS]", CALLED_OUT)
        self.check("DOS", ".leaf - - - .ask - .main", "[cut];[DOS]", CALLED_OUT)

    def test_a_handler_is_a_root(self):
        self.check(".handling", "- .busy+ - - " + self.ROOMY, "handler")
        self.check(".handling", "- - - - " + self.ROOMY, "handler")
        self.check(".handling", "-", "handler", OTHER_STACK)

    def test_a_handler_that_chains_to_the_old_one(self):
        self.check(".busy", "- .chaining " + "- " * 10 + ".busy+ - - " + self.ROOMY,
                   "chainer;leaf")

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

    def test_the_summary_and_a_warning_tell_the_share_of_cut_stacks(self):
        whole, capped = self.mixture()[0], self.mixture()[-1]
        path = self.record(*[whole] * 9, capped)
        self.assertRegex(self.smpdump(path, "--summary").text,
                         r"Stacks +90.0% are whole, and 10.0% start at \[cut\], "
                         "mostly as smprec stopped scanning")
        self.smpconv("--to-pprof", path, "-o", "game.pb.gz")
        for arguments, percent in (([path], 10), ([path, "--from=8ms"], 50),
                                   (["game.pb.gz"], 10)):
            summary = json.loads(self.smpdump("--summary", "--json", *arguments).text)
            self.assertEqual(summary["summary"][0]["cut_percent"], percent)
        for report in "--top", "--tree", "--callers=[cut]":
            self.assertIn("totals are too low", self.smpdump(report, path).errors)
        self.assertIn("10.0% start at [cut]",
                      self.smpconv("--to-html", path, "-o", "-").text)
        path = self.record(*[whole] * 19, capped)
        self.assertNotIn("too low", self.smpdump("--top", path).errors)
        self.assertIn("all are whole", self.smpdump(self.record(whole), "--summary").text)

    def test_samples_that_have_lost_their_candidates_are_cut(self):
        for lost in range(3):
            builder = self.start()
            for block in range(3):
                self.add(builder, self.mixture()[:2])
                if block == lost:
                    builder.blocks.pop()
            path = self.write("game.smp", builder)
            self.assertEqual(self.folded(path), {"main;roomy;leaf": 4, "[cut];leaf": 2})
            for options in [], ["--from=0"]:
                totals = {row["function"]: row["total"]
                          for row in self.top(path, *options)}
                self.assertEqual(totals["[cut]"], "2")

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

    def entry(self, stack, flags=0, bp=None):
        words = stack.replace("+", "").split()
        return Scan(tuple((len(words) - i,
                           (0, 4 * int(word[1:])) if word[0] == "^"
                           else self.address(word))
                          for i, word in enumerate(words) if word != "-"),
                    len(words), flags, None if bp is None else 4 * bp)

    def test_a_handler_is_a_root(self):
        self.check(".handling", "- - - - " + self.ROOMY, "handler")

    def test_a_handler_that_chains_to_the_old_one(self):
        self.check(".busy", "- .chaining " + "- " * 13 + self.ROOMY, "chainer;leaf")

    def test_a_number_that_points_into_a_prologue_starts_no_function(self):
        self.build(SOURCE.replace(".work:", "b8 &.inside .work:")
                   .replace("descend:  51 51", "descend: 51 .inside: 51 52 5a"))
        self.check(".bottom", "- - .descend - .main", "main;descend")

    def test_a_pointer_leads_nowhere_else(self):
        self.check(".bottom", "- - .pointer - .main", "[cut];descend")


@needs_decoder
class Assembly(StackTest):
    def test_a_loop_that_is_patched_before_it_is_jumped_to_is_its_routines(self):
        self.build("""
            start: e8 @main .main: b4 4c cd 21 0f 0b
            main:  e8 @span .span: c3
            span:  53 b8 &loop
            plane: 29 c4 .grown: 48 0f 85 @loop 89 dc 5b c3
            loop:  44 39 dc 72 fb 89 dc 5b c3""")
        self.write("GAME.MAP", symfile.wlink_map(
            [("_TEXT", "CODE", "0000:0100", 0x40)],
            ["Module: a.o(a.asm)"] + [f"0000:{at:04x}s     {label}"
                                      for label, at in self.labels.items()
                                      if label[0] != "."]))
        self.check(".grown", "- - - .span .main", "[cut];span")


WINDOWS_SOURCE = """
start:    e8 @main .main: b4 4c cd 21 0f 0b
main:     b8 &draw b8 &play b8 &callback ff d0 .either: c3
draw:     ff 15 00 20 40 00 .drawn: c3
play:     ff 15 00 20 40 00 .played: c3
callback: ff 15 00 20 40 00 .called_back: c3
"""


@needs_decoder
class Windows(StackTest):
    """A program that calls a library whose code is not at hand."""

    width, segment, origin, name = 4, 0x1B, 0x401000, "game.exe"
    system = 0x1B, 0x7B000000
    entry = Flat.entry

    def setUp(self):
        super().setUp()
        self.build(WINDOWS_SOURCE)

    def wrap(self, code):
        """A PE file that imports one function, through the slot at 0x402000."""
        optional = struct.pack("<H14xI8x3I52xI8x2I112x", 0x10B, 0x1000, 0x400000, 0x1000,
                               0x200, 16, 0x2008, 40)
        sections = b"".join(
            struct.pack("<8s4I12xI", name, 0x200, address, 0x200, offset, flags)
            for name, address, offset, flags in [(b".text", 0x1000, 0x200, 0x60000020),
                                                 (b".idata", 0x2000, 0x400, 0xC0000040)])
        headers = (b"MZ".ljust(0x18, b"\0") + struct.pack("<H34xI", 0x40, 0x40)
                   + struct.pack("<4sHH12xHH", b"PE", 0x14C, 2, 224, 0x102)
                   + optional + sections)
        imports = struct.pack("<I4x12xII20x", 0x80000001, 0x2030, 0x2000) + b"gdi32.dll"
        return b"".join(part.ljust(0x200, b"\0") for part in (headers, code, imports))

    def start(self):
        return smpfile.Builder().image("C:\\game.exe", ((1, 0), (0x1B, 0x401000)),
                                       time_stamp=0)

    def named(self, text):
        return super().named(re.sub(r"sub_(\w+)", lambda found: "sub_%x" % (
            int(found[1], 16) + self.origin), text))

    def test_a_library_is_under_its_caller(self):
        self.check("DOS", "- DOS - .drawn .either .main", "main;draw;[unknown]")

    def test_a_stale_call_of_it_is_a_rival_unless_frame_pointers_choose(self):
        self.build(WINDOWS_SOURCE.replace("draw:  ", "draw: 83 ec 5W")
                   .replace(".drawn:", ".drawn: 83 c4 5W"))
        stack = "^4 DOS .drawn - - - - .played .either .main"
        self.check("DOS", stack, "[cut];[unknown]")
        self.check("DOS", stack, "main;play;[unknown]", bp=10)

    def test_frame_pointers_do_not_skip_a_callback(self):
        stack = "^7 DOS - .called_back DOS - .played .either .main"
        self.check("DOS", stack, "main;play;[unknown];callback;[unknown]", bp=9)
        self.check("DOS", stack, "[cut];[unknown]", bp=4)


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

    def test_a_near_call_has_no_far_return_address(self):
        for name in "ok.smp", "bad.smp":
            path = ROOT / "testdata" / "smprec" / "near-as-far" / name
            self.assertEqual([*self.folded(path)], ["main;right;leaf"])

    def test_the_deepest_stack_is_whole(self):
        self.check(".bottom", "- - .deeper " * 680 + "- - .descend - .main",
                   "main" + ";descend" * 681)

    def test_stacks_that_are_made_to_waste_time_are_refused(self):
        deep = "- - .deeper " * 680 + "- - %s - .main"
        builder = self.add(self.start(), [(".bottom", self.entry(deep % outermost))
                                          for outermost in [".descend", "-"] * 1000])
        data = builder.to_bytes()
        first = data.index(builder.blocks[-2].body) - 8
        self.write("bomb.smp", gzip.compress(data[:first])
                   + gzip.compress(data[first:-16]) * 1000)
        self.assertIn("more steps to check than the limit",
                      self.smpdump("--top", "bomb.smp", status=1).errors)


@needs_decoder
class TwoPrograms(ToolTest):
    def test_a_merge_keeps_the_stacks_of_both(self):
        def stacks(path):
            return truth.read_folded(self.smpconv("--to-folded", "-o", "-", path).text)

        for names in [*itertools.permutations(["stacks-small", "stacks-large"]),
                      *itertools.permutations(["stacks-flat", "game"])]:
            with self.subTest(names):
                self.setUp()
                for letter, name in zip("AB", names):
                    folder = ROOT / "testdata" / "smprec" / name
                    for ending in "exe", "sym":
                        self.copy(folder / f"game.{ending}", f"{letter}AME.{ending}")
                    data = (folder / "game.smp").read_bytes()
                    self.write(f"{letter}.smp", data.replace(
                        b"GAME.EXE", f"{letter}AME.EXE".encode()))
                self.smpmerge("A.smp", "B.smp", "-o", "all.smp")
                whole = sum(count for stack, count in stacks("all.smp").items()
                            if stack.startswith("main"))
                self.assertGreater(whole, 0.99 * sum(stacks("all.smp").values()))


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
