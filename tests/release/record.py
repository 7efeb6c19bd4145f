"""Makes the fixture of a format. It is run once, with the binary that was released:

    HEADCOUNT_BINARY=... PYTHONPATH=tests python3 tests/release/record.py FORMAT
"""

import importlib
import json
import re
import sys
from pathlib import Path
from typing import Any

import redis

from harness import Database, Json, RedisServer, Site
from harness.dump import dump
from player import PREFIX, Player, fixture_folder


def _anonymous(token: str) -> str:
    """A lease's token starts with its holder's host and process."""
    return re.sub(r"^\S+", "shop-1:17852", token)


def dump_redis(site: Site) -> Json:
    """Messages in flight are packed, so a hash's values have one character for each byte."""
    client: Any = site.producer.redis
    bytewise: Any = redis.Redis(unix_socket_path=str(site.redis.socket), decode_responses=True,
                                encoding="latin-1")
    readers: dict[str, Any] = {
        "list": lambda key: client.lrange(key, 0, -1),
        "hash": lambda key: {name: _anonymous(value) if name == "daemon" else value
                             for name, value in bytewise.hgetall(key).items()},
        "string": lambda key: _anonymous(client.get(key)),
        "stream": lambda key: [fields for _, fields in client.xrange(key)],
    }
    return {key: {client.type(key): readers[client.type(key)](key)}
            for key in sorted(client.keys())}


def record(player: Player, steps: list[Json], path: Path) -> None:
    lines = [json.dumps([step, player.play(step)], ensure_ascii=False) + "\n" for step in steps]
    path.write_text("".join(lines), "utf-8")


def main(format: int) -> None:
    story, folder = importlib.import_module(f"story{format}"), fixture_folder(format)
    folder.mkdir(exist_ok=True)
    with Database() as database, RedisServer() as server, Site(database, server, PREFIX) as site:
        site.migrate()
        player = Player(site)
        record(player, story.BEFORE, folder / "before.jsonl")
        story.crash(player)
        with database.connect(site.name) as connection:
            script = "".join(f"{statement};\n" for statement in dump(connection))
        (folder / "database.sql").write_text(script, "utf-8")
        (folder / "redis.json").write_text(json.dumps(dump_redis(site), indent=1) + "\n")
        record(player, story.AFTER, folder / "after.jsonl")


if __name__ == "__main__":
    main(int(sys.argv[1]))
