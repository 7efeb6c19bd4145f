"""A payment or an extension that was pushed before its hold's end finds the hold live."""

from datetime import datetime

import pytest

from contract import Event, cart, expect
from faults.daemons import frozen
from faults.proxy import Fault, Proxy
from faults.rush import Rush
from faults.wire import is_claim
from harness import unique, wait_until

PAYMENTS = [("confirm", {}, "confirmed"), ("confirm", {"late": False}, "confirmed"),
            ("extend", {"seconds": 600}, "held"),
            ("confirm_order", {"version": 1, "late": False}, "confirmed")]


def hold_and_payment(event, seconds, op, fields):
    if op != "confirm_order":
        hold = event.request("hold", seconds=seconds)
        return hold, event.request(op, {"registration": hold["id"]}, **fields)
    order = {"order": unique("order")}
    return (order | {"op": "set_order", "lines": {"a": {"event": event.name}}, "seconds": seconds},
            order | {"id": unique(op), "op": op} | fields)


def ms_left(site, hold):
    now_ms = site.value("SELECT UNIX_TIMESTAMP(NOW(3)) * 1000")
    return datetime.fromisoformat(hold["expires_at"]).timestamp() * 1000 - float(now_ms)


def wait_past(site, hold, by_ms=0):
    wait_until(lambda: ms_left(site, hold) < -by_ms, "the hold's end")


class Checkouts:
    """For each way to pay, an event whose last place is held while someone waits for it."""

    def __init__(self, site, seconds):
        self.site = site
        self.events = [Event(site.producer, capacity=1, waitlist=True) for _ in PAYMENTS]
        holds, self.payments = zip(*(hold_and_payment(event, seconds, op, fields)
                                     for event, (op, fields, _) in zip(self.events, PAYMENTS)))
        self.holds = site.producer.ask_many(holds)
        self.waiters = site.producer.ask_many(event.request() for event in self.events)

    def pay_in_time(self):
        self.site.producer.push(*self.payments)
        assert ms_left(self.site, self.holds[0]) > 0, "the test was too slow to pay in time"

    def expect_paid(self):
        for payment, (_, _, status) in zip(self.payments, PAYMENTS):
            expect(self.site.producer.reply(payment["id"]), status)
        for event, waiter in zip(self.events, self.waiters):
            expect(event.look_up(waiter), "waiting")


def test_while_no_daemon_runs(clock):
    checkouts = Checkouts(clock.site, 60)
    unpaid = Event(clock.producer, capacity=1)
    hold = unpaid.hold(seconds=60)
    clock.advance(59, start=False)
    clock.producer.push(*checkouts.payments)
    clock.advance(3600)
    checkouts.expect_paid()
    assert unpaid.notices(1) == [("expired", hold["registration"])]


@pytest.mark.parametrize("away", ["daemon", pytest.param("database", marks=pytest.mark.slow)])
def test_while_a_process_stands_still(site, away):
    daemon = site.start()
    checkouts = Checkouts(site, 1 if away == "daemon" else 2)
    if away == "daemon":
        with frozen(daemon):
            checkouts.pay_in_time()
            wait_past(site, checkouts.holds[-1], 100)
    else:
        with site.database.connect(site.name) as connection:
            connection.cursor().execute("LOCK TABLES headcount_events WRITE")
            checkouts.pay_in_time()
            wait_past(site, checkouts.holds[-1], 100)
    checkouts.expect_paid()


@pytest.mark.slow
def test_while_redis_is_not_heard_from(site):
    with Proxy(site.redis) as proxy:
        site.start(**proxy.settings)
        checkouts = Checkouts(site, 2)
        proxy.spoil(Fault.SWALLOW, is_claim).wait()
        checkouts.pay_in_time()
        checkouts.expect_paid()


@pytest.mark.slow
def test_behind_a_backlog_that_other_holds_end_in(site):
    """The trigger gives the backlog a length in seconds that no machine shortens."""
    site.start()
    hot, unpaid = Event(site.producer, capacity=100_000), Event(site.producer, capacity=1)
    site.query("CREATE TRIGGER slow BEFORE UPDATE ON headcount_events FOR EACH ROW "
               "SET @slept = SLEEP(IF(NEW.name = %s, 0.5, 0))", hot.name)
    abandoned = unpaid.hold(seconds=1)
    checkouts = Checkouts(site, 3)
    rush = Rush(site.producer, hot.name).push(50_000)
    checkouts.pay_in_time()
    wait_past(site, checkouts.holds[-1], 300)
    assert site.producer.redis.llen(site.producer.key("requests")), "the backlog was too short"
    checkouts.expect_paid()
    rush.expect_first(site, 50_000)
    assert unpaid.notices(1) == [("expired", abandoned["registration"])]


def test_a_locked_event_keeps_only_the_holds_of_events_that_its_requests_name(site):
    site.start()
    locked, with_it, apart = (Event(site.producer, capacity=1) for _ in range(3))
    holds = site.producer.ask_many(e.request("hold", seconds=1) for e in (locked, with_it, apart))
    payment = cart(*(event.step("confirm", hold, late=False)
                     for event, hold in zip((locked, with_it), holds)))
    with site.locked(locked.name):
        site.producer.push(payment)
        assert ms_left(site, holds[0]) > 0, "the test was too slow to pay in time"
        assert apart.notices(1) == [("expired", holds[2]["registration"])]
    expect(site.producer.reply(payment["id"]), "ok")


def test_an_empty_queue_ends_a_hold_at_its_time(site):
    site.start()
    event = Event(site.producer, capacity=1)
    hold = event.hold(seconds=1)
    wait_past(site, hold, 50)
    expect(event.confirm(hold, late=False), "expired")
    expect(event.register(), "confirmed")
