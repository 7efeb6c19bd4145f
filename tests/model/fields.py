"""How events, registrations and codes are shown."""

from .codes import status_of
from .lottery import digest, is_undrawn, takes_entries
from .replies import finite, moment, stated
from .room import Room
from .state import SETTINGS, TAKING, WHOLE, Notice


def is_time(name):
    return name.endswith(("_at", "_until"))


def settings_and_counts(event, scope, settings):
    return {name: moment(value) if is_time(name) else value for name, value in settings.items()} | {
        "capacity": finite(event.size(scope)), "confirmed": event.places(scope, "confirmed"),
        "held": event.places(scope, "held"), "available": event.available(scope),
        "room": finite(Room(event, heeds_expiry=False).of([] if scope is WHOLE else [scope]))}


def sale(event):
    if event.cancelled:
        return "cancelled"
    if (event.opens_at and not event.reached(event.opens_at)
            or is_undrawn(event) and not takes_entries(event)):
        return "not_open"
    return "closed" if event.reached(event.closes_at) else "open"


def event_fields(event):
    settings = {name: getattr(event, name) for name in SETTINGS}
    return settings_and_counts(event, WHOLE, settings) | {
        "status": "ok", "redeemed": event.redeemed(), "waiting": len(event.having("waiting")),
        "entered": len(event.having("entered")), "last_change": len(event.changes),
        "on_shelf": finite(event.on_shelf()), "incoming": event.incoming, "sale": sale(event),
        "options": {name: settings_and_counts(event, name, vars(option))
                    for name, option in event.options.items()},
    } | stated(cancelled=event.cancelled or None, entries_digest=digest(event), seed=event.seed,
               short=event.short() or None)


def facts(event, r):
    """Those of a registration's fields that a refusal has too."""
    wish = {} if r.wants is None else {"wants": r.wants}
    return {"available": event.available()} | wish | stated(
        registration=r.name, quantity=r.quantity, options=r.options, order=r.order, line=r.line,
        expires_at=moment(r.expires) if r.state == "held" else None,
        priority=r.priority if r.state == "entered" else None,
        redeemed=r.redeemed, redeemed_at=moment(r.redeemed_at))


def registration_fields(event, r):
    return facts(event, r) | stated(
        status=r.state, user=r.user, data=r.data,
        position=event.line().index(r) + 1 if r.turn else None,
        codes=[code.spelling for code in r.codes if r.state == "confirmed"],
        seats=[seat.name for seat in r.seats if r.state in TAKING])


def code_fields(event, code):
    return stated(status=status_of(event, code), code=code.spelling, registration=code.registration)


def notify(event, kind, r):
    fields = registration_fields(event, r) | {
        "event": event.name, "type": kind, "at": moment(event.now)}
    event.notices.append(Notice(fields, r.key))
