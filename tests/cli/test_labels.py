"""Labels of assembly belong to their routines, and listings name only what is known."""
import re

import programs
import smpfile
import symfile
from programs import relative
from support import ROOT, ToolTest, csv_rows, needs_decoder

FOLDER = ROOT / "testdata" / "code" / "labels"
SOURCES = [["coff.exe", "coff.map"], ["coff.exe", "watcom.sym"], ["dwarf.exe"]]


def owners(source):
    """The function of each label that the source marks with one."""
    found, routine = {}, ""
    for label, owner in re.findall(r"^([\w.]+):.*; = (\w+)$",
                                   (FOLDER / source).read_text(), re.M):
        found[routine + label if label[0] == "." else label] = owner
        routine = routine if label[0] == "." else label
    return found


def offsets(name):
    rows = re.findall(r"^000[01]:([0-9a-f]+)[ *+s] +(\S+)",
                      (FOLDER / name).read_text(), re.M)
    return {label: int(offset, 16) for offset, label in rows}


OWNERS = {**owners("draw.asm"), "step300": "column", "step1": "column"}
OFFSETS = offsets("coff.map")


class LabelTest(ToolTest):
    def symbols(self, files):
        """Options for these files, in a folder without the others."""
        folder = "-".join(files)
        return [f"--symbols={self.copy(FOLDER / name, f'{folder}/{name}')}"
                for name in files]

    def counts(self, addresses):
        return self.write("counts", "".join(f"{at:#x} 1\n" for at in addresses))

    def functions(self, files, labels, places=OFFSETS):
        text = "".join(f"{places[label]:#x} {i + 1}\n" for i, label in enumerate(labels))
        rows = self.top("--by=address", *self.symbols(files), self.write("counts", text))
        return {list(labels)[int(row["self"]) - 1]: row["function"] for row in rows}

    def listing(self, files, function):
        path = self.counts([OFFSETS["pixel0"]])
        return csv_rows(self.smpdump("--disassemble", function, "--csv",
                                     *self.symbols(files), path).text)


@needs_decoder
class Labels(LabelTest):
    def test_every_source(self):
        for files in SOURCES:
            with self.subTest(files):
                self.assertEqual(self.functions(files, OWNERS), OWNERS)

    def test_omf_agrees_where_the_function_has_a_name(self):
        public = {label: owner for label, owner in OWNERS.items()
                  if owner + "_" in OWNERS}
        self.assertEqual(self.functions(["omf.exe", "omf.map"], public), public)

    def test_16_bits(self):
        expected = owners("real.asm")
        self.assertEqual(
            self.functions(["real.com", "real.map"], expected, offsets("real.map")),
            expected)

    def test_stacks(self):
        stack = f"{OFFSETS['start_'] + 5:#x};{OFFSETS['again']:#x} 3\n"
        rows = self.top(*self.symbols(SOURCES[0]), self.write("a.folded", stack))
        self.assertEqual({row["function"]: row["total"] for row in rows},
                         {"start": "3", "before": "3"})

    def test_sample_files(self):
        builder = smpfile.Builder().image("C:\\COFF.EXE", ((1, 0), (0x160, 0x20000)),
                                          time_stamp=0)
        builder.samples([(0x160, 0x20000 + OFFSETS[label])
                         for label in ("setup_", "again", "before_", "step7")])
        arguments = *self.symbols(SOURCES[0]), self.write("a.smp", builder)
        self.assertEqual({row["function"]: row["self"] for row in self.top(*arguments)},
                         {"setup": "1", "before": "2", "column": "1"})
        self.assertIn("before-0x6", self.smpdump("--symbolize", *arguments).text)

    def test_loops(self):
        path = self.counts(OFFSETS[label] for label in ("span_.patch", "again", "turn1"))
        for files in SOURCES[0], ["omf.exe", "omf.map"]:
            rows = self.top("--by=loop", *self.symbols(files), path)
            self.assertEqual({row["place"] for row in rows if row["self"] == "1"},
                             {"span+0x15", "before+0x0", "duff+0x7"})

    def test_listings_show_labels_and_code_before_the_start(self):
        self.assertEqual([(row["offset"], row["label"], row["instruction"])
                          for row in self.listing(SOURCES[0], "before")],
                         [("-6", "again", "add edi, 0x140"), ("0", "", "dec ecx"),
                          ("1", "", "jne again"), ("3", "", "ret")])
        rows = self.listing(SOURCES[0], "span")
        self.assertEqual([row["label"] for row in rows if row["label"]],
                         ["span_.loop", "span_.patch", "span_.limit", "span_.done"])
        self.assertIn("[span_.patch+0x1]", rows[1]["instruction"])

    def test_listings_have_whole_unrolled_loops(self):
        for function, step, count in ("column", "inc ebx", 300), ("row", "movsb", 3):
            for files in SOURCES[0], ["omf.exe", "omf.map"]:
                texts = [row["instruction"] for row in self.listing(files, function)]
                self.assertEqual(sum(text.startswith(step) for text in texts), count)

    def test_a_label_at_the_start_does_not_rename_its_routine(self):
        symbols = ["0001:00000000  copy", "0001:00000000s again",
                   "0001:00000000s again.x",
                   "0001:00000010s fill", "0001:00000010s fill.loop"]
        path = self.write("game.map", symfile.wlink_map(
            [("_TEXT", "CODE", "0001:00000000", 32)], ["Module: a.o(a.o)", *symbols]))
        rows = self.top("--symbols", path, self.counts([1, 17]))
        self.assertEqual({row["function"] for row in rows}, {"copy", "fill"})

    def check_tail_call(self, module, symbols, name):
        code = (relative(0xE8, 0, 16) + b"\xc3").ljust(16, b"\x90")
        code += (b"\x40" + relative(0xE9, 17, 32)).ljust(16, b"\x90") + b"\x48\xc3"
        self.write("game.exe", programs.elf(code))
        path = self.write("game.smp", programs.recording("game.exe", [32]))
        self.write("game.map", symfile.wlink_map(
            [("_TEXT", "CODE", "0001:00000000", len(code))],
            [f"Module: a.o({module})"] +
            [f"0001:{16 * i:08x}s {symbol}" for i, symbol in enumerate(symbols)]))
        self.assertEqual([row["function"] for row in self.top(path)], [name])

    def test_tail_calls_stay_functions(self):
        for module, mark, name in [("a.c", "", "tail"), ("a.o", "", "tail"),
                                   ("a.o", "_", "tail"), ("a.asm", "", "head")]:
            with self.subTest(module=module, mark=mark):
                self.check_tail_call(
                    module, [symbol + mark for symbol in ("start", "head", "tail")], name)

    def test_a_pascal_function_is_no_sign_of_assembly(self):
        self.check_tail_call("a.o", ["start_", "head_", "TAIL"], "TAIL")


@needs_decoder
class Variables(LabelTest):
    def names(self, files):
        text = "\n".join(row["instruction"] for row in self.listing(files, "count"))
        return set(re.findall(r"\[_?([a-z][^]]*)\]", text))

    def test_without_sizes_only_starts_are_named(self):
        for files in SOURCES[:2]:
            self.assertEqual(self.names(files), {"total"})

    def test_dwarf_has_sizes_and_the_statics_of_functions(self):
        self.assertEqual(self.names(["dwarf.exe"]), {"total", "unlisted", "scores+0x8"})


class Advice(LabelTest):
    def test_assembly_without_lines(self):
        path = self.counts([OFFSETS["span_"], OFFSETS["play_"]])
        for arguments in ["--annotate=span"], ["--top", "--by=line"]:
            errors = self.smpdump(*arguments, *self.symbols(SOURCES[1]), path).errors
            self.assertRegex(errors, "no line numbers for span.*nasm -g -f obj")

    def test_labels_without_the_program(self):
        errors = self.smpdump("--top", *self.symbols(["coff.map"]),
                              self.counts([0])).errors
        self.assertIn("count as functions", errors)
