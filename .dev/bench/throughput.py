"""Rounds that put the daemon under load. Each checks its replies and rows, then gives its time."""

import json
import random
import time
from typing import Iterable, Iterator, Sequence

from harness import Json, Site, wait_until

from .figures import Figure, Timing
from .generator import Result, burst, peak_memory_mib, producers
from .history import make_restocked_events
from .rush import (MAX_PER_USER, OPTIONS, Ask, Rush, Shape, check_grants, check_rows, granted_asks,
                   random_name, require)
from .stage import Stage

CONFIRMED_ROWS = "headcount_roster WHERE status = 'confirmed' AND event <> 'quiet'"
OPTION_NAMES = [f"option-{option}" for option in OPTIONS]
CODES_PER_REQUEST = 1_000
MAX_QUIET_PAUSE_S = 0.01


def event_name(event: int) -> str:
    return f"event-{event}"


def arrange(site: Site, requests: Iterable[Json]) -> None:
    """Untimed requests that must succeed."""
    require({reply["status"] for reply in site.producer.ask_many(requests)}, {"ok"}, "setting up")


def open_events(site: Site, rush: Rush) -> None:
    """Makes the site's first events, each with a history."""
    make_restocked_events(site, list(map(event_name, rush.capacities)))
    set_limits(site, rush)


def set_limits(site: Site, rush: Rush, already_taken: int = 0) -> None:
    def settings(capacity: int) -> Json:
        limits = {"max_per_user": MAX_PER_USER, "options": dict.fromkeys(OPTION_NAMES, capacity)}
        return {"capacity": capacity} | (limits if rush.limited else {})

    arrange(site, ({"op": "set_event", "event": event_name(event)} | settings(already_taken + room)
                   for event, room in rush.capacities.items()))


def requests_of(rush: Rush, **fields: object) -> Iterator[Json]:
    if rush.limited:
        fields["options"] = OPTION_NAMES
    return ({"id": ask.id, "event": event_name(ask.event), "user": ask.user, **fields}
            for ask in rush.asks)


def statuses_of(result: Result, ids: Iterable[str]) -> list[str]:
    """Also checks that each reply answers its own request, and for the first time."""
    statuses = []
    for id, text in zip(ids, result.replies, strict=True):
        reply = json.loads(text)
        require((reply["id"], reply.get("replayed")), (id, None), "a reply's id and replayed")
        statuses.append(reply["status"])
    return statuses


def check_in_order(result: Result, ids: Iterable[str], wanted: Sequence[str]) -> None:
    for number, status in enumerate(statuses_of(result, ids)):
        if status != wanted[number]:
            require(result.replies[number], wanted[number], f"reply {number}")


def ids_of(rush: Rush) -> Iterator[str]:
    return (ask.id for ask in rush.asks)


def check_burst(site: Site, rush: Rush, result: Result, earlier: Sequence[Ask] = ()) -> list[Ask]:
    """Returns all that are confirmed, `earlier` included."""
    check_in_order(result, ids_of(rush), rush.statuses)
    confirmed = [*earlier, *check_grants(rush, rush.statuses)]
    check_rows(site, CONFIRMED_ROWS, confirmed)
    return confirmed


def check_crowd(site: Site, rush: Rush, result: Result) -> None:
    check_rows(site, CONFIRMED_ROWS, check_grants(rush, statuses_of(result, ids_of(rush))))


def burst_round(stage: Stage, rush: Rush) -> Timing:
    with stage.running_site() as site:
        open_events(site, rush)
        result = stage.generator.run(burst(site, requests_of(rush)))
        check_burst(site, rush, result)
        return result.timing


def sold_out_round(stage: Stage, size: int) -> Timing:
    sale, rush = Shape(late_share=0).draw(stage.size(1_000)), Shape(late_share=1).draw(size)
    with stage.running_site() as site:
        open_events(site, sale)
        sold = check_burst(site, sale, stage.generator.run(burst(site, requests_of(sale))))
        result = stage.generator.run(burst(site, requests_of(rush)))
        check_burst(site, rush, result, sold)
        return result.timing


def holds_round(stage: Stage, rush: Rush) -> Timing:
    """People pay in another order than they came."""
    holders = granted_asks(rush.asks, rush.statuses)
    confirms = [{"id": random_name(), "op": "confirm", "event": event_name(ask.event),
                 "registration": ask.id} for ask in random.sample(holders, len(holders))]
    with stage.running_site() as site:
        open_events(site, rush)
        holding = stage.generator.run(burst(site, requests_of(rush, op="hold")))
        check_in_order(holding, ids_of(rush),
                       ["held" if status == "confirmed" else status for status in rush.statuses])
        confirming = stage.generator.run(burst(site, confirms))
        check_in_order(confirming, (confirm["id"] for confirm in confirms),
                       ["confirmed"] * len(confirms))
        check_rows(site, CONFIRMED_ROWS, holders)
        return holding.timing.then(confirming.timing)


def codes_of(result: Result) -> list[str]:
    return [code for reply in result.replies for code in json.loads(reply).get("codes", [])]


def codes_round(stage: Stage, rush: Rush) -> Timing:
    [(event, capacity)] = rush.capacities.items()
    pool = {"event": event_name(event)}
    codes = [random_name() for _ in range(capacity)]
    with stage.running_site() as site:
        arrange(site, [pool | {"op": "set_event", "codes": True}])
        arrange(site, (pool | {"op": "add_codes", "codes": codes[first:first + CODES_PER_REQUEST]}
                       for first in range(0, capacity, CODES_PER_REQUEST)))
        result = stage.generator.run(burst(site, requests_of(rush)))
        check_burst(site, rush, result)
        require(codes_of(result), codes, "the codes handed out")
        return result.timing


def producers_round(stage: Stage, rush: Rush, clients: int) -> Timing:
    with stage.running_site() as site:
        open_events(site, rush)
        result = stage.generator.run(producers(site, requests_of(rush), clients))
        check_crowd(site, rush, result)
        return result.timing


def ask_quiet_event(site: Site) -> tuple[int, int]:
    """Returns when the request was sent and when it was answered, in nanoseconds."""
    request = {"id": random_name(), "event": "quiet", "user": random_name()}
    sent_ns = time.monotonic_ns()
    site.producer.push(request)
    reply = site.producer.reply(request["id"])
    answered_ns = time.monotonic_ns()
    require(reply["status"], "confirmed", "the quiet event's reply")
    return sent_ns, answered_ns


def quiet_round(stage: Stage, rush: Rush, clients: int) -> Timing:
    """Times one bystander, who pauses at random so as not to fall in step with the batches."""
    with stage.running_site() as site:
        open_events(site, rush)
        arrange(site, [{"op": "set_event", "event": "quiet", "capacity": 10**9}])
        asked = []
        with stage.generator.start(producers(site, requests_of(rush), clients)) as running:
            while not running.ended:
                asked.append(ask_quiet_event(site))
                time.sleep(random.uniform(0, MAX_QUIET_PAUSE_S))
            result = running.result()
        check_crowd(site, rush, result)
        require(len(site.roster("quiet")), len(asked), "the quiet event's rows")
    latencies_ms = [(answered_ns - sent_ns) / 1e6 for sent_ns, answered_ns in asked
                    if result.started_ns <= sent_ns <= result.stopped_ns]
    require(bool(latencies_ms), True, "a quiet request during the rush")
    return Timing(len(latencies_ms), result.timing.elapsed_s, latencies_ms)


def work_off_backlog(stage: Stage, site: Site, rush: Rush) -> tuple[Result, float]:
    """Queues the whole rush for a new daemon. Also gives that daemon's peak memory."""
    site.daemons[-1].stop()
    with stage.generator.start(burst(site, requests_of(rush))) as running:
        wait_until(lambda: running.ended or site.producer.backlog() == len(rush.asks),
                   "the backlog to be queued")
        daemon = site.start()
        return running.result(), peak_memory_mib(daemon.pid)


def fill_event(stage: Stage, site: Site, size: int) -> tuple[list[Ask], float]:
    """From a backlog. Gives those confirmed, and the peak memory of the daemon, which it stops."""
    filling = Shape(late_share=0).draw(size)
    open_events(site, filling)
    result, memory_mib = work_off_backlog(stage, site, filling)
    site.daemons[-1].stop()
    return check_burst(site, filling, result), memory_mib


def add_to_event(stage: Stage, site: Site, confirmed: list[Ask], size: int) -> Timing:
    """Extends `confirmed`. Nobody is refused, so that a reused event grows only in size."""
    rush = Shape(late_share=0).draw(size)
    site.producer.redis.flushall()
    with site.start():
        set_limits(site, rush, already_taken=len(confirmed))
        result = stage.generator.run(burst(site, requests_of(rush)))
    confirmed[:] = check_burst(site, rush, result, confirmed)
    return result.timing


def large_event(stage: Stage, backlog: int, size: int) -> list[Figure]:
    """Bursts of `size` on an event that has `backlog`, and on one that has `size`."""
    def on_smaller_event() -> Timing:
        with stage.running_site() as site:
            return add_to_event(stage, site, fill_event(stage, site, size)[0], size)

    with stage.running_site() as large_site:
        confirmed, _ = fill_event(stage, large_site, backlog)
        return stage.take_turns(lambda: add_to_event(stage, large_site, confirmed, size),
                                on_smaller_event)
