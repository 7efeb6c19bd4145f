"""Cancelling and deleting an event, and erasing a user. `decide` sees to the remembered ids."""

from . import places
from .fields import notify
from .replies import refuse_if
from .state import LIVE


def cancel_event(event, request):
    if not event.cancelled:
        event.cancelled = True
        event.log("event", request)
    for r in event.having(*LIVE):
        with event.changing(r, request):
            places.end(event, r)
        notify(event, "cancelled", r)


def delete_event(event, request):
    refuse_if(event.having(*LIVE) and not request.get("force"), "in_use")
    event.log("event", request)


def fields_to_erase(event, key, copy, owner_key, data_giver):
    """From a copy of a registration, which is a refusal or a notice."""
    if key == owner_key:
        return "user", "data"
    is_owned = (key, copy.get("registration"), repr(copy.get("data"))) in event.owned_data
    return ("data",) if is_owned or key == data_giver else ()


def erase(event, request):
    key = event.key(request["user"])
    theirs = [r for r in event.registrations.values() if r.key == key]
    passed_on = [r for r in event.registrations.values() if r.data_giver == key]
    passed_on += [r for r in event.registrations.values() if r not in theirs + passed_on
                  and (key, r.name, repr(r.data)) in event.owned_data]
    for r in theirs + passed_on:
        with event.changing(r, request):
            r.data = r.data_giver = None
            if r in theirs:
                r.user = r.key = None
                if request.get("cancel") and r.state == "confirmed" and r.redeemed:
                    event.leave_line(r)
                    places.shrink(event, r, r.redeemed)
                elif request.get("cancel") or request.get("withdraw") and r.state != "confirmed":
                    places.end(event, r)
                elif request.get("withdraw"):
                    event.leave_line(r)
    for notice in event.notices:
        notice.erased += fields_to_erase(event, key, notice.fields, notice.key, notice.data_giver)
    return {"erased": len(theirs + passed_on)}
