"""Loads whose shape, rather than size, could make batches crawl or change an answer."""

import itertools
import json

import pytest

from contract import Event, ask_in_one_batch, expect, statuses
from faults.proxy import Fault, Proxy
from faults.wire import mentions
from harness import unique


def test_every_waiter_asks_for_something_else(shared_site):
    options = [str(number) for number in range(100)]
    event = Event(shared_site.producer, capacity=0, waitlist=True,
                  options=dict.fromkeys(options, 9))
    pairs = list(itertools.combinations(options, 2))
    replies = event.producer.ask_many(event.request(options=pair) for pair in pairs)
    assert [reply["position"] for reply in replies] == list(range(1, len(pairs) + 1))

    leaving = event.producer.ask_many(event.request("cancel", reply) for reply in replies[:100])
    assert set(statuses(leaving)) == {"cancelled"}
    event.set(capacity=1)
    assert event.states(*replies[100:102]) == ["confirmed", "waiting"]


@pytest.mark.slow
def test_refusing_users_with_much_data_shares_transactions(shared_site):
    event = Event(shared_site.producer, capacity="unlimited", max_per_user=10)
    users = range(600)
    event.producer.ask_many(event.request(user=user, data="x" * 4000)
                            for user in users for _ in range(10))
    replies = ask_in_one_batch(shared_site, event, [event.request(user=user) for user in users],
                               most_transactions=19)
    assert {(reply["status"], len(reply["registrations"])) for reply in replies} == {
        ("user_limit", 10)}


def test_user_limit_names_the_oldest_that_are_left(shared_site):
    event = Event(shared_site.producer, capacity="unlimited")
    made = event.burst(100, user="ann")
    event.set(max_per_user=10)
    cancels = [event.request("cancel", reply) for reply in made[:70]]
    *_, refusal = ask_in_one_batch(shared_site, event, [*cancels, event.request(user="ann")])
    expect(refusal, "user_limit", registrations=[reply["id"] for reply in made[70:80]])


@pytest.mark.slow
def test_a_repeat_is_not_starved_by_a_rush_on_other_events(site):
    daemon = site.start()
    producer = site.producer
    quiet, *busy = [Event(producer, capacity="unlimited") for _ in range(31)]
    shared = producer.key("reply:in-order")
    repeat = quiet.request()
    producer.ask(repeat)
    daemon.stop()
    rush = [event.request(reply_to=shared) for _ in range(1500) for event in busy]
    producer.push_many([*rush[:3000], repeat | {"reply_to": shared}, *rush[3000:]])
    site.start()
    producer.wait_drained()
    answered = [json.loads(text)["id"] for text in reversed(producer.redis.lrange(shared, 0, -1))]
    assert answered.index(repeat["id"]) < len(rush) * 0.8


def test_padding_cannot_push_a_field_out_of_a_request(producer):
    event = Event(producer, capacity=9, options={"open": 9, "shut": 0})
    request = event.request(id=unique("padded"))
    padded = json.dumps(request)[:-1] + ',"":null' * 119_000 + ',"options":["open","shut"]}'
    producer.redis.lpush(producer.key("requests"), padded)
    expect(producer.reply(request["id"]), "full", option="shut")


def test_stalled_transactions_of_quiet_events_do_not_hold_up_the_next(site):
    with Proxy(site.database) as proxy:
        daemon = site.start(**proxy.settings)
        *stalled, last = [Event(site.producer, capacity=1) for _ in range(4)]
        requests, traps = [event.request() for event in stalled], []
        for request in requests:
            traps.append(proxy.spoil(Fault.DELAY, mentions(request["event"])))
            site.producer.push(request)
            traps[-1].wait()
        expect(last.register(), "confirmed")
        assert not any(site.roster(event.name) for event in stalled)
        assert not daemon.log_lines("error: "), "it waited until the stalled ones were given up"
        for trap in traps:
            trap.release()
        for request in requests:
            expect(site.producer.reply(request["id"]), "confirmed")
