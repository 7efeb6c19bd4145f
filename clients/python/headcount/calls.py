"""The calls that wait for a decision, and the batch messages that carry them. It does no I/O.

Every message is a batch with a new id, even for a lone call, and replies are matched by that id.
So a call is only ever answered by a push that it made itself, and never by the late reply to an
earlier call that had the same request id.
"""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from .names import new_id
from .protocol import Reply, Request
from .result import Result

MAX_BATCH_REQUESTS = 1000
# A message holds 1 MiB, of which the batch's own fields take less than 1 KiB.
MAX_BATCH_BYTES = 1023 * 1024

FIRST_RETRY_S = 3.0
# How long a command may block, and how long it takes to give up on a silent connection.
BLOCK_S = 1
SOCKET_TIMEOUT_S = 5.0
# After a command has failed.
PAUSE_S = 0.25


def retry_waits(timeout_s: float) -> Iterator[float]:
    """How long to wait after each push. It doubles, so that retries do not feed a backlog."""
    end_s = time.monotonic() + timeout_s
    wait_s = FIRST_RETRY_S
    while (left_s := end_s - time.monotonic()) > 0:
        yield min(wait_s, left_s)
        wait_s *= 2


def encode_time(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    raise TypeError(f"a request cannot hold a {type(value).__name__}")


class Call:
    """One request. `on_result` is called when `result` becomes final."""

    def __init__(self, request: Request, on_result: Callable[[], object]) -> None:
        request = {name: value for name, value in request.items() if value is not None}
        request.setdefault("id", new_id())
        self.json = json.dumps(request, ensure_ascii=False, allow_nan=False, separators=(",", ":"),
                               default=encode_time).encode()
        if len(self.json) >= MAX_BATCH_BYTES:
            raise ValueError("a request must be smaller than 1,023 KiB")
        self.result = Result({"status": "silence", "message": "No reply came in time."}, request)
        self.on_result = on_result
        self.is_open = True
        # The id of each batch that carried it, and its index there.
        self.pushes: list[tuple[str, int]] = []

    def note(self, reply: Reply) -> None:
        self.result = Result(reply, self.result.request)


class Calls:
    def __init__(self, prefix: str) -> None:
        self.requests_key = f"{prefix}:requests"
        self.reply_key = f"{prefix}:reply:{new_id()}"
        # These two are sets that keep their order.
        self._open: dict[Call, None] = {}
        self.unsent: dict[Call, None] = {}
        # By batch id and index. It holds only calls that are open.
        self.sent: dict[str, dict[int, Call]] = {}
        self._has_pop_failed = False
        self._is_shut_down = False

    def queue(self, calls: Iterable[Call]) -> None:
        for call in calls:
            if self._is_shut_down:
                self.close([call])
            elif call.is_open:
                self._open[call] = self.unsent[call] = None

    def next_batch(self) -> tuple[str, bytes]:
        """The id and the message for the oldest unsent calls."""
        batch_id = new_id()
        calls = list(self._fill_batch())
        self.sent[batch_id] = dict(enumerate(calls))
        for index, call in enumerate(calls):
            del self.unsent[call]
            call.pushes.append((batch_id, index))
        head = json.dumps({"op": "batch", "id": batch_id, "reply_to": self.reply_key})
        requests = b",".join(call.json for call in calls)
        return batch_id, head[:-1].encode() + b',"requests":[' + requests + b"]}"

    def _fill_batch(self) -> Iterator[Call]:
        size_bytes = 0
        for count, call in enumerate(self.unsent):
            size_bytes += len(call.json) + 1
            if count == MAX_BATCH_REQUESTS or size_bytes > MAX_BATCH_BYTES:
                return
            yield call

    def push_failed(self, batch_id: str, error: Exception) -> None:
        """Puts a batch's calls back at the front."""
        self._note_failure(error)
        self.unsent = dict.fromkeys(self.sent.get(batch_id, {}).values()) | self.unsent

    def pop_failed(self, error: Exception) -> None:
        """Redis may have lost requests or a reply, so all go again, but only once in an outage."""
        self._note_failure(error)
        if not self._has_pop_failed:
            self.unsent = dict(self._open)
        self._has_pop_failed = True

    def _note_failure(self, error: Exception) -> None:
        """Tells the open calls why they may never get a reply."""
        reply: Reply = {"status": "silence", "message": f"Redis failed: {error}"}
        for call in self._open:
            call.note(reply)

    def receive(self, text: bytes | str) -> None:
        self._has_pop_failed = False
        batch = json.loads(text)
        for index, call in self.sent.pop(batch["id"], {}).items():
            if "replies" not in batch:
                call.note({"status": "error", "message": f"Its batch failed: {batch['message']}"})
                self.close([call])
            elif batch["replies"][index].get("truncated"):
                self.queue([call])
            else:
                call.note(batch["replies"][index])
                if call.result.status != "busy":
                    self.close([call])

    def close(self, calls: Iterable[Call]) -> None:
        """Makes their results final, and forgets them."""
        for call in calls:
            if not call.is_open:
                continue
            call.is_open = False
            self._open.pop(call, None)
            self.unsent.pop(call, None)
            for batch_id, index in call.pushes:
                if batch_id in self.sent:
                    del self.sent[batch_id][index]
                    if not self.sent[batch_id]:
                        del self.sent[batch_id]
            call.on_result()

    def shut_down(self) -> None:
        """Closes the open calls, and any that come later."""
        self._is_shut_down = True
        self.close(list(self._open))
