"""The package on a fresh Debian with a real systemd, set up by the commands in install.md."""

import os
import re

import pytest

from harness import wait_until
from machine import SET_UP, boot_for, follow, install
from manual import block

pytestmark = [pytest.mark.slow,
              pytest.mark.skipif(os.geteuid() != 0, reason="only root can boot a systemd")]


@pytest.fixture
def machine(package):
    with boot_for(package) as machine:
        install(machine, package)
        yield machine


def assert_answers(machine):
    assert '"confirmed"' in machine.run("headcount send --timeout 60 event=conf")


def assert_the_console_serves(machine):
    follow(machine, "The console")
    assert '"ann"' in machine.run("""python3 - <<'END'
import json, urllib.request as web
browser = web.build_opener(web.HTTPCookieProcessor)
browser.addheaders = [("X-Headcount-Console", "1")]
password = open("/etc/headcount/console-password").read().strip()
browser.open("http://127.0.0.1:8390/login", json.dumps({"password": password}).encode())
print(browser.open("http://127.0.0.1:8390/download/person?name=ann").read().decode())
END""")
    assert machine.run("redis-cli ACL LOG") == ""


def test_from_installing_to_purging(machine):
    output = follow(machine, *SET_UP)
    assert '"available":99' in output and not re.search("ERR|warning", output), output
    assert '"confirmed"' in machine.run(block("examples/README.md", "Example producers"))
    assert machine.show("StatusText").startswith("Active")
    assert machine.run("redis-cli ACL LOG") == ""
    assert machine.run("journalctl --quiet --priority=warning --unit=headcount") == ""
    pid = machine.show("MainPID")
    assert machine.run(f"stat --format=%u /proc/{pid}") != "0"
    assert set(machine.run("stat --format=%a:%U /etc/headcount/*-password").split()) == {"600:root"}

    assert_the_console_serves(machine)
    assert '"capacity":100' in follow(machine, "Several queues")

    assert "old version runs" in machine.run("dpkg --install /srv/headcount.deb")
    machine.run("systemctl restart mariadb redis-server")
    assert_answers(machine)
    assert machine.show("MainPID") == pid

    machine.run("apt-get purge --yes headcount")
    assert machine.run("find /proc/[0-9]*/exe -lname '*headcount*' 2>/dev/null || true") == ""
    assert machine.run("find /etc/systemd /usr -name 'headcount*'") == ""


def test_it_is_restarted_after_a_crash_or_a_freeze_but_not_after_bad_settings(machine):
    follow(machine, *SET_UP)
    for restarts, signal in enumerate(["KILL", "STOP", "ABRT", "TERM", "INT", "KILL", "KILL"], 1):
        machine.run(f"kill -{signal} {machine.show('MainPID')}")
        machine.wait_for("NRestarts", str(restarts))
        assert_answers(machine)
    assert "Watchdog timeout" in machine.run("journalctl --unit=headcount")

    machine.run("systemctl stop headcount")
    assert machine.show("Result") == "success"
    machine.run("echo 'no such = setting' >>/etc/headcount/headcount.conf")
    assert machine.attempt("systemctl start headcount").returncode != 0
    assert machine.show("ActiveState") == "failed"
    wait_until(lambda: "headcount.conf:" in machine.journal(), "the cause in the journal")


def test_it_waits_for_servers_that_need_no_password(machine):
    machine.run("""
        mariadb -e 'CREATE DATABASE headcount; CREATE USER headcount@localhost;
                    GRANT ALL ON headcount.* TO headcount@localhost'
        headcount migrate
        systemctl stop redis-server
        printf 'unixsocket /run/redis/socket\nunixsocketperm 770\n' >>/etc/redis/redis.conf
        printf '[redis]\nsocket = /run/redis/socket\n[database]\nhost = localhost\n' \
            >>/etc/headcount/headcount.conf
        mkdir /etc/systemd/system/headcount.service.d
        printf '[Service]\nSupplementaryGroups=redis\n' \
            >/etc/systemd/system/headcount.service.d/override.conf
        systemctl daemon-reload
        systemctl start --no-block headcount
    """)
    machine.wait_for("StatusText", "Waiting for Redis")
    assert machine.show("ActiveState") == "activating"
    machine.run("systemctl start redis-server headcount")
    machine.run("headcount send op=set_event event=conf capacity=1")
    assert_answers(machine)
    assert machine.show("NRestarts") == "0"
