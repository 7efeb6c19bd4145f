"""The audit of `busy`. On a slow machine an event can be stuck for a second, behind its own work
or a frozen daemon's lock. A few requests are then turned away, each for a documented cause."""

from model.steps import leaves

MOST_SHARE = 0.1


def is_busy(push):
    return push.replies[0]["status"] == "busy"


def events_of(push):
    return {leaf.get("event") for leaf in leaves(push.request)}


def holds_up_others(push, later_pushes):
    """A later request needs some of its events, and not the one that is stuck."""
    own = events_of(push)
    return any(own & events and own - events for events in map(events_of, later_pushes))


def check_cause(push, earlier_pushes, later_pushes):
    ahead, behind = ([other for other in others if other.key == push.key]
                     for others in (earlier_pushes, later_pushes))
    assert all(is_busy(other) for other in behind if events_of(other) & events_of(push)), (
        f"promise 2: overtaken in its batch: {push}")
    follows_a_busy_one = any(is_busy(other) and events_of(other) & events_of(push)
                             for other in ahead)
    holds_up_replies = not all(map(is_busy, ahead + behind))
    assert follows_a_busy_one or holds_up_replies or holds_up_others(push, later_pushes), (
        f"busy without a cause: {push}")


def check_busy(pushes):
    for number, push in enumerate(pushes):
        if is_busy(push):
            check_cause(push, pushes[:number], pushes[number + 1:])
    carts = [push for push in pushes if "steps" in push.request]
    for name, group in ("requests", pushes), ("carts", carts):
        count = sum(map(is_busy, group))
        assert count <= MOST_SHARE * len(group), f"{count} of {len(group)} {name} were busy"
