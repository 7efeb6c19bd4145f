"""`./dev run`: a sandbox, a rush on one event, and the console with a sale under way."""

import argparse
import json
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from demo_events import Crowd
from harness import Json
from harness.console import Console
from harness.sandbox import Sandbox

PEOPLE = 1_000
PLACES = 100
WEB_SERVERS = 10


def rush(sandbox: Sandbox) -> None:
    event = sandbox.producer.new_event(event="rush", capacity=PLACES, max_per_user=1)

    def web_server(number: int) -> list[Json]:
        people = range(number, PEOPLE, WEB_SERVERS)
        return sandbox.producer.ask_many({"event": event, "user": f"person-{n}"} for n in people)

    print(f"\n{PEOPLE:,} people ask for {PLACES} places at once:")
    started = time.monotonic()
    with ThreadPoolExecutor(WEB_SERVERS) as pool:
        replies = [reply for share in pool.map(web_server, range(WEB_SERVERS)) for reply in share]
    elapsed_ms = (time.monotonic() - started) * 1000

    statuses = Counter(reply["status"] for reply in replies)
    for status, count in sorted(statuses.items()):
        print(f"  {count:>5,} {status}")
    roster = [name for name, in sandbox.query("SELECT registration FROM headcount_roster")]
    print(f"All were answered in {elapsed_ms:.0f} ms. The SQL roster has {len(roster)} rows.")
    winners = {reply["id"] for reply in replies if reply["status"] == "confirmed"}
    if statuses != {"confirmed": PLACES, "full": PEOPLE - PLACES} or winners != set(roster):
        sys.exit("That outcome is wrong.")


def invite(sandbox: Sandbox, console: Console) -> None:
    redis_cli = "redis-cli --no-auth-warning -u $REDIS_URL"
    print("\nTry it from another terminal:\n")
    print(f"  export REDIS_URL={sandbox.redis_url}")
    for request in ({"id": "s1", "op": "set_event", "event": "conf", "capacity": 100},
                    {"id": "r1", "event": "conf", "user": "ann"}):
        print(f"  {redis_cli} LPUSH headcount:requests "
              f"'{json.dumps(request, separators=(',', ':'))}'")
    print(f"  {redis_cli} --raw BRPOP headcount:reply:r1 5")
    print(f"  mariadb --no-defaults -S {sandbox.database_socket} -u headcount headcount "
          "-e 'SELECT * FROM headcount_availability'")
    print(f"  build/headcount status --config {sandbox.config}")
    print("\nOr watch a few sales in your browser:\n")
    print(f"  Console:  {console.url}")
    print(f"  {console.wait_for_log('^Password: ')}")
    print("\nCtrl-C stops everything and deletes the data.")


def keep_selling(sandbox: Sandbox) -> None:
    crowd = Crowd(sandbox.producer)
    crowd.open_sales()
    with Console({"console_password": None}, ["--config", sandbox.config]) as console:
        invite(sandbox, console)
        while sandbox.process.poll() is None:
            crowd.buy()
            time.sleep(1)


def run(once: bool) -> None:
    print("Starting a private MariaDB and Redis with headcount sandbox")
    # In a session of its own, so that Ctrl-C comes here first.
    with Sandbox(start_new_session=True) as sandbox:
        rush(sandbox)
        if not once:
            keep_selling(sandbox)
            sys.exit(sandbox.process.wait())


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev run", description=__doc__)
    parser.add_argument("--once", action="store_true", help="stop after the rush")
    once = parser.parse_args().once
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.default_int_handler)
    try:
        run(once)
    except KeyboardInterrupt:
        print("\nStopped.")


if __name__ == "__main__":
    main()
