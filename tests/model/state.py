"""An event and what it holds, with the log of its changes."""

import unicodedata
import uuid
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf

from .replies import finite, moment, stated

TAKING = ("confirmed", "held")
LIVE = (*TAKING, "waiting", "entered")
WHOLE = None  # Stands for the event itself among the names of its options.
SETTINGS = {
    "capacity": None, "max_per_user": None, "opens_at": None, "closes_at": None,
    "hold_seconds": 600, "waitlist": False, "waitlist_order": "strict", "offer_seconds": 86400,
    "codes": False, "codes_expire_at": None, "case_sensitive": False, "recount": False,
    "changes_until": None, "promote_until": None, "entries_until": None, "draw": "auto",
    "seats": False, "no_lone_seats": False, "min_options": 0,
}


@dataclass
class Option:
    capacity: int = None
    reserved: int = 0
    reserved_until: int = None
    opens_at: int = None
    closes_at: int = None
    max_per_user: int = None


@dataclass(eq=False)
class Registration:
    """An expired hold remembers its codes and seats, for a late `confirm`, but has them no more."""

    name: str
    user: str
    key: str
    quantity: int
    options: list
    data: object = None
    is_hold: bool = False
    state: str = None
    expires: int = None
    turn: int = None  # While it is in line. The lowest is first.
    wants: list = None
    priority: int = None
    redeemed: int = None
    redeemed_at: int = None
    transfers: int = 0
    was_erased: bool = False
    was_sold: bool = False
    ticket_number: int = 0
    identity: int = field(default_factory=lambda: uuid.uuid4().int)
    order: str = None
    line: str = None
    together: bool = True
    created: int = None
    codes: list = field(default_factory=list)
    seats: list = field(default_factory=list)

    def used(self):
        """In a pool, a cancel leaves `redeemed` as it was."""
        return min(self.redeemed or 0, self.quantity)

    def has_or_wants(self, scope):
        return scope in (WHOLE, *self.options, *(self.wants or []))


@dataclass(eq=False)
class Code:
    spelling: str
    added_by: str
    expires: int = None
    state: str = "free"
    registration: str = None


@dataclass(order=True, unsafe_hash=True)
class Seat:
    run: int
    position: int
    name: str = field(compare=False)
    row: str = field(compare=False)
    option: str = field(compare=False)
    blocked: bool = field(default=False, compare=False)


@dataclass
class SetAside:
    """What strict misfits keep from those behind them."""

    places: dict = field(default_factory=dict)  # By scope.
    reserved: dict = field(default_factory=dict)  # The event's share that each option had reserved.


@dataclass
class Notice:
    fields: dict
    key: str
    erased: tuple = ()  # The fields that it lacks if it was still undelivered at an erasure.


class Event:
    def __init__(self, name, now):
        vars(self).update(SETTINGS)
        self.name, self.now = name, now
        self.options, self.registrations, self.pool, self.seat_map = {}, {}, {}, {}
        self.set_aside, self.last_turn, self.cancelled = SetAside(), 0, False
        self.closed_entries, self.seed = None, None
        self.runs = []  # Lists of seats, where one that is not in `seat_map` is a hole.
        self.guests = set()  # A first user's key, and the registration that had data before them.
        self.archived, self.archived_redeemed = Counter(), 0  # Sold places, the first by scope.
        self.incoming, self.missing = 0, set()  # The scopes whose goods a restock found missing.
        self.notices, self.supply, self.changes = [], [], []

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
        return self.archived[scope] * ("confirmed" in states) + sum(
            r.quantity for r in self.having(*states) if scope is WHOLE or scope in r.options)

    def redeemed(self):
        return self.archived_redeemed + sum(r.used() for r in self.having("confirmed"))

    def on_shelf(self):
        return self.size(WHOLE) - self.redeemed() - self.incoming

    def short(self):
        return max(0, self.places(WHOLE, *TAKING) - self.size(WHOLE))

    def price_classes(self):
        return {seat.option for seat in self.seat_map.values()} - {None}

    def size(self, scope):
        if scope is WHOLE and self.codes:
            return sum(code.state not in ("void", "expired") for code in self.pool.values())
        if self.seats and scope in (WHOLE, *self.price_classes()):
            return sum(not seat.blocked and scope in (WHOLE, seat.option)
                       for seat in self.seat_map.values())
        size = self.capacity if scope is WHOLE else self.options[scope].capacity
        return inf if size is None else size

    def free(self, scope):
        return max(0, self.size(scope) - self.places(scope, *TAKING))

    def available(self, scope=WHOLE):
        return finite(self.free(scope))

    # The line.

    def line(self):
        return sorted((r for r in self.registrations.values() if r.turn), key=lambda r: r.turn)

    def join_line(self, r):
        r.turn = self.last_turn = self.last_turn + 1

    def leave_line(self, r):
        r.turn = r.wants = None

    # The feed. A cause is a request, or the name of something that happens unasked.

    def log(self, kind, cause, **fields):
        why = ({"cause": cause} if isinstance(cause, str)
               else {"cause": cause["op"], "request": cause.get("part_of", cause["id"])})
        self.changes.append(why | stated(was=fields.pop("was", None)) | fields | {
            "event": self.name, "number": len(self.changes) + 1, "type": kind,
            "at": moment(self.now), "available": self.available()})

    @contextmanager
    def changing(self, r, cause):
        """Logs the registration if the block changes it. Its lists are replaced, never edited."""
        before = dict(vars(r))
        yield
        is_kept = repr(r.data) == repr(before["data"])
        # In Python, 0 equals False.
        if vars(r) != before or not is_kept:
            self.log("registration", cause, registration=r.name, status=r.state,
                     was=before["state"], quantity=r.quantity, options=r.options,
                     **stated(order=r.order, line=r.line))
