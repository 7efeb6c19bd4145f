"""A stream of random requests for the model test, with repeats and ids that collide."""

import random

from model import lottery
from model_fields import OPTIONS, Fields
from model_orders import ORDER_OPS, OrderFields

STEP_OPS = {"register": 20, "hold": 16, "confirm": 10, "extend": 2, "release": 4, "cancel": 15,
            "redeem": 7, "change": 18, "admit": 3, "restock": 6, "unredeem": 4,
            "get_registration": 7, "block_seats": 1.5}
OPS = STEP_OPS | {"get_event": 3, "get_code": 2, "set_event": 7, "archive": 1.5,
                  "add_codes": 4, "void_codes": 1, "add_seats": 2, "remove_seats": 1.5,
                  "draw": 0.3, "erase": 1, "cancel_event": 0.1, "delete_event": 0.15, "all": 9,
                  "any": 9}
# The kind of event that an op is mostly sent to.
KINDS = {"get_code": "pool", "add_codes": "pool", "void_codes": "pool", "add_seats": "hall",
         "block_seats": "hall", "remove_seats": "hall", "restock": "places"}


class Requests:
    """Looks at the model only to choose what is worth asking.

    A cancelled or deleted event is soon made again, and a closed lottery is soon drawn. With every
    third seed, half of the requests are about orders.
    """

    def __init__(self, seed, model):
        self.random = random.Random(seed)
        self.model = model
        self.fields = Fields(self.random, model, doors_stay_open=seed % 2 == 0)
        self.ops = OPS | {op: weight * (5 if seed % 3 == 0 else 1)
                          for op, weight in ORDER_OPS.items()}
        self.sent, self.planned = [], []
        self.kinds = {f"{kind}-{seed}-{n}": kind for n, kind in enumerate(
            ["places", "places", "places", "pool", "pool", "hall", "hall"])}
        self.latecomer = f"late-{seed}"
        self.order_fields = OrderFields(self.fields, [self.latecomer, *self.kinds])
        for name in self.kinds:
            self.planned += self.opening(name)

    def chance(self, probability):
        return self.random.random() < probability

    def weighted(self, weights):
        return self.random.choices(list(weights), weights.values())[0]

    def opening(self, name):
        kind, choose = self.kinds[name], self.random.choice
        settings = {
            "op": "set_event", "event": name, "waitlist": self.chance(0.8), "draw": "manual",
            "options": {option: self.random.randint(1, 8) for option in OPTIONS},
            "case_sensitive": self.chance(0.3), "hold_seconds": 20, "offer_seconds": 30}
        if self.chance(0.25):
            settings["entries_until"] = self.model.now + choose([1, 5, 20])
        if kind == "hall":
            return [settings | {"seats": True, "no_lone_seats": self.chance(0.5)}] + [
                {"op": "add_seats", "event": name, "row": row, "from": 1,
                 "to": self.random.randint(2, 12)} | self.fields.price_class()
                for row in "ABCDEFGHIJK"[:choose([2, 4, 11])]]
        settings["waitlist_order"] = choose(["strict", "strict", "fill"])
        if kind == "pool":
            return [settings | {"codes": True}]
        if self.chance(0.5):
            settings["options"] |= {option: {"capacity": 8, "reserved": choose([1, 2, 3])}
                                    for option in OPTIONS[:2]}
        return [settings | {"capacity": choose([6, 11, 16])}]

    def upkeep(self, name):
        event = self.model.events.get(name)
        if not event:
            return self.opening(name)
        if event.cancelled:
            return [{"op": "delete_event", "event": name}]
        if event.closed_entries is not None and lottery.is_undrawn(event):
            return [{"op": "draw", "event": name} | self.fields.draw(event)]
        return []

    def next(self):
        if not self.planned and self.chance(0.3):
            self.planned = self.upkeep(self.random.choice(list(self.kinds)))
        new_id = {"id": f"{self.latecomer}-{len(self.sent)}"}
        self.sent.append(self.planned.pop(0) | new_id if self.planned else self.any(new_id))
        if self.sent[-1]["id"] in self.model.unsure_ids:
            self.sent[-1] |= new_id
        return self.sent[-1]

    def any(self, new_id):
        earlier = self.random.choice(self.sent[-self.random.choice([3, 50, 500]):])
        if self.chance(0.08):
            request = self.respell(earlier)
        else:
            request = self.fresh(self.weighted(self.ops)) | new_id
            if self.chance(0.04):
                request["id"] = earlier["id"] + self.random.choice(["", "", "", ".1", ".1", ".2.1"])
            elif earlier["id"].endswith(".1") and self.chance(0.5):
                request["id"] = earlier["id"].removesuffix(".1")
        if request["op"] in (*STEP_OPS, "all", "any", "set_order"):
            request |= {"dry_run": self.chance(0.08)}
        return request | self.fields.some(0.03, deadline=[self.model.now - 1, self.model.now + 1])

    def respell(self, request):
        again = dict(reversed(request.items()))
        if "user" in again and "order" not in again and self.chance(0.3):
            again["user"] = again["user"].upper()
        if again["op"] in ("register", "hold") and "seats" not in again and self.chance(0.5):
            again = {"quantity": 1, "wait": True, "priority": 0, "override": []} | again
            again["options"] = again.get("options", [])[::-1]
        return again

    def fresh(self, op, name=None):
        if op in ORDER_OPS:
            return self.order_fields.request(op)
        if op in ("all", "any"):
            return self.with_steps(op, self.random.choice([None, *self.kinds]), level=1)
        usual = [each for each, kind in self.kinds.items() if KINDS.get(op, kind) == kind]
        name = name or self.random.choice(
            usual if self.chance(0.95) else [self.latecomer, *self.kinds])
        return {"op": op, "event": name} | self.fields.of(op, name)

    def with_steps(self, op, favourite, level):
        """About half of the steps name the favourite event, so that they meet each other."""
        splits = op == "any" and self.chance(0.5)
        steps = []
        for _ in range(self.random.randint(1, 4 if level == 1 else 3)):
            name = favourite if self.chance(0.5) else None
            if splits:
                step = self.fresh(self.random.choice(["register", "hold"]), name)
                steps.append({field: value for field, value in step.items()
                              if field not in ("quantity", "min_quantity", "code", "seats")})
            elif level < 3 and self.chance(0.25):
                steps.append(self.with_steps(self.random.choice(["all", "any"]), favourite,
                                             level + 1))
            else:
                steps.append(self.fresh(self.weighted(STEP_OPS), name))
        return {"op": op, "steps": steps} | self.fields.some(splits, quantity=[1, 2, 3, 5, 9, 120])
