"""A cart's lines, and the steps that take what is held to what the cart shows. It does no I/O.

docs/cart-format.md has the stored form and the ids, which every client must keep to.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from .names import user_key
from .protocol import Reply, Request


class Part(TypedDict):
    event: Any
    registration: str


class Holding(TypedDict):
    """The registrations of one line."""

    line: Request | None  # As it was held; or None if they are not what the cart shows.
    parts: list[Part]
    lost: NotRequired[bool]  # It is no longer held as it was, so the next edit holds it anew.


@dataclass(frozen=True)
class PlannedStep:
    step: Request
    line_index: int | None
    holding: Holding | None  # None for a step that makes new registrations.


def is_split(line: Request) -> bool:
    return "steps" in line


def is_resizable(line: Request) -> bool:
    """Only these lines are ever changed in place. Any other is released and held anew."""
    return not line.keys() & {"steps", "min_quantity", "seats", "code"}


def as_list(names: Any) -> list[str]:
    return [str(name) for name in (names if isinstance(names, list | tuple) else [names])]


def quantity_of(line: Request) -> int:
    return int(line.get("quantity", len(set(as_list(line.get("seats", [])))) or 1))


def possible_parts(line: Request, name: str) -> list[Part]:
    """Those that the line can have, if its step is named `name`."""
    if not is_split(line):
        return [{"event": line["event"], "registration": name}]
    return [{"event": step["event"], "registration": f"{name}.{number}"}
            for number, step in enumerate(line["steps"], 1)]


def is_shown_by(line: Request, found: Sequence[Reply]) -> bool:
    """Whether these registrations are what the line asks for. A hold does not show its code."""
    asked = line["steps"][0] if is_split(line) else line
    most = quantity_of(line)
    return ("code" not in asked
            and int(line.get("min_quantity", most)) <= sum(r["quantity"] for r in found) <= most
            and all(user_key(asked.get("user", "")) == user_key(reply.get("user", ""))
                    and set(as_list(asked.get("seats", []))) <= set(reply.get("seats", []))
                    and asked.get("data") == reply.get("data")
                    and has_options(asked, reply) for reply in found))


def has_options(asked: Request, reply: Reply) -> bool:
    """Seats bring their price class with them."""
    wanted, has = set(as_list(asked.get("options", []))), set(reply.get("options", []))
    return wanted <= has if "seats" in reply else wanted == has


def pair(lines: Sequence[Request], held: Sequence[Holding]) -> dict[int, int]:
    """By a holding's index, its line's. Equal ones pair first, then those of another quantity."""
    def differs_in_quantity(line: Request, was: Request | None) -> bool:
        return (was is not None and is_resizable(line)
                and {**line, "quantity": 0} == {**was, "quantity": 0})

    pairs: dict[int, int] = {}
    for fits in (lambda line, was: line == was), differs_in_quantity:
        for line_index, line in enumerate(lines):
            for index, holding in enumerate(held):
                if (index not in pairs and line_index not in pairs.values()
                        and fits(line, holding["line"])):
                    pairs[index] = line_index
    return pairs


def is_held_as_shown(lines: Sequence[Request], held: Sequence[Holding]) -> bool:
    pairs = pair(lines, held)
    return (len(pairs) == len(lines) == len(held)
            and all(held[index]["line"] == lines[pairs[index]] for index in pairs))


def plan_hold(lines: Sequence[Request], held: Sequence[Holding]) -> list[PlannedStep]:
    """What frees places comes first, so that the other steps can take them."""
    pairs = {index: line_index for index, line_index in pair(lines, held).items()
             if not held[index].get("lost")}
    first: list[PlannedStep] = []
    last: list[PlannedStep] = []
    for index, holding in enumerate(held):
        if index not in pairs:
            first += [PlannedStep({"op": "release", **part}, None, holding)
                      for part in holding["parts"]]
            continue
        line, was = lines[pairs[index]], holding["line"] or {}
        steps = [PlannedStep(keeping_step(line, was, part), pairs[index], holding)
                 for part in holding["parts"]]
        (last if quantity_of(line) > quantity_of(was) else first).extend(steps)
    return first + last + [PlannedStep(holding_step(line), index, None)
                           for index, line in enumerate(lines) if index not in pairs.values()]


def holding_step(line: Request) -> Request:
    return {"op": "hold"} | {name: value for name, value in line.items() if name != "coupon"}


def keeping_step(line: Request, was: Request, part: Part) -> Request:
    guard = dict(quantity_guard(was), state="held")
    if quantity_of(line) == quantity_of(was):
        return {"op": "get_registration", **part, "only_if": guard}
    return {"op": "change", **part, "quantity": quantity_of(line), "only_if": guard}


def quantity_guard(line: Request) -> dict[str, object]:
    return {"quantity": quantity_of(line)} if is_resizable(line) else {}


def replies_by_line(lines: Sequence[Request], plan: Sequence[PlannedStep],
                    replies: Sequence[Reply]) -> list[list[Reply]]:
    """By line, the replies about its registrations."""
    return [[leaf for planned, reply in zip(plan, replies) if planned.line_index == index
             for leaf in reply.get("steps", [reply])] for index in range(len(lines))]


def holdings_after(lines: Sequence[Request], plan: Sequence[PlannedStep],
                   replies: Sequence[Reply]) -> list[Holding]:
    return [Holding(line=line, parts=[Part(event=reply["event"], registration=reply["registration"])
                                      for reply in found])
            for line, found in zip(lines, replies_by_line(lines, plan, replies))]


def plan_each(lines: Sequence[Request], held: Sequence[Holding],
              fields_for: Callable[[Request], Request]) -> list[PlannedStep]:
    """`fields_for` gives the op, and what else a line's steps have."""
    pairs = pair(lines, held)
    return [PlannedStep({**part, **fields_for(holding["line"] or {})}, pairs.get(index), holding)
            for index, holding in enumerate(held) for part in holding["parts"]]


def plan_confirm(lines: Sequence[Request], held: Sequence[Holding]) -> list[PlannedStep]:
    """The guards stop an older copy of the cart from confirming what a newer one has changed."""
    def fields_for(line: Request) -> Request:
        guard = quantity_guard(line)
        return {"op": "confirm", "only_if": guard} if guard else {"op": "confirm"}

    return plan_each(lines, held, fields_for) + [
        PlannedStep({"op": "redeem", "event": line["event"], "code": line["code"]}, line_index,
                    held[index])
        for index, line_index in sorted(pair(lines, held).items())
        if (line := lines[line_index]).get("coupon")]


def plan_sale_check(lines: Sequence[Request], held: Sequence[Holding]) -> list[PlannedStep]:
    """Steps that change nothing, and succeed if the cart has been sold."""
    return plan_each(lines, held, lambda line: {
        "op": "get_registration", "only_if": dict(quantity_guard(line), state="confirmed")})


def plan_refund_check(lines: Sequence[Request], held: Sequence[Holding]) -> list[PlannedStep]:
    """The same for a sale of which some places, or all, may have been given back."""
    return plan_each(lines, held, lambda _: {
        "op": "get_registration", "only_if": {"state": ["confirmed", "cancelled"]}})
