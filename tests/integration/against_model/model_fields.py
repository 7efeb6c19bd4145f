"""Random fields for each op. Limits are small and names few, so that they collide."""

from model import LIVE, TAKING, lottery, seats, tickets
from model.archiving import WEEK_S
from model.state import Event

USERS = ["ann", "Ann", " ANN ", "bob", "cy", "dee", "Zo\u00eb", "zoe\u0308", "stra\u00dfe",
         "STRASSE", "o'hara\\", "eve", "flo", "gus"]
OPTIONS = ["crew", "lead", "player"]
PRICE_CLASSES = ["box", "stalls"]
DATA = [{"seat": "A1", "tags": [1, None]}, "it's \"text\"", 0, 2.5, False, {}]
OVERRIDES = [["window"], ["line"], ["line"], ["user_limit"], ["user_limit", "line", "window"],
             ["lone_seats"]]
QUANTITIES = [1, 1, 2, 2, 3, 4, 7]


class Fields:
    """With `doors_stay_open` there are no windows or limits for a user, so more requests wait."""

    def __init__(self, random, model, doors_stay_open):
        self.random, self.model = random, model
        self.door_chance = 0 if doors_stay_open else 0.15

    def of(self, op, name):
        event = self.model.events.get(name) or Event(name, self.model.now)
        return getattr(self, op)(event)

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, probability, **choices):
        """Each field with that probability, and one of its values."""
        return {name: self.random.choice(values) for name, values in choices.items()
                if self.chance(probability)}

    def few(self, choices, most):
        return self.random.choices(choices, k=self.random.randint(1, most))

    def times(self):
        return ["never"] * 5 + [self.model.now + seconds for seconds in (-5, 0, 5, 10)]

    def options(self, event):
        names = self.few(OPTIONS if self.chance(0.95) else OPTIONS + ["extra"], 3)
        if not event.seats:
            return names
        classes = self.few(PRICE_CLASSES, 1 if self.chance(0.9) else 2)
        return self.random.choice([names[:1], classes, classes, names[:1] + classes])

    def price_class(self):
        return self.some(0.5, option=PRICE_CLASSES)

    def picks(self, event):
        """Mostly neighbours, from a free seat on."""
        every, taken = sorted(event.seat_map.values()), seats.owners(event)
        free = [seat for seat in every if seat not in taken]
        if not free or self.chance(0.03):
            return ["A-1", "nowhere"][:self.random.randint(1, 2)]
        start = every.index(self.random.choice(free if self.chance(0.85) else every))
        near = [seat.name for seat in every[start:start + self.random.randint(1, 4)]]
        return self.random.sample(near, len(near) if self.chance(0.7) else (len(near) + 1) // 2)

    def code(self, event):
        """Mostly a recent code, sometimes one that is not there yet, in either letter case."""
        number = max(0, len(event.pool) - self.random.randint(-2, 14))
        free = [code.spelling for code in event.pool.values() if code.state == "free"]
        if free and self.chance(0.4):
            return self.random.choice(free)
        return self.random.choice(["K-{}", "K-{}", "K-{}", "k-{}", " K-{} "]).format(number)

    # Making a registration.

    def register(self, event):
        fields = self.some(0.9, user=USERS) | self.some(0.1, wait=[False, False, True],
                                                        override=OVERRIDES)
        fields |= self.some(0.25, data=DATA)
        fields |= self.some(0.4 if lottery.takes_entries(event) else 0.02, priority=[0, 1, 1000])
        if self.chance(0.25 if event.codes else 0.005):
            fields["code"] = self.code(event)
        elif self.chance(0.3 if event.seats else 0.005):
            return fields | {"seats": self.picks(event)} | self.some(
                0.15, options=[self.options(event)])
        else:
            fields |= self.some(0.6, quantity=QUANTITIES)
            fields |= self.some(0.15, min_quantity=range(1, fields.get("quantity", 1) + 1))
            fields |= self.some(0.3 if event.seats else 0.01, together=[False, False, True])
        return fields | self.some(0.55, options=[self.options(event)])

    def hold(self, event):
        return self.register(event) | self.some(0.5, seconds=[1, 5, 10, 60])

    # Naming a registration.

    def naming(self, event, *likely_states, wishes_too=False):
        everyone = list(event.registrations.values())
        likely = [r for r in everyone if r.state in likely_states or wishes_too and r.turn]
        if not everyone or self.chance(0.03):
            return {"registration": "nobody"}
        r = self.random.choice(likely if likely and self.chance(0.85) else everyone)
        guard = self.some(0.6, state=[[r.state], list(TAKING), ["entered", "waiting"]],
                          user=[r.user or "ann", (r.user or "ann").upper(), "bob"])
        guard |= self.some(0.25, quantity=[r.quantity, r.quantity, 1], redeemed=[0, 0, 1],
                           options=[r.options[::-1], r.options, [], OPTIONS[:1]],
                           data=[{} if r.data is None else r.data, {}, {"other": 1}])
        return {"registration": r.name} | self.some(0.12 if guard else 0, only_if=[guard])

    def or_by_ticket(self, event, fields):
        """Often with a ticket in place of the name: current, revoked, or of an earlier event."""
        known = [(text, claim) for (name, claim), text in self.model.tickets.items()
                 if name == event.name][-8:]
        if not known or self.chance(0.6):
            return fields
        text, claim = self.random.choice(known)
        del fields["registration"]
        return fields | {"ticket": text[::-1] if self.chance(0.1) else tickets.ticket_of(
            self.random.choice([text, text.lower()]), claim)}

    def its(self, event, fields, what):
        """Some of the named registration's codes or seats, or now and then another."""
        r = event.registrations.get(fields["registration"])
        if not r or not getattr(r, what) or self.chance(0.1):
            return [self.code(event)] if what == "codes" else self.picks(event)
        if what == "codes":
            return [code.spelling for code in self.few(r.codes, 3)]
        return list(dict.fromkeys(seat.name for seat in self.few(r.seats, 3)))

    def confirm(self, event):
        if self.chance(0.25):
            sold = [r.name for r in event.having("cancelled") if r.was_sold]
            return (self.naming(event, "cancelled") | self.some(0.7 * bool(sold), registration=sold)
                    | {"revive": True} | self.some(0.2, quantity=[1, 2], override=OVERRIDES))
        return (self.naming(event, self.random.choice(["held", "held", "expired"]))
                | self.some(0.2, quantity=[1, 2, 3], late=[False, True], override=OVERRIDES))

    def extend(self, event):
        return self.naming(event, "held") | self.some(0.6, seconds=[1, 15, 90])

    def release(self, event):
        return self.naming(event, "held", "waiting", "entered")

    def cancel(self, event):
        fields = self.naming(event, "confirmed", self.random.choice(LIVE))
        fields |= self.some(0.6, returned=[True, False])
        fields |= self.some(0.4 if event.codes else 0.01, reuse=[True, True, False])
        for what in "codes", "seats":
            if self.chance(0.3 if getattr(event, what) else 0.005):
                return fields | {what: self.its(event, fields, what)}
        if self.chance(0.2):
            return fields | self.some(1, quantity=[1, 1, 2, 3])
        return fields | self.some(0.25, keep=[0, 1, 1, 2])

    def change(self, event):
        options = [self.options(event)] * 5 + [[]]
        if self.chance(0.3):
            return self.naming(event, "confirmed") | self.some(1, options=options, wait=[True])
        fields = self.naming(event, *LIVE) | self.some(0.12, override=OVERRIDES)
        named = self.some(0.3, quantity=QUANTITIES, options=options, user=USERS)
        named |= self.some(0.4 if "user" in named else 0.12, data=DATA)
        named |= self.some(0.15, new_ticket=[True])
        if self.chance(0.3 if event.codes else 0.005):
            named["replace_codes"] = self.its(event, fields, "codes")
        if self.chance(0.25 if event.seats else 0.005):
            named.pop("quantity", None)
            named["seats"] = self.picks(event)
        elif event.seats:
            fields |= self.some(0.15, together=[False, True])
        if not named.keys() & {"quantity", "seats"}:
            named |= self.some(0.15 if named else 0.5, add=[1, 1, 1, 2, 2, 3, 100])
        return fields | (named or self.some(1, quantity=QUANTITIES))

    def admit(self, event):
        return self.naming(event, "entered", wishes_too=True)

    def get_registration(self, event):
        return self.or_by_ticket(event, self.naming(event, "confirmed", wishes_too=True))

    def redeem(self, event):
        if self.chance(0.8 if event.codes else 0.03):
            return self.get_code(event) | self.some(0.7, user=USERS)
        return (self.or_by_ticket(event, self.naming(event, "confirmed"))
                | self.some(0.6, quantity=[1, 1, 2]))

    def unredeem(self, event):
        used = [code.spelling for code in event.pool.values() if code.state == "redeemed"]
        if self.chance(0.8 if event.codes else 0.03):
            return self.some(1, code=used + [self.code(event)])
        used = [r.name for r in event.registrations.values() if r.redeemed]
        fields = self.naming(event, "confirmed") | self.some(0.7 * bool(used), registration=used)
        return self.or_by_ticket(event, fields) | self.some(0.6, quantity=[1, 1, 2])

    # The event.

    def get_event(self, event):
        return {}

    def option_settings(self, name):
        capacities = [0, 2, 4, 8, "unlimited"]
        if name not in PRICE_CLASSES and self.chance(0.4):
            return self.random.choice(capacities)
        return (self.some(0.05 if name in PRICE_CLASSES else 0.3, capacity=capacities)
                | self.some(0.5, reserved=[0, 1, 2, 4])
                | self.some(0.3, reserved_until=self.times())
                | self.some(self.door_chance * 2, opens_at=self.times(), closes_at=self.times(),
                            max_per_user=["unlimited", 1, 3]))

    def event_guards(self, event):
        return [{name: present + n} for n in (0, 0, 1) for name, present in
                [("last_change", len(event.changes)), ("capacity", event.capacity or 0)]]

    def set_event(self, event):
        if self.chance(0.06):
            return self.some(1, **self.random.choice([
                {name: [True, False]} for name in ("codes", "case_sensitive", "seats",
                                                   "no_lone_seats")] + [{"capacity": [9]}]))
        fields = self.some(0.15, hold_seconds=[5, 20], offer_seconds=[5, 30], recount=[True, False],
                           waitlist=[True, True, True, False], waitlist_order=["strict", "fill"],
                           promote_until=self.times() + ["never"] * 4)
        fields |= self.some(self.door_chance, opens_at=self.times(), closes_at=self.times(),
                            changes_until=self.times(),
                            max_per_user=["unlimited", "unlimited", 1, 3, 6])
        if self.chance(0.3 if lottery.takes_entries(event) else 0.08):
            fields |= self.some(1, entries_until=self.times()[3:], draw=["manual"])
        fields |= self.some(0.6 if event.min_options else 0.04, min_options=[0, 0, 0, 1, 2])
        fields |= self.some(0.1, only_if=self.event_guards(event), create=[True, False])
        names = OPTIONS + ["extra"] + PRICE_CLASSES * event.seats
        if self.chance(0.45):
            fields["options"] = {name: self.option_settings(name) for name in self.few(names, 3)}
        elif self.chance(0.2):
            fields["remove_options"] = self.few(names + ["extra"], 2)
        if event.codes:
            return fields | self.some(0.15, codes_expire_at=self.times())
        if event.seats:
            return fields | self.some(0.2, no_lone_seats=[True, False])
        return fields | self.some(0.4, capacity=[0, 3, 6, 10, 10, 15, 25, "unlimited"])

    def restock(self, event):
        fields = self.some(0.3, producer=["p", "Q"], only_free=[True, True, False],
                           create=[True, False])
        fields |= self.some(0.4, skip_unchanged=[True, True, False])
        fields |= self.some(0.2, only_if=self.event_guards(event))
        if self.chance(0.2):
            return fields | self.some(1, on_hand=[0, 1, 4, 9])
        if self.chance(0.4 if event.incoming else 0.05):
            return fields | self.some(1, arrived=[1, 2, event.incoming or 1])
        if self.chance(0.3):
            recorded = max(0, (event.capacity or 0) - event.redeemed() - event.incoming)
            return (fields | self.some(1, on_shelf=[0, 4, 9, recorded, recorded])
                    | self.some(0.3, was_on_shelf=[-1, 0, recorded, recorded + 2]))
        amount = self.random.choice(["quantity", "quantity", "incoming"])
        return (fields | self.some(1, **{amount: [-30, -4, -2, -1, 1, 2, 5]})
                | self.some(0.4, options=[self.options(event)]))

    def draw(self, event):
        return self.some(1, seed=["heads", "tails", "\u00e9 42"])

    def erase(self, event):
        return self.some(1, user=USERS) | self.some(0.6, **{
            self.random.choice(["cancel", "withdraw"]): [True, True, False]})

    def archive(self, event):
        ages = [WEEK_S + seconds for seconds in (-1, 0, 0, 0, 10, 40)]
        return (self.some(1, before=[self.model.now - age for age in ages])
                | self.some(0.6, sales=[True, True, False]))

    def cancel_event(self, event):
        return {}

    def delete_event(self, event):
        return self.some(0.7, force=[True, True, False])

    # Codes and seats.

    def add_codes(self, event):
        new = [f"K-{len(event.pool) + n}" for n in range(self.random.randint(1, 7))]
        return {"codes": new + [self.code(event) for _ in range(self.random.randint(0, 2))]} | (
            self.some(0.35, expires_at=[self.model.now + seconds for seconds in (0, 3, 10, 40)]))

    def void_codes(self, event):
        return {"codes": [self.code(event) for _ in range(self.random.randint(1, 4))]}

    def get_code(self, event):
        return {"code": self.code(event)}

    def add_seats(self, event):
        first = self.random.randint(0, 60)
        span = {"from": first, "to": max(0, first + self.random.randint(-6, 8))}
        labels = {"labels": self.random.sample("uvwxyz", self.random.randint(1, 5))}
        if event.runs and self.chance(0.5):
            return self.continuation(event, labels)
        return (self.some(1, row="ABXY") | self.random.choice([span, labels]) | self.price_class()
                | self.some(0.1, option=["extra", "crew"]))

    def continuation(self, event, labels):
        """Mostly after a run's last seat, and often with the labels of the holes behind that."""
        run = self.random.choice(event.runs)
        there = [seat for seat in run if seats.is_there(event, seat)] or run
        last = there[-1] if self.chance(0.9) else there[0]
        holes = [seat.name.removeprefix(f"{seat.row}-") for seat in run[last.position + 1:]]
        if holes and self.chance(0.7):
            labels = {"labels": holes[self.random.randint(0, 1):] + labels["labels"][:1]}
        return {"after": last.name} | labels | self.some(0.1, row="AB", option=PRICE_CLASSES)

    def remove_seats(self, event):
        if event.runs and self.chance(0.6):
            run = self.random.choice(event.runs)
            return {"seats": list({seat.name: 0 for seat in run[self.random.choice([0, -1, -2]):]})}
        return {"seats": self.picks(event)}

    def block_seats(self, event):
        blocked = [seat.name for seat in event.seat_map.values() if seat.blocked]
        if blocked and self.chance(0.5):
            return {"seats": list(dict.fromkeys(self.few(blocked, 3))), "blocked": False}
        return {"seats": self.picks(event)} | self.some(0.3, blocked=[True, False])
