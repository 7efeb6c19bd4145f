"""Sale windows and limits for each user, and the overrides of both."""

from math import inf

from .replies import moment, refuse_if, stated
from .state import LIVE, WHOLE


def overrides(request, what):
    return what in request.get("override", [])


def own_window(event, options):
    """The latest opening and the earliest closing of the options, each with the option's name."""
    def find(best, setting):
        times = [(getattr(event.options[name], setting), name) for name in sorted(options)]
        return best((pair for pair in times if pair[0] is not None), key=lambda pair: pair[0],
                    default=None)

    return find(max, "opens_at"), find(min, "closes_at")


def window(event, options):
    opens, closes = own_window(event, options)
    return opens or (event.opens_at, None), closes or (event.closes_at, None)


def check_window(event, request, times, lottery_bars_it):
    (opens_at, opener), (closes_at, closer) = (
        pair if pair and not overrides(request, "window") else (None, None) for pair in times)
    refuse_if(opens_at and not event.reached(opens_at), "not_open", opens_at=moment(opens_at),
              **stated(option=opener))
    refuse_if(lottery_bars_it, "not_open")
    refuse_if(event.reached(closes_at), "closed", **stated(option=closer))


def user_limit(event, request, scope):
    limit = (event if scope is WHOLE else event.options[scope]).max_per_user
    return inf if limit is None or overrides(request, "user_limit") else limit


def share(r, scope):
    """What a registration adds to its user's total."""
    return r.quantity if r and r.has_or_wants(scope) else 0


def live_of(event, key):
    return [r for r in event.having(*LIVE) if key is not None and r.key == key]


def allowance(event, request, key, scope):
    if key is None:
        return inf
    return user_limit(event, request, scope) - sum(share(r, scope) for r in live_of(event, key))


def check_user(event, request, new, old=None):
    """Refuses `new`, which takes the place of `old`, if it raises a total past its limit."""
    before = old if old and old.key == new.key else None
    theirs = live_of(event, new.key)
    names = stated(registrations=[r.name for r in theirs[:10]])

    def check(scope):
        rise = share(new, scope) - share(before, scope)
        refuse_if(rise > max(0, allowance(event, request, new.key, scope)), "user_limit",
                  max_per_user=user_limit(event, request, scope), **stated(option=scope), **names)

    check(WHOLE)
    refuse_if(new.state == "entered" and not before and any(r.state == "entered" for r in theirs),
              "user_limit", **names)
    for name in sorted(event.options):
        check(name)
