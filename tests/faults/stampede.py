"""Seeded bursts that are large enough, and plain enough, for their transactions to overlap.

Each is two waves on the same events, and the places run out in the second. That one mostly keeps
clear of the first, and so can be written early. At times it does not, and has to wait.
"""

import random

from harness import unique

from .workload import A_MONTH_S, GUARDS, PAST

# A batch of 100 gets a follower, once as many more wait behind it.
WAVE = 100
BURSTS_AT_A_VENUE = 2

# It holds each of their transactions open for a moment, as a slow disk would.
SLOW_WRITES = ("CREATE TRIGGER slow_writes BEFORE UPDATE ON headcount_events FOR EACH ROW "
               "IF LEFT(NEW.name, 5) = 'arena' THEN DO SLEEP(0.04); END IF")


class Stampede:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = unique("stampede")
        self.burst_count = self.request_count = 0

    def named(self, request):
        self.request_count += 1
        return {"id": f"{self.name}-{self.request_count}"} | request

    def venue(self, number):
        return [f"{kind}-{self.name}-{number}" for kind in ("arena", "stall")]

    def opening(self, number=0):
        arena, stall = self.venue(number)
        lasting = {"op": "set_event", "capacity": 0, "hold_seconds": A_MONTH_S}
        return [self.named(lasting | {"event": stall}),
                self.named(lasting | {"event": arena, "max_per_user": 2, "options": {"pit": 40}})]

    def burst(self):
        """The two waves, and what is to be pushed after them."""
        number, age = divmod(self.burst_count, BURSTS_AT_A_VENUE)
        self.burst_count += 1
        self.arena, self.stall = self.venue(number)
        if not age:
            self.earlier = []
        first = [self.named(self.delivery()), *self.requests(WAVE - 1, self.earlier)]
        second = self.requests(WAVE, self.earlier + first * (self.random.random() < 0.3))
        if self.random.random() < 0.2:
            second[self.random.randrange(WAVE)] = self.named(self.long_work())
        self.earlier += first + second
        return first, second, [] if age else self.opening(number + 1)

    def requests(self, count, past):
        weights = {self.take: 12, self.cart: 2, self.choice: 2}
        if past:
            weights |= {self.follow_up: 4, self.come_back: 1, self.random.choice: 0.2}
        return [self.named(make(past))
                for make in self.random.choices(list(weights), weights.values(), k=count)]

    def delivery(self):
        """Like every request here it names the arena, so that a wave goes in one batch."""
        return {"op": "all", "steps": [
            {"op": "restock", "event": self.arena, "quantity": WAVE},
            {"op": "restock", "event": self.stall, "quantity": WAVE // 5}]}

    def take(self, _past):
        return {"op": self.random.choice(["register", "hold"]), "event": self.arena,
                "user": f"fan-{self.random.getrandbits(32)}",
                "options": ["pit"] * (self.random.random() < 0.2)}

    def cart(self, past):
        return {"op": "all", "steps": [self.take(past), {"op": "hold", "event": self.stall}]}

    def choice(self, past):
        return {"op": "any", "steps": [{"op": "register", "event": self.stall}, self.take(past)]
                } | self.random.choice([{}, {"quantity": 2}])

    def taker(self, past):
        return self.random.choice([each for each in past if each["op"] in ("register", "hold")])

    def follow_up(self, past):
        return {"op": self.random.choice(["confirm", "cancel", "redeem", "unredeem"]),
                "event": self.arena, "registration": self.taker(past)["id"]} | self.random.choice(
                    [{}] * 6 + [{"only_if": guard} for guard in GUARDS])

    def come_back(self, past):
        return self.take(past) | {"user": self.taker(past)["user"],
                                  "quantity": self.random.randint(1, 2)}

    def long_work(self):
        return {"event": self.arena} | self.random.choice(
            [{"op": "archive", "before": PAST}, {"op": "erase", "user": "nobody"}])
