"""No reply passes 8 MiB, and making one that would costs little memory."""

import json

import pytest

from contract import Event, expect
from faults.daemons import frozen, peak_memory_mib

MIB = 1 << 20


def with_many_options(producer):
    return Event(producer, capacity=1, options={f"{n}": 1 for n in range(1000)})


def restocks(event, count):
    return [{"op": "restock", "event": event.name, "quantity": 1}] * count


def expect_at_the_limit(reply):
    assert 7 * MIB < len(json.dumps(reply, separators=(",", ":"))) <= 8 * MIB


def expect_cut(steps, last):
    """Some are whole, and all after those are truncated. Gives the whole ones."""
    whole = [step for step in steps if "truncated" not in step]
    assert 0 < len(whole) < len(steps)
    assert steps[len(whole):] == [last] * (len(steps) - len(whole))
    return whole


def test_the_later_steps_of_a_large_reply_are_truncated(site):
    daemon = site.start()
    event = with_many_options(site.producer)
    request = {"id": "big", "op": "all", "steps": restocks(event, 200)}
    before_mib = peak_memory_mib(daemon)
    reply = expect(site.producer.ask(request), "ok")
    # The sanitizer keeps what is freed, so this is well above what the release build takes.
    assert peak_memory_mib(daemon) - before_mib < 128
    for each in reply, expect(site.producer.ask(request), "ok", replayed=True):
        expect_at_the_limit(each)
        whole = expect_cut(each["steps"], {"status": "ok", "truncated": True})
        assert {len(step["options"]) for step in whole} == {1000}
    expect(event.get(), "ok", capacity=201)


def test_steps_that_were_undone_take_no_room_in_the_reply(producer):
    event = with_many_options(producer)
    too_many = {"event": event.name, "quantity": 999}
    undone = {"op": "all", "steps": [*restocks(event, 90), too_many]}
    reply = producer.ask(op="all", steps=[
        {"op": "any", "steps": [undone, {"op": "all", "steps": restocks(event, 70)}]},
        {"op": "any", "steps": [too_many, {"event": event.name}]}])
    expect_at_the_limit(reply)
    first, second = reply["steps"]
    whole = expect_cut(first["steps"][0]["steps"], {"status": "ok", "truncated": True})
    assert {len(step["options"]) for step in whole} == {1000}
    assert (first["steps"][0]["step"], second) == (2, {"status": "ok", "truncated": True})


@pytest.mark.slow
def test_a_row_of_large_requests_does_not_keep_another_event_waiting(site):
    daemon, producer = site.start(), site.producer
    event, other = with_many_options(producer), Event(producer, capacity=1)
    large = [{"id": n, "op": "all", "steps": restocks(event, 60)} for n in range(5)]
    producer.wait_drained()
    with frozen(daemon):
        producer.push(*(request | {"reply_to": producer.key("reply:all")}
                        for request in (*large, other.request())))
    assert "confirmed" in [producer.reply("all")["status"] for _ in range(6)][:3]


@pytest.mark.slow
def test_the_later_parts_of_a_large_order_are_truncated(producer):
    options = [f"{n:0255}".replace("0", '"') for n in range(100)]
    event = Event(producer, capacity=200, options=dict.fromkeys(options, 200))
    for start in range(0, 200, 10):
        reply = producer.ask(op="set_order", order=event.name, lines={
            f"{n:03}": {"event": event.name, "options": options} for n in range(start, start + 10)})
    expect_at_the_limit(expect(reply, "held"))
    assert len(reply["lines"]) == 200
    assert len(reply["lines"]["000"]["parts"][0]["options"]) == 100
    assert reply["lines"]["199"] == {"quantity": 1, "redeemed": 0, "parts": [{
        "event": event.name, "status": "held", "registration": f"{reply['id']}.10.1",
        "truncated": True}]}
