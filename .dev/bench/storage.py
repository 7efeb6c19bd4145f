"""Rounds about stored rows: a table past the buffer pool, the migration, and what things take."""

import time
from typing import Callable

from harness import Site, wait_until
from harness.old_schemas import add_histories, add_registrations, install_schema

from .batches import with_ordered_ids
from .figures import Figure, Timing
from .generator import burst
from .rush import Rush, Shape, check_rows, require
from .scaling import EVENT, all_at_once, newcomers
from .stage import Stage, running_binary
from .throughput import (arrange, burst_round, check_in_order, event_name, ids_of, requests_of,
                         set_limits)

SMALL_POOL = "--innodb-buffer-pool-size=128M"


class LargeTable:
    """A site whose event has many rows, for one build of headcount."""

    def __init__(self, stage: Stage, site: Site, binary: str, rows: int) -> None:
        self.stage, self.site, self.binary, self.rows = stage, site, binary, rows
        with running_binary(binary):
            site.migrate()
        add_registrations(site, event_name(1), rows, random_names=True)
        site.query("ANALYZE TABLE headcount_registrations")

    def add(self, rush: Rush) -> Timing:
        site = self.site
        site.producer.redis.flushall()
        with running_binary(self.binary), site.start():
            set_limits(site, rush, already_taken=self.rows)
            result = self.stage.generator.run(burst(site, requests_of(rush)))
        check_in_order(result, ids_of(rush), rush.statuses)
        event_id = site.value("SELECT id FROM headcount_events")
        check_rows(site, "(SELECT name AS registration, user_key AS user FROM "
                   f"headcount_registrations WHERE event_id = {event_id} AND seq > {self.rows}) "
                   "AS added", rush.asks)
        self.rows += len(rush.asks)
        return result.timing


def small_pool(stage: Stage, binaries: tuple[str, str], rows: int,
               size: int) -> tuple[list[Figure], int]:
    """Times four bursts: the first build's on a large table with ordered ids and with random ones,
    the second's with ordered ids, and the first's on an empty table. Also gives how often a daemon
    of the first warned, at the least. The tables are filled with the full pool."""
    def draw() -> Rush:
        return Shape(late_share=0).draw(size)

    with stage.empty_site() as first, Site(stage.database, stage.redis, "neighbour") as second:
        ours, theirs = (LargeTable(stage, site, binary, rows)
                        for site, binary in zip((first, second), binaries))
        with stage.restarted_with(SMALL_POOL):
            figures = stage.take_turns(lambda: ours.add(with_ordered_ids(draw())),
                                       lambda: ours.add(draw()),
                                       lambda: theirs.add(with_ordered_ids(draw())),
                                       lambda: burst_round(stage, draw()))
        return figures, min(len(daemon.log_lines("warning: .*innodb_buffer_pool_size"))
                            for daemon in first.daemons)


def migration_s(stage: Stage, version: int, rows: int) -> float:
    with stage.empty_site() as site:
        install_schema(site, version)
        add_registrations(site, EVENT, rows, random_names=True)
        add_histories(site, version, rows // 10)
        started_s = time.monotonic()
        site.migrate()
        elapsed_s = time.monotonic() - started_s
        require(site.value("SELECT COUNT(*) FROM headcount_roster"), rows, "migrated rows")
        return elapsed_s


def table_bytes(site: Site, table: str) -> int:
    site.query(f"ANALYZE TABLE {table}")
    return int(site.value("SELECT data_length + index_length FROM information_schema.tables "
                          "WHERE table_schema = DATABASE() AND table_name = %s", table))


def entry_bytes(site: Site, name: str, count: int) -> float:
    redis, stream = site.producer.redis, site.producer.key(name)
    wait_until(lambda: int(redis.xlen(stream)) >= count, f"the stream {name}")
    return int(redis.memory_usage(stream, samples=0)) / int(redis.xlen(stream))


def redis_growth(site: Site, action: Callable[[], object]) -> int:
    redis = site.producer.redis
    before = redis.info("memory")["used_memory_dataset"]
    action()
    site.producer.wait_drained()
    return int(redis.info("memory")["used_memory_dataset"] - before)


def sizes(stage: Stage, count: int) -> dict[str, float]:
    """The bytes that one of each thing takes, by where it is kept."""
    with stage.running_site() as site:
        arrange(site, [{"op": "set_event", "event": EVENT, "capacity": count}])
        replies = redis_growth(site, lambda: site.producer.push_many(newcomers(count)))
        all_at_once(stage, site, newcomers(count), "full")
        found = {"registration, in the database": table_bytes(site, "headcount_registrations"),
                 "refusal, in the database": table_bytes(site, "headcount_requests"),
                 "unread reply, in Redis": replies}
    with stage.running_site(feed_enabled=True) as site:
        arrange(site, [{"op": "set_event", "event": EVENT, "capacity": 0, "waitlist": True}])
        all_at_once(stage, site, newcomers(count), "waiting")
        arrange(site, [{"op": "restock", "event": EVENT, "quantity": count}])
        return {thing: total / count for thing, total in found.items()} | {
            "notice, in Redis": entry_bytes(site, "notices", count),
            "change, in Redis": entry_bytes(site, "changes", 2 * count)}
