"""`set_order`: making an order, and editing its lines."""

import pytest

from contract import ABSENT, Event, expect, new_hall, new_pool, statuses
from ordering import Order, counts, items, line, part, quantities


def test_two_tabs_each_add_a_line(producer):
    mug, cap = items(producer, 5, 5)
    order = Order(producer)
    first, second = producer.ask_many([order.request("set", {"mug": line(mug)}, user="Ann"),
                                       order.request("set", {"cap": line(cap, quantity=2)})])
    expect(second, "held", order=order.name, version=2, expires_at=first["expires_at"])
    assert quantities(second) == {"cap": [2], "mug": [1]}
    expect(part(second, "cap"), "held", event=cap.name, user="Ann", order=order.name, line="cap",
           registration=second["id"] + ".1.1")


def test_a_line_keeps_its_registration_and_needs_room_only_for_what_it_gains(producer):
    mug, = items(producer, 3)
    order = Order(producer)
    name = part(order.set({"a": line(mug, quantity=2)}), "a")["registration"]
    expect(part(order.set({"a": line(mug, quantity=3)}), "a"), "held", registration=name)
    expect(order.set({"a": line(mug, quantity=3)}), "held", version=2)
    expect(order.set({"a": line(mug, quantity=4)}), "full", line="a", order=order.name)
    moved = order.set({"a": line(mug, quantity=1), "0": line(mug, quantity=2)})
    assert quantities(moved) == {"0": [2], "a": [1]}


def test_a_refusal_names_every_refused_line_and_changes_nothing(producer):
    mug, cap, pen = items(producer, 1, 0, 0)
    order = Order(producer)
    request = order.request("set", {"pen": line(pen), "mug": line(mug), "cap": line(cap)})
    expect(producer.ask(request), "full", event=cap.name, line="cap", refused_lines=["cap", "pen"])
    expect(order.get(), "unknown_order")
    assert counts("held", mug) == [0]
    cap.restock(quantity=1), pen.restock(quantity=1)
    expect(producer.ask(request), "full", replayed=True, refused_lines=["cap", "pen"])
    expect(order.set(request["lines"]), "held", version=1)


def test_an_order_with_no_line_can_be_edited_but_not_confirmed(producer):
    mug, = items(producer, 1)
    order = Order(producer)
    order.set({"a": line(mug)})
    expect(order.set({"a": {"quantity": 0}}), "held", version=2, lines={})
    expect(order.confirm(2), "wrong_state", state="held", version=2)
    expect(order.set({"b": line(mug)}), "held", version=3)


def test_a_split_passes_over_a_warehouse_that_never_had_the_item(producer):
    north, south = items(producer, 3, 4)
    order = Order(producer)
    held = order.set({"a": line(north, "nowhere", south, quantity=5)})
    assert [(p["event"], p["registration"][-4:], p["quantity"]) for p in held["lines"]["a"]["parts"]
            ] == [(north.name, ".1.1", 3), (south.name, ".1.3", 2)]
    expect(order.set({"a": line(north, "nowhere", south, quantity=8)}), "full", room=7)
    assert quantities(order.set({"a": line(north, "nowhere", south, quantity=2)})) == {"a": [2]}
    assert counts("held", north, south) == [2, 0]
    expect(order.set({"b": line("nowhere", "else")}), "unknown_event", line="b")


def test_a_split_must_make_sense_in_a_sold_out_warehouse_too(producer):
    north, south = Event(producer, capacity=0), Event(producer, capacity=1, options={"red": 1})
    order = Order(producer)
    expect(order.set({"a": line(north, south, options="red")}), "invalid", event=north.name)
    expect(part(order.set({"a": line(north, south)}), "a"), "held", event=south.name)


def test_a_guests_order_gets_its_user_later_and_the_limits_are_checked_then(producer):
    mug, = items(producer, 9)
    order = Order(producer)
    order.set({"a": line(mug, quantity=2)})
    mug.set(max_per_user=2)
    mug.register(user="bob")
    expect(order.set({}, user="bob"), "user_limit", line="a")
    expect(part(expect(order.set({}, user="ann"), "held", version=1), "a"), "held", user="ann")
    expect(order.set({}, user="bob"), "wrong_state", user=ABSENT)
    expect(order.set({"b": line(mug)}, user="ANN"), "user_limit")


def test_all_lines_end_at_one_time(clock):
    mug, cap = (Event(clock.producer, capacity=5, hold_seconds=s) for s in (60, 600))
    order, end = Order(clock.producer), clock.after(60)
    expect(order.set({"mug": line(mug), "cap": line(cap)}), "held", expires_at=end)
    expect(order.set({}, seconds=5), "held", expires_at=end, version=1)
    expect(part(order.set({}, seconds=90), "cap"), "held", expires_at=clock.after(90))
    clock.advance(90)
    expect(order.get(), "expired", expires_at=ABSENT)
    [notice] = clock.producer.wait_for_notices(mug.name, 1)
    expect(notice, "expired", order=order.name, line="mug")
    rival = mug.register(quantity=5)
    expect(order.set({"cap": line(cap, quantity=2)}), "full", line="mug")
    mug.cancel(rival)
    expect(order.set({"cap": line(cap, quantity=2)}), "held", expires_at=clock.after(60))
    assert counts("held", mug, cap) == [1, 2]


def test_an_order_that_is_held_anew_after_the_clock_stepped_back_still_ends(clock):
    mug, = items(clock.producer, 1)
    order = Order(clock.producer)
    order.set({"mug": line(mug)}, seconds=60)
    clock.advance(60)
    expect(order.get(), "expired")
    clock.advance(-2)
    expect(order.set({}, seconds=1), "held", expires_at=clock.after(2))
    clock.advance(2)
    expect(order.get(), "expired")


def test_lines_take_seats_codes_and_options_and_never_wait(producer):
    hall, keys = new_hall(producer, [("A", 1, 4)]), new_pool(producer, "KL")
    gig = Event(producer, capacity=2, waitlist=True, options={"vip": 1})
    order = Order(producer)
    held = order.set({"s": line(hall, seats=["A-3", "A-4"]), "k": line(keys),
                      "g": line(gig, options="vip", data={"n": 1})})
    expect(part(held, "g"), "held", options=["vip"], data={"n": 1})
    expect(part(held, "k"), "held", codes=ABSENT)
    expect(order.set({"h": line(gig, options="vip")}), "full", option="vip")
    waiter = expect(gig.register(options="vip"), "waiting")
    edited = order.set({"s": line(hall, seats=["A-2", "A-3"]), "g": line(gig)})
    expect(part(edited, "s"), "held", seats=["A-2", "A-3"])
    assert gig.notices(1) == [("promoted", waiter["registration"])]
    expect(part(order.confirm(2), "k"), "confirmed", codes=["K"])


def test_a_dry_run_makes_no_order(producer):
    mug, = items(producer, 1)
    order = Order(producer)
    request = order.request("set", {"a": line(mug)})
    expect(producer.ask(request | {"dry_run": True}), "possible", state="held", version=1)
    expect(order.get(), "unknown_order")
    expect(producer.ask(request), "held", replayed=ABSENT)


def test_guards(producer):
    mug, = items(producer, 5)
    order = Order(producer)
    expect(order.set({"a": line(mug)}, only_if={"version": 1}), "unknown_order")
    expect(order.set({"a": line(mug)}, only_if={"version": 0}), "held")
    expect(order.set({"b": line(mug)}, only_if={"version": 0}), "wrong_state", version=1)
    expect(order.cancel(only_if={"state": "confirmed"}), "wrong_state", state="held")
    expect(order.release(only_if={"state": "held", "version": 1}), "cancelled")
    expect(order.set({"b": line(mug)}), "wrong_state", state="cancelled")


@pytest.mark.parametrize("lines, field, name", [
    ({}, "lines", ABSENT), ([1], "lines", ABSENT), ({"a": 2}, "lines", "a"),
    ({"a": {}}, "event", "a"), ({"a": line("e", quantity=-1)}, "quantity", "a"),
    ({"a": line("e"), "b": line("e", wait=True)}, "wait", "b"),
    ({"a": line("e", user="ann")}, "user", "a"), ({"a": line("e", "e")}, "events", "a"),
    ({"a": line("e", "f", seats="A-1")}, "seats", "a"),
    ({"a": line("e", coupon=True)}, "code", "a"),
    ({"a": line(*map(str, range(150))), "b": line(*map(str, range(51)))}, "lines", "b")])
def test_a_malformed_line_is_named(producer, lines, field, name):
    expect(Order(producer).set(lines), "invalid", field=field, line=name)


def test_an_order_has_at_most_200_parts(producer):
    mug, = items(producer, 300)
    order = Order(producer)
    assert statuses([order.set({str(n): line(mug) for n in range(200)})]) == ["held"]
    assert "200 parts" in expect(order.set({"one more": line(mug)}), "invalid")["message"]
    expect(order.set({"one more": line(mug), "0": {"quantity": 0}}), "held", version=2)
