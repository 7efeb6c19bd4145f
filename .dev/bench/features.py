"""Rounds that show what the feed, a lottery and seats cost."""

import json
import random
import time
from dataclasses import replace

from harness import wait_until

from .figures import Timing
from .generator import burst
from .history import RESTOCKS
from .rush import Rush, check_rows, require
from .scaling import EVENT, newcomers
from .stage import Stage
from .throughput import (arrange, check_burst, check_in_order, event_name, ids_of, open_events,
                         requests_of)

STADIUM_SEATS = 60_000
RUN_SEATS = 40
LARGEST_GROUP = 6


def feed_round(stage: Stage, rush: Rush) -> Timing:
    """The clock runs until the last change is in the stream too."""
    with stage.running_site(feed_enabled=True) as site:
        open_events(site, rush)
        result = stage.generator.run(burst(site, requests_of(rush)))
        redis, stream = site.producer.redis, site.producer.key("changes")
        changes = RESTOCKS + 1 + rush.statuses.count("confirmed")
        wait_until(lambda: int(redis.xlen(stream)) >= changes, "the feed")
        require(redis.xlen(stream), changes, "the feed's entries")
        [(last_id, _)] = redis.xrevrange(stream, count=1)
        fed_ns = int(last_id.split("-")[0]) * 1_000_000 - (time.time_ns() - time.monotonic_ns())
        check_burst(site, rush, result)
        return replace(result, stopped_ns=max(result.stopped_ns, fed_ns)).timing


def lottery_round(stage: Stage, rush: Rush) -> Timing:
    [event] = rush.capacities
    with stage.running_site() as site:
        arrange(site, [{"op": "set_event", "event": event_name(event), "capacity": 1_000,
                        "entries_until": "2999-01-01T00:00:00Z"}])
        result = stage.generator.run(burst(site, requests_of(rush)))
        check_in_order(result, ids_of(rush), ["entered"] * len(rush.asks))
        check_rows(site, "headcount_roster WHERE status = 'entered'", rush.asks)
        return result.timing


def seats_granted(quantity: int, reply: dict[str, object]) -> list[str]:
    """Also checks that they are together, or that a refusal had no such block."""
    seats, most = reply.get("seats"), reply.get("most_together")
    if not isinstance(seats, list):
        require((reply["status"], isinstance(most, int) and most < quantity), ("full", True),
                "a refusal")
        return []
    row, first = seats[0].split("-")
    require(seats, [f"{row}-{int(first) + n}" for n in range(quantity)], "seats together")
    return seats


def stadium_round(stage: Stage, size: int) -> Timing:
    fans = [fan | {"quantity": random.randint(1, LARGEST_GROUP)} for fan in newcomers(size)]
    runs = stage.size(STADIUM_SEATS, at_least=RUN_SEATS) // RUN_SEATS
    with stage.running_site() as site:
        arrange(site, [{"op": "set_event", "event": EVENT, "seats": True}])
        arrange(site, ({"op": "add_seats", "event": EVENT, "row": f"R{run}", "from": 1,
                        "to": RUN_SEATS} for run in range(runs)))
        result = stage.generator.run(burst(site, fans))
        granted = [(seat, fan["id"]) for fan, text in zip(fans, result.replies, strict=True)
                   for seat in seats_granted(fan["quantity"], json.loads(text))]
        stored = site.query("SELECT seat, registration FROM headcount_seat_list "
                            "WHERE status = 'confirmed'")
        require(sorted((row["seat"], row["registration"]) for row in stored), sorted(granted),
                "the seats")
        return result.timing
