"""A seeded mix of every changing op, on limits so tight that a slip changes some answer.

It comes in scenes, each with events of its own. Only the `flash` event depends on the clock, and
it ends the same way however slowly it is decided. Only the `doomed` one is cancelled and deleted.
No request can be `invalid`, because that is not remembered, and so a crash could change it.
"""

import random

from harness import unique

A_MONTH_S = 30 * 24 * 3600
PAST, PRESENT, FUTURE = 900_000_000, 1_000_000_000, 4_000_000_000
FLASH_PLACES = 2
ROLES = {"crew": {"capacity": 9, "reserved": 2}, "player": {"capacity": 5}}
RUN_SEATS = 7
GUARDS = [{"state": ["confirmed"]}, {"quantity": 1}, {"redeemed": 0}, {"options": []}]
# Of a scene's requests, every so many is the next of those that it makes only once.
ONE_OFF_EVERY = 20


def is_flash(event):
    return event.startswith("flash")


def is_doomed(event):
    return event.startswith("doomed")


def is_goods(event):
    """Its stock goes missing and its sales are revived, so only the model can audit it."""
    return event.startswith("goods")


class Scene:
    """`opening` creates the events. `burst` gives the requests that follow."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = unique("scene")
        (self.roles, self.door, self.keys, self.stock, self.shelf, self.hall, self.raffle,
         self.depot, self.goods, self.doomed, self.flash) = (f"{kind}-{self.name}" for kind in (
             "roles", "door", "keys", "stock", "shelf", "hall", "raffle", "depot", "goods",
             "doomed", "flash"))
        self.sent = []
        self.code_count = self.row_count = self.made_count = 0
        lasting = {"op": "set_event", "hold_seconds": A_MONTH_S, "offer_seconds": A_MONTH_S}
        doomed = lasting | {"event": self.doomed, "capacity": 4}
        self.opening = [self.named(request) for request in (
            lasting | {"event": self.roles, "capacity": 12, "options": ROLES | {"spare": {}},
                       "max_per_user": 3, "waitlist": True},
            lasting | {"event": self.door, "capacity": 20},
            lasting | {"event": self.keys, "codes": True, "max_per_user": 2},
            lasting | {"event": self.stock, "capacity": 0, "waitlist": True},
            lasting | {"event": self.shelf, "capacity": 2},
            lasting | {"event": self.depot, "capacity": 0},
            lasting | {"event": self.goods, "capacity": 6},
            lasting | {"event": self.hall, "seats": True, "waitlist": True, "no_lone_seats": True},
            lasting | {"event": self.raffle, "capacity": 3, "entries_until": FUTURE,
                       "draw": "manual"},
            doomed | {"waitlist": True},
            {"op": "set_event", "event": self.flash, "capacity": FLASH_PLACES, "waitlist": True},
            self.add_codes(), self.add_seats(), self.add_seats() | {"option": "box"},
            {"op": "set_event", "event": self.hall, "options": {"box": {"max_per_user": 3}}})]
        self.one_offs = [
            [{"op": "erase", "event": self.doomed, "user": self.user(), "cancel": True}],
            [{"op": "set_event", "event": self.roles, "remove_options": ["spare"]},
             *self.rebuild_row()],
            [{"op": "set_event", "event": self.raffle, "entries_until": PAST},
             {"op": "cancel_event", "event": self.doomed}],
            [{"op": "draw", "event": self.raffle, "seed": f"seed-{seed}"}],
            [{"op": "delete_event", "event": self.doomed}, doomed],
            [{"op": "set_event", "event": self.hall, "promote_until": PAST}]]

    def named(self, request):
        self.sent.append(request | {"id": f"{self.name}-{len(self.sent)}"})
        return self.sent[-1]

    def rebuild_row(self):
        """Nobody gets a seat of the class `house`, so these never depend on what came before."""
        hall = {"event": self.hall}
        return [hall | {"op": "add_seats", "row": "H", "from": 1, "to": 3, "option": "house"},
                hall | {"op": "remove_seats", "seats": ["H-1", "H-3"]},
                hall | {"op": "add_seats", "after": "H-2", "labels": ["3", "4"]},
                hall | {"op": "add_seats", "row": "H", "labels": ["1"]}]

    def flash_sale(self):
        """Holds that run out, as many waiters who then get their places, and one who does not."""
        hold = {"op": "hold", "event": self.flash, "seconds": 1, "wait": False}
        register = {"op": "register", "event": self.flash}
        return [self.named(request)
                for request in [hold] * FLASH_PLACES + [register] * (FLASH_PLACES + 1)]

    def burst(self, count):
        weights = {self.take: 18, self.follow_up: 8, self.change: 6, self.restock: 2,
                   self.add_codes: 1, self.void_codes: 0.3, self.redeem: 1, self.add_seats: 0.2,
                   self.block_seats: 0.5, self.erase: 0.5, self.archive: 0.3,
                   self.cart: 4, self.choice: 4, self.trade_goods: 10, self.dry_run: 2,
                   self.repeat: 3}
        requests = []
        for make in self.random.choices(list(weights), weights.values(), k=count):
            self.made_count += 1
            is_one_off = self.one_offs and self.made_count % ONE_OFF_EVERY == 0
            requests += [request if "id" in request else self.named(request)
                         for request in (self.one_offs.pop(0) if is_one_off else [make()])]
        return requests

    def maybe(self, *choices):
        return self.random.choice([{}] * 2 * len(choices) + list(choices))

    def user(self):
        return f"user-{self.random.randrange(9)}"

    def code(self):
        return f"key-{self.random.randrange(self.code_count)}"

    def picks(self):
        first = self.random.randint(1, RUN_SEATS - 1)
        return [f"1-{first}", f"1-{first + 1}"]

    def options(self, event):
        names = {self.roles: list(ROLES), self.hall: ["box"]}.get(event, [])
        return self.random.sample(names, self.random.randint(0, len(names)))

    def take(self, *events):
        choose = self.random.choice
        event = choose(events or [self.roles, self.roles, self.door, self.keys, self.stock,
                                  self.shelf, self.hall, self.hall, self.raffle, self.doomed])
        # A stock take would leave a hold over the capacity.
        op = "register" if event == self.shelf else choose(["register", "hold"])
        particulars = {
            self.keys: [{"code": self.code(), "quantity": 1}],
            self.hall: [{"seats": self.picks(), "quantity": 2, "options": []}
                        | self.maybe({"override": ["lone_seats"]}), {"together": False}],
            self.raffle: [{"priority": 5}], self.stock: [{"override": ["line"]}]}
        return {"op": op, "event": event, "user": self.user(), "quantity": choose([1, 1, 2, 3]),
                "options": self.options(event)} | self.maybe(*particulars.get(event, [{"data": 7}]))

    def about_a_taker(self, *left_out):
        # Nothing at the door is given back, so places oversold there stay in sight.
        takers = [request for request in self.sent if request["op"] in ("register", "hold")
                  and "dry_run" not in request
                  and request["event"] not in (self.door, self.goods, self.flash, *left_out)]
        taker = self.random.choice(takers or [{"event": self.roles, "id": "nobody"}])
        return {"event": taker["event"], "registration": taker["id"]} | self.random.choice(
            [{}] * 15 + [{"only_if": guard} for guard in GUARDS])

    def follow_up(self):
        request = self.about_a_taker() | {"op": self.random.choice(
            ["confirm", "confirm", "cancel", "cancel", "cancel", "release", "admit", "redeem",
             "redeem", "unredeem", "extend"])}
        if request["op"] == "extend":
            return request | {"seconds": 1}
        if request["op"] != "cancel":
            return request
        in_pool = [{"reuse": True}, {"codes": [self.code()]}] * (request["event"] == self.keys)
        return request | self.maybe({"keep": 1}, {"quantity": 1}, *in_pool)

    def change(self):
        request = self.about_a_taker() | {"op": "change"}
        choices = [{"quantity": self.random.randint(1, 3)}, {"add": 1}, {"new_ticket": True},
                   {"user": self.user(), "data": self.random.choice([{}, 8])}]
        if request["event"] == self.roles:
            choices += [{"options": self.options(self.roles), "wait": True}] * 3
        elif request["event"] == self.hall:
            choices += [{"options": self.options(self.hall), "wait": True}, {"seats": self.picks()}]
        elif request["event"] == self.keys:
            choices += [{"replace_codes": [self.code()]}]
        return request | self.random.choice(choices)

    def restock(self):
        count = self.random.randint(1, 4)
        return {"op": "restock"} | self.random.choice([
            {"event": self.stock, "quantity": count}, {"event": self.shelf, "on_hand": count},
            {"event": self.stock, "quantity": count, "only_if": {"last_change": count}},
            # Nothing is sold there, so no count can leave a sale over the capacity.
            {"event": self.depot, "on_shelf": count % 2, "skip_unchanged": True}])

    def add_codes(self):
        self.code_count += 3
        return {"op": "add_codes", "event": self.keys,
                "codes": [f"key-{n}" for n in range(self.code_count - 3, self.code_count)]
                } | self.maybe({"expires_at": FUTURE})

    def void_codes(self):
        return {"op": "void_codes", "event": self.keys, "codes": [self.code(), self.code()]}

    def redeem(self):
        return {"event": self.keys, "code": self.code()} | self.random.choice(
            [{"op": "redeem", "user": "flyer"}] * 2 + [{"op": "unredeem"}])

    def add_seats(self):
        self.row_count += 1
        return {"op": "add_seats", "event": self.hall, "row": str(self.row_count), "from": 1,
                "to": RUN_SEATS}

    def block_seats(self):
        return {"op": "block_seats", "event": self.hall, "seats": self.picks(),
                "blocked": self.random.random() < 0.5}

    def erase(self):
        return {"op": "erase", "event": self.roles, "user": self.user()} | self.maybe(
            {"withdraw": False})

    def archive(self):
        """Nothing in a scene is old enough to go. An Attic has what is."""
        return {"op": "archive", "event": self.stock, "before": PAST} | self.maybe({"sales": True})

    def cart(self):
        events = self.roles, self.door, self.keys, self.stock, self.hall
        transfer = [{"op": "restock", "event": self.shelf, "quantity": -1, "only_free": True},
                    {"op": "restock", "event": self.stock, "quantity": 1}]
        guard = self.about_a_taker(self.doomed) | {"op": "get_registration"}
        house_seats = {"event": self.hall, "seats": self.picks()}
        guest = [house_seats | {"op": "block_seats", "blocked": False},
                 house_seats | {"op": "register", "user": self.user()}]
        parcel = self.about_a_taker(self.doomed) | {"quantity": 1}
        sent_back = [parcel | {"op": op} for op in ("redeem", "unredeem", "cancel")]
        coupon = [self.take(*events), self.redeem()]
        steps = self.random.choice([[self.take(*events), self.take(*events)]] * 3
                                   + [transfer, guest, [guard, self.take(*events)], sent_back,
                                      coupon])
        return {"op": "all", "steps": steps}

    def split(self):
        events = self.random.sample([self.roles, self.door, self.keys, self.stock, self.hall], 3)
        steps = [{field: value for field, value in self.take(event).items()
                  if field not in ("quantity", "code", "seats")} for event in events]
        return {"op": "any", "quantity": self.random.randint(1, 5), "steps": steps}

    def choice(self):
        first_that_fits = {"op": "any", "steps": [self.take(self.roles, self.hall),
                                                  self.take(self.keys, self.stock, self.door)]}
        lines = {"op": "all", "steps": [self.split(), first_that_fits]}
        return self.random.choice([first_that_fits, self.split(), lines,
                                   {"op": "any", "steps": [self.cart(), lines]}])

    def trade_goods(self):
        """Sales, shipments and returns, while goods go missing and more are on their way."""
        goods, count = {"event": self.goods}, self.random.randint(1, 3)
        sales = [request["id"] for request in self.sent if request["op"] in ("register", "hold")
                 and request["event"] == self.goods and "dry_run" not in request]
        if len(sales) < 2 or self.random.random() < 0.15:
            return self.take(self.goods)
        if self.random.random() < 0.25:
            return goods | {"op": "restock"} | self.random.choice(
                [{"on_shelf": 0}, {"on_shelf": count}, {"on_shelf": count, "was_on_shelf": 0},
                 {"incoming": count}, {"arrived": 1}])
        return goods | {"registration": self.random.choice(sales[-3:])} | self.random.choice(
            [{"op": "confirm"}, {"op": "confirm", "revive": True}, {"op": "redeem"},
             {"op": "redeem", "quantity": 1}, {"op": "cancel"}, {"op": "cancel", "returned": True},
             {"op": "cancel", "quantity": 1, "returned": False}])

    def dry_run(self):
        request = self.random.choice([self.take, self.follow_up, self.change, self.trade_goods])()
        return request | {"dry_run": True}

    def repeat(self):
        return self.random.choice(self.sent)
