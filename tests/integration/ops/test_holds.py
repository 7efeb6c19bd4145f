"""Holds, their expiry, and every cell of the state table."""

import time
from datetime import datetime

import pytest

from contract import ABSENT, Event, expect

STATES = ["held", "confirmed", "waiting", "expired", "cancelled"]
WRONG = "wrong_state"
STATE_TABLE = {
    "confirm": ["confirmed", "confirmed", WRONG, "confirmed", WRONG],
    "extend": ["held", WRONG, WRONG, "expired", WRONG],
    "release": ["cancelled", WRONG, "cancelled", "cancelled", "cancelled"],
    "cancel": ["cancelled"] * 5,
    "get_registration": STATES,
}


def registration_in(producer, state):
    """Two places in an event of its own. An "expired" one is so after a second."""
    event = Event(producer, capacity=0 if state == "waiting" else 2, waitlist=True)
    hold = event.hold(quantity=2, seconds=1 if state == "expired" else 600)
    if state in ("confirmed", "cancelled"):
        event.ask("confirm" if state == "confirmed" else "cancel", hold)
    return event, hold


def expect_state(event, registration, state, quantity=2):
    expect(event.look_up(registration), state, quantity=quantity)
    expect(event.get(), "ok", confirmed=quantity * (state == "confirmed"),
           held=quantity * (state == "held"), waiting=int(state == "waiting"))


@pytest.mark.parametrize("op", STATE_TABLE)
def test_the_state_table(clock, op):
    row = [registration_in(clock.producer, state) for state in STATES]
    clock.advance(1)
    for (event, registration), before, outcome in zip(row, STATES, STATE_TABLE[op]):
        reply = expect(event.ask(op, registration), outcome,
                       state=before if outcome == WRONG else ABSENT)
        assert ("message" in reply) == (outcome == WRONG or (op, before) == ("extend", "expired"))
        expect_state(event, registration, before if outcome == WRONG else outcome)
        expect(event.ask(op, registration="nobody"), "unknown_registration")


def test_cancelling_a_part_keeps_the_state(clock):
    row = [registration_in(clock.producer, state) for state in STATES]
    clock.advance(1)
    for (event, registration), state in zip(row, STATES):
        expect(event.cancel(registration, keep=1), state, message=ABSENT)
        expect_state(event, registration, state, quantity=2 if state == "cancelled" else 1)


def test_a_confirmed_registration_takes_only_its_own_quantity(producer):
    event = Event(producer, capacity=9)
    sold = event.register(quantity=2)
    expect(event.confirm(sold, quantity=1), WRONG, state="confirmed")
    expect(event.confirm(sold, quantity=3), WRONG, state="confirmed")
    expect(event.confirm(sold, quantity=2), "confirmed", available=7)


def test_escrowed_tickets_are_free_at_expiry(clock):
    event = Event(clock.producer, capacity=10)
    first = expect(event.hold(quantity=6, seconds=2), "held", expires_at=clock.after(2))
    clock.advance(1.999)
    expect(event.hold(quantity=5), "full")
    clock.advance(0.001)
    expect(event.hold(quantity=5), "held", available=5, expires_at=clock.after(600))
    expect(event.look_up(first), "expired", expires_at=ABSENT)


def test_a_hold_runs_out_in_real_time_with_no_request_to_prompt_it(producer):
    event = Event(producer, capacity=1, hold_seconds=1)
    hold = event.hold()
    assert event.notices(1) == [("expired", hold["id"])]
    assert time.time() >= datetime.fromisoformat(hold["expires_at"]).timestamp()


def test_extend_moves_the_expiry_but_never_earlier(clock):
    event = Event(clock.producer, capacity=1, hold_seconds=100)
    hold = event.hold(seconds=10)
    expect(event.extend(hold, seconds=5), "held", expires_at=clock.after(10))
    expect(event.extend(hold, seconds=20), "held", expires_at=clock.after(20))
    clock.advance(15)
    expect(event.extend(hold), "held", expires_at=clock.after(100))
    clock.advance(99)
    expect(event.register(), "full")
    clock.advance(1)
    assert event.notices(1) == [("expired", hold["id"])]


def test_many_holds_extended_at_once(clock):
    event = Event(clock.producer, capacity=99)
    holds = event.burst(50, "hold", seconds=1)
    clock.producer.ask_many(event.request("extend", hold, seconds=2) for hold in holds[:-1])
    clock.advance(1)
    expect(event.get(), "ok", held=49)
    clock.advance(1)
    expect(event.get(), "ok", held=0)


def test_a_confirmed_hold_does_not_expire(clock):
    event = Event(clock.producer, capacity=2)
    paid, unpaid = event.burst(2, "hold", seconds=1)
    expect(event.confirm(paid), "confirmed", expires_at=ABSENT)
    clock.advance(1)
    assert event.states(paid, unpaid) == ["confirmed", "expired"]


def test_a_late_confirm_revives_a_hold_that_fits_as_a_new_request_would(clock):
    event = Event(clock.producer, capacity=20, options={"a": 3}, max_per_user=3, hold_seconds=1)
    plain, in_option, at_limit = (event.hold(user="ann", quantity=2),
                                  event.hold(user="bob", quantity=3, options="a"),
                                  event.hold(user="cy", quantity=2))
    clock.advance(1)
    event.register(user="cy", quantity=2, options="a")
    event.set(closes_at=clock.after(0))

    assert expect(event.confirm(plain, late=False), "expired")["message"]
    expect(event.confirm(plain, quantity=3), "too_many")
    expect(event.confirm(plain), "confirmed", quantity=2)
    for hold in in_option, at_limit:
        assert expect(event.confirm(hold), "expired")["message"]
        expect(event.confirm(hold, quantity=1), "confirmed", quantity=1)
    expect(event.get(), "ok", confirmed=6, held=0)


def test_a_late_confirm_does_not_jump_the_waitlist(clock):
    event = Event(clock.producer, capacity=2, waitlist=True)
    slow = event.hold(seconds=1)
    event.register()
    expect(event.register(quantity=2), "waiting")
    clock.advance(1)
    expect(event.confirm(slow), "expired", available=1)
