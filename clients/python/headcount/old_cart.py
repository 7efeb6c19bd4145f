"""A cart that a client of 2.0 or 3.0 stored, which has registrations and no order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict

from .cart_lines import Line, quantity_of, without
from .cart_results import Action, took_effect, unless_sold
from .protocol import Name, Reply, Request, Time

LONG_AGO = 1


class Holding(TypedDict):
    line: Line
    parts: list[Request]  # Each has `event` and `registration`.


class OldCart(TypedDict):
    held: list[Holding]
    held_by: str | None  # The request that last held it. None while the parts are guesses.


def converted(lines: Sequence[Line]) -> list[Line]:
    """Gives each line today's form, and a name by its position if it has none."""
    def fields_of(line: Line) -> Line:
        if "steps" not in line:
            return without(line, "op")
        return {**without(line["steps"][0], "op", "event"), "quantity": line["quantity"],
                "events": [step["event"] for step in line["steps"]]}

    return [{"name": f"line-{number}", **fields_of(line)} for number, line in enumerate(lines, 1)]


def opened(id: str, lines: Sequence[Line], state: Any) -> OldCart | None:
    """Without a record of its registrations, they are where a first hold would have put them."""
    if state and state["held"]:
        held = state["held"]
        lines = converted([holding["line"] or without(holding["parts"][0], "registration")
                           for holding in held])
        return {"held_by": state["held_by"], "held": [
            {"line": line, "parts": holding["parts"]} for line, holding in zip(lines, held)]}
    lines = converted(state and state["pending"] or lines)
    return {"held_by": None, "held": [{"line": line, "parts": guess(line, f"{id}.{number}")}
                                      for number, line in enumerate(lines, 1)]} if lines else None


def guess(line: Line, name: str) -> list[Request]:
    if "events" not in line:
        return [{"event": line.get("event"), "registration": name}]
    return [{"event": event, "registration": f"{name}.{number}"}
            for number, event in enumerate(line["events"], 1)]


def steps(cart: OldCart, op: str, **fields: object) -> list[Request]:
    stated = {name: value for name, value in fields.items() if value is not None}
    return [{"op": op, **part, **stated} for holding in cart["held"] for part in holding["parts"]]


def send(cart: OldCart, steps: list[Request], **fields: object) -> Action:
    [result] = yield [{"op": "all", "steps": steps, **fields}]
    if not took_effect(result):
        return result
    replies = iter(result.reply["steps"])
    return replace(result, places=[places_in([next(replies) for _ in holding["parts"]])
                                   for holding in cart["held"]])


def places_in(replies: Sequence[Reply]) -> int:
    return sum(reply.get("quantity", 0) for reply in replies
               if reply["status"] in ("held", "confirmed"))


def read(cart: OldCart, *states: str) -> Action:
    return send(cart, steps(cart, "get_registration", only_if={"state": states}))


def confirm_steps(cart: OldCart, **conditions: object) -> list[Request]:
    confirms: list[Request] = []
    coupons: list[Request] = []
    for holding in cart["held"]:
        line = holding["line"]
        is_plain = not line.keys() & {"events", "min_quantity", "seats", "code"}
        guard = conditions | ({"quantity": quantity_of(line)} if is_plain else {})
        confirms += [{"op": "confirm", **part, **({"only_if": guard} if guard else {})}
                     for part in holding["parts"]]
        if line.get("coupon") and holding["parts"]:
            coupons.append({"op": "redeem", "event": line["event"], "code": line["code"]})
    return confirms + coupons


def confirm(cart: OldCart, payment_id: str | None, attempt: Name | None,
            deadline: Time | None) -> Action:
    """It first sends what 3.0 sent, so a webhook that came before the upgrade is replayed. With a
    payment that is only a question, since its deadline has passed."""
    id = f"{cart['held_by']}:confirm" + ("" if attempt is None else f":{attempt}")
    result = yield from send(cart, confirm_steps(cart), id=id,
                             deadline=LONG_AGO if payment_id else deadline)
    if payment_id and result.status == "too_late":
        return (yield from send(cart, confirm_steps(cart, state=["held", "expired"]),
                                id=payment_id, deadline=deadline))
    return (yield from unless_sold(result, read(cart, "confirmed", "cancelled")))
