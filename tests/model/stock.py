"""Goods: what comes in, what is counted, and what is lost."""

from .replies import Refusal, refuse_if, refuse_invalid, stated
from .state import WHOLE

MOST_CAPACITY = 10**12
AMOUNTS = ("quantity", "on_shelf", "on_hand", "incoming", "arrived")


def limits(event, names):
    """By scope, the event and those of the options whose capacity is a number of their own."""
    holders = {WHOLE: event} | {name: event.options[name] for name in names}
    return {scope: each for scope, each in holders.items()
            if each.capacity is not None and scope not in event.price_classes()}


def rise_of_capacity(event, request):
    if "on_shelf" in request:
        return request["on_shelf"] - request.get("was_on_shelf", event.on_shelf())
    if "on_hand" in request:
        sold = event.places(WHOLE, "confirmed")
        presold = min(event.incoming, max(0, sold - (event.capacity - event.incoming)))
        return sold + request["on_hand"] + event.incoming - presold - event.capacity
    return request.get("quantity", 0) + request.get("incoming", 0)


def check_guard(event, request):
    guard, last_change = request.get("only_if", {}), len(event.changes)
    refuse_if(not last_change and (guard.get("last_change") or "capacity" in guard),
              "unknown_event")
    if (guard.get("last_change", last_change) != last_change
            or "capacity" in guard and guard["capacity"] != event.size(WHOLE)):
        raise Refusal("wrong_state", last_change=last_change)


def check_history(event, request):
    leaving = request.get("arrived", 0) - request.get("incoming", 0)
    refuse_if(not event.changes and (leaving > 0 or request.get("was_on_shelf")), "unknown_event")
    check_guard(event, request)
    refuse_if(leaving > event.incoming, "too_many", incoming=event.incoming)


def restock(event, request):
    is_new = not event.changes
    if is_new:
        event.capacity = 0
    names = sorted(set(request.get("options", [])))
    refuse_invalid(event=event.codes or event.seats
                   or event.capacity is None and (not names or "incoming" in request),
                   options=set(names) - set(event.options))
    check_history(event, request)

    rise, limited = rise_of_capacity(event, request), limits(event, names)
    takes_incoming = (event.incoming and "incoming" not in request
                      and -rise > max(0, event.on_shelf()))
    for scope in (WHOLE, *names) if request.get("only_free") else ():
        refuse_if(event.free(scope) < -rise or takes_incoming, "full",
                  available=event.available(), **stated(option=scope))
    is_out_of_range = takes_incoming or any(not 0 <= each.capacity + rise <= MOST_CAPACITY
                                            for each in limited.values())
    refuse_invalid(**{amount: is_out_of_range for amount in AMOUNTS if amount in request})
    if not rise and request.get("skip_unchanged") and not is_new and "arrived" not in request:
        return None

    for each in limited.values():
        each.capacity += rise
    event.incoming += request.get("incoming", 0) - request.get("arrived", 0)
    event.missing |= set(limited if rise < 0 else [])
    event.supply.append((request.get("producer"), rise, event.now))
    event.log("event", request)
    return stated(created=is_new or None)


def lose(event, r, count, seats):
    """Takes used places that did not come back off sale. Gives whether that lowered any limit."""
    for seat in seats[:count]:
        seat.blocked = True
    limited = limits(event, r.options)
    if limited and not event.seats:
        event.supply.append((None, -min(count, event.size(WHOLE)), event.now))
    for each in limited.values():
        each.capacity = max(0, each.capacity - count)
    return bool(limited or event.seats)


def missing_for(event, r, quantity):
    """The scopes that lack the goods to confirm that much of a live hold."""
    return [scope for scope in (WHOLE, *r.options) if scope in event.missing
            and event.places(scope, "confirmed") + quantity > event.size(scope)]
