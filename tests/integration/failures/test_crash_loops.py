"""A request that crashes every daemon that tries it. No known request does, so the tests kill the
daemon as soon as it sends a server that request's id."""

import json

import pytest

from contract import Event, expect, statuses
from faults.daemons import crash_and_restart, end_lease
from faults.proxy import Fault, Proxy
from faults.wire import mentions
from harness import wait_until

MOST_CRASHES = 8


def crash_until_drained(site, deadly):
    """`deadly` has, for each proxy, the text that kills. Returns the number of crashes."""
    settings = {name: value for proxy in deadly for name, value in proxy.settings.items()}
    for crashes in range(MOST_CRASHES):
        traps = [proxy.spoil(Fault.CUT, mentions(text)) for proxy, text in deadly.items()]
        daemon = site.start(False, **settings)
        for proxy in deadly:
            proxy.on_trap = daemon.kill

        def has_crashed():
            return any(trap.sprung.is_set() for trap in traps)

        wait_until(lambda: has_crashed() or not site.producer.backlog(), "a crash or peace")
        if not has_crashed():
            daemon.stop()
            return crashes
        end_lease(site)
    raise AssertionError("the daemons go on crashing")


class Killer(Proxy):
    """Calls `on_trap` before the daemon can notice the trap."""

    def observe(self, message):
        trap = super().observe(message)
        if trap:
            self.on_trap()
        return trap


def push_with_one_deadly(site):
    with site.start():
        event = Event(site.producer, capacity=15)
    requests = [event.request(id=f"r{n}") for n in range(20)]
    requests[7]["id"] = "deadly"
    site.producer.push_many(requests)
    return requests


def test_only_the_request_that_keeps_crashing_daemons_gets_error(site):
    producer, requests = site.producer, push_with_one_deadly(site)
    with Killer(site.database) as proxy:
        assert crash_until_drained(site, {proxy: "deadly"}) == 5
    assert statuses(producer.replies([request["id"] for request in requests])) == (
        ["confirmed"] * 7 + ["error"] + ["confirmed"] * 8 + ["full"] * 4)
    assert site.daemons[-1].log_lines("error: request deadly keeps crashing")

    producer.push(requests[7])
    daemon = site.start()
    assert "replayed" not in expect(producer.reply("deadly"), "full")
    assert daemon.log_lines("one at a time") == []


@pytest.mark.slow
def test_a_message_that_crashes_daemons_even_when_they_answer_error_is_rejected(site):
    producer, requests = site.producer, push_with_one_deadly(site)
    deadly = requests.pop(7)
    with Killer(site.database) as database, Killer(site.redis) as redis:
        assert crash_until_drained(site, {database: "deadly", redis: "reply:deadly"}) == 7
    assert statuses(producer.replies([request["id"] for request in requests])) == (
        ["confirmed"] * 15 + ["full"] * 4)
    [entry] = producer.rejected()
    assert json.loads(entry["message"]) == deadly
    assert entry["reason"] == "reading it crashes the daemon"
    assert not producer.redis.exists(producer.key("reply:deadly"))
    assert set(site.roster(deadly["event"])) == {request["id"] for request in requests[:15]}


def test_crashes_are_not_held_against_a_request_that_waits_for_a_lock(site):
    daemon = site.start()
    event, other = Event(site.producer, capacity=1), Event(site.producer, capacity=10)
    request = event.request()
    with site.locked(event.name):
        site.producer.push(request)
        for _ in range(6):
            expect(other.register(), "confirmed")
            wait_until(lambda: site.producer.redis.hget(site.producer.key("state"), "crashes")
                       in (None, "0"), "the count to be cleared")
            daemon = crash_and_restart(site, daemon)
    expect(site.producer.reply(request["id"]), "confirmed")
    assert not any(daemon.log_lines("one at a time") for daemon in site.daemons)
