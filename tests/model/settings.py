"""The ops that make an event or change its limits."""

from dataclasses import replace

from .lottery import cannot_move_close
from .replies import Refusal, refuse_if, refuse_invalid, stated
from .state import LIVE, SETTINGS, WHOLE, Option

FIXED = ("codes", "case_sensitive", "seats")
MOST_CAPACITY = 10**12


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
    if settings.get("entries_until"):
        event.waitlist = True
    event.log("event", request)


def restock(event, request):
    if not event.changes:
        event.capacity = 0
    names = sorted(set(request.get("options", [])))
    refuse_invalid(event=event.codes or event.seats or event.capacity is None and not names,
                   options=set(names) - set(event.options))
    last_change = len(event.changes)
    if request.get("only_if", {}).get("last_change", last_change) != last_change:
        refuse_if(not event.changes, "unknown_event")
        raise Refusal("wrong_state", last_change=last_change)
    if "on_shelf" in request:
        quantity = event.redeemed() + request["on_shelf"] - event.capacity
    elif "on_hand" in request:
        quantity = event.places(WHOLE, "confirmed") + request["on_hand"] - event.capacity
    else:
        quantity = request["quantity"]
    for scope in (WHOLE, *names) if request.get("only_free") else ():
        refuse_if(event.free(scope) < -quantity, "full", available=event.available(),
                  **stated(option=scope))
    limited = [each for each in (event, *map(event.options.get, names))
               if each.capacity is not None]
    refuse_invalid(quantity=any(not 0 <= each.capacity + quantity <= MOST_CAPACITY
                                for each in limited))
    if not quantity and request.get("skip_unchanged") and event.changes:
        return
    for each in limited:
        each.capacity += quantity
    event.supply.append((request.get("producer"), quantity, event.now))
    event.log("event", request)
