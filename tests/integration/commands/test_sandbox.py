"""headcount sandbox."""

import json
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from urllib.parse import urlparse

import pytest
import redis

from harness import headcount_binary, run_headcount, wait_until
from harness.sandbox import Sandbox
from harness.waiting import PATIENCE_S


@pytest.fixture
def temporary():
    """For TMPDIR. pytest's own folders are too deep for a socket, and only for this user."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


def processes_of(temporary):
    """By name. Redis overwrites its environment, and MariaDB hides it."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            words = (process / "cmdline").read_bytes()
            if (bytes(temporary) in words or temporary in (process / "cwd").readlink().parents
                    or f"TMPDIR={temporary}\0".encode() in (process / "environ").read_bytes()):
                program = words.decode().replace("\0", " ").split(" ")[0]
                found[Path(program).name] = int(process.name)
    return found


def leftovers(temporary):
    return [*temporary.iterdir(), *processes_of(temporary)]


@pytest.fixture(scope="module")
def shared_sandbox():
    """Its environment and its settings file name servers that are not there."""
    misleading = {"HEADCOUNT_REDIS_SOCKET": "/nowhere", "HEADCOUNT_REDIS_PORT": "none",
                  "HEADCOUNT_DATABASE_NAME": "other", "MYSQL_PWD": "wrong", "TMPDIR": "/no where"}
    with Sandbox(misleading) as sandbox:
        yield sandbox
    assert sandbox.process.returncode == 0 and not Path(sandbox.config).parent.exists()


@pytest.fixture
def sandbox(shared_sandbox):
    assert shared_sandbox.tell("reset") == "ok"
    return shared_sandbox


def now(sandbox):
    """As the daemon has it."""
    event = sandbox.producer.new_event(capacity=1, hold_seconds=1)
    hold = sandbox.producer.ask(op="hold", event=event)
    return datetime.fromisoformat(hold["expires_at"]) - timedelta(seconds=1)


def test_the_clock_stands_still_until_it_is_reset(sandbox):
    assert sandbox.tell("advance 0") == "ok"
    start = now(sandbox)
    assert sandbox.tell(" advance\t86400.001\r") == "ok"
    assert now(sandbox) == now(sandbox) == start + timedelta(days=1, milliseconds=1)
    assert sandbox.tell("reset") == "ok"
    assert start < now(sandbox) <= datetime.now(timezone.utc)


def test_all_that_falls_due_has_happened_when_advance_answers(sandbox):
    producer = sandbox.producer
    events = [producer.new_event(capacity=1500, waitlist=True, hold_seconds=60) for _ in range(2)]
    # These are not awaited, and must still be decided before the clock moves.
    producer.push_many({"id": f"{op}-{n}", "op": op, "event": event, "reply_to": producer.key(
        "reply:unread")} for op in ("hold", "register") for n in range(1500) for event in events)
    assert sandbox.tell("advance 60") == "ok"
    types = [notice["type"] for notice in producer.notices()]
    assert sorted(types) == ["expired"] * 3000 + ["promoted"] * 3000
    assert sandbox.query("SELECT confirmed, held FROM headcount_availability") == [(1500, 0)] * 2
    assert sandbox.query("SELECT COUNT(*) FROM headcount_feed") == [(0,)]
    assert producer.redis.xlen(producer.key("changes")) > 12000


def test_advance_lets_old_requests_be_forgotten(sandbox):
    event = sandbox.producer.new_event(id="made", capacity=0)
    assert sandbox.producer.ask(id="r", event=event)["status"] == "full"
    # More than one sweep prunes.
    sandbox.producer.ask_many([{"op": "all", "steps": [{"event": event}]}] * 3500)
    assert sandbox.tell(f"advance {400 * 86400}") == "ok"
    # A request that changed something stays until `archive`.
    assert sandbox.query("SELECT id FROM headcount_requests") == [("made",)]
    assert sandbox.query("SELECT COUNT(*) FROM headcount_carts") == [(0,)]


def test_reset_empties_everything(sandbox):
    story = [{"id": "e", "op": "set_event", "event": "gig", "seats": True},
             {"id": "s", "op": "add_seats", "event": "gig", "row": "A", "from": 1, "to": 1},
             {"id": "won", "event": "gig", "user": "ann"}, {"id": "lost", "event": "gig"}]
    first = sandbox.producer.ask_many(story)
    sandbox.producer.push({"id": "unread", "event": "gig"}, "not JSON")
    assert sandbox.tell("reset") == "ok"
    assert set(sandbox.producer.redis.keys()) <= {"headcount:lease", "headcount:state"}
    filled = {table for table, _ in sandbox.query("SHOW FULL TABLES WHERE table_type='BASE TABLE'")
              if sandbox.query(f"SELECT 1 FROM {table}")}
    assert filled <= {"headcount_schema", "headcount_marks", "headcount_bookmarks"}
    assert sandbox.producer.ask_many(story) == first


def test_a_bad_line_is_answered_and_changes_nothing(sandbox):
    sandbox.tell("advance 0")
    start = now(sandbox)
    for line in ["", "stop", "reset now", "advance", "advance -1", "advance 1 day", "advance 1m",
                 "advance nan", "advance 1" + " " * 5000 + "x"]:
        assert sandbox.tell(line).startswith("error: "), line
    for line in "advance 1e9", "advance inf":
        assert "past the year 2037" in sandbox.tell(line)
    assert now(sandbox) == start


def test_the_other_commands_work_with_its_settings(sandbox):
    for words in ["send", "op=set_event", "event=gig", "capacity=7"], ["check"], ["config"]:
        done = run_headcount(*words, "--config", sandbox.config)
        assert (done.returncode, done.stderr) == (0, "")
    assert "gig" in run_headcount("status", "--config", sandbox.config).stdout


def test_the_machines_other_users_are_kept_out(sandbox):
    url = urlparse(sandbox.redis_url)
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(url.hostname, url.port).ping()
    assert sandbox.producer.redis.config_get("bind") == {"bind": "127.0.0.1"}
    assert sandbox.query("SELECT @@skip_networking") == [(1,)]
    assert Path(sandbox.database_socket).parent.stat().st_mode & 0o777 == 0o700


def test_a_server_that_is_missing_is_named_with_its_package(temporary):
    done = run_headcount("sandbox", env={"PATH": "/nowhere", "TMPDIR": str(temporary)})
    assert done.returncode == 2 and done.stderr.endswith(
        "apt install mariadb-server-core mariadb-client-core redis-tools\n")
    assert leftovers(temporary) == []


def test_a_server_that_fails_is_quoted(temporary, tmp_path):
    (tmp_path / "redis-server").symlink_to(shutil.which("sleep"))
    done = run_headcount("sandbox", env={"PATH": f"{tmp_path}:{os.environ['PATH']}",
                                         "TMPDIR": str(temporary)})
    assert done.returncode == 2 and "redis-server ended with status 1" in done.stderr
    assert done.stderr.startswith("redis-server: ") and leftovers(temporary) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_of_a_start_that_was_cut_short(temporary, number):
    sandbox = Sandbox({"TMPDIR": str(temporary)}, start_new_session=True)
    with sandbox.process as process:
        wait_until(lambda: list(temporary.glob("*/mariadb/ibdata1")), "the installer")
        os.killpg(process.pid, number)
        assert process.wait(PATIENCE_S) == (0 if number == signal.SIGINT else -number)
    wait_until(lambda: not leftovers(temporary), "everything to go")


@pytest.mark.slow
def test_it_obeys_a_script_and_ends_with_it(temporary):
    done = run_headcount("sandbox", input="advance 5\nwhat\nreset", env={"TMPDIR": str(temporary)})
    *invitation, first, second, third = done.stdout.splitlines()
    assert (done.returncode, first, second[:6], third) == (0, "ok", "error:", "ok")
    assert "redis://" in "".join(invitation) and leftovers(temporary) == []


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["parent", "sandbox", "mariadbd"])
def test_nothing_is_left_after_a_kill(temporary, victim):
    parent = f"""import subprocess, sys
child = subprocess.Popen([{headcount_binary()!r}, "sandbox", "--json"], stdin=subprocess.PIPE)
print(child.pid, flush=True)
sys.exit(child.wait())"""
    with subprocess.Popen([sys.executable, "-c", parent], stdout=subprocess.PIPE, text=True,
                          env=os.environ | {"TMPDIR": str(temporary)}) as process:
        pids = {"parent": process.pid, "sandbox": int(process.stdout.readline())}
        assert "redis_url" in json.loads(process.stdout.readline())
        running = processes_of(temporary)
        assert {"mariadbd", "redis-server", "headcount"} <= set(running)
        os.kill((running | pids)[victim], signal.SIGKILL)
        assert (process.wait(PATIENCE_S) == 2) == (victim == "mariadbd")
    wait_until(lambda: not leftovers(temporary), "everything to go")


@pytest.mark.slow
def test_several_run_at_once_for_a_user_who_is_not_root(temporary, monkeypatch):
    nobody = pwd.getpwnam("nobody")
    user = {} if os.geteuid() else {"user": nobody.pw_uid, "group": nobody.pw_gid,
                                    "extra_groups": []}
    program = shutil.copy(headcount_binary(), temporary)
    monkeypatch.setenv("HEADCOUNT_BINARY", program)
    env = {"TMPDIR": str(temporary), "PATH": "/usr/bin:/bin", "HOME": "/nowhere"}
    with ExitStack() as stack:
        sandboxes = [Sandbox(env, cwd="/", **user) for _ in range(3)]
        for sandbox in sandboxes:
            stack.callback(sandbox.close)
        for sandbox in sandboxes:
            sandbox.wait_ready()
            assert Path(sandbox.config).stat().st_uid != 0
            sandbox.producer.new_event(event="gig", capacity=1)
            assert sandbox.producer.ask(op="hold", event="gig")["status"] == "held"
        assert sandboxes[0].tell("advance 86400") == sandboxes[1].tell("reset") == "ok"
        assert [sandbox.producer.ask(event="gig")["status"] for sandbox in sandboxes] == [
            "confirmed", "unknown_event", "full"]
    assert [sandbox.process.returncode for sandbox in sandboxes] == [0] * 3
    assert leftovers(temporary) == [Path(program)]
