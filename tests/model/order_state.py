"""An order and its lines, and how they are shown. Its parts are kept by their events."""

from dataclasses import dataclass, field

from .fields import registration_fields
from .replies import Refusal, moment, stated


@dataclass
class Line:
    asked: dict  # The fields with which it was last set.
    parts: dict = field(default_factory=dict)  # By event: a registration's name and its places.

    def events(self):
        return self.asked.get("events") or [self.asked["event"]]

    def quantity(self):
        return sum(places for _, places in self.parts.values())


@dataclass
class Order:
    name: str
    version: int = 0  # 0 until it is made.
    outcome: str = None  # "confirmed" or "cancelled".
    expires: int = 0
    hold_seconds: int = None
    restarts: int = 0  # The edits that found it emptied or erased.
    lines: dict = field(default_factory=dict)
    refunded: frozenset = frozenset()  # Its cancelled parts, as of the last removal of any rows.


def find_part(model, order, line, event_name):
    """None if the line has none there, or it was archived, or its event deleted."""
    event = model.events.get(event_name)
    r = event and event_name in line.parts and event.registrations.get(line.parts[event_name][0])
    return r if r and r.order == order.name else None


def parts_of(model, order, line):
    """Those that still exist, each with its event."""
    return [(model.events[name], r) for name in line.events()
            if (r := find_part(model, order, line, name))]


def all_parts(model, order):
    return [part for name in sorted(order.lines)
            for part in parts_of(model, order, order.lines[name])]


def user_of(model, order):
    return next((r.user for _, r in all_parts(model, order) if r.user), None)


def own(parts):
    """Those that the order's ops may still change."""
    return [(event, r) for event, r in parts if r.state != "cancelled" and not r.transfers]


def is_broken(model, order, line):
    return line.parts != {event.name: (r.name, r.quantity)
                          for event, r in own(parts_of(model, order, line))}


def refunded_parts(model, order):
    return order.refunded | {(event.name, r.name) for event, r in all_parts(model, order)
                             if order.outcome == "confirmed" and r.state == "cancelled"}


def note_refunds(model):
    """Before an archive or a deletion takes the parts that show them."""
    for order in model.orders.values():
        order.refunded = refunded_parts(model, order)


def state_of(model, order):
    part_count = sum(len(line.parts) for line in order.lines.values())
    if order.outcome == "confirmed" and len(refunded_parts(model, order)) == part_count:
        return "cancelled"
    return order.outcome or ("expired" if model.now >= order.expires else "held")


def refuse_state_if(condition, model, order):
    if condition:
        raise Refusal("wrong_state", state=state_of(model, order), version=order.version)


def part_fields(model, order, line, event_name):
    r = find_part(model, order, line, event_name)
    if not r or r.transfers:
        return {"event": event_name, "registration": line.parts[event_name][0],
                "status": "passed_on" if r else "unknown_registration"}
    return registration_fields(model.events[event_name], r) | {"event": event_name}


def line_fields(model, order, line):
    counted = [r for _, r in own(parts_of(model, order, line))]
    return stated(quantity=sum(r.quantity for r in counted),
                  redeemed=sum(r.used() for r in counted),
                  coupon=line.asked.get("coupon") or None,
                  parts=[part_fields(model, order, line, name)
                         for name in line.events() if name in line.parts])


def order_fields(model, order):
    state = state_of(model, order)
    return stated(status=state, version=order.version,
                  expires_at=moment(order.expires) if state == "held" else None,
                  lines={name: line_fields(model, order, line)
                         for name, line in order.lines.items()})


def order_line_rows(model):
    """Those of the view `headcount_order_lines`."""
    return [{"order": order.name, "line": name, "event": event.name, "registration": r.name,
             "status": "passed_on" if r.transfers else r.state,
             "quantity": None if r.transfers else r.quantity,
             "redeemed": None if r.transfers else r.redeemed or 0}
            for order in model.orders.values() for name, line in order.lines.items()
            for event, r in parts_of(model, order, line)]
