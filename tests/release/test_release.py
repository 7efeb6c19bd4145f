"""What was written against a release keeps working, and what was stored with it opens whole.

Each folder formatN holds a snapshot of both servers, taken when the released daemon
had just been killed, and transcripts of what that daemon did before and after it. record.py made
them. They are never edited: a difference is a broken promise.
"""

import json
import re

import pytest

from harness import RedisServer, Site, wait_until
from harness.old_schemas import execute_as_owner, steps
from player import PREFIX, Player, fixture_folder

LATEST_FORMAT = 3

# These must be there, but their wording is no promise.
FREELY_WORDED = {"message", "notice", "last_rejection"}

# A bar of `headcount status` may now end with how its sale stands.
SALE = re.compile(r"(.* confirmed.*), (not open yet|open|closed)")


def known_part(seen, recorded):
    """What was seen, less the fields that replies have gained. A user's `data` gains nothing."""
    if isinstance(seen, dict) and isinstance(recorded, dict):
        assert ("message" in seen) == ("message" in recorded), (seen, recorded)
        return {key: recorded[key] if key in FREELY_WORDED
                else seen[key] if key == "data" else known_part(seen[key], recorded[key])
                for key in recorded if key in seen}
    if isinstance(seen, list) and isinstance(recorded, list) and len(seen) == len(recorded):
        return [known_part(*pair) for pair in zip(seen, recorded)]
    if isinstance(seen, str) and (bar := SALE.fullmatch(seen)):
        return bar[1]
    return seen


def follow(site, transcript):
    player = Player(site)
    for line in transcript.read_text("utf-8").splitlines():
        step, recorded = json.loads(line)
        assert known_part(player.play(step), recorded) == recorded, step


def load_database(site, folder):
    dump = (folder / "database.sql").read_text("utf-8")
    if not site.database.is_mariadb:
        dump = dump.replace("utf8mb4_nopad_bin", "utf8mb4_0900_bin")
    execute_as_owner(site, dump.split(";\n")[:-1])


def load_redis(client, folder):
    for key, typed in json.loads((folder / "redis.json").read_text()).items():
        match typed:
            case {"list": values}:
                client.rpush(key, *values)
            case {"hash": fields}:
                client.hset(key, mapping={name: value.encode("latin-1")
                                          for name, value in fields.items()})
            case {"string": lease}:
                client.set(key, lease, px=100)
            case {"stream": entries}:
                # With today's ids, or they would be trimmed as old.
                for fields in entries:
                    client.xadd(key, fields)


@pytest.fixture(params=[1, 2, 3], ids="format{}".format)
def folder(request):
    return fixture_folder(request.param)


@pytest.fixture
def shop(frozen_database):
    with RedisServer() as redis, Site(frozen_database, redis, PREFIX) as site:
        yield site


def test_the_released_requests_and_commands_get_the_same_answers(shop, folder):
    shop.migrate()
    follow(shop, folder / "before.jsonl")


def test_a_released_site_is_migrated_and_carries_on_where_it_crashed(shop, folder):
    load_database(shop, folder)
    load_redis(shop.producer.redis, folder)
    shop.migrate()
    follow(shop, folder / "after.jsonl")


def contents(site):
    """Each table's definition and rows, and each view's rows."""
    found = {}
    for name, kind in map(dict.values, site.query("SHOW FULL TABLES")):
        found[name] = sorted(map(str, site.query(f"SELECT * FROM {name}")))
        if kind != "VIEW":
            found[name] += site.query(f"SHOW CREATE TABLE {name}")
    return found


@pytest.mark.slow
@pytest.mark.parametrize("format", [1, 2], ids="format{}".format)
def test_a_migration_that_was_cut_short_anywhere_ends_as_a_whole_one_does(database, redis_server,
                                                                          format):
    def migrated_after(script):
        with Site(database, redis_server) as site:
            load_database(site, fixture_folder(format))
            execute_as_owner(site, script)
            site.migrate()
            return contents(site)

    whole = migrated_after([])
    script = [step for version in range(format + 1, LATEST_FORMAT + 1) for step in steps(version)]
    for cut in range(1, len(script)):
        assert migrated_after(script[:cut]) == whole, script[cut - 1]


def test_the_migration_fills_in_what_is_redeemed_and_a_daemon_the_room(shop):
    load_database(shop, fixture_folder(2))
    shop.migrate()
    redeemed = shop.query("""
        SELECT event, SUM(LEAST(redeemed, quantity)) AS redeemed
        FROM headcount_check_ins JOIN headcount_roster USING (event, registration)
        WHERE status = 'confirmed' GROUP BY event ORDER BY event""")
    assert redeemed and redeemed == shop.query(
        "SELECT event, redeemed FROM headcount_counts WHERE redeemed ORDER BY event")

    Player(shop).start_at(200)
    wait_until(lambda: not shop.query(
        "SELECT 1 FROM headcount_events WHERE due_ms <= UNIX_TIMESTAMP() * 1000"), "the sweep")
    rooms = {row["event"]: row["room"] for row in shop.query("SELECT * FROM headcount_counts")}
    replies = shop.producer.ask_many({"op": "get_event", "event": name} for name in rooms)
    assert {reply["event"]: reply["room"] for reply in replies} == rooms
    assert any(reply["room"] != reply["available"] for reply in replies if reply["room"])
