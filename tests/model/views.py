"""The rows that each view has for an event. Times are spelled as in replies, and JSON is read."""

from .codes import status_of
from .fields import event_fields
from .replies import moment
from .seats import owners
from .state import SETTINGS


def pick(fields, *names):
    return {name: fields[name] for name in names}


def seat_row(seat, owner):
    return {"seat": seat.name, "row": seat.row, "option": seat.option, "run": seat.run + 1,
            "position": seat.position + 1, "registration": owner and owner.name,
            "status": "blocked" if seat.blocked else owner.state if owner else "free"}


def views(event):
    fields, everyone, taken = event_fields(event), event.registrations.values(), owners(event)
    return {
        "roster": [{"registration": r.name, "status": r.state, "user": r.user, "user_key": r.key,
                    "quantity": r.quantity, "options": r.options, "data": r.data,
                    "expires_at": moment(r.expires) if r.state in ("held", "expired") else None}
                   for r in everyone],
        "availability": [pick(fields, "capacity", "confirmed", "held", "waiting", "available")],
        "counts": [pick(fields, "room", "redeemed", "on_shelf")],
        "event_status": [pick(fields, "sale", "incoming", "min_options")
                         | {"short": event.short()}],
        "code_list": [{"code": code.spelling, "status": status_of(event, code),
                       "registration": code.registration} for code in event.pool.values()],
        "supply": [{"producer": producer, "quantity": count}
                   for producer, count, _ in event.supply],
        "event_list": [pick(fields, *SETTINGS.keys() - {"min_options"}, "last_change")
                       | {"cancelled": event.cancelled}],
        "option_list": [{"option": name} | pick(option, *option.keys() - {"room"})
                        for name, option in fields["options"].items()],
        "line": [{"registration": r.name, "position": n} for n, r in enumerate(event.line(), 1)],
        "check_ins": [{"registration": r.name, "redeemed": r.redeemed,
                       "redeemed_at": moment(r.redeemed_at)} for r in everyone if r.redeemed],
        "seat_list": [seat_row(seat, taken.get(seat)) for seat in event.seat_map.values()],
    }
