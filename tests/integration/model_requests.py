"""Random requests for the model test. Limits are small and names few, so that they collide."""

import random

USERS = ["ann", "Ann", " ANN ", "bob", "cy", "dee", "Zo\u00eb", "zoe\u0308", "stra\u00dfe",
         "STRASSE", "o'hara\\"]
OPTIONS = ["crew", "lead", "player"]
DATA = [{"seat": "A1", "tags": [1, None]}, "it's \"text\"", 0, 2.5, False, {}]
STEP_OPS = {"register": 18, "hold": 18, "confirm": 11, "extend": 3, "release": 5, "cancel": 17,
            "redeem": 5}
OPS = STEP_OPS | {"get_registration": 4, "get_event": 2, "get_code": 2, "set_event": 5,
                  "restock": 2, "add_codes": 4, "all": 9}
POOL_OPS = ("redeem", "get_code", "add_codes")


class Requests:
    """Looks at the model only to choose registrations and codes that are worth naming."""

    def __init__(self, seed, model):
        self.random = random.Random(seed)
        self.model = model
        self.sent = []
        # With no sale window and no limit per user, more requests reach the waitlist.
        self.doors_stay_open = seed % 2 == 0
        self.places = [f"places-{seed}-{n}" for n in range(3)]
        self.pools = [f"pool-{seed}-{n}" for n in range(2)]
        self.latecomer = f"late-{seed}"

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, probability, **choices):
        """Each field with that probability, and one of its values."""
        return {name: self.random.choice(values) for name, values in choices.items()
                if self.chance(probability)}

    def weighted(self, weights):
        return self.random.choices(list(weights), weights.values())[0]

    def opening(self):
        for n, name in enumerate(self.places + self.pools):
            size = {"codes": True} if name in self.pools else {"capacity": 6 + 5 * n}
            yield size | {
                "id": f"open-{name}", "op": "set_event", "event": name, "waitlist": n != 2,
                "options": {option: self.random.randint(1, 8) for option in OPTIONS},
                "waitlist_order": ["strict", "fill"][n % 2], "case_sensitive": self.chance(0.3),
                "hold_seconds": 20, "offer_seconds": 30}

    def next(self):
        earlier = self.random.choice(self.sent[-self.random.choice([3, 500]):] or [None])
        if earlier and self.chance(0.08):
            request = self.respell(earlier)
        else:
            request = self.fresh(self.weighted(OPS))
            request["id"] = f"{self.latecomer}-{len(self.sent)}"
            if earlier and self.chance(0.04):
                request["id"] = earlier["id"] + self.random.choice(["", "", ".1"])
            elif earlier and earlier["id"].endswith(".1") and self.chance(0.5):
                request["id"] = earlier["id"].removesuffix(".1")
        request |= self.some(0.03, deadline=[self.model.now - 1, self.model.now + 1])
        self.sent.append(request)
        return request

    def respell(self, request):
        again = dict(reversed(request.items()))
        if "user" in again and self.chance(0.3):
            again["user"] = again["user"].upper()
        if again["op"] in ("register", "hold") and self.chance(0.5):
            again = {"quantity": 1, "wait": True} | again
            again["options"] = again.get("options", [])[::-1]
        return again

    def fresh(self, op):
        if op == "all":
            steps = [self.fresh(self.weighted(STEP_OPS)) for _ in range(self.random.randint(1, 4))]
            return {"op": op, "steps": [{name: value for name, value in step.items()
                                         if name != "wait"} for step in steps]}
        usual = self.pools if op in POOL_OPS else self.places * 2 + self.pools
        name = self.random.choice(usual if self.chance(0.95) else [self.latecomer, self.places[0]])
        return {"op": op, "event": name} | getattr(self, op)(self.model.events.get(name))

    def register(self, event):
        fields = self.some(0.6, quantity=[1, 1, 2, 2, 3, 4, 7]) | self.some(0.9, user=USERS)
        fields |= self.some(0.15, wait=[False, False, True], data=DATA)
        fields |= self.some(0.15, min_quantity=range(1, fields.get("quantity", 1) + 1))
        if "user" in fields and self.chance(0.5):
            known = OPTIONS if self.chance(0.95) else OPTIONS + ["extra"]
            fields["options"] = self.random.choices(known, k=self.random.randint(1, 3))
        return fields

    def hold(self, event):
        return self.register(event) | self.some(0.5, seconds=[1, 5, 10, 60])

    def naming(self, event, *likely_states):
        everyone = list(event.registrations.values()) if event else []
        likely = [r for r in everyone if r.state in likely_states]
        candidates = likely if likely and self.chance(0.8) else everyone
        known = candidates and self.chance(0.97)
        return {"registration": self.random.choice(candidates).name if known else "nobody"}

    def confirm(self, event):
        return (self.naming(event, self.random.choice(["held", "held", "expired"]))
                | self.some(0.25, quantity=[1, 2, 3], late=[False, True]))

    def extend(self, event):
        return self.naming(event, "held") | self.some(0.6, seconds=[1, 15, 90])

    def release(self, event):
        return self.naming(event, "held", "waiting")

    def cancel(self, event):
        return (self.naming(event, "confirmed", self.random.choice(["held", "waiting"]))
                | self.some(0.25, keep=[0, 1, 1, 2]))

    def get_registration(self, event):
        return self.naming(event, "waiting")

    def get_event(self, event):
        return {}

    def set_event(self, event):
        if self.chance(0.08):
            return self.some(1, **self.random.choice([
                {"codes": [True, False]}, {"case_sensitive": [True, False]}, {"capacity": [9]}]))
        times = ["never"] * 4 + [self.model.now + seconds for seconds in (-5, 0, 5, 10)]
        fields = self.some(0.2, hold_seconds=[5, 20], offer_seconds=[5, 30], recount=[True, False],
                           waitlist=[True, True, False], waitlist_order=["strict", "fill"])
        fields |= self.some(0 if self.doors_stay_open else 0.2, opens_at=times, closes_at=times,
                            max_per_user=["unlimited", "unlimited", 1, 3, 6])
        if self.chance(0.3):
            fields["options"] = self.some(0.5, extra=[2], **dict.fromkeys(
                OPTIONS, [0, 2, 4, 8, "unlimited"])) or {"crew": 5}
        if event and event.codes:
            return fields | self.some(0.2, codes_expire_at=times)
        return fields | self.some(0.4, capacity=[0, 3, 6, 10, 10, 15, 25, "unlimited"])

    def restock(self, event):
        return self.some(1, quantity=[-30, -2, -1, 1, 2, 5]) | self.some(0.5, producer=["p", "Q"])

    def code(self, event):
        """Mostly a recent code, sometimes one that is not there yet, in either letter case."""
        newest = len(event.pool) if event else 0
        number = max(0, newest - self.random.randint(-2, 14))
        return self.random.choice(["K-{}", "K-{}", "K-{}", "k-{}", " K-{} "]).format(number)

    def add_codes(self, event):
        first = len(event.pool) if event else 0
        new = [f"K-{first + n}" for n in range(self.random.randint(1, 6))]
        return {"codes": new + [self.code(event) for _ in range(self.random.randint(0, 2))]}

    def get_code(self, event):
        return {"code": self.code(event)}

    def redeem(self, event):
        return self.get_code(event) | self.some(0.7, user=USERS)
