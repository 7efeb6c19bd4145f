"""Several steps, all or nothing."""

import pytest

from contract import ABSENT, Event, cart, expect, new_pool, statuses
from harness import unique


def test_the_lines_of_a_cart_are_checked_together(producer):
    event = Event(producer, capacity=3)
    refused = cart(event.step(quantity=2), event.step(quantity=2))
    expect(producer.ask(refused), "full", step=2, event=event.name, steps=ABSENT)
    expect(event.get(), "ok", available=3)
    expect(event.look_up(registration=refused["id"] + ".1"), "unknown_registration")

    reply = expect(producer.ask(cart(event.step(), event.step(quantity=2))), "ok", event=ABSENT)
    assert reply["steps"] == [
        {"event": event.name, "status": "confirmed", "registration": f"{reply['id']}.{n}",
         "quantity": n, "available": available} for n, available in [(1, 2), (2, 0)]]


def test_a_refused_step_undoes_every_kind_of_step_before_it(producer):
    event = Event(producer, capacity=9, options={"a": 9}, max_per_user=5, waitlist=True)
    pool = new_pool(producer, "ABCDE")
    holds = event.burst(3, "hold", user="ann", options="a")
    issued = pool.register(quantity=2)
    event.register(user="bob", options="a", quantity=5)
    waiter = expect(event.register(user="cy", quantity=2), "waiting")

    def everything():
        looks = [event.request("get_event"), pool.request("get_event"),
                 *(event.request("get_registration", one) for one in (*holds, waiter)),
                 *(pool.request("get_code", code=code) for code in "ABCDE")]
        return [reply | {"id": None} for reply in producer.ask_many(looks)]

    before = everything()
    steps = [event.step("confirm", holds[0]), event.step("extend", holds[1], seconds=9999),
             event.step("release", holds[2]), event.step("cancel", waiter), event.step(user="ann"),
             pool.step("redeem", code="A"), pool.step("cancel", issued, keep=1),
             pool.step("redeem", code="D"), pool.step()]
    expect(producer.ask(cart(*steps, pool.step("redeem", code="A"))), "already_redeemed", step=10)
    assert everything() == before
    expect(producer.ask(cart(*steps))["steps"][-1], "confirmed", codes=["C"])


def test_a_refusal_lists_every_step_that_is_refused_without_the_refused_ones(producer):
    event, closed = Event(producer, capacity=3), Event(producer, capacity=3, closes_at=1)
    request = cart(event.step(quantity=2), event.step(quantity=2), event.step(), closed.step(),
                   event.step(), event.step(options="unknown"))
    refusal = expect(producer.ask(request), "full", step=2, available=1, refused_steps=[2, 4, 5, 6])
    expect(event.get(), "ok", available=3)
    assert producer.ask(request) == refusal | {"replayed": True}


def test_a_step_sees_what_those_before_it_did(producer):
    event, id = Event(producer, capacity=5, max_per_user=2), unique()
    steps = [event.step("hold", user="ann"), event.step("confirm", registration=f"{id}.1")]
    assert statuses(producer.ask(cart(*steps, id=id))["steps"]) == ["held", "confirmed"]
    expect(producer.ask(cart(event.step(user="Ann"), event.step(user="ANN"))), "user_limit", step=2)


def test_a_swap_takes_the_place_it_frees_before_the_waitlist_can(producer):
    event = Event(producer, capacity=2, waitlist=True)
    mine, waiter = event.register(quantity=2), event.register()
    expect(producer.ask(cart(event.step("cancel", mine), event.step())), "ok")
    expect(event.look_up(waiter), "confirmed")


def test_a_step_neither_waits_nor_takes_what_was_set_aside(producer):
    event = Event(producer, capacity=3, waitlist=True)
    mine, _, _ = event.register(), event.register(), event.register(quantity=3)
    expect(producer.ask(cart(event.step())), "full", step=1)
    expect(producer.ask(cart(event.step("cancel", mine), event.step(quantity=2))), "full", step=2)


def test_an_unknown_event_comes_before_any_refusal_and_is_not_remembered(producer):
    event, missing = Event(producer, capacity=0), unique()
    request = cart(event.step(), {"event": missing})
    expect(producer.ask(request), "unknown_event", step=2, event=missing)
    producer.new_event(event=missing, capacity=1)
    expect(producer.ask(request), "full", step=1, replayed=ABSENT)


@pytest.mark.parametrize("field, value", [
    ("id", "x"), ("reply_to", "x"), ("deadline", 1), ("op", "batch"), ("op", "set_event"),
    ("op", "get_event"), ("quantity", 0), ("event", None), ("options", "unknown")])
def test_a_bad_step_is_named(producer, field, value):
    event = Event(producer, capacity=5)
    expect(producer.ask(cart(event.step(), event.step() | {field: value})), "invalid", step=2,
           field=field)
    expect(event.get(), "ok", confirmed=0)


def test_the_limits_of_a_cart(producer):
    event = Event(producer, capacity=249)
    for steps in [], [event.step()] * 201, "text", [7]:
        expect(producer.ask(cart(steps=steps)), "invalid", field="steps")
    expect(producer.ask(cart(event.step(), event=event.name)), "invalid", field="event")
    expect(producer.ask(cart(event.step(), id=unique().ljust(251, "x"))), "invalid", field="id")
    reply = producer.ask(cart(*[event.step()] * 200, id=unique().ljust(250, "x")))
    expect(event.look_up(registration=reply["id"] + ".200"), "confirmed", available=49)


def test_a_cart_is_replayed_as_it_stands_now_or_as_it_was_refused(producer):
    one, other = Event(producer, capacity=1), Event(producer, capacity=1)
    granted, refused = cart(one.step("hold"), other.step()), cart(other.step())
    steps, refusal = producer.ask(granted)["steps"], producer.ask(refused)
    other.cancel(steps[1])
    assert statuses(expect(producer.ask(granted), "ok", replayed=True)["steps"]) == [
        "held", "cancelled"]
    assert producer.ask(refused) == refusal | {"replayed": True}


def test_a_carts_names_are_taken_in_every_event_it_names(producer):
    one, other = Event(producer, capacity=9), Event(producer, capacity=9)
    id = producer.ask(cart(one.step(), other.step()))["id"]
    expect(other.register(id=id), "id_conflict")
    expect(other.register(id=f"{id}.2"), "id_conflict")
    expect(producer.ask(cart(other.step(), one.step(), id=id)), "id_conflict")

    id = unique()
    other.register(id=f"{id}.2")
    expect(producer.ask(cart(one.step(), other.step(), id=id)), "id_conflict")
    expect(one.get(), "ok", confirmed=1)


def test_a_cart_keeps_its_place_in_each_events_order(producer):
    one, other = Event(producer, capacity=9999), Event(producer, capacity=9999)
    requests = [request for _ in range(200) for request in (
        *(one.request() for _ in range(25)), cart(one.step(), other.step()), other.request())]
    seen = {one.name: [], other.name: []}
    for reply in producer.ask_many(requests):
        for step in reply.get("steps", [reply]):
            seen[step["event"]].append(step["available"])
    assert seen == {one.name: list(range(9998, 9998 - 5200, -1)),
                    other.name: list(range(9998, 9998 - 400, -1))}
