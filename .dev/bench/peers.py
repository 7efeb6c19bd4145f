"""The other ways to do the job, each at the number of clients that suits it best."""

import random
import time
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Iterator, Optional, Sequence

from harness import Site

from .figures import Contender, Timing
from .generator import commands, transactions
from .rush import (MAX_PER_USER, OPTIONS, Ask, Rush, Shape, WrongResult, check_grants, check_rows,
                   require)
from .stage import Stage

SOURCES = Path(__file__).with_name("peer_sources")
SWEEP_SHARE = 0.4


class Peer(ABC):
    name: str
    requests: int  # In a round. Fewer than headcount's flatter a peer: its indexes stay small.
    client_counts: Sequence[int] = (8, 16, 32, 64)
    rival = True

    @abstractmethod
    def play(self, stage: Stage, site: Site, rush: Rush, clients: int) -> Timing:
        """Sets up, runs and checks one round."""

    def round(self, stage: Stage, shape: Shape, clients: int, size: int) -> Timing:
        with stage.empty_site() as site:
            try:
                return self.play(stage, site, shape.draw(size), clients)
            except WrongResult as error:
                raise WrongResult(f"{self.name}, {clients} clients: {error}") from error

    def at(self, stage: Stage, shape: Shape, clients: int, size: Optional[int] = None) -> Contender:
        requests = size or stage.size(self.requests)
        return Contender(self.name, lambda: self.round(stage, shape, clients, requests), clients,
                         self.rival)

    def best_client_count(self, stage: Stage, shape: Shape) -> int:
        if len(self.client_counts) == 1:
            return self.client_counts[0]
        size = stage.size(int(self.requests * SWEEP_SHARE))
        sweep = stage.take_turns(*(self.at(stage, shape, count, size).play
                                   for count in self.client_counts))
        return max(zip((figure.rate for figure in sweep), self.client_counts))[1]


class SqlPeer(Peer):
    sources: Sequence[str] = ()

    def may_stay_unsold(self, places: int) -> int:
        return 0

    def check_grants(self, rush: Rush, statuses: Sequence[str]) -> list[Ask]:
        return check_grants(rush, statuses, self.may_stay_unsold(sum(rush.capacities.values())))

    def initial_rows(self, rush: Rush) -> dict[str, list[tuple[int, ...]]]:
        """By table."""
        events = rush.capacities.items()
        return {"events": [(event, capacity, 0) for event, capacity in events],
                "options": [(event, option, capacity, 0) for event, capacity in events
                            for option in OPTIONS if rush.limited]}

    def set_up(self, site: Site, rush: Rush) -> None:
        with site.database.connect(site.name) as connection, connection.cursor() as cursor:
            for source in "tables.sql", *self.sources:
                for statement in (SOURCES / source).read_text().split("\n\n"):
                    cursor.execute(statement)
            for table, rows in self.initial_rows(rush).items():
                if rows:
                    cursor.execute(f"INSERT INTO {table} VALUES {', '.join(map(str, rows))}")


class RegisteringPeer(SqlPeer):
    """One that takes one place for each request."""

    @abstractmethod
    def statements(self, rush: Rush, ask: Ask) -> list[str]:
        """One request's round trips."""

    def warm_up(self, rush: Rush) -> str:
        """A connection compiles a procedure on its first call: here, for a missing event."""
        return self.statements(rush, Ask("warm-up", 0, "nobody"))[0]

    def play(self, stage: Stage, site: Site, rush: Rush, clients: int) -> Timing:
        self.set_up(site, rush)
        script = (self.statements(rush, ask) for ask in rush.asks)
        result = stage.generator.run(transactions(site, script, clients, self.warm_up(rush)))
        check_rows(site, "registrations", self.check_grants(rush, result.replies))
        return result.timing


def call(rush: Rush, ask: Ask, *more: int) -> str:
    """A tuple of numbers and plain names prints as SQL."""
    procedure, limits = "register", []
    if rush.limited:
        procedure, limits = "register_limited", [*OPTIONS, MAX_PER_USER]
    return f"CALL {procedure}{(ask.event, ask.id, ask.user, *limits, *more)}"


class Textbook(RegisteringPeer):
    """Lock, count, insert and commit, from the client. All the counting is one statement."""

    name = "Textbook transaction"
    requests = 1_000
    client_counts = (2, 8, 32)

    def statements(self, rush: Rush, ask: Ask) -> list[str]:
        rows = f"FROM registrations WHERE event = {ask.event}"
        if rush.limited:
            no_room = " OR ".join(
                f"SUM({option} IN (option_a, option_b)) >= "
                f"(SELECT capacity FROM options WHERE event = {ask.event} AND id = {option})"
                for option in OPTIONS)
            decide = (f"SELECT CASE WHEN SUM(user = '{ask.user}') >= {MAX_PER_USER} "
                      f"THEN 'user_limit' WHEN COUNT(*) >= @capacity OR {no_room} THEN 'full' END")
        else:
            decide = "SELECT IF(COUNT(*) >= @capacity, 'full', NULL)"
        options = "{}, {}".format(*OPTIONS) if rush.limited else "NULL, NULL"
        return [f"SELECT capacity INTO @capacity FROM events WHERE id = {ask.event} FOR UPDATE",
                f"{decide} {rows}",
                "INSERT INTO registrations (event, registration, user, option_a, option_b) "
                f"VALUES ({ask.event}, '{ask.id}', '{ask.user}', {options})",
                "COMMIT"]


class CounterProcedure(RegisteringPeer):
    name = "Counter procedure"
    requests = 10_000
    sources = ("counter.sql",)

    def statements(self, rush: Rush, ask: Ask) -> list[str]:
        return [call(rush, ask)]


class SkipLocked(RegisteringPeer):
    name = "Row per place, SKIP LOCKED"
    requests = 10_000
    client_counts = (16, 32, 64, 128)
    sources = ("skip_locked.sql",)

    def may_stay_unsold(self, places: int) -> int:
        """A search that runs off the end of one pool briefly locks a row of the next. If that is
        its last place, a caller skips it and is told "full". In a trial run's tiny pools, nearly
        every place is a last one."""
        return max(places // 100, 10)

    def initial_rows(self, rush: Rush) -> dict[str, list[tuple[int, ...]]]:
        pools = (0, *OPTIONS) if rush.limited else (0,)
        return {"places": [(event, pool, number) for event, capacity in rush.capacities.items()
                           for pool in pools for number in range(capacity)]}

    def statements(self, rush: Rush, ask: Ask) -> list[str]:
        return [call(rush, ask, random.randint(0, rush.capacities.get(ask.event, 0)))]


class Ceiling(Peer):
    """The rows that the daemon writes, in its table, in large transactions."""

    name = "Ceiling: bulk insert, no decisions"
    requests = 50_000
    client_counts: Sequence[int] = (2, 4)
    rival = False
    ROWS_PER_TRANSACTION = 2_000

    def inserts(self, asks: Sequence[Ask]) -> Iterator[list[str]]:
        now_ms = time.time_ns() // 1_000_000
        rows = [f"({ask.event},{seq},'{ask.id}',{random.getrandbits(63)},{now_ms},'{ask.user}')"
                for seq, ask in enumerate(asks, 1)]
        for first in range(0, len(rows), self.ROWS_PER_TRANSACTION):
            yield ["INSERT INTO headcount_registrations (event_id, seq, name, fingerprint, "
                   "created_ms, user_key) VALUES "
                   + ",".join(rows[first:first + self.ROWS_PER_TRANSACTION]), "COMMIT"]

    def play(self, stage: Stage, site: Site, rush: Rush, clients: int) -> Timing:
        site.migrate()
        timing = stage.generator.run(transactions(site, self.inserts(rush.asks), clients)).timing
        check_rows(site, "(SELECT name AS registration, user_key AS user "
                         "FROM headcount_registrations) AS inserted", rush.asks)
        return replace(timing, requests=len(rush.asks))


class RedisCounter(Peer):
    name = "Redis-only Lua counter (keeps nothing in SQL)"
    requests = 50_000
    client_counts = (128,)
    rival = False

    def play(self, stage: Stage, site: Site, rush: Rush, clients: int) -> Timing:
        redis = site.producer.redis
        [capacity] = rush.capacities.values()
        redis.set("free", capacity)
        digest = redis.script_load((SOURCES / "counter.lua").read_text())
        script = (["EVALSHA", digest, "3", "free", "granted", f"user:{ask.user}", ask.id, ask.user]
                  for ask in rush.asks)
        result = stage.generator.run(commands(site, script, clients))
        granted = check_grants(rush, result.replies)
        require(redis.hgetall("granted"), {ask.id: ask.user for ask in granted}, "stored grants")
        return result.timing


PROCEDURES = (CounterProcedure(), SkipLocked())
RIVALS = (Textbook(), *PROCEDURES)
