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


def fields_to_erase(event, key, notice):
    if key == notice.key:
        return "user", "data"
    is_from_guest = notice.key is None and (key, notice.fields["registration"]) in event.guests
    return ("data",) if is_from_guest else ()


def erase(event, request):
    key = event.key(request["user"])
    theirs = [r for r in event.registrations.values() if r.key == key]
    for r in theirs:
        with event.changing(r, request):
            r.user = r.key = r.data = None
            r.was_erased = True
            if request.get("cancel") and r.state == "confirmed" and r.redeemed:
                event.leave_line(r)
                places.shrink(event, r, r.used())
            elif request.get("cancel") or request.get("withdraw", True) and r.state != "confirmed":
                places.end(event, r)
            elif request.get("withdraw", True):
                event.leave_line(r)
    for notice in event.notices:
        notice.erased += fields_to_erase(event, key, notice)
    return {"erased": len(theirs)}
