"""What a request may have, given capacities, reserved places and what is set aside."""

from dataclasses import replace
from math import inf

from .replies import finite, stated
from .seats import free_seats, most_together, price_class
from .state import TAKING, WHOLE, SetAside


def unused(event, name, more_taken=0):
    """The option's reserved places that it has not used, or would not after taking more."""
    option = event.options[name]
    if not option.reserved or event.reached(option.reserved_until):
        return 0
    return max(0, min(option.reserved, event.size(name)) - event.places(name, *TAKING) - more_taken)


class Room:
    """As a request at the back of the line sees it, or one that ignores the line."""

    def __init__(self, event, ignores_line=False, heeds_expiry=True):
        self.event, self.heeds_expiry = event, heeds_expiry
        self.set_aside = SetAside() if ignores_line else event.set_aside

    def left(self, scope):
        return max(0, self.event.free(scope) - self.set_aside.places.get(scope, 0))

    def reserved(self, name):
        return max(0, unused(self.event, name) - self.set_aside.reserved.get(name, 0))

    def unreserved_or_own(self, options):
        own = sum(self.reserved(name) for name in options)
        others = sum(self.reserved(name) for name in self.event.options if name not in options)
        return max(0, self.left(WHOLE) - others, min(self.left(WHOLE), own))

    def in_event(self, options):
        if self.heeds_expiry and self.event.reached(self.event.codes_expire_at):
            return 0
        if self.event.seats and not price_class(self.event, options):
            return min(self.unreserved_or_own(options), len(free_seats(self.event, None)))
        return self.unreserved_or_own(options)

    def of(self, options):
        if self.event.cancelled:
            return 0
        return min([self.in_event(options), *map(self.left, options)])

    def most_seats(self, r, own=()):
        """The most that it can be seated with."""
        if not self.event.seats:
            return inf
        free = free_seats(self.event, price_class(self.event, r.options), own)
        return most_together(self.event, free) if r.together else len(free)

    def shortage(self, r, is_picked=False):
        """The fields of a `full` if the registration cannot have its places, and else None."""
        short = [name for name in r.options if self.left(name) < r.quantity]
        if self.in_event(r.options) < r.quantity:
            short = [WHOLE]
        return self.full(r, short, inf if is_picked else self.most_seats(r))

    def shortage_of_change(self, old, new, extra, is_seated_anew):
        """The same, for a registration that has places and needs `extra` more of the event."""
        def rise(name):
            return new.quantity * (name in new.options) - old.quantity * (name in old.options)

        short = [name for name in new.options if self.left(name) < rise(name)]
        unused_rise = {name: unused(self.event, name, rise(name)) - unused(self.event, name)
                       for name in self.event.options}
        gives_up_reserved = any(unused_rise[name] for name in set(old.options) - set(new.options))
        unreserved_rise = new.quantity - old.quantity + sum(unused_rise.values())
        needs_plain_seats = (price_class(self.event, old.options)
                             and not price_class(self.event, new.options))
        if (self.in_event(new.options) < extra
                or needs_plain_seats and len(free_seats(self.event, None)) < new.quantity
                or gives_up_reserved and self.unreserved_or_own([]) < unreserved_rise):
            short = [WHOLE]
        return self.full(new, short, self.most_seats(new, old.seats) if is_seated_anew else inf)

    def shortage_in_line(self, r):
        if r.wants is None:
            return self.shortage(r)
        return self.shortage_of_change(r, replace(r, options=r.wants), 0,
                                       changes_class(self.event, r.options, r.wants))

    def full(self, r, short, most_seats):
        if not short and most_seats >= r.quantity:
            return None
        return {"available": self.event.available(), "room": finite(self.of(r.options))} | stated(
            option=short[0] if short else None,
            most_together=most_seats if r.together and most_seats < r.quantity else None)


def changes_class(event, old_options, new_options):
    return price_class(event, old_options) != price_class(event, new_options)
