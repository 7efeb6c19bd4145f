"""Removing what is old. `decide` sees to the remembered ids."""

from .replies import moment, refuse_invalid
from .state import WHOLE

WEEK_S = 7 * 24 * 3600


def is_taken(event, r, request):
    is_over = (r.state in ("cancelled", "expired")
               or r.state == "confirmed" and request.get("sales") and r.wants is None)
    return is_over and r.created < request["before"] and r.name not in (event.closed_entries or {})


def fold_supply(event, before):
    old = [row for row in event.supply if row[2] < before]
    if old:
        producers, quantities, times = zip(*old)
        producer = producers[0] if len(set(producers)) == 1 else None
        event.supply[:len(old)] = [(producer, sum(quantities), times[-1])]


def archive(event, request):
    sales = request.get("sales", False)
    refuse_invalid(before=request["before"] > event.now - WEEK_S,
                   sales=sales and (event.codes or event.seats))
    event.log("event", request, before=moment(request["before"]), sales=sales)
    taken = [r for r in event.registrations.values() if is_taken(event, r, request)]
    for r in taken:
        del event.registrations[r.name]
        if r.state == "confirmed":
            event.archived.update(dict.fromkeys((WHOLE, *r.options), r.quantity))
            event.archived_redeemed += r.used()
    for code in event.pool.values():
        if code.registration not in event.registrations:
            code.registration = None
    fold_supply(event, request["before"])
    return {"archived": len(taken)}
