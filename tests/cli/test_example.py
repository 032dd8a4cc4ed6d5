"""docs/example.c builds against either library, with the public headers alone."""
import os
import shlex

from support import BUILD, ROOT, ToolTest

EXPECTED = """\
one tick is 1000 microseconds
tick 0: game.exe 0001:00000010, stack depth 1
tick 1: game.exe 0001:00000234, stack depth 2
tick 2: game.exe 0001:00000234, stack depth 2
"""


def words(variable, default=""):
    return shlex.split(os.environ.get(variable, default))


class Example(ToolTest):
    def build_and_run(self, *libraries):
        self.run_program([*words("CC", "cc"), *words("CFLAGS"), "-std=c11", "-Wall",
                          "-Wextra", "-Werror", "-I", ROOT / "libsamp" / "include",
                          ROOT / "docs" / "example.c", *words("LDFLAGS"), *libraries,
                          "-o", "example"])
        self.assertEqual(self.run_program(["./example"]).text, EXPECTED)
        self.assertEqual(len(self.sound_recording("example.smp").samples()), 3)

    def test_static_library(self):
        self.build_and_run(BUILD / "libsamp.a", "-lz")

    def test_shared_library(self):
        self.build_and_run(BUILD / "libsamp.so", f"-Wl,-rpath,{BUILD}")
