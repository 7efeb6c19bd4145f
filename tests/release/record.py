"""Makes the fixture of format 1. It is run once, with the binary that was released:

    HEADCOUNT_BINARY=... PYTHONPATH=tests python3 tests/release/record.py
"""

import json
import re
from typing import Any, Iterator

from harness import Database, Json, RedisServer, Site, wait_until
from player import FIXTURE, PREFIX, VIEWS, Player
from story import AFTER, BEFORE, IN_FLIGHT, QUEUED, SNAPSHOT_SECONDS


def dump_database(site: Site) -> Iterator[str]:
    """The views lose their definer, so they belong to whoever loads the dump."""
    with site.database.connect(site.name) as connection, connection.cursor() as cursor:
        cursor.execute("SHOW FULL TABLES WHERE table_type = 'BASE TABLE'")
        for table in sorted(row[0] for row in cursor.fetchall()):
            cursor.execute(f"SHOW CREATE TABLE {table}")
            yield cursor.fetchone()[1]
            cursor.execute(f"SELECT * FROM {table}")
            rows = [connection.escape([value.decode() if isinstance(value, bytes) else value
                                       for value in row]) for row in cursor.fetchall()]
            yield f"INSERT INTO {table} VALUES\n" + ",\n".join(rows)
        for view in ["headcount_live_tallies", *VIEWS]:
            cursor.execute(f"SHOW CREATE VIEW {view}")
            yield re.sub(r" DEFINER=\S+", "", cursor.fetchone()[1])


def dump_redis(site: Site) -> Json:
    client = site.producer.redis
    readers: dict[str, Any] = {
        "list": lambda key: client.lrange(key, 0, -1),
        "hash": client.hgetall,
        "string": lambda key: re.sub(r"^\S+", "shop-1:17852", client.get(key)),
        "stream": lambda key: [fields for _, fields in client.xrange(key)],
    }
    return {key: {client.type(key): readers[client.type(key)](key)}
            for key in sorted(client.keys())}


def crash(player: Player) -> None:
    """Leaves notices undelivered, a reply unread, and requests both in flight and queued."""
    site, producer, client = player.site, player.producer, player.producer.redis
    notices = producer.key("notices")
    client.rename(notices, "aside")
    client.set(notices, "not a stream")
    player.start_at(SNAPSHOT_SECONDS)
    producer.push("not JSON", {"id": "unread", "event": "shirt", "user": "Abe"})
    producer.wait_drained()
    wait_until(lambda: len(site.query("SELECT 1 FROM headcount_outbox")) == 2, "two notices")
    with site.locked("shirt"):
        producer.push(*IN_FLIGHT)
        wait_until(lambda: len(client.hkeys(producer.key("inflight"))) == len(IN_FLIGHT))
        site.daemons[-1].kill()
    producer.push(*QUEUED)
    client.rename("aside", notices)


def record(player: Player, steps: list[Json], name: str) -> None:
    lines = [json.dumps([step, player.play(step)], ensure_ascii=False) + "\n" for step in steps]
    (FIXTURE / name).write_text("".join(lines), "utf-8")


def main() -> None:
    with Database() as database, RedisServer() as redis, Site(database, redis, PREFIX) as site:
        site.migrate()
        player = Player(site)
        record(player, BEFORE, "before.jsonl")
        crash(player)
        dump = "".join(f"{statement};\n" for statement in dump_database(site))
        (FIXTURE / "database.sql").write_text(dump, "utf-8")
        (FIXTURE / "redis.json").write_text(json.dumps(dump_redis(site), indent=1) + "\n")
        record(player, AFTER, "after.jsonl")


if __name__ == "__main__":
    main()
