"""smpdump --diff, and its use as a regression gate."""
import smpfile
from support import DOS16, KPRF, SMP, csv_rows, dos_run, expected_counts, recording
from test_reports import DOS4G, IN_MIX, ReportTest

OPTIMISED = recording("dos4g-optimised")
IN_DRAW_COLUMN = (0x2003, 0x29)


def figures(rows, *keys):
    return {tuple(row[key] for key in keys):
            tuple(float(row[column]) for column in ("base", "self", "change"))
            for row in rows}


class DiffTest(ReportTest):
    def run_of(self, name, mix, draw_column, rate=1000):
        self.copy(SMP / "dos16" / "game.map")
        addresses = [IN_MIX] * mix + [IN_DRAW_COLUMN] * draw_column
        return self.write(name, dos_run(time_stamp=0, rate=rate).samples(addresses))


class Changes(DiffTest):
    def test_two_builds_are_matched_by_module_and_name(self):
        base, now = expected_counts("dos4g"), expected_counts("dos4g-optimised")
        rows = self.csv("--diff", DOS4G, OPTIMISED)
        self.assertEqual(figures(rows, "module", "function"),
                         {k: (base[k], now[k], now[k] - base[k]) for k in base + now})
        self.assertEqual([abs(float(row["change"])) for row in rows],
                         [629, 5, 5, 1, 0, 0, 0, 0])

    def test_text_marks_noise(self):
        text = self.smpdump("--diff", DOS4G, OPTIMISED).text
        self.assertRegex(text, r"-36\.6% +-629 +-627\.7 ms +1050 +421 +-59\.9% +draw_col")
        self.assertRegex(text, r"\+5 .* 180 +185 +\+2\.8% +noise +fib")

    def test_noise_depends_on_the_number_of_samples(self):
        rows = self.dump_json("--diff", self.run_of("a.smp", 10, 2000),
                              self.run_of("b.smp", 12, 2400))["rows"]
        self.assertEqual([(row["function"], row["noise"]) for row in rows],
                         [("draw_column", False), ("mix", True)])

    def test_time_is_compared_not_counts(self):
        rows = self.csv("--diff", self.run_of("a.smp", 100, 40, rate=5000),
                        self.run_of("b.smp", 500, 100))
        self.assertEqual(figures(rows, "function"),
                         {("mix",): (500, 500, 0), ("draw_column",): (200, 100, -100)})

    def test_real_runs_at_two_rates(self):
        slow = DOS16.with_name("slow-timer.smp")
        scale = smpfile.read(DOS16).rate / smpfile.read(slow).rate
        found = figures(self.csv("--diff", DOS16, slow), "module", "function")
        self.assertEqual(found["render", "draw_column"][0], round(348 * scale))

    def test_another_load_address_changes_no_name(self):
        rows = self.dump_json("--diff", DOS16, DOS16.with_name("moved.smp"))["rows"]
        self.assertEqual({row["noise"] for row in rows}, {True})

    def test_top_gathers_the_rest(self):
        self.assertEqual(
            figures(self.csv("--top=1", "--diff", DOS4G, OPTIMISED), "function"),
            {("draw_column",): (1050, 421, -629), ("[7 more]",): (668, 667, -1)})

    def test_by_module(self):
        found = figures(self.csv("--by", "module", "--diff", DOS4G, OPTIMISED), "module")
        self.assertEqual((found["render", ], found["util", ]),
                         ((1051, 421, -630), (416, 421, 5)))

    def test_filters_apply_to_both_sides(self):
        rows = self.csv("--focus", "fib", "--diff", DOS4G, OPTIMISED)
        self.assertEqual(figures(rows, "function"), {("fib",): (180, 185, 5)})

    def test_focus_on_a_function_that_is_gone(self):
        rows = self.csv("--focus", "draw_walls", "--diff", DOS4G, OPTIMISED)
        self.assertEqual(figures(rows, "function"), {("draw_walls",): (1, 0, -1)})

    def test_data_sets(self):
        paths = KPRF / "basic64.dat", KPRF / "default64.dat"
        base, now = ({r["function"]: int(r["self"]) for r in self.top(p)} for p in paths)
        self.assertEqual(figures(self.csv("--diff", *paths), "function"),
                         {(f,): (base[f], now[f], now[f] - base[f]) for f in base})


class Gate(DiffTest):
    def gate(self, mix, draw_column, status, *options, rate=1000):
        return self.smpdump("--diff", self.run_of("a.smp", 500, 500),
                            self.run_of("b.smp", mix, draw_column, rate),
                            "--fail-above", "5%", *options, status=status)

    def test_real_builds(self):
        self.smpdump("--diff", DOS4G, OPTIMISED, "--fail-above", "5%")
        errors = self.smpdump("--diff", OPTIMISED, DOS4G, "--fail-above", "5%",
                              status=3).errors
        self.assertIn("draw_column in render grew by 57.8%", errors)

    def test_exactly_the_share_passes(self):
        self.gate(550, 500, 0)
        self.gate(551, 500, 3)

    def test_the_total_alone(self):
        errors = self.gate(530, 530, 3).errors
        self.assertIn("[total] grew by 6.0%", errors)
        self.assertNotIn("mix", errors)

    def test_one_function_alone_even_if_its_row_is_not_shown(self):
        for options in [], ["--top=1"], ["--by", "image"]:
            errors = self.gate(570, 100, 3, *options).errors
            self.assertIn("mix in util grew by 7.0%", errors)
            self.assertNotIn("[total]", errors)

    def test_growth_within_noise_passes(self):
        """Twice the deviation of 500 and 560 is 65."""
        self.gate(560, 440, 0)

    def test_it_goes_by_time(self):
        self.gate(1000, 1000, 0, rate=500)
        self.gate(300, 300, 3, rate=2000)

    def test_the_table_is_still_written(self):
        rows = csv_rows(self.gate(600, 500, 3, "--csv").text)
        self.assertEqual(figures(rows, "function")["mix", ], (500, 600, 100))

    def test_no_limit_no_failure(self):
        self.assertEqual(self.smpdump("--diff", OPTIMISED, DOS4G).errors, "")

    def test_unreadable_base_is_not_a_regression(self):
        self.smpdump("--diff", "none.smp", DOS4G, "--fail-above", "5%", status=1)
