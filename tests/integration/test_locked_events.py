"""Something other than the daemon holds an event's lock."""

from collections import Counter

import pytest

from contract import Event, cart, expect
from faults.rush import Rush


def test_requests_wait_for_a_short_lock_and_keep_their_order(site):
    site.start()
    event, other = Event(site.producer, capacity=3), Event(site.producer, capacity=50)
    with site.locked(event.name):
        rush = Rush(site.producer, event.name)
        for _ in range(5):
            rush.push(1)
            expect(other.register(), "confirmed")
        assert rush.answered() == 0
    rush.expect_first(site, 3)


@pytest.mark.parametrize("count", [20_000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_a_pile_behind_a_locked_event_does_not_hold_up_the_others(site, count):
    site.start()
    event, other = Event(site.producer, capacity=count), Event(site.producer, capacity=1)
    with site.locked(event.name):
        rush = Rush(site.producer, event.name).push(count)
        expect(other.register(), "confirmed")
    replies = rush.replies()
    statuses = Counter(reply["status"] for reply in replies)
    assert statuses["busy"] > count / 2 and set(statuses) <= {"busy", "confirmed"}
    assert set(site.roster(event.name)) == {r["id"] for r in replies if r["status"] == "confirmed"}
    again = site.producer.ask(id=rush.ids[0], event=event.name)
    assert expect(again, "confirmed").get("replayed") is None


@pytest.mark.slow
def test_a_long_lock_answers_busy_and_takes_nothing(site):
    site.start()
    event, other = Event(site.producer, capacity=5), Event(site.producer, capacity=5)
    requests = [event.request(), cart(other.step(), event.step())]
    with site.locked(event.name):
        for reply in site.producer.ask_many(requests):
            assert expect(reply, "busy")["message"]
        expect(other.get(), "ok", confirmed=0)
    assert [reply["status"] for reply in site.producer.ask_many(requests)] == ["confirmed", "ok"]
