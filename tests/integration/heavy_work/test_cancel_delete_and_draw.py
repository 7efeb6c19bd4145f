"""Work on a whole event takes many transactions, in little memory, and survives a crash."""

import json
from hashlib import sha256

import pytest

from contract import LONG_WORK_S, Event, ask_until_decided, expect
from costs import assert_small, fill, insert_rows, sizes
from faults.daemons import end_lease, start_capped
from harness import wait_until

pytestmark = pytest.mark.parametrize("count", sizes(6_000, 1_000_000))


class Work:
    """A large event, a small one, and a daemon whose memory is watched."""

    def __init__(self, site, **settings):
        self.site = site
        self.daemon = start_capped(site, 1024)
        self.event = Event(site.producer, **settings)
        self.other = Event(site.producer, capacity="unlimited")

    def serve_others_until(self, condition):
        def answered_and_done():
            expect(self.other.register(), "confirmed")
            return condition()

        wait_until(answered_and_done, "the work to get on", LONG_WORK_S)
        assert_small(self.daemon)

    def crash_at(self, registration, has_begun, *requests):
        """A lock on one row pins the crash to the middle, on a machine of any speed. The server
        counts anyone's waits, so `has_begun` tells whether this one can be ours."""
        database = self.site.database
        with database.connect(self.site.name, autocommit=False) as connection:
            assert connection.cursor().execute("""
                SELECT 1 FROM headcount_registrations WHERE name = %s AND event_id = %s FOR UPDATE
                """, (registration, self.event_id()))
            self.site.producer.push(*requests)
            waits = "Innodb_row_lock_current_waits"
            self.serve_others_until(lambda: has_begun() and database.status(waits)[waits])
            self.daemon.kill()
        end_lease(self.site)

    def event_id(self):
        return self.site.value("SELECT MIN(id) FROM headcount_events")

    def resume_until(self, condition):
        self.daemon = start_capped(self.site, 1024)
        self.serve_others_until(condition)

    def tally(self, name):
        return self.site.value(f"SELECT {name} FROM headcount_events WHERE name = %s",
                               self.event.name)

    def is_empty(self, table):
        return not self.site.query(f"SELECT 1 FROM headcount_{table} LIMIT 1")

    def noticed(self, kind):
        """The registrations that have had a notice, which must be of this kind, in order."""
        self.serve_others_until(lambda: self.is_empty("outbox"))
        producer, names, start = self.site.producer, {}, "-"
        while entries := producer.redis.xrange(producer.key("notices"), start, count=10_000):
            start = f"({entries[-1][0]}"
            for notice in (json.loads(fields["json"]) for _, fields in entries):
                assert notice["type"] == kind
                names[notice["notice"]] = notice["registration"]
        return list(names.values())


def test_cancelling_an_event(site, count):
    work = Work(site, capacity=count)
    fill(site, work.event, count)
    request, latecomer = work.event.request("cancel_event"), work.event.request()
    work.crash_at(f"r{count * 3 // 4}", lambda: work.tally("confirmed") < count, request, latecomer)
    assert 0 < work.tally("confirmed") < count

    work.resume_until(lambda: work.tally("confirmed") == 0)
    expect(ask_until_decided(site.producer, request), "ok", cancelled=True, confirmed=0)
    expect(ask_until_decided(site.producer, latecomer), "closed")
    assert work.noticed("cancelled") == [f"r{n + 1}" for n in range(count)]
    site.check()


def test_deleting_an_event(site, count):
    work = Work(site, capacity=count)
    fill(site, work.event, count)
    rows = f"FROM headcount_registrations WHERE event_id = {work.event_id()}"
    request = work.event.request("delete_event", force=True)
    work.crash_at(f"r{count * 3 // 4}", lambda: not site.query(f"SELECT 1 {rows} AND seq = 1"),
                  request)
    assert 0 < site.value(f"SELECT COUNT(*) {rows}") < count
    assert site.roster(work.event.name) == {}

    work.resume_until(lambda: not site.query(f"SELECT 1 {rows} LIMIT 1"))
    expect(ask_until_decided(site.producer, request), "ok")
    expect(work.event.set(capacity=1), "ok", confirmed=0)
    for n in 1, count * 3 // 4, count:
        expect(work.event.register(id=f"r{n}"), "unknown_event")
    assert site.producer.notices() == []
    site.check()


def test_archiving(site, count):
    """Of every five, two are sold, and one is a cart's line."""
    work = Work(site, capacity=count, options={"vip": count})
    fill(site, work.event, count, "cancelled", options="'[\"vip\"]'", redeemed=1,
         name="CONCAT('r', n, IF(n % 5, '', '.1'))", fingerprint="IF(n % 5, n, NULL)")
    site.query("UPDATE headcount_registrations SET state = 'confirmed' WHERE seq %% 5 < %s", 2)
    insert_rows(site, "requests", work.event, count // 5, id="CONCAT('r', 5 * n)", fingerprint="n",
                refused=False)
    site.run("check", "--repair")
    sold = {"confirmed": count * 2 // 5, "redeemed": count * 2 // 5, "available": count * 3 // 5}
    before = expect(work.event.get(), "ok", **sold)
    request = work.event.request("archive", before="2001-01-01T00:00:00Z", sales=True)
    work.crash_at(f"r{count * 3 // 4 + 1}", lambda: work.tally("archived"), request)
    assert 0 < work.tally("archived") < work.tally("confirmed") == sold["confirmed"]
    site.check()

    work.resume_until(lambda: not work.tally("has_operation"))
    expect(ask_until_decided(site.producer, request), "ok", archived=count)
    expect(work.event.get(), "ok", options=before["options"], **sold)
    assert site.roster(work.event.name) == {}
    # The two set_event and the archive itself came after `before`, so they are still remembered.
    kept = site.query("SELECT id FROM headcount_requests WHERE forget_ms IS NULL LIMIT 4")
    assert len(kept) == 3 and {"id": request["id"]} in kept
    site.check()


def test_drawing_a_lottery(site, count):
    places = count // 10
    work = Work(site, capacity=places, entries_until="2999-01-01T00:00:00Z", draw="manual")
    fill(site, work.event, count, "entered", priority="n MOD 100 = 0")
    priorities = {f"r{n}": int(n % 100 == 0) for n in range(1, count + 1)}
    order = sorted(priorities, key=lambda name: (-priorities[name],
                                                 sha256(f"42\n{name}".encode()).digest()))
    lines = sorted(f"{name}\t{priority}\n" for name, priority in priorities.items())
    work.event.set(entries_until="2001-01-01T00:00:00Z")
    expect(ask_until_decided(site.producer, work.event.request("get_event")), "ok",
           entries_digest=sha256("".join(lines).encode()).hexdigest())

    newcomer = work.event.request(user="newcomer")
    work.crash_at(order[count * 3 // 4], lambda: work.tally("entered") < count,
                  work.event.request("draw", seed="42"), newcomer)
    assert 0 < work.tally("entered") < count

    work.resume_until(lambda: work.tally("confirmed") == places)
    expect(ask_until_decided(site.producer, newcomer), "waiting")
    assert work.noticed("promoted") == order[:places]
    line = site.query("SELECT registration FROM headcount_line WHERE event = %s ORDER BY position",
                      work.event.name)
    assert [row["registration"] for row in line] == order[places:] + [newcomer["id"]]
    site.check()
