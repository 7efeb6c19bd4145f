"""Events that are worth looking at in the console, and made-up buyers who keep coming."""

import itertools
import math
import random
import time
from typing import Iterable, Iterator

from harness import Json, Producer, timestamp

DAY_MS = 86_400_000
FIRST_NAMES = "ann bo chidi dana emil farah gus hana ivo jun kira leo mei noor omar pia".split()
LAST_NAMES = "adams berg costa diaz eze fox gill haas ito jones khan lund meyer novak".split()

FESTIVAL = "Summer festival"
THEATRE = "Hamlet, opening night"
WORKSHOP = "Pottery workshop"
LOTTERY = "City marathon"
MUG = "Enamel mug"
VOUCHERS = "Gift vouchers"
TICKET_TYPES = {"weekend": 60_000, "saturday": 30_000, "backstage": 300}
ROWS_BY_CLASS = {"stalls": "ABCDEFG", "circle": "HJKL", "balcony": "MNP"}


def seat_runs() -> Iterator[Json]:
    for price_class, rows in ROWS_BY_CLASS.items():
        for row in rows:
            side = min(6 + (ord(row) - ord("A")) // 2, 11)
            for first, last in (side + 1, side + 16), (1, side), (side + 17, 2 * side + 16):
                yield {"op": "add_seats", "event": THEATRE, "row": row, "from": first, "to": last,
                       "option": price_class}


def events(now_ms: int) -> Iterator[Json]:
    def in_days(days: int) -> str:
        return timestamp((now_ms // DAY_MS + days) * DAY_MS + DAY_MS // 2)

    settings: dict[str, Json] = {
        FESTIVAL: {"capacity": 80_000, "options": TICKET_TYPES, "hold_seconds": 60,
                   "closes_at": in_days(30)},
        THEATRE: {"seats": True},
        WORKSHOP: {"capacity": 12, "waitlist": True},
        LOTTERY: {"capacity": 100, "entries_until": in_days(7), "draw": "manual"},
        MUG: {"capacity": 0},
        VOUCHERS: {"codes": True},
        "Winter gala": {"capacity": 400, "opens_at": in_days(3)},
    }
    yield from ({"op": "set_event", "event": name} | own for name, own in settings.items())
    yield from seat_runs()
    yield {"op": "block_seats", "event": THEATRE, "seats": [f"G-{n}" for n in range(16, 20)]}
    yield {"op": "restock", "event": MUG, "quantity": 250, "producer": "Harbour Enamelworks"}
    yield {"op": "add_codes", "event": VOUCHERS, "codes": [f"GIFT-{n}" for n in range(1000, 1120)]}


class Crowd:
    """It is seeded, so the same people come each time."""

    def __init__(self, producer: Producer) -> None:
        self.producer = producer
        self.random = random.Random(1)
        self.order_numbers = itertools.count(1001)
        self.holds: list[Json] = []

    def order(self, event: str, most: int = 1, **fields: object) -> Json:
        first, last = self.random.choice(FIRST_NAMES), self.random.choice(LAST_NAMES)
        return {"id": f"order-{next(self.order_numbers)}", "event": event,
                "user": f"{first}.{last}{self.random.randint(1, 99)}@example.com",
                "quantity": self.random.randint(1, most),
                "data": {"name": f"{first} {last}".title()}} | fields

    def seats(self, op: str) -> Json:
        price_class = self.random.choice(list(ROWS_BY_CLASS))
        row = self.random.choice(ROWS_BY_CLASS[price_class])
        first = self.random.randint(1, 26)
        picked = [f"{row}-{first + n}" for n in range(self.random.randint(2, 3))]
        ways: list[Json] = [{"options": price_class}, {"seats": picked}]
        return self.order(THEATRE, op=op, quantity=len(picked)) | self.random.choice(ways)

    def ask(self, requests: Iterable[Json]) -> None:
        self.holds += [reply for reply in self.producer.ask_many(requests)
                       if reply["status"] == "held"]

    def open_sales(self) -> None:
        for reply in self.producer.ask_many(events(time.time_ns() // 1_000_000)):
            assert reply["status"] == "ok", reply
        for event, count, most in (WORKSHOP, 20, 2), (LOTTERY, 340, 1), (MUG, 60, 3), \
                                  (VOUCHERS, 45, 1):
            self.ask(self.order(event, most) for _ in range(count))
        self.ask(self.seats(op) for op in ["register"] * 20 + ["hold", *["register"] * 4] * 18)

    def buy(self) -> None:
        """About a second of the rush. Most of those who hold places come back to pay."""
        paying, self.holds = self.holds, []
        self.ask({"op": "confirm", "event": hold["event"], "registration": hold["registration"]}
                 for hold in paying if self.random.random() < 0.9)
        count = round(self.random.uniform(15, 25) + 12 * math.sin(time.monotonic() / 8))
        self.ask(self.order(FESTIVAL, 4, op="hold", options=self.random.choice(list(TICKET_TYPES)))
                 for _ in range(count))
        if self.random.random() < 0.3:
            self.ask([self.seats("hold")])
