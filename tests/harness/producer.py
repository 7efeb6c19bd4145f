"""A producer: it knows the protocol's Redis keys and nothing else about the daemon."""

import json
import uuid
from typing import Any, Iterable, Optional, Sequence, Union

import redis

from .waiting import PATIENCE_S, wait_until

Json = dict[str, Any]
Message = Union[Json, str, bytes]

CHUNK = 5_000


def unique(stem: str = "") -> str:
    """A name that no other test uses. It is also a plain SQL identifier."""
    return f"{stem or 'x'}_{uuid.uuid4().hex[:16]}"


class Producer:
    def __init__(self, client: "redis.Redis[Any]", prefix: str) -> None:
        self.redis = client
        self.prefix = prefix

    def key(self, name: str) -> str:
        return f"{self.prefix}:{name}"

    def push(self, *messages: Message) -> None:
        self.push_many(messages)

    def push_many(self, messages: Iterable[Message]) -> None:
        """Pushes in order, text and bytes as they are. Up to CHUNK arrive at the same instant."""
        encoded = [json.dumps(m) if isinstance(m, dict) else m for m in messages]
        for start in range(0, len(encoded), CHUNK):
            self.redis.lpush(self.key("requests"), *encoded[start:start + CHUNK])

    def try_reply(self, id: object, timeout_s: float) -> Optional[Json]:
        """Takes the oldest reply on the list PREFIX:reply:`id`, or gives None after silence."""
        popped = self.redis.brpop([self.key(f"reply:{id}")], timeout_s)
        return json.loads(popped[1]) if popped else None

    def reply(self, id: object, timeout_s: float = PATIENCE_S) -> Json:
        reply = self.try_reply(id, timeout_s)
        if reply is None:
            raise TimeoutError(f"no reply to {id!r} in {timeout_s:g} s")
        return reply

    def replies(self, ids: Sequence[object], timeout_s: float = PATIENCE_S) -> list[Json]:
        """Takes one reply for each id. An id that is listed twice gets its two in order."""
        if len(set(ids)) < len(ids):
            return [self.reply(id, timeout_s) for id in ids]
        replies = []
        for start in range(0, len(ids), CHUNK):
            *others, last = ids[start:start + CHUNK]
            # Once the last is answered most others are, and one round trip takes them all.
            last_reply = self.reply(last, timeout_s)
            pipeline = self.redis.pipeline(transaction=False)
            for id in others:
                pipeline.rpop(self.key(f"reply:{id}"))
            for id, text in zip(others, pipeline.execute()):
                replies.append(json.loads(text) if text else self.reply(id, timeout_s))
            replies.append(last_reply)
        return replies

    def ask_many(self, requests: Iterable[Json], timeout_s: float = PATIENCE_S) -> list[Json]:
        """Pushes a burst, making up the ids that are missing, and gives its replies in order."""
        burst = [{"id": unique("r")} | request for request in requests]
        self.push_many(burst)
        return self.replies([request["id"] for request in burst], timeout_s)

    def ask(self, request: Optional[Json] = None, /, **fields: Any) -> Json:
        return self.ask_many([(request or {}) | fields])[0]

    def new_event(self, **settings: Any) -> str:
        """Creates an event with a name of its own, and returns the name."""
        reply = self.ask({"op": "set_event", "event": unique("event")} | settings)
        assert reply["status"] == "ok", reply
        return str(reply["event"])

    def notices(self, event: Optional[str] = None) -> list[Json]:
        """All that are in the stream, oldest first, with any repeats."""
        entries = self.redis.xrange(self.key("notices"))
        notices = [json.loads(fields["json"]) for _, fields in entries]
        return [notice for notice in notices if event in (None, notice["event"])]

    def wait_for_notices(self, event: Optional[str], count: int) -> list[Json]:
        """Waits for at least `count` distinct notices, and returns all without repeats."""
        def enough() -> list[Json]:
            distinct = {notice["notice"]: notice for notice in self.notices(event)}
            return list(distinct.values()) if len(distinct) >= count else []

        return wait_until(enough, f"{count} notices")

    def rejected(self) -> list[Json]:
        return [json.loads(entry) for entry in self.redis.lrange(self.key("rejected"), 0, -1)]

    def backlog(self) -> int:
        """Requests that are queued or in flight."""
        key = self.key("inflight")
        queued, in_flight, entries = (self.redis.pipeline().llen(self.key("requests"))
                                      .hget(key, "count").hlen(key).execute())
        # Versions 1 and 2 have an entry for each message, and no count.
        return int(queued) + int(in_flight or entries)

    def wait_drained(self, timeout_s: float = PATIENCE_S) -> None:
        wait_until(lambda: self.backlog() == 0, "the queue to drain", timeout_s)
