"""A job that lasts shows its progress, on a terminal alone."""
import fcntl
import os
import pty
import struct
import subprocess
import termios
import time
from contextlib import suppress

from support import BUILD, PATIENCE_SECONDS, ToolTest, flat_run


def read_to_end(descriptor):
    data = b""
    # Linux ends a terminal with an error.
    with suppress(OSError), open(descriptor, "rb", buffering=0) as file:
        while part := file.read(4096):
            data += part
    return data.decode()


class Progress(ToolTest):
    def messages_of_slow_job(self, ours, theirs):
        run = flat_run()
        for _ in range(100):
            run.samples([(0x1B, 0x401000)] * 10000)
        data, half = run.to_bytes(), 2 << 20
        command = [BUILD / "smpdump", "--check", "-"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=theirs
        ) as tool:
            os.close(theirs)
            # More than a pipe holds, so the tool's clock runs by the time this returns.
            tool.stdin.write(data[:half])
            time.sleep(1.1)
            tool.communicate(data[half:], timeout=PATIENCE_SECONDS)
        self.assertEqual(tool.returncode, 0)
        return read_to_end(ours)

    def test_a_terminal_gets_a_line_that_is_wiped_at_the_end(self):
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.assertRegex(
            self.messages_of_slow_job(ours, theirs), r"^(smpdump: .*: \d MiB\r +\r)+$"
        )

    def test_a_pipe_gets_nothing(self):
        self.assertEqual(self.messages_of_slow_job(*os.pipe()), "")
