"""Redis is up but refuses work, or has forgotten things."""

import json
import os
import re
import socket
from contextlib import contextmanager

import pytest
import redis

from contract import Event, expect, statuses
from faults.daemons import end_lease, start_standby
from faults.proxy import Fault, Proxy
from faults.rush import Rush
from faults.sites import PERSISTENT_REDIS, site_on
from faults.wire import is_commit
from harness import RedisServer, wait_until


@pytest.fixture
def site(database):
    with site_on(database, RedisServer()) as site:
        yield site


@contextmanager
def read_only(site):
    # Its primary is a port that we hold and that refuses, so it keeps its own data.
    with socket.socket() as nobody:
        nobody.bind((site.redis.host, 0))
        site.producer.redis.replicaof(*nobody.getsockname())
        yield
        site.producer.redis.replicaof("NO", "ONE")


@contextmanager
def loading(site):
    client = site.producer.redis
    client.config_set("rdbcompression", "no")
    client.mset({f"ballast:{n}": "x" * 1024 for n in range(3_000)})
    client.save()
    site.redis.kill()
    site.redis.options += ["--key-load-delay", "20000",
                           "--loading-process-events-interval-bytes", "1024"]
    site.redis.start(wait=False)
    yield
    client.config_set("key-load-delay", 0)
    site.redis.wait_ready()


def refusals(site, code):
    try:
        counts = site.producer.redis.info("errorstats")
    except redis.ConnectionError:
        return 0
    return int(re.search(r"\d+", str(counts.get(f"errorstat_{code}", 0)))[0])


@pytest.mark.parametrize("trouble, code", [(read_only, "READONLY"), (loading, "LOADING")])
def test_work_resumes_when_redis_stops_refusing(site, trouble, code):
    daemon = site.start()
    rush = Rush(site.producer, site.producer.new_event(capacity=4_000)).push(5_000)
    with trouble(site):
        daemon.wait_for_log(f"error: redis: .*{code}")
        wait_until(lambda: refusals(site, code) >= 4, "the daemon to try again")
        assert daemon.log_lines("working again") == []
    rush.expect_first(site, 4_000)
    daemon.wait_for_log("info: redis: working again")
    assert len(daemon.log_lines(f"error: .*{code}")) == 1


def test_lost_scripts_are_loaded_again(site):
    daemon = site.start()
    rush = Rush(site.producer, site.producer.new_event(capacity=4_000)).push(3_000)
    site.producer.redis.script_flush()
    rush.push(2_000).expect_first(site, 4_000)
    assert len(daemon.log_lines("error: ")) <= 1


def test_a_flush_loses_requests_but_no_place(site):
    with Proxy(site.database) as proxy:
        daemon, standby = site.start(**proxy.settings), start_standby(site)
        event = Event(site.producer, capacity=15)
        requests = [event.request() for _ in range(20)]
        trap = proxy.spoil(Fault.DELAY, is_commit)
        site.producer.push_many(requests[:10])
        trap.wait()
        site.producer.redis.flushall()
        trap.release()
        replies = site.producer.ask_many(requests)
        assert [(reply["status"], "replayed" in reply) for reply in replies] == (
            [("confirmed", True)] * 10 + [("confirmed", False)] * 5 + [("full", False)] * 5)
        assert len(daemon.log_lines("(warning|error): .*lease")) == 1
        daemon.stop()
    expect(event.get(), "ok", confirmed=15)
    assert standby.log_lines("active: ")


def test_a_redis_at_maxmemory_is_still_drained(site):
    client = site.producer.redis
    daemon = site.start()
    event = Event(site.producer, capacity=3_000, waitlist=True)
    first = event.register(quantity=3_000)
    waiter = event.register()
    rush = Rush(site.producer, site.producer.new_event(capacity=2_000))
    daemon.stop()
    site.producer.push(event.request("cancel", first))
    rush.push(3_000)
    client.config_set("maxmemory", 1)
    with pytest.raises(redis.ResponseError, match="maxmemory"):
        site.producer.push(event.request())

    daemon = site.start()
    rush.wait_for(3_000)
    assert event.notices(1) == [("promoted", waiter["registration"])]
    daemon.wait_for_log("warning: redis: at maxmemory")
    client.config_set("maxmemory", 0)
    rush.expect_first(site, 2_000)
    expect(event.register(), "confirmed")
    assert len(daemon.log_lines("(warning|error): ")) == 1


def test_a_reply_key_that_redis_refuses_is_rejected_and_stops_nothing(site):
    producer = site.producer
    own = ["lease", "requests", "inflight", "state", "scratch", "rejected", "notices", "reply:ok*"]
    producer.redis.execute_command("ACL", "SETUSER", "daemon", "on", ">secret", "+@all",
                                   *(f"~{producer.key(name)}" for name in own))
    daemon = site.start(redis_user="daemon", redis_password="secret")
    producer.redis.set(producer.key("reply:ok-text"), "not a list")
    ids = ["ok-1", "denied", "ok-text", "ok-2", "denied", "ok-3"]
    producer.push({"id": "ok-0", "op": "set_event", "event": "conf", "capacity": 4},
                  *({"id": id, "event": "conf"} for id in ids))
    assert statuses(producer.replies(["ok-0", "ok-1", "ok-2", "ok-3"], 20)) == [
        "ok", "confirmed", "confirmed", "full"]
    producer.wait_drained()
    assert sorted((json.loads(entry["message"])["id"], entry["reason"].split(": ")[1][:17])
                  for entry in producer.rejected()) == [
        ("denied", "Redis says NOPERM")] * 2 + [("ok-text", "the reply key is ")]
    assert daemon.log_lines("(warning|error): ") == []


def script_calls(site, action):
    """The calls that Redis runs meanwhile: each one's declared keys, and the commands in it."""
    calls = []
    with site.redis.client().monitor() as monitor:
        action()
        site.producer.redis.echo("over")
        while (seen := monitor.next_command())["command"] != "ECHO over":
            words = seen["command"].split(" ")
            if words[0] == "EVALSHA":
                calls.append((words[3:3 + int(words[2])], []))
            elif seen["client_type"] == "lua" and calls and len(words) > 1:
                calls[-1][1].append(words[:2])
    return calls


def test_scripts_declare_every_key_that_they_touch(site):
    def play():
        site.start()
        event = Event(site.producer, capacity=0, waitlist=True)
        site.producer.push("not JSON")
        event.register()
        event.set(capacity=1)
        event.notices(1)

    calls = script_calls(site, play)
    assert {"LPUSH", "XADD", "LTRIM"} <= {name for _, commands in calls for name, _ in commands}
    assert [key for keys, commands in calls for _, key in commands if key not in keys] == []


def test_the_replies_to_one_list_share_their_commands(site):
    with site.start():
        rushes = [Rush(site.producer, site.producer.new_event(capacity=500)) for _ in range(2)]
    for _ in range(50):
        for rush in rushes:
            rush.push(10)
    site.producer.redis.config_resetstat()
    site.start()
    for rush in rushes:
        rush.expect_first(site, 500)
        assert [json.loads(text)["id"] for text in site.producer.redis.lrange(rush.key, 0, -1)
                ] == rush.ids[::-1]
        assert 0 < site.producer.redis.ttl(rush.key) <= 3600
    counts = site.producer.redis.info("commandstats")
    assert counts["cmdstat_lpush"]["calls"] == counts["cmdstat_expire"]["calls"] <= 4


@pytest.mark.slow
def test_an_idle_timeout_closes_none_of_the_connections(site):
    site.producer.redis.config_set("timeout", 1)
    daemons = site.start(), start_standby(site)
    for _ in range(2):
        with socket.create_connection((site.redis.host, site.redis.port)) as idle:
            assert idle.recv(1) == b""
    assert [line for daemon in daemons for line in daemon.log_lines("(warning|error): ")] == []


def test_a_reply_that_a_crash_cut_off_does_not_come_back_once_the_file_is_mended(database):
    with site_on(database, RedisServer(PERSISTENT_REDIS)) as site:
        daemon = site.start()
        event = site.producer.new_event(capacity=1)
        site.producer.push({"id": "cut", "event": event})
        site.producer.wait_drained()
        daemon.kill()
        site.redis.kill()
        [file] = site.redis.directory.rglob("*.aof")
        # The reply is in the file, and the command that acknowledges its request is half there.
        os.truncate(file, file.read_bytes().rindex(b"HDEL") + 2)

        site.redis.mend_append_only_file()
        site.redis.start()
        end_lease(site)
        site.start()
        site.producer.wait_drained()
        site.redis.restart()

        [reply] = site.producer.redis.lrange(site.producer.key("reply:cut"), 0, -1)
        expect(json.loads(reply), "confirmed", replayed=True)
