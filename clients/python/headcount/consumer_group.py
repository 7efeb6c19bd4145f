"""What a worker knows of the group with which it shares the notices. It does no I/O.

Redis keeps each entry pending until it is acknowledged. A worker takes one entry at a time, so one
that has been pending for long belongs to a worker that died, and any other may claim it.
"""

from typing import Any, cast

from .connection import BLOCK_S, Outage
from .protocol import Notice
from .stream import decode

# Claims go by time alone, so all workers use one name, and Redis keeps no list of dead ones.
WORKER = "worker"


def entry_of(reply: Any) -> tuple[str, Notice] | None:
    """The one entry in a reply to XREADGROUP or XCLAIM, whose nesting varies with redis-py."""
    while reply and not isinstance(reply, tuple):
        reply = [*reply.values()][-1] if isinstance(reply, dict) else reply[-1]
    return cast(tuple[str, Notice], decode((reply[0], reply[1]))) if reply and reply[1] else None


class Membership:
    def __init__(self, key: str, group: str, follow: bool, claim_after_s: float) -> None:
        if not claim_after_s > 0:
            raise ValueError("claim_after_s must be more than 0")
        self._key = key
        self._group = group
        self._block_ms = BLOCK_S * 1000 if follow else None
        self._claim_after_ms = max(1, round(claim_after_s * 1000))
        self._outage = Outage(key)
        self._to_acknowledge: bytes | str | None = None
        self._has_read = False
        self._is_group_missing = False
        self._is_stopped = False

    def stop(self) -> None:
        """Ends the loop once the current notice is acknowledged. A signal handler may call it."""
        self._is_stopped = True

    def _note_failure(self, error: Exception) -> bool:
        """Returns whether to wait before the next try. Raises the error if that cannot mend it."""
        if str(error).startswith(("NOGROUP ", "BUSYGROUP ")):
            self._is_group_missing = str(error).startswith("NOGROUP ")
            return False
        self._outage.note(error)
        return True

    def _has_lost_group(self) -> bool:
        """True once, when Redis no longer has the group that this worker has read from."""
        if not (self._is_group_missing and self._has_read):
            return False
        self._has_read = False
        return True

    def _note_read(self) -> None:
        self._has_read = True
        self._outage.end()
