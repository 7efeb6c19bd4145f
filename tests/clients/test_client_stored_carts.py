"""Today's clients with the carts that released clients stored."""

import json
import os
import re
import subprocess
import sys

import pytest

from buyers import Buyer, add, counts, line, set_quantity
from deployment.downloads import ROOT, run
from harness import Site, unique
from harness.releases import COMMITS
from harness.waiting import PATIENCE_S
from installed import NODE_MODULES, environment
from release.player import START_MS, fixture_folder, load_database

CARTS_OF_3_0 = json.loads((fixture_folder(3) / "carts.json").read_text())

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


@pytest.mark.slow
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


def told(result):
    return result["outcome"], result["places"], result["reply"].get("replayed", False)


def pay_and_refund(carts, producer, language, **options):
    items = [f"{language} {item}" for item in ("jam", "nut@a", "nut@b")]
    for name, places in ("held", [2, 5, 1]), ("edited", [3, 5]), ("refused_edit", [2]):
        assert [told(carts[name].copy().call("confirm", **options)) for _ in range(2)] == [
            ("success", places, False), ("success", places, True)]
    assert told(carts["confirmed"].call("confirm", **options)) == ("success", [2, 5], True)
    assert not carts["released"].call("confirm", **options)["ok"]
    assert counts(producer, *items) == [(9, 0), (2, 0), (13, 0)]
    assert producer.ask(op="get_code", event=f"{language} coupons", code="SAVE")["status"] == (
        "redeemed")
    if options:
        assert carts["held"].call("confirm", payment="another")["status"] == "wrong_state"
    for name in "held", "edited", "refused_edit", "confirmed":
        assert [told(carts[name].call("cancel"))[::2] for _ in range(2)] == [
            ("success", False), ("success", True)]
        assert carts[name].call("confirm", **options)["outcome"] == "lapsed"
    assert counts(producer, *items) == [(0, 0)] * 3


def edit_and_release(carts, producer, language):
    jam, stale = f"{language} jam", carts["edited"].copy()
    assert carts["held"].call("hold")["places"] == carts["held"].call("extend")["places"]
    assert carts["confirmed"].call("hold", add(jam))["status"] == "wrong_state"
    assert carts["edited"].call("hold", set_quantity(0, 4))["places"] == [4, 5]
    assert stale.call("confirm")["status"] == "wrong_state"
    assert told(carts["released"].call("release")) == ("success", [0], True)
    for name in "held", "edited", "refused_edit":
        assert [told(carts[name].call("release"))[::2] for _ in range(2)] == [
            ("success", False), ("success", True)]
    assert counts(producer, jam, f"{language} nut@b") == [(2, 0), (5, 0)]


@pytest.mark.parametrize("turn", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_the_carts_of_3_0_are_confirmed_released_and_cancelled_once(connect, frozen_database,
                                                                    redis_server, turn):
    with Site(frozen_database, redis_server) as site:
        load_database(site, fixture_folder(3))
        site.migrate()
        frozen_database.freeze_clock(START_MS + 200_000)
        site.start()
        client, languages = connect(site), [*CARTS_OF_3_0] * 2
        for language, (scenario, options) in zip(languages[turn:], [
                (pay_and_refund, {}), (pay_and_refund, {"payment": "card"}),
                (edit_and_release, {})]):
            carts = {name: Buyer(client, saved=saved)
                     for name, saved in CARTS_OF_3_0[language].items()}
            scenario(carts, site.producer, language, **options)


def test_a_cart_of_2_0_is_found_by_its_id_and_lines(client, producer):
    mug = producer.new_event(capacity=10)
    held, changed, longer = (Buyer(client, saved={"id": unique("old"), "lines": [line(mug, 2)]})
                             for _ in range(3))
    producer.ask_many({"op": "all", "id": buyer.saved["id"], "steps": [line(mug, 2) | {
        "op": "hold"}]} for buyer in (held, changed, longer))
    assert told(held.call("confirm", set_quantity(0, 3))) == ("success", [3], False)
    changed.saved["lines"][0]["quantity"] = 5
    assert changed.call("confirm")["status"] == "wrong_state"
    assert changed.call("release")["ok"]
    longer.saved["lines"].append(line(mug))
    assert told(longer.call("confirm")) == ("lapsed", [2, 0], False)
    assert counts(producer, mug) == [(5, 0)]


def test_a_payment_for_an_old_cart_does_not_pay_for_its_later_edit(client, producer):
    mug = producer.new_event(capacity=10)
    paid, edited = (Buyer(client, saved={"id": unique("old"), "lines": [line(mug, 2)]})
                    for _ in range(2))
    for buyer in paid, edited:
        producer.ask(op="all", id=buyer.saved["id"], steps=[line(mug, 2) | {"op": "hold"}])
        assert buyer.call("hold")["ok"] and buyer.version == 0
    assert edited.call("hold", set_quantity(0, 5))["places"] == [5]
    for webhook in edited.copy(), edited.copy("id"):
        assert webhook.call("confirm", version=0, payment="card")["status"] == "wrong_state"
    assert paid.call("confirm", set_quantity(0, 3), version=0, payment="card")["places"] == [2]
    assert counts(producer, mug) == [(2, 5)]


@pytest.mark.slow
@pytest.mark.parametrize("kind, page, language, command, start", [
    ("plain", "clients", "python", [sys.executable], ""),
    ("node", "clients", "js", ["node", "--input-type=module"], ""),
    ("phpredis", "php", "php", ["php"], "<?php require getenv('PHP_AUTOLOAD');")],
    ids=["python", "node", "php"])
def test_the_examples_of_3_0_run_as_they_are(installation, own_site, kind, page, language, command,
                                             start):
    text = run("git", "-C", ROOT, "show", f"{COMMITS['3.0.0']}:docs/{page}.md")
    program = "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S))
    env = environment(installation, kind) | {
        "REDIS_URL": f"redis://127.0.0.1:{own_site.redis.port}"}
    printed = subprocess.check_output(command, input=start + program, cwd=installation / "node",
                                      env=env, text=True, timeout=PATIENCE_S)
    assert printed.splitlines() == re.findall(r" (?:#|//) (.*)", program)
