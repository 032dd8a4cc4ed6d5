"""smpdump's views of the file itself: the dump, --json and --check."""
import gzip
import os
import re
import struct

import smpfile
from support import (DAMAGED, DATA_SETS, DOS16, KPRF, RECORDINGS, SMP, ToolTest, dos_run,
                     expected_data_set, recording)

HERE = (0x2000, 0x10)


def expected_dump(name):
    """Open Watcom's dump, except that it shows 998 microseconds as 0 ms."""
    text = (SMP / name / "dump.txt").read_text()
    return text.replace("timer rate 0 ms", "timer rate 0.998 ms")


def shown(address):
    return "%04x:%08x" % address


class Dump(ToolTest):
    def test_matches_open_watcom(self):
        for name in RECORDINGS:
            with self.subTest(name):
                self.assertEqual(self.smpdump(recording(name)).text, expected_dump(name))

    def test_q_hides_samples_before_or_after_the_name(self):
        brief = re.sub(r"(#samples \d+\n)(  - .*\n)+", r"\1" + "    ....\n" * 3,
                       expected_dump("dos4g"))
        self.assertEqual(self.smpdump("-q", recording("dos4g")).text, brief)
        self.assertEqual(self.smpdump(recording("dos4g"), "-q").text, brief)

    def test_q_is_refused_where_the_samples_would_be_shown_anyway(self):
        outcome = self.smpdump("-q", "--json", recording("dos4g"), status=2)
        self.assertIn("--brief is for the text dump", outcome.errors)

    def test_q_changes_nothing_in_a_report(self):
        self.assertEqual(self.smpdump("-q", "--top", "--json", recording("dos4g")).text,
                         self.smpdump("--top", "--json", recording("dos4g")).text)

    def test_q_hides_call_graph_entries(self):
        text = self.smpdump("-q", recording("dos16-callgraph")).text
        self.assertEqual(text.count("    ....\n" * 3), 16)
        self.assertEqual(text.count("11b9:"), 1, "only ADDR_MAP shows an address")

    def test_default_extension(self):
        self.copy(DOS16)
        self.assertEqual(self.smpdump("game").text, expected_dump("dos16"))

    def test_exact_name_comes_first(self):
        self.copy(DOS16)
        self.copy(recording("dos4g"), "game")
        self.assertEqual(self.smpdump("game").text, expected_dump("dos4g"))

    def test_gzip_and_pipes(self):
        plain = DOS16.read_bytes()
        packed = gzip.compress(plain)
        for outcome in (self.smpdump(self.write("game.smp.gz", packed)),
                        self.smpdump("-", stdin=plain), self.smpdump("-", stdin=packed)):
            self.assertEqual(outcome.text, expected_dump("dos16"))

    def test_rate_is_exact(self):
        for rate, text in (1, "0.001"), (4992, "4.992"), (54945, "54.945"), (55000, "55"):
            dump = self.smpdump(self.write("a.smp", dos_run(rate=rate))).text
            self.assertIn(f"  timer rate {text} ms\n", dump)

    def test_big_endian_dumps_alike(self):
        little, big = (dos_run(order=order).mark(0, "go").stacks([[HERE]]).to_bytes()
                       for order in "<>")
        self.assertEqual(self.smpdump("-", stdin=big).text,
                         self.smpdump("-", stdin=little).text)

    def test_version_2_1_has_no_configuration(self):
        text = self.smpdump(self.write("a.smp", dos_run(minor=1))).text
        self.assertIn("version: 2.1\nINFO:  tick 0 length 84\n  timer rate 1 ms\n"
                      "    INFO: number 0", text)

    def test_a_program_that_exists_gets_its_actual_time_stamp(self):
        os.utime(self.write("game.exe", "MZ"), (0, 0x6B2E99EA))
        run = dos_run(path="game.exe", time_stamp=0x6B2E4FFA)
        text = self.smpdump(self.write("a.smp", run)).text
        self.assertIn("  time stamp 6b2e4ffa -> Fri Dec 25 11:14:02 2026\n"
                      "  actual time stamp 6b2e99ea -> Fri Dec 25 16:29:30 2026\n", text)

    def test_unknown_kind_and_unknown_stack(self):
        run = dos_run().add(42, 7, b"abcd").samples([HERE]).callgraph([None])
        text = self.smpdump(self.write("a.smp", run)).text
        self.assertIn("** UNKNOWN **:  tick 7 length 12\n", text)
        self.assertIn("** Unknown callgraph info", text)

    def test_each_thread_has_its_own_depth(self):
        run = dos_run().samples([HERE]).callgraph([(0, [HERE, HERE])])
        run.samples([HERE], thread=2).callgraph([(0, [(0x2000, 0x99)])], thread=2)
        text = self.smpdump(self.write("a.smp", run)).text
        self.assertRegex(text, r"\n *2000:00000099    \n")

    def test_data_set_dump_has_every_record(self):
        for name in DATA_SETS:
            expected = expected_data_set(name)
            text = self.smpdump(KPRF / f"{name}.dat").text
            wanted = [*expected["header"], *(s["szPath"] for s in expected["modsegs"])]
            wanted += [hex(f["uEntryPtr"]) for f in expected["functions"]]
            wanted += [str(f["OnStack"]["SumTicks"]) for f in expected["functions"]]
            wanted += [str(thread["ProfiledTicks"]) for thread in expected["threads"]]
            self.assertEqual([word for word in wanted if word not in text], [], name)


class Json(ToolTest):
    def blocks(self, path, kind):
        return [
            block for block in self.dump_json(path)["blocks"] if block["kind"] == kind]

    def test_data_sets_match_the_corpus(self):
        not_in_the_file = {"description", "names", "loadBias"}
        for name in DATA_SETS:
            found = self.dump_json(KPRF / f"{name}.dat")
            expected = expected_data_set(name)
            for key in expected.keys() - not_in_the_file:
                with self.subTest(name, key=key):
                    self.assertEqual(found[key], expected[key])

    def test_every_block_and_sample_is_there(self):
        for name in RECORDINGS:
            blocks = self.dump_json(recording(name))["blocks"]
            file = smpfile.read(recording(name))
            self.assertEqual([(b["kind_number"], b["tick"], b["offset"]) for b in blocks],
                             [(b.kind, b.tick, b.offset) for b in file.blocks])
            self.assertEqual([
                (b["thread"], a) for b in blocks for a in b.get("samples", [])],
                             [(s.thread, shown(s.address)) for s in file.samples()])

    def test_other_kinds_have_their_fields(self):
        expected = {
            "INFO": {"microseconds": 998, "huge_shift": 12, "architecture": 1},
            "MAIN_LOAD": {"path": "C:\\OVLDYN\\game.exe", "time_stamp": 0x6B2E9644,
                          "overlay_table": "2c3b:00001b10"},
            "ADDR_MAP": {"pairs": [{"map": "0000:00000000", "actual": "2c3b:00000000"}]},
            "OVL_LOAD": {"section": 0, "by_return": True, "state": "0001f701"},
            "REMAP_SECTION": {"remaps": [{"section": 3, "segment": 0x2DF5}]}}
        for kind, fields in expected.items():
            block = self.blocks(recording("dos16-overlay-dynamic"), kind)[0]
            self.assertEqual({key: block[key] for key in fields}, fields)

    def test_an_unknown_kind_keeps_its_body(self):
        path = self.write("a.smp", dos_run().add(42, 7, b"\xab\xcd\xef"))
        self.assertIn("abcdef", self.dump_json(path)["blocks"][-2].values())

    def test_marks_keep_their_quotes(self):
        self.assertEqual(
            [mark["text"] for mark in self.blocks(recording("linux"), "MARK")],
            ["loading", 'playing "level 1", <fast>', "done"])

    def test_call_graph_entries(self):
        run = dos_run().samples([HERE] * 2).callgraph([(0, [(1, 2), (3, 4)]), (1, [])])
        graph, = self.blocks(self.write("a.smp", run), "CALLGRAPH")
        self.assertEqual(graph["entries"],
                         [{"pop": 0, "push": ["0001:00000002", "0003:00000004"]},
                          {"pop": 1, "push": []}])

    def test_text_in_a_dos_code_page_stays_valid(self):
        path = self.write("a.smp", dos_run().mark(0, "caf\x82\x1b"))
        self.assertRegex(self.blocks(path, "MARK")[0]["text"], "^caf.")
        self.assertIn(r"caf\x82\x1b", self.smpdump(path).text)


class Check(ToolTest):
    def fault_offsets(self, path):
        outcome = self.smpdump("--check", path, status=1)
        found = re.findall(r"offset (0x[0-9a-f]+): \w", outcome.text + outcome.errors)
        return [int(offset, 16) for offset in found]

    def test_sound_files_pass(self):
        paths = [*map(recording, RECORDINGS), DAMAGED / "no-samples.smp"]
        for path in paths + sorted(KPRF.glob("*.dat")):
            with self.subTest(path):
                self.assertNotIn("offset", self.smpdump("--check", path).errors)

    def test_real_damage_is_located(self):
        self.assertEqual(self.fault_offsets(DAMAGED / "garbled-marks.smp"), [190])
        self.assertEqual(self.fault_offsets(DAMAGED / "garbled-remaps.smp"), [231, 263])
        self.assertEqual(self.fault_offsets(DAMAGED / "killed.smp"), [3155])

    def test_garbled_call_graph_is_located(self):
        path = DAMAGED / "garbled-callgraph.smp"
        graphs = smpfile.read(path).of_kind(smpfile.CALLGRAPH)
        self.assertIn(self.fault_offsets(path)[0], [graph.offset for graph in graphs])

    def test_each_wrong_tally_is_a_fault(self):
        data = bytearray(DOS16.read_bytes())
        places = [34 + 20 + 8 * kind for kind in (smpfile.SAMPLES, smpfile.MARK)]
        for place in places:
            struct.pack_into("<I", data, place, 9)
        self.assertEqual(self.fault_offsets(self.write("a.smp", data)), places)

    def test_overlapping_samples_are_a_fault(self):
        path = self.write("a.smp", dos_run().samples([HERE] * 5).samples([HERE], tick=4))
        self.assertEqual(self.fault_offsets(path), [smpfile.read(path).blocks[-2].offset])
