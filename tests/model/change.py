"""The op `change`."""

from dataclasses import replace

from . import codes, lottery, places, seats
from .limits import check_user, check_window, overrides, own_window, share, user_limit, window
from .registrations import find, refuse_showing_if, refuse_state_if
from .replies import Refusal, finite, refuse_if, refuse_invalid
from .room import Room, changes_class
from .state import LIVE, TAKING
from .waitlist import takes_waiters


def names_places(request):
    return bool(request.keys() & {"quantity", "add", "options", "seats"})


def passes_on(event, request, r):
    has_had_user = r.key is not None or r.was_erased
    return "user" in request and has_had_user and event.key(request["user"]) != r.key


def as_asked(event, request, r, picks):
    """A copy of the registration with what the request names, but its old codes and seats."""
    options = request.get("options", r.options)
    if picks and "options" not in request:
        options = set(options) - event.price_classes()
    new = replace(r, options=seats.with_class_of(picks, options),
                  quantity=len(picks) or request.get(
                      "quantity", r.quantity + request.get("add", 0)))
    if event.seats:
        new.together = request.get("together", r.together)
    if "user" in request:
        new.user, new.key = request["user"].strip(), event.key(request["user"])
        new.transfers += passes_on(event, request, r)
    new.ticket_number += new.transfers != r.transfers or request.get("new_ticket", False)
    if "data" in request:
        new.data = request["data"]
    if names_places(request) and r.wants is not None:
        event.leave_line(new)
    return new


def check_times(event, request, old, new, codes_to_issue):
    grows = new.quantity > old.quantity
    gained = set(new.options) - set(old.options)
    check_window(event, request, window(event, new.options) if grows else own_window(event, gained),
                 grows and old.state in TAKING and lottery.is_undrawn(event)
                 and not overrides(request, "line"))
    refuse_if(event.reached(event.changes_until) and not overrides(request, "window"), "closed")
    refuse_if(codes_to_issue and event.reached(event.codes_expire_at), "closed")


def change(event, request):
    picks = seats.named_seats(event, request)
    named = seats.with_class_of(picks, request.get("options", []))
    refuse_invalid(seats=not seats.are_pickable(picks),
                   options=set(named) - set(event.options) or seats.clashes(event, picks, named)
                   or "options" in request and len(named) < event.min_options,
                   quantity=event.seats and request.get("quantity", 1) > seats.MOST_SEATS)
    r = find(event, request, *LIVE)
    refuse_state_if(picks and r.state not in TAKING, event, r)
    refuse_invalid(data=passes_on(event, request, r) and "data" not in request
                   and r.data not in (None, {}))
    apply(event, request, r, picks)


def note_first_user(event, old, new):
    if new.key != old.key and not new.transfers and old.data is not None:
        event.guests.add((new.key, old.name))


def apply(event, request, r, picks, **also):
    """An order changes its live parts in this way too, and may `also` set other members."""
    new = replace(as_asked(event, request, r, picks), **also)
    refuse_invalid(add="add" in request and event.seats and new.quantity > seats.MOST_SEATS)
    refuse_invalid(user=new.key is None and any(
        finite(user_limit(event, request, name)) and share(new, name) > share(r, name)
        for name in new.options))
    refuse_showing_if(new.quantity < r.used(), "already_redeemed", event, r)
    refuse_if("replace_codes" in request and r.state != "confirmed", "unknown_code")
    replaced = codes.codes_of(event, r, request.get("replace_codes", []))
    for code in (codes.find_code(event, text) for text in request.get("replace_codes", [])):
        refuse_showing_if(code.state == "redeemed", "already_redeemed", event, r,
                          code=code.spelling)
    extra = max(0, new.quantity - (r.quantity - len(replaced)))
    check_times(event, request, r, new, extra)
    check_user(event, request, new, r)
    if picks:
        seats.check_picks(event, request, picks, r.seats)

    is_seated_anew = event.seats and r.state in TAKING and not picks and (
        extra or changes_class(event, r.options, new.options))
    room = Room(event, overrides(request, "line"))
    if r.state in TAKING and (shortage := room.shortage_of_change(r, new, extra, is_seated_anew)):
        if not (request.get("wait") and r.state == "confirmed" and takes_waiters(event)
                and "part_of" not in request):
            raise Refusal("full", **shortage)
        with event.changing(r, request):
            r.wants, r.together = new.options, new.together
            event.join_line(r)
        return

    note_first_user(event, r, new)
    with event.changing(r, request):
        vars(r).update(vars(new))
        r.seats = picks or (seats.seats_for(event, r) if is_seated_anew else r.seats)
        codes.give_back(event, r, replaced)
        places.shrink(event, r, r.quantity)
        if r.state == "confirmed":
            codes.issue(event, r)
