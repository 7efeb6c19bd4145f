"""From a request to its reply: events, remembered ids, and which op to run."""

import pickle
from dataclasses import dataclass
from math import inf

from . import (archiving, change, codes, endings, lottery, orders, registrations, seats, settings,
               steps, stock, taking, tickets)
from .fields import code_fields, event_fields, registration_fields
from .meaning import meaning
from .order_state import note_refunds
from .replies import Refusal, refuse_if, stated
from .state import Event
from .waitlist import settle


def redeem(event, request):
    return (taking.redeem_code if "code" in request else registrations.check_in)(event, request)


def unredeem(event, request):
    return (codes.unredeem if "code" in request else registrations.undo_check_in)(event, request)


OPS = {"hold": taking.register} | {op.__name__: op for op in (
    settings.set_event, stock.restock, taking.register, redeem, unredeem, change.change,
    registrations.get_registration,
    registrations.confirm, registrations.extend, registrations.release, registrations.cancel,
    registrations.admit, codes.add_codes, codes.void_codes, seats.add_seats, seats.block_seats,
    lottery.draw, seats.remove_seats,
    endings.cancel_event, endings.delete_event, endings.erase, archiving.archive)}


@dataclass
class Record:
    meaning: object
    refusal: dict = None
    extras: dict = None  # For a request with steps, its whole reply.
    transfers: dict = None  # By leaf: how often its registration had been passed on.
    names: list = None  # Of the events that have this record.
    made: set = None  # The event and the name of each registration that it made, until archived.
    names_others: bool = False  # Then it lasts for at least a week, which no run does.


def can_register(request):
    return request["op"] in ("register", "hold") or request["op"] == "redeem" and "code" in request


def can_create(request):
    return request["op"] in ("set_event", "restock") and request.get("create", True)


def registration_of(event, leaf):
    """The one that it names or made, if that exists."""
    return event.registrations.get(leaf["id"]) if can_register(leaf) else tickets.named(event, leaf)


def report(event, request):
    """How things stand now for a request that succeeded."""
    op = request["op"]
    if op in ("erase", "delete_event", "archive"):
        return {"status": "ok"}
    if op in ("get_code", "redeem", "unredeem") and "code" in request:
        return code_fields(event, codes.find_code(event, request["code"]))
    if op in ("register", "hold") or request.keys() & {"registration", "ticket"}:
        r = registration_of(event, request)
        if not r:
            return Refusal("unknown_registration").reply
        if op == "get_registration" and r.state == "confirmed" and not tickets.is_void(request, r):
            return registration_fields(event, r) | {"ticket": tickets.Shown(r)}
        is_checked_in = op == "redeem" and r.state == "confirmed"
        return registration_fields(event, r) | ({"status": "redeemed"} if is_checked_in else {})
    return event_fields(event)


def without_secrets(reply):
    shown = {name: value for name, value in reply.items()
             if name != "ticket" and not (name == "codes" and isinstance(value, list))}
    if "steps" in reply:
        shown["steps"] = [without_secrets(step) for step in reply["steps"]]
    if "lines" in reply:
        shown["lines"] = {name: line | {"parts": list(map(without_secrets, line["parts"]))}
                          for name, line in reply["lines"].items()}
    return shown


class Model:
    def __init__(self, now):
        self.now, self.events, self.records = now, {}, {}
        self.deleted = []
        self.orders, self.order_records = {}, {}
        self.tickets = {}  # See tickets.learn().
        self.old_ids = {}  # By event and id. True for the delete_event's own.
        # Of archived carts that named a deleted event. Whether the daemon still remembers one
        # depends on how far it has got with clearing that event away.
        self.unsure_ids = set()

    def pass_time(self, seconds):
        self.now += seconds
        for event in self.events.values():
            event.now = self.now
            settle(event)

    def history(self, name):
        """Each event that has had the name, oldest first."""
        return [event for event in (*self.deleted, *self.events.values()) if event.name == name]

    def names(self):
        return {event.name for event in self.deleted} | set(self.events)

    def decide(self, request):
        try:
            reply = self.dry_run(request) if request.get("dry_run") else self.decide_once(request)
        except Refusal as refusal:
            reply = refusal.reply
        return stated(id=request["id"], event=request.get("event"),
                      order=request.get("order")) | reply

    def dry_run(self, request):
        names = (orders.events_of(self, request) if "order" in request
                 else {leaf["event"] for leaf in steps.leaves(request)})
        events = {name: self.events[name] for name in names & self.events.keys()}
        copy = Model(self.now)
        vars(copy).update(vars(self), records=dict(self.records), orders=dict(self.orders),
                          order_records=dict(self.order_records),
                          events=pickle.loads(pickle.dumps(events)))
        reply = copy.decide_once(request)
        if "message" in reply:
            return reply
        return without_secrets(reply) | {"status": "possible", "state": reply["status"]}

    def decide_once(self, request):
        if "order" in request:
            return orders.decide(self, request)
        if request["op"] in ("archive", "delete_event"):
            note_refunds(self)
        named = steps.with_names(request)
        is_late = request.get("deadline", inf) < self.now
        names = list(dict.fromkeys(leaf["event"] for leaf in steps.leaves(request)))
        if request["op"].startswith("get_"):
            refuse_if(request["event"] not in self.events, "unknown_event")
            refuse_if(is_late, "too_late")
            if request["op"] == "get_registration":
                self.run(request)
            return report(self.events[request["event"]], request)
        if request["op"] == "delete_event" and self.old_ids.get((request["event"], request["id"])):
            return {"status": "ok", "replayed": True}
        self.check_events(request)

        if record := self.recall(request, names):
            return (record.refusal or self.replay(named, record)) | {"replayed": True}
        try:
            refuse_if(is_late, "too_late")
            extras = steps.run(self, named) if "steps" in request else self.run(request)
        except Refusal as refusal:
            if refusal.reply["status"] != "invalid" and names[0] in self.events:
                self.remember(request, names, refusal=refusal.reply)
            raise
        if request["op"] == "draw":
            settle(self.events[request["event"]])
        reply = extras if "steps" in request else report(self.events[names[0]], request) | extras
        self.remember(request, names, extras=extras)
        self.finish(request, names)
        return reply

    def check_events(self, request):
        for n, step in steps.numbered_leaves(request):
            refuse_if(step["event"] not in self.events
                      or (step["event"], request["id"]) in self.old_ids,
                      "unknown_event", step=n, event=step["event"])
        if "steps" not in request:
            refuse_if(request["event"] not in self.events and not can_create(request)
                      or (request["event"], request["id"]) in self.old_ids, "unknown_event")

    def run(self, request):
        name = request["event"]
        event = self.events.get(name) or Event(name, self.now)
        extras = OPS[request["op"]](event, request)
        self.events[name] = event
        return extras or {}

    def report_step(self, step):
        return report(self.events[step["event"]], step) | {"event": step["event"]}

    def registration_of(self, step):
        return registration_of(self.events[step["event"]], step)

    def replay_step(self, step, record):
        """Also gives whether it has lapsed."""
        r = self.registration_of(step)
        is_about_code = step["op"] == "redeem" and "code" in step
        if r and not is_about_code and r.transfers != record.transfers.get(step["id"], 0):
            return {"status": "passed_on", "event": step["event"], "registration": r.name}, True
        return self.report_step(step), self.has_lapsed(step)

    def has_lapsed(self, step):
        took_places = (can_register(step) or step["op"] in ("confirm", "admit")
                       or step["op"] == "change" and change.names_places(step))
        r = self.registration_of(step)
        if not r:
            return took_places and self.report_step(step)["status"] == "unknown_registration"
        return took_places and r.state in ("expired", "cancelled")

    def replay(self, request, record):
        if "steps" in request:
            reply = steps.replay(self, request, record.extras, record)[0]
            may_register = any(map(can_register, steps.leaves(request)))
            return not may_register and steps.first_unknown(reply) or reply
        return self.replay_step(request, record)[0] | record.extras

    def finish(self, request, names):
        if request["op"] == "delete_event":
            self.delete(request)
            return
        if request["op"] == "archive":
            self.forget_archived(self.events[request["event"]])
        for name in names:
            settle(self.events[name])

    # Remembered ids.

    def recall(self, request, names):
        records = [self.records[name, request["id"]] for name in names
                   if (name, request["id"]) in self.records]
        if records:
            refuse_if(any(r.meaning != meaning(self.events, request) for r in records),
                      "id_conflict")
            return records[0]
        refuse_if(any(self.is_taken(name, request["id"]) for name in names), "id_conflict")
        for n, step in steps.numbered_leaves(steps.with_names(request)):
            refuse_if(can_register(step) and self.is_taken(step["event"], step["id"]),
                      "id_conflict", step=n, event=step["event"])
        return None

    def is_taken(self, name, id):
        return name in self.events and ((name, id) in self.records
                                        or id in self.events[name].registrations)

    def remember(self, request, names, **outcome):
        made = {(leaf["event"], leaf["id"]) for leaf in steps.leaves(steps.with_names(request))
                if can_register(leaf) and leaf["id"] in self.events[leaf["event"]].registrations}
        transfers = {leaf["id"]: r.transfers for leaf in steps.leaves(steps.with_names(request))
                     if (r := self.registration_of(leaf))}
        names_others = any((r := self.registration_of(leaf)) and (leaf["event"], r.name) not in made
                           for leaf in steps.leaves(steps.with_names(request)))
        for name in names:
            self.records[name, request["id"]] = Record(
                meaning(self.events, request), names=names, made=made, transfers=transfers,
                names_others=names_others, **outcome)

    def forget_archived(self, event):
        for (name, id), record in list(self.records.items()):
            gone = {made for made in record.made
                    if made[0] == name == event.name and made[1] not in event.registrations}
            record.made -= gone
            copies = [other for other in record.names if (other, id) in self.records]
            if gone and copies != record.names:
                self.unsure_ids.add(id)
            for other in copies if gone and not record.made and not record.names_others else []:
                del self.records[other, id]

    def delete(self, request):
        event = self.events.pop(request["event"])
        self.deleted.append(event)
        ids = [id for name, id in self.records if name == event.name]
        for id in ids:
            del self.records[event.name, id]
        self.old_ids |= {(event.name, id): id == request["id"] for id in ids}
