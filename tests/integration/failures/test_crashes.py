"""The daemon is killed or told to stop in the middle of its work."""

from signal import SIGINT, SIGTERM

import pytest

from contract import Event, expect
from faults.daemons import crash_and_restart
from faults.proxy import Fault, Proxy
from faults.rush import Rush
from faults.wire import is_commit, is_reply, mentions
from harness import wait_until


@pytest.mark.slow
def test_a_rush_with_a_crash_in_the_middle_admits_exactly_the_first(site):
    daemon = site.start()
    rush = Rush(site.producer, site.producer.new_event(capacity=15_000))
    daemon.stop()
    rush.push(20_000)
    daemon = site.start()
    rush.wait_for(4_000)
    daemon.kill()
    assert rush.answered() < 20_000, "the crash came too late to test anything"
    site.start()  # It waits out the lease, as it would in production.
    rush.expect_first(site, 15_000)
    site.check()


@pytest.mark.parametrize("server, held_back, rows_before", [
    pytest.param("database", mentions("the-event"), 0, id="after the claim"),
    pytest.param("database", is_commit, 0, id="before the commit"),
    pytest.param("redis", is_reply, 1, id="between commit and reply"),
])
def test_a_crash_loses_and_repeats_nothing(site, server, held_back, rows_before):
    producer = site.producer
    with Proxy(getattr(site, server)) as proxy:
        daemon = site.start(**proxy.settings)
        expect(producer.ask(op="set_event", event="the-event", capacity=5), "ok")
        trap = proxy.spoil(Fault.STALL, held_back)
        rush = Rush(producer, "the-event").push(1)
        trap.wait()
        assert producer.redis.hget(producer.key("inflight"), "count") == "1"
        assert (len(site.roster("the-event")), rush.answered()) == (rows_before, 0)
        crash_and_restart(site, daemon)
    rush.expect_first(site, 1)
    assert rush.replies()[0].get("replayed", False) == bool(rows_before)


def test_no_reply_is_pushed_until_the_commit_has_happened(site):
    with Proxy(site.database) as proxy:
        daemon = site.start(**proxy.settings)
        event, other = Event(site.producer, capacity=5), Event(site.producer, capacity=5)
        trap = proxy.spoil(Fault.DELAY, is_commit)
        rush = Rush(site.producer, event.name).push(1)
        trap.wait()
        # By the time that a later request is answered, an early reply would be there too.
        expect(other.register(), "confirmed")
        assert rush.answered() <= len(site.roster(event.name))
        trap.release()
        rush.expect_first(site, 1)
        daemon.stop()


@pytest.mark.parametrize("number", [SIGTERM, SIGINT])
def test_a_signal_finishes_what_is_open_and_hands_the_rest_back(site, number):
    producer = site.producer
    with Proxy(site.database) as proxy:
        daemon = site.start(**proxy.settings)
        rush = Rush(producer, producer.new_event(capacity=9_000))
        trap = proxy.spoil(Fault.DELAY, is_commit)
        rush.push(10_000)
        trap.wait()
        daemon.signal(number)
        daemon.wait_for_log("info: stopping")
        trap.release()
        assert daemon.wait() == 0
    assert 0 < rush.answered() == len(site.roster(rush.fields["event"])) < 9_000
    assert not producer.redis.exists(producer.key("lease"), producer.key("inflight"))
    site.start()
    rush.expect_first(site, 9_000)
    assert not any("replayed" in reply for reply in rush.replies())


@pytest.mark.slow
@pytest.mark.parametrize("count", [6_000, 100_000])
def test_a_crash_during_a_mass_expiry_loses_no_promotion_and_no_notice(clock, count):
    site, producer = clock.site, clock.producer
    event = Event(producer, capacity=count, waitlist=True, hold_seconds=60)
    other = Event(producer, capacity="unlimited")
    holders = Rush(producer, event.name, op="hold").push(count)
    waiters = Rush(producer, event.name).push(count)
    waiters.wait_for(count)
    clock.advance(60, start=False)

    def tallies():
        return site.query("SELECT held, waiting FROM headcount_events WHERE name = %s",
                          event.name)[0]

    # Stalling a commit pins the crash to the middle of the promotions, on a machine of any speed.
    with Proxy(site.database) as proxy:
        trap = proxy.spoil(Fault.STALL, lambda m: is_commit(m) and tallies()["waiting"] < count)
        daemon = site.start(**proxy.settings)
        newcomer = Rush(producer, event.name).push(1)
        trap.wait()
        assert tallies()["held"] == 0 and count // 2 < tallies()["waiting"] < count
        expect(other.register(), "confirmed")
        crash_and_restart(site, daemon)

    expect(newcomer.replies()[0], "waiting", position=1)
    wait_until(lambda: not site.value("SELECT COUNT(*) FROM headcount_outbox"), "the notices")
    assert event.notices(2 * count) == ([("expired", id) for id in holders.ids]
                                        + [("promoted", id) for id in waiters.ids])
    expect(event.get(), "ok", confirmed=count, held=0, waiting=1)
    site.check()
