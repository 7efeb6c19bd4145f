"""The calls that wait for a decision, and the batch messages that carry them. It does no I/O.

Every message is a batch with a new id, even for a lone call, and replies are matched by that id.
So a call is only ever answered by a push that it made itself, and never by the late reply to an
earlier call that had the same request id.
"""

import json
import time
from collections import OrderedDict
from collections.abc import Iterator

from .group import MAX_BATCH_BYTES, MAX_BATCH_REQUESTS, Call, Group
from .names import new_id
from .protocol import Reply

FIRST_RETRY_S = 3.0


def retry_waits(timeout_s: float) -> Iterator[float]:
    """How long to wait after each push. It doubles, so that retries do not feed a backlog."""
    end_s = time.monotonic() + timeout_s
    wait_s = FIRST_RETRY_S
    while (left_s := end_s - time.monotonic()) > 0:
        yield min(wait_s, left_s)
        wait_s *= 2


class Calls:
    def __init__(self, prefix: str) -> None:
        self.requests_key = f"{prefix}:requests"
        self.reply_key = f"{prefix}:reply:{new_id()}"
        # These two are sets that keep their order.
        self._open: dict[Group, None] = {}
        self.unsent: OrderedDict[Group, None] = OrderedDict()
        # By batch id, the open groups that it carries, and their calls by index.
        self.sent: dict[str, dict[Group, dict[int, Call]]] = {}
        self._has_pop_failed = False
        self._is_shut_down = False

    def queue(self, group: Group) -> None:
        if self._is_shut_down or not group.open:
            self.close(group)
        elif not group.has_ended:
            self._open[group] = self.unsent[group] = None

    def next_batch(self) -> tuple[str, bytes]:
        """The id and the message for the oldest unsent groups."""
        batch_id = new_id()
        self.sent[batch_id] = groups = dict(self._fill_batch())
        for group in groups:
            del self.unsent[group]
            group.unanswered.add(batch_id)
            group.latest_push = batch_id
        head = json.dumps({"op": "batch", "id": batch_id, "reply_to": self.reply_key})
        requests = b",".join(call.json for calls in groups.values() for call in calls.values())
        return batch_id, head[:-1].encode() + b',"requests":[' + requests + b"]}"

    def _fill_batch(self) -> Iterator[tuple[Group, dict[int, Call]]]:
        count = total_bytes = 0
        for group in self.unsent:
            calls, size_bytes = group.next_calls()
            total_bytes += size_bytes
            if count + len(calls) > MAX_BATCH_REQUESTS or total_bytes > MAX_BATCH_BYTES:
                return
            yield group, dict(enumerate(calls, count))
            count += len(calls)
            # If its steps are `busy` again, so is all that follows in the message on their events.
            if group.was_busy and any("steps" in call.result.request for call in calls):
                return

    def push_failed(self, batch_id: str, error: Exception, may_arrive: bool) -> None:
        """Puts a batch's groups back at the front."""
        self._note_failure(error)
        for group in reversed(self.sent.get(batch_id, {})):
            self.unsent[group] = None
            self.unsent.move_to_end(group, last=False)
            if may_arrive:
                group.in_doubt.add(batch_id)

    def pop_failed(self, error: Exception) -> None:
        """Redis may have lost requests or a reply, so all go again, but only once in an outage."""
        self._note_failure(error)
        if not self._has_pop_failed:
            self.unsent = OrderedDict(self._open)
        self._has_pop_failed = True

    def _note_failure(self, error: Exception) -> None:
        """Tells the open calls why they may never get a reply."""
        reply: Reply = {"status": "silence", "message": f"Redis failed: {error}"}
        for group in self._open:
            group.note(reply)

    def receive(self, text: bytes | str) -> None:
        self._has_pop_failed = False
        batch = json.loads(text)
        for group, calls in self.sent.pop(batch["id"], {}).items():
            group.unanswered.remove(batch["id"])
            if "replies" not in batch:
                group.note({"status": "error", "message": f"Its batch failed: {batch['message']}"})
                self.close(group)
                continue
            replies = ((call, batch["replies"][index]) for index, call in calls.items())
            if group.take_replies(batch["id"], replies) or not group.open:
                self.queue(group)

    def close(self, group: Group) -> None:
        """Makes its results final, and forgets it."""
        if group.has_ended:
            return
        group.has_ended = True
        self._open.pop(group, None)
        self.unsent.pop(group, None)
        for batch_id in group.unanswered:
            del self.sent[batch_id][group]
            if not self.sent[batch_id]:
                del self.sent[batch_id]
        group.on_end()

    def shut_down(self) -> None:
        """Closes the open groups, and any that come later."""
        self._is_shut_down = True
        for group in list(self._open):
            self.close(group)
