"""Work must not grow with the data. The server's count of rows read shows that without a timer."""

import pytest

from contract import Event, expect, new_pool
from costs import assert_cheap, rows_read
from harness import Site, wait_until

MANY = 5_000


@pytest.fixture(scope="module")
def quiet_site(quiet_database, redis_server):
    """One for all these tests, so that each meets tables that have other events' rows too."""
    with Site(quiet_database, redis_server) as site:
        site.migrate()
        site.start()
        yield site


def test_the_next_code_of_a_nearly_used_up_pool(quiet_site):
    pool = new_pool(quiet_site.producer, range(2 * MANY))
    pool.burst(MANY // 100, quantity=100)
    hold = pool.hold()
    assert_cheap(quiet_site,
                 register=lambda: expect(pool.register(), "confirmed", codes=[str(MANY)]),
                 confirm=lambda: expect(pool.confirm(hold), "confirmed"),
                 redeem=lambda: expect(pool.redeem(code=7), "redeemed"),
                 add=lambda: expect(pool.add_codes(codes=["new", 7]), "ok", added=1),
                 cancel=lambda: expect(pool.cancel(hold), "cancelled"))


def test_a_pool_that_was_used_up_from_flyers(quiet_site):
    pool = new_pool(quiet_site.producer, range(MANY))
    quiet_site.producer.ask_many(pool.request("redeem", code=code) for code in range(MANY - 1))
    expect(pool.register(quantity=2), "full")
    assert_cheap(quiet_site, refuse=lambda: expect(pool.register(quantity=2), "full"),
                 register=lambda: expect(pool.register(), "confirmed", codes=[str(MANY - 1)]))


def test_requests_and_views_on_a_large_event(quiet_site):
    producer = quiet_site.producer
    event, small = Event(producer, capacity=2 * MANY, max_per_user=2), Event(producer, capacity=9)
    made = producer.ask_many(event.request("hold", user=f"u{n}") for n in range(MANY))
    small.register(user="U7")

    def select(view, where, count, *values):
        def action():
            assert len(quiet_site.query(f"SELECT * FROM headcount_{view} WHERE {where}",
                                        *values)) == count
        return action

    assert_cheap(
        quiet_site,
        register=lambda: expect(event.register(user="u9"), "confirmed"),
        refuse=lambda: expect(event.register(user="u9"), "user_limit"),
        replay=lambda: expect(event.hold(id=made[8]["id"], user="u8"), "held", replayed=True),
        look_up=lambda: expect(event.look_up(made[-1]), "held"),
        confirm=lambda: expect(event.confirm(made[-2]), "confirmed"),
        get_event=lambda: expect(event.get(), "ok"),
        by_event=select("roster", "event = %s", 1, small.name),
        by_user=select("roster", "user_key = 'u7'", 2),
        by_name=select("roster", "event = %s AND registration = %s", 1, event.name, made[5]["id"]),
        availability=select("availability", "event = %s", 1, event.name))


def test_availability_reads_only_the_holds_that_are_due(quiet_site):
    event = Event(quiet_site.producer, capacity=2 * MANY)
    quiet_site.producer.ask_many(event.request("hold") for _ in range(MANY))

    def held():
        [row] = quiet_site.query("SELECT * FROM headcount_availability WHERE event = %s",
                                 event.name)
        return row["held"]

    event.hold(seconds=1)
    with quiet_site.locked(event.name):  # So no sweep ends the hold.
        wait_until(lambda: held() == MANY, "the hold to run out")
        assert_cheap(quiet_site, availability=held)


@pytest.mark.slow
@pytest.mark.parametrize("order", ["strict", "fill"])
@pytest.mark.parametrize("options", [[], ["player"]], ids=["the event", "an option"])
def test_a_long_waitlist(quiet_site, order, options):
    event = Event(quiet_site.producer, capacity=9 if options else 1, options={"player": 1},
                  waitlist=True, waitlist_order=order)
    inside, first, *_, last = event.burst(MANY + 1, options=options)
    assert_cheap(
        quiet_site,
        join=lambda: expect(event.register(options=options), "waiting", position=MANY + 1),
        pass_by=lambda: expect(event.register(wait=False), "confirmed" if options else "full"),
        promote=lambda: (event.cancel(inside), expect(event.look_up(first), "confirmed")),
        leave=lambda: expect(event.cancel(last), "cancelled"))


@pytest.mark.parametrize("events", [MANY, pytest.param(100_000, marks=pytest.mark.slow)])
def test_an_idle_daemon_scans_no_table(quiet_site, events):
    quiet_site.producer.ask_many({"op": "restock", "event": f"{events}-{n}", "quantity": 1}
                                 for n in range(events))

    def selects():
        return quiet_site.database.status("Com_select")["Com_select"]

    enough = selects() + 12
    # Each look at the counters reads a few rows itself, so the allowance is wider here.
    assert rows_read(quiet_site, lambda: wait_until(lambda: selects() >= enough, "polls")) < 1000
