"""The client for plain code, with or without threads."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import redis

from .calls import Calls, retry_waits
from .cart import Cart
from .cart_calls import CartState
from .connection import BLOCK_S, PAUSE_S, may_have_run, stale_pool, url_options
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
                       if isinstance(server, str) else server)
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

    def notices(self, after: str | None = None, *, follow: bool = True) -> "Consumer[Notice]":
        """The notices after a saved position, or else from the oldest."""
        return Consumer(self._redis, self._closed, follow, f"{self._prefix}:notices", after, None)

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
