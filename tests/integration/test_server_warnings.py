"""At start-up the daemon names the server settings that weaken a promise, and runs anyway."""

import pytest

from faults.sites import site_on
from harness import RedisServer


def warnings(database, redis):
    with site_on(database, redis) as site:
        daemon = site.start()
        site.producer.new_event(capacity=1)
        return daemon.log_lines("warning: ")


def test_sound_servers_draw_no_warning(database):
    assert warnings(database, RedisServer()) == []


@pytest.mark.parametrize("policy", ["allkeys-lru", "volatile-ttl"])
def test_a_redis_that_evicts_draws_one(database, policy):
    options = ["--maxmemory", "1gb", "--maxmemory-policy", policy]
    [warning] = warnings(database, RedisServer(options))
    assert policy in warning and "noeviction" in warning


def test_commits_that_are_not_durable_draw_one(spare_database):
    spare_database.query("SET GLOBAL innodb_flush_log_at_trx_commit = 2")
    try:
        [warning] = warnings(spare_database, RedisServer())
    finally:
        spare_database.query("SET GLOBAL innodb_flush_log_at_trx_commit = 1")
    assert "innodb_flush_log_at_trx_commit" in warning
