"""What the PHP example does for a web request that gives up."""

import json
import subprocess

import pytest

from harness import RedisServer, Site
from harness.waiting import PATIENCE_S
from manual import ROOT

ORDER = {"id": "order", "event": "conf"}


@pytest.mark.slow
@pytest.mark.parametrize("asked, status", [
    (ORDER, "too_late"), ({"id": "b", "op": "batch", "requests": [ORDER]}, "too_late"),
    (ORDER | {"deadline": None}, "confirmed")], ids=["plain", "batch", "no deadline"])
def test_an_order_that_has_failed_does_not_take_effect_later(database, asked, status):
    with RedisServer() as redis, Site(database, redis, prefix="headcount") as site:
        site.migrate()
        site.producer.push({"id": "setup", "op": "set_event", "event": "conf", "capacity": 1})
        done = subprocess.run(
            ["php", "-r", "require 'producer.php'; ask($argv[1], json_decode($argv[2], true), 1);",
             f"redis://127.0.0.1:{redis.port}", json.dumps(asked)],
            cwd=ROOT / "docs/examples", capture_output=True, text=True, timeout=PATIENCE_S)
        assert "send it again" in done.stdout + done.stderr
        site.start()
        assert site.producer.ask(ORDER)["status"] == status
