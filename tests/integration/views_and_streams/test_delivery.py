"""Notices and changes, from their tables to their streams. The tests insert the rows."""

import json

import pytest

from faults.daemons import crash_and_restart
from faults.proxy import Fault, Proxy
from faults.sites import PERSISTENT_REDIS, site_on
from faults.wire import mentions
from harness import RedisServer, wait_until


def insert(site, sql, rows):
    with site.database.connect(site.name, autocommit=False) as connection:
        connection.cursor().executemany(sql, rows)
        connection.commit()


def add_notices(site, events, count, filler=""):
    insert(site, "INSERT INTO headcount_outbox (queue, event_id, number, notice)"
                 " VALUES (%s, %s, %s, %s)",
           [(site.prefix, event, n, json.dumps([event, n, filler]))
            for event in events for n in range(1, count + 1)])


def feed_row(numbers):
    return "".join(json.dumps({"number": n, "event": "é'\n"}) + "\n" for n in numbers)


def add_changes(site, numbers, per_row=100, queue=None):
    insert(site, "INSERT INTO headcount_feed (queue, entries) VALUES (%s, %s)",
           [(queue or site.prefix, feed_row(numbers[start:start + per_row]))
            for start in range(0, len(numbers), per_row)])


def delivered(site, stream, table):
    """Waits until the table is empty, and gives the stream's entries."""
    wait_until(lambda: not site.query(f"SELECT 1 FROM {table} WHERE queue = %s LIMIT 1",
                                      site.prefix), f"{table} to drain")
    entries = site.producer.redis.xrange(site.producer.key(stream))
    assert all(list(fields) == ["json"] for _, fields in entries)
    return [json.loads(fields["json"]) for _, fields in entries]


def changes(site):
    return [entry["number"] for entry in delivered(site, "changes", "headcount_feed")]


@pytest.mark.slow
@pytest.mark.parametrize("events, count, filler, start_within", [
    (2, 8_000, "", 4_000), (40, 400, "", 4_000), (3, 300, "x" * 10_000, 200),
    (240, 1_000, "", 4_000), (4_500, 3, "", 8_000)], ids=lambda value: str(value)[:5])
def test_the_notices_of_each_event_start_before_a_backlog_has_drained(
        site, events, count, filler, start_within):
    add_notices(site, range(1, events + 1), count, filler)
    add_notices(site, [events + 1], 1)
    reads = site.database.status("Handler_read_next")["Handler_read_next"]
    site.start()
    notices = delivered(site, "notices", "headcount_outbox")
    numbers = {}
    for event, number, _ in notices:
        numbers.setdefault(event, []).append(number)
    assert len({event for event, _, _ in notices[:start_within + 1]}) == events + 1
    assert list(numbers.values()) == [list(range(1, count + 1))] * events + [[1]]
    reads = site.database.status("Handler_read_next")["Handler_read_next"] - reads
    assert reads < 6 * len(notices) + 10_000


def test_changes_are_delivered_once_and_in_order_to_their_own_queue(site):
    add_changes(site, [0], queue="another")
    add_changes(site, range(1, 1_501), per_row=1)
    site.start(feed_enabled=True)
    add_changes(site, range(1_501, 30_001), per_row=3_000)
    assert changes(site) == list(range(1, 30_001))
    assert site.value("SELECT COUNT(*) FROM headcount_feed") == 1


def test_a_row_that_commits_after_a_later_one_is_not_lost(site):
    site.start(feed_enabled=True)
    with site.database.connect(site.name, autocommit=False) as slow:
        add_changes(site, [1])
        slow.cursor().execute("INSERT INTO headcount_feed (queue, entries) VALUES (%s, %s)",
                              (site.prefix, feed_row([2])))
        add_changes(site, [3])
        assert changes(site) == [1, 3]
        slow.commit()
    assert changes(site) == [1, 3, 2]


def test_the_stream_keeps_the_newest_changes(site):
    site.start(feed_enabled=True, feed_max_entries=150)
    add_changes(site, range(1, 1_001))
    assert changes(site) == list(range(851, 1_001))


def test_what_was_committed_is_delivered_after_the_feed_is_turned_off(site):
    add_changes(site, range(1, 4))
    site.start()
    assert changes(site) == [1, 2, 3]


def test_changes_wait_while_their_key_has_the_wrong_type(site):
    client, key = site.producer.redis, site.producer.key("changes")
    client.set(key, "not a stream")
    daemon = site.start(feed_enabled=True)
    add_changes(site, range(1, 301))
    daemon.wait_for_log("error: redis: changes wait in the database: WRONGTYPE")
    assert site.producer.ask(op="get_event", event="conf")["status"] == "unknown_event"
    client.delete(key)
    assert changes(site) == list(range(1, 301))
    assert len(daemon.log_lines("error: ")) == 1


def test_a_crash_before_delivered_changes_are_deleted_repeats_them(site):
    with Proxy(site.database) as proxy:
        daemon = site.start(feed_enabled=True, **proxy.settings)
        trap = proxy.spoil(Fault.STALL, mentions("DELETE t FROM headcount_feed"))
        add_changes(site, range(1, 4))
        trap.wait()
        crash_and_restart(site, daemon)
    assert changes(site) == [1, 2, 3, 1, 2, 3]


def test_changes_outlast_a_restart_of_redis(database):
    with site_on(database, RedisServer(PERSISTENT_REDIS)) as site:
        site.start(feed_enabled=True)
        site.redis.stop()
        add_changes(site, range(1, 301))
        site.redis.start()
        assert changes(site) == list(range(1, 301))


def test_old_owners_and_cleared_events_are_forgotten(site):
    site.query("INSERT INTO headcount_notice_owners VALUES (1, 7, 'old', 0, 1),"
               " (1, 7, 'kept', 0, NULL), (1, 7, 'recent', 0, 1e15)")
    site.query("INSERT INTO headcount_deleted_events (event_id, name, request_id, forget_ms, stage)"
               " VALUES (1, 'old', 'r', 1, NULL), (2, 'recent', 'r', 1e15, NULL)")

    def names():
        return [row["name"] for row in site.query(
            "SELECT registration AS name FROM headcount_notice_owners UNION ALL"
            " SELECT name FROM headcount_deleted_events ORDER BY name")]

    site.start()
    wait_until(lambda: "old" not in names(), "the pruning")
    assert names() == ["kept", "recent", "recent"]
