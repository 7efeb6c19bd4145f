"""The op that makes an event or changes its settings."""

from dataclasses import replace

from .lottery import cannot_move_close
from .replies import refuse_if, refuse_invalid
from .state import LIVE, SETTINGS, WHOLE, Option
from .stock import check_guard

FIXED = ("codes", "case_sensitive", "seats")


def without_words(fields):
    return {name: None if value in ("unlimited", "never") else value
            for name, value in fields.items()}


def named_options(request):
    return {name: without_words(value if isinstance(value, dict) else {"capacity": value})
            for name, value in request.get("options", {}).items()}


def reserves_too_much(event, settings, named, options):
    if "capacity" not in settings and not any(
            keys.keys() & {"reserved", "reserved_until"} for keys in named.values()):
        return False
    capacity = settings.get("capacity", event.size(WHOLE))
    return capacity is not None and capacity < sum(
        option.reserved for option in options.values() if not event.reached(option.reserved_until))


def set_event(event, request):
    check_guard(event, request)
    is_new = not event.changes
    if is_new:
        vars(event).update({name: request.get(name, False) for name in FIXED})
        event.waitlist_order = "fill" if event.seats else "strict"
    settings = without_words({name: request[name] for name in SETTINGS if name in request})
    named = named_options(request)
    removed = sorted(event.options.keys() & request.get("remove_options", []))
    options = {name: replace(event.options.get(name, Option()), **named.get(name, {}))
               for name in event.options | named if name not in removed}
    is_counted = event.codes or event.seats
    refuse_invalid(**{name: settings.get(name, getattr(event, name)) != getattr(event, name)
                      or name == "seats" and event.seats and event.codes for name in FIXED},
                   capacity=is_counted if "capacity" in settings else is_new and not is_counted,
                   codes_expire_at=settings.get("codes_expire_at") and not event.codes,
                   waitlist_order=event.seats and settings.get("waitlist_order") == "strict",
                   no_lone_seats=settings.get("no_lone_seats") and not event.seats,
                   entries_until=cannot_move_close(
                       event, settings.get("entries_until", event.entries_until)),
                   options=reserves_too_much(event, settings, named, options) or any(
                       "capacity" in named.get(name, {}) for name in event.price_classes()))
    for name in removed:
        refuse_if(name in event.price_classes()
                  or any(r.has_or_wants(name) for r in event.having(*LIVE)), "in_use", option=name)
    vars(event).update(settings, options=options)
    for name in removed:
        del event.archived[name]
    event.missing -= {*removed, *(name for name in named if "capacity" in named[name])}
    if "capacity" in settings:
        event.missing = set()
        event.incoming = 0 if event.capacity is None else min(
            event.incoming, max(0, event.capacity - event.redeemed()))
    if settings.get("entries_until"):
        event.waitlist = True
    event.log("event", request)
