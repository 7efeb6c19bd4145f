"""What a command reports stays true when it has pushed a request twice."""

import json

import pytest
from terminal import running

from faults.proxy import Fault, Proxy
from harness import unique, wait_until

OPEN_SALE = {"id": "setup", "op": "set_event", "event": "gig", "capacity": 9}


def push_again(site, proxy):
    """A command that loses its connection pushes again at once."""
    queued = site.producer.backlog()
    wait_until(lambda: "BRPOP" in proxy.kinds)
    proxy.cut()
    wait_until(lambda: site.producer.backlog() > queued, "a second push")


@pytest.mark.parametrize("command", ["send", "send to its own list", "load"])
def test_a_refusal_that_a_second_push_overturns_is_not_reported(site, tmp_path, command):
    (tmp_path / "rows.csv").write_text("user,quantity\nann,1\n")
    words = {"send": ["send"], "load": ["load", tmp_path / "rows.csv"],
             "send to its own list": ["send", f"reply_to={site.producer.key('reply:own')}"]}
    with Proxy(site.redis) as proxy, running(
            site.settings | proxy.settings, *words[command], "event=gig", "--timeout", 60) as done:
        wait_until(site.producer.backlog, "the first push")
        site.producer.push(OPEN_SALE)
        push_again(site, proxy)
        site.start()
        assert done.finish() == 0 and "confirmed" in done.output, done.output
        assert "replayed" not in done.output
    site.producer.wait_drained()
    assert len(site.roster("gig")) == 1


def test_a_lost_push_does_not_keep_a_refusal_from_being_final(site):
    with Proxy(site.redis) as proxy, running(
            site.settings | proxy.settings, "send", "event=gig", "--timeout", 60) as done:
        wait_until(lambda: site.producer.redis.rpop(site.producer.key("requests")))
        push_again(site, proxy)
        site.start()
        assert done.finish() == 1 and json.loads(done.output)["status"] == "unknown_event"


def test_rows_that_share_an_id_each_get_their_own_reply(site, tmp_path):
    (tmp_path / "rows.csv").write_text("id,user\nr1,ann\nr1,bob\n")
    site.producer.push(OPEN_SALE)
    with Proxy(site.redis) as proxy, running(site.settings | proxy.settings, "load",
                                             tmp_path / "rows.csv", "event=gig") as done:
        wait_until(lambda: site.producer.backlog() > 1, "the first push")
        push_again(site, proxy)
        site.start()
        assert done.finish() == 1 and "line 3: id_conflict" in done.output, done.output


@pytest.mark.slow
def test_a_push_that_is_still_in_the_network_is_no_decision(shared_site, producer):
    event = unique("event")
    with Proxy(shared_site.redis) as proxy:
        trap = proxy.spoil(Fault.STALL, lambda message: message.kind == "LPUSH")
        done = shared_site.run("send", f"event={event}", "--timeout", 8, **proxy.settings)
        producer.ask(op="set_event", event=event, capacity=1)
        trap.release()
        wait_until(lambda: shared_site.roster(event), "the late push")
    assert done.returncode == 2 and "another may still arrive" in done.stderr
