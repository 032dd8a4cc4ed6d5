"""Ordinary runs on a real DOS, whose kernel and BIOS are stricter than DOSBox's."""
from realdos import Machine
from recorded import RealDosTest, seconds
from targets import DOS16, DOS32

TARGETS = [DOS16[0], *DOS32[::2]]


class RealDosRuns(RealDosTest):
    def check_run(self, machine):
        result = self.run_on(machine, "GAME.EXE long")
        self.assertEqual(result.statuses, [0])
        self.assertNotIn("smprec", result.screen)
        self.assertAlmostEqual(
            self.time_between("begin", "end") / seconds(result.screen)["whole"], 1,
            delta=0.05)

    def test_a_run_has_its_true_time(self):
        def check(target):
            target.build(self.folder, ["hazards.c", "clock.c"])
            self.on_each_dos(self.check_run)
        self.for_each(TARGETS, check)

    def test_memory_managers(self):
        def check(target):
            target.build(self.folder, ["hazards.c", "clock.c"])
            for manager in "himemx", "jemmex":
                with self.subTest(manager):
                    self.check_run(Machine(memory_manager=manager))
        self.for_each(TARGETS[:2], check)
