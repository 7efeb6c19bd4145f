"""The client for asyncio."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterable, Mapping
from contextlib import suppress
from typing import Any, Self, overload

import redis.asyncio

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

PendingResult = Coroutine[Any, Any, Result]


async def recover(client: "redis.asyncio.Redis[Any]", error: Exception) -> None:
    """Prepares for the next try after a command has failed."""
    if pool := stale_pool(client, error):
        with suppress(redis.RedisError, OSError):
            await pool.disconnect(inuse_connections=False)
    await asyncio.sleep(PAUSE_S)


class AsyncClient(Operations[PendingResult]):
    """Like Client, for one event loop. `server` is a URL or a client of redis.asyncio.

    Cancelling a call stops its retries. What was already pushed may still take effect.
    """

    def __init__(self, server: "str | redis.asyncio.Redis[Any]" = "redis://127.0.0.1:6379", *,
                 prefix: str = "headcount", timeout_s: float = 30.0) -> None:
        self._owns_redis = isinstance(server, str)
        self._redis = (redis.asyncio.Redis.from_url(server, **url_options(server))
                       if isinstance(server, str) else checked(server))
        self._prefix = prefix
        self._timeout_s = timeout_s
        self._closed = asyncio.Event()
        self._calls = Calls(prefix)
        # Each of the two tasks runs only while it has work.
        self._pusher: asyncio.Task[None] | None = None
        self._popper: asyncio.Task[None] | None = None

    async def ask(self, request: Request) -> Result:
        return (await self.batch([request]))[0]

    async def batch(self, requests: Iterable[Request]) -> list[Result]:
        """Sends any number of requests. Each is decided on its own, and each event's in order."""
        if self._closed.is_set():
            raise RuntimeError("the client is closed")
        ended: asyncio.Future[None] = asyncio.Future()
        group = Group(requests, self._timeout_s, lambda: ended.set_result(None))
        try:
            for wait_s in retry_waits(self._timeout_s):
                self._calls.queue(group)
                self._start_tasks()
                if (await asyncio.wait([ended], timeout=wait_s))[0]:
                    break
        finally:
            self._calls.close(group)
        return group.results

    def cart(self, id: Name | None = None, lines: Iterable[Request] = (),
             state: CartState | None = None) -> Cart[PendingResult]:
        return Cart(self, id, lines, state)

    @overload
    def notices(self, after: str | None = None, *,
                follow: bool = True) -> "AsyncConsumer[Notice]": ...

    @overload
    def notices(self, *, group: str, follow: bool = True,
                claim_after_s: float = 60.0) -> "AsyncGroupConsumer": ...

    def notices(self, after: str | None = None, *, follow: bool = True, group: str | None = None,
                claim_after_s: float = 60.0) -> "AsyncConsumer[Notice] | AsyncGroupConsumer":
        """The notices after a saved position, or else from the oldest. The workers of a `group`
        share them, and take over one that is unacknowledged for `claim_after_s`."""
        key = f"{self._prefix}:notices"
        if group is None:
            return AsyncConsumer(self._redis, self._closed, follow, key, after, None)
        if after:
            raise ValueError("a group keeps its own position")
        return AsyncGroupConsumer(self._redis, self._closed, follow, key, group, claim_after_s)

    def changes(self, after: str | None = None, *, numbers: Mapping[str, int] | None = None,
                follow: bool = True) -> "AsyncConsumer[Change]":
        """The same for the feed. Changes up to their event's entry in `numbers` are skipped."""
        return AsyncConsumer(self._redis, self._closed, follow, f"{self._prefix}:changes", after,
                             numbers)

    async def aclose(self) -> None:
        """Leaves the open calls undecided, and ends the consumers."""
        self._closed.set()
        self._calls.shut_down()
        await asyncio.gather(*filter(None, [self._pusher, self._popper]))
        if self._owns_redis:
            await self._redis.connection_pool.disconnect()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _start_tasks(self) -> None:
        if self._calls.unsent and (not self._pusher or self._pusher.done()):
            self._pusher = asyncio.create_task(self._push_batches())
        if self._calls.sent and (not self._popper or self._popper.done()):
            self._popper = asyncio.create_task(self._pop_replies())

    async def _push_batches(self) -> None:
        while self._calls.unsent:
            batch_id, message = self._calls.next_batch()
            self._start_tasks()
            try:
                await self._redis.lpush(self._calls.requests_key, message)
            except Exception as error:  # A Cluster's errors, for one, are no RedisError.
                self._calls.push_failed(batch_id, error, may_have_run(error))
                await recover(self._redis, error)

    async def _pop_replies(self) -> None:
        while self._calls.sent:
            try:
                popped = await self._redis.brpop([self._calls.reply_key], BLOCK_S)
            except Exception as error:
                self._calls.pop_failed(error)
                self._start_tasks()
                await recover(self._redis, error)
                continue
            if popped:
                self._calls.receive(popped[1])
                self._start_tasks()


class AsyncConsumer(Stream[T]):
    """Like Consumer, for `async for`."""

    def __init__(self, client: "redis.asyncio.Redis[Any]", closed: asyncio.Event, follow: bool,
                 key: str, after: str | None, numbers: Mapping[str, int] | None) -> None:
        super().__init__(key, after, numbers)
        self._redis = client
        self._closed = closed
        self._follow = follow

    async def __aiter__(self) -> AsyncIterator[T | Gap]:
        self._is_waiting = False
        while not self._closed.is_set():
            try:
                if self._is_waiting:
                    await self._redis.xread({self._key: self.position}, 1, BLOCK_S * 1000)
                page = await self._redis.xrange(self._key, f"({self.position}", "+", PAGE_ENTRIES)
                earlier = None
                if count := self._look_back_count():
                    earlier = await self._redis.xrevrange(self._key, self.position, "-", count)
            except Exception as error:
                if self._closed.is_set():
                    return
                self._note_failure(error)
                await recover(self._redis, error)
                continue
            for item in self._take(page, earlier):
                yield item
            if not page and not self._follow:
                return


class AsyncGroupConsumer(Membership):
    """Like GroupConsumer, for `async for`."""

    def __init__(self, client: "redis.asyncio.Redis[Any]", closed: asyncio.Event, follow: bool,
                 key: str, group: str, claim_after_s: float) -> None:
        super().__init__(key, group, follow, claim_after_s)
        self._redis: Any = client
        self._closed = closed

    async def __aiter__(self) -> AsyncIterator[Notice | Gap]:
        while True:
            if self._has_lost_group():
                yield Gap(None)
            try:
                entry = await self._next()
            except Exception as error:
                if self._is_stopped or self._closed.is_set():
                    return
                if self._note_failure(error):
                    await recover(self._redis, error)
                continue
            if entry:
                yield entry[1]
                self._to_acknowledge = entry[0]
            elif self._is_stopped or self._closed.is_set() or not self._block_ms:
                return

    async def _next(self) -> tuple[str, Notice] | None:
        client, key, group, idle_ms = self._redis, self._key, self._group, self._claim_after_ms
        while True:
            if self._to_acknowledge:
                await client.xack(key, group, self._to_acknowledge)
                self._to_acknowledge = None
            if self._is_stopped or self._closed.is_set():
                return None
            if self._is_group_missing:
                # The Cluster client of redis-py 4 cannot find this command's node by itself.
                node = ({"target_nodes": client.get_node_from_key(key)}
                        if hasattr(client, "get_node_from_key") else {})
                await client.execute_command("XGROUP CREATE", key, group, "0", "MKSTREAM", **node)
                self._is_group_missing = False
            overdue = await client.xpending_range(key, group, "-", "+", 1, idle=idle_ms)
            self._note_read()
            if not overdue:
                return entry_of(await client.xreadgroup(group, WORKER, {key: ">"}, 1,
                                                        self._block_ms))
            id = overdue[0]["message_id"]
            claimed = await client.xclaim(key, group, WORKER, idle_ms, [id])
            if entry := entry_of(claimed):
                return entry
            # Redis 6.2 gives None for an erased entry, and leaves it pending. Later ones drop it.
            self._to_acknowledge = id if claimed else None
