"""Rounds that show whether one request costs more in a long waitlist or a large pool.

The timed requests go one at a time, so that no batch can hide work that grows with the size.
"""

import tempfile
import time
from collections import deque
from typing import Sequence

from harness import Json, Site

from .figures import Figure, Timing
from .generator import Load, Result, burst, producers
from .rush import Ask, check_rows, random_name, require
from .stage import Stage
from .throughput import CODES_PER_REQUEST, CONFIRMED_ROWS, arrange, check_in_order, codes_of

EVENT = "event"
PROBES = 200


def answered(stage: Stage, load: Load, requests: Sequence[Json], status: str) -> Result:
    result = stage.generator.run(load)
    check_in_order(result, (request["id"] for request in requests), [status] * len(requests))
    return result


def all_at_once(stage: Stage, site: Site, requests: Sequence[Json], status: str) -> Result:
    return answered(stage, burst(site, requests), requests, status)


def one_by_one(stage: Stage, site: Site, requests: Sequence[Json], status: str) -> Result:
    return answered(stage, producers(site, requests, 1), requests, status)


def newcomers(count: int, **fields: object) -> list[Json]:
    return [{"id": random_name(), "event": EVENT, "user": random_name(), **fields}
            for _ in range(count)]


def check_line(site: Site, seated: Sequence[Json], waiting: int) -> None:
    check_rows(site, CONFIRMED_ROWS, (Ask(person["id"], 0, person["user"]) for person in seated))
    require(site.value("SELECT waiting FROM headcount_availability"), waiting, "those waiting")


def waitlist_costs(stage: Stage, waiting: int, full_option: bool) -> tuple[Figure, Figure]:
    """Times joining, and a cancel that promotes. A round does as many of one as of the other.

    With `full_option` the event has room, and the line waits for an option that never does. The
    timed requests are for another option, so each promotion must reach past the whole line.
    """
    seats = stage.size(PROBES)
    limits: Json = {"capacity": seats}
    if full_option:
        limits = {"capacity": 10**9, "options": {"player": 1, "crew": seats}}
    player, crew = (["player"], ["crew"]) if full_option else (None, None)
    bystanders = newcomers(1 if full_option else 0, options=player)
    seated, line = newcomers(seats, options=crew), newcomers(waiting, options=player)
    next_up = deque([] if full_option else line)
    joins, cancels = [], []

    with stage.running_site() as site:
        arrange(site, [{"op": "set_event", "event": EVENT, "waitlist": True} | limits])
        all_at_once(stage, site, bystanders + seated, "confirmed")
        all_at_once(stage, site, line, "waiting")
        for _ in range(stage.rounds):
            joiners = newcomers(seats, options=crew)
            joins.append(one_by_one(stage, site, joiners, "waiting").timing)
            leavers = [{"id": random_name(), "op": "cancel", "event": EVENT,
                        "registration": person["id"]} for person in seated]
            cancels.append(one_by_one(stage, site, leavers, "cancelled").timing)
            next_up.extend(joiners)
            seated = [next_up.popleft() for _ in range(seats)]
            check_line(site, bystanders + seated, waiting)
    return Figure.of(joins), Figure.of(cancels)


def import_codes(site: Site, codes: Sequence[str]) -> Timing:
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
        file.writelines(f"{code}\n" for code in codes)
        file.flush()
        started_s = time.monotonic()
        done = site.run("import", EVENT, file.name)
        elapsed_s = time.monotonic() - started_s
    require(done.returncode, 0, f"headcount import ({done.stderr.strip()})")
    require(site.value("SELECT COUNT(*) FROM headcount_code_list WHERE status = 'free'"),
            len(codes), "free codes")
    return Timing(len(codes), elapsed_s, [1000 * elapsed_s])


def import_round(stage: Stage, size: int) -> Timing:
    with stage.running_site() as site:
        return import_codes(site, [random_name() for _ in range(size)])


def pool_costs(stage: Stage, size: int) -> tuple[Figure, Figure, Figure]:
    """Times one pool's import, and then handing out its first codes and its last."""
    probes = stage.size(PROBES)
    codes = [random_name() for _ in range(max(size, 2 * probes * stage.rounds + 1))]
    between = len(codes) - 2 * probes * stage.rounds
    handed_out: list[str] = []

    def next_codes() -> Timing:
        result = one_by_one(stage, site, newcomers(probes), "confirmed")
        handed_out.extend(codes_of(result))
        return result.timing

    with stage.running_site() as site:
        importing = Figure.of([import_codes(site, codes)])
        fresh = stage.repeat(next_codes)
        buyers = [buyer for taken in range(0, between, CODES_PER_REQUEST)
                  for buyer in newcomers(1, quantity=min(CODES_PER_REQUEST, between - taken))]
        handed_out.extend(codes_of(all_at_once(stage, site, buyers, "confirmed")))
        used_up = stage.repeat(next_codes)
    require(handed_out, codes, "the codes handed out")
    return importing, fresh, used_up
