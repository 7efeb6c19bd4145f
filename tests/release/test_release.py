"""What was written against a release keeps working, and what was stored with it opens whole.

Each folder formatN holds a snapshot of both servers, taken when the released daemon
had just been killed, and transcripts of what that daemon did before and after it. record.py made
them. They are never edited: a difference is a broken promise, unless changed/ states it.
"""

import copy
import json

import pytest

import transcripts
from changed import intended_changes
from harness import RedisServer, Site, wait_until
from harness.old_schemas import LATEST_VERSION, execute_as_owner, steps
from player import PREFIX, Player, fixture_folder, load_database

FORMATS = [1, 2, 3]


def follow(site, format, transcript):
    player, changes, differences = Player(site), intended_changes(), []
    try:
        for exchange in transcripts.read(format, transcript):
            for change in changes:
                change(exchange)
            if difference := exchange.difference(player.play(exchange.step)):
                differences.append(difference)
    finally:
        # A step that could not be played at all is most often due to an earlier difference.
        if differences:
            pytest.fail(f"{len(differences)} answers differ:\n" + "\n".join(differences[:40]))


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


@pytest.fixture(params=[*(pytest.param(older, marks=pytest.mark.slow) for older in FORMATS[:-1]),
                        FORMATS[-1]], ids="format{}".format)
def format(request):
    return request.param


@pytest.fixture
def shop(frozen_database):
    with RedisServer() as redis, Site(frozen_database, redis, PREFIX) as site:
        yield site


def test_the_released_requests_and_commands_get_the_same_answers(shop, format):
    shop.migrate()
    follow(shop, format, "before")


def test_a_released_site_is_migrated_and_carries_on_where_it_crashed(shop, format):
    load_database(shop, fixture_folder(format))
    load_redis(shop.producer.redis, fixture_folder(format))
    shop.migrate()
    follow(shop, format, "after")


def test_each_intended_change_concerns_a_recorded_step():
    exchanges = [exchange for format in FORMATS for transcript in ("before", "after")
                 for exchange in transcripts.read(format, transcript)]
    for change in intended_changes():
        before = json.dumps([(each.step, each.answer) for each in exchanges])
        for exchange in exchanges:
            change(exchange)
        after = json.dumps([(each.step, each.answer) for each in exchanges])
        assert len({before, after}) == 2, f"{change.__name__} changes nothing"


def test_an_answer_may_gain_fields_but_not_keep_one_that_a_change_removed():
    recorded = {"status": "full", "steps": [{"user": "ann", "data": {"a": 1}}]}
    exchange = transcripts.Exchange(3, "before", 1, {}, copy.deepcopy(recorded), recorded)
    assert not exchange.difference(recorded | {"new": 1})
    assert exchange.difference(recorded | {"message": "new"})
    assert exchange.difference(recorded | {"steps": [{"user": "ann", "data": {"a": 1, "b": 2}}]})

    del exchange.answer["steps"][0]["user"]
    assert ".steps[0].user is 'ann'" in exchange.difference(recorded)
    assert not exchange.difference(recorded | {"steps": [{"data": {"a": 1}}]})


def contents(site):
    """Each table's definition and rows, and each view's rows."""
    found = {}
    for name, kind in map(dict.values, site.query("SHOW FULL TABLES")):
        found[name] = sorted(map(str, site.query(f"SELECT * FROM {name}")))
        if kind != "VIEW":
            found[name] += site.query(f"SHOW CREATE TABLE {name}")
    return found


@pytest.mark.slow
@pytest.mark.parametrize("format", range(1, LATEST_VERSION), ids="format{}".format)
def test_a_migration_that_was_cut_short_anywhere_ends_as_a_whole_one_does(database, redis_server,
                                                                          format):
    def migrated_after(script):
        with Site(database, redis_server) as site:
            load_database(site, fixture_folder(format))
            execute_as_owner(site, script)
            site.migrate()
            return contents(site)

    whole = migrated_after([])
    script = [step for version in range(format + 1, LATEST_VERSION + 1) for step in steps(version)]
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


def test_the_migration_takes_people_out_of_refusals_and_keeps_what_changed_something(shop):
    load_database(shop, fixture_folder(3))
    records = "SELECT id, outcome FROM headcount_requests WHERE refused ORDER BY event_id, id"
    before = [json.loads(row["outcome"] or "{}") for row in shop.query(records)]
    shop.migrate()
    assert any("user" in refusal and "data" in refusal for refusal in before)
    assert [json.loads(row["outcome"] or "{}") for row in shop.query(records)] == [
        {name: value for name, value in refusal.items() if name not in ("user", "data")}
        for refusal in before]

    for table, event in ("requests", "event_id"), ("carts", "last_event_id"):
        forgotten = shop.query(f"SELECT refused, outcome FROM headcount_{table} JOIN "
                               f"headcount_events e ON e.id = {event} WHERE forget_ms IS NOT NULL")
        assert forgotten and all(row["refused"] and "registration" not in json.loads(row["outcome"])
                                 for row in forgotten)
