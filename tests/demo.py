"""`./dev run`: private servers, the daemon, and a rush on one event."""

import argparse
import json
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Database, Json, RedisServer, Site

PEOPLE = 1_000
PLACES = 100
WEB_SERVERS = 10
STATE = Path(__file__).resolve().parent.parent / ".run"


def rush(site: Site) -> None:
    event = site.producer.new_event(event="rush", capacity=PLACES, max_per_user=1)

    def web_server(number: int) -> list[Json]:
        people = range(number, PEOPLE, WEB_SERVERS)
        return site.producer.ask_many({"event": event, "user": f"person-{n}"} for n in people)

    print(f"\n{PEOPLE:,} people ask for {PLACES} places at once:")
    started = time.monotonic()
    with ThreadPoolExecutor(WEB_SERVERS) as pool:
        replies = [reply for share in pool.map(web_server, range(WEB_SERVERS)) for reply in share]
    elapsed_ms = (time.monotonic() - started) * 1000

    statuses = Counter(reply["status"] for reply in replies)
    for status, count in sorted(statuses.items()):
        print(f"  {count:>5,} {status}")
    roster = site.roster(event)
    print(f"All were answered in {elapsed_ms:.0f} ms. The SQL roster has {len(roster)} rows.")
    winners = {reply["id"] for reply in replies if reply["status"] == "confirmed"}
    if statuses != {"confirmed": PLACES, "full": PEOPLE - PLACES} or winners != set(roster):
        sys.exit("That outcome is wrong.")


def write_settings(site: Site, path: Path) -> None:
    sections: dict[str, str] = {}
    for name, value in site.settings.items():
        section, key = name.split("_", 1)
        sections[section] = sections.get(section, f"[{section}]\n") + f"{key} = {value}\n"
    path.write_text("\n".join(sections.values()))


def invite(site: Site, settings: Path) -> None:
    redis_cli = f"redis-cli -p {site.redis.port}"
    print("\nTry it from another terminal:\n")
    for request in ({"id": "s1", "op": "set_event", "event": "conf", "capacity": 100},
                    {"id": "r1", "event": "conf", "user": "ann"}):
        print(f"  {redis_cli} LPUSH headcount:requests "
              f"'{json.dumps(request, separators=(',', ':'))}'")
    print(f"  {redis_cli} --raw BRPOP headcount:reply:r1 5")
    print(f"  mariadb --no-defaults -S {site.database.socket} -u root {site.name} "
          "-e 'SELECT * FROM headcount_availability'")
    print(f"  build/headcount status --config {os.path.relpath(settings)}")
    print("\nCtrl-C stops everything and deletes the data.")


def run(folder: Path, once: bool) -> None:
    print(f"Starting a private MariaDB and Redis in {os.path.relpath(folder)}")
    with (Database(directory=folder / "mariadb") as database,
          RedisServer(directory=folder / "redis") as redis,
          Site(database, redis, name="headcount") as site):
        site.migrate()
        daemon = site.start()
        rush(site)
        if not once:
            write_settings(site, folder / "headcount.conf")
            invite(site, folder / "headcount.conf")
            daemon.process.wait()
            sys.exit(f"The daemon ended:\n{daemon.log}")


def interrupt(*_: object) -> None:
    """Unwinds once: a second Ctrl-C must not cut the clean-up short."""
    handle_stop_signals(signal.SIG_IGN)
    raise KeyboardInterrupt


def handle_stop_signals(handler: "signal._HANDLER") -> None:
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, handler)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev run", description=__doc__)
    parser.add_argument("--once", action="store_true", help="stop after the rush")
    once = parser.parse_args().once
    handle_stop_signals(interrupt)
    STATE.mkdir(exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix="demo-", dir=STATE) as folder:
            run(Path(folder), once)
    except KeyboardInterrupt:
        print("\nStopped.")


if __name__ == "__main__":
    main()
