"""What keeps a page small: the limits that smpconv(1) states."""
from collections import Counter

import programs
import test_html
from pproffile import field
from support import ToolTest, flat_run, needs_decoder

SOMEWHERE = test_html.SOMEWHERE


def pprof_of_lines(functions):
    """Each function is a list of lines in a.c. The later a line, the more it weighs."""
    strings = ["", "samples", "count", "a.c", *(f"f{i}" for i in range(len(functions)))]
    parts = [field(1, field(1, 1) + field(2, 2))]
    for number, lines in enumerate(functions, 1):
        parts.append(field(5, field(1, number) + field(2, number + 3) + field(4, 3)))
        for line in lines:
            place = field(4, field(1, number) + field(2, line))
            parts += [field(4, field(1, line) + place),
                      field(2, field(1, line) + field(2, line))]
    return b"".join(parts + [field(6, text.encode()) for text in strings])


class HtmlLimits(ToolTest):
    def page(self, *arguments):
        return test_html.Page(self.smpconv("--to-html", "-o", "-", *arguments).text)

    def test_size_does_not_follow_samples_or_marks(self):
        def page_of(blocks):
            run = flat_run()
            for number in range(blocks):
                run.mark(run.ticks, f"{number:05}").samples([SOMEWHERE] * 20)
            return self.page(self.write("game.smp", run))

        small, large = page_of(10000), page_of(20000)
        self.assertLess(len(large.text), len(small.text) * 1.05)
        self.assertEqual(large.column("summary", "marks"), [20000])
        texts = large.column("marks", "text")
        self.assertEqual((texts[0], texts[-1]), ("00000", "19999"))

    def test_too_many_stacks_and_times_give_coarser_parts_that_are_still_exact(self):
        places = [(0x1B, 0x401000 + i) for i in range(6000)]
        run = flat_run()
        for _ in range(130):
            run.samples(places)
        page = self.page("--no-symbols", self.write("game.smp", run))
        edges = page.column("edges", "time")
        self.assertEqual(len(edges), 41)
        self.assertEqual(page.weights_by_span(),
                         {i: edges[i + 1] - edges[i] for i in range(40)})

    def test_the_slowest_frames_can_be_selected_and_every_spike_is_drawn(self):
        lengths = [9 if number % 1000 == 500 else 2 + number % 2
                   for number in range(12000)]
        run = flat_run()
        tick = 0
        for length in [*lengths, 1]:
            run.mark(tick, "frame").samples([SOMEWHERE] * length, tick=tick)
            tick += length
        page = self.page(self.write("game.smp", run))
        self.assertEqual(Counter(page.column("selectable_frames", "length")),
                         {9: 12, 3: 4988})
        self.assertEqual(Counter(page.column("frame_bars", "length")), {9: 12, 3: 1188})
        self.assertEqual(len(page.rows("slices")), 121)
        self.assertEqual(len(page.rows("marks")), 500)

    def test_many_frames_leave_the_phases_as_smpdump_has_them(self):
        run = flat_run()
        for level in "forest", "cave":
            run.mark(run.ticks, level)
            for _ in range(400):
                run.mark(run.ticks, "frame").samples([SOMEWHERE] * 3)
        page = self.page(self.write("game.smp", run))
        self.assertEqual([(row["name"], row["self"]) for row in page.rows("phases")],
                         [("forest", 1200), ("cave", 1200)])

    def test_the_hottest_lines_and_functions_are_kept(self):
        page = self.page(self.write("in.pb", pprof_of_lines(
            [[line, line + 1] for line in range(1, 2200, 2)])))
        self.assertEqual(page.column("lines", "line"), list(range(2200, 200, -1)))
        self.assertCountEqual(page.column("source", "line"), range(201, 2201))
        self.assertEqual(len(page.rows("detailed")), 1000)
        self.assertEqual(len(page.rows("functions")), 1100)

    def test_source_that_does_not_fit_leaves_the_heat_of_its_lines(self):
        self.write("a.c", "".join(f"line {i}\n" for i in range(1, 60001)))
        page = self.page("--source=.", self.write("in.pb", pprof_of_lines(
            [[1, 20000], [20001, 40000], [40001, 60000]])))
        rows = page.rows("source")
        self.assertEqual(len({row["id"] for row in rows if row["text"]}), 2)
        self.assertLessEqual(len(rows), 50000)
        self.assertEqual([row["self"] for row in rows if row["self"]],
                         [1, 20000, 20001, 40000, 40001, 60000])

    @needs_decoder
    def test_the_hottest_functions_get_the_room_for_instructions(self):
        size, count = 10000, 8
        starts = [5 * count + 1 + size * i for i in range(count)]
        code = b"".join(programs.relative(0xE8, 5 * i, start)
                        for i, start in enumerate(starts)) + b"\xc3"
        self.write("a", programs.elf(code + (b"\x40" * (size - 1) + b"\xc3") * count))
        page = self.page(self.write("a.smp", programs.recording(
            "a", [start for i, start in enumerate(starts) for _ in range(i + 1)])))
        self.assertEqual(Counter(page.column("instructions", "id")),
                         dict.fromkeys(page.column("functions", "id")[:4], size))
        self.assertEqual(set(page.column("detailed", "lack")), {"room"})
