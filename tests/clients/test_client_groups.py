"""Workers that share the notices. They log in with the documented ACL."""

import re

import pytest

from deployment.downloads import ROOT, conda_forge
from harness import RedisServer, Site, wait_until

SOON_S = 0.001


def grant_documented_rights(site):
    rules = re.findall(r"^ACL SETUSER producer (.*)", (ROOT / "docs/clients.md").read_text(), re.M)
    site.producer.redis.execute_command("ACL", "SETUSER", "producer", "on", ">secret",
                                        *" ".join(rules).split())


@pytest.fixture
def worker(connect, own_site):
    grant_documented_rights(own_site)
    return connect(own_site, login="producer:secret@")


def promote(site, *users):
    """Each user gets a notice."""
    producer = site.producer
    event = producer.new_event(capacity=0, waitlist=True)
    producer.ask_many({"event": event, "user": user} for user in users)
    producer.ask(op="restock", event=event, quantity=len(users))
    producer.wait_for_notices(event, len(users))
    return event


def mail(worker, **options):
    """With `crash_at`, the worker fails while it deals with the notice of that number."""
    return [item["user"] for item in worker.call("work", **{"group": "mailer"} | options)]


def pending(site):
    return site.producer.redis.xpending(site.producer.key("notices"), "mailer")["pending"]


def test_a_dead_workers_notice_goes_to_another_and_an_erased_one_to_none(worker, own_site):
    event = promote(own_site, "ann", "bob", "cy", "dee", "eve")
    assert mail(worker, crash_at=2) == ["ann", "bob"]
    assert mail(worker, crash_at=1) == ["cy"]
    assert mail(worker, stop_at=1) == ["dee"]
    erasure = own_site.run("erase", "bob")
    assert erasure.returncode == 0, erasure.stderr
    assert [notice["user"] for notice in own_site.producer.notices(event)][:2] == ["ann", "cy"]
    assert mail(worker, claim_after_s=SOON_S) == ["cy", "eve"]
    assert (mail(worker, claim_after_s=SOON_S), pending(own_site)) == ([], 0)
    assert mail(worker, group="texter") == ["ann", "cy", "dee", "eve"]
    assert own_site.producer.redis.acl_log() == []


def test_workers_share_the_notices(worker, own_site):
    users = [f"user-{number}" for number in range(60)]
    shares = [worker.start("work", group="mailer", follow=True, stop_at=20) for _ in range(3)]
    promote(own_site, *users)
    assert sorted(item["user"] for share in shares for item in share()) == sorted(users)
    assert pending(own_site) == 0


@pytest.mark.slow
def test_a_worker_tells_of_a_lost_group_and_goes_on(connect, own_site):
    items = connect(own_site).start("work", group="mailer", follow=True, stop_at=2)
    redis = own_site.producer.redis
    wait_until(lambda: "xreadgroup" in [client["cmd"] for client in redis.client_list()])
    own_site.redis.restart()
    event = promote(own_site, "ann")
    assert [(item["type"], item["event"]) for item in items()] == [("gap", None),
                                                                   ("promoted", event)]


@pytest.mark.slow
def test_redis_6_forgets_an_erased_notice_too(connect, database, monkeypatch):
    program = conda_forge("redis-server=6.2.5") / "bin/redis-server"
    monkeypatch.setenv("TEST_REDIS_SERVER", str(program))
    with RedisServer() as server:
        site = Site(database, server)
        redis, key, worker = site.producer.redis, site.producer.key("notices"), connect(site)
        erased, _ = (redis.xadd(key, {"json": f'{{"user":"{user}"}}'}) for user in ("ann", "bob"))
        assert mail(worker, crash_at=1) == ["ann"]
        redis.xdel(key, erased)
        assert (mail(worker, claim_after_s=SOON_S), pending(site)) == (["bob"], 0)


def test_a_group_takes_no_position(client):
    assert "own position" in client.call("work", group="mailer", after="1-0")["raised"]
