"""Two daemons on one queue: one works, and the other takes over in the same order."""

import pytest

from contract import Event, expect
from faults.daemons import count_halts, end_lease, frozen, start_standby, wait_for_lease_renewal
from faults.proxy import Fault, Proxy
from faults.rush import Rush
from faults.wire import is_commit, mentions
from harness import Database, Site


@pytest.fixture
def site(site):
    yield site
    assert count_halts(site) == 0, "a takeover asked for `headcount resume`"


def lease(site):
    return site.producer.redis.get(site.producer.key("lease"))


def holds_lease(site, daemon):
    return f":{daemon.pid} " in (lease(site) or "")


def test_a_standby_leaves_the_work_to_the_holder(site):
    holder, standby = site.start(), start_standby(site)
    taken = lease(site)
    wait_for_lease_renewal(site)
    assert site.producer.redis.pttl(site.producer.key("lease")) <= 5_000
    Rush(site.producer, site.producer.new_event(capacity=5)).push(9).expect_first(site, 5)
    standby.stop()
    assert lease(site) == taken and holds_lease(site, holder)
    assert standby.log_lines("active: ") == []


def test_a_standby_takes_over_as_soon_as_the_holder_has_stopped(site):
    holder, standby = site.start(), start_standby(site)
    rush = Rush(site.producer, site.producer.new_event(capacity=7_000)).push(5_000)
    holder.stop()
    assert not holds_lease(site, holder)
    rush.push(3_000)
    standby.wait_active()
    rush.expect_first(site, 7_000)


@pytest.mark.parametrize("failure", [pytest.param("crash", marks=pytest.mark.slow), "freeze"])
def test_a_standby_takes_over_from_a_holder_that_fails_with_the_event_locked(site, failure):
    with Proxy(site.database) as proxy:
        holder, standby = site.start(**proxy.settings), start_standby(site)
        rush = Rush(site.producer, site.producer.new_event(capacity=3_500))
        # The server hears no more from that connection, not even that it is closed.
        trap = proxy.spoil(Fault.STALL, is_commit)
        rush.push(3_000)
        trap.wait()
        if failure == "crash":
            holder.kill()
        with frozen(holder):
            rush.push(1_000).expect_first(site, 3_500)
        if failure == "freeze":
            holder.wait_for_log("standby: ")
            holder.stop()
    assert holds_lease(site, standby)
    rush.expect_first(site, 3_500)


@pytest.mark.slow
def test_a_long_idle_timeout_of_the_server_does_not_keep_a_frozen_holders_locks(redis_server):
    with (Database(["--loose-idle-transaction-timeout=3600"]) as database,
          Site(database, redis_server) as site):
        site.migrate()
        test_a_standby_takes_over_from_a_holder_that_fails_with_the_event_locked(site, "freeze")


def test_a_holder_that_wakes_after_losing_its_lease_decides_nothing(site):
    producer = site.producer
    with Proxy(site.database) as proxy:
        holder, standby = site.start(**proxy.settings), start_standby(site)
        event = Event(producer, capacity=5)
        trap = proxy.spoil(Fault.DELAY, mentions(event.name))
        producer.push(event.request())
        trap.wait()
        with frozen(holder):
            # Only the old holder knows of the request now, so any row would be its doing.
            producer.redis.delete(producer.key("inflight"))
            end_lease(site)
            standby.wait_active()
            trap.release()
        holder.wait_for_log("standby: ")
        holder.stop()
    assert site.roster(event.name) == {}
    expect(event.register(), "confirmed", available=4)


@pytest.mark.parametrize("migration", [
    pytest.param("UPDATE headcount_marks SET schema_version = schema_version + 1", id="begun"),
    pytest.param("INSERT INTO headcount_schema VALUES (99)", id="ended")])
def test_a_daemon_that_is_left_running_through_a_later_migration_decides_nothing(site, migration):
    daemon = site.start()
    event = Event(site.producer, capacity=5)
    site.query(migration)
    site.producer.push(event.request())
    assert daemon.wait() == 1 and "upgrade headcount" in daemon.log
    assert (site.roster(event.name), site.producer.backlog()) == ({}, 1)
