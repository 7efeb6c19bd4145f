"""headcount send."""

import json
import re

import pytest
from terminal import running

from harness import unique, wait_until


def send(site, *arguments, status=0, **options):
    done = site.run("send", *arguments, **options)
    assert done.returncode == status, done.stdout + done.stderr
    [line] = done.stdout.splitlines()
    return json.loads(line)


def test_words(shared_site):
    event = f"event={unique()}"
    send(shared_site, "op=set_event", event, "capacity=9", 'options={"a":5,"b":5}', "waitlist=true")
    held = send(shared_site, "op=hold", event, "user=007", "options=b", "quantity=2", "options=a",
                'data={"note":"a=b"}')
    assert held["registration"] == held["id"]
    assert {name: held[name] for name in ("status", "user", "quantity", "options", "data")} == {
        "status": "held", "user": "007", "quantity": 2, "options": ["a", "b"],
        "data": {"note": "a=b"}}
    assert send(shared_site, event, "data:=5", 'user=["x"]=')["data"] == 5
    assert send(shared_site, event, "data=5")["data"] == "5"


def test_words_know_the_lists_and_objects_of_every_op(shared_site, producer):
    event = f"event={producer.new_event(capacity=9, closes_at=1, max_per_user=1)}"
    sold = send(shared_site, event, "override=window", "override=user_limit")
    refused = send(shared_site, "op=cancel", event, f"registration={sold['id']}",
                   'only_if={"state":"held"}', status=1)
    assert refused["status"] == "wrong_state"


def test_words_give_amounts_and_guards(shared_site, producer):
    event = f"event={producer.new_event(capacity=9)}"
    order = event, f"registration={send(shared_site, event)['id']}"
    assert send(shared_site, "op=change", *order, "add=2")["quantity"] == 3
    send(shared_site, "op=redeem", *order)
    assert send(shared_site, "op=unredeem", *order, "quantity=1")["redeemed"] == 2
    send(shared_site, "op=cancel", *order, "quantity=1", 'only_if={"redeemed":2}')
    counted = send(shared_site, "op=restock", event, "on_shelf=4", 'only_if={"last_change":6}')
    assert counted["available"] == 4


def test_json_goes_as_it_was_written(shared_site, producer):
    event = producer.new_event(capacity=9)
    text = f' {{"event":"{event}","data":[5000000000000001,"\\u0000\x9b"]}}\n'
    given, piped = send(shared_site, text), send(shared_site, "-", input=text)
    assert given["data"] == piped["data"] == [5000000000000001, "\0\x9b"]
    assert given["id"] != piped["id"]
    assert "\x9b" not in shared_site.run("send", text).stdout


def test_its_own_id_and_reply_list_are_kept(shared_site, producer):
    event = producer.new_event(capacity=9)
    assert "replayed" not in send(shared_site, "id=mine", f"event={event}")
    reply_to = producer.key(f"reply:{unique()}")
    assert send(shared_site, "id=mine", f"event={event}", f"reply_to={reply_to}")["replayed"]


def test_an_old_reply_is_not_taken_for_the_new_one(shared_site, producer):
    event, id = producer.new_event(capacity=9), unique()
    producer.push({"id": id, "op": "get_event", "event": event})
    producer.ask(event=event)
    assert send(shared_site, f"id={id}", "op=get_event", f"event={event}")["confirmed"] == 1


def test_a_refusal_exits_1(shared_site, producer):
    event = f"event={producer.new_event(capacity=0)}"
    assert send(shared_site, event, status=1)["status"] == "full"
    assert send(shared_site, event, "colour=red", status=1)["field"] == "colour"
    assert send(shared_site, event, "id=", status=1)["field"] == "id"
    assert send(shared_site, event, "reply_to=elsewhere", status=1)["field"] == "reply_to"
    assert send(shared_site, "{ }", status=1)["field"] == "event"


def test_what_cannot_be_answered_is_not_pushed(empty_site):
    for arguments, cause in [
        (["conf"], "KEY=VALUE"), (['{"event":'], "JSON"), (["event=e", "data:=}"], "data"),
        (["event=e", 'options=["a"'], "options"), (["id=", "reply_to=x"], "reply"),
        (["--timeout", "0", "event=e"], "--timeout"), (["-"], "JSON"),
    ]:
        done = empty_site.run("send", *arguments)
        assert done.returncode == 2 and cause in done.stderr, (arguments, done.stderr)
    assert empty_site.producer.backlog() == 0


def test_silence_names_the_cause_and_the_id_to_retry(site):
    words = ["op=restock", "event=e", "quantity=5"]
    done = site.run("send", "--timeout", "0.05", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert "no daemon holds the lease" in done.stderr
    site.start()
    reply = send(site, re.search(r"id=\w+", done.stderr)[0], *words)
    assert (reply["capacity"], reply["replayed"]) == (5, True)
    with site.locked("e"):
        done = site.run("send", "--timeout", "0.05", "event=e")
    assert done.returncode == 2 and "the event is locked" in done.stderr


def test_a_request_that_is_lost_is_pushed_again(site):
    queue = site.producer.key("requests")
    with running(site.settings, "send", "--timeout", "60", "op=restock", "event=e",
                 "quantity=5") as command:
        wait_until(lambda: site.producer.redis.rpop(queue), "the first push")
        site.start()
        assert command.finish() == 0 and json.loads(command.output)["capacity"] == 5


def test_no_redis(empty_site, tmp_path):
    done = empty_site.run("send", "event=e", redis_socket=tmp_path / "nothing")
    assert done.returncode == 2 and "redis: " in done.stderr and "nothing" in done.stderr


@pytest.mark.slow
def test_busy_is_no_decision(shared_site, producer):
    event = producer.new_event(capacity=1)
    with shared_site.locked(event):
        assert send(shared_site, "--timeout", "20", f"event={event}", status=2)["status"] == "busy"
