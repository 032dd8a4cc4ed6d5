"""The gate passes only what was measured, also after a copy, a merge or a conversion."""
import struct

import smpfile
from smpfile import ABRUPT, CUT_SHORT, HAS_STATUS, INTERRUPTED
from support import SMP, dos_run
from test_diff import OPTIMISED
from test_diff_runs import FIXED, GAME, RunsTest
from test_reports import DOS4G, IN_MIX

FORMATS = "smp", "kprf", "pprof", "folded", "igprof"


class TrustTest(RunsTest):
    def record(self, name, samples=1000, frames=0, status=None, flags=0, lost=0, stamp=0):
        self.copy(SMP / "dos16" / "game.map")
        run = dos_run(time_stamp=stamp)
        for frame in range(frames + 1 if frames else 0):
            run.mark(frame * samples // frames, "frame")
        run.samples([IN_MIX] * samples, tick=0)
        if lost:
            run.add(smpfile.LOST, samples, struct.pack("<I", lost))
        if status is not None or flags:
            flags |= 0 if status is None else HAS_STATUS
            run.add(smpfile.EXIT, samples, struct.pack("<II", status or 0, flags))
        return self.write(name, run)

    def gate(self, base, now, *options, status=0):
        return self.smpdump("--diff", base, now, "--fail-above=5%", *options,
                            status=status)

    def refuses(self, base, now, cause, *options):
        self.assertIn(cause, self.gate(base, now, *options, status=1).errors)

    def refuses_in_any_form(self, good, bad, cause):
        self.refuses(good, bad, cause)
        for words in ["--byte-order=big"], ["--focus=mix"], ["--from=1ms"]:
            self.smpconv("--to-smp", *words, bad, "-o", "copy.smp")
            self.refuses(good, "copy.smp", cause)
        for name in FORMATS:
            with self.subTest(name):
                to = f"--to-{name}"
                self.smpconv(to, good, "-o", f"good.{name}")
                self.smpconv(to, bad, "-o", f"bad.{name}")
                self.smpmerge(to, good, bad, good, "-o", f"sum.{name}", "--force")
                self.gate(f"good.{name}", f"good.{name}")
                for now in f"bad.{name}", f"sum.{name}":
                    self.refuses(f"good.{name}", now, cause)


class Incomplete(TrustTest):
    def test_lost_samples(self):
        self.refuses_in_any_form(self.record("a.smp"),
                                 self.record("b.smp", 610, lost=390),
                                 "% of its samples in recording")
        self.refuses("b.smp", "a.smp", "b.smp: it lost 39.0% of its samples")

    def test_a_trace_is_less_under_a_tight_limit(self):
        pair = self.record("a.smp"), self.record("b.smp", 995, lost=5)
        self.gate(*pair)
        self.smpdump("--diff", *pair, "--fail-above=1%", status=1)

    def test_salvage(self):
        good = self.record("a.smp")
        cut = self.write("cut.smp", good.read_bytes()[:-2000])
        self.refuses(good, cut, "was salvaged", "--salvage")
        self.smpmerge("--salvage", good, cut, "-o", "merged.smp")
        self.refuses(good, "merged.smp", "run 2 of 2 was salvaged")
        self.smpconv("--salvage", "--to-smp", cut, "-o", "saved.smp")
        self.refuses_in_any_form(good, "saved.smp", "was salvaged")
        self.smpconv("--salvage", "--to-smp", good, "-o", "whole.smp")
        self.gate(good, "whole.smp")

    def test_a_recording_that_ended_before_the_program(self):
        self.refuses(self.record("a.smp"), self.record("b.smp", flags=CUT_SHORT),
                     "went on after its recording had ended")

    def test_without_a_gate_the_verdict_says_so(self):
        pair = self.record("a.smp"), self.record("b.smp", 610, lost=390)
        row = self.overall(*pair)
        self.assertEqual((row["verdict"], row["doubt"]),
                         ("unjudged", "b.smp: it lost 39.0% of its samples in recording"))
        self.assertIn(row["sentence"],
                      " ".join(self.smpdump("--diff", *pair).text.split()))
        self.assertIn(row["doubt"],
                      self.smpconv("--to-html", "--diff", *pair, "-o", "-").text)


class Failed(TrustTest):
    def test_another_status(self):
        good, bad = self.record("a.smp", status=0), self.record("b.smp", 990, status=3)
        self.refuses_in_any_form(good, bad, "ended with exit status 3")
        self.refuses(bad, good, "b.smp: it ended with exit status 3, and the other side")
        self.refuses(good, "sum.smp", "run 2 of 3 ended with exit status 3")
        self.assertIn("EXIT:  tick 990 length 16\n  status 3\n", self.smpdump(bad).text)
        self.assertEqual([(block["status"], block["flags"])
                          for block in self.dump_json("sum.smp")["blocks"]
                          if block["kind"] == "EXIT"], [(0, 1), (3, 1), (0, 1)])

    def test_a_status_that_is_the_programs_way(self):
        for frames in 0, 100:
            base = self.record("a.smp", frames=frames, status=1)
            self.gate(base, self.record("b.smp", 700, frames, status=1))
            self.gate(base, self.record("b.smp", 3000, frames, status=1), status=3)

    def test_against_a_base_without_a_status(self):
        self.gate(self.record("a.smp", frames=50),
                  self.record("b.smp", 900, 50, status=1))
        self.gate(self.record("a.smp"), self.record("b.smp", 950, status=1))
        self.refuses(self.record("a.smp"), self.record("b.smp", 800, status=1),
                     "is not known")

    def test_the_usual_status_too_soon(self):
        self.refuses(self.record("a.smp", frames=100, status=1),
                     self.record("b.smp", 600, 60, status=1), "60 frames, against 100")
        self.refuses(self.record("a.smp", status=1), self.record("b.smp", 300, status=1),
                     "after 30.0% of the time of the base")
        self.refuses(self.record("a.smp", 20, status=1), "a.smp", "after only 20 ms")

    def test_frames_tell_without_a_status(self):
        good, bad = self.record("a.smp", frames=100), self.record("b.smp", 9)
        self.refuses(good, bad, "stopped after 0 frames, against 100 in the base")
        self.refuses(bad, good, "b.smp: it stopped after 0 frames")
        self.refuses(good, self.merge("c.smp", good, bad), "run 2 of 2 stopped")

    def test_fewer_frames_in_the_same_time_are_a_regression(self):
        self.gate(self.record("a.smp", frames=200), self.record("b.smp", frames=25),
                  status=3)

    def test_a_base_from_before_the_marks(self):
        self.gate(self.record("a.smp"), self.record("b.smp", frames=100))

    def test_ends_by_force(self):
        base = self.record("a.smp", frames=50, status=1)
        self.refuses(base, self.record("b.smp", frames=50, status=1, flags=ABRUPT),
                     "was aborted")
        stopped = self.record("b.smp", frames=50, flags=INTERRUPTED)
        self.refuses(base, stopped, "was interrupted")
        self.gate(stopped, stopped)
        self.refuses(self.record("c.smp", flags=INTERRUPTED), "c.smp", "was interrupted")


class Symbols(TrustTest):
    def test_those_of_another_build(self):
        now = self.copy(OPTIMISED, "new/game.smp")
        self.copy(DOS4G.with_suffix(".map"), "new/game.map")
        self.refuses(DOS4G, now, "those of another build")
        for path, name in (DOS4G, "a.pb.gz"), (now, "b.pb.gz"):
            self.smpconv("--to-pprof", path, "-o", name)
        self.refuses("a.pb.gz", "b.pb.gz", "those of another build")

    def test_one_file_for_two_checksums(self):
        def recorded(name, checksum):
            run = smpfile.Builder().image("C:\\GAME.EXE", ((0, 0), (0x2000, 0)),
                                          time_stamp=0, checksum=checksum)
            return self.write(name, run.samples([IN_MIX] * 100))

        self.copy(SMP / "dos16" / "game.map")
        self.gate(recorded("a.smp", 7), recorded("b.smp", 7))
        self.refuses("a.smp", recorded("b.smp", 8), "game.map names both")

    def test_one_file_for_two_old_recordings(self):
        pair = [self.copy(folder / "game.smp", f"{folder.name}.smp")
                for folder in (GAME, FIXED)]
        self.refuses(*pair, "game.sym names both", "--symbols",
                     self.copy(GAME / "game.sym", "symbols/game.sym"))

    def test_one_file_for_two_dates(self):
        stamp = smpfile.read(SMP / "dos16" / "game.smp").images()[0].time_stamp
        base = self.record("a.smp", stamp=stamp)
        self.gate(base, self.record("b.smp", stamp=stamp + 3600))
        now = self.record("b.smp", stamp=stamp + 2)
        self.refuses(base, now, "by its date, yet game.map names both")
        for path in now, self.folder / "game.map":
            self.copy(path, f"new/{path.name}")
        self.refuses(base, "new/b.smp", "game.map names both")
