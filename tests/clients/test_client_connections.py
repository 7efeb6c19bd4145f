"""Failovers, Redis's passing errors and TLS, where the libraries differ."""

import socket
from contextlib import ExitStack

import pytest

from deployment.downloads import run
from faults.proxy import Proxy
from faults.redis_pair import site_on_pair
from harness import RedisServer, Site, free_port, wait_until
from installed import Driver


def is_reading(redis):
    return any(client["cmd"] == "xread" for client in redis.client_list())


def promote_one(producer):
    event = producer.new_event(capacity=0, waitlist=True)
    producer.ask_many([{"event": event}, {"op": "restock", "event": event, "quantity": 1}])
    return event


@pytest.mark.slow
def test_calls_and_consumers_follow_a_failover_behind_one_address(connect, database):
    with site_on_pair(database) as pair:
        site = pair.site
        site.start()
        client, reader = connect(site, pair.proxy, timeout_s=20), connect(site, pair.proxy)
        assert client.set_event(event="gig", capacity=1)["ok"]
        consumed = reader.start("consume", stream="notices", count=1)
        wait_until(lambda: is_reading(site.producer.redis))
        pair.fail_over()
        assert client.register(event="gig")["status"] == "confirmed"
        event = promote_one(site.producer)
        assert [item["event"] for item in consumed()["items"]] == [event]


def add_notice(site):
    site.producer.redis.xadd(site.producer.key("notices"), {"json": '{"notice":"n1"}'})
    return [{"notice": "n1"}]


@pytest.mark.slow
def test_a_consumer_waits_while_redis_is_a_replica_without_a_primary(connect, database):
    """Redis answers UNBLOCKED, and then MASTERDOWN."""
    with (RedisServer(["--replica-serve-stale-data", "no"]) as server,
          RedisServer(["--requirepass", "unknown"]) as primary):
        site, redis = Site(database, server), server.client()
        consumed = connect(site).start("consume", stream="notices", count=1)
        wait_until(lambda: is_reading(redis))
        redis.replicaof(primary.host, primary.port)
        wait_until(lambda: "errorstat_MASTERDOWN" in redis.info("errorstats"), "another try")
        redis.replicaof("NO", "ONE")
        added = add_notice(site)
        assert consumed()["items"] == added


@pytest.mark.slow
def test_a_consumer_waits_while_redis_runs_a_long_script(connect, database):
    with (RedisServer(["--lua-time-limit", "10"]) as server, Proxy(server) as proxy,
          socket.create_connection((server.host, server.port)) as script):
        site = Site(database, server)
        added = add_notice(site)
        script.sendall(b'EVAL "while true do end" 0\r\n')
        consumed = connect(site, proxy).start("consume", stream="notices", count=1)
        wait_until(lambda: len(proxy.links) > 1, "another try")
        site.producer.redis.script_kill()
        assert consumed()["items"] == added


def test_a_consumer_raises_a_lasting_error(connect, empty_site):
    empty_site.producer.redis.set(empty_site.producer.key("notices"), "text")
    assert "WRONGTYPE" in connect(empty_site).call("consume", stream="notices")["raised"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["localhost", "elsewhere.invalid"])
def test_a_rediss_url_accepts_only_its_own_hosts_certificate(installation, kind, tmp_path,
                                                             monkeypatch, name):
    certificate, key, port = tmp_path / "crt", tmp_path / "key", free_port()
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}",
        "-addext", f"subjectAltName=DNS:{name}", "-keyout", key, "-out", certificate)
    for variable in "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS":
        monkeypatch.setenv(variable, str(certificate))
    with ExitStack() as stack:
        server = stack.enter_context(RedisServer([
            "--tls-port", str(port), "--tls-cert-file", str(certificate),
            "--tls-key-file", str(key), "--tls-auth-clients", "no"]))

        def register(prefix, query=""):
            url = f"rediss://localhost:{port}{query}"
            with Driver(installation, kind, url, prefix, timeout_s=2) as client:
                message = client.register(event="gig")["reply"]["message"]
            return bool(server.client().llen(f"{prefix}:requests")), "failed" in message

        assert register("checked") == (name == "localhost", name != "localhost")
        if kind in ("plain", "asyncio"):
            assert register("unchecked", "?ssl_cert_reqs=none") == (True, False)
