"""Taking places and giving them back: limits, options, users and the order of checks."""

import random

from contract import ABSENT, Event, expect, statuses
from harness import unique

PAST, FUTURE = "2001-01-01T00:00:00Z", "2999-01-01T00:00:00Z"


def test_a_reply_leaves_out_what_it_has_nothing_to_say_about(producer):
    event = Event(producer, capacity=100, options={"a": 5, "b": 5})
    bare = event.request()
    common = {"event": event.name, "status": "confirmed"}
    assert producer.ask(bare) == common | {
        "id": bare["id"], "registration": bare["id"], "quantity": 1, "available": 99}
    rich = event.request(user="Ann", quantity=2, options=["b", "a", "b"], data={"seat": 7})
    assert producer.ask(rich) == common | {
        "id": rich["id"], "registration": rich["id"], "user": "Ann", "quantity": 2,
        "options": ["a", "b"], "data": {"seat": 7}, "available": 97}
    assert event.get()["options"]["b"]["confirmed"] == 2


def test_a_crowd_for_the_last_places_passes_no_limit(producer):
    room = {"player": 30, "crew": 60, "lead": 1}
    event = Event(producer, capacity=100, options=room)
    chooser = random.Random(1)
    crowd = [event.request(options=chooser.sample(list(room), chooser.randint(0, 3)))
             for _ in range(1000)]
    room["event"] = 100
    for request, reply in zip(crowd, producer.ask_many(crowd)):
        needs = ["event", *request["options"]]
        fits = all(room[name] for name in needs)
        expect(reply, "confirmed" if fits else "full")
        room |= {name: room[name] - fits for name in needs}
    final = expect(event.get(), "ok", confirmed=100)
    assert {name: option["available"] for name, option in final["options"].items()} == {
        name: room[name] for name in ("player", "crew", "lead")}


def test_a_group_does_not_pass_the_capacity(producer):
    event = Event(producer, capacity=3)
    replies = producer.ask_many(event.request(quantity=n) for n in (4, 2, 2, 1))
    assert statuses(replies) == ["full", "confirmed", "full", "confirmed"]
    assert [reply["available"] for reply in replies] == [3, 1, 1, 0]


def test_full_names_the_first_short_option_in_byte_order(producer):
    event = Event(producer, capacity=2, options={"A": 9, "a": 0, "Z": 0})
    expect(event.register(options=["a", "Z", "A"]), "full", option="Z", available=2)
    expect(event.register(options=["a"], quantity=3), "full", option=ABSENT)
    assert event.get()["options"]["A"]["confirmed"] == 0


def test_min_quantity_takes_what_every_limit_allows(producer):
    event = Event(producer, capacity=10, options={"a": 3}, max_per_user=5, waitlist=True)
    up_to_nine = {"quantity": 9, "min_quantity": 2}
    expect(event.register(user="ann", options="a", **up_to_nine), "confirmed", quantity=3)
    expect(event.register(user="ann", **up_to_nine), "confirmed", quantity=2)
    expect(event.register(user="ann", **up_to_nine), "user_limit")
    expect(event.register(user="bob", quantity=1), "confirmed", available=4)
    expect(event.register(user="cy", **up_to_nine), "confirmed", quantity=4)
    expect(event.register(user="dee", **up_to_nine), "full")
    expect(event.register(user="dee", quantity=2, min_quantity=2), "waiting")


def test_cancelling_twice_gives_back_once(producer):
    event = Event(producer, capacity=5)
    first, _ = event.burst(2, quantity=2)
    expect(event.cancel(first), "cancelled", available=3)
    expect(event.cancel(first), "cancelled", available=3)


def test_a_part_is_not_given_back_as_the_whole(producer):
    event = Event(producer, capacity=10)
    hold = event.hold(quantity=6)
    expect(event.confirm(hold, quantity=4), "confirmed", quantity=4, available=6)
    expect(event.cancel(hold, keep=3), "confirmed", quantity=3, available=7)
    expect(event.cancel(hold, keep=3), "confirmed", quantity=3, available=7)
    expect(event.cancel(hold, keep=9), "confirmed", quantity=3, available=7)


def test_a_user_blocked_by_their_own_hold_is_told_which(producer):
    event = Event(producer, capacity=9, max_per_user=1)
    first = event.hold(user="ann")
    expect(event.hold(user="ann"), "user_limit", registrations=[first["id"]])
    event.release(first)
    expect(event.hold(user="ann"), "held")


def test_the_user_limit_counts_confirmed_held_and_waiting_places(producer):
    event = Event(producer, capacity=3, max_per_user=5, waitlist=True)
    mine = [event.register(user="ann", quantity=2), event.hold(user="ann"),
            event.register(user="ann", quantity=2)]
    assert statuses(mine) == ["confirmed", "held", "waiting"]
    expect(event.register(user="ann"), "user_limit", registrations=[r["id"] for r in mine])


def test_a_new_user_limit_counts_earlier_places_and_lists_the_oldest_ten(producer):
    event = Event(producer, capacity=99)
    mine = event.burst(13, user="ann")
    event.cancel(mine[0])
    event.set(max_per_user=12)
    expect(event.register(user="ANN"), "user_limit", registrations=[r["id"] for r in mine[1:11]])
    expect(event.register(user="bob", quantity=13), "user_limit", registrations=ABSENT)


def test_a_registration_belongs_to_one_event(producer):
    mine = Event(producer, capacity=1).register()
    expect(Event(producer, capacity=1).cancel(mine), "unknown_registration")


def test_checks_run_from_the_top_of_the_table_down(producer):
    event = Event(producer, capacity=0, max_per_user=1, opens_at=FUTURE, closes_at=PAST)
    wrong = {"event": unique(), "quantity": 0, "deadline": PAST, "options": "x", "user": "ann"}
    for status, field, mend in [("invalid", "quantity", {"quantity": 2}),
                                ("unknown_event", ABSENT, {"event": event.name}),
                                ("too_late", ABSENT, {"deadline": FUTURE}),
                                ("invalid", "options", {"options": None, "user": None}),
                                ("invalid", "user", {"user": "ann"})]:
        assert expect(producer.ask(wrong), status, field=field)["message"]
        wrong |= mend
    for status, mend in [("not_open", {"opens_at": "never"}), ("closed", {"closes_at": "never"}),
                         ("user_limit", {"max_per_user": 2}), ("full", {"capacity": 2})]:
        assert expect(producer.ask(wrong), status)["message"]
        event.set(**mend)
    expect(producer.ask(wrong), "confirmed", message=ABSENT)


def test_the_sale_window_is_exact_to_the_millisecond(clock):
    event = Event(clock.producer, capacity=9, opens_at=clock.after(0.001),
                  closes_at=clock.after(0.002))
    expect(event.register(), "not_open")
    clock.advance(0.001)
    hold, sold = expect(event.hold(), "held"), expect(event.register(), "confirmed")
    clock.advance(0.001)
    expect(event.register(), "closed")
    expect(event.confirm(hold), "confirmed")
    expect(event.cancel(sold), "cancelled")


def test_a_deadline_is_read_on_the_databases_clock(clock):
    event = Event(clock.producer, capacity=9)
    expect(event.register(deadline=clock.after(-0.001)), "too_late")
    expect(event.set(capacity=1, deadline=clock.after(-0.001)), "too_late")
    expect(event.register(deadline=clock.after(0.001)), "confirmed", available=8)
