"""What the daemon tells Prometheus and systemd."""

import re
import select
import signal
import socket
from contextlib import ExitStack

import pytest

from contract import Event, ask_in_one_batch
from faults.endpoint import Endpoint
from faults.sites import full_table
from harness import RedisServer, Site, wait_until
from harness.waiting import PATIENCE_S


class Systemd:
    """The socket on which systemd listens."""

    def __init__(self, path):
        self.env = {"NOTIFY_SOCKET": str(path)}
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(str(path))
        self.socket.settimeout(PATIENCE_S)

    def lines_until(self, start):
        """Those of every message up to the one with a line that starts so."""
        lines = []

        def arrived():
            lines.extend(self.socket.recv(4096).decode().splitlines())
            return any(line.startswith(start) for line in lines)

        wait_until(arrived, start)
        return lines


@pytest.fixture
def systemd(tmp_path):
    listener = Systemd(tmp_path / "notify")
    yield listener
    # sd_notify() blocks while the socket is full, so it must go before the daemon is stopped.
    listener.socket.close()


def test_metrics_count_what_happened(site):
    endpoint, producer = Endpoint(), site.producer
    site.start(metrics_listen=endpoint.listen)
    event = producer.new_event(capacity=2, waitlist=True)
    producer.push("not JSON")
    producer.ask_many([{"id": name, "event": event, "user": "ann"} for name in "abc"] + [
        {"op": "cancel", "event": event, "registration": "a"}, {"op": "dance"}])
    wait_until(lambda: endpoint.metrics()["notices_total"] == 1)
    wait_until(lambda: endpoint.metrics()["in_flight_requests"] == 0)

    metrics = endpoint.metrics()
    assert {name[15:-1]: count for name, count in metrics.items()
            if name.startswith("requests_total") and count} == {
        'op="set_event",status="ok"': 1, 'op="register",status="confirmed"': 2,
        'op="register",status="waiting"': 1, 'op="cancel",status="cancelled"': 1,
        'op="unknown",status="invalid"': 1}
    assert metrics['requests_total{op="hold",status="error"}'] == 0
    assert metrics["rejected_total"] == metrics["lease_held"] == 1
    assert metrics["batch_requests_sum"] == metrics["decision_seconds_count"] == 5
    buckets = [count for name, count in metrics.items() if name.startswith("decision_seconds_b")]
    assert buckets == sorted(buckets) and buckets[-1] == 5
    assert 1 <= sum(n for name, n in metrics.items() if name.startswith("database_conn")) <= 8
    assert not any(event in name or "ann" in name for name in metrics)

    assert endpoint.get("/healthz?probe") == (200, "ok: active\n")
    assert endpoint.get("/healthz", "HEAD") == (200, "")
    assert endpoint.get("/")[0] == 404
    assert endpoint.get("/metrics", "POST")[0] == 405
    taken = site.run("run", metrics_listen=endpoint.listen)
    assert taken.returncode != 0 and "Address already in use" in taken.stderr


def test_the_largest_batch_has_a_bucket(site):
    endpoint, producer = Endpoint(), site.producer
    site.start(metrics_listen=endpoint.listen)
    event = Event(producer, capacity=0)
    ask_in_one_batch(site, event, [event.request() for _ in range(5_000)], most_transactions=2)
    buckets = {name.split('"')[1]: count for name, count in endpoint.metrics().items()
               if name.startswith("batch_requests_bucket")}
    assert " ".join(buckets).startswith("1 2 4 8 16 32 64 128 256 512 768 1024 1536 2048 ")
    *_, largest, unbounded = buckets.values()
    assert buckets["2048"] < largest == unbounded


def test_a_standby_is_ready_and_healthy(site, systemd):
    active, endpoint = site.start(), Endpoint()
    site.start(False, systemd.env, metrics_listen=endpoint.listen)
    assert systemd.lines_until("READY=1")[-1].startswith("STATUS=Standing by")
    assert endpoint.get("/healthz") == (200, "ok: standby\n")
    assert endpoint.metrics()["lease_held"] == 0
    active.stop()
    assert not {"READY=1", "WATCHDOG=1"} & set(systemd.lines_until("STATUS=Active"))
    endpoint.wait_for_health(200, "ok: active")


def test_from_waiting_for_redis_to_stopping(database, systemd):
    endpoint = Endpoint()
    with RedisServer() as redis, Site(database, redis) as site:
        site.migrate()
        redis.stop()
        daemon = site.start(False, systemd.env | {"WATCHDOG_USEC": "600000"},
                            metrics_listen=endpoint.listen)
        waiting = systemd.lines_until("WATCHDOG=1")
        assert "READY=1" not in waiting and waiting[0].startswith("STATUS=Waiting for Redis")
        assert endpoint.get("/healthz") == (503, "failing: Redis is unreachable\n")
        redis.start()
        systemd.lines_until("READY=1")
        systemd.lines_until("WATCHDOG=1")
        endpoint.wait_for_health(200, "ok: active")

        redis.stop()
        systemd.lines_until("STATUS=Waiting for Redis")
        assert endpoint.metrics()['server_up{server="redis"}'] == 0
        daemon.signal(signal.SIGTERM)
        systemd.lines_until("STOPPING=1")
        systemd.socket.close()
        assert daemon.wait() == 0


@pytest.mark.slow
def test_a_start_does_not_wait_for_ever_and_hold_up_the_boot(site, systemd, tmp_path):
    link = tmp_path / "redis"
    site.start(False, systemd.env, redis_socket=link)
    assert systemd.lines_until("READY=1")[-1] == "STATUS=Waiting for Redis"
    link.symlink_to(site.redis.socket)
    systemd.lines_until("STATUS=Active")


def test_health_fails_without_the_database(site, tmp_path):
    endpoint, link = Endpoint(), tmp_path / "database"
    daemon = site.start(False, metrics_listen=endpoint.listen, database_socket=link)
    daemon.wait_for_log("error: database: ")
    endpoint.wait_for_health(503, "failing: the database is unreachable")
    link.symlink_to(site.database.socket)
    endpoint.wait_for_health(200, "ok: active")


@pytest.mark.slow
def test_health_fails_while_work_does_not_move(site):
    endpoint = Endpoint()
    site.start(metrics_listen=endpoint.listen)
    event = site.producer.new_event(capacity=1)
    site.query("CREATE TRIGGER slow BEFORE INSERT ON headcount_registrations FOR EACH ROW"
               " SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1213")
    site.producer.push({"id": "stuck", "event": event})
    wait_until(lambda: endpoint.metrics()["stalled"] == 1)
    assert endpoint.get("/healthz")[0] == 503
    site.query("DROP TRIGGER slow")
    endpoint.wait_for_health(200, "ok: active")


def test_idle_clients_hold_up_no_request(site):
    endpoint = Endpoint()
    site.start(metrics_listen=endpoint.listen)
    with ExitStack() as stack:
        clients, closed = [], select.poll()
        for _ in range(500):
            newest = stack.enter_context(socket.create_connection(("127.0.0.1", endpoint.port)))
            newest.sendall(b"GET /metr")
            clients.append(newest.fileno())
            closed.register(newest, select.POLLIN)
        site.producer.new_event(capacity=1)
        assert endpoint.get("/healthz") == (200, "ok: active\n")
        # The oldest were pushed out one by one, and did not time out together. 128 are kept, and
        # the request for /healthz was one of those.
        assert {client for client, _ in closed.poll(0)} == set(clients[:-127])
        newest.sendall(b"ics HTTP/1.0\r\n\r\n")
        assert b" 200 " in newest.recv(100)
        assert endpoint.metrics()["lease_held"] == 1


def test_health_names_what_a_server_refuses(database):
    endpoint = Endpoint()
    with RedisServer() as redis, Site(database, redis) as site:
        site.migrate()
        daemon = site.start(metrics_listen=endpoint.listen)
        event = site.producer.new_event(capacity=1)
        with full_table(site):
            site.producer.push({"id": "r", "event": event})
            daemon.wait_for_log("error: database: ")
            status, text = endpoint.get("/healthz")
            assert status == 503
            assert re.match("failing: the database refuses work: .* is full", text)
        site.producer.reply("r")
        site.producer.redis.config_set("min-replicas-to-write", 1)
        daemon.wait_for_log("error: redis: ")
        assert re.match("failing: Redis refuses work: .*NOREPLICAS", endpoint.get("/healthz")[1])


def test_sighup_is_logged_and_changes_nothing(site):
    daemon = site.start()
    for count in 1, 2:
        daemon.signal(signal.SIGHUP)
        daemon.wait_for_log("info: ignoring SIGHUP", count)
    site.producer.new_event(capacity=1)
    assert len(daemon.log_lines("active: ")) == 1
