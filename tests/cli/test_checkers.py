"""The other tests rely on smpfile and kprffile, so these meet known files first."""
import unittest

import kprffile
import smpfile
from support import (DATA_SETS, KPRF, RECORDINGS, dos_run, expected_data_set, recording)


def wprof_faults(builder):
    return set(smpfile.wprof_faults(smpfile.parse(builder.to_bytes())))


class SampleFiles(unittest.TestCase):
    def test_real_recordings_pass(self):
        for name in RECORDINGS:
            with self.subTest(name):
                file = smpfile.read(recording(name))
                self.assertEqual(
                    [*smpfile.wprof_faults(file), *smpfile.info_faults(file)], [])

    def test_each_need_of_wprof_is_checked(self):
        here = [(0x2000, 1)]
        cases = {"big endian": dos_run(order=">"),
                 "version above 2.2": dos_run(minor=3),
                 "block too long": dos_run().samples(here * 10836),
                 "load without ADDR_MAP": smpfile.Builder().image("a.exe"),
                 "ticks do not rise": dos_run().samples(here * 2).samples(here, tick=1),
                 "sample at 0:0": dos_run().samples([(0, 0)])}
        for fault, builder in cases.items():
            self.assertEqual(wprof_faults(builder), {fault})


class DataSets(unittest.TestCase):
    def test_reader_agrees_with_the_corpus(self):
        for name in DATA_SETS:
            if not name.startswith("basic16"):
                found = kprffile.read(KPRF / f"{name}.dat")
                expected = expected_data_set(name)
                self.assertEqual(found, {key: expected[key] for key in found}, name)

    def test_checklist_agrees_with_kprf2read(self):
        verdicts = {
            "basic64": [],
            "basic32-align8": [],
            "default32": [],
            "nocmdline64": [],
            "basic32-align4": ["record sizes"],
            "baseptr32-wrap": ["wrapped address"],
            "stacks32-early": ["huge figure", "no ticks"]}
        for name, faults in verdicts.items():
            self.assertEqual(kprffile.checklist_faults(expected_data_set(name)), faults)

    def test_checklist_notices_a_wrong_header(self):
        cases = [("cb", 10**6, "magic and length"), ("cbStack", 10**6, "stack size"),
                 ("cMaxThreads", 0, "capacity"), ("offThreads", 96, "section order"),
                 ("cMaxThreads", 10**4, "section fits"), ("cbModSegs", 1, "segment fits"),
                 ("cchCommandLine", 1, "command line")]
        for field, value, fault in cases:
            data_set = expected_data_set("basic64")
            data_set["header"][field] = value
            self.assertIn(fault, kprffile.checklist_faults(data_set))
