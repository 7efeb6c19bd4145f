"""Servers that answer but cannot do the daemon's work, and one that only seems too old."""

import re

import pytest

from contract import Event, ask_until_decided, expect, statuses
from faults.proxy import Proxy
from faults.sites import site_on
from harness import Database, RedisServer, free_port


def refusal(site, **settings):
    done = site.run("config", **settings)
    assert done.returncode == 2, done.stdout
    return done.stderr


def test_a_redis_replica(database):
    with site_on(database, RedisServer(["--replicaof", "127.0.0.1", str(free_port())])) as site:
        assert re.search("redis: .*replica", refusal(site))


@pytest.mark.parametrize("option, value, cause", [("min-replicas-to-write", 1, "NOREPLICAS"),
                                                  ("maxmemory", 1, None)])
def test_a_redis_that_refuses_writes_unless_it_is_only_full(database, option, value, cause):
    with site_on(database, RedisServer([f"--{option}", str(value)])) as site:
        assert cause in refusal(site) if cause else site.run("config").returncode == 0
        assert site.producer.redis.keys() == []


def test_a_redis_that_may_evict_the_queue(database):
    options = ["--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru"]
    with site_on(database, RedisServer(options)) as site:
        assert re.search("allkeys-lru.*noeviction", refusal(site))
        daemon = site.start(wait=False)
        daemon.wait_for_log("error: redis: .*allkeys-lru.*noeviction")
        assert daemon.log_lines("active: ") == []
        site.producer.redis.config_set("maxmemory", 0)
        site.producer.new_event(capacity=1)


@pytest.mark.parametrize("rules", ["~* +@all -@scripting", "~*:requests ~*:reply:* +@all"])
def test_a_redis_account_that_falls_short(site, rules):
    redis = site.producer.redis
    redis.execute_command("ACL", "SETUSER", site.name, "on", ">secret", *rules.split())
    try:
        assert "NOPERM" in refusal(site, redis_user=site.name, redis_password="secret")
    finally:
        redis.acl_deluser(site.name)


def test_the_key_of_the_feed_is_needed_only_while_it_is_on(site):
    redis = site.producer.redis
    redis.execute_command("ACL", "SETUSER", site.name, "on", ">secret", "+@all",
                          f"~{site.producer.key('[^c]*')}")
    account = {"redis_user": site.name, "redis_password": "secret"}
    try:
        assert site.run("config", **account).returncode == 0
        assert "NOPERM" in refusal(site, feed_enabled=True, **account)
    finally:
        redis.acl_deluser(site.name)


def test_a_database_account_that_lacks_one_table(site):
    site.query(f"REVOKE DELETE ON `{site.name}`.* FROM %s", site.user)
    tables = [next(iter(row.values())) for row in
              site.query("SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'")]
    for table in set(tables) - {"headcount_timers"}:
        site.query(f"GRANT DELETE ON {table} TO %s", site.user)
    assert "GRANT DELETE ON" in refusal(site)
    site.query("GRANT DELETE ON headcount_timers TO %s", site.user)
    assert site.run("config").returncode == 0


def test_views_whose_maker_is_gone(site):
    site.query("DROP USER %s", site.owner)
    assert re.search('cannot read the view.*"headcount migrate"', refusal(site))


def test_a_binary_log_of_statements_and_a_read_only_innodb(redis_server):
    with site_on(Database(["--log-bin=binlog", "--server-id=1"]), redis_server) as site:
        site.query("SET GLOBAL binlog_format = STATEMENT")
        assert "binlog_format is STATEMENT" in refusal(site)
        daemon = site.start(wait=False)
        daemon.wait_for_log("error: .*binlog_format is STATEMENT")
        site.query("SET GLOBAL binlog_format = MIXED")
        site.producer.new_event(capacity=1)
        daemon.stop()

        # As on Aurora's readers, read_only stays off.
        site.database.options = ["--innodb-read-only"]
        site.database.restart()
        try:
            assert "read-only" in refusal(site)
            with site.start(wait=False) as daemon:
                daemon.wait_for_log("error: .*read-only")
                assert daemon.log_lines("database: using") == []
        finally:
            site.database.kill()


@pytest.fixture
def site_to_spoil(spare_database, redis_server):
    with site_on(spare_database, redis_server) as site:
        yield site
        site.query("SET GLOBAL max_allowed_packet = DEFAULT")


def test_a_packet_limit_that_large_statements_would_pass(site_to_spoil):
    site = site_to_spoil
    site.query("SET GLOBAL max_allowed_packet = %s", 256 * 1024)
    assert "max_allowed_packet is 256K" in refusal(site)
    daemon = site.start(wait=False)
    daemon.wait_for_log("error: .*max_allowed_packet is 256K.*4M or more")
    assert daemon.log_lines("active: ") == []

    site.query("SET GLOBAL max_allowed_packet = %s", 4 << 20)
    daemon.wait_active()
    assert site.run("config").returncode == 0


@pytest.mark.slow
def test_the_least_packet_limit_is_enough_for_text_that_quoting_doubles(site_to_spoil):
    site = site_to_spoil
    site.query("SET GLOBAL max_allowed_packet = %s", 4 << 20)
    daemon, producer = site.start(feed_enabled=True), site.producer
    names = [str(n).ljust(255, "'") for n in range(4_000)]
    made = producer.ask_many({"op": "restock", "event": name, "quantity": 1} for name in names)
    assert set(statuses(made)) == {"ok"}
    event = Event(producer, capacity=3_000)
    assert set(statuses(event.burst(3_000, user="'" * 255, data="'" * 4_000))) == {"confirmed"}
    expect(ask_until_decided(producer, event.request("cancel_event")), "ok", confirmed=0)
    assert daemon.log_lines("error: ") == []


def test_the_version_that_a_proxy_announces_does_not_count(site):
    """ProxySQL greets as 8.0.11, whatever is behind it."""
    def greet_as_old(greeting):
        rest = greeting[greeting.index(b"\0", 5):]
        return bytes([len(rest) + 7, 0, 0, 0, 10]) + b"8.0.11" + rest

    with Proxy(site.database, greet_as_old) as proxy:
        with site.start(**proxy.settings):
            site.producer.new_event(capacity=1)
