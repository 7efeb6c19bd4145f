"""A request that crashes every daemon that tries it. No known request does, so the tests kill the
daemon as soon as it sends the database that request's id."""

from contract import Event, expect, statuses
from faults.daemons import crash_and_restart, end_lease
from faults.proxy import Fault, Proxy
from faults.wire import mentions
from harness import wait_until

MOST_CRASHES = 8


def crash_until_drained(site, proxy, deadly):
    """Returns the number of crashes."""
    for crashes in range(MOST_CRASHES):
        trap = proxy.spoil(Fault.CUT, mentions(deadly))
        daemon = site.start(False, **proxy.settings)
        proxy.on_trap = daemon.kill
        wait_until(lambda: trap.sprung.is_set() or not site.producer.backlog(), "a crash or peace")
        if not trap.sprung.is_set():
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


def test_only_the_request_that_keeps_crashing_daemons_gets_error(site):
    producer = site.producer
    with site.start():
        event = Event(producer, capacity=15)
    requests = [event.request(id=f"r{n}") for n in range(20)]
    requests[7]["id"] = "deadly"
    producer.push_many(requests)
    with Killer(site.database) as proxy:
        assert crash_until_drained(site, proxy, "deadly") == 5
    assert statuses(producer.replies([request["id"] for request in requests])) == (
        ["confirmed"] * 7 + ["error"] + ["confirmed"] * 8 + ["full"] * 4)
    assert site.daemons[-1].log_lines("error: request deadly keeps crashing")

    producer.push(requests[7])
    daemon = site.start()
    assert "replayed" not in expect(producer.reply("deadly"), "full")
    assert daemon.log_lines("one at a time") == []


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
