"""`only_if`, guards as steps, and changes by an amount."""

import pytest

from contract import ABSENT, Event, cart, expect, new_hall, new_pool, statuses


@pytest.mark.parametrize("guard, status", [
    ({"quantity": 3}, "confirmed"), ({"quantity": "2"}, "wrong_state"),
    ({"redeemed": 0}, "confirmed"), ({"redeemed": 1}, "wrong_state"),
    ({"options": ["b", "a", "b"]}, "confirmed"), ({"options": "a"}, "wrong_state"),
    ({"options": []}, "wrong_state"), ({"options": ["a", "nowhere"]}, "wrong_state"),
    ({"quantity": 3, "redeemed": None, "user": "ANN", "state": "confirmed"}, "confirmed"),
    ({"quantity": 3, "user": "bob"}, "wrong_state"),
    ({"quantity": 0}, "invalid"), ({"redeemed": -1}, "invalid"), ({"options": 1.5}, "invalid"),
    ({"last_change": 2}, "invalid")])
def test_a_guard_holds_only_if_all_of_it_does(producer, guard, status):
    event = Event(producer, capacity=5, options={"a": 5, "b": 5})
    ticket = event.register(user="ann", quantity=3, options=["a", "b"])
    expect(event.change(ticket, data=1, only_if=guard), status)
    expect(event.look_up(ticket), "confirmed", data=1 if status == "confirmed" else ABSENT)


@pytest.mark.parametrize("stored, guard, holds", [
    ({"a": [1, {"x": 1, "y": '",}'}], "b": None},
     {"b": None, "a": [1.0, {"y": '",}', "x": 1}]}, True),
    (None, {}, True), ({}, {}, True), ("\\", "\\", True), (None, {"a": 1}, False),
    ({"a": 1}, {}, False), ({}, [], False), ([1, 2], [2, 1], False), ({"a": 1}, {"a": "1"}, False),
    ({"a": 1, "b": 2}, {"a": 2, "b": 1}, False), ([[]], [], False)], ids=str)
def test_a_guard_on_data_compares_values(producer, stored, guard, holds):
    event = Event(producer, capacity=1)
    reply = event.change(event.register(data=stored), data=2, only_if={"data": guard})
    expect(reply, "confirmed" if holds else "wrong_state")


def test_settings_overwrite_no_delivery_and_make_no_deleted_event_again(producer):
    event = producer.new_event(capacity=5)

    def save(**guards):
        return producer.ask(op="set_event", event=event, capacity=20, **guards)

    producer.ask(op="restock", event=event, quantity=3)
    for guard in {"capacity": 5}, {"last_change": 1}, {"last_change": 0}:
        expect(save(only_if=guard), "wrong_state", last_change=2)
    expect(save(only_if={"capacity": 8}, create=False), "ok", capacity=20)
    producer.ask(op="delete_event", event=event)
    for guards in {"create": False}, {"only_if": {"capacity": 20}}, {"only_if": {"last_change": 3}}:
        expect(save(**guards), "unknown_event")
    expect(save(only_if={"last_change": 0}), "ok", capacity=20)


def test_guards_that_differ_are_different_requests(producer):
    event = Event(producer, capacity=5)
    request = event.request("cancel", event.register(), keep=1)
    expect(producer.ask(request), "confirmed")
    others = [request | {"only_if": guard}
              for guard in ({"redeemed": 0}, {"options": []}, {"quantity": 1}, {"data": {}})]
    assert [producer.ask(other)["status"] for other in others] == ["id_conflict"] * 4
    expect(producer.ask(request, only_if={"redeemed": None}), "confirmed", replayed=True)


def test_a_used_ticket_is_not_passed_on(producer):
    gig = Event(producer, capacity=5)
    used, unused = gig.burst(2, user="ann")
    gig.redeem(used)
    expect(gig.change(used, user="bob", only_if={"redeemed": 0}), "wrong_state", redeemed=1)
    expect(gig.change(unused, user="bob", only_if={"redeemed": 0}), "confirmed", user="bob")


def test_a_step_guards_another_event_and_is_not_checked_again_in_a_repeat(producer):
    conference, workshop = Event(producer, capacity=5), Event(producer, capacity=5)
    ticket = conference.register(user="ann")
    steps = (conference.step("get_registration", ticket, only_if={"state": "confirmed"}),
             workshop.step(user="ann"))
    booking = cart(*steps)
    assert statuses(expect(producer.ask(booking), "ok")["steps"]) == ["confirmed", "confirmed"]
    expect(conference.get(), "ok", last_change=2)

    conference.cancel(ticket)
    again = expect(producer.ask(booking), "ok", replayed=True, lapsed=ABSENT)
    assert statuses(again["steps"]) == ["cancelled", "confirmed"]
    expect(producer.ask(cart(*steps)), "wrong_state", step=1, state="cancelled")
    expect(producer.ask(cart(conference.step("get_registration", registration="nobody"))),
           "unknown_registration", step=1)
    expect(workshop.get(), "ok", confirmed=1)


def test_a_guard_step_sees_the_steps_before_it(producer):
    event = Event(producer, capacity=2, waitlist=True)
    ticket, waiter = event.burst(2, quantity=2)
    reply = producer.ask(cart(event.step("cancel", ticket, quantity=1),
                              event.step("get_registration", ticket, only_if={"quantity": 1}),
                              event.step("get_registration", waiter)))
    expect(expect(reply, "ok")["steps"][2], "waiting", position=1)


def test_a_failed_guard_shows_nobody(producer):
    conference, workshop = Event(producer, capacity=5), Event(producer, capacity=5)
    ticket = conference.register(user="ann", data="vegan")
    booking = cart(workshop.step(), conference.step("get_registration", ticket,
                                                    only_if={"redeemed": 1}))
    expect(producer.ask(booking), "wrong_state", user=ABSENT, data=ABSENT)
    expect(producer.ask(booking), "wrong_state", replayed=True, user=ABSENT, data=ABSENT)


def test_two_clerks_each_take_one_back(producer):
    item = Event(producer, capacity=5)
    order = item.register(quantity=5)
    first, second = (item.request("cancel", order, quantity=1) for _ in range(2))
    assert [reply["quantity"] for reply in producer.ask_many([first, second])] == [4, 3]
    expect(producer.ask(first), "confirmed", quantity=3, available=2, replayed=True)
    expect(item.cancel(order, quantity=4), "too_many", quantity=3)
    expect(item.cancel(order, quantity=3), "cancelled", available=5)
    expect(item.cancel(order, quantity=1), "wrong_state", state="cancelled")


def test_an_expired_hold_has_nothing_to_give_back(clock):
    item = Event(clock.producer, capacity=5)
    hold = item.hold(quantity=2, seconds=5)
    clock.advance(5)
    expect(item.cancel(hold, quantity=1), "wrong_state", state="expired")


def test_amounts_keep_a_place_in_line_and_serve_it(producer):
    event = Event(producer, capacity=3, waitlist=True)
    sale, first, second = event.burst(3, quantity=3)
    expect(event.change(first, add=1), "waiting", quantity=4, position=1)
    expect(event.cancel(first, quantity=2), "waiting", quantity=2, position=1)
    event.cancel(sale, quantity=1)
    expect(event.change(sale, add=1), "full", available=1, room=0)
    event.cancel(sale, quantity=1)
    assert event.states(first, second) == ["confirmed", "waiting"]


def test_each_add_counts_once_and_within_the_limits(producer):
    event = Event(producer, capacity=6, max_per_user=4)
    ticket = event.register(user="ann")
    first, second = (event.request("change", ticket, add=1) for _ in range(2))
    producer.ask_many([first, second])
    expect(producer.ask(first), "confirmed", quantity=3, replayed=True)
    expect(event.change(ticket, add=2), "user_limit")
    expect(event.change(ticket, add=4, override="user_limit"), "full", room=3)
    expect(event.change(ticket, add=10**9), "invalid", field="add")


def test_an_add_can_lapse(producer):
    event = Event(producer, capacity=5)
    ticket = event.register()
    growth = cart(event.step("change", ticket, add=1))
    producer.ask(growth), event.cancel(ticket)
    expect(producer.ask(growth), "ok", lapsed=[1])


def test_amounts_of_codes_and_seats(producer):
    pool, hall = new_pool(producer, "ABCD"), new_hall(producer, [("A", 1, 4)])
    keys, seats = pool.register(), hall.register()
    expect(pool.change(keys, add=2), "confirmed", codes=["A", "B", "C"])
    expect(pool.cancel(keys, quantity=1), "confirmed", codes=["A", "B"], available=1)
    expect(pool.cancel(keys, quantity=1, reuse=True), "confirmed", codes=["A"], available=2)
    expect(pool.change(keys, add=1000), "invalid", field="add")
    expect(hall.change(seats, add=2), "confirmed", seats=["A-1", "A-2", "A-3"])
    expect(hall.cancel(seats, quantity=1), "confirmed", seats=["A-1", "A-2"])
    expect(hall.change(seats, add=99), "invalid", field="add")


@pytest.mark.parametrize("op, fields, field", [
    ("cancel", {"quantity": 0}, "quantity"), ("cancel", {"quantity": 1, "keep": 1}, "quantity"),
    ("cancel", {"quantity": 1, "codes": "A"}, "quantity"),
    ("cancel", {"quantity": 1, "seats": "A-1"}, "quantity"),
    ("change", {"add": 0}, "add"), ("change", {"add": -1}, "add"),
    ("change", {"add": 1, "quantity": 3}, "add"), ("change", {"add": 1, "seats": "A-1"}, "add"),
    ("change", {"add": 1, "options": [], "wait": True}, "wait"),
    ("unredeem", {"code": "A"}, "registration"), ("unredeem", {"quantity": 0}, "quantity")])
def test_an_amount_that_is_unclear_is_invalid(producer, op, fields, field):
    event = Event(producer, capacity=5)
    expect(event.ask(op, event.register(quantity=2), **fields), "invalid", field=field)
