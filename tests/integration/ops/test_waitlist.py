"""The waitlist, and the notices that tell of it."""

import pytest

from contract import ABSENT, Event, expect, statuses


def sold_out(producer, capacity, **settings):
    event = Event(producer, capacity=capacity, waitlist=True, **settings)
    return event, event.burst(capacity)


def test_those_who_find_no_room_wait_unless_they_decline(producer):
    event, _ = sold_out(producer, 1)
    expect(event.register(), "waiting", position=1, available=0)
    expect(event.hold(quantity=3), "waiting", position=2, expires_at=ABSENT)
    expect(event.register(wait=False), "full")
    expect(event.get(), "ok", waiting=2)


def test_positions_close_up_and_a_shrunk_group_keeps_its_own(producer):
    event, _ = sold_out(producer, 0)
    first, second, third = event.burst(3, quantity=3)
    expect(event.cancel(second, keep=1), "waiting", position=2)
    expect(event.release(first), "cancelled", position=ABSENT)
    expect(event.look_up(second), "waiting", position=1, quantity=1)
    expect(event.look_up(third), "waiting", position=2)


@pytest.mark.parametrize("op, fields", [
    ("cancel", {}), ("release", {}), ("set_event", {"capacity": 2}), ("restock", {"quantity": 1})])
def test_a_newcomer_does_not_jump_the_waitlist(producer, op, fields):
    event = Event(producer, capacity=1, waitlist=True)
    inside, waiter = event.hold(), event.register()
    _, newcomer = producer.ask_many([event.request(op, None if fields else inside, **fields),
                                     event.request()])
    expect(newcomer, "waiting", position=1)
    expect(event.look_up(waiter), "confirmed")
    assert event.notices(1) == [("promoted", waiter["id"])]


def test_a_newcomer_does_not_jump_the_waitlist_at_an_expiry(clock):
    event = Event(clock.producer, capacity=1, waitlist=True)
    _, waiter, newcomer = event.hold(seconds=1), event.register(), event.request()
    clock.advance(1, start=False)
    clock.producer.push(newcomer)
    clock.advance(0)
    newcomer = expect(clock.producer.reply(newcomer["id"]), "waiting", position=2)
    expect(event.look_up(waiter), "confirmed")
    expect(event.look_up(newcomer), "waiting", position=1)


@pytest.mark.parametrize("order, after_one, after_two", [
    ("strict", ["waiting", "waiting"], ["confirmed", "waiting"]),
    ("fill", ["waiting", "confirmed"], ["waiting", "confirmed"])])
def test_a_group_is_passed_over_only_in_fill_order(producer, order, after_one, after_two):
    event, sold = sold_out(producer, 3, waitlist_order=order)
    group, single = event.register(quantity=2), event.register()
    event.cancel(sold[0])
    assert event.states(group, single) == after_one
    event.cancel(sold[1])
    assert event.states(group, single) == after_two


def test_places_set_aside_are_available_but_not_to_be_had(producer):
    event, sold = sold_out(producer, 3)
    event.register(quantity=3)
    event.cancel(sold[0])
    expect(event.register(wait=False), "full", available=1)
    expect(event.register(quantity=2, min_quantity=1), "full", available=1)


def test_a_full_option_holds_up_only_those_who_share_an_option(producer):
    event = Event(producer, capacity=9, waitlist=True, options={"player": 1, "crew": 5, "meal": 2})
    event.register(options="player")
    expect(event.register(options=["player", "meal"]), "waiting")
    expect(event.register(options=["player", "meal"]), "waiting")
    expect(event.register(options="crew", quantity=5), "confirmed")
    # Only the oldest of the two sets a meal aside.
    expect(event.register(options="meal"), "confirmed")
    expect(event.register(options="meal", wait=False), "full", option="meal")
    expect(event.register(quantity=2), "confirmed", available=0)


def test_a_group_that_lacks_only_the_events_places_holds_up_everyone(producer):
    event, sold = sold_out(producer, 3, options={"player": 3, "crew": 3})
    event.register(options="player", quantity=2)
    event.cancel(sold[0])
    expect(event.register(options="crew"), "waiting", position=2)


@pytest.mark.parametrize("too_large", [{"quantity": 4}, {"quantity": 3, "options": "a"}])
def test_one_who_asks_for_more_than_a_whole_capacity_holds_up_nobody(producer, too_large):
    event = Event(producer, capacity=3, waitlist=True, options={"a": 2})
    group = expect(event.register(**too_large), "waiting")
    expect(event.register(options="a"), "confirmed")
    event.set(capacity=5, options={"a": 4})
    expect(event.look_up(group), "confirmed")


@pytest.mark.parametrize("op, fields", [
    ("cancel", {}), ("cancel", {"keep": 1}), ("set_event", {"waitlist_order": "fill"})])
def test_the_line_moves_when_what_held_it_up_goes(producer, op, fields):
    event, _ = sold_out(producer, 1)
    event.set(capacity=3)
    group, single = event.register(quantity=3), event.register()
    expect(single, "waiting")
    event.ask(op, group if op == "cancel" else None, **fields)
    expect(event.look_up(single), "confirmed")


def test_the_line_is_served_after_the_waitlist_and_the_sale_have_closed(producer):
    event, [sold] = sold_out(producer, 1)
    waiter = event.register()
    expect(event.set(waitlist=False), "ok", waiting=1)
    expect(event.register(), "full")
    event.set(closes_at=1)
    event.cancel(sold)
    expect(event.look_up(waiter), "confirmed")


def test_an_offer_that_runs_out_goes_to_the_next_in_line(clock):
    event, [sold] = sold_out(clock.producer, 1, offer_seconds=60)
    first, second = event.hold(user="Ann", seconds=5, data=[1]), event.hold()
    event.cancel(sold)
    offer = {"event": event.name, "registration": first["id"], "user": "Ann", "quantity": 1,
             "data": [1], "id": ABSENT}
    [notice] = clock.producer.wait_for_notices(event.name, 1)
    expect(notice, "held", type="promoted", at=clock.after(0), expires_at=clock.after(60), **offer)

    clock.advance(60)
    _, expired, promoted = clock.producer.wait_for_notices(event.name, 3)
    expect(expired, "expired", type="expired", at=clock.after(0), **offer)
    expect(promoted, "held", type="promoted", registration=second["id"], expires_at=clock.after(60))
    assert statuses([event.confirm(first), event.confirm(second)]) == ["expired", "confirmed"]


def test_holds_expire_in_order_of_time_and_then_of_age(clock):
    event = Event(clock.producer, capacity=3, waitlist=True)
    last, first, second = event.hold(seconds=2), event.hold(seconds=1), event.hold(seconds=1)
    waiter = event.register()
    clock.advance(5)
    assert event.notices(4) == [*(("expired", hold["id"]) for hold in (first, second, last)),
                                ("promoted", waiter["id"])]


def test_notices_differ_across_events_and_have_one_field(site):
    site.start()
    for _ in range(2):
        event, _ = sold_out(site.producer, 0)
        event.register()
        event.set(capacity=1)
    assert len(site.producer.wait_for_notices(None, 2)) == 2
    entries = site.producer.redis.xrange(site.producer.key("notices"))
    assert [list(fields) for _, fields in entries] == [["json"], ["json"]]
