"""Running a command in the background, with a pseudo-terminal or a pipe for its output."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
from contextlib import contextmanager

from harness import wait_until
from harness.daemon import SANITIZER_REPORT, command_line, environment


class Running:
    def __init__(self, process, descriptor):
        self.process = process
        self._descriptor = descriptor
        self._bytes = b""

    @property
    def output(self):
        """Standard output and standard error so far."""
        while select.select([self._descriptor], [], [], 0)[0]:
            try:
                chunk = os.read(self._descriptor, 65536)
            except OSError:
                break  # How a terminal says that its last writer has gone.
            if not chunk:
                break
            self._bytes += chunk
        return self._bytes.decode(errors="replace")

    def wait_for(self, text):
        wait_until(lambda: text in self.output, f"{text!r} in the output")

    def finish(self):
        wait_until(lambda: (self.output, self.process.poll())[1] is not None, "the command to end")
        assert not SANITIZER_REPORT.search(self.output), self.output
        return self.process.returncode


@contextmanager
def running(settings, *arguments, rows=None, **env):
    """With `rows`, its output is a terminal of that height."""
    ours, theirs = pty.openpty() if rows else os.pipe()
    if rows:
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, 100, 0, 0))
    env = environment(settings) | {"TERM": "xterm", "NO_COLOR": "", "LC_ALL": "C.UTF-8"} | env
    with subprocess.Popen(command_line(arguments), env=env, stdin=subprocess.DEVNULL,
                          stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            yield Running(process, ours)
        finally:
            process.kill()
            os.close(ours)


def on_terminal(settings, *arguments, **env):
    """The output of a command that succeeds."""
    with running(settings, *arguments, rows=24, **env) as command:
        assert command.finish() == 0, command.output
        return command.output
