"""The retry rule, when the daemon, a connection or Redis fails."""

import json

import pytest

from faults.proxy import Fault, Proxy
from harness import unique, wait_until
from operations.manual import block, server_commands


def queued(site):
    """The requests that wait in Redis, oldest first."""
    messages = site.producer.redis.lrange(site.producer.key("requests"), 0, -1)
    return [request for message in reversed(messages)
            for request in json.loads(message)["requests"]]


def test_silence_is_no_decision_and_asking_again_takes_effect_once(connect, empty_site, producer,
                                                                   shared_site, client):
    event = producer.new_event(capacity=5)
    silent = connect(empty_site, timeout_s=0.2).register(event=event)
    assert (silent["ok"], silent["outcome"], silent["status"]) == (False, "undecided", "silence")
    request = wait_until(lambda: queued(empty_site))[0]
    assert request["id"] == silent["id"]
    producer.ask(request)
    assert client.register(event=event, id=silent["id"])["reply"]["replayed"]
    assert list(shared_site.roster(event)) == [silent["id"]]


@pytest.mark.slow
def test_a_call_that_gave_up_at_its_deadline_takes_no_effect_later(connect, site):
    site.producer.push({"id": "setup", "op": "set_event", "event": "gig", "capacity": 9})
    client = connect(site, timeout_s=0.2)
    results = [client.register(event="gig", deadline="timeout"),
               client.call("cart", action="hold", add=[{"event": "gig"}],
                           options={"deadline": "timeout"}),
               client.register(event="gig")]
    assert {result["outcome"] for result in results} == {"undecided"}
    site.start()
    site.producer.wait_drained()
    assert list(site.roster("gig")) == [results[-1]["id"]]
    assert connect(site).register(event="gig", deadline="timeout")["ok"]


def test_the_reply_to_an_earlier_call_is_not_taken_for_the_answer(connect, empty_site, producer):
    event = producer.new_event(capacity=1)
    order = {"op": "register", "event": event, "id": unique("order")}
    client, redis = connect(empty_site), producer.redis

    def next_push():
        return redis.brpop([empty_site.producer.key("requests")], 60)[1]

    def deliver(message):
        """Has the shared daemon decide a message of this client's, and returns the reply."""
        return producer.ask(json.loads(message) | {"reply_to": None})

    def answer(message, reply):
        redis.lpush(json.loads(message)["reply_to"], json.dumps(reply))

    first = client.start("op", **order)
    old_push = next_push()
    old_reply = deliver(old_push)
    answer(old_push, old_reply)
    assert first()["status"] == "confirmed"
    producer.ask(op="cancel", event=event, registration=order["id"])

    second = client.start("op", **order)
    while (new_push := next_push()) and json.loads(new_push)["id"] == old_reply["id"]:
        pass
    answer(old_push, old_reply)
    answer(new_push, deliver(new_push))
    assert second()["status"] == "cancelled"


@pytest.mark.slow
def test_closing_leaves_open_calls_undecided_and_refuses_new_ones(connect, empty_site):
    client = connect(empty_site)
    result = client.start("op", op="register", event="gig")
    wait_until(lambda: queued(empty_site))
    client.call("close")
    assert result()["outcome"] == "undecided"
    assert client.register(event="gig") == {"raised": "the client is closed"}


@pytest.mark.slow
def test_calls_carry_on_through_a_restart_of_redis(connect, own_site):
    client = connect(own_site)
    client.set_event(event="gig", capacity=150)
    own_site.daemons[0].stop()
    lost = client.start("at_once", requests=[{"event": "gig"}] * 90)
    wait_until(lambda: len(queued(own_site)) >= 90)
    own_site.redis.kill()
    unsent = client.start("batch", requests=[{"event": "gig"}] * 90)
    own_site.redis.start()
    own_site.start()
    results = lost() + unsent()
    assert sorted(result["status"] for result in results) == ["confirmed"] * 150 + ["full"] * 30
    assert {result["id"] for result in results if result["ok"]} == set(own_site.roster("gig"))


@pytest.mark.slow
@pytest.mark.parametrize("command", ["LPUSH", "BRPOP"])
@pytest.mark.parametrize("fault", [Fault.CUT, Fault.CUT_ANSWER, Fault.SWALLOW, Fault.STALL],
                         ids=lambda fault: fault.name)
def test_a_spoiled_exchange(connect, shared_site, producer, fault, command):
    event = producer.new_event(capacity=5)
    with Proxy(shared_site.redis) as proxy:
        trap = proxy.spoil(fault, lambda message: message.kind == command)
        client = connect(shared_site, proxy)
        result = client.register(event=event)
        trap.wait()
        assert client.get_event(event=event)["ok"]
    producer.wait_drained()
    assert result["ok"] and list(shared_site.roster(event)) == [result["id"]]


@pytest.mark.slow
def test_busy_is_retried(connect, own_site):
    client = connect(own_site)
    client.set_event(event="gig", capacity=1)

    def answered():
        return int(own_site.producer.redis.hget("headcount:state", "answered"))

    own_site.producer.wait_drained()
    before = answered()
    with own_site.locked("gig"):
        result = client.start("op", op="register", event="gig")
        wait_until(lambda: answered() > before, "busy")
    assert result()["status"] == "confirmed"


@pytest.mark.slow
def test_a_producers_acl_is_enough_and_a_wrong_password_is_named(connect, own_site):
    for command in server_commands("Redis"):
        if command.startswith("ACL SETUSER producer"):
            own_site.producer.redis.execute_command(*command.split())
    client = connect(own_site, login="producer:producer-password@")
    assert client.set_event(event="gig", capacity=1)["ok"]
    assert "permission" in client.call("consume", stream="changes")["raised"]
    for_consumers = block("clients.md", "Access", "text").splitlines()[0]
    own_site.producer.redis.execute_command(*for_consumers.split())
    assert client.call("consume", stream="changes", after="1-0")["items"]
    stranger = connect(own_site, login="producer:wrong@", timeout_s=2)
    result = stranger.register(event="gig")
    assert result["outcome"] == "undecided" and "password" in result["reply"]["message"]
    assert "password" in stranger.call("consume", stream="notices")["raised"]
