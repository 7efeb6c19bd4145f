"""Today's clients with the daemon of version 2.0.0."""

import pytest

from harness import Site, unique
from harness.releases import release_binary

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
