"""TLS to Redis, its Sentinels and a Cluster. The servers take nothing else over TCP."""

from contextlib import ExitStack

import pytest

from failover import Sale
from faults.promises import audit, audit_in_any_order
from faults.sites import site_on
from harness import RedisServer, wait_until
from redis_cluster import PREFIX, Cluster, Node
from redis_sentinel import MASTER, PASSWORD, Sentinel
from test_cluster import sell_through_a_resharding

pytestmark = pytest.mark.slow

ADDRESS = "127.0.0.1"


@pytest.fixture(autouse=True)
def binary(newer_libraries, monkeypatch):
    monkeypatch.setenv("HEADCOUNT_BINARY", str(newer_libraries))


def secured(server, keys, name=ADDRESS):
    """It also asks for a client certificate."""
    server.options += ["--port", "0", "--tls-port", str(server.port), "--tls-replication", "yes",
                       "--tls-cluster", "yes", "--tls-ca-cert-file", f"{keys}/ca.crt",
                       "--tls-cert-file", f"{keys}/{name}.crt",
                       "--tls-key-file", f"{keys}/{name}.key"]
    return server


def tls_settings(keys, server, host=ADDRESS):
    return {"redis_socket": None, "redis_host": f"{host}:{server.port}",
            "redis_tls_ca": keys / "ca.crt", "redis_tls_cert": keys / "client.crt",
            "redis_tls_key": keys / "client.key"}


@pytest.mark.parametrize("name", ["localhost", ADDRESS])
def test_the_daemon_and_the_commands_work(database, keys, name):
    with site_on(database, secured(RedisServer(), keys, name)) as site:
        site.settings |= tls_settings(keys, site.redis, name)
        daemon = site.start()
        sale = Sale(site.producer)
        sale.push_part()
        audit(site, sale.crowd)
        codes = "".join(f"code-{n:0100}\n" for n in range(5000))
        assert "5000 added" in site.run("import", "pool", "-", input=codes).stdout.replace(",", "")
        assert daemon.log_lines("error|warning") == []
        site.redis.restart()
        assert site.run("send", "event=pool").returncode == 0
        assert site.run("config").returncode == 0


@pytest.mark.parametrize("name, host, change, cause", [
    (ADDRESS, ADDRESS, {"redis_tls_ca": "other-ca.crt"}, "bad certificate"),
    (ADDRESS, ADDRESS, {"redis_tls_ca": None}, "bad certificate"),
    ("elsewhere.invalid", "localhost", {}, "hostname mismatch"),
    ("localhost", ADDRESS, {}, "IP address mismatch"),
    (ADDRESS, ADDRESS, {"redis_tls_key": "missing.key"}, "cannot use redis.tls_key"),
    (None, ADDRESS, {}, "TLS: "),
])
def test_a_server_that_is_not_verified_gets_no_login(database, keys, name, host, change, cause):
    with site_on(database, secured(RedisServer(), keys, name) if name else RedisServer()) as site:
        site.settings |= tls_settings(keys, site.redis, host) | {"redis_password": "secret"}
        site.settings |= {setting: file and keys / file for setting, file in change.items()}
        with site.start(wait=False) as daemon:
            daemon.wait_for_log(f"error: redis: .*{cause}")
        assert cause in site.run("config").stderr
        assert "cmdstat_auth" not in site.producer.redis.info("commandstats")


def test_a_sentinels_failover(database, keys):
    with ExitStack() as stack:
        def start(server):
            return stack.enter_context(secured(server, keys))

        primary = start(RedisServer(["--repl-diskless-sync-delay", "0"]))
        replica = start(RedisServer(["--replicaof", primary.host, str(primary.port)]))
        wait_until(lambda: replica.client().info()["master_link_status"] == "up", "the replica")
        sentinels = [start(Sentinel(primary)) for _ in range(3)]
        wait_until(lambda: all(s.is_ready() for s in sentinels), "the sentinels to meet")
        site = stack.enter_context(site_on(database, primary))
        site.settings |= tls_settings(keys, primary) | {
            "redis_master": MASTER, "redis_sentinel_password": PASSWORD,
            "redis_sentinels": ",".join(f"{s.host}:{s.port}" for s in sentinels)}
        site.start()
        sale = Sale(site.producer)
        sale.push_part()
        primary.kill()
        wait_until(lambda: sentinels[0].primary_port() == replica.port, "the failover")
        site.producer.redis = replica.client()
        sale.push_part()
        sale.crowd.retry_until_answered()
        audit_in_any_order(site, sale.crowd)


def test_a_clusters_resharding(database, keys):
    with ExitStack() as stack:
        cluster = Cluster([stack.enter_context(secured(Node(), keys)) for _ in range(4)])
        site = stack.enter_context(site_on(database, cluster.owner, PREFIX))
        site.settings |= tls_settings(keys, cluster.third)
        sell_through_a_resharding(site, cluster)
        assert site.run("config").returncode == 0
