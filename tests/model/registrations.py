"""The ops that name a registration, but for `change`."""

import json
from dataclasses import replace

from . import codes, lottery, places, seats, stock, tickets
from .fields import facts
from .limits import allowance, overrides
from .replies import Refusal, refuse_invalid, stated
from .room import Room
from .state import LIVE, TAKING, WHOLE
from .waitlist import promote


def find(event, request, *states):
    """The registration, if it meets the request's `only_if` and is in one of any states given."""
    r = tickets.find(event, request)
    is_for_its_order = request["op"] in ("confirm", "extend", "change") and r.state != "confirmed"
    refuse_state_if(not meets(event, r, request.get("only_if", {})) or r.order and is_for_its_order
                    or states and r.state not in states, event, r)
    return r


def meets(event, r, guard):
    return (r.state in guard.get("state", [r.state])
            and ("user" not in guard or event.key(guard["user"]) == r.key)
            and guard.get("quantity", r.quantity) == r.quantity
            and guard.get("redeemed") in (None, r.redeemed or 0)
            and set(guard.get("options", r.options)) == set(r.options)
            and ("data" not in guard or json.dumps(guard["data"], sort_keys=True)
                 == json.dumps({} if r.data is None else r.data, sort_keys=True)))


def get_registration(event, request):
    find(event, request)


def refuse_showing_if(condition, status, event, r, **fields):
    if condition:
        raise Refusal(status, **fields | facts(event, r))


def refuse_state_if(condition, event, r):
    refuse_showing_if(condition, "wrong_state", event, r, state=r.state)


def fits_late(event, request, r, has_seats=True):
    ignores_line = overrides(request, "line")
    if (not request.get("late", True) or event.cancelled or set(r.options) - set(event.options)
            or lottery.is_undrawn(event) and not ignores_line):
        return False
    free_seats = seats.free_seats(event, seats.price_class(event, r.options))
    return (all(code.state == "free" for code in r.codes) and free_seats.issuperset(r.seats)
            and not seats.has_two_classes(event, r.options)
            and not Room(event, ignores_line).shortage(r, is_picked=has_seats)
            and all(allowance(event, request, r.key, scope) >= r.quantity
                    for scope in (WHOLE, *r.options)))


def revive(event, request, r, quantity):
    revived = replace(r, quantity=quantity, seats=[])
    refuse_showing_if(not fits_late(event, request, revived, has_seats=False), "expired", event, r)
    with event.changing(r, request):
        r.quantity, r.seats, r.ticket_number = quantity, [], r.ticket_number + 1
        if event.seats:
            r.seats = seats.seats_for(event, r)
        places.sell(event, r)


def confirm(event, request):
    if request.get("revive"):
        r = find(event, request, "confirmed", "cancelled")
        refuse_state_if(r.state == "cancelled" and not r.was_sold or r.was_erased or event.codes
                        or r.order, event, r)
    else:
        r = find(event, request, "held", "confirmed", "expired")
    quantity = request.get("quantity", r.quantity)
    if r.state == "confirmed":
        refuse_state_if(quantity != r.quantity, event, r)
        return
    refuse_showing_if(quantity > r.quantity, "too_many", event, r)
    if r.state == "cancelled":
        return revive(event, request, r, quantity)
    if r.state == "expired":
        revived = replace(r, quantity=quantity, seats=r.seats[:quantity])
        refuse_showing_if(not fits_late(event, request, revived), "expired", event, r)
    elif lacking := stock.missing_for(event, r, quantity):
        refuse_showing_if(True, "full", event, r, **stated(option=lacking[0]))
    elif event.codes:
        refuse_showing_if(event.reached(event.codes_expire_at)
                          or any(event.reached(code.expires) for code in r.codes)
                          or len(r.codes + codes.free_codes(event)) < quantity, "full", event, r)
    with event.changing(r, request):
        places.shrink(event, r, quantity)
        places.sell(event, r)


def extend(event, request):
    r = find(event, request, "held", "expired")
    refuse_showing_if(r.state == "expired", "expired", event, r)
    with event.changing(r, request):
        r.expires = max(r.expires, event.now + request.get("seconds", event.hold_seconds))


def release(event, request):
    r = find(event, request, "held", "waiting", "entered", "expired", "cancelled")
    with event.changing(r, request):
        places.end(event, r)


def cancel(event, request):
    r, reuse = find(event, request), request.get("reuse", False)
    refuse_state_if("quantity" in request and r.state not in LIVE, event, r)
    refuse_showing_if(request.get("quantity", 0) > r.quantity, "too_many", event, r)
    its_codes = codes.codes_of(event, r, request.get("codes", []))
    its_seats = seats.named_seats(event, request)
    refuse_invalid(seats=its_seats is None
                   or set(its_seats) - set(r.seats if r.state in TAKING else []))
    named = len(its_codes or its_seats) or request.get("quantity")
    keep = r.quantity - named if named else min(r.quantity, request.get("keep", 0))
    used = max(0, (r.redeemed or 0) - keep) if r.state == "confirmed" and not event.codes else 0
    refuse_showing_if(used and "returned" not in request, "already_redeemed", event, r)
    lowers_limits = False

    with event.changing(r, request):
        if used:
            r.redeemed, r.redeemed_at = (keep, r.redeemed_at) if keep else (None, None)
            lowers_limits = not request["returned"] and stock.lose(
                event, r, used, its_seats or r.seats[keep:])
        if keep == 0:
            places.end(event, r, reuse)
        elif r.state != "cancelled":
            codes.give_back(event, r, its_codes, reuse)
            r.seats = [seat for seat in r.seats if seat not in its_seats]
            places.shrink(event, r, keep, reuse)
    if lowers_limits:
        event.log("event", request)


def admit(event, request):
    r = find(event, request)
    refuse_state_if(not r.turn and r.state != "entered", event, r)
    if shortage := Room(event, ignores_line=True).shortage_in_line(r):
        raise Refusal("full", **shortage)
    promote(event, r, request)


def check_in(event, request):
    r = find(event, request, "confirmed")
    left = r.quantity - (r.redeemed or 0)
    quantity = request.get("quantity", left)
    refuse_showing_if(not 0 < quantity <= left, "already_redeemed", event, r, redeemed=0)
    refuse_showing_if((WHOLE in event.missing or event.incoming) and quantity > event.on_shelf(),
                      "full", event, r)
    with event.changing(r, request):
        r.redeemed, r.redeemed_at = (r.redeemed or 0) + quantity, event.now


def undo_check_in(event, request):
    r = find(event, request, "confirmed")
    used = r.redeemed or 0
    left = used - request.get("quantity", used)
    refuse_showing_if(left < 0, "too_many", event, r, redeemed=0)
    with event.changing(r, request):
        r.redeemed, r.redeemed_at = (left, r.redeemed_at) if left else (None, None)
