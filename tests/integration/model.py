"""The protocol, one request at a time, written for obviousness and sharing nothing with the daemon.

It keeps no tallies and counts everything afresh. It takes only well-formed requests whose times
are Unix seconds, and its replies have `"message": True` in place of a text.
"""

import pickle
import unicodedata
from dataclasses import dataclass, field
from math import inf

from harness import timestamp

LIVE = ("confirmed", "held", "waiting")
WHOLE = None  # Stands for the event itself among the names of its options.
CONSTANT_DEFAULTS = {"wait": True, "late": True, "keep": 0, "options": []}
SETTINGS = {
    "capacity": None, "max_per_user": None, "opens_at": None, "closes_at": None,
    "hold_seconds": 600, "waitlist": False, "waitlist_order": "strict", "offer_seconds": 86400,
    "codes": False, "codes_expire_at": None, "case_sensitive": False, "recount": False,
}


class Refusal(Exception):
    def __init__(self, status, **fields):
        self.reply = fields | {"status": status, "message": True}


def refuse_if(condition, status, **fields):
    if condition:
        raise Refusal(status, **fields)


def stated(**fields):
    return {name: value for name, value in fields.items() if value not in (None, [])}


def limit(value):
    return None if value in ("unlimited", "never") else value


@dataclass
class Registration:
    name: str
    user: str
    key: str
    quantity: int
    options: list
    data: object
    is_hold: bool
    state: str = "waiting"
    expires: int = None
    codes: list = field(default_factory=list)


@dataclass
class Code:
    spelling: str
    state: str = "free"
    registration: str = None


class Event:
    def __init__(self, name, now):
        vars(self).update(SETTINGS)
        self.name, self.now = name, now
        self.options, self.registrations, self.pool = {}, {}, {}
        self.set_aside, self.notices, self.supply = {}, [], []

    def key(self, text):
        if text is None or self.case_sensitive:
            return text and text.strip()
        return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text.strip()).casefold())

    def reached(self, time):
        return time is not None and self.now >= time

    # Counting.

    def having(self, *states):
        return [r for r in self.registrations.values() if r.state in states]

    def places(self, scope, *states):
        return sum(r.quantity for r in self.having(*states) if scope in (WHOLE, *r.options))

    def size(self, scope):
        if scope is WHOLE and self.codes:
            return sum(code.state != "void" for code in self.pool.values())
        size = self.capacity if scope is WHOLE else self.options[scope]
        return inf if size is None else size

    def free(self, scope):
        return max(0, self.size(scope) - self.places(scope, "confirmed", "held"))

    def room(self, scope):
        return max(0, self.free(scope) - self.set_aside.get(scope, 0))

    def allowance(self, key):
        if key is None or self.max_per_user is None:
            return inf
        return self.max_per_user - sum(r.quantity for r in self.having(*LIVE) if r.key == key)

    # Replies.

    def available(self, scope=WHOLE):
        return None if self.size(scope) == inf else self.free(scope)

    def tallies(self, scope):
        return {"capacity": None if self.size(scope) == inf else self.size(scope),
                "confirmed": self.places(scope, "confirmed"), "held": self.places(scope, "held"),
                "available": self.available(scope)}

    def describe(self):
        settings = {name: getattr(self, name) for name in SETTINGS}
        times = {name: timestamp(value * 1000) for name, value in settings.items()
                 if name.endswith("_at") and value is not None}
        return settings | times | self.tallies(WHOLE) | {
            "status": "ok", "waiting": len(self.having("waiting")),
            "options": {name: self.tallies(name) for name in self.options}}

    def facts(self, r):
        return {"available": self.available()} | stated(
            registration=r.name, user=r.user, quantity=r.quantity, options=r.options, data=r.data,
            expires_at=timestamp(r.expires * 1000) if r.state == "held" else None)

    def describe_registration(self, r):
        return self.facts(r) | stated(
            status=r.state, codes=[code.spelling for code in r.codes],
            position=self.having("waiting").index(r) + 1 if r.state == "waiting" else None)

    def describe_code(self, code):
        lapsed = code.state in ("free", "issued") and self.reached(self.codes_expire_at)
        return stated(status="expired" if lapsed else code.state, code=code.spelling,
                      registration=code.registration)

    def report(self, request):
        """How things stand now for a request that succeeded."""
        if "code" in request:
            return self.describe_code(self.find_code(request))
        if "registration" in request or request["op"] in ("register", "hold"):
            name = request.get("registration", request["id"])
            refuse_if(name not in self.registrations, "unknown_registration")
            return self.describe_registration(self.registrations[name])
        return self.describe()

    # What happens unasked.

    def notify(self, kind, r):
        self.notices.append(self.describe_registration(r) | {
            "event": self.name, "type": kind, "at": timestamp(self.now * 1000)})

    def pass_time(self, now):
        self.now = now
        for r in sorted(self.having("held"), key=lambda r: r.expires):
            if self.reached(r.expires):
                r.state = "expired"
                self.notify("expired", r)
        self.serve_waitlist()

    def serve_waitlist(self):
        room = {scope: self.free(scope) for scope in (WHOLE, *self.options)}
        size = {scope: self.size(scope) for scope in room}
        self.set_aside, blocked = {}, []
        for r in self.having("waiting"):
            scopes = [WHOLE, *r.options]
            if all(room[scope] >= r.quantity for scope in scopes):
                self.grant(r, self.offer_seconds)
                self.notify("promoted", r)
                room |= {scope: room[scope] - r.quantity for scope in scopes}
            elif (self.waitlist_order == "strict" and r.options not in blocked
                  and all(size[scope] >= r.quantity for scope in scopes)):
                blocked.append(r.options)
                options_had_room = all(room[option] >= r.quantity for option in r.options)
                for scope in scopes if options_had_room else r.options:
                    share = min(r.quantity, room[scope])
                    room[scope] -= share
                    self.set_aside[scope] = self.set_aside.get(scope, 0) + share

    def grant(self, r, seconds):
        if r.is_hold:
            r.state, r.expires = "held", self.now + seconds
        else:
            self.sell(r)

    def sell(self, r):
        r.state = "confirmed"
        r.codes = r.codes or [c for c in self.pool.values() if c.state == "free"][:r.quantity]
        for code in r.codes:
            code.state, code.registration = "issued", r.name

    # The ops. Each raises a Refusal before it changes anything, and returns any extra fields.

    def op_set_event(self, request, is_new=False):
        for name in "codes", "case_sensitive":
            if is_new:
                setattr(self, name, request.get(name, False))
            refuse_if(name in request and request[name] != getattr(self, name), "invalid",
                      field=name)
        refuse_if(self.codes if "capacity" in request else is_new and not self.codes, "invalid",
                  field="capacity")
        refuse_if(limit(request.get("codes_expire_at")) and not self.codes, "invalid",
                  field="codes_expire_at")
        vars(self).update({name: limit(request[name]) for name in SETTINGS if name in request})
        self.options |= {name: limit(size) for name, size in request.get("options", {}).items()}

    def op_restock(self, request, is_new=False):
        capacity = 0 if is_new else self.capacity
        refuse_if(capacity is None, "invalid", field="event")
        refuse_if(not 0 <= capacity + request["quantity"] <= 10**12, "invalid", field="quantity")
        self.capacity = capacity + request["quantity"]
        self.supply.append((request.get("producer"), request["quantity"]))

    def op_register(self, request, code=None):
        most = request.get("quantity", 1)
        least = request.get("min_quantity", most)
        options, key = sorted(set(request.get("options", []))), self.key(request.get("user"))
        refuse_if(set(options) - set(self.options), "invalid", field="options")
        refuse_if(key is None and self.max_per_user, "invalid", field="user")
        refuse_if(self.opens_at and not self.reached(self.opens_at), "not_open")
        refuse_if(self.reached(self.closes_at) or self.reached(self.codes_expire_at), "closed")
        refuse_if(self.allowance(key) < least, "user_limit", **stated(
            registrations=[r.name for r in self.having(*LIVE) if r.key == key][:10]))
        short = [scope for scope in (WHOLE, *options) if self.room(scope) < least]
        if short and not (self.waitlist and request.get("wait", True) and least == most):
            raise Refusal("full", available=self.available(), **stated(option=short[0]))

        r = Registration(request["id"], key and request["user"].strip(), key, most, options,
                         request.get("data"), request["op"] == "hold", codes=[code] if code else [])
        if not short:
            r.quantity = min(most, self.allowance(key), *map(self.room, (WHOLE, *options)))
            self.grant(r, request.get("seconds", self.hold_seconds))
        self.registrations[r.name] = r

    op_hold = op_register

    def find(self, request, *states):
        r = self.registrations.get(request["registration"])
        refuse_if(r is None, "unknown_registration")
        refuse_if(states and r.state not in states, "wrong_state", state=r.state, **self.facts(r))
        return r

    def op_confirm(self, request):
        r = self.find(request, "held", "confirmed", "expired")
        quantity = request.get("quantity", r.quantity)
        if r.state == "confirmed":
            refuse_if(quantity != r.quantity, "wrong_state", state=r.state, **self.facts(r))
            return
        refuse_if(quantity > r.quantity, "too_many", **self.facts(r))
        if r.state == "expired":
            fits = min(self.allowance(r.key), *map(self.room, (WHOLE, *r.options))) >= quantity
            refuse_if(not (fits and request.get("late", True)), "expired", **self.facts(r))
        r.quantity = quantity
        self.sell(r)

    def op_extend(self, request):
        r = self.find(request, "held", "expired")
        refuse_if(r.state == "expired", "expired", **self.facts(r))
        r.expires = max(r.expires, self.now + request.get("seconds", self.hold_seconds))

    def op_release(self, request):
        self.find(request, "held", "waiting", "expired", "cancelled").state = "cancelled"

    def op_cancel(self, request):
        r, keep = self.find(request), request.get("keep", 0)
        for code in r.codes[keep:]:
            code.state = "void"
        del r.codes[keep:]
        if keep == 0:
            r.state = "cancelled"
        elif r.state != "cancelled":
            r.quantity = min(r.quantity, keep)

    def op_add_codes(self, request):
        refuse_if(not self.codes, "invalid", field="event")
        before, spellings = len(self.pool), [text.strip() for text in request["codes"]]
        respelled = sum(self.pool.setdefault(self.key(text), Code(text)).spelling != text
                        for text in spellings)
        added = len(self.pool) - before
        return stated(added=added, duplicates=len(spellings) - added,
                      case_duplicates=respelled or None)

    def find_code(self, request):
        refuse_if(self.key(request["code"]) not in self.pool, "unknown_code")
        return self.pool[self.key(request["code"])]

    def op_redeem(self, request):
        code = self.find_code(request)
        reply = self.describe_code(code)
        status = reply.pop("status")
        refuse_if(status == "redeemed", "already_redeemed", **reply)
        refuse_if(status in ("void", "expired"), status, **reply)
        if status == "free":
            self.op_register(request | {"wait": False}, code)
        code.state = "redeemed"


@dataclass
class Record:
    meaning: object
    refusal: dict = None
    extras: dict = None


class Model:
    def __init__(self, now):
        self.now, self.events, self.records = now, {}, {}

    def pass_time(self, seconds):
        self.now += seconds
        for event in self.events.values():
            event.pass_time(self.now)

    def decide(self, request):
        try:
            reply = self.decide_once(request)
        except Refusal as refusal:
            reply = refusal.reply
        return stated(id=request["id"], event=request.get("event")) | reply

    def decide_once(self, request):
        steps = [step | {"id": f"{request['id']}.{n}", "wait": False}
                 for n, step in enumerate(request.get("steps", []), 1)]
        is_late = request.get("deadline", inf) < self.now
        for n, step in enumerate(steps, 1):
            refuse_if(step["event"] not in self.events, "unknown_event", step=n,
                      event=step["event"])
        names = {step["event"] for step in steps or [request]}
        is_new = not names <= set(self.events)
        refuse_if(is_new and request["op"] not in ("set_event", "restock"), "unknown_event")
        if request["op"].startswith("get_"):
            refuse_if(is_late, "too_late")
            return self.report(request, steps)

        if record := self.recall(request, names, steps):
            return (record.refusal or self.report(request, steps) | record.extras) | {
                "replayed": True}
        try:
            refuse_if(is_late, "too_late")
            extras = self.run_steps(names, steps) if steps else self.run(request, is_new)
        except Refusal as refusal:
            if refusal.reply["status"] != "invalid" and not is_new:
                self.remember(request, names, refusal=refusal.reply)
            raise
        reply = ({"status": "ok"} if steps else self.report(request, steps)) | extras
        self.remember(request, names, extras={} if steps else extras)
        for name in names:
            self.events[name].serve_waitlist()
        return reply

    def run(self, request, is_new=False):
        name = request["event"]
        event = Event(name, self.now) if is_new else self.events[name]
        op = getattr(event, "op_" + request["op"])
        extras = op(request, is_new=True) if is_new else op(request)
        self.events[name] = event
        return extras or {}

    def run_steps(self, names, steps):
        before, replies = pickle.dumps({name: self.events[name] for name in names}), []
        for n, step in enumerate(steps, 1):
            try:
                self.run(step)
            except Refusal as refusal:
                self.events |= pickle.loads(before)
                refusal.reply |= {"step": n, "event": step["event"]}
                raise
            replies.append(self.report_step(step))
        return {"steps": replies}

    def report_step(self, step):
        return self.events[step["event"]].report(step) | {"event": step["event"]}

    def report(self, request, steps):
        if steps:
            return {"status": "ok", "steps": [self.report_step(step) for step in steps]}
        return self.events[request["event"]].report(request)

    def recall(self, request, names, steps):
        records = [self.records[name, request["id"]] for name in names
                   if (name, request["id"]) in self.records]
        if records:
            refuse_if(any(r.meaning != self.meaning(request) for r in records), "id_conflict")
            return records[0]
        refuse_if(any(self.is_taken(name, request["id"]) for name in names), "id_conflict")
        for n, step in enumerate(steps, 1):
            if step["op"] in ("register", "hold", "redeem"):
                refuse_if(self.is_taken(step["event"], step["id"]), "id_conflict", step=n,
                          event=step["event"])

    def is_taken(self, name, id):
        return name in self.events and ((name, id) in self.records
                                        or id in self.events[name].registrations)

    def remember(self, request, names, **outcome):
        for name in names:
            self.records[name, request["id"]] = Record(self.meaning(request), **outcome)

    def meaning(self, request):
        if request["op"] == "all":
            return [self.meaning(step) for step in request["steps"]]
        key, meaning = self.events[request["event"]].key, dict(request)
        defaults = dict(CONSTANT_DEFAULTS)
        if request["op"] in ("register", "hold"):
            defaults |= {"quantity": 1, "min_quantity": request.get("quantity", 1)}
            meaning["options"] = sorted(set(request.get("options", [])))
        meaning |= {name: key(request[name]) for name in ("user", "code") if name in request}
        if request["op"] == "add_codes":
            meaning["codes"] = [key(code) for code in request["codes"]]
        return {name: value for name, value in meaning.items()
                if name not in ("id", "deadline") and defaults.get(name) != value}
