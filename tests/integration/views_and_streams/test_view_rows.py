"""What the views make of rows that are written by hand, so that no daemon tidies up first."""

import json
import re

import pytest

from costs import rows_read
from harness import Database, Site

PAST_MS, FUTURE_MS = 1_000_000_000_000, 9_000_000_000_000
VIEWS = ["roster", "availability", "event_list", "option_list", "line", "check_ins", "code_list",
         "seat_list", "supply", "counts"]
ODD = 'a/"\\\u00e4\U0001f600'


def insert(site, table, columns, *rows):
    with site.database.connect(site.name) as connection:
        connection.cursor().executemany(
            f"INSERT INTO headcount_{table} ({columns}) "
            f"VALUES ({', '.join(['%s'] * len(rows[0]))})", rows)


def add_event(site, n, copies):
    """An event with every kind of row, and with `copies` more rows in each table."""
    more = range(100, 100 + copies)
    insert(site, "events", "id, name, capacity, confirmed, held, held_codes, next_timer_ms, "
           "next_code_timer_ms", (n, f"e{n}", 20, 2, 4, 3, PAST_MS, PAST_MS))
    insert(site, "options", "event_id, name, capacity, confirmed, held",
           (n, ODD, 5, 1, 2), (n, ODD.upper(), None, 0, 1), *[(n, str(i), 1, 0, 0) for i in more])
    options = json.dumps([ODD], ensure_ascii=False)
    insert(site, "registrations", "event_id, seq, name, state, options, expires_ms, codes, "
           "redeemed, created_ms",
           (n, 1, "sold", "confirmed", options, PAST_MS, "1", 1, 0),
           (n, 2, "live", "held", options, FUTURE_MS, "2", None, 0),
           (n, 3, "over", "held", options, PAST_MS, "3", None, 0),
           (n, 4, "over too", "held", None, PAST_MS, "4", None, 0),
           (n, 5, "waiter", "waiting", None, None, None, None, 0),
           (n, 6, "entry", "entered", None, None, None, None, 0),
           *[(n, i, str(i), "waiting", None, None, None, 1, 0) for i in more])
    insert(site, "timers", "event_id, due_ms, first_seq, last_seq",
           (n, PAST_MS, 1, 4), (n, FUTURE_MS, 2, 2))
    insert(site, "waiters", "event_id, seq, registration_seq, lane",
           (n, 5, None, 1), (n, 7, 1, 2), *[(n, i, None, 1) for i in more])
    codes = [("issued", "issued", 1, FUTURE_MS), ("held", "held", 2, None),
             ("let go", "held", 3, None), ("let go late", "held", 4, PAST_MS),
             ("stale", "free", 0, PAST_MS), ("fresh", "free", 0, FUTURE_MS),
             ("swept", "expired", 0, PAST_MS), *[(str(i), "free", 0, None) for i in more]]
    insert(site, "codes", "event_id, ordinal, code_key, spelling, state, registration_seq, "
           "expires_ms, redeemed_ms",
           *[(n, i, code[0], *code, 0) for i, code in enumerate(codes, 1)])
    insert(site, "code_timers", "event_id, due_ms, first_seq, last_seq",
           (n, PAST_MS, 4, 5), (n, FUTURE_MS, 6, 6))
    insert(site, "runs", "event_id, run, row_name, option_name, labels, states",
           (n, 0, "A", None, "", "xxx#"), (n, 1, "B", "vip", "", "." * 1000))
    insert(site, "seats", "event_id, name, number", *[(n, f"A-{i + 1}", i) for i in range(4)],
           (n, "B-9", 1000), *[(n, str(i), 1001 + i % 900) for i in more])
    insert(site, "taken_seats", "event_id, number, registration_seq",
           (n, 0, 1), (n, 1, 2), (n, 2, 3))
    insert(site, "restocks", "event_id, seq, quantity, created_ms",
           *[(n, i, 1, 0) for i in [1, *more]])


@pytest.fixture(scope="module")
def site(redis_server):
    """On a server of its own, where nothing else moves the counters. e2 lies among large events."""
    with Database(["--loose-debug-no-sync"]) as database, Site(database, redis_server) as site:
        site.migrate()
        for n, copies in (1, 1000), (2, 0), (3, 1000):
            add_event(site, n, copies)
        insert(site, "events", "name", *[(f"other{i}",) for i in range(1000)])
        yield site


def rows(site, columns, view):
    return {tuple(row.values()) for row in
            site.query(f"SELECT {columns} FROM headcount_{view} WHERE event = 'e2'")}


def test_codes_follow_their_holds_and_their_own_expiry(site):
    assert rows(site, "code, status, registration", "code_list") == {
        ("issued", "issued", "sold"), ("held", "held", "live"), ("let go", "free", None),
        ("let go late", "expired", None), ("stale", "expired", None), ("fresh", "free", None),
        ("swept", "expired", None)}


def test_expired_codes_leave_the_capacity(site):
    assert rows(site, "capacity, held, available", "availability") == {(18, 2, 14)}
    assert rows(site, "capacity", "event_list") == {(18,)}


def test_an_option_loses_only_its_own_holds(site):
    assert rows(site, "`option`, held, available", "option_list") == {
        (ODD, 1, 3), (ODD.upper(), 1, None)}


def test_the_line_has_waiters_and_wishes_and_the_roster_has_entries(site):
    assert rows(site, "registration, position", "line") == {("waiter", 1), ("sold", 2)}
    assert ("entry", "entered") in rows(site, "registration, status", "roster")
    assert rows(site, "registration, redeemed", "check_ins") == {("sold", 1)}


def test_seats_follow_their_holds(site):
    assert rows(site, "seat, `row`, `option`, status, registration, run, position",
                "seat_list") == {
        ("A-1", "A", None, "confirmed", "sold", 1, 1), ("A-2", "A", None, "held", "live", 1, 2),
        ("A-3", "A", None, "free", None, 1, 3), ("A-4", "A", None, "blocked", None, 1, 4),
        ("B-9", "B", "vip", "free", None, 2, 1)}


def cost_of(site, sql):
    def select():
        assert site.query(sql)

    return rows_read(site, select)


@pytest.mark.parametrize("view", VIEWS)
def test_one_event_reads_no_rows_of_others(site, view):
    if view == "line" and re.match(r"8\.0\.(1\d|2[01])\b", site.value("SELECT VERSION()")):
        pytest.xfail("MySQL before 8.0.22 numbers every line, as the docs say")
    assert cost_of(site, f"SELECT * FROM headcount_{view} WHERE event = 'e2'") < 200


def test_the_counts_of_a_large_event_read_only_what_is_due(site):
    assert cost_of(site, "SELECT * FROM headcount_availability WHERE event = 'e1'") < 200
