"""The grants and ACLs in install.md are enough, and none of them is spare."""

import json
import re
import subprocess
from itertools import takewhile

import pytest
from redis.exceptions import NoPermissionError
from redis.utils import str_if_bytes

from harness import Producer, RedisServer, Site, wait_until
from harness.console import Console
from harness.daemon import command_line, environment
from manual import block, section, server_commands

MIGRATE = {"database_user": "headcount_migrate", "database_password": "migrate-password"}
PRODUCER = {"redis_user": "producer", "redis_password": "producer-password"}


def rights_in_prose(pattern):
    return re.search(pattern, " ".join(section("install.md", "Redis").split()))[1].split()


def acl(site, user, *rules):
    site.producer.redis.execute_command("ACL", "SETUSER", user, *rules)


@pytest.fixture
def site(database, tmp_path):
    """Not migrated. Only the daemon and its commands reach Redis over TCP."""
    (tmp_path / "redis.conf").touch()

    class RewritableRedis(RedisServer):
        def command(self):
            program, *options = super().command()
            return [program, str(tmp_path / "redis.conf"), *options]

    with RewritableRedis() as redis:
        site = Site(database, redis, name="headcount")
        site.settings |= {
            "database_user": "headcount", "database_password": "database-password",
            "redis_user": "headcount", "redis_password": "redis-password",
            "redis_socket": None, "redis_port": redis.port}
        try:
            for statement in server_commands("Database"):
                database.query(statement)
            for command in server_commands("Redis"):
                site.producer.redis.execute_command(*command.split())
            yield site
        finally:
            site.close()
            database.query("DROP USER IF EXISTS headcount@localhost, headcount_migrate@localhost, "
                           "headcount_console@localhost")


def migrate(site):
    done = site.run("migrate", **MIGRATE)
    assert done.returncode == 0, done.stderr


def use_every_op(producer):
    script = [
        ("ok", dict(op="set_event", capacity=1, options={"a": 5}, waitlist=True, offer_seconds=1)),
        ("ok", dict(op="restock", quantity=1, producer="mill")),
        ("confirmed", dict(op="register", id="sold", user="ann", options="a")),
        ("held", dict(op="hold", id="cart", user="ann")),
        ("held", dict(op="extend", registration="cart")),
        ("confirmed", dict(op="confirm", registration="cart")),
        ("waiting", dict(op="hold", id="quits", user="bob")),
        ("cancelled", dict(op="release", registration="quits")),
        ("waiting", dict(op="hold", user="cy")),
        ("cancelled", dict(op="cancel", registration="sold")),
        ("cancelled", dict(op="get_registration", registration="sold")),
        ("ok", dict(op="get_event")),
        ("ok", dict(op="set_event", event="pool", codes=True, recount=True)),
        ("ok", dict(op="add_codes", event="pool", codes=["A", "B"])),
        ("ok", dict(op="all", event=None, steps=[{"event": "pool"}])),
        ("redeemed", dict(op="redeem", event="pool", code="A")),
        ("free", dict(op="get_code", event="pool", code="B")),
    ]
    replies = [producer.ask({"event": "conf"} | request) for _, request in script]
    assert [reply["status"] for reply in replies] == [status for status, _ in script]


def work(site):
    """A daemon's whole life: recovery, every op, expiry, notices, rejection, pruning, a stop."""
    admin = site.producer
    admin.redis.hset("headcount:inflight", "1", json.dumps({"id": "left", "event": "none"}))
    admin.redis.xadd("headcount:notices", {"json": "{}"}, id="1-1")
    daemon = site.start()
    producer = Producer(site.redis.client(username="producer", password="producer-password"),
                        "headcount")
    assert producer.reply("left")["status"] == "unknown_event"
    wait_until(lambda: admin.redis.xlen("headcount:notices") == 0, "old notices to be trimmed")

    use_every_op(producer)
    assert [notice["type"] for notice in admin.wait_for_notices("conf", 2)] == [
        "promoted", "expired"]
    producer.push("not JSON")
    wait_until(admin.rejected, "a rejection")

    assert site.value("SELECT COUNT(*) FROM headcount_requests") > 0
    site.query("UPDATE headcount_requests SET forget_ms = 1")
    for table in "headcount_requests", "headcount_outbox":
        wait_until(lambda: site.value(f"SELECT COUNT(*) FROM {table}") == 0, f"{table} to empty")

    daemon.stop()
    assert not admin.redis.exists("headcount:lease")
    assert daemon.log_lines("error: ") == []


def test_the_daemon_uses_exactly_its_acl(site):
    migrate(site)
    spare = rights_in_prose("daemon does without `(.*?)`")
    acl(site, "headcount", *(right.replace("+", "-") for right in spare))
    granted = {word[1:] for command in server_commands("Redis") if "SETUSER headcount" in command
               for word in command.split() if word.startswith("+") and word not in spare}

    used = set()
    with site.redis.client().monitor() as monitor:
        work(site)
        site.producer.redis.echo("the end")
        # redis-py's own parser finds no command in a line that loads a script.
        while not (line := str_if_bytes(monitor.connection.read_response())).endswith('"the end"'):
            client, name, argument = re.match(r'\S+ \[\d+ (.*?)] "(\w+)"(?: "(\w*))?',
                                              line.lower()).groups()
            if not client.startswith("unix"):
                used.add(f"{name}|{argument}" if name in ("script", "cluster") else name)
    assert used - {"auth"} == granted
    assert site.producer.redis.acl_log() == []


@pytest.mark.slow
def test_config_misses_each_right_that_the_daemon_needs(site):
    migrate(site)
    optional = ["+exists", "+info", "+cluster|slots", *rights_in_prose("does without `(.*?)`")]
    for command in server_commands("Redis"):
        for right in command.split() if "SETUSER headcount" in command else []:
            if right.startswith("+") and right not in optional:
                acl(site, "headcount", right.replace("+", "-"))
                assert site.run("config").returncode == 2, right
                acl(site, "headcount", right)
    assert site.run("config").returncode == 0
    assert site.producer.redis.keys() == []


def test_every_command_works_with_the_rights_that_are_named_for_it(site):
    migrate(site)
    site.start()
    acl(site, "watcher", "on", ">watcher", *rights_in_prose("runs `status` needs `(.*?)`"))
    site.producer.push("not JSON")

    def run(*arguments, **settings):
        done = site.run(*arguments, **settings)
        assert (done.returncode, done.stderr) == (0, ""), arguments
        return done.stdout

    for number, account in enumerate([{}, PRODUCER]):
        assert "1 added" in run("import", "pool", "-", input=f"CODE{number}\n", **account)
        assert f"CODE{number}" in run("send", "event=pool", **account)
    for account in {}, {"redis_user": "watcher", "redis_password": "watcher"}:
        status = json.loads(run("status", "--json", **account))
        assert status["daemon"] and status["last_rejection"] and status["events"]
    assert "CODE1" in run("export", "--codes", "pool")
    run("config")
    site.query("UPDATE headcount_events SET confirmed = 0")
    site.run("check", "--repair")
    run("check")


def test_load_tail_and_erase_work_with_the_rights_that_are_named_for_them(site):
    migrate(site)
    site.start(feed_enabled=True)
    acl(site, "producer", *rights_in_prose("client library, add `(.*?)`"))
    event = site.producer.new_event(capacity=0, waitlist=True)
    done = site.run("load", "-", f"event={event}", input="user\nann\n", **PRODUCER)
    [advised] = re.findall(r"needs (\(.*\)); nothing was sent", done.stderr)
    assert advised.split() == rights_in_prose("For `load`, add `(.*?)`")
    acl(site, "producer", *advised.split())
    done = site.run("load", "-", f"event={event}", input="user\nann\n", **PRODUCER)
    assert "1 waiting" in done.stdout, done.stderr
    site.producer.ask(op="restock", event=event, quantity=1)
    for account in {}, PRODUCER:
        with subprocess.Popen(command_line(["tail"]), env=environment(site.settings | account),
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as tail:
            lines = list(takewhile(lambda line: "promotion" not in line and "NOPERM" not in line,
                                   tail.stdout))
            tail.terminate()
        assert len(lines) == 3, lines

    site.producer.push("not JSON, from ann")
    wait_until(site.producer.rejected, "a rejection")
    site.producer.wait_for_notices(event, 1)
    assert site.run("erase", "ann").returncode == 0
    assert site.producer.notices() == site.producer.rejected() == []


def test_the_console_works_with_the_rights_that_are_named_for_it(site):
    migrate(site)
    site.start(feed_enabled=True)
    lines = re.sub(r"\$\(sudo cat \S+\)", "secret", block("install.md", "The console"))
    for statement in re.findall(r"^(?:CREATE|GRANT) [^;]*", lines, re.M):
        site.database.query(statement)
    for command in re.findall(r"^ACL .*", lines, re.M):
        site.producer.redis.execute_command(*command.split())
    accounts = {name.lower(): value for name, value in re.findall(r"HEADCOUNT_(\w+)=(.*)", lines)}
    site.producer.new_event(event="conf", capacity=0, waitlist=True)
    site.producer.ask(event="conf", user="ann")
    site.producer.push("ann")

    passwords = {"database_password": "secret", "redis_password": "secret"}
    redis = site.producer.redis
    with Console(site.settings | accounts | passwords) as console:
        console.sign_in()
        assert console.change(op="restock", event="conf", quantity=1).json["status"] == "ok"
        site.producer.wait_for_notices("conf", 1)
        assert console.get("rejected")["entries"] and console.get("event", event="conf")
        wait_until(lambda: console.get("feed", event="conf")["entries"], "the feed")
        assert b"ann" in console.download("person", name="ann")
        assert console.call("api/erase", {"user": "ann", "places": "keep"}).status == 200
    assert (site.producer.notices(), site.producer.rejected(), redis.acl_log()) == ([], [], [])


def test_a_producer_can_read_notices_and_not_take_requests(site):
    acl(site, "producer", *rights_in_prose("To read notices, add `(.*?)`"))
    client = site.redis.client(username="producer", password="producer-password")
    client.xgroup_create("headcount:notices", "mailer", mkstream=True)
    entry = site.producer.redis.xadd("headcount:notices", {"json": "{}"})
    assert client.xreadgroup("mailer", "worker", {"headcount:notices": ">"})
    assert client.xack("headcount:notices", "mailer", entry) == 1
    with pytest.raises(NoPermissionError):
        client.brpop(["headcount:requests"], 1)


def test_migrate_needs_each_of_its_grants(site):
    [grant] = [line for line in server_commands("Database") if "TO headcount_migrate" in line]
    for right in re.match("GRANT (.*) ON", grant)[1].split(", "):
        site.query(f"REVOKE {right} ON headcount.* FROM headcount_migrate@localhost")
        assert "denied" in site.run("migrate", **MIGRATE).stderr, right
        site.query(grant)
    migrate(site)
