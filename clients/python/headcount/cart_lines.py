"""A cart's lines, and how they differ from those of its order. It does no I/O.

A line has a `name`, the fields of an order's line, and perhaps the order's `user` and `seconds`.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from .group import encode_value
from .names import user_key
from .protocol import Request

Line = Mapping[str, Any]


def plain(value: object) -> Any:
    """A copy that compares the same before and after it has been stored."""
    return json.loads(json.dumps(value, allow_nan=False, default=encode_value))


def stated(line: Line) -> Line:
    return {field: value for field, value in line.items() if value is not None}


def by_name(lines: Sequence[Line]) -> dict[str, Line]:
    return {line["name"]: line for line in lines}


def without(line: Line, *fields: str) -> dict[str, Any]:
    return {field: value for field, value in line.items() if field not in fields}


def as_set(names: Any) -> set[str]:
    return {str(name) for name in (names if isinstance(names, list) else [names])}


def quantity_of(line: Line) -> int:
    return int(line.get("quantity", len(as_set(line.get("seats", []))) or 1))


def edits_between(sent: Sequence[Line], lines: Sequence[Line]) -> list[Line]:
    """The lines that are new or changed, and a line of quantity 0 for each that has gone."""
    before, after = by_name(sent), by_name(lines)
    return ([line for name, line in after.items() if line != before.get(name)]
            + [{"name": name, "quantity": 0} for name in before if name not in after])


def edited(lines: Sequence[Line], edits: Sequence[Line]) -> list[Line]:
    return [line for line in by_name([*lines, *edits]).values() if line.get("quantity") != 0]


def set_order_fields(sent: Sequence[Line], edits: Sequence[Line]) -> Request:
    """Only a new line's `seconds` count, since an edit gives no more time."""
    users = [line["user"] for line in edits if "user" in line]
    if len({user_key(user) for user in users}) > 1:
        raise ValueError("all lines of a cart must have the same user")
    known = by_name(sent)
    seconds = [line["seconds"] for line in edits if "seconds" in line and line["name"] not in known]
    return {"lines": {line["name"]: without(line, "name", "user", "seconds") for line in edits},
            "user": users[0] if users else None, "seconds": min(seconds, default=None)}


def lines_of_order(shown: Mapping[str, Any], known: Sequence[Line]) -> list[Line]:
    """`shown` is a reply's `lines`. A known line keeps its place and what no reply shows."""
    lines = by_name(known)
    return [line_as_shown(name, shown[name], lines.get(name))
            for name in {**lines, **shown} if name in shown]


def line_as_shown(name: str, shown: Mapping[str, Any], known: Line | None) -> Line:
    events = [part["event"] for part in shown["parts"]]
    if known and set(events) <= as_set(known.get("events", known.get("event"))):
        line = dict(known)
    else:
        line = {"name": name, "quantity": shown["quantity"] or 1,
                **({"event": events[0]} if len(events) == 1 else {"events": events}),
                **({"coupon": True} if shown.get("coupon") else {})}
    part = next((part for part in shown["parts"]
                 if part["status"] in ("held", "expired", "confirmed")), None)
    if not part:
        return line
    if not line.get("min_quantity", quantity_of(line)) <= shown["quantity"] <= quantity_of(line):
        line["quantity"] = shown["quantity"]
    if part.get("truncated"):
        return line
    # Seats bring options of their own, which the line did not ask for.
    for field in "options", "seats":
        asked, has = as_set(line.get(field, [])), set(part.get(field, []))
        if not (asked <= has if "seats" in part else asked == has):
            line[field] = part.get(field)
    line["data"] = part.get("data")
    return stated(line)
