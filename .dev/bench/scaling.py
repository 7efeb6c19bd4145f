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


class Waitlist:
    """A full event and its line, which a round of joins and a round of cancels leave as long.

    With `full_option` the event has room, and the line waits for an option that never does. The
    timed requests are for another option, so each promotion must reach past the whole line.
    """

    def __init__(self, stage: Stage, site: Site, length: int, full_option: bool) -> None:
        self.stage, self.site, self.length = stage, site, length
        seats = stage.size(PROBES)
        limits: Json = {"capacity": seats}
        if full_option:
            limits = {"capacity": 10**9, "options": {"player": 1, "crew": seats}}
        player, self.options = (["player"], ["crew"]) if full_option else (None, None)
        self.bystanders = newcomers(1 if full_option else 0, options=player)
        self.seated = newcomers(seats, options=self.options)
        line = newcomers(length, options=player)
        self.next_up = deque([] if full_option else line)

        arrange(site, [{"op": "set_event", "event": EVENT, "waitlist": True} | limits])
        all_at_once(stage, site, self.bystanders + self.seated, "confirmed")
        all_at_once(stage, site, line, "waiting")

    def join(self) -> Timing:
        joiners = newcomers(len(self.seated), options=self.options)
        self.next_up.extend(joiners)
        return one_by_one(self.stage, self.site, joiners, "waiting").timing

    def cancel(self) -> Timing:
        leavers = [{"id": random_name(), "op": "cancel", "event": EVENT,
                    "registration": person["id"]} for person in self.seated]
        result = one_by_one(self.stage, self.site, leavers, "cancelled")
        self.seated = [self.next_up.popleft() for _ in leavers]
        check_rows(self.site, CONFIRMED_ROWS, (Ask(person["id"], 0, person["user"])
                                               for person in self.bystanders + self.seated))
        require(self.site.value("SELECT waiting FROM headcount_availability"), self.length,
                "those waiting")
        return result.timing


def waitlist_costs(stage: Stage, lengths: tuple[int, int], full_option: bool) -> list[list[Figure]]:
    """Times joining, and a cancel that promotes, each in lines of both lengths."""
    with stage.two_running_sites() as sites:
        short, long = (Waitlist(stage, site, length, full_option)
                       for site, length in zip(sites, lengths))
        figures = stage.take_turns(short.join, long.join, short.cancel, long.cancel)
    return [figures[:2], figures[2:]]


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


class Pool:
    """An imported pool, which must hand out its codes in order."""

    def __init__(self, stage: Stage, site: Site, size: int) -> None:
        self.stage, self.site = stage, site
        self.free = deque(random_name() for _ in range(size))
        self.import_timing = import_codes(site, self.free)

    def checked(self, result: Result, count: int) -> Timing:
        require(codes_of(result), [self.free.popleft() for _ in range(count)], "the codes")
        return result.timing

    def use_up(self, leaving: int) -> None:
        count = len(self.free) - leaving
        buyers = [buyer for taken in range(0, count, CODES_PER_REQUEST)
                  for buyer in newcomers(1, quantity=min(CODES_PER_REQUEST, count - taken))]
        self.checked(all_at_once(self.stage, self.site, buyers, "confirmed"), count)

    def next_codes(self) -> Timing:
        buyers = newcomers(self.stage.size(PROBES))
        return self.checked(one_by_one(self.stage, self.site, buyers, "confirmed"), len(buyers))


def pool_costs(stage: Stage, size: int) -> list[Figure]:
    """Times importing two pools, then handing out the first codes of one, and the other's last."""
    probes = stage.size(PROBES) * stage.rounds
    with stage.two_running_sites() as sites:
        fresh, used = (Pool(stage, site, max(size, probes + 1)) for site in sites)
        used.use_up(leaving=probes)
        return [Figure.of([fresh.import_timing, used.import_timing]),
                *stage.take_turns(fresh.next_codes, used.next_codes)]
