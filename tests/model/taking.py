"""The ops that make a registration."""

from dataclasses import replace

from . import lottery, places, seats
from .codes import find_code
from .fields import code_fields
from .limits import allowance, check_user, check_window, overrides, user_limit, window
from .replies import Refusal, finite, refuse_if, refuse_invalid
from .room import Room
from .state import WHOLE, Registration
from .waitlist import takes_waiters


def new_registration(event, request):
    picks, key = seats.named_seats(event, request), event.key(request.get("user"))
    options = seats.with_class_of(picks, request.get("options", []))
    quantity = len(picks) if picks else request.get("quantity", 1)
    known = [name for name in options if name in event.options]
    needs_user = (any(finite(user_limit(event, request, scope)) for scope in (WHOLE, *known))
                  or lottery.takes_entries(event) and not overrides(request, "line"))
    refuse_invalid(seats=not seats.are_pickable(picks),
                   options=known != options or seats.clashes(event, picks, options)
                   or len(options) < event.min_options,
                   quantity=event.seats and quantity > seats.MOST_SEATS,
                   user=needs_user and key is None)
    return Registration(
        request["id"], key and request["user"].strip(), key, quantity, options,
        request.get("data"), request["op"] == "hold", seats=picks, created=event.now,
        together=request.get("together", True) or not event.seats,
        codes=[find_code(event, request["code"])] if "code" in request else [])


def register(event, request):
    r = new_registration(event, request)
    least = replace(r, quantity=request.get("min_quantity", r.quantity))
    can_wait = request.get("wait", True) and least.quantity == r.quantity and not (
        r.codes or r.seats or "part_of" in request)
    meets_lottery = lottery.is_undrawn(event) and not overrides(request, "line")
    enters = meets_lottery and can_wait and lottery.takes_entries(event)

    refuse_if(event.cancelled, "closed")
    check_window(event, request, window(event, r.options), meets_lottery and not enters)
    refuse_if(event.reached(event.codes_expire_at), "closed")
    check_user(event, request, replace(least, state="entered") if enters else least)
    for code in r.codes:
        refuse_if(code.state != "free", "code_taken", code=code.spelling)
    if r.seats:
        seats.check_picks(event, request, r.seats)
    room = Room(event, overrides(request, "line"))
    shortage = room.shortage(least, is_picked=bool(r.seats))
    if shortage and not (enters or can_wait and takes_waiters(event)):
        raise Refusal("full", **shortage)

    with event.changing(r, request):
        if enters:
            r.state, r.priority = "entered", request.get("priority", 0)
        elif shortage:
            r.state = "waiting"
            event.join_line(r)
        else:
            if least.quantity < r.quantity:
                r.quantity = min(r.quantity, room.of(r.options), room.most_seats(r), *(
                    allowance(event, request, r.key, scope) for scope in (WHOLE, *r.options)))
            places.grant(event, r, request.get("seconds", event.hold_seconds))
        event.registrations[r.name] = r


def redeem_code(event, request):
    code = find_code(event, request["code"])
    fields = code_fields(event, code)
    status = fields.pop("status")
    refuse_if(status == "redeemed", "already_redeemed", **fields)
    refuse_if(status == "held", "code_taken", code=code.spelling)
    refuse_if(status in ("void", "expired"), status, **fields)
    if status == "free":
        register(event, request)
    code.state = "redeemed"
    event.log("code", request)
