"""Plays the steps of a transcript on a site whose database clock stands still."""

import json
import re
from pathlib import Path
from typing import Any

from harness import Json, Site, run_headcount, wait_until
from harness.old_schemas import execute_as_owner

PREFIX = "shop"
START_MS = 1_600_000_000_000


def fixture_folder(format: int) -> Path:
    return Path(__file__).parent / f"format{format}"


def load_database(site: Site, folder: Path) -> None:
    dump = (folder / "database.sql").read_text("utf-8")
    if not site.database.is_mariadb:
        dump = dump.replace("utf8mb4_nopad_bin", "utf8mb4_0900_bin")
    execute_as_owner(site, dump.split(";\n")[:-1])


class Player:
    """A step is {method: argument}, and the method returns what a user would have seen."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.producer = site.producer

    def play(self, step: Json) -> Any:
        [(method, argument)] = step.items()
        return getattr(self, method)(argument)

    def configure(self, settings: Json) -> None:
        self.site.settings |= settings

    def stop_at(self, seconds: int) -> None:
        for daemon in self.site.daemons:
            daemon.close()
        self.site.database.freeze_clock(START_MS + seconds * 1000)

    def start_at(self, seconds: int) -> None:
        self.stop_at(seconds)
        self.site.start()

    def ask(self, request: Json) -> Json:
        return self.producer.ask(request)

    def reply(self, id: str) -> Json:
        return self.producer.reply(id)

    def rejected(self, count: int) -> list[str]:
        wait_until(lambda: len(self.producer.rejected()) == count, f"{count} rejections")
        return [entry["message"] for entry in self.producer.rejected()]

    def notices(self, counts: dict[str, int]) -> Json:
        return {event: self.producer.wait_for_notices(event, n) for event, n in counts.items()}

    def stream(self, name: str) -> dict[str, list[Json]]:
        """Each event's notices or changes without repeats, once all are delivered."""
        table = {"notices": "headcount_outbox", "changes": "headcount_feed"}[name]
        wait_until(lambda: not self.site.query(f"SELECT 1 FROM {table}"), f"all {name}")
        entries = self.producer.redis.xrange(self.producer.key(name))
        by_event: dict[str, list[Json]] = {}
        for _, fields in entries:
            # `import` and `erase` make up their ids.
            entry = json.loads(re.sub(r'"request":"[0-9a-f]{32}"', '"request":"?"', fields["json"]))
            if entry not in by_event.setdefault(entry["event"], []):
                by_event[entry["event"]].append(entry)
        return dict(sorted(by_event.items()))

    def view(self, name: str) -> list[str]:
        return sorted(json.dumps(row, default=str, ensure_ascii=False)
                      for row in self.site.query(f"SELECT * FROM {name}"))

    def run(self, command: str) -> Json:
        """What follows " < " is the command's standard input."""
        line, _, given = command.partition(" < ")
        done = run_headcount(*line.split(), settings=self.site.settings, input=given,
                             env={"LC_ALL": "C.UTF-8"})
        output = re.sub(r'(Daemon +|"daemon":")[^\s"]+:\d+', r"\1HOST:PID", done.stdout)
        lines = [json.loads(text) if text.startswith("{") else text for text in output.splitlines()]
        complains = any("warning: " not in text for text in done.stderr.splitlines())
        return {"exit_status": done.returncode, "output": lines, "complains": complains}
