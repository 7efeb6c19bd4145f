"""The same id again."""

import pytest

from contract import ABSENT, Event, expect, new_pool, statuses
from harness import unique, wait_until

DAY_S = 86_400


@pytest.mark.parametrize("batches", [1, 2])
def test_a_request_pushed_twice_takes_effect_once(producer, shared_site, batches):
    event = Event(producer, capacity=5)
    request = event.request()
    first, second = (producer.ask_many([request] * 2) if batches == 1
                     else [producer.ask(request), producer.ask(request)])
    expect(first, "confirmed", replayed=ABSENT)
    assert second == first | {"replayed": True}
    assert list(shared_site.roster(event.name)) == [request["id"]]


def test_a_retry_does_not_flip_a_refusal(producer):
    event = Event(producer, capacity=1)
    sold, request = event.register(), event.request()
    refusal = expect(producer.ask(request), "full")
    event.cancel(sold)
    assert producer.ask(request) == refusal | {"replayed": True}
    expect(producer.ask(request, quantity=2), "id_conflict", replayed=ABSENT)
    expect(event.register(), "confirmed")


def test_a_repeated_success_reports_how_things_stand_now(producer):
    event = Event(producer, capacity=5)
    hold = event.request("hold", quantity=3)
    event.confirm(producer.ask(hold), quantity=2)
    expect(producer.ask(hold), "confirmed", quantity=2, available=3, replayed=True)


def test_a_repeated_change_to_an_event_changes_nothing(producer):
    event = Event(producer, capacity=0)
    changes = [event.request("set_event", capacity=5), event.request("restock", quantity=2)]
    producer.ask_many(changes)
    event.set(capacity=1)
    for reply in producer.ask_many(changes):
        expect(reply, "ok", capacity=1, replayed=True)


def test_repeated_pool_requests_change_nothing(producer):
    pool = new_pool(producer, "A")
    add, redeem = pool.request("add_codes", codes=["A", "B"]), pool.request("redeem", code="B")
    _, redeemed = producer.ask_many([add, redeem])
    expect(producer.ask(add), "ok", added=1, duplicates=1, confirmed=1, replayed=True)
    expect(producer.ask(redeem, code="b"), "redeemed", replayed=True)
    pool.cancel(redeemed)
    expect(producer.ask(redeem), "void", replayed=True)


def test_spelling_order_defaults_and_delivery_are_not_meaning(producer):
    event = Event(producer, capacity=5, options={"a": 5, "7": 5})
    first = event.register(user="Ann", options=["a", "7"], data={"x": 1, "y": [2]})
    inbox = unique()
    producer.push({"data": {"y": [2.0], "x": 1}, "options": [7, "a", "a"], "user": " ANN",
                   "quantity": "1", "min_quantity": 1, "wait": "true", "deadline": 1,
                   "reply_to": producer.key(f"reply:{inbox}"), "event": event.name,
                   "id": first["id"]})
    assert producer.reply(inbox) == first | {"replayed": True}


@pytest.mark.parametrize("change", [
    {"op": "register"}, {"user": "bob"}, {"user": None}, {"quantity": 3}, {"min_quantity": 1},
    {"options": []}, {"data": "1"}, {"data": None}, {"wait": False}, {"seconds": 600}], ids=str)
def test_any_other_meaning_is_a_conflict(producer, change):
    event = Event(producer, capacity=9, options={"a": 9})
    request = event.request("hold", user="ann", quantity=2, options="a", data=1)
    replies = producer.ask_many([request, request | change, request])
    assert statuses(replies) == ["held", "id_conflict", "held"]
    expect(producer.ask(request | change), "id_conflict")


def test_letter_case_is_meaning_in_a_case_sensitive_event(producer):
    event = Event(producer, capacity=5, case_sensitive=True)
    expect(event.register(id=event.register(user="ann")["id"], user="Ann"), "id_conflict")


def test_one_id_cannot_serve_two_ops(producer):
    event = Event(producer, capacity=5)
    hold = event.hold()
    expect(event.confirm(hold, id=hold["id"]), "id_conflict")
    expect(event.register(id=event.extend(hold)["id"]), "id_conflict")
    expect(event.get(), "ok", held=1, confirmed=0)


def test_too_late_is_final_whatever_the_new_deadline(producer):
    event = Event(producer, capacity=5)
    late = expect(event.register(deadline=1), "too_late")
    expect(event.register(id=late["id"]), "too_late", replayed=True)


def test_what_decided_nothing_is_not_remembered(producer):
    request = {"id": unique(), "event": unique(), "options": "a"}
    look = {"id": request["id"], "event": request["event"], "op": "get_event"}
    expect(producer.ask(request), "unknown_event")
    producer.new_event(event=request["event"], capacity=5)
    expect(producer.ask(request), "invalid", field="options")
    expect(producer.ask(look), "ok", confirmed=0)
    producer.new_event(event=request["event"], options={"a": 1})
    expect(producer.ask(request), "confirmed", replayed=ABSENT)
    expect(producer.ask(look), "ok", confirmed=1, replayed=ABSENT)


def test_a_request_is_remembered_for_a_week_or_as_long_as_its_registration(clock):
    producer = clock.producer
    event = Event(producer, capacity=2)
    hold, refused = event.request("hold"), event.request(quantity=2)
    in_cart = {"id": "cart", "op": "all", "steps": [event.step("hold")]}
    assert statuses(producer.ask_many([hold, in_cart, refused])) == ["held", "ok", "full"]
    clock.advance(7 * DAY_S - 1)
    expect(producer.ask(refused), "full", replayed=True)
    clock.advance(2)
    wait_until(lambda: producer.ask(refused)["status"] == "confirmed", "it to be forgotten")
    expect(producer.ask(hold), "expired", replayed=True)
    expect(producer.ask(in_cart), "ok", replayed=True)
