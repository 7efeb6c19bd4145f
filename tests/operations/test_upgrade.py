"""From each release to this one, and from a backup to a new machine, as the manual describes."""

import json
import os
import re
import shutil

import pytest

from deployment.downloads import run
from harness import wait_until
from harness.old_schemas import execute_as_owner, statements
from harness.releases import COMMITS, release_binary, release_source
from machine import SET_UP, boot_for, follow, install
from manual import ROOT, block

pytestmark = pytest.mark.slow
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can boot a systemd")

# On the old release's example producer. It asks until it is answered, and notes each reply.
BUYER = """
import itertools, json, pathlib, sys
import redis
from producer import ask

password = pathlib.Path("/etc/headcount/producer-password").read_text().strip()
client = redis.Redis(username="producer", password=password)
for number in itertools.count():
    if pathlib.Path("/srv/stop").exists():
        break
    request = {"id": f"{sys.argv[1]}-{number}", "event": "sale", "user": f"user {number}"}
    while True:
        try:
            print(json.dumps(ask(client, request)), flush=True)
            break
        except TimeoutError:
            pass
"""
BUYERS = [f"buyer{n}" for n in range(4)]
FILLING = """
    headcount send op=set_event event=sale capacity=1000000
    headcount send op=set_event event=small capacity=2 waitlist:=true
    headcount send id=sold event=small user=ann
    headcount send id=held op=hold event=small user=bob seconds=9999
    headcount send id=next event=small user=cy
    printf 'A1\\nB2\\n' | headcount import pool -
    headcount send id=coded event=pool
    headcount send op=restock event=mug quantity=5 producer=mill
"""


def steps_since(release):
    """The changelog's commands for the later releases, the oldest first."""
    later, _ = (ROOT / "docs/changelog.md").read_text().split(f"\n## {release}\n")
    upgrading = re.findall(r"^### Upgrading\n(.*?)(?=^#|\Z)", later, re.M | re.S)
    return "".join(re.findall(r"^```sh\n(.*?)^```", "".join(reversed(upgrading)), re.M | re.S))


def views(machine):
    return [machine.run(f"mariadb headcount -e \"SELECT * FROM headcount_{view} "
                        "WHERE event <> 'sale' ORDER BY 1, 2\"")
            for view in ("roster", "availability", "code_list", "supply")]


def assert_carries_on(machine):
    assert '"replayed":true' in machine.run("headcount send id=sold event=small user=ann")
    machine.run("headcount send op=cancel event=small registration=sold")
    assert '"confirmed"' in machine.run("headcount send op=get_registration event=small "
                                        "registration=next")
    assert '"B2"' in machine.run("headcount send event=pool")
    machine.run("headcount check")


def replies(machine):
    return [[json.loads(line) for line in
             (machine.root / f"srv/{buyer}").read_text().split("\n")[:-1]] for buyer in BUYERS]


def wait_for_more_replies(machine):
    before = list(map(len, replies(machine)))
    wait_until(lambda: all(len(now) > then + 50 for now, then in zip(replies(machine), before)),
               "every buyer to get more replies")


@pytest.fixture(scope="module", params=COMMITS)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def old_package(release):
    build = release_binary(release).parent
    run("sh", "-c", "umask 022 && cpack", cwd=build)
    return next(build.glob(f"headcount_{release}_*.deb"))


@needs_root
def test_an_upgrade_while_producers_push(release, old_package, package):
    with boot_for(package, old_package) as machine:
        install(machine, old_package)
        follow(machine, *SET_UP, root=release_source(release))
        machine.run(FILLING)
        before = views(machine)
        shutil.copy(release_source(release) / "docs/examples/producer.py", machine.root / "srv")
        (machine.root / "srv/buyer.py").write_text(BUYER)
        for buyer in BUYERS:
            machine.run(f"touch /srv/{buyer}; systemd-run --unit={buyer} "
                        f"-p StandardOutput=append:/srv/{buyer} python3 /srv/buyer.py {buyer}")
        wait_for_more_replies(machine)

        (machine.root / "build").mkdir()
        shutil.copy(package, machine.root / "build")
        machine.run("cd /\n" + steps_since(release) + block("install.md", "Upgrading"))
        assert machine.run("headcount --version") != f"headcount {release}"
        wait_for_more_replies(machine)
        machine.run("touch /srv/stop")
        for buyer in BUYERS:
            machine.wait_for("ActiveState", "inactive", buyer)

        sold = [reply for own in replies(machine) for reply in own]
        assert {reply["status"] for reply in sold} == {"confirmed"}
        stored = machine.run("mariadb -N headcount -e \"SELECT registration FROM headcount_roster "
                             "WHERE event = 'sale'\"").split()
        assert sorted(stored) == sorted(reply["id"] for reply in sold)
        assert views(machine) == before
        assert_carries_on(machine)
        assert machine.run("redis-cli ACL LOG") == ""
        assert machine.run("redis-cli LLEN headcount:rejected") == "0"


@needs_root
def test_a_backup_is_restored_where_none_of_its_accounts_exist(package):
    with boot_for(package) as old:
        install(old, package)
        follow(old, *SET_UP)
        old.run(FILLING)
        old.run("""
            mariadb -e 'CREATE USER founder@localhost;
                        GRANT ALL ON headcount.* TO founder@localhost'
            HEADCOUNT_DATABASE_USER=founder HEADCOUNT_DATABASE_PASSWORD_FILE= headcount migrate
        """)
        before = views(old)
        old.run("cd /srv\n" + block("install.md", "Backing up"))
        backup = (old.root / "srv/headcount.sql").read_bytes()
    assert b"DEFINER=`founder`" in backup

    with boot_for(package) as new:
        install(new, package)
        follow(new, *SET_UP[:SET_UP.index("Migrate")])
        (new.root / "srv/headcount.sql").write_bytes(backup)
        new.run("cd /srv\n" + block("install.md", "Restoring"))
        assert views(new) == before
        assert_carries_on(new)


def test_an_old_daemon_that_was_left_running_decides_nothing(empty_site, release, monkeypatch):
    site = empty_site
    with monkeypatch.context() as patch:
        patch.setenv("HEADCOUNT_BINARY", str(release_binary(release)))
        site.migrate()
        old = site.start()
    event = site.producer.new_event(capacity=2)

    # As if the migration had been cut short after its first statement.
    version = site.value("SELECT MAX(version) FROM headcount_schema")
    execute_as_owner(site, statements(version + 1)[:1])
    site.producer.push({"id": "late", "event": event})
    old.wait_for_log("error: database: .*doesn't exist")
    assert (site.roster(event), site.producer.backlog()) == ({}, 1)

    site.migrate()
    assert old.wait() == 1 and "upgrade headcount" in old.log
    assert site.roster(event) == {}
    site.start()
    reply = site.producer.reply("late")
    assert (reply["status"], reply.get("replayed")) == ("confirmed", None)
