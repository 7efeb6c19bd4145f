"""What the private servers share: a folder, a fixed address, and a process that comes and goes."""

import os
import random
import shutil
import socket
import subprocess
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGTERM
from typing import Optional, Self, Sequence

from .waiting import PATIENCE_S, wait_until


def find_program(variable: str, *names: str) -> str:
    """The program that an environment variable names, or else the first of `names` installed."""
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    candidates = [os.environ[variable]] if os.environ.get(variable) else names
    for name in candidates:
        if found := shutil.which(name, path=path):
            return os.path.abspath(found)
    raise FileNotFoundError(f"cannot find {' or '.join(candidates)}: install it or set {variable}")


def free_port() -> int:
    """A free loopback port below the ephemeral range, so no client takes it during a restart."""
    while True:
        port = random.SystemRandom().randrange(10_000, 22_000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


def scratch_folder() -> Path:
    """In memory where there is room, which makes commits quick. It outlasts a killed server too.

    A socket's path holds about 100 bytes: too few for a deep checkout or a long TMPDIR.
    """
    has_room = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 12 << 30
    return Path(tempfile.mkdtemp(prefix="headcount-", dir="/dev/shm" if has_room else "/tmp"))


class Server(ABC):
    """A server on `socket` and on `host`:`port`. A `with` block starts it and cleans up after it.

    Its data lives in `directory`, which is kept if the caller named it. `options` are appended to
    its command line, and may be changed between a stop and a start.
    """

    host = "127.0.0.1"

    def __init__(self, options: Sequence[str] = (), directory: Optional[Path] = None) -> None:
        self._scratch = scratch_folder()
        self.directory = (directory or self._scratch).absolute()
        self.directory.mkdir(parents=True, exist_ok=True)
        self.socket = str(self._scratch / "socket")
        self.port = free_port()
        self.options = list(options)
        self.log_path = self.directory / "server.log"
        self.process: Optional[subprocess.Popen[bytes]] = None

    @abstractmethod
    def command(self) -> list[str]:
        """The command line, without `options`."""

    @abstractmethod
    def answers(self) -> bool:
        """Whether it is ready for clients."""

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    @property
    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def start(self, wait: bool = True) -> None:
        assert not self.running
        with self.log_path.open("ab") as log:
            # Its own session keeps Ctrl-C from stopping it before its clients.
            self.process = subprocess.Popen(
                self.command() + self.options, cwd=self.directory, stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, start_new_session=True)
        if wait:
            self.wait_ready()

    def wait_ready(self) -> None:
        def ready() -> bool:
            if not self.running:
                raise RuntimeError(f"{type(self).__name__} did not start:\n{self.log[-4000:]}")
            return self.answers()

        wait_until(ready, f"{type(self).__name__} to answer")

    def signal(self, number: int) -> None:
        if self.process:
            self.process.send_signal(number)

    def stop(self, number: int = SIGTERM) -> None:
        self.signal(number)
        self.signal(SIGCONT)
        if self.process:
            self.process.wait(PATIENCE_S)

    def kill(self) -> None:
        self.stop(SIGKILL)

    def restart(self) -> None:
        self.stop()
        self.start()

    def close(self) -> None:
        if self.directory == self._scratch:
            self.kill()
        else:
            self.stop()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
