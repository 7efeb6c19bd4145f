"""A search for cliffs. It raises each size that a user controls, sends the same mix of requests at
each, and fails where the commits, rows or bytes grow faster than the job does.

A subject builds an event of one size, and returns its mix: an action for each kind of request."""

import itertools
import random

import pytest

from contract import LONG_WORK_S, Event, new_pool, statuses
from costs import (Cost, ask_in_batches, cost_of, fill, insert_rows, make_holds_due,
                   wait_until_settled)
from harness import Site, unique

# How many of each kind of request the mix has. They go in one message, so they arrive together.
MIX = 40
MOST_POSITION = 10_000

# Work that outgrows one transaction visits its rows again in a second, so a cost may be twice what
# its job explains. An idle daemon's polls add to it too.
TOLERANCE = 2
NOISE = Cost(commits=4, rows=600, bytes=60_000)


def sending(site, status, requests):
    def action():
        assert set(statuses(ask_in_batches(site.producer, requests))) == {status}
    return action


def fill_with(site, status, requests):
    replies = ask_in_batches(site.producer, requests)
    assert set(statuses(replies)) == {status}
    return replies


def spread(items):
    """As many as the mix takes, from the first to the last, in no order."""
    chosen = [items[n * len(items) // MIX] for n in range(MIX)]
    return random.Random(1).sample(chosen, MIX)


def usual_mix(site, event, existing, asks):
    """`existing` are replies about registrations, all in the state that each of `asks` gets."""
    state, chosen = existing[0]["status"], [{"registration": r["id"]} for r in spread(existing)]
    joins = [event.request(**ask) for ask in itertools.islice(itertools.cycle(asks), MIX)]
    return {
        "look up": sending(site, state, [event.request("get_registration", r) for r in chosen]),
        "join": sending(site, state, joins),
        "repeat": sending(site, state, joins),
        # Fewer, so that replies which list 1,000 options fit the memory of one transaction.
        "get_event": sending(site, "ok", [event.request("get_event") for _ in range(MIX // 5)]),
        "cancel": sending(site, "cancelled", [event.request("cancel", r) for r in chosen]),
    }


def mix_after(site, event, state, count, asks):
    """The usual mix, once `count` registrations have been made from `asks` in turn."""
    requests = [event.request(**ask) for ask in itertools.islice(itertools.cycle(asks), count)]
    return usual_mix(site, event, fill_with(site, state, requests), asks)


def with_promotions(site, event, holders, mix):
    cancels = [event.request("cancel", holder) for holder in holders]
    return mix | {"promote": sending(site, "cancelled", cancels)}


def line(site, size):
    event = Event(site.producer, capacity=MIX, waitlist=True)
    holders = event.burst(MIX)
    return with_promotions(site, event, holders, mix_after(site, event, "waiting", size, [{}]))


def line_for_seats(site, size):
    event = Event(site.producer, seats=True, waitlist=True)
    event.add_seats(row="A", **{"from": 1, "to": MIX})
    holders = event.burst(MIX)
    asks = [{"quantity": quantity} for quantity in (1, 2, 3, 4)]
    return with_promotions(site, event, holders, mix_after(site, event, "waiting", size, asks))


def lanes(site, size):
    """Each entrant picks 5 of 100 workshops."""
    names, chance = [f"w{n}" for n in range(100)], random.Random(size)
    event = Event(site.producer, capacity=MIX, waitlist=True, options=dict.fromkeys(names, MIX))
    holders = event.burst(MIX)
    asks = [{"options": chance.sample(names, 5)} for _ in range(size + MIX)]
    waiters = fill_with(site, "waiting", [event.request(**ask) for ask in asks[MIX:]])
    return with_promotions(site, event, holders, usual_mix(site, event, waiters, asks))


def options(site, size, settings=1_000):
    names = [f"o{n}" for n in range(size)]
    event = Event(site.producer, capacity=1_000_000, options=dict.fromkeys(names, settings))
    return mix_after(site, event, "confirmed", MIX, [{"options": name} for name in spread(names)])


def reserved_options(site, size):
    return options(site, size, {"reserved": 5})


def hall(site, run_count, class_count):
    """The runs have 4 seats. Each class has one more run."""
    event = Event(site.producer, seats=True)
    plan = [{"row": n} for n in range(run_count)]
    plan += [{"row": f"c{n}", "option": f"c{n}"} for n in range(class_count)]
    fill_with(site, "ok", [event.request("add_seats", labels=list("abcd"), **run) for run in plan])
    picks = [event.request(seats=f"{row}-a") for row in spread(range(MIX, run_count))]
    return ({"pick": sending(site, "confirmed", picks)}
            | mix_after(site, event, "confirmed", MIX, [{}, {"quantity": 2}]))


def runs(site, size):
    return hall(site, size, 0)


def runs_among_classes(site, size):
    return hall(site, size, 100)


def classes(site, size):
    return hall(site, 200, size)


def codes(site, size):
    """Half of them are handed out."""
    pool = new_pool(site.producer, range(size))
    fill_with(site, "confirmed", [pool.request(quantity=100) for _ in range(size // 200)])
    used = spread(range(size // 2))
    return mix_after(site, pool, "confirmed", MIX, [{}, {"quantity": 2}]) | {
        "get_code": sending(site, "issued", [pool.request("get_code", code=c) for c in used]),
        "redeem": sending(site, "redeemed", [pool.request("redeem", code=c) for c in used]),
        "add_codes": sending(site, "ok", [pool.request("add_codes", codes=f"new{c}") for c in used])
    }


def registrations_of_a_user(site, size):
    event = Event(site.producer, capacity="unlimited", max_per_user=size + MIX)
    refusals = [event.request(user="ann", quantity=2 * MIX) for _ in range(MIX)]
    return (mix_after(site, event, "confirmed", size, [{"user": "ann"}])
            | {"refuse": sending(site, "user_limit", refusals)})


def due_events(site, size):
    """Each has three holds that ran out, one after another, while the daemon was away."""
    stem = unique("due")
    names = [f"{stem}-{n}" for n in range(size)]
    fill_with(site, "ok", [{"op": "restock", "event": name, "quantity": 3} for name in names])
    fill_with(site, "held", [{"op": "hold", "event": name, "seconds": 3_600 + n}
                             for name in names for n in range(3)])
    site.daemons[-1].stop()
    make_holds_due(site, stem)
    return {"catch up": site.start}


def deleted_names(site, size):
    event = Event(site.producer, capacity=1_000)
    life = [("register", {}), ("delete_event", {"force": True}), ("set_event", {"capacity": 1_000})]
    replies = ask_in_batches(site.producer, [event.request(op, **fields)
                                             for _ in range(size) for op, fields in life])
    assert set(statuses(replies)) == {"confirmed", "ok"}
    return mix_after(site, event, "confirmed", MIX, [{}])


def old_rows(site, size):
    """Registrations of one user, who has a limit, with supply rows and the carts of format 2."""
    event = Event(site.producer, capacity="unlimited", max_per_user=size + MIX)
    fill(site, event, size, name="CONCAT('c', n, '.1')", fingerprint="NULL", user_key="'ann'")
    insert_rows(site, "requests", event, size, id="CONCAT('c', n)", fingerprint="n", refused=False)
    insert_rows(site, "restocks", event, size, seq="n", quantity=1, created_ms=0)
    archive = {"op": "archive", "before": "2001-01-01T00:00:00Z"}
    return {"keep": sending(site, "ok", [event.request(**archive)]),
            "archive": lambda: ask_in_batches(site.producer, [event.request(**archive, sales=True),
                                                              event.request(user="ann")])}


def archived_events(site, size):
    """Each has three old sales."""
    names = [unique("old") for _ in range(size)]
    fill_with(site, "ok", [{"op": "restock", "event": name, "quantity": 3} for name in names])
    fill_with(site, "confirmed", [{"event": name} for name in names * 3])
    site.query("UPDATE headcount_events e JOIN headcount_registrations r ON r.event_id = e.id"
               " SET r.created_ms = 0 WHERE e.name LIKE %s", "old%")
    archive = {"op": "archive", "before": "2001-01-01T00:00:00Z", "sales": True}
    return {"archive": sending(site, "ok", [archive | {"event": name} for name in names])}


def constant(size):
    return 1


def proportional(size):
    return size


def position(size):
    """A waiter's position is counted, up to a limit."""
    return min(size, MOST_POSITION)


# The quick search compares two sizes this far apart, where a square is well past the tolerance.
QUICK_RATIO = 8

# Each subject, how its job grows, its first size, and its last in the whole search.
SUBJECTS = [
    (line, position, 50, 102_400),
    (line_for_seats, position, 50, 51_200),
    (lanes, proportional, 50, 51_200),
    (options, proportional, 31, 992),
    (reserved_options, proportional, 31, 992),
    (runs, constant, 100, 25_600),
    (runs_among_classes, constant, 100, 25_600),
    (classes, proportional, 31, 992),
    (codes, constant, 400, 409_600),
    (registrations_of_a_user, constant, 200, 51_200),
    (due_events, proportional, 25, 25_600),
    (deleted_names, constant, 8, 1_024),
    (old_rows, proportional, 50, 102_400),
    (archived_events, proportional, 25, 12_800),
]


def searches():
    for subject, job, first, last in SUBJECTS:
        doublings = [first << n for n in range((last // first).bit_length())]
        for sizes, marks in ([first, first * QUICK_RATIO], ()), (doublings, pytest.mark.slow):
            yield pytest.param(subject, job, sizes, marks=marks,
                               id=f"{subject.__name__}-{sizes[-1]}")


def cliffs(costs, job):
    """`costs` has one kind of request's Cost at each size. Any smaller size is a yardstick."""
    for small, large in itertools.combinations(costs, 2):
        growth = TOLERANCE * job(large) / job(small)
        for unit, before, after, noise in zip(Cost._fields, costs[small], costs[large], NOISE):
            if after > growth * before + noise:
                yield f"{before:,} {unit} at {small:,}, and {after:,} at {large:,}"


@pytest.fixture(scope="module")
def quiet_site(quiet_database, redis_server):
    with Site(quiet_database, redis_server) as site:
        site.migrate()
        site.start()
        yield site


@pytest.mark.slow
@pytest.mark.parametrize("subject, job, sizes", searches())
def test_no_cost_grows_faster_than_its_job(quiet_site, subject, job, sizes):
    costs = {}
    for size in sizes:
        mix = subject(quiet_site, size)
        if quiet_site.daemons[-1].running:
            wait_until_settled(quiet_site, LONG_WORK_S)
        for kind, action in mix.items():
            cost = costs.setdefault(kind, {})[size] = cost_of(quiet_site, action)
            print(f"{subject.__name__} {size:,}, {kind}: {cost}")
        found = {kind: cliff for kind in costs for cliff in cliffs(costs[kind], job)}
        assert not found
