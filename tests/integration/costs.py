"""Measuring work without a timer, and filling an event faster than requests could."""

from collections import namedtuple
from pathlib import Path

import pytest

from contract import LONG_WORK_S
from faults.daemons import peak_memory_mib
from harness import unique, wait_until

FEW_ROWS = 300
MEMORY_CAP_MIB = 64
# What the sanitizers add to a daemon that `start_capped` started.
SANITIZERS_MIB = 64

# The rows are those that the database read, and the bytes went to it or came from it.
Cost = namedtuple("Cost", "commits rows bytes")


def sizes(small, full):
    return [small, pytest.param(full, marks=pytest.mark.slow)]


def rows_read(site, action):
    # MySQL counts the status table's own rows as handler reads. MariaDB has no count for InnoDB.
    counters = "Handler_read%" if site.database.is_mariadb else "Innodb_rows_read"

    def total():
        return sum(site.database.status(counters).values())

    before = total()
    action()
    return total() - before


def wait_until_settled(site, timeout_s):
    """Until no event is due, no notice is undelivered, and no deleted event is being cleared."""
    wait_until(lambda: not site.value("""
        SELECT EXISTS (SELECT 1 FROM headcount_events FORCE INDEX (by_due)
                       WHERE due_ms <= UNIX_TIMESTAMP() * 1000)
            OR EXISTS (SELECT 1 FROM headcount_outbox)
            OR EXISTS (SELECT 1 FROM headcount_deleted_events FORCE INDEX (by_stage)
                       WHERE stage IS NOT NULL)"""), "the daemon's own work", timeout_s)


def cost_of(site, action):
    """What the action costs, with the work that it leaves to the daemon."""
    def settled_action():
        action()
        wait_until_settled(site, LONG_WORK_S)

    def commits_and_bytes():
        return [sum(site.database.status(name).values()) for name in ("Com_commit", "Bytes_%")]

    commits, bytes = commits_and_bytes()
    rows = rows_read(site, settled_action)
    commits_after, bytes_after = commits_and_bytes()
    return Cost(commits_after - commits, rows, bytes_after - bytes)


def ask_in_batches(producer, requests):
    """As `ask_many`, in messages of 1,000. The requests of one message arrive together."""
    requests = [{"id": unique("r")} | request for request in requests]
    replies = []
    for start in range(0, len(requests), 1000):
        message = {"op": "batch", "requests": requests[start:start + 1000]}
        replies += producer.ask_many([message], LONG_WORK_S)[0]["replies"]
    return replies


def make_holds_due(site, stem):
    """Moves the holds of the events whose names start with `stem` back by a day."""
    for table, column in ("registrations", "expires_ms"), ("timers", "due_ms"):
        site.query(f"UPDATE headcount_events e JOIN headcount_{table} t ON t.event_id = e.id "
                   f"SET t.{column} = t.{column} - 86400000 WHERE e.name LIKE %s", f"{stem}%")
    site.query("UPDATE headcount_events SET next_timer_ms = next_timer_ms - 86400000, "
               "due_ms = due_ms - 86400000 WHERE name LIKE %s", f"{stem}%")


def assert_cheap(site, most_rows=FEW_ROWS, **actions):
    costs = {name: rows_read(site, action) for name, action in actions.items()}
    assert max(costs.values()) < most_rows, costs


def assert_small(daemon):
    is_sanitized = "libasan" in Path(f"/proc/{daemon.pid}/maps").read_text()
    peak_mib = peak_memory_mib(daemon)
    print(f"peak memory: {peak_mib:.0f} MiB")
    assert peak_mib < MEMORY_CAP_MIB + SANITIZERS_MIB * is_sanitized


def insert_rows(site, table, event, count, **columns):
    """Each column is SQL in terms of `n`, which counts from 1."""
    digit = "(" + " UNION ALL ".join(f"SELECT {d} AS d" for d in range(10)) + ")"
    places = range(len(str(count - 1)))
    numbers = "SELECT 1 + {} AS n FROM {}".format(
        " + ".join(f"{10**p} * t{p}.d" for p in places), ", ".join(f"{digit} t{p}" for p in places))
    event_id = site.value("SELECT id FROM headcount_events WHERE name = %s", event.name)
    site.query(f"INSERT INTO headcount_{table} (event_id, {', '.join(columns)}) "
               f"SELECT {event_id}, {', '.join(map(str, columns.values()))} "
               f"FROM ({numbers}) numbers WHERE n <= {count} ORDER BY n")


def set_tallies(site, event, **tallies):
    assignments = "".join(f"{name} = {value}, " for name, value in tallies.items())
    site.query(f"UPDATE headcount_events SET {assignments}version = version + 1 WHERE name = %s",
               event.name)


def fill(site, event, count, state="confirmed", **columns):
    """Gives an empty event the registrations r1, r2 and so on, of the users u1, u2 and so on."""
    insert_rows(site, "registrations", event, count, **{
        "seq": "n", "name": "CONCAT('r', n)", "fingerprint": "n", "state": f"'{state}'",
        "created_ms": 0, "user_key": "CONCAT('u', n)"} | columns)
    tally = {} if state == "cancelled" else {state: count * columns.get("quantity", 1)}
    set_tallies(site, event, last_seq=count, **tally)
