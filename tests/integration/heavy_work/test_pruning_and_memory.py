"""Nothing grows for ever, and no input makes the daemon large."""

import json

import pytest

from contract import Event, expect
from faults.daemons import frozen, peak_memory_mib, start_capped, wait_for_lease_renewal
from faults.rush import Rush
from faults.sites import site_on
from harness import wait_until

A_WEEK_S = 7 * 24 * 3600
MIB = 1 << 20
# Sanitizers included, and less than would hold the largest message beside the daemon itself.
MEMORY_CAP_MIB = 128


def test_old_records_are_pruned_and_registrations_are_not(clock):
    site, producer = clock.site, clock.producer
    event = Event(producer, capacity=1)
    rush = Rush(producer, event.name).push(5_000)
    rush.expect_first(site, 1)
    clock.advance(A_WEEK_S - 1)
    recent = event.request()
    expect(producer.ask(recent), "full")
    expect(producer.ask(id=rush.ids[1], event=event.name), "full", replayed=True)

    deletes = site.database.status("Com_delete%")
    clock.advance(2)
    wait_until(lambda: site.value("SELECT COUNT(*) FROM headcount_requests WHERE refused") == 1,
               "the pruning")
    assert sum(site.database.status("Com_delete%").values()) - sum(deletes.values()) > 2
    expect(producer.ask(recent), "full", replayed=True)
    expect(producer.ask(id=rush.ids[0], event=event.name), "confirmed", replayed=True)
    assert "replayed" not in expect(producer.ask(id=rush.ids[1], event=event.name), "full")


def test_delivered_notices_leave_the_outbox_and_old_ones_leave_the_stream(site):
    client, stream = site.producer.redis, site.producer.key("notices")
    now_s, _ = client.time()
    pipeline = client.pipeline()
    for n in range(1, 1_001):
        pipeline.xadd(stream, {"json": "{}"}, id=f"{(now_s - A_WEEK_S - 60) * 1000}-{n}")
    kept = pipeline.xadd(stream, {"json": "{}"}, id=(now_s - A_WEEK_S + 600) * 1000).execute()[-1]
    site.start()
    event = Event(site.producer, capacity=0, waitlist=True)
    event.register()
    event.set(capacity=1)
    # Redis trims whole blocks of 100 entries.
    wait_until(lambda: client.xlen(stream) <= 102, "the stream to be trimmed")
    assert client.xrange(stream, kept, kept)
    wait_until(lambda: site.value("SELECT COUNT(*) FROM headcount_outbox") == 0, "the outbox")


@pytest.mark.slow
def test_memory_does_not_depend_on_the_backlog(site):
    def peak_after(count):
        site.producer.push({"id": count, "op": "set_event", "event": count, "capacity": count // 2})
        rush = Rush(site.producer, count).push(count)
        with start_capped(site, MEMORY_CAP_MIB) as daemon:
            rush.wait_for(count)
            return peak_memory_mib(daemon)

    assert peak_after(400_000) < 1.25 * peak_after(40_000)


@pytest.mark.slow
def test_a_backlog_of_large_requests_is_claimed_a_few_at_a_time(site):
    site.producer.push({"id": "open", "op": "set_event", "event": "conf", "capacity": 150})
    ids = [f"r{n}" for n in range(150)]
    for id in ids:
        site.producer.push(json.dumps({"id": id, "event": "conf"}).ljust(MIB))
    daemon = start_capped(site, MEMORY_CAP_MIB)
    assert {reply["status"] for reply in site.producer.replies(ids)} == {"confirmed"}
    assert peak_memory_mib(daemon) < MEMORY_CAP_MIB


@pytest.mark.slow
@pytest.mark.parametrize("key", ["requests", r"\u0072equests"])
def test_the_requests_in_batch_messages_count_as_claimed(spare_database, redis_server, key):
    def message(number):
        requests = [{"id": 1000 * number + n, "event": 1} for n in range(1000)]
        text = json.dumps({"id": f"b{number}", "op": "batch", "requests": requests},
                          separators=(",", ":"))
        return text.replace("requests", key)

    with site_on(spare_database, redis_server) as site:
        producer = site.producer
        site.start()
        with frozen(spare_database):
            producer.push({"id": "lone", "event": 1}, *map(message, range(40)))
            wait_until(lambda: producer.redis.hlen(producer.key("inflight")), "a claim")
            wait_for_lease_renewal(site)
            messages = int(producer.redis.hget(producer.key("inflight"), "count"))
        assert 10_000 < 1 + 1000 * (messages - 1) <= 12_288
        replies = producer.replies([f"b{number}" for number in range(40)])
        assert {len(reply["replies"]) for reply in replies} == {1000}


def with_field(name, text, op="register"):
    return f'{{"id":"big","op":"{op}","event":"conf","{name}":{text}}}'


def array(item, count):
    return "[" + ",".join([item] * count) + "]"


def members(count):
    return ",".join(f'"k{n}":1' for n in range(count))


@pytest.mark.slow
def test_input_past_every_limit_is_refused_in_little_memory(site):
    producer = site.producer
    daemon = start_capped(site, MEMORY_CAP_MIB)
    expect(producer.ask(op="set_event", event="conf", capacity=100), "ok")

    unanswerable = [with_field("data", '"' + "x" * 100 * MIB + '"'),
                    with_field("user", '"ann"').ljust(MIB + 1),
                    "[" * MIB, '{"a":' * (MIB // 5), array("0", MIB // 2 - 1)]
    for count, message in enumerate(unanswerable, 1):
        producer.push(message)
        expect(producer.ask(event="conf"), "confirmed")
        producer.wait_drained()
        assert len(producer.rejected()) == count
    assert all(len(entry["message"].encode()) <= 1024 for entry in producer.rejected())

    for field, message in [
        ("data", with_field("data", "[" * 600 + "]" * 600)),
        ("data", with_field("data", array("0", 500_000))),
        ("data", with_field("data", "{" + members(90_000) + "}")),
        ("user", with_field("user", '"' + "\u0301" * 500_000 + '"')),
        ("quantity", with_field("quantity", "9" * 1_000_000)),
        ("options", with_field("options", "[" + members(70_000).replace(":1", "") + "]")),
        ("options", with_field("options", "{" + members(90_000) + "}", "set_event")),
        ("codes", with_field("codes", array("1", 500_000), "add_codes")),
        ("steps", '{"id":"big","op":"all","steps":' + array("{}", 300_000) + "}"),
        ("k0", '{"id":"big","event":"conf",' + members(90_000) + "}"),
    ]:
        producer.push(message)
        expect(producer.reply("big"), "invalid", field=field)
    assert peak_memory_mib(daemon) < MEMORY_CAP_MIB


def test_a_huge_message_that_wakes_the_daemon_does_no_harm_to_those_behind_it(site):
    producer = site.producer
    start_capped(site, MEMORY_CAP_MIB)
    event = Event(producer, capacity=2)
    requests = [event.request() for _ in range(3)]
    producer.wait_drained()
    producer.push("x" * 20 * MIB, *requests)
    replies = producer.replies([request["id"] for request in requests])
    assert [(reply["status"], reply.get("replayed")) for reply in replies] == [
        ("confirmed", None), ("confirmed", None), ("full", None)]
    producer.wait_drained()
    assert len(producer.rejected()) == 1
