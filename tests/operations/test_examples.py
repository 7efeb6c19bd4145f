"""The producers in docs/examples, against the daemon and with only a producer's ACL."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from deployment.downloads import run
from faults.proxy import Fault, Proxy
from faults.redis_pair import site_on_pair
from harness import RedisServer, Site, free_port, wait_until
from harness.waiting import PATIENCE_S
from manual import ROOT, server_commands

INTERPRETERS = {"producer.py": sys.executable, "producer.js": "node", "producer.php": "php"}

# Programs that give an example's `ask` the request in $REQUEST.
CALLERS = {
    "producer.py": ["-B", "-c", """
import json, os, producer, redis
client = redis.Redis.from_url(os.environ["REDIS_URL"])
print(json.dumps(producer.ask(client, json.loads(os.environ["REQUEST"]))))"""],
    "producer.js": ["-e", """
require('./producer.js').ask(process.env.REDIS_URL, JSON.parse(process.env.REQUEST))
  .then((reply) => console.log(JSON.stringify(reply)))"""],
    "producer.php": ["-r", """
require 'producer.php';
echo json_encode(ask(getenv('REDIS_URL'), json_decode(getenv('REQUEST'), true),
                     (float) getenv('TIMEOUT_S') ?: TIMEOUT_S));"""],
}

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("example", INTERPRETERS)]


@pytest.fixture
def site(database):
    with RedisServer() as redis, Site(database, redis, prefix="headcount") as site:
        for command in server_commands("Redis"):
            if command.startswith("ACL SETUSER producer"):
                site.producer.redis.execute_command(*command.split())
        site.migrate()
        site.start()
        site.producer.ask(op="set_event", event="conf", capacity=1)
        yield site


@contextmanager
def launch(example, port, user="Zoë", request=None, **variables):
    """Runs the example as a program, or only its `ask` if there is a `request`."""
    env = os.environ | {"REDIS_URL": f"redis://producer:producer-password@127.0.0.1:{port}",
                        "NODE_PATH": "/usr/share/nodejs", "REQUEST": json.dumps(request)}
    arguments = CALLERS[example] if request else [example, "conf", user]
    with subprocess.Popen([INTERPRETERS[example], *arguments], cwd=ROOT / "docs/examples",
                          env=env | variables, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def reply_of(process):
    output, errors = process.communicate(timeout=PATIENCE_S)
    assert process.returncode == 0, output + errors
    return json.loads(output)


def assert_registered_once(site, process):
    reply = reply_of(process)
    assert (reply["status"], reply["user"]) == ("confirmed", "Zoë")
    site.producer.wait_drained()
    assert list(site.roster("conf")) == [reply["id"]]
    return reply


def test_a_grant_and_then_a_refusal(site, example):
    with launch(example, site.redis.port) as process:
        assert_registered_once(site, process)
    with launch(example, site.redis.port, "bob") as process:
        reply = reply_of(process)
    assert reply["status"] == "full" and "replayed" not in reply


def test_the_same_request_again_after_silence(site, example):
    site.daemons[0].stop()
    with launch(example, site.redis.port) as process:
        wait_until(lambda: site.producer.backlog() >= 2, "a second push")
        assert len(set(site.producer.redis.lrange("headcount:requests", 0, -1))) == 1
        site.start()
        assert_registered_once(site, process)


def test_a_refusal_that_a_second_push_overturns_is_not_returned(site, example):
    site.daemons[0].stop()
    with launch(example, site.redis.port, request={"id": "early", "event": "new"}) as process:
        wait_until(site.producer.backlog, "the first push")
        site.producer.push({"id": "setup", "op": "set_event", "event": "new", "capacity": 1})
        wait_until(lambda: site.producer.backlog() >= 3, "a second push")
        site.start()
        assert reply_of(process)["status"] == "confirmed"


def test_a_lost_push_does_not_keep_a_refusal_from_being_final(site, example):
    site.daemons[0].stop()
    with launch(example, site.redis.port, request={"id": "early", "event": "new"}) as process:
        wait_until(lambda: site.producer.redis.rpop("headcount:requests"), "the first push")
        site.start()
        assert reply_of(process)["status"] == "unknown_event"


def test_a_push_that_may_still_arrive_is_no_decision(site, example):
    with Proxy(site.redis) as proxy:
        proxy.spoil(Fault.CUT, lambda message: message.kind == "LPUSH")
        with launch(example, proxy.settings["redis_port"],
                    request={"id": "early", "event": "new"}) as process:
            output = "".join(process.communicate(timeout=PATIENCE_S))
    assert process.returncode != 0 and "may yet take effect" in output


def test_a_failover_behind_one_address(database, example):
    with site_on_pair(database, "headcount") as pair:
        site, port = pair.site, pair.proxy.settings["redis_port"]
        site.producer.push({"id": "setup", "op": "set_event", "event": "conf", "capacity": 1})
        trap = pair.proxy.spoil(Fault.DELAY, lambda message: message.kind == "LPUSH")
        with launch(example, port, REDIS_URL=f"redis://127.0.0.1:{port}") as process:
            trap.wait()
            pair.fail_over()
            trap.release()
            site.start()
            assert_registered_once(site, process)


def test_the_same_request_again_after_busy(site, example):
    def answered_and_pushed():
        answered, queued, in_flight = (
            site.producer.redis.pipeline().hget("headcount:state", "answered")
            .llen("headcount:requests").hget("headcount:inflight", "count").execute())
        return int(answered), int(answered) + queued + int(in_flight or 0)

    answered, _ = answered_and_pushed()
    with ExitStack() as cleanup:
        with site.locked("conf"):
            # By default, the PHP one gives up just as `busy` comes.
            process = cleanup.enter_context(launch(
                example, site.redis.port, request={"id": "again", "event": "conf", "user": "Zoë"},
                TIMEOUT_S=str(PATIENCE_S)))
            wait_until(lambda: answered_and_pushed()[0] > answered, "busy")
            _, pushed = answered_and_pushed()
            wait_until(lambda: answered_and_pushed()[1] > pushed or process.poll() is not None,
                       "another push")
        assert_registered_once(site, process)


@pytest.mark.parametrize("fault", [Fault.CUT_ANSWER, Fault.SWALLOW], ids=["cut", "silent"])
def test_the_same_request_again_after_a_lost_reply(site, example, fault):
    with Proxy(site.redis) as proxy:
        trap = proxy.spoil(fault, lambda message: message.kind == "BRPOP")
        with launch(example, proxy.settings["redis_port"]) as process:
            assert assert_registered_once(site, process)["replayed"]
        trap.wait()


def test_a_reply_that_was_left_unread_is_not_taken_for_the_answer(site, example):
    producer = site.producer
    confirm = {"id": "pay", "op": "confirm", "event": "conf", "registration": "ann"}
    producer.ask(id="ann", op="hold", event="conf")
    producer.push(confirm, confirm)
    assert producer.reply("pay")["status"] == "confirmed"
    producer.ask(op="cancel", event="conf", registration="ann")
    assert producer.ask(id="bob", event="conf")["status"] == "confirmed"
    with launch(example, site.redis.port, request=confirm) as process:
        assert reply_of(process)["status"] == "cancelled"


def test_a_rediss_url_means_tls_to_a_trusted_server(database, example, tmp_path):
    certificate, key, port = tmp_path / "crt", tmp_path / "key", free_port()
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost",
        "-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate)
    options = ["--tls-port", str(port), "--tls-cert-file", str(certificate),
               "--tls-key-file", str(key), "--tls-auth-clients", "no"]
    url = f"rediss://localhost:{port}"
    with RedisServer(options) as redis, Site(database, redis, prefix="headcount") as site:
        site.migrate()
        site.start()
        site.producer.ask(op="set_event", event="conf", capacity=1)
        with launch(example, port, "mallory", REDIS_URL=url) as process:
            process.communicate(timeout=PATIENCE_S)
            assert process.returncode != 0
        with launch(example, port, "mallory", REDIS_URL=f"rediss://127.0.0.1:{port}",
                    SSL_CERT_FILE=certificate, NODE_EXTRA_CA_CERTS=certificate) as process:
            process.communicate(timeout=PATIENCE_S)
            assert process.returncode != 0, "the certificate is for another name"
        with launch(example, port, REDIS_URL=url, SSL_CERT_FILE=certificate,
                    NODE_EXTRA_CA_CERTS=certificate) as process:
            assert_registered_once(site, process)
