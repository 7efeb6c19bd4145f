"""Random bursts at the real daemon: every reply, notice and row must be the model's.

The model knows nothing of batches, so this also shows that their boundaries change no answer.
"""

import json

import pytest

from harness import utc
from model import Model
from model_requests import Requests

BURST_SIZES = [1, 1, 2, 3, 10, 30, 100]


def comparable(reply):
    return reply | {"message": True} if reply.get("message") else reply


def compare_burst(producer, model, requests):
    burst = [(request, model.decide(request)) for request in requests]
    # Replies to one id on different events have no order, so each request gets its own list.
    producer.push_many(request | {"reply_to": producer.key(f"reply:{number}")}
                       for number, (request, _) in enumerate(burst))
    for (request, wanted), reply in zip(burst, producer.replies(range(len(burst)))):
        assert comparable(reply) == wanted, f"in reply to {json.dumps(request)}"


def compare_notices(producer, event):
    notices = producer.wait_for_notices(event.name, len(event.notices)) if event.notices else []
    assert [{name: value for name, value in notice.items() if name != "notice"}
            for notice in notices] == event.notices


def compare_rows(site, event):
    roster = {name: (row["status"], row["user"], row["user_key"], row["quantity"],
                     json.loads(row["options"]), json.loads(row["data"] or "null"),
                     row["status"] == "held" and row["expires_at"])
              for name, row in site.roster(event.name).items()}
    assert roster == {r.name: (r.state, r.user, r.key, r.quantity, r.options, r.data,
                               r.state == "held" and utc(r.expires * 1000))
                      for r in event.registrations.values()}

    def view(name):
        return site.query(f"SELECT * FROM headcount_{name} WHERE event = %s", event.name)

    [counts] = view("availability")
    assert counts.items() <= (event.describe() | {"event": event.name}).items()
    assert ({row["code"]: (row["status"], row["registration"]) for row in view("code_list")}
            == {code.spelling: (event.describe_code(code)["status"], code.registration)
                for code in event.pool.values()})
    assert (sorted(((row["producer"], row["quantity"]) for row in view("supply")), key=str)
            == sorted(event.supply, key=str))


def play(clock, seed, rounds, bursts, sizes=BURST_SIZES):
    model = Model(clock.now_ms // 1000)
    requests = Requests(seed, model)
    choose = requests.random.choice
    compare_burst(clock.producer, model, requests.opening())
    for _ in range(rounds):
        for _ in range(bursts):
            compare_burst(clock.producer, model, (requests.next() for _ in range(choose(sizes))))
        seconds = choose([1, 5, 5, 10, 20, 30])
        clock.advance(seconds, database_connections=choose([1, 2, 8]))
        model.pass_time(seconds)
        # A sweep may or may not come first. Either way, time must not move on before it has.
        compare_burst(clock.producer, model, [{"id": "look", "op": "get_event", "event": name}
                                              for name in model.events])
    for event in model.events.values():
        compare_notices(clock.producer, event)
        compare_rows(clock.site, event)
    clock.site.check()


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.slow)
                                          for seed in range(3, 31))])
def test_random_bursts_match_the_model(clock, seed):
    play(clock, seed, rounds=10, bursts=10)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [101, 102])
def test_bursts_larger_than_a_transaction_match_the_model(clock, seed):
    play(clock, seed, rounds=2, bursts=1, sizes=[3000])
