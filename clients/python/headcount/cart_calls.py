"""The calls that each of a cart's actions makes. It does no I/O, so both clients can share it.

An action is a generator: it yields requests, is sent their results, and returns its own.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from .cart_lines import (Holding, PlannedStep, holdings_after, is_held_as_shown, is_shown_by,
                         plan_confirm, plan_each, plan_hold, plan_refund_check, plan_sale_check,
                         possible_parts, replies_by_line)
from .names import new_id
from .protocol import Name, Request, Time
from .result import Outcome, Result

Action = Generator[list[Request], list[Result], Result]


class CartState(TypedDict):
    held: list[Holding]
    held_by: str | None  # The id of the last request that held the cart.
    next_edit: int  # 0 until the cart is known to be held, or its own id is used up.
    pending: list[Request] | None  # The lines of a hold that is undecided.
    refused_attempts: list[str]  # Those of `confirm` whose edit was refused since the last hold.


def new_state() -> CartState:
    return {"held": [], "held_by": None, "next_edit": 0, "pending": None, "refused_attempts": []}


def took_effect(result: Result) -> bool:
    return result.outcome in (Outcome.SUCCESS, Outcome.LAPSED)


def is_undecided(result: Result) -> bool:
    return result.outcome is Outcome.UNDECIDED


def refused_steps(result: Result, plan: Sequence[PlannedStep]) -> list[PlannedStep]:
    reply = result.reply
    numbers = reply.get("refused_steps", [reply["step"]] if "step" in reply else [])
    return [plan[number - 1] for number in numbers]


@dataclass(frozen=True)
class CartCalls:
    """For one action. It changes `state`, and keeps no part of the caller's own lines."""

    id: str
    lines: list[Request]
    state: CartState
    deadline: Time | None = None

    def hold(self, again: bool) -> Action:
        pending = self.state["pending"]
        if pending is not None and pending != self.lines:
            if is_undecided(result := (yield from self._send_hold(pending))):
                return result
        if self._is_unedited():
            result = yield from self._send_first_hold(self.lines)
            if result.status != "id_conflict" and (result.ok or is_undecided(result) or not again):
                return result
        if not self.state["next_edit"]:
            if is_undecided(result := (yield from self._read_holdings())):
                return result
            self.state["next_edit"] = 1
        return (yield from self._edit())

    def confirm(self, attempt: Name | None) -> Action:
        if failure := (yield from self._learn_holdings()):
            return failure[0]
        ending = "confirm" if attempt is None else f"confirm:{attempt}"
        if not is_held_as_shown(self.lines, self.state["held"]):
            if not took_effect(result := (yield from self._edit_once_for(ending))):
                return result
        id = f"{self.state['held_by']}:{ending}"
        result = yield from self._send(id, plan_confirm(self.lines, self.state["held"]))
        if result.status == "id_conflict":
            result = yield from self._confirm_as_version_2(id, result)
        if result.outcome is Outcome.REFUSAL and (result.reply.get("replayed")
                                                  or result.status == "already_redeemed"):
            result = yield from self._look_for_another_attempt(result)
        return result

    def ask_each_line(self, op: str, **fields: object) -> Action:
        if failure := (yield from self._learn_holdings()):
            return failure[0]
        id = new_id() if op == "extend" else f"{self.state['held_by']}:{op}"
        plan = plan_each(self.lines, self.state["held"], lambda _: {"op": op, **fields})
        return (yield from self._send(id, plan))

    def _is_unedited(self) -> bool:
        return not self.state["next_edit"] or (
            self.state["held_by"] == self.id and self.state["pending"] is None
            and self.lines == [holding["line"] for holding in self.state["held"]])

    def _send(self, id: str, plan: Sequence[PlannedStep]) -> Action:
        [result] = yield [{"op": "all", "id": id, "steps": [planned.step for planned in plan],
                           "deadline": self.deadline}]
        return self._by_line(result, plan)

    def _by_line(self, result: Result, plan: Sequence[PlannedStep]) -> Result:
        if not took_effect(result):
            refused = {planned.line_index for planned in refused_steps(result, plan)}
            return replace(result, refused_lines=[index for index in range(len(self.lines))
                                                  if index in refused])
        return replace(result, places=[
            sum(reply.get("quantity", 0) for reply in found
                if reply["status"] in ("held", "confirmed"))
            for found in replies_by_line(self.lines, plan, result.reply["steps"])])

    def _send_hold(self, lines: list[Request]) -> Action:
        return (self._send_edit if self.state["next_edit"] else self._send_first_hold)(lines)

    def _send_first_hold(self, lines: list[Request]) -> Action:
        plan = plan_hold(lines, [])
        if self.state["next_edit"]:
            return (yield from self._send(self.id, plan))
        return (yield from self._send_and_note(self.id, lines, plan))

    def _send_edit(self, lines: list[Request]) -> Action:
        number, plan = self.state["next_edit"], plan_hold(lines, self.state["held"])
        result = yield from self._send_and_note(f"{self.id}:hold:{number}", lines, plan)
        if not is_undecided(result):
            self.state["next_edit"] = number + 1
            self._note_losses(result, refused_steps(result, plan))
        return result

    def _send_and_note(self, id: str, lines: list[Request], plan: list[PlannedStep]) -> Action:
        self.state["pending"] = lines
        result = yield from self._send(id, plan)
        if not is_undecided(result):
            self.state["pending"] = None
        if took_effect(result):
            self._note_held(id, holdings_after(lines, plan, result.reply["steps"]))
        return result

    def _note_held(self, id: str, held: list[Holding]) -> None:
        self.state.update({"held": held, "held_by": id, "refused_attempts": [],
                           "next_edit": max(self.state["next_edit"], 1)})

    def _note_losses(self, result: Result, refused: Sequence[PlannedStep]) -> None:
        """The status is that of the first refused step."""
        if result.status == "unknown_registration" and refused:
            self.state["held"] = [holding for holding in self.state["held"]
                                  if holding is not refused[0].holding]
        elif result.status == "wrong_state":
            for planned in refused:
                if planned.holding and planned.step["op"] != "release":
                    planned.holding["lost"] = True

    def _edit(self) -> Action:
        """Goes on past ids that another copy of the cart used, and holds lost lines anew."""
        while True:
            before = plan_hold(self.lines, self.state["held"])
            result = yield from self._send_edit(self.lines)
            if result.outcome is not Outcome.REFUSAL or (
                    result.status != "id_conflict"
                    and before == plan_hold(self.lines, self.state["held"])):
                return result

    def _edit_once_for(self, attempt: str) -> Action:
        """A duplicate of a refused attempt repeats the last edit, and so is refused alike."""
        is_duplicate = attempt in self.state["refused_attempts"]
        if is_duplicate:
            self.state["next_edit"] -= 1
        result = yield from self._edit()
        if result.outcome is Outcome.REFUSAL and not is_duplicate:
            self.state["refused_attempts"].append(attempt)
        return result

    def _learn_holdings(self) -> Generator[list[Request], list[Result], list[Result]]:
        """Makes `state` certain. Returns the result that prevents that, if there is one."""
        if (pending := self.state["pending"]) is not None:
            if is_undecided(result := (yield from self._send_hold(pending))):
                return [result]
        if self.state["held_by"] is not None:
            return []
        if not (result := (yield from self._read_holdings())).ok:
            return [result]
        # The cart's id has been used, so this is only a question: are these the lines it held?
        result = yield from self._send_and_note(self.id, self.lines, plan_hold(self.lines, []))
        if is_undecided(result):
            self.state.update({"held": [], "held_by": None, "next_edit": 0, "pending": None})
            return [result]
        return []

    def _read_holdings(self) -> Action:
        """Looks where the first hold would have put the lines. It succeeds if any is there."""
        if not self.lines:
            return (yield from self._send(self.id, []))
        parts = [possible_parts(line, f"{self.id}.{number}")
                 for number, line in enumerate(self.lines, 1)]
        results = yield [{"op": "get_registration", **part} for some in parts for part in some]
        if undecided := list(filter(is_undecided, results)):
            return undecided[0]
        rest, held = iter(results), []
        for line, possible in zip(self.lines, parts):
            found = [(part, result.reply) for part, result in zip(possible, rest) if result.ok]
            if found:
                is_same = is_shown_by(line, [reply for _, reply in found])
                held.append(Holding(line=line if is_same else None,
                                    parts=[part for part, _ in found]))
        if held:
            self._note_held(self.id, held)
        return next(filter(None, results), results[0])

    def _confirm_as_version_2(self, id: str, refusal: Result) -> Action:
        """A cart that a client of 2.0 has confirmed replays only without the guards."""
        if self.state["held_by"] != self.id or any(line.get("coupon") for line in self.lines):
            return refusal
        plan = plan_each(self.lines, self.state["held"], lambda _: {"op": "confirm"})
        return (yield from self._send(id, plan))

    def _look_for_another_attempt(self, refusal: Result) -> Action:
        """A duplicate webhook must not be told `expired` of a cart that has been sold since."""
        held = self.state["held"]
        result = yield from self._send(new_id(), plan_sale_check(self.lines, held))
        # After `wrong_state`, what differs is another copy's edit, and no refund.
        if result.outcome is Outcome.REFUSAL and refusal.status != "wrong_state":
            refunded = result.reply.get("refused_steps", [])
            result = yield from self._send(new_id(), plan_refund_check(self.lines, held))
            if result.ok:
                result.reply["lapsed"] = refunded
        if any(result.places):
            result.reply["replayed"] = True
        return result if any(result.places) or is_undecided(result) else refusal
