"""The client for plain code, with or without threads."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, overload

import redis

from .calls import Calls, retry_waits
from .cart import Cart
from .cart_calls import CartState
from .connection import BLOCK_S, PAUSE_S, checked, may_have_run, stale_pool, url_options
from .consumer_group import WORKER, Membership, entry_of
from .group import Group
from .operations import Operations
from .protocol import Change, Name, Notice, Request
from .result import Result
from .stream import PAGE_ENTRIES, Gap, Stream, T


def recover(client: "redis.Redis[Any]", error: Exception, closed: threading.Event) -> None:
    """Prepares for the next try after a command has failed."""
    if pool := stale_pool(client, error):
        try:
            pool.disconnect(inuse_connections=False)
        except TypeError:  # An older BlockingConnectionPool can only drop them all.
            pool.disconnect()
    closed.wait(PAUSE_S)


class Client(Operations[Result]):
    """Make one and share it: calls from many threads travel together, over two connections.

    `server` is a Redis URL, or a client of redis-py, which then stays the caller's to close and
    needs a `socket_timeout` of a few seconds. A call is undecided after `timeout_s`.
    """

    def __init__(self, server: "str | redis.Redis[Any]" = "redis://127.0.0.1:6379", *,
                 prefix: str = "headcount", timeout_s: float = 30.0) -> None:
        self._owns_redis = isinstance(server, str)
        self._redis = (redis.Redis.from_url(server, **url_options(server))
                       if isinstance(server, str) else checked(server))
        self._prefix = prefix
        self._timeout_s = timeout_s
        self._closed = threading.Event()
        # By process id, because a forked child has none of its parent's threads.
        self._senders: dict[int, Sender] = {}

    def ask(self, request: Request) -> Result:
        return self.batch([request])[0]

    def batch(self, requests: Iterable[Request]) -> list[Result]:
        """Sends any number of requests. Each is decided on its own, and each event's in order."""
        if self._closed.is_set():
            raise RuntimeError("the client is closed")
        ended = threading.Event()
        group = Group(requests, self._timeout_s, ended.set)
        sender = self._sender()
        try:
            for wait_s in retry_waits(self._timeout_s):
                sender.queue(group)
                if ended.wait(wait_s):
                    break
        finally:
            sender.forget(group)
        return group.results

    def cart(self, id: Name | None = None, lines: Iterable[Request] = (),
             state: CartState | None = None) -> Cart[Result]:
        return Cart(self, id, lines, state)

    @overload
    def notices(self, after: str | None = None, *,
                follow: bool = True) -> "Consumer[Notice]": ...

    @overload
    def notices(self, *, group: str, follow: bool = True,
                claim_after_s: float = 60.0) -> "GroupConsumer": ...

    def notices(self, after: str | None = None, *, follow: bool = True, group: str | None = None,
                claim_after_s: float = 60.0) -> "Consumer[Notice] | GroupConsumer":
        """The notices after a saved position, or else from the oldest. The workers of a `group`
        share them, and take over one that is unacknowledged for `claim_after_s`."""
        key = f"{self._prefix}:notices"
        if group is None:
            return Consumer(self._redis, self._closed, follow, key, after, None)
        if after:
            raise ValueError("a group keeps its own position")
        return GroupConsumer(self._redis, self._closed, follow, key, group, claim_after_s)

    def changes(self, after: str | None = None, *, numbers: Mapping[str, int] | None = None,
                follow: bool = True) -> "Consumer[Change]":
        """The same for the feed. Changes up to their event's entry in `numbers` are skipped."""
        return Consumer(self._redis, self._closed, follow, f"{self._prefix}:changes", after,
                        numbers)

    def close(self) -> None:
        """Leaves the open calls undecided, and ends the consumers."""
        self._closed.set()
        self._sender().close()
        if self._owns_redis:
            self._redis.connection_pool.disconnect(inuse_connections=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _sender(self) -> "Sender":
        pid = os.getpid()
        return (self._senders.get(pid)
                or self._senders.setdefault(pid, Sender(self._redis, self._prefix)))


class Sender:
    """One thread pushes whatever has gathered during its last push, and one pops the replies."""

    def __init__(self, client: "redis.Redis[Any]", prefix: str) -> None:
        self._redis = client
        self._calls = Calls(prefix)
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._threads: list[threading.Thread] = []

    def queue(self, group: Group) -> None:
        with self._changed:
            self._calls.queue(group)
            if not self._threads and not self._closed.is_set():
                for work in self._push_batches, self._pop_replies:
                    self._threads.append(threading.Thread(target=work, daemon=True))
                    self._threads[-1].start()
            self._changed.notify_all()

    def forget(self, group: Group) -> None:
        with self._changed:
            self._calls.close(group)

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._calls.shut_down()
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _push_batches(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._calls.unsent or self._closed.is_set())
                if self._closed.is_set():
                    return
                batch_id, message = self._calls.next_batch()
                self._changed.notify_all()
            try:
                self._redis.lpush(self._calls.requests_key, message)
            except Exception as error:  # A Cluster's errors, for one, are no RedisError.
                with self._changed:
                    self._calls.push_failed(batch_id, error, may_have_run(error))
                recover(self._redis, error, self._closed)

    def _pop_replies(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._calls.sent or self._closed.is_set())
                if self._closed.is_set():
                    return
            try:
                popped = self._redis.brpop([self._calls.reply_key], BLOCK_S)
            except Exception as error:
                with self._changed:
                    self._calls.pop_failed(error)
                    self._changed.notify_all()
                recover(self._redis, error, self._closed)
                continue
            if popped:
                with self._changed:
                    self._calls.receive(popped[1])
                    self._changed.notify_all()


class Consumer(Stream[T]):
    """Gives each entry once, and a Gap where some were missed. Unless `follow`, it ends when it
    has caught up. Save `position` once an entry is dealt with."""

    def __init__(self, client: "redis.Redis[Any]", closed: threading.Event, follow: bool, key: str,
                 after: str | None, numbers: Mapping[str, int] | None) -> None:
        super().__init__(key, after, numbers)
        self._redis = client
        self._closed = closed
        self._follow = follow

    def __iter__(self) -> Iterator[T | Gap]:
        self._is_waiting = False
        while not self._closed.is_set():
            try:
                if self._is_waiting:
                    self._redis.xread({self._key: self.position}, 1, BLOCK_S * 1000)
                page = self._redis.xrange(self._key, f"({self.position}", "+", PAGE_ENTRIES)
                earlier = None
                if count := self._look_back_count():
                    earlier = self._redis.xrevrange(self._key, self.position, "-", count)
            except Exception as error:
                self._note_failure(error)
                recover(self._redis, error, self._closed)
                continue
            yield from self._take(page, earlier)
            if not page and not self._follow:
                return


class GroupConsumer(Membership):
    """One worker of a group. A notice is acknowledged when the loop asks for the next."""

    def __init__(self, client: "redis.Redis[Any]", closed: threading.Event, follow: bool,
                 key: str, group: str, claim_after_s: float) -> None:
        super().__init__(key, group, follow, claim_after_s)
        self._redis: Any = client
        self._closed = closed

    def __iter__(self) -> Iterator[Notice | Gap]:
        while True:
            if self._has_lost_group():
                yield Gap(None)
            try:
                entry = self._next()
            except Exception as error:
                if self._is_stopped or self._closed.is_set():
                    return
                if self._note_failure(error):
                    recover(self._redis, error, self._closed)
                continue
            if entry:
                yield entry[1]
                self._to_acknowledge = entry[0]
            elif self._is_stopped or self._closed.is_set() or not self._block_ms:
                return

    def _next(self) -> tuple[str, Notice] | None:
        client, key, group, idle_ms = self._redis, self._key, self._group, self._claim_after_ms
        while True:
            if self._to_acknowledge:
                client.xack(key, group, self._to_acknowledge)
                self._to_acknowledge = None
            if self._is_stopped or self._closed.is_set():
                return None
            if self._is_group_missing:
                client.xgroup_create(key, group, "0", mkstream=True)
                self._is_group_missing = False
            overdue = client.xpending_range(key, group, "-", "+", 1, idle=idle_ms)
            self._note_read()
            if not overdue:
                return entry_of(client.xreadgroup(group, WORKER, {key: ">"}, 1,
                                                  self._block_ms))
            id = overdue[0]["message_id"]
            claimed = client.xclaim(key, group, WORKER, idle_ms, [id])
            if entry := entry_of(claimed):
                return entry
            # Redis 6.2 gives None for an erased entry, and leaves it pending. Later ones drop it.
            self._to_acknowledge = id if claimed else None
