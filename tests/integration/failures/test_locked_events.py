"""Something other than the daemon holds an event's lock."""

import json
import random
import time
from collections import Counter

import pytest

from contract import Event, cart, expect, statuses
from faults.rush import Rush
from harness import wait_until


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


@pytest.mark.slow
@pytest.mark.parametrize("count", [20_000, 100_000])
def test_a_pile_behind_a_locked_event_does_not_hold_up_the_others(site, count):
    site.start()
    event, other = Event(site.producer, capacity=count), Event(site.producer, capacity=1)
    with site.locked(event.name):
        rush = Rush(site.producer, event.name).push(count)
        expect(other.register(), "confirmed")
    replies = rush.replies()
    counts = Counter(reply["status"] for reply in replies)
    assert counts["busy"] > count / 2 and set(counts) <= {"busy", "confirmed"}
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


def test_a_cart_that_names_a_locked_event_makes_way_for_those_behind_it(site):
    site.start()
    producer = site.producer
    locked, near, far, unwanted = (Event(producer, capacity=5) for _ in range(4))
    obstacle = cart(locked.step(), near.step())
    bystanders = [cart(near.step(), far.step()), far.request()]
    patient = [locked.request(), cart(locked.step(), unwanted.step())]
    with site.locked(locked.name):
        producer.push(patient[0], obstacle, patient[1], *bystanders)
        assert statuses(producer.replies([r["id"] for r in bystanders])) == ["ok", "confirmed"]
    expect(producer.reply(obstacle["id"]), "busy")
    assert statuses(producer.replies([r["id"] for r in patient])) == ["confirmed", "ok"]
    expect(near.get(), "ok", confirmed=1)


@pytest.mark.slow
def test_one_locked_item_holds_up_no_shopper_who_does_not_want_it(site):
    site.start()
    producer, chance = site.producer, random.Random(1)
    items = [Event(producer, capacity="unlimited") for _ in range(200)]
    key = producer.key("reply:shoppers")
    unanswered, markers = {}, {}  # The round in which each id was pushed.

    def shop(number):
        wanted = chance.sample(items, 4 if chance.random() < 0.3 else 1)
        request = cart(*(item.step() for item in wanted)) if wanted[1:] else wanted[0].request()
        if items[0] not in wanted:
            request["reply_to"] = key
            unanswered[request["id"]] = number
        return request

    def marker(number):
        """It waits for the lock until it is told `busy`. Its round must not wait as long."""
        request = items[0].request(reply_to=key)
        markers[request["id"]] = number
        return request

    def collect():
        for reply in map(json.loads, producer.redis.rpop(key, 10_000) or []):
            if reply["id"] in markers:
                expect(reply, "busy")
                assert markers.pop(reply["id"]) not in unanswered.values()
            else:
                assert reply["status"] in ("ok", "confirmed")
                del unanswered[reply["id"]]
        return not unanswered

    with site.locked(items[0].name):
        for number in range(300):
            producer.push_many([marker(number), *(shop(number) for _ in range(20))])
            time.sleep(0.02)  # The shoppers' pace.
            collect()
        wait_until(collect, "the last replies")


@pytest.mark.slow
def test_a_backlog_behind_a_locked_event_is_turned_away_for_a_request_behind_it(site):
    """That only its first claim has to wait is shown in tests/unit/test_scheduler.c."""
    producer = site.producer
    with site.start():
        event, other = Event(producer, capacity=1), Event(producer, capacity=2)
    rush = Rush(producer, event.name).push(60_000)
    with site.locked(event.name):
        site.start()
        expect(other.register(), "confirmed")
        # All but those that the daemon can hold at once.
        assert rush.answered() >= 60_000 - 12_288
        assert set(statuses(map(json.loads, producer.redis.lrange(rush.key, 0, -1)))) == {"busy"}


@pytest.mark.slow
def test_sweeps_reach_an_event_behind_more_locked_ones_than_a_sweep_takes(clock):
    site, producer = clock.site, clock.producer
    names = [f"locked-{n}" for n in range(1_100)]
    producer.ask_many({"op": "set_event", "event": name, "capacity": 1} for name in names)
    producer.ask_many({"op": "hold", "event": name, "seconds": 10} for name in names)
    event = Event(producer, capacity=1)
    hold = event.hold(seconds=20)
    with site.locked(names[0]) as cursor:
        for name in names:
            cursor.execute("SELECT 1 FROM headcount_events WHERE name = %s FOR UPDATE", (name,))
        clock.advance(20)
        wait_until(lambda: producer.notices(event.name), "the expiry", 20)
    assert event.notices(1) == [("expired", hold["registration"])]
    producer.wait_for_notices(None, len(names) + 1)


@pytest.mark.slow
def test_an_event_at_its_own_work_turns_away_only_what_piles_up(clock):
    site, producer = clock.site, clock.producer
    event, other = Event(producer, capacity="unlimited"), Event(producer, capacity=1)
    Rush(producer, event.name, op="hold", seconds=10).push(20_000).wait_for(20_000)
    site.query("CREATE TABLE brake (seconds DOUBLE) SELECT 1.0 AS seconds")
    site.query("CREATE TRIGGER slow BEFORE UPDATE ON headcount_events FOR EACH ROW "
               f"IF NEW.name = '{event.name}' THEN DO SLEEP((SELECT seconds FROM brake)); END IF")
    clock.advance(10)
    rush = Rush(producer, event.name).push(20_000)
    expect(other.register(), "confirmed")
    assert site.value("SELECT held FROM headcount_events WHERE name = %s", event.name) > 0
    site.query("UPDATE brake SET seconds = 0")
    answers = statuses(rush.replies())
    assert set(answers[:6_000]) == {"confirmed"} and answers.count("busy") > 6_000
