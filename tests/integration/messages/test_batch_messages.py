"""Many requests in one message, with one reply."""

import json
from contextlib import contextmanager

import pytest

from contract import Event, cart, expect, statuses
from faults.daemons import crash_and_restart
from faults.proxy import Fault, Proxy
from faults.wire import mentions
from harness import unique, wait_until

MIB = 1 << 20


def batch(*requests, **fields):
    return {"id": unique("batch"), "op": "batch", "requests": list(requests)} | fields


@contextmanager
def in_a_slow_transaction(site, event):
    """Keeps the event's requests waiting, but unlike a lock never has them answered `busy`."""
    site.query("CREATE TRIGGER slow BEFORE INSERT ON headcount_registrations FOR EACH ROW "
               f"IF NEW.user_key = 'slow' THEN DO GET_LOCK('{site.name}', 60); END IF")
    with site.database.connect(site.name) as connection:
        connection.cursor().execute("DO GET_LOCK(%s, 0)", (site.name,))
        site.producer.push(event.request(user="slow"))
        wait_until(lambda: site.query("SELECT 1 FROM information_schema.processlist"
                                      " WHERE state = 'User lock'"), "the transaction")
        yield


def replies_to(producer, *requests):
    message = batch(*requests)
    reply = producer.ask(message)
    assert list(reply) == ["id", "status", "replies"]
    return expect(reply, "ok", id=message["id"])["replies"]


def test_each_request_is_decided_as_if_it_had_been_pushed_there(producer):
    event, other = Event(producer, capacity=3), Event(producer, capacity=1)
    first = event.request()
    requests = [first, other.request(), cart(event.step(), other.step()), first,
                event.request(deadline=1), event.request(), event.request("get_event")]
    before, inside, after = producer.ask_many([event.request(), batch(*requests), event.request()])
    assert statuses([before, *inside["replies"], after]) == [
        "confirmed", "confirmed", "confirmed", "full", "confirmed", "too_late", "confirmed", "ok",
        "full"]
    assert [reply["id"] for reply in inside["replies"]] == [request["id"] for request in requests]
    assert inside["replies"][3]["replayed"] is True
    expect(producer.ask(first), "confirmed", replayed=True)
    assert not producer.redis.exists(*(producer.key(f"reply:{r['id']}") for r in requests))


def test_the_id_of_a_batch_only_names_its_reply_list(producer):
    event, id = Event(producer, capacity=5), unique("batch")
    for request in event.request(id=id), event.request():
        [reply] = producer.ask(batch(request, id=id))["replies"]
        assert "replayed" not in expect(reply, "confirmed")
    producer.push(batch(event.request(), id=id, reply_to=producer.key(f"reply:{id}-own")))
    expect(producer.reply(f"{id}-own"), "ok", id=id)


def test_a_malformed_request_gets_its_own_invalid(producer):
    event = Event(producer, capacity=5)
    replies = replies_to(
        producer, 7, None, [], {"event": event.name}, event.request(id="q", quantity=0),
        event.request(id="r", reply_to=producer.key("reply:x")), batch(event.request(), id="b"),
        event.request(id="d", data=[0] * 150_000), event.request(id="n", user="a\0b"),
        event.request(data={"requests": [1]}, reply_to=None))
    assert [(reply["id"], reply["status"], reply["field"]) for reply in replies[:-1]] == [
        (id, "invalid", field) for id, field in [
            (None, "request"), (None, "request"), (None, "request"), (None, "id"),
            ("q", "quantity"), ("r", "reply_to"), ("b", "op"), ("d", "data"), ("n", "user")]]
    expect(replies[-1], "confirmed", data={"requests": [1]}, available=4)


@pytest.mark.parametrize("fields, field", [
    ({"requests": []}, "requests"), ({"requests": None}, "requests"),
    ({"requests": {"id": "x"}}, "requests"), ({"requests": [{}] * 1001}, "requests"),
    ({"event": "conf"}, "event"), ({"deadline": 2e9}, "deadline"), ({"op": "hold"}, "requests")])
def test_a_malformed_batch_decides_nothing(producer, fields, field):
    event = Event(producer, capacity=1)
    expect(producer.ask(batch(event.request()) | fields), "invalid", field=field)
    expect(event.get(), "ok", confirmed=0)


def test_any_spelling_of_the_json_is_read(producer):
    event, id = Event(producer, capacity=5), unique("batch")
    text = json.dumps({"requests": [event.request(data='"],{')], "op": "batch", "id": id}, indent=1)
    producer.push(text.replace("requests", r"requ\u0065sts"))
    expect(producer.reply(id)["replies"][0], "confirmed", data='"],{')
    producer.push('{"requests":[{}],' + text[1:])
    expect(producer.reply(id), "invalid", field="requests")


def test_together_the_requests_may_have_more_values_than_one_could(producer):
    event = Event(producer, capacity=999)
    replies = replies_to(producer, *(event.request(data=[0] * 200) for _ in range(1000)))
    assert statuses(replies) == ["confirmed"] * 999 + ["full"]


@pytest.mark.slow
def test_replies_past_8_mib_are_truncated_in_the_order_of_the_requests(site):
    site.start()
    producer = site.producer
    options = {f"{n:0200}": 1 for n in range(1000)}
    late, early = (Event(producer, capacity=1, options=options) for _ in range(2))
    message = batch(*(late.request("get_event") for _ in range(10)),
                    *(early.request("get_event") for _ in range(30)), early.request(), 7)
    with in_a_slow_transaction(site, late):
        producer.push(message)
        expect(early.register(), "full")
    replies = producer.reply(message["id"])["replies"]
    sizes = [len(json.dumps(r, separators=(",", ":"))) for r in replies if "truncated" not in r]
    assert len(json.dumps(replies, separators=(",", ":"))) < 8 * MIB < sum(sizes) + sizes[-1]
    ids = [request["id"] for request in message["requests"][:-1]] + [None]
    assert replies[len(sizes):] == [
        {"id": id, "status": status, "truncated": True}
        for id, status in zip(ids, ["ok"] * 40 + ["confirmed", "invalid"])][len(sizes):]


def test_a_request_for_a_locked_event_makes_way_for_the_rest_of_its_batch(site):
    site.start()
    producer = site.producer
    locked, free = Event(producer, capacity=5), Event(producer, capacity=5)
    patient = batch(locked.request(), locked.request())
    with site.locked(locked.name):
        producer.push(patient)
        replies = replies_to(producer, locked.request(), free.request())
        assert statuses(replies) == ["busy", "confirmed"]
    assert statuses(producer.reply(patient["id"])["replies"]) == ["confirmed"] * 2


def test_a_crash_in_the_middle_of_a_batch_gives_one_reply(site):
    producer = site.producer
    with Proxy(site.database) as proxy:
        daemon = site.start(**proxy.settings)
        done, cut = Event(producer, capacity=60), Event(producer, capacity=60)
        message = batch(*(event.request() for _ in range(100) for event in (done, cut)))
        trap = proxy.spoil(Fault.STALL, mentions(cut.name))
        producer.push(message)
        trap.wait()
        wait_until(lambda: len(site.roster(done.name)) == 60, "one event's commit")
        assert not producer.redis.exists(producer.key(f"reply:{message['id']}"))
        crash_and_restart(site, daemon)
    replies = producer.reply(message["id"])["replies"]
    assert statuses(replies) == ["confirmed"] * 120 + ["full"] * 80
    assert [reply.get("replayed", False) for reply in replies] == [True, False] * 100
    producer.wait_drained()
    assert not producer.redis.exists(producer.key(f"reply:{message['id']}"))
    site.check()
