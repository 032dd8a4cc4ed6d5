"""speedscope, the Firefox Profiler, and our own page."""
import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

from consumers import (CALLGRAPH, CPP_SOURCES, HOSTILE_WEIGHTS, IGPROF, NODE_MODULES,
                       SOURCES, THREAD_SAMPLES, THREADS, WITH_STACKS, ConsumerTest,
                       figures_of, without_module)
from support import DAMAGED, KPRF, PATIENCE_SECONDS, ROOT, recording

UNITS = {"": 1, "B": 1, "KB": 2**10, "MB": 2**20,
         "ns": 1e-9, "\xb5s": 1e-6, "ms": 1e-3, "s": 1}


def has_jsonschema(python):
    command = [python, "-c", "import jsonschema"]
    return shutil.which(python) and not subprocess.run(
        command, stderr=subprocess.DEVNULL).returncode


class Speedscope(ConsumerTest):
    def exports(self, sources):
        return [self.export(source, "speedscope", f"{i}.speedscope.json")
                for i, source in enumerate(sources)]

    def test_the_schema(self):
        schema = self.npm_file("speedscope/dist/release/file-format-schema.json")
        pythons = filter(has_jsonschema, ["python3", "/usr/bin/python3"])
        validate = [self.need(next(pythons, None), "jsonschema"), "-m", "jsonschema"]
        sources = [*SOURCES, *CPP_SOURCES, self.hostile(), DAMAGED / "no-samples.smp"]
        paths = self.exports(sources)
        self.run_program([*validate, *(f"-i{path}" for path in paths), schema])
        # The schema does refuse something.
        self.write("bad.json", paths[0].read_text().replace("weights", "heights"))
        self.run_program([*validate, "-ibad.json", schema], 1)

    def sandwich_views(self, sources):
        """For each source, the (total, self, name) that the page shows."""
        self.npm_file("speedscope")
        self.npm_file("playwright-core")
        return json.loads(self.run_program(
            [self.program("node", "NODE"), Path(__file__).with_name("speedscope.js"),
             NODE_MODULES, self.program("chromium", "CHROMIUM"),
             *self.exports(sources)]).text)

    def assert_shows(self, cell, value):
        """`cell` is like `356.29ms (15%)`, or `3,042 (0.25%)`."""
        digits, unit = re.match(r"([\d,.]+) ?(\S*) \(", cell).groups()
        self.assertAlmostEqual(float(digits.replace(",", "")), value / UNITS[unit],
                               delta=0.0051)

    def assert_view_of(self, view, source):
        report = self.dump_json("--top=0", source)
        scale = report.get("seconds_per_unit") or 1
        for row in report["rows"]:
            # Both tables put the hotter of two static functions first.
            cells = next(cells for cells in view if cells[2] == row["function"])
            view.remove(cells)
            self.assert_shows(cells[1], row["self"] * scale)
            if source in WITH_STACKS:
                self.assert_shows(cells[0], row["total"] * scale)

    def test_the_page_shows_our_figures(self):
        sources = [CALLGRAPH, IGPROF / "heap.igprof", KPRF / "basic64.dat"]
        *views, hostile = self.sandwich_views([*sources, self.hostile()])
        for source, view in zip(sources, views):
            with self.subTest(source):
                self.assert_view_of(view, source)
        self.assertEqual({name: int(own.split()[0]) for _, own, name in hostile},
                         {**HOSTILE_WEIGHTS, "main": 0})


class OurPage(ConsumerTest):
    def assert_passes(self, script):
        process = subprocess.run([self.program("npm"), "run", script], cwd=ROOT,
                                 text=True,
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(process.returncode, 0, process.stdout)

    def test_scripts_without_a_browser(self):
        self.assert_passes("test:scripts")

    def test_in_chromium(self):
        self.program("chromium")
        self.npm_file("playwright-core")
        self.assert_passes("test:chromium")

    def test_in_firefox(self):
        self.program("firefox-esr")
        self.npm_file("playwright-core")
        self.assert_passes("test:firefox")


class Firefox(ConsumerTest):
    """profiler-cli asks for Node 24, but these commands work with Node 20."""

    def setUp(self):
        super().setUp()
        self.command = [self.program("node", "NODE"), self.npm_file(".bin/profiler-cli")]
        self.session = 0
        self.addCleanup(self.cli, "stop", "--all")

    def cli(self, *arguments):
        return subprocess.run(
            [*self.command, *arguments], capture_output=True, text=True,
            timeout=PATIENCE_SECONDS,
            env={**os.environ, "PROFILER_CLI_SESSION_DIR": str(self.folder / "sessions"),
                 "PROFILER_CLI_NO_SYMBOLICATE": "1"})

    def load(self, source):
        """Returns the threads."""
        self.cli("stop", "--all")
        self.session += 1
        loading = self.cli("load", self.export(source, "firefox"),
                           f"--session=s{self.session}")
        if "did not become ready" in loading.stderr:
            self.wait_for_daemon()
        else:
            self.assertEqual(loading.returncode, 0, loading.stderr)
        return self.ask("profile", "info", "--all")["processes"][0]["threads"]

    def wait_for_daemon(self):
        """`load` gives it half a second, which a busy machine can miss."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (self.cli("profile", "info", f"--session=s{self.session}").returncode
               and time.monotonic() < deadline):
            time.sleep(0.2)

    def ask(self, *arguments):
        answer = self.cli(*arguments, "--json", f"--session=s{self.session}")
        self.assertEqual(answer.returncode, 0, answer.stderr)
        return json.loads(answer.stdout)

    def functions(self, thread):
        answer = self.ask("thread", "functions", "--limit=0",
                          "--thread", thread["threadHandle"])
        return [(row["name"], row["selfSamples"], row["totalSamples"])
                for row in answer["functions"]]

    def figures(self, *threads):
        return figures_of((without_module(name), own, inclusive) for thread in threads
                          for name, own, inclusive in self.functions(thread))

    def markers(self, thread):
        answer = self.ask("thread", "markers", "--thread", thread["threadHandle"])
        return sorted((marker["start"], marker["label"])
                      for kind in answer["byType"] for marker in kind["topMarkers"])

    def test_functions(self):
        for source in CALLGRAPH, IGPROF / "cpu.igprof":
            with self.subTest(source):
                self.assert_figures(self.figures(*self.load(source)), source)

    def test_threads(self):
        own = {thread["tid"]: self.figures(thread).own for thread in self.load(THREADS)}
        self.assertEqual({tid: sum(own[tid].values()) for tid in own}, THREAD_SAMPLES)
        self.assert_own_costs(sum(own.values(), Counter()), THREADS)

    def test_a_data_set_keeps_its_shares(self):
        source = KPRF / "basic64.dat"
        found, ticks = self.figures(*self.load(source)).own, self.ours(source).own
        scale = sum(found.values()) / sum(ticks.values())
        self.assertEqual(found.keys(), ticks.keys())
        for name in ticks:
            self.assertAlmostEqual(found[name], ticks[name] * scale, delta=1)

    def test_marks(self):
        self.assertEqual(
            self.markers(*self.load(recording("linux"))),
            [(0, "loading"), (177, 'playing "level 1", <fast>'), (879, "done")])

    def test_overlay_loads(self):
        self.assertEqual(
            self.markers(*self.load(recording("dos16-overlay-dynamic"))),
            [(start, f"Overlay load: section {section}")
             for start, section in [(0, 3), (71.856, 2), (80.838, 1)]])

    def test_cpp_overloads_stay_apart(self):
        source = CPP_SOURCES[0]
        rows = self.functions(*self.load(source))
        self.assert_cpp_costs([own for _, own, _ in rows if own], source)

    def test_hostile_names(self):
        self.assertEqual(self.figures(*self.load(self.hostile())).own, HOSTILE_WEIGHTS)
