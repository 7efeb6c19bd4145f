"""A seeded mix of every changing op, on limits so tight that a slip changes some answer.

It comes in scenes, each with events of its own. Only the `flash` event depends on the clock, and
it ends the same way however slowly it is decided.
"""

import random

from harness import unique

A_MONTH_S = 30 * 24 * 3600
FLASH_PLACES = 2
OPTIONS = {"crew": 9, "player": 5}


def is_flash(event):
    return event.startswith("flash")


class Scene:
    """`opening` creates the events. `burst` gives the requests that follow."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = unique("scene")
        self.seats, self.door, self.keys, self.stock, self.flash = (
            f"{kind}-{self.name}" for kind in ("seats", "door", "keys", "stock", "flash"))
        self.sent = []
        self.code_count = 0
        lasting = {"op": "set_event", "hold_seconds": A_MONTH_S, "offer_seconds": A_MONTH_S}
        self.opening = [self.named(request) for request in (
            lasting | {"event": self.seats, "capacity": 12, "options": OPTIONS, "max_per_user": 3,
                       "waitlist": True},
            lasting | {"event": self.door, "capacity": 20},
            lasting | {"event": self.keys, "codes": True, "max_per_user": 2},
            lasting | {"event": self.stock, "capacity": 0, "waitlist": True},
            {"op": "set_event", "event": self.flash, "capacity": FLASH_PLACES, "waitlist": True},
            self.add_codes())]

    def named(self, request):
        self.sent.append(request | {"id": f"{self.name}-{len(self.sent)}"})
        return self.sent[-1]

    def flash_sale(self):
        """Holds that run out, as many waiters who then get their places, and one who does not."""
        hold = {"op": "hold", "event": self.flash, "seconds": 1, "wait": False}
        register = {"op": "register", "event": self.flash}
        return [self.named(request)
                for request in [hold] * FLASH_PLACES + [register] * (FLASH_PLACES + 1)]

    def burst(self, count):
        weights = {self.take: 10, self.follow_up: 6, self.restock: 1, self.add_codes: 1,
                   self.redeem: 1, self.cart: 2, self.repeat: 2}
        makers = self.random.choices(list(weights), weights.values(), k=count)
        requests = (make() for make in makers)
        return [request if "id" in request else self.named(request) for request in requests]

    def take(self):
        choose = self.random.choice
        event = choose([self.seats, self.seats, self.door, self.keys, self.stock])
        request = {"op": choose(["register", "hold"]), "event": event,
                   "user": f"user-{self.random.randrange(9)}", "quantity": choose([1, 1, 2, 3])}
        if event == self.seats:
            request["options"] = self.random.sample(list(OPTIONS), choose([0, 1, 2]))
        return request

    def follow_up(self):
        # Nothing at the door is given back, so places oversold there stay in sight.
        takers = [request for request in self.sent if request["op"] in ("register", "hold")
                  and request["event"] not in (self.door, self.flash)]
        if not takers:
            return self.take()
        taker = self.random.choice(takers)
        return {"op": self.random.choice(["confirm", "cancel", "cancel", "release"]),
                "event": taker["event"], "registration": taker["id"]}

    def restock(self):
        return {"op": "restock", "event": self.stock, "quantity": self.random.randint(1, 4)}

    def add_codes(self):
        self.code_count += 3
        return {"op": "add_codes", "event": self.keys,
                "codes": [f"key-{n}" for n in range(self.code_count - 3, self.code_count)]}

    def redeem(self):
        return {"op": "redeem", "event": self.keys, "user": "flyer",
                "code": f"key-{self.random.randrange(self.code_count)}"}

    def cart(self):
        return {"op": "all", "steps": [self.take(), self.take()]}

    def repeat(self):
        return self.random.choice(self.sent)
