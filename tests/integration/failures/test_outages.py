"""A server is away: at start-up, for a while, or without a word."""

import time
from contextlib import contextmanager

import pytest

from faults.daemons import frozen
from faults.proxy import Proxy
from faults.rush import Rush
from faults.sites import PERSISTENT_REDIS, site_on
from harness import RedisServer


@pytest.fixture
def fragile_site(spare_database):
    with site_on(spare_database, RedisServer(PERSISTENT_REDIS)) as site:
        yield site


@contextmanager
def stopped(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


def test_the_daemon_waits_for_both_servers_at_start_up(fragile_site):
    site = fragile_site
    with stopped(site.database):
        with stopped(site.redis):
            daemon, impatient = site.start(wait=False), site.start(wait=False)
            daemon.wait_for_log("error: database: ")
            impatient.wait_for_log("error: database: ")
            impatient.stop()
        site.producer.push({"id": "early", "op": "set_event", "event": "conf", "capacity": 1})
    assert site.producer.reply("early")["status"] == "ok"
    daemon.wait_for_log("info: database: working again")


@pytest.mark.parametrize("name", ["redis", "database"])
@pytest.mark.parametrize("absence, seconds", [
    (stopped, 0), pytest.param(stopped, 30, marks=pytest.mark.slow),
    pytest.param(frozen, 0, marks=pytest.mark.slow)])
def test_work_resumes_after_an_outage(fragile_site, name, absence, seconds):
    site = fragile_site
    daemon = site.start()
    rush = Rush(site.producer, site.producer.new_event(capacity=5_500)).push(5_000)
    with absence(getattr(site, name)):
        daemon.wait_for_log(f"error: {name}: ")
        time.sleep(seconds)
    rush.push(1_000).expect_first(site, 5_500)
    daemon.wait_for_log(f"info: {name}: working again")
    assert len(daemon.log_lines("error: ")) <= 5


def test_connections_that_die_silently_are_replaced(site):
    with Proxy(site.redis) as redis, Proxy(site.database) as database:
        daemon = site.start(**redis.settings, **database.settings)
        rush = Rush(site.producer, site.producer.new_event(capacity=5))
        redis.silence()
        database.silence()
        rush.push(9).expect_first(site, 5)
        for name in "redis", "database":
            daemon.wait_for_log(f"info: {name}: working again")
        daemon.stop()
