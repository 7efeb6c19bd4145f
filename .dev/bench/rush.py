"""A rush of registrations: who asks for what, and what must have come of it."""

import os
import random
import zlib
from collections import Counter
from dataclasses import dataclass
from typing import Iterable, NamedTuple, Sequence

from harness import Site

MAX_PER_USER = 2
OPTIONS = (1, 2)
GREEDY_EVERY = 200


class WrongResult(Exception):
    """A contender's answer is wrong, so its speed means nothing."""


def require(found: object, wanted: object, what: str) -> None:
    if found != wanted:
        raise WrongResult(f"{what}: found {str(found)[:300]}, wanted {str(wanted)[:300]}")


def random_name() -> str:
    """Spelled like a UUID, at a third of uuid4's cost."""
    digits = os.urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


class Ask(NamedTuple):
    id: str
    event: int
    user: str


@dataclass(frozen=True)
class Rush:
    """When `limited`, every ask takes both OPTIONS, each as large as its event."""

    asks: list[Ask]
    capacities: dict[int, int]
    limited: bool
    statuses: list[str]  # What deciding the asks in order gives.


@dataclass(frozen=True)
class Shape:
    """A kind of rush. Some always ask too late, so that a contender could oversell."""

    events: int = 1
    limited: bool = False
    late_share: float = 0.01

    def draw(self, size: int) -> Rush:
        events = range(1, self.events + 1)
        asks = [Ask(random_name(), event, random_name())
                for event in random.choices(events, k=size)]
        statuses = ["confirmed"] * int(size * (1 - self.late_share))
        statuses += ["full"] * (size - len(statuses))
        if self.limited:
            greedy = range(0, size, GREEDY_EVERY)
            for index in greedy:
                asks[index] = asks[0]._replace(id=asks[index].id)
            for index in greedy[MAX_PER_USER:]:
                statuses[index] = "user_limit"
        granted = Counter(ask.event for ask in granted_asks(asks, statuses))
        return Rush(asks, {event: granted[event] for event in events}, self.limited, statuses)


def granted_asks(asks: Sequence[Ask], statuses: Sequence[str]) -> list[Ask]:
    return [ask for ask, status in zip(asks, statuses, strict=True) if status == "confirmed"]


def check_grants(rush: Rush, statuses: Sequence[str], may_stay_unsold: int = 0) -> list[Ask]:
    """Checks what holds in whatever order the asks were decided, and returns those granted."""
    require(set(statuses) - {"confirmed", "full", *rush.statuses}, set(), "unexpected statuses")
    granted = granted_asks(rush.asks, statuses)
    sold, places = Counter(ask.event for ask in granted), Counter(rush.capacities)
    require(dict(sold - places), {}, "places oversold, by event")
    if len(granted) < places.total() - may_stay_unsold:
        raise WrongResult(f"only {len(granted)} of {places.total()} places were granted")
    if rush.limited:
        counts = Counter(ask.user for ask in granted)
        require([user for user, count in counts.items() if count > MAX_PER_USER], [],
                "users past their limit")
    return granted


def check_rows(site: Site, rows: str, granted: Iterable[Ask]) -> None:
    """`rows` is SQL for a table of `registration` and `user`, which must be just those granted."""
    checksums = [zlib.crc32(f"{ask.id}{ask.user}".encode()) for ask in granted]
    [found] = site.query("SELECT COUNT(*) AS count, "
                         f"COALESCE(SUM(CRC32(CONCAT(registration, user))), 0) AS sum FROM {rows}")
    require(found["count"], len(checksums), "rows")
    require(found["sum"], sum(checksums), "the rows' checksum")
