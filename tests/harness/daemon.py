"""The headcount binary: as a command that ends, and as a daemon."""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGTERM
from typing import Any, Mapping, Optional, Self, Sequence

from .waiting import PATIENCE_S, wait_until

# By the key's name in the environment, less HEADCOUNT_: {"redis_prefix": "x"}. None unsets it.
Settings = Mapping[str, object]

SANITIZER_REPORT = re.compile(r"(Address|Leak|UndefinedBehavior)Sanitizer|: runtime error: ")


def headcount_binary() -> str:
    default = Path(__file__).resolve().parents[2] / "build-test" / "headcount"
    return os.path.abspath(os.environ.get("HEADCOUNT_BINARY", default))


def environment(settings: Settings) -> dict[str, str]:
    """Ours, less whatever would point the binary at the caller's own servers or journal."""
    foreign = ("HEADCOUNT_", "JOURNAL_STREAM", "NOTIFY_SOCKET", "WATCHDOG_", "MYSQL_", "MARIADB_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    given = {f"HEADCOUNT_{key.upper()}": str(value)
             for key, value in settings.items() if value is not None}
    return {"UBSAN_OPTIONS": "print_stacktrace=1"} | kept | given


def command_line(arguments: Sequence[object]) -> list[str]:
    """Names an empty settings file, or an installed /etc/headcount would be read."""
    words = [str(argument) for argument in arguments]
    if words and not words[0].startswith("-") and not any(w.startswith("--config") for w in words):
        words[1:1] = ["--config", os.devnull]
    return [headcount_binary(), *words]


def run_headcount(*arguments: object, settings: Optional[Settings] = None,
                  env: Optional[Mapping[str, str]] = None,
                  **options: Any) -> "subprocess.CompletedProcess[Any]":
    """Runs a command to its end, whatever its exit status. `options` are subprocess.run's."""
    defaults: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True,
                                "timeout": 5 * PATIENCE_S}
    done = subprocess.run(command_line(arguments), **(defaults | options),
                          env={**environment(settings or {}), **(env or {})})
    assert not SANITIZER_REPORT.search(str(done.stderr)), done.stderr
    return done


class Daemon:
    """One `headcount run`, started at once. Closing it asserts that it ends cleanly."""

    COMMAND = "run"

    def __init__(self, settings: Settings, arguments: Sequence[object] = (),
                 env: Optional[Mapping[str, str]] = None, wrapper: Sequence[str] = ()) -> None:
        self.settings = dict(settings)
        self._log = tempfile.TemporaryFile("ab+")
        self._exit_was_seen = False
        self.process = subprocess.Popen(
            [*wrapper, *command_line([self.COMMAND, *arguments])],
            env={**environment(settings), **(env or {})}, stdin=subprocess.DEVNULL,
            stdout=self._log, stderr=self._log, start_new_session=True)

    @property
    def pid(self) -> int:
        return self.process.pid

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    @property
    def log(self) -> str:
        descriptor = self._log.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    def log_lines(self, pattern: str) -> list[str]:
        return [line for line in self.log.splitlines() if re.search(pattern, line)]

    def wait_for_log(self, pattern: str, count: int = 1, timeout_s: float = PATIENCE_S) -> str:
        """Returns the `count`th line that matches a regular expression."""
        def line() -> Optional[str]:
            was_running = self.running
            lines = self.log_lines(pattern)
            if len(lines) >= count:
                return lines[count - 1]
            assert was_running, f"the daemon ended without logging {pattern!r}:\n{self.log}"
            return None

        try:
            return wait_until(line, f"the daemon to log {pattern!r}", timeout_s)
        except TimeoutError as error:
            raise TimeoutError(f"{error}:\n{self.log}") from None

    def wait_active(self, count: int = 1) -> None:
        self.wait_for_log("(info: |<6>)active: ", count)

    def signal(self, number: int) -> None:
        self.process.send_signal(number)

    def wait(self, timeout_s: float = PATIENCE_S) -> int:
        """Returns its exit status, which is then the caller's to judge."""
        self._exit_was_seen = True
        return self.process.wait(timeout_s)

    def kill(self) -> None:
        self.signal(SIGKILL)
        assert self.wait() == -SIGKILL, f"the daemon had already ended:\n{self.log}"

    def stop(self, number: int = SIGTERM) -> None:
        # In this order: a SIGCONT during LeakSanitizer's last check would hang the exit.
        self.signal(SIGCONT)
        self.signal(number)
        status = self.wait()
        assert status == 0, f"the daemon ended with status {status}:\n{self.log}"

    def close(self) -> None:
        try:
            if self.running or not self._exit_was_seen:
                self.stop()
            assert not SANITIZER_REPORT.search(self.log), self.log
        finally:
            self.process.kill()
            self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
