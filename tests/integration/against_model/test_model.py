"""Random bursts at the real daemon: every reply, notice, change and row must be the model's.

The model knows nothing of transactions or batch messages, so this also shows that neither changes
an answer.
"""

import json
import random

import pytest

from faults.comparison import (compare_feed, compare_notices, compare_order_lines, compare_views,
                               wait_for_delivery)
from model import Model, orders, steps, tickets
from model.archiving import WEEK_S
from model_requests import Requests

BURST_SIZES = [1, 1, 2, 3, 10, 30, 100]
BATCH_SIZES = [1, 2, 5, 20, 1000]


def one_by_one(producer, requests):
    # Replies to one id on different events have no order, so each request gets its own list.
    producer.push_many(request | {"reply_to": producer.key(f"reply:{number}")}
                       for number, request in enumerate(requests))
    return producer.replies(range(len(requests)))


def in_batches(producer, requests):
    sizes, batches = random.Random(requests[0]["id"]), []
    while requests:
        size = sizes.choice(BATCH_SIZES)
        batches.append({"op": "batch", "requests": requests[:size]})
        requests = requests[size:]
    return [reply for batch in producer.ask_many(batches) for reply in batch["replies"]]


def differences(have, want):
    if isinstance(have, list) and isinstance(want, list) and len(have) == len(want):
        return differences(dict(enumerate(have)), dict(enumerate(want)))
    if isinstance(have, dict) and isinstance(want, dict):
        return {key: differences(have.get(key), want.get(key))
                for key in have | want if not have.get(key) == want.get(key)}
    return have, want


def compare_burst(send, producer, model, requests):
    """A request about an order may be overtaken in the events that it does not name. So the burst
    is cut before anything else touches one of those."""
    burst, orders_by_event = [], {}
    for request in requests:
        order = request.get("order")
        events = orders.events_of(model, request) if order else {
            leaf["event"] for leaf in steps.leaves(request)}
        if any(orders_by_event.get(name, order) != order for name in events):
            compare_replies(send, producer, model, burst)
            burst, orders_by_event = [], {}
        if order:
            orders_by_event |= dict.fromkeys(events - orders.named_events(request), order)
        burst.append((request, model.decide(request)))
    compare_replies(send, producer, model, burst)


def compare_replies(send, producer, model, burst):
    replies = send(producer, [request for request, _ in burst])
    for (request, wanted), reply in zip(burst, replies, strict=True):
        comparable = reply | {"message": True} if reply.get("message") else reply
        assert comparable == wanted, (
            f"(daemon, model) {differences(comparable, wanted)} for {json.dumps(request)}")
        tickets.learn(model.tickets, wanted, reply)


def catch_up(send, producer, model):
    """Time must not move on before each event has done its own work, such as a draw that was just
    asked for. A request waits for that."""
    compare_burst(send, producer, model, [{"id": "look", "op": "get_event", "event": name}
                                          for name in model.events])


def make_a_week_older(site, model):
    """Lets `archive` take all that there is so far. The clock stays, since the model forgets no
    request and the daemon would, at a time of its own."""
    for table in "registrations", "restocks":
        site.query(f"UPDATE headcount_{table} SET created_ms = created_ms - {WEEK_S * 1000}")
    for event in model.events.values():
        event.supply = [(*row, time - WEEK_S) for *row, time in event.supply]
        for r in event.registrations.values():
            r.created -= WEEK_S
            r.identity += 1  # A ticket is for a sale of one time, so those so far match nothing.


def play(clock, seed, send, rounds, bursts, sizes=BURST_SIZES):
    site, producer = clock.site, clock.producer
    site.settings["feed_enabled"] = True
    clock.advance(0)
    model = Model(clock.now_ms // 1000)
    requests = Requests(seed, model)
    choose = requests.random.choice
    for _ in range(rounds):
        for _ in range(bursts):
            compare_burst(send, producer, model, (requests.next() for _ in range(choose(sizes))))
        catch_up(send, producer, model)
        seconds = choose([1, 5, 5, 10, 20, 30])
        clock.advance(seconds, database_connections=choose([1, 2, 8]))
        model.pass_time(seconds)
        catch_up(send, producer, model)
        compare_views(site, model)
        compare_order_lines(site, model)
        if choose([True, False]):
            make_a_week_older(site, model)
    wait_for_delivery(site)
    compare_notices(producer, model)
    compare_feed(producer, model)
    assert len(set(model.tickets.values())) == len(model.tickets)
    site.check()


@pytest.mark.parametrize("seed, send", [
    pytest.param(1, one_by_one, marks=pytest.mark.slow), (2, in_batches),
    *(pytest.param(seed, send, marks=pytest.mark.slow)
      for seed in range(3, 18) for send in (one_by_one, in_batches))])
def test_random_bursts_match_the_model(clock, seed, send):
    play(clock, seed, send, rounds=10, bursts=10)


@pytest.mark.slow
@pytest.mark.parametrize("seed, send", [(101, one_by_one), (102, in_batches)])
def test_bursts_larger_than_a_transaction_match_the_model(clock, seed, send):
    play(clock, seed, send, rounds=2, bursts=1, sizes=[5000])
