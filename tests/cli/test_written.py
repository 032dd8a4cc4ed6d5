"""Files that earlier releases wrote must stay readable, whole."""
from support import ROOT, SMP, ToolTest, counts, expected_counts

WRITTEN = ROOT / "testdata" / "written"


class EarlierReleases(ToolTest):
    def test_a_data_set_made_from_samples(self):
        report = self.dump_json("--top", WRITTEN / "overlays.kPrf2",
                                "--symbols", SMP / "dos16-overlay-static")
        self.assertEqual(report["seconds_per_unit"], 0.000998)
        self.assertEqual(counts(report["rows"]), expected_counts("dos16-overlay-static"))

    def test_a_sample_file_with_its_map(self):
        rows = self.top(WRITTEN / "cpu.smp")
        found = {(row["function"], row["image"]): (row["self"], row["total"])
                 for row in rows}
        self.assertEqual(found["ping", "cpu"], ("4", "11"))
        self.assertEqual(found["shape_area", "libshapes.so"], ("10", "10"))
