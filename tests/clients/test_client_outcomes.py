"""A result stays true when a request is pushed twice, and a batch keeps each event's order."""

import json

import pytest

from faults.proxy import Fault, Proxy
from harness import unique, wait_until

# What is asked too early, and the setting that then makes it right.
TOO_EARLY = {"unknown_event": ({"event": "new"}, {"event": "new", "capacity": 1}),
             "invalid": ({"event": "old", "options": "vip"},
                         {"event": "old", "options": {"vip": 1}})}


def statuses(results):
    return [result["status"] for result in results]


def push_again(site, proxy):
    """A client that loses the connection for its replies pushes again at once. Cutting the one
    for its pushes as well could leave that push in doubt."""
    queued = site.producer.backlog()
    proxy.spoil(Fault.CUT, lambda message: message.kind == "BRPOP").wait()
    wait_until(lambda: site.producer.backlog() > queued, "a second push")


def test_a_refusal_that_a_second_push_overturns_is_not_told(connect, site):
    producer = site.producer
    producer.push({"id": "setup", "op": "set_event", "event": "old", "capacity": 1})
    with Proxy(site.redis) as proxy:
        results = connect(site, proxy).start(
            "batch", requests=[request for request, _ in TOO_EARLY.values()])
        wait_until(lambda: producer.backlog() > 1, "the first push")
        producer.push_many({"id": unique(), "op": "set_event"} | setting
                           for _, setting in TOO_EARLY.values())
        push_again(site, proxy)
        site.start()
        assert statuses(results()) == ["confirmed", "confirmed"]
    assert [[result["id"]] for result in results()] == [[*site.roster(e)] for e in ("new", "old")]


@pytest.mark.slow
def test_a_lost_push_does_not_keep_a_refusal_from_being_final(connect, site):
    with Proxy(site.redis) as proxy:
        result = connect(site, proxy).start("op", op="register", event="none")
        wait_until(lambda: site.producer.redis.rpop(site.producer.key("requests")))
        push_again(site, proxy)
        site.start()
        assert (result()["outcome"], result()["status"]) == ("refusal", "unknown_event")


@pytest.mark.slow
def test_a_push_that_is_still_in_the_network_leaves_the_call_undecided(connect, shared_site,
                                                                       producer):
    event = unique("event")
    with Proxy(shared_site.redis) as proxy:
        trap = proxy.spoil(Fault.STALL, lambda message: message.kind == "LPUSH")
        result = connect(shared_site, proxy).register(event=event)
        producer.ask(op="set_event", event=event, capacity=1)
        trap.release()
        wait_until(lambda: result["id"] in shared_site.roster(event), "the late push")
    assert result["outcome"] == "undecided" and "unknown_event" in result["reply"]["message"]


def checkout_in_two_messages(event):
    order = unique("order")
    return [{"op": "hold", "event": event, "id": order},
            *[{"op": "get_event", "event": "none"}] * 999,
            {"op": "confirm", "event": event, "registration": order, "id": f"{order}:confirm"}]


def test_a_confirm_does_not_overtake_a_hold_that_was_busy(connect, shared_site, producer):
    event = producer.new_event(capacity=1)
    with Proxy(shared_site.redis) as proxy:
        client = connect(shared_site, proxy)
        with shared_site.locked(event):
            answered = producer.redis.hget(producer.key("state"), "answered")
            results = client.start("batch", requests=checkout_in_two_messages(event))
            wait_until(lambda: producer.redis.hget(producer.key("state"), "answered") != answered)
        hold, *_, confirm = results()
    assert statuses([hold, confirm]) == ["held", "confirmed"]


@pytest.mark.slow
def test_a_confirm_does_not_overtake_a_hold_that_was_lost(connect, site):
    site.producer.push({"id": "setup", "op": "set_event", "event": "gig", "capacity": 1})
    results = connect(site).start("batch", requests=checkout_in_two_messages("gig"))
    redis, key = site.producer.redis, site.producer.key("requests")
    lost = wait_until(lambda: redis.lindex(key, -2), "the first push")
    assert json.loads(lost)["requests"][0]["op"] == "hold" and redis.lrem(key, 1, lost)
    site.start()
    hold, *_, confirm = results()
    assert statuses([hold, confirm]) == ["held", "confirmed"]


@pytest.mark.slow
def test_a_call_that_cannot_keep_its_place_is_undecided(connect, client, shared_site, producer):
    locked, free = producer.new_event(capacity=1), producer.new_event(capacity=1)
    cart = unique("cart")
    requests = [{"op": "all", "id": cart, "steps": [{"op": "hold", "event": locked},
                                                    {"op": "hold", "event": free}]},
                {"op": "confirm", "id": f"{cart}:pay", "event": free, "registration": f"{cart}.2"}]
    with shared_site.locked(locked):
        results = connect(shared_site, timeout_s=2.5).call("batch", requests=requests)
    assert [result["outcome"] for result in results] == ["undecided", "undecided"]
    assert statuses(client.call("batch", requests=requests)) == ["ok", "confirmed"]


@pytest.mark.slow
def test_anothers_cart_with_a_locked_item_does_not_starve_a_call(connect, shared_site, producer):
    locked, free = producer.new_event(capacity=9), producer.new_event(capacity=9)
    with Proxy(shared_site.redis) as proxy:
        trap = proxy.spoil(Fault.DELAY, lambda message: message.kind == "LPUSH")
        client = connect(shared_site, proxy)
        client.start("op", op="get_event", event=free)
        trap.wait()  # The next two now gather for one message.
        with shared_site.locked(locked):
            cart = client.start("op", op="all", steps=[{"event": locked}, {"event": free}])
            client.call("user_keys", users=[], case_sensitive=False)
            bystander = client.start("op", op="register", event=free)
            client.call("user_keys", users=[], case_sensitive=False)
            trap.release()
            assert bystander()["ok"]
        assert cart()["ok"]
