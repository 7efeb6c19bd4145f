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


def fields_to_erase(key, owner_key, data_giver):
    return ("user", "data") if key == owner_key else ("data",) if key == data_giver else ()


def erase(event, request):
    key = event.key(request["user"])
    theirs = [r for r in event.registrations.values() if r.key == key]
    passed_on = [r for r in event.registrations.values() if r.data_giver == key]
    for r in theirs + passed_on:
        with event.changing(r, request):
            r.data = r.data_giver = None
            if r in theirs:
                r.user = r.key = None
                if request.get("cancel"):
                    places.end(event, r)
    for notice in event.notices:
        notice.erased += fields_to_erase(key, notice.key, notice.data_giver)
    return {"erased": len(theirs + passed_on)}
