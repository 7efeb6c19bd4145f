"""`headcount check` finds damage to each tally of wishes, entries, codes, users and seats."""

import pytest

from contract import Event, new_hall, new_pool

LATER = "2999-01-01T00:00:00Z"


def wishes(producer):
    event = Event(producer, capacity=9, options={"a": 0}, waitlist=True)
    event.change(event.register(), options="a", wait=True)


def entries(producer):
    Event(producer, capacity=9, options={"a": 9}, entries_until=LATER).register(user=1, options="a")


def codes(producer):
    pool = new_pool(producer, "ABCDE")
    pool.hold(code="D"), pool.cancel(pool.register(quantity=2), keep=1, reuse=True)


def users(producer):
    event = Event(producer, capacity=999, options={"a": 999}, max_per_user=999)
    event.burst(300, user="ann", options="a"), event.register(user="ann")


def seats(producer):
    hall = new_hall(producer, [("A", 1, 5), ("B", 1, 5, "box")])
    hall.register(quantity=2), hall.hold(options="box"), hall.block_seats(seats="A-5")


DAMAGE = {
    wishes: ["events.wishes"],
    entries: ["events.entered", "options.entered"],
    codes: ["events.held_codes", "events.returned_codes", "events.capacity"],
    users: ["user_totals.places", "user_totals.live", "user_totals.entered",
            "user_totals.option_places", "events.user_totals"],
    seats: ["events.seat_count", "events.run_count", "events.capacity", "options.seat_count",
            "options.capacity", "runs.states", "seat_gaps.gaps"],
}
WRONG = {"option_places": "'77\\ta\\n'", "states": "REPLACE(states, 'x', '.')", "gaps": "''"}


@pytest.mark.parametrize("make", DAMAGE)
def test_check_finds_and_repairs_each_tally(site, make):
    site.start()
    make(site.producer)
    site.check()
    for table, column in (name.split(".") for name in DAMAGE[make]):
        def values():
            return site.query(f"SELECT {column} FROM headcount_{table}")

        right = values()
        site.query(f"UPDATE headcount_{table} SET {column} = {WRONG.get(column, 77)}")
        assert values() != right
        assert site.run("check").returncode == 1, column
        assert site.run("check", "--repair").returncode == 0, column
        site.check()
        if "user_totals" in (table, column):
            # A repair may drop a user's totals, which the next request adds up again.
            site.producer.ask(event=site.value("SELECT name FROM headcount_events"), user="ann",
                              quantity=999)
        assert values() == right, column
