"""A database that is behind the queue's mark, or is another one, decides nothing."""

import json
import subprocess

import pytest

from contract import Event, expect
from faults.backup import Backup
from faults.comparison import wait_for_delivery
from faults.daemons import start_standby
from faults.endpoint import Endpoint
from harness import Site, wait_until
from harness.daemon import command_line, environment


def feed(site):
    entries = site.producer.redis.xrange(site.producer.key("changes"))
    return [json.loads(fields["json"]) for _, fields in entries]


def status(site):
    return json.loads(site.run("status", "--json").stdout)


def wait_for_halt(site):
    return wait_until(lambda: status(site).get("halt"), "the halt to show")


@pytest.fixture
def other(site):
    """A second database, with the one mug that the first has too."""
    with Site(site.database, site.redis) as other:
        other.migrate()
        daemon = other.start()
        expect(other.producer.ask(op="set_event", event="mug", capacity=1), "ok")
        daemon.stop()
        yield other


def database_of(site):
    return {key: value for key, value in site.settings.items() if key.startswith("database_")}


@pytest.mark.parametrize("restarts", [True, False], ids=["stopped", "left running"])
def test_after_a_restore_no_code_goes_out_again_until_resume(site, restarts):
    endpoint, producer = Endpoint(), site.producer
    site.settings["feed_enabled"] = True
    daemon = site.start(metrics_listen=endpoint.listen)
    expect(producer.ask(op="set_event", event="keys", codes=True), "ok")
    expect(producer.ask(op="add_codes", event="keys", codes=["K1", "K2"]), "ok")
    wait_for_delivery(site)
    backup = Backup(site)
    expect(producer.ask(id="first", event="keys"), "confirmed", codes=["K1"])
    wait_until(lambda: len(feed(site)) == 3, "the feed")
    if restarts:
        daemon.stop()
    backup.restore()
    producer.push({"id": "second", "event": "keys"})
    if restarts:
        daemon = site.start(wait=False, metrics_listen=endpoint.listen)

    daemon.wait_for_log("error: halted: .*gone back.*headcount resume")
    assert "headcount resume" in wait_for_halt(site)
    assert "gone back" in site.run("status").stdout
    code, body = endpoint.get("/healthz")
    assert code == 503 and "headcount resume" in body
    assert endpoint.metrics()["halted"] == 1
    assert '"registration":"first"' in site.run("resume", "--dry-run").stdout
    assert (site.roster("keys"), producer.backlog(), len(feed(site))) == ({}, 1, 3)

    done = site.run("resume")
    assert done.returncode == 0
    assert [json.loads(line)["request"] for line in done.stdout.splitlines()
            if line.startswith("{")] == ["first"]
    expect(producer.reply("second"), "confirmed", codes=["K1"])
    wait_until(lambda: feed(site)[-1].get("request") == "second", "the feed")
    assert feed(site)[3].keys() == {"type", "at"} and feed(site)[3]["type"] == "gap"
    assert "halt" not in status(site)
    assert "nothing to resume" in site.run("resume").stdout
    assert [change["type"] for change in feed(site)].count("gap") == 1

    with subprocess.Popen(command_line(["tail", "keys", "--json"]), env=environment(site.settings),
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as tail:
        try:
            shown = [json.loads(tail.stdout.readline()) for _ in range(5)]
        finally:
            tail.terminate()
        assert "gap" in tail.stderr.read()
    assert [change.get("request") for change in shown[2:]] == ["first", None, "second"]


def test_the_halt_outlasts_delete_event_and_ends_when_the_database_catches_up(site):
    daemon = site.start()
    event = Event(site.producer, capacity=1)
    earlier = Backup(site)
    expect(site.producer.ask(op="delete_event", event=event.name), "ok")
    earlier.restore()
    daemon.wait_for_log("error: halted: ")
    site.producer.push(event.request(id="late"))
    earlier.restore()
    expect(site.producer.reply("late"), "unknown_event")


def test_a_backup_from_before_the_last_start_is_noticed(site):
    daemon = site.start()
    backup = Backup(site)
    daemon.stop()
    site.start().stop()
    backup.restore()
    site.start(wait=False).wait_for_log("error: halted: .*gone back")


def test_a_flushed_redis_stops_nothing(site):
    daemon = site.start()
    event = Event(site.producer, capacity=1)
    backup = Backup(site)
    event.register()
    backup.restore()
    daemon.wait_for_log("error: halted: ")
    site.producer.redis.delete(site.producer.key("state"))
    expect(event.register(), "confirmed")


def test_a_standby_on_another_database_leaves_the_lease_to_one_on_the_right_one(site, other):
    holder, producer = site.start(), site.producer
    expect(producer.ask(op="set_event", event="mug", capacity=1), "ok")
    expect(producer.ask(event="mug"), "confirmed")
    stray = site.start(wait=False, **database_of(other))
    stray.wait_for_log("error: halted: .*another one")
    assert "halt" not in status(site), "the queue is at work"

    holder.stop()
    producer.push({"id": "second", "event": "mug"})
    assert "another one" in wait_for_halt(site)
    assert "another database" in site.run("resume").stdout
    site.start()
    expect(producer.reply("second"), "full")
    assert other.roster("mug") == {} and stray.log_lines("active: ") == []
    assert "halt" not in status(site)


def test_resume_on_another_database_shuts_out_the_first(site, other):
    site.start().stop()
    assert site.run("resume", **database_of(other)).returncode == 0
    assert not site.producer.redis.exists(site.producer.key("changes"))
    site.start(wait=False).wait_for_log("error: halted: ")
    site.start(**database_of(other))
    expect(site.producer.ask(event="mug"), "confirmed")


@pytest.mark.slow
def test_resume_refuses_while_a_daemon_is_at_work_on_the_right_database(site, other):
    site.start(), start_standby(site)
    done = site.run("resume", **database_of(other))
    assert done.returncode == 2 and "stop the daemon first" in done.stderr
    expect(Event(site.producer, capacity=1).register(), "confirmed")


def test_a_commit_that_only_a_replay_has_told_of_is_in_the_mark(site):
    """As if the first answer had been lost: the mark is put back to before the commit."""
    daemon, producer = site.start(), site.producer
    event = Event(producer, capacity=1)
    backup = Backup(site)
    mark = producer.redis.hget(producer.key("state"), "mark")
    expect(producer.ask(event.request(id="first")), "confirmed")
    producer.redis.hset(producer.key("state"), "mark", mark)
    expect(producer.ask(event.request(id="first")), "confirmed", replayed=True)
    daemon.stop()
    backup.restore()
    site.start(wait=False).wait_for_log("error: halted: ")
