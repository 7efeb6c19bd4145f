"""Rows changed by hand: the `recount` setting, and `headcount check`."""

import pytest

from contract import Event, ask_in_one_batch, expect, new_pool
from faults.proxy import Proxy

OF_EVENT = "event_id = (SELECT id FROM headcount_events WHERE name = %s)"


def delete_by_hand(site, *registrations):
    for registration in registrations:
        site.query("DELETE FROM headcount_registrations WHERE name = %s", registration["id"])


@pytest.fixture
def producer(site):
    """On a site of its own, because these tests damage it."""
    site.start()
    return site.producer


def test_only_a_recounting_event_notices_deleted_rows_at_once(site, producer):
    for recount, outcome in (False, "full"), (True, "confirmed"):
        event = Event(producer, capacity=3, options={"a": 2}, recount=recount)
        delete_by_hand(site, event.register(options="a"), event.hold(options="a"))
        expect(event.register(options="a", quantity=2), outcome)


def test_a_recount_serves_the_waitlist_before_a_newcomer(site, producer):
    event = Event(producer, capacity=1, waitlist=True, recount=True)
    inside, gone, next_in_line = event.burst(3)
    delete_by_hand(site, inside, gone)
    expect(event.register(), "waiting", position=1)
    expect(event.look_up(next_in_line), "confirmed")
    expect(event.get(), "ok", confirmed=1, waiting=1)


def test_turning_recount_on_counts_for_the_very_next_request(site, producer):
    event = Event(producer, capacity=1)
    delete_by_hand(site, event.register())
    # The daemon has both at once, and may give the second a transaction of its own.
    _, reply = ask_in_one_batch(site, event, [event.request("set_event", recount=True),
                                              event.request()], most_transactions=2)
    expect(reply, "confirmed")


def test_a_hold_deleted_by_hand_does_not_stop_the_sweep(clock):
    event = Event(clock.producer, capacity=2, hold_seconds=1)
    gone, kept = event.burst(2, "hold")
    delete_by_hand(clock.site, gone)
    clock.advance(1)
    assert event.notices(1) == [("expired", kept["id"])]


def test_a_waiter_deleted_by_hand_does_not_stop_the_line(site, producer):
    event = Event(producer, capacity=1, waitlist=True)
    inside, gone, next_in_line = event.burst(3)
    delete_by_hand(site, gone)
    event.cancel(inside)
    expect(event.look_up(next_in_line), "confirmed")


def test_a_hold_is_not_confirmed_without_codes_that_were_deleted_by_hand(site, producer):
    pool = new_pool(producer, "ABCD")
    hold = pool.hold(quantity=3)
    site.query("DELETE FROM headcount_codes WHERE spelling IN ('A', 'C')")
    expect(pool.confirm(hold), "full")
    expect(pool.confirm(hold, quantity=2), "confirmed", codes=["B", "D"])


def busy_pool(producer):
    pool = new_pool(producer, "ABCDEF", options={"a": 9}, waitlist=True)
    pool.cancel(pool.register(quantity=3, options="a"), keep=2)
    pool.redeem(code="A"), pool.hold(quantity=3, options="a"), pool.burst(2)
    return pool


def test_check_reports_and_repairs_each_tally(site, producer):
    pool, sound = busy_pool(producer), busy_pool(producer)
    right = pool.get(id="look")
    site.check()
    for damage, word in [
            ("UPDATE headcount_events SET confirmed = 77 WHERE name = %s", "confirmed"),
            ("UPDATE headcount_events SET held = 77 WHERE name = %s", "held"),
            ("UPDATE headcount_events SET waiting = 77 WHERE name = %s", "waiting"),
            ("UPDATE headcount_events SET capacity = 77 WHERE name = %s", "capacity"),
            (f"UPDATE headcount_options SET confirmed = 77 WHERE {OF_EVENT}", "confirmed of a"),
            (f"UPDATE headcount_options SET held = 77 WHERE {OF_EVENT}", "held of a")]:
        site.query(damage, pool.name)
        done = site.run("check")
        assert done.returncode == 1, damage
        assert any(pool.name in line and word in line and "77" in line
                   for line in done.stdout.splitlines()), done.stdout
        assert sound.name not in done.stdout
        assert site.run("check", sound.name).returncode == 0
        assert site.run("check", "--repair").returncode == 0
        site.check()
        assert pool.get(id="look") == right


def test_places_freed_by_a_repair_go_to_the_waitlist(site, producer):
    event = Event(producer, capacity=1, waitlist=True)
    inside, gone, waiter = event.burst(3)
    delete_by_hand(site, inside, gone)
    assert site.run("check").returncode == 1
    site.run("check", "--repair", event.name)
    assert event.notices(1) == [("promoted", waiter["id"])]
    expect(event.register(), "waiting", position=1)
    site.check()


def test_a_repair_admits_to_what_it_cannot_mend(site, producer):
    Event(producer, capacity=0, waitlist=True).burst(2)
    site.query("DELETE FROM headcount_waiters ORDER BY seq LIMIT 1")
    done = site.run("check", "--repair")
    assert (done.returncode, "0 repaired" in done.stdout) == (1, True), done.stdout


def test_a_repair_voids_the_codes_of_a_deleted_registration(site, producer):
    pool = new_pool(producer, "AB")
    delete_by_hand(site, pool.register())
    assert site.run("check", "--repair").returncode == 0
    expect(pool.get_code(code="A"), "void")
    expect(pool.register(), "confirmed", codes=["B"], available=0)


def test_check_finds_a_code_that_lost_its_registration(site, producer):
    pool = new_pool(producer, "AB")
    pool.register()
    site.query("UPDATE headcount_codes SET state = 'issued'")
    done = site.run("check")
    assert (done.returncode, "code" in done.stdout) == (1, True), done.stdout


def test_check_finds_no_false_difference_when_changes_come_between_its_statements(site, producer):
    event = Event(producer, capacity=30, options={"a": 10}, waitlist=True)
    interrupted = []

    def commit_changes(message):
        producer.ask_many(event.request(op, options=options)
                          for op in ("register", "hold") for options in ([], ["a"]))
        event.restock(quantity=2)
        interrupted.append(message.kind)

    with Proxy(site.database) as proxy:
        proxy.spoil(None, commit_changes)
        done = site.run("check", **proxy.settings)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len([kind for kind in interrupted if kind.startswith("SELECT headcount_")]) > 2


def test_check_exits_2_when_it_cannot_check(empty_site):
    assert empty_site.run("check").returncode == 2
    empty_site.migrate()
    assert empty_site.run("check").returncode == 0
    assert empty_site.run("check", "no such event").returncode == 2
    done = empty_site.run("check", database_password="wrong")
    assert (done.returncode, "denied" in done.stderr) == (2, True), done.stderr
