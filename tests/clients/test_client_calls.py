"""What a call gives, and how concurrent calls travel."""

import json
import sys
import time
import unicodedata
import uuid

import pytest

from faults.proxy import Proxy
from harness import unique


def outcome(result):
    assert result["ok"] == (result["outcome"] == "success")
    return result["outcome"], result["status"]


def test_a_success_and_a_refusal(client, producer):
    event = producer.new_event(capacity=2)
    granted = client.register(event=event, user="Zoë", quantity=2, data={"seat": [None, 1.5]})
    assert outcome(granted) == ("success", "confirmed")
    assert granted["reply"]["registration"] == granted["id"]
    assert (granted["reply"]["user"], granted["reply"]["data"]) == ("Zoë", {"seat": [None, 1.5]})
    assert outcome(client.register(event=event)) == ("refusal", "full")
    assert outcome(client.register(event=event, quantity=0)) == ("refusal", "invalid")
    assert outcome(client.register(event=event, id="")) == ("refusal", "invalid")


def test_a_repeat_of_what_was_cancelled_since_is_no_success(client, producer):
    event = producer.new_event(capacity=1)
    order = {"event": event, "id": unique("order")}
    client.register(**order)
    named = {"event": event, "registration": order["id"]}
    assert outcome(client.cancel(**named)) == ("success", "cancelled")
    assert outcome(client.get_registration(**named)) == ("success", "cancelled")
    assert outcome(client.register(**order)) == ("lapsed", "cancelled")


def test_ids_are_uuids_that_sort_by_time(client, producer):
    event = producer.new_event(capacity=1)
    before_ms = time.time_ns() // 10**6
    id = uuid.UUID(client.get_event(event=event)["id"])
    assert id.version == 7 and before_ms <= id.int >> 80 <= time.time_ns() // 10**6


def test_concurrent_calls_go_as_batches_over_two_connections(connect, shared_site, producer):
    event = producer.new_event(capacity=300)
    requests = [{"event": event, "user": f"user-{n}"} for n in range(500)]
    with Proxy(shared_site.redis) as proxy:
        results = connect(shared_site, proxy).call("at_once", requests=requests)
        assert len(proxy.links) <= 2 and proxy.kinds.count("LPUSH") < 250
    granted = {result["id"]: request["user"]
               for request, result in zip(requests, results) if result["ok"]}
    assert len(granted) == 300
    assert granted == {name: row["user"] for name, row in shared_site.roster(event).items()}


@pytest.mark.slow
def test_a_batch_keeps_its_order_past_the_limits_of_one_message(client, producer):
    event = producer.new_event(capacity=1_200)
    requests = [{"event": event, "data": "x" * 4000 if n < 300 else n} for n in range(1_500)]
    results = client.call("batch", requests=requests)
    assert [result["reply"]["available"] for result in results[:1_200]] == [*range(1_199, -1, -1)]
    assert {result["status"] for result in results[1_200:]} == {"full"}
    assert client.call("batch", requests=[]) == []


@pytest.mark.slow
def test_truncated_replies_are_asked_for_again(client, producer):
    event = producer.new_event(capacity=1, options={f"{n:0200}": 1 for n in range(200)})
    results = client.call("batch", requests=[{"op": "get_event", "event": event}] * 200)
    assert [len(result["reply"]["options"]) for result in results] == [200] * 200


def test_what_cannot_be_sent_raises_and_sends_nothing(client, producer):
    event = producer.new_event(capacity=1)
    assert "raised" in client.call("not_a_number", event=event)
    huge = {"event": event, "data": "x" * 2**20}
    assert "1,023 KiB" in client.call("batch", requests=[{"event": event}, huge])["raised"]
    assert client.get_event(event=event)["reply"]["available"] == 1


def test_a_bad_request_spoils_no_other(client, producer):
    event = producer.new_event(capacity=9)
    bad = [{"op": "batch"}, {"reply_to": "x"}, {"quantity": 2**60}, {"user": "a\0b"},
           {"data": json.loads("[" * 600 + "]" * 600)}]
    requests = [{"event": event} | fields for fields in [{}, *bad, {}]]
    statuses = [result["status"] for result in client.call("batch", requests=requests)]
    assert statuses == ["confirmed", *["invalid"] * len(bad), "confirmed"]


def awkward_users():
    """Between them they have every character that folds or decomposes, and every space."""
    characters = [c for c in map(chr, range(0xA0, sys.maxunicode))
                  if c.upper() != c or c.casefold() != c or unicodedata.decomposition(c)
                  or unicodedata.combining(c)]
    spaces = [c for c in map(chr, range(0x3001)) if c.isspace() and c not in "\x1c\x1d\x1e\x1f"]
    return ["x" + "".join(characters[start:start + 20]) for start in range(0, len(characters), 20)
            ] + [f"{space}Ann{space}" for space in [*spaces, "\ufeff", "\u200b"]
                 ] + ["ΟΔΟΣ", "I\u0307ı", "ᾼ\u0301", "한\u1100\u1161", "A  B", 42]


@pytest.mark.parametrize("case_sensitive", [False, True])
def test_user_key_agrees_with_the_daemon(client, shared_site, producer, case_sensitive):
    event = producer.new_event(capacity="unlimited", case_sensitive=case_sensitive)
    users = awkward_users()
    replies = producer.ask_many({"event": event, "user": user} for user in users)
    roster = shared_site.roster(event)
    assert (client.call("user_keys", users=users, case_sensitive=case_sensitive)
            == [roster[reply["id"]]["user_key"] for reply in replies])
