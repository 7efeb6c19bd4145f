"""`headcount sandbox`, for an application's tests."""

import json
import subprocess
import tempfile
import threading
from typing import Self


class Sandbox:
    """A private MariaDB, Redis and daemon, which are ready when the constructor returns.

    They end, and their data goes, with `close()` or with this process.
    """

    def __init__(self, program: str = "headcount") -> None:
        self._lock = threading.Lock()
        self._errors = tempfile.TemporaryFile("w+", errors="replace")
        try:
            self._process = subprocess.Popen(
                [program, "sandbox", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                stderr=self._errors, bufsize=0)
        except FileNotFoundError:
            self._errors.close()
            raise RuntimeError(f"cannot find {program}: install the package headcount") from None
        ready = json.loads(self._exchange(b""))
        self.redis_url: str = ready["redis_url"]
        self.config: str = ready["config"]
        self.database_socket: str = ready["database_socket"]

    def advance(self, seconds: float) -> None:
        """Moves the clock and stops it there. All that falls due has happened on return."""
        self._command(f"advance {float(seconds)}")

    def reset(self) -> None:
        """Empties everything, remembered ids too, and goes back to the real clock."""
        self._command("reset")

    def close(self) -> None:
        if not self._errors.closed:
            with self._errors, self._process:
                self._process.terminate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _command(self, line: str) -> None:
        answer = self._exchange(f"{line}\n".encode())
        if answer != "ok":
            raise ValueError(answer.removeprefix("error: "))

    def _exchange(self, line: bytes) -> str:
        assert self._process.stdin and self._process.stdout
        with self._lock:
            if self._errors.closed:
                raise RuntimeError("the sandbox is closed")
            try:
                try:
                    self._process.stdin.write(line)
                except BrokenPipeError:
                    pass
                if answer := self._process.stdout.readline():
                    return answer.decode().strip()
                self._errors.seek(0)
                raise RuntimeError(f"the sandbox has ended\n{self._errors.read()}".strip())
            except BaseException:
                # After an interruption, the answer would be taken for the next command's.
                self.close()
                raise
