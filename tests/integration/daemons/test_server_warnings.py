"""At start-up the daemon names the server settings that weaken a promise or the speed."""

import pytest

from faults.sites import site_on
from harness import Database, RedisServer
from harness.old_schemas import add_registrations


def warnings(database, redis):
    with site_on(database, redis) as site:
        daemon = site.start()
        site.producer.new_event(capacity=1)
        return daemon.log_lines("warning: ")


def test_sound_servers_draw_no_warning(database):
    assert warnings(database, RedisServer()) == []


def test_a_redis_that_evicts_replies_draws_one(database):
    options = ["--maxmemory", "1gb", "--maxmemory-policy", "volatile-ttl"]
    [warning] = warnings(database, RedisServer(options))
    assert "volatile-ttl" in warning and "noeviction" in warning


def test_commits_that_are_not_durable_draw_one(spare_database):
    spare_database.query("SET GLOBAL innodb_flush_log_at_trx_commit = 2")
    try:
        [warning] = warnings(spare_database, RedisServer())
    finally:
        spare_database.query("SET GLOBAL innodb_flush_log_at_trx_commit = 1")
    assert "innodb_flush_log_at_trx_commit" in warning


def test_replication_that_waits_only_after_the_commit_draws_one(spare_database):
    query = spare_database.query
    role = "master" if query("SELECT VERSION() AS v")[0]["v"] < "8.0.26" else "source"
    if not spare_database.is_mariadb:
        query(f"INSTALL PLUGIN rpl_semi_sync_{role} SONAME 'semisync_{role}.so'")
    try:
        query(f"SET GLOBAL rpl_semi_sync_{role}_enabled = ON")
        query(f"SET GLOBAL rpl_semi_sync_{role}_wait_point = AFTER_COMMIT")
        [warning] = warnings(spare_database, RedisServer())
        query(f"SET GLOBAL rpl_semi_sync_{role}_wait_point = AFTER_SYNC")
        assert "AFTER_SYNC" in warning and warnings(spare_database, RedisServer()) == []
    finally:
        query(f"SET GLOBAL rpl_semi_sync_{role}_enabled = OFF")


@pytest.mark.slow
def test_tables_that_outgrow_the_buffer_pool_draw_one(redis_server):
    small = ["--innodb-buffer-pool-size=8M", "--loose-innodb-buffer-pool-chunk-size=1M"]
    with site_on(Database([*small, "--loose-debug-no-sync"]), redis_server) as site:
        assert site.run("config").stderr == ""
        add_registrations(site, "conf", 120_000)
        site.query("ANALYZE TABLE headcount_registrations")
        done = site.run("config")
        assert done.returncode == 0 and "raise innodb_buffer_pool_size" in done.stderr
        site.start().wait_for_log("warning: database: .* raise innodb_buffer_pool_size")
