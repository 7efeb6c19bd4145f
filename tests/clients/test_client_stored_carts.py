"""Today's clients with the carts that released clients stored."""

import json
import os
import subprocess
import sys

import pytest

from deployment.downloads import ROOT, run
from harness.releases import COMMITS
from harness.waiting import PATIENCE_S
from installed import NODE_MODULES

pytestmark = pytest.mark.slow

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
