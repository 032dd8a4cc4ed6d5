"""Memory does not grow with the file."""
import os
import resource
import subprocess
import unittest

from support import ToolTest, counts, dos_run

LIMIT = 24 << 20
BLOCKS, SAMPLES_PER_BLOCK = 800, 10000  # twice the limit


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (LIMIT, LIMIT))


def long_run():
    run = dos_run().samples([(0x2000, i % 50) for i in range(SAMPLES_PER_BLOCK)])
    first = run.blocks[-1]
    for i in range(1, BLOCKS):
        run.add(first.kind, i * SAMPLES_PER_BLOCK, first.body)
    run.ticks = BLOCKS * SAMPLES_PER_BLOCK
    return run


@unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "sanitizers need room")
class Memory(ToolTest):
    def test_a_file_larger_than_memory(self):
        limited = {"preexec_fn": limit_memory, "stdout": subprocess.DEVNULL}
        path = self.write("long.smp", long_run())
        for mode in "-q", "--check", "--top":
            self.smpdump(mode, path, **limited)
        self.smpdump("-q", "-", stdin=path.read_bytes(), **limited)
        self.smpconv("--to-kprf", path, **limited)
        self.smpconv("--to-smp", path, "-o", "-", **limited)
        self.smpmerge(path, path, "-o", "twice.smp", **limited)
        self.assertEqual(sum(counts(self.top("twice.smp")).values()),
                         2 * BLOCKS * SAMPLES_PER_BLOCK)
