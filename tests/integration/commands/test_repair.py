"""`headcount check` finds damage to each tally of wishes, entries, codes, users and seats.

An event that has lost rows is named too, and harms no other.
"""

import pytest

from contract import Event, expect, new_hall, new_pool, statuses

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


@pytest.mark.slow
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


def expect_error_and_no_harm(site, daemon, damaged, request):
    healthy = Event(site.producer, capacity=9)
    replies = site.producer.ask_many([healthy.request(), request, healthy.request()])
    assert statuses(replies) == ["confirmed", "error", "confirmed"]
    assert f'"{damaged.name}" has lost rows: run `headcount check`' in daemon.log


def expect_named(site, event, difference, *flags, status=1):
    result = site.run("check", *flags)
    assert (result.returncode, result.stdout.splitlines()[0]) == (
        status, f"{event.name}: {difference}")


def test_an_operation_whose_row_is_missing_is_named_and_ended(site):
    daemon = site.start()
    event = Event(site.producer, capacity=2)
    site.query("UPDATE headcount_events SET has_operation = TRUE, due_ms = 1")
    expect_error_and_no_harm(site, daemon, event, event.request())
    difference = "operations under way is 1, but the rows say 0"
    expect_named(site, event, difference)
    expect_named(site, event, difference, "--repair", status=0)
    expect(event.register(user="ann"), "confirmed")
    expect(event.ask("erase", user="ann"), "ok", erased=1)


def test_a_lottery_whose_row_is_missing_is_named_and_closed_anew(site):
    daemon = site.start()
    event = Event(site.producer, capacity=2, entries_until=LATER, draw="manual")
    event.register(user="ann"), event.set(entries_until="2001-01-01T00:00:00Z")
    digest = event.get()["entries_digest"]
    site.query("DELETE FROM headcount_lotteries")
    expect_error_and_no_harm(site, daemon, event, event.request("draw", seed="1"))
    expect_named(site, event, "closed lotteries is 1, but the rows say 0", "--repair", status=0)
    expect(event.draw(seed="1"), "ok", confirmed=1, entries_digest=digest)


@pytest.mark.parametrize("run", [0, 1])
def test_a_missing_run_is_named_and_nothing_is_mended_until_it_is_back(site, run):
    daemon = site.start()
    hall = new_hall(site.producer, [("A", 1, 5), ("B", 1, 5)])
    hall.register(seats="A-1")
    site.query("CREATE TABLE saved SELECT * FROM headcount_runs WHERE run = %s", run)
    site.query("DELETE FROM headcount_runs WHERE run = %s", run)
    expect_error_and_no_harm(site, daemon, hall, hall.request(quantity=5))
    expect_named(site, hall, "runs missing is 0, but the rows say 1", "--repair")

    site.query("INSERT INTO headcount_runs SELECT * FROM saved")
    site.query("DROP TABLE saved")
    site.check()
    expect(hall.register(quantity=5), "confirmed", seats=[f"B-{n}" for n in range(1, 6)])

    site.query("DELETE FROM headcount_runs WHERE run = %s", run)
    expect(hall.ask("delete_event", force=True), "ok")


def test_groups_of_runs_that_are_loaded_together_are_not_taken_for_lost(producer):
    hall = new_hall(producer, [(f"R{n}", 1, 1) for n in range(20)])
    expect(hall.register(seats=["R0-1", "R9-1", "R19-1"]), "confirmed")
