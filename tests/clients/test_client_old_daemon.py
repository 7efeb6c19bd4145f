"""Today's clients with the daemon of version 2.0.0, and with the carts of its clients."""

import json
import os
import subprocess
import sys

import pytest

from deployment.downloads import ROOT, run
from harness import Site, unique
from harness.releases import COMMITS, release_binary
from harness.waiting import PATIENCE_S
from installed import NODE_MODULES

pytestmark = pytest.mark.slow

NAMED = {"event": "gig", "registration": "r1"}


@pytest.fixture(scope="module")
def old_site(database, redis_server):
    with Site(database, redis_server) as site:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HEADCOUNT_BINARY", str(release_binary("2.0.0")))
            site.migrate()
            site.start()
        site.producer.ask(op="set_event", event="gig", capacity="unlimited")
        yield site


NOVELTIES = {
    "the op unredeem": {"op": "unredeem", **NAMED},
    "the op get_registration as a step": {"op": "all", "steps": [
        {"event": "gig"}, {"op": "get_registration", **NAMED}]},
    "the field on_shelf of restock": {"op": "restock", "event": "gig", "on_shelf": 1},
    "the field add of change": {"op": "all", "steps": [{"op": "change", "add": 1, **NAMED}]},
    "quantity in only_if": {"op": "cancel", "only_if": {"quantity": 1}, **NAMED},
    "the override lone_seats": {"event": "gig", "override": ["line", "lone_seats"]},
}
MISTAKES = [
    {"op": "book", "event": "gig"}, {"event": "gig", "quantty": 1}, {"event": "gig", "add": 1},
    {"op": "all", "steps": [{"op": "get_event", "event": "gig"}]}, {"op": "all", "steps": [1]},
    {"op": "all", "steps": [{"event": "gig", "id": "s"}]}, {"event": "gig", "override": "all"},
    {"op": "cancel", "only_if": {"size": 1}, **NAMED}, {"op": ["hold"], "event": "gig"},
]


def test_what_the_daemon_is_too_old_for_is_named(connect, old_site):
    results = connect(old_site).call("batch", requests=list(NOVELTIES.values()))
    assert [(r["status"], r["needs_newer_daemon"], r["reply"]["message"]) for r in results] == [
        ("invalid", True,
         f"The headcount daemon is too old for {novelty}. Upgrade it to this client's version.")
        for novelty in NOVELTIES]


def test_a_mistake_is_not_blamed_on_the_daemon(connect, old_site, client):
    for each in connect(old_site), client:
        results = each.call("batch", requests=MISTAKES)
        assert {(r["status"], r["needs_newer_daemon"]) for r in results} == {("invalid", False)}


def test_a_cart_is_sold_but_not_edited(connect, old_site):
    client = connect(old_site)
    saved = {"id": unique("order"), "lines": [{"event": "gig", "quantity": 2}]}
    held = client.call("cart", action="hold", saved=saved)["saved"]
    edited = client.call("cart", action="confirm", saved=held, add=[{"event": "gig"}])
    assert edited["needs_newer_daemon"]
    for stored in held, saved:
        assert client.call("cart", action="confirm", saved=stored)["places"] == [2]


# Each holds two carts, pays for the second, and prints what an application would store.
OLD_SHOPS = {
    "python": [sys.executable, "-c", """
import headcount, json, sys
url, prefix, event = sys.argv[1:]
with headcount.Client(url, prefix=prefix) as client:
    held, paid = (client.cart().add(event, user="Zoë", quantity=2, data={}).add(event)
                  for _ in range(2))
    assert held.hold() and paid.hold() and paid.confirm()
print(json.dumps([{"id": cart.id, "lines": cart.lines} for cart in (held, paid)]))"""],
    "node": ["node", "-e", """
const [url, prefix, event] = process.argv.slice(1);
const client = new (require('.').Client)({ url, prefix });
const [held, paid] = [1, 2].map(() =>
  client.cart().add({ event, user: 'Zoë', quantity: 2, data: {} }).add({ event }));
Promise.all([held.hold(), paid.hold().then(() => paid.confirm())]).then(() => {
  console.log(JSON.stringify([held, paid]));
  client.close();
});"""]}


@pytest.fixture(scope="module")
def old_clients(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old-clients")
    run("git", "-C", ROOT, "archive", "--output", folder / "tar", f"{COMMITS['2.0.0']}:clients")
    run("tar", "-xf", "tar", cwd=folder)
    (folder / "node/node_modules").symlink_to(NODE_MODULES)
    run(NODE_MODULES / ".bin/tsc", cwd=folder / "node")
    return folder


@pytest.mark.parametrize("language", OLD_SHOPS)
def test_a_cart_that_an_old_client_stored_confirms(client, old_clients, shared_site, producer,
                                                   language):
    event = producer.new_event(capacity=6)
    url = f"redis://127.0.0.1:{shared_site.redis.port}"
    carts = json.loads(subprocess.check_output(
        [*OLD_SHOPS[language], url, shared_site.prefix, event], cwd=old_clients / language,
        env=os.environ | {"PYTHONPATH": "."}, timeout=PATIENCE_S))
    results = [client.call("cart", action="confirm", saved=cart) for cart in carts]
    assert [(result["ok"], result["places"], result["reply"].get("replayed"))
            for result in results] == [(True, [2, 1], None), (True, [2, 1], True)]
    assert producer.ask(op="get_event", event=event)["confirmed"] == 6
