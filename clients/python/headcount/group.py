"""The requests of one `ask` or `batch`, and which replies settle them. It does no I/O.

Every push of a group carries its oldest open calls, in order and in one message. The daemon lets no
request of a message overtake another on the same event. So the order holds whichever pushes are
lost, repeated or answered `busy`.
"""

import json
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from datetime import datetime
from uuid import UUID

from .names import new_id
from .protocol import Reply, Request
from .result import Result

MAX_BATCH_REQUESTS = 1000
# A message holds 1 MiB, of which the batch's own fields take less than 1 KiB.
MAX_BATCH_BYTES = 1023 * 1024

# The daemon decides each push of such a request afresh, so another push may yet succeed.
UNREMEMBERED_REFUSALS = frozenset({"invalid", "unknown_event", "id_conflict"})


def encode_value(value: object) -> str:
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, datetime):
        return value.isoformat()
    raise TypeError(f"a request cannot hold a {type(value).__name__}")


class Call:
    """One request, and its result so far."""

    def __init__(self, request: Request, timeout_at_s: float) -> None:
        request = {name: value for name, value in request.items() if value is not None}
        request.setdefault("id", new_id())
        if request.get("deadline") == "timeout":
            request["deadline"] = timeout_at_s
        self.json = json.dumps(request, ensure_ascii=False, allow_nan=False, separators=(",", ":"),
                               default=encode_value).encode()
        if len(self.json) >= MAX_BATCH_BYTES:
            raise ValueError("a request must be smaller than 1,023 KiB")
        self.result = Result({"status": "silence", "message": "No reply came in time."}, request)

    def note(self, reply: Reply) -> None:
        self.result = Result(reply, self.result.request)

    def may_yet_succeed(self, reply: Reply) -> bool:
        """Whether another push could take effect in spite of this reply."""
        return (reply["status"] in UNREMEMBERED_REFUSALS
                and not str(self.result.request.get("op")).startswith("get_"))


class Group:
    """`on_end` is called when every result is final."""

    def __init__(self, requests: Iterable[Request], timeout_s: float,
                 on_end: Callable[[], object]) -> None:
        timeout_at_s = round(time.time() + timeout_s, 3)
        self._calls = [Call(request, timeout_at_s) for request in requests]
        self.open = OrderedDict.fromkeys(self._calls)
        self.on_end = on_end
        self.has_ended = False
        self.was_busy = False
        # These hold the ids of batches. A push is in doubt if it failed but may still reach Redis.
        self.unanswered: set[str] = set()
        self.in_doubt: set[str] = set()
        self.latest_push = ""

    @property
    def results(self) -> list[Result]:
        return [call.result for call in self._calls]

    def next_calls(self) -> tuple[list[Call], int]:
        """The oldest open calls that fit in a message, and their size in bytes."""
        calls: list[Call] = []
        size_bytes = 0
        for call in self.open:
            if len(calls) == MAX_BATCH_REQUESTS or size_bytes + len(call.json) >= MAX_BATCH_BYTES:
                break
            calls.append(call)
            size_bytes += len(call.json) + 1
        return calls, size_bytes

    def note(self, reply: Reply) -> None:
        for call in self.open:
            call.note(reply)

    def take_replies(self, batch_id: str, replies: Iterable[tuple[Call, Reply]]) -> bool:
        """Returns whether to push again at once."""
        self.in_doubt.discard(batch_id)
        is_latest = batch_id == self.latest_push
        goes_on = False
        for call, reply in replies:
            if call not in self.open:
                continue
            if reply["status"] == "busy":
                call.note(reply)
                # It may only have stood behind another group's request, so it gets one quick try.
                goes_on |= not self.was_busy
                self.was_busy = True
                continue
            goes_on = True
            if not reply.get("truncated"):
                self._settle(call, reply, is_latest)
        return goes_on and is_latest

    def _settle(self, call: Call, reply: Reply, is_latest: bool) -> None:
        """The latest push is decided after all that Redis took before it, so its reply is final."""
        if call.may_yet_succeed(reply):
            if not is_latest:
                return
            if self.in_doubt:
                reply = {"status": "silence", "message": (
                    f"One push was answered {reply['status']}, but another may still arrive.")}
        call.note(reply)
        del self.open[call]
