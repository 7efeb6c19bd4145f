"""Changing a registration in place, guarding a request with `only_if`, and checking in."""

import pytest

from contract import ABSENT, Event, cart, expect, statuses


def test_a_ticket_that_is_passed_on_twice_at_once_goes_to_one_person(producer, shared_site):
    event = Event(producer, capacity=1)
    ticket = event.register(user="ann", data="vegan")
    won, lost = producer.ask_many(
        event.request("change", ticket, user=to, data=to, only_if={"user": "ANN"})
        for to in ("bob", "cy"))
    expect(won, "confirmed", registration=ticket["id"], user="bob", data="bob", available=0)
    expect(lost, "wrong_state", state="confirmed", user=ABSENT)
    assert [row["user"] for row in shared_site.roster(event.name).values()] == ["bob"]


def test_an_order_grows_to_the_stock_and_is_refunded_by_its_first_name(producer):
    item = Event(producer, capacity=6)
    order = item.register(quantity=5)
    expect(item.change(order, quantity=6), "confirmed", quantity=6, available=0)
    expect(item.change(order, quantity=7), "full", room=0)
    expect(item.look_up(order), "confirmed", quantity=6)
    expect(item.cancel(order), "cancelled", available=6)


def test_a_waiter_that_shrinks_and_grows_back_keeps_its_place(producer):
    item = Event(producer, capacity=1, waitlist=True)
    line = item.burst(3, quantity=2)
    item.set(capacity=0)
    for quantity in 1, 2:
        expect(item.change(line[1], quantity=quantity), "waiting", quantity=quantity, position=2)
    assert item.states(*line) == ["waiting"] * 3


def test_a_user_keeps_tuesday_until_monday_has_room(producer):
    days = Event(producer, capacity="unlimited", options={"mon": 1, "tue": 1}, max_per_user=1,
                 waitlist=True)
    monday = days.register(user="bob", options="mon")
    mover = days.register(user="ann", options="tue")
    next_in_line = expect(days.register(user="cy", options="tue"), "waiting")
    expect(days.change(mover, options="mon"), "full", option="mon")
    expect(days.change(mover, options="mon", wait=True), "confirmed", options=["tue"],
           wants=["mon"], position=2)
    expect(days.get(), "ok", waiting=1)

    days.cancel(monday)
    expect(days.look_up(mover), "confirmed", options=["mon"], wants=ABSENT, position=ABSENT)
    expect(days.look_up(next_in_line), "confirmed", options=["tue"])
    assert days.notices(2) == [("promoted", mover["id"]), ("promoted", next_in_line["id"])]


def test_only_increases_are_checked_in_an_event_that_is_over_its_capacity(producer):
    event = Event(producer, capacity=5, options={"a": 5, "b": 5})
    ticket = event.register(quantity=3, options="a")
    event.set(capacity=1)
    expect(event.change(ticket, options="b", user="bob", quantity=2), "confirmed", options=["b"])
    expect(event.change(ticket, quantity=3), "full")


def test_changes_close_but_cancelling_does_not(clock):
    event = Event(clock.producer, capacity=5, changes_until=clock.after(1))
    ticket = event.register(quantity=2)
    expect(event.change(ticket, data=1), "confirmed")
    clock.advance(1)
    expect(event.change(ticket, data=2), "closed")
    expect(event.change(ticket, data=3, override="window"), "confirmed", data=3)
    expect(event.cancel(ticket, keep=1), "confirmed", quantity=1)


def test_a_guarded_cancel_succeeds_once(producer):
    event = Event(producer, capacity=1)
    ticket = event.register()
    refunds = [event.cancel(ticket, only_if={"state": "confirmed"}) for _ in range(2)]
    assert statuses(refunds) == ["cancelled", "wrong_state"]


def test_a_cart_whose_holds_were_resold_says_which_lapsed(clock):
    item, gift = Event(clock.producer, capacity=2), Event(clock.producer, capacity=1)
    request = cart(item.step("hold", seconds=1), gift.step(), item.step("hold", seconds=1))
    expect(clock.producer.ask(request), "ok", lapsed=ABSENT)
    expect(clock.producer.ask(request), "ok", lapsed=ABSENT, replayed=True)
    clock.advance(1)
    expect(item.register(quantity=2), "confirmed")
    expect(clock.producer.ask(request), "ok", lapsed=[1, 3], replayed=True)


def test_the_door_admits_a_paid_ticket_once_and_never_an_unpaid_one(producer):
    event = Event(producer, capacity=2)
    unpaid, paid = event.hold(), event.register()
    expect(event.redeem(unpaid), "wrong_state", state="held")
    first, second = producer.ask_many(event.request("redeem", paid) for _ in range(2))
    expect(first, "redeemed", redeemed=1)
    expect(second, "already_redeemed", redeemed=1, redeemed_at=first["redeemed_at"])


def test_a_party_comes_in_by_ones_and_twos(producer):
    event = Event(producer, capacity=4)
    party = event.register(quantity=4)
    expect(event.redeem(party, quantity=1), "redeemed", redeemed=1)
    expect(event.redeem(party, quantity=4), "already_redeemed", redeemed=1)
    expect(event.redeem(party), "redeemed", redeemed=4)


@pytest.mark.parametrize("op, fields, field", [
    ("change", {"quantity": 2, "options": [], "wait": True}, "wait"),
    ("change", {"quantity": 0}, "quantity"),
    ("change", {"options": "nowhere"}, "options"),
    ("change", {"data": 1, "override": "capacity"}, "override"),
    ("cancel", {"only_if": {"state": "paid"}}, "only_if"),
    ("cancel", {"only_if": {"colour": "red"}}, "only_if"),
    ("cancel", {"only_if": "confirmed"}, "only_if"),
    ("redeem", {"user": "ann"}, "user"),
])
def test_a_malformed_request_names_its_field(producer, op, fields, field):
    event = Event(producer, capacity=9)
    expect(event.ask(op, event.register(), **fields), "invalid", field=field)


@pytest.mark.parametrize("op, fields", [
    ("change", {}), ("change", {"override": "window"}), ("redeem", {"code": "A"}),
    ("cancel", {"keep": 1, "codes": "A"}), ("cancel", {"codes": "A", "seats": "A-1"})])
def test_fields_that_say_too_little_or_too_much_are_invalid(producer, op, fields):
    event = Event(producer, capacity=9)
    expect(event.ask(op, event.register(), **fields), "invalid")
