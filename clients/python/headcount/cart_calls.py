"""The calls that each of a cart's actions makes. The other languages' clients make the same."""

import hashlib
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from . import old_cart
from .cart_lines import (Line, by_name, edited, edits_between, lines_of_order, plain,
                         set_order_fields, stated)
from .cart_results import Action, is_undecided, places_of, took_effect, unless_sold, with_lapsed
from .names import new_id
from .protocol import Name, Reply, Request, Time
from .result import Result

STORED_EDITS = "The cart was stored with edits that are not held. Hold it, or name a version."


class Edit(TypedDict):
    lines: list[Line]
    fields: dict[str, Any]  # The other fields of its `set_order`, such as the id.


class CartState(TypedDict):
    sent: list[Line]  # The order's lines, as the cart last saw them.
    version: int  # The order's at that time, or 0.
    paid_version: int | None  # The one that a `confirm` without a version chose.
    pending: Edit | None  # It is undecided, and is sent again before the next.
    old: old_cart.OldCart | None  # Set while it may be a cart without an order.


class CartCalls:
    """It keeps `lines` and `state` up to date with the replies."""

    def __init__(self, id: str, lines: list[Line], state: Any) -> None:
        if not (state and "sent" in state):
            state = CartState(sent=[], version=0, paid_version=None, pending=None,
                              old=old_cart.opened(id, lines, state))
            lines = old_cart.converted(lines)
        self.id = id
        self.lines = lines
        self.state: CartState = state
        self._opened_lines = self.wanted()
        self._held_version: int | None = None

    def wanted(self) -> list[Line]:
        """A plain copy of `lines`. It first names those that the caller put in the list."""
        names = set()
        for index, line in enumerate(self.lines):
            if "name" not in line or line["name"] in names:
                self.lines[index] = line = {**old_cart.converted([line])[0], "name": new_id()}
            names.add(line["name"])
        return list(plain([stated(line) for line in self.lines]))

    def hold(self, again: bool, deadline: Time | None) -> Action:
        if undecided := (yield from self._prepare()):
            return undecided[0]
        if old := self.state["old"]:
            result = yield from old_cart.read(old, "held")
            if is_undecided(result) or result.ok and not self._edits():
                return with_lapsed(result)
            if failure := (yield from self._release_old()):
                return failure[0]
        edits = list(by_name([*(self.wanted() if again else []), *self._edits()]).values())
        result = yield from (self._edit(edits, id=new_id(), deadline=deadline) if edits
                             else self._send("get_order"))
        if took_effect(result):
            self._held_version = self.state["version"]
        return with_lapsed(result)

    def extend(self, seconds: int | None) -> Action:
        if undecided := (yield from self._prepare()):
            return undecided[0]
        if old := self.state["old"]:
            return (yield from old_cart.send(old, old_cart.steps(old, "extend", seconds=seconds)))
        if seconds is None:
            if not took_effect(order := (yield from self._send("get_order"))):
                return order
            events = yield [{"op": "get_event", "event": part["event"]}
                            for line in order.reply["lines"].values() for part in line["parts"]]
            if not events or not all(events):
                return next((event for event in events if not event), order)
            seconds = min(event.reply["hold_seconds"] for event in events)
        return with_lapsed((yield from self._send("set_order", lines={}, seconds=seconds)))

    def confirm(self, version: int | None, payment: Name | None, attempt: Name | None,
                deadline: Time | None) -> Action:
        is_named = version is not None
        if (self.state["old"] or not is_named) and (undecided := (yield from self._prepare())):
            return undecided[0]
        if (old := self.state["old"]) and (is_named or self.wanted() == self._opened_lines):
            id = None if payment is None else self._id_of("confirm", 0, payment, attempt)
            if took_effect(result := (yield from old_cart.confirm(old, id, attempt, deadline))):
                self._opened_lines = self.state["sent"]
                self.lines[:] = plain(self._opened_lines)
            return with_lapsed(result)
        if version == 0:  # The payment was for an old cart, so the daemon refuses any order.
            return (yield from self._send("get_order", only_if={"version": 0}))
        if not is_named:
            if failure := (yield from self._choose_version(payment, attempt, deadline)):
                return failure[0]
            version = self.state["paid_version"]
        result = yield from self._send("confirm_order", version=version, deadline=deadline,
                                       id=self._id_of("confirm", version, payment, attempt))
        if payment is None:
            result = yield from unless_sold(result, self._send(
                "get_order", only_if={"state": "confirmed", "version": version}))
        return with_lapsed(result)

    def give_back(self, op: str, returned: bool | None = None) -> Action:
        """`op` is `release` or `cancel`. Its success is replayed, but no refusal sticks."""
        if undecided := (yield from self._prepare()):
            return undecided[0]
        old, action = self.state["old"], op + {None: "", True: "-back", False: "-gone"}[returned]
        for id in f"{old['held_by']}:{action}" if old else self._id_of(action), new_id():
            result = yield from (
                old_cart.send(old, old_cart.steps(old, op, returned=returned), id=id) if old
                else self._send(f"{op}_order", id=id, returned=returned))
            if took_effect(result) or not result.reply.get("replayed"):
                break
        return result

    def _id_of(self, action: str, *keys: object) -> str:
        """A digest, since the keys together may be longer than an id."""
        text = "\0".join("" if key is None else str(key) for key in (self.id, *keys))
        return f"{action}:{hashlib.sha256(text.encode()).hexdigest()[:32]}"

    def _edits(self) -> list[Line]:
        return edits_between(self.state["sent"], self.wanted())

    def _prepare(self) -> Generator[list[Request], list[Result], list[Result]]:
        """Makes `state` certain. Returns the undecided results that prevent that."""
        if pending := self.state["pending"]:
            result = yield from self._edit(pending["lines"], **pending["fields"])
            return [result] if is_undecided(result) else []
        if not (old := self.state["old"]):
            return []
        guesses = [] if old["held_by"] else old_cart.steps(old, "get_registration")
        order, *reads = yield [{"op": "get_order", "order": self.id}, *guesses]
        if undecided := list(filter(is_undecided, [order, *reads])):
            return undecided
        found = [read.request["registration"] for read in reads if read.ok]
        if order.ok or not (found or old["held_by"]):
            self.state["old"], self.state["version"] = None, order.reply.get("version", 0)
            self.state["sent"] = lines_of_order(order.reply.get("lines", {}), self._opened_lines)
            return []
        for holding in old["held"] if found else []:
            holding["parts"] = [part for part in holding["parts"] if part["registration"] in found]
        old["held_by"] = old["held_by"] or self.id
        self.state["sent"] = [holding["line"] for holding in old["held"]]
        return []

    def _release_old(self) -> Generator[list[Request], list[Result], list[Result]]:
        """An old cart becomes an order at its first edit. Returns the result that prevents that."""
        set_order_fields([], self.wanted())  # It raises before anything is given up.
        result = yield from self.give_back("release")
        if not (took_effect(result) or result.status in ("unknown_registration", "unknown_event")):
            return [result]
        self.state["old"], self.state["sent"], self._held_version = None, [], 0
        return []

    def _choose_version(self, payment: Name | None, attempt: Name | None, deadline: Time | None
                        ) -> Generator[list[Request], list[Result], list[Result]]:
        """Holds the edits, and sets `paid_version`. Returns the result that prevents that. What
        came from storage, beyond version 1, may have been edited after the payment."""
        if self.state["old"] and (failure := (yield from self._release_old())):
            return failure
        version, edits = self._held_version, self._edits()
        if version is None:
            version = self.state["paid_version"] or min(self.state["version"], 1)
            if edits and edits_between(self.state["sent"], self._opened_lines):
                return [Result({"status": "wrong_state", "message": STORED_EDITS},
                               {"op": "get_order", "order": self.id, "id": new_id()})]
        if edits:
            keys = [f"{line['name']}={line.get('quantity', '')}" for line in edits]
            result = yield from self._edit(edits, only_if={"version": version}, deadline=deadline,
                                           id=self._id_of("edit", version, payment, attempt, *keys))
            if not took_effect(result):
                return [result]
            # A replay shows the order as it is now, perhaps with a later edit.
            version = self._held_version = min(self.state["version"], version + 1)
        self.state["paid_version"] = version or 1
        return []

    def _edit(self, edits: list[Line], **fields: Any) -> Action:
        own_fields = set_order_fields(self.state["sent"], edits)
        result = yield from self._send("set_order", edits, **own_fields, **fields)
        fields["deadline"] = result.request.get("deadline")  # The time that "timeout" meant.
        self.state["pending"] = Edit(lines=edits, fields=fields) if is_undecided(result) else None
        return result

    def _send(self, op: str, edits: Sequence[Line] = (), **fields: object) -> Action:
        [result] = yield [{"op": op, "order": self.id, **fields}]
        if not took_effect(result):
            refused = result.reply.get("refused_lines") or [result.reply.get("line", "")]
            return replace(result, refused_lines=[
                index for index, line in enumerate(self.wanted()) if line["name"] in refused])
        self._follow(result.reply, edits)
        shown = result.reply["lines"]
        return replace(result, places=[places_of(shown.get(line["name"])) for line in self.lines])

    def _follow(self, order: Reply, edits: Sequence[Line]) -> None:
        """The cart takes the order's lines, with its own unsent edits on top until it is paid."""
        known, lines = edited(self.state["sent"], edits), self.wanted()
        sent = lines_of_order(order["lines"], known)
        unsent = [] if order["status"] == "confirmed" else edits_between(known, lines)
        kept = by_name(edited(sent, unsent))
        self.lines[:] = plain([kept[name] for name in by_name(lines) | kept if name in kept])
        self.state["sent"], self.state["version"] = sent, order["version"]
