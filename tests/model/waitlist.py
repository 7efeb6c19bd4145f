"""What happens unasked: codes and holds expire, lotteries move on, and the line is served."""

from . import codes, lottery, places
from .fields import notify
from .room import Room, changes_class
from .seats import seats_for
from .state import WHOLE, SetAside


def settle(event):
    codes.expire_codes(event)
    expire_holds(event)
    lottery.advance(event)
    while r := first_that_fits(event):
        promote(event, r, "promotion")


def expire_holds(event):
    for r in sorted(event.having("held"), key=lambda r: r.expires):
        if event.reached(r.expires):
            with event.changing(r, "expiry"):
                r.state = "expired"
                for code in r.codes:
                    codes.make_free(event, code)
            notify(event, "expired", r)


def first_that_fits(event):
    """Walks the line from the oldest, setting places aside on the way."""
    event.set_aside, blocked = SetAside(), []
    for r in [] if event.reached(event.promote_until) else event.line():
        if not Room(event).shortage_in_line(r):
            return r
        is_wish = r.wants is not None
        asked = [name for name in r.wants if name not in r.options] if is_wish else r.options
        scopes = asked if is_wish else [WHOLE, *asked]
        if (event.waitlist_order == "strict" and asked not in blocked
                and all(event.size(scope) >= r.quantity for scope in scopes)):
            blocked.append(asked)
            set_aside(event, asked, r.quantity, in_event=not is_wish)
    return None


def set_aside(event, options, quantity, in_event):
    def add(amounts, scope, amount):
        amounts[scope] = amounts.get(scope, 0) + amount

    room = Room(event)
    if in_event and all(room.left(name) >= quantity for name in options):
        share = min(quantity, room.unreserved_or_own(options))
        add(event.set_aside.places, WHOLE, share)
        for name in options:
            reserved = min(share, room.reserved(name))
            add(event.set_aside.reserved, name, reserved)
            share -= reserved
    for name in options:
        add(event.set_aside.places, name, min(quantity, room.left(name)))


def promote(event, r, cause):
    with event.changing(r, cause):
        if r.wants is None:
            places.grant(event, r, event.offer_seconds)
        else:
            moves, r.options = changes_class(event, r.options, r.wants), r.wants
            r.seats = seats_for(event, r) if moves else r.seats
            event.leave_line(r)
    notify(event, "promoted", r)


def takes_waiters(event):
    return (event.waitlist and not event.reached(event.promote_until)
            and not lottery.is_undrawn(event))
