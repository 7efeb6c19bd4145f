"""Two daemons on two queues and one database, where only the event's lock keeps the limits."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from contract import Event, cart, expect, new_hall, new_pool, statuses
from harness import Database, Site, unique


@pytest.fixture
def queues(site):
    site.start()
    yield site.producer, site.second_queue()
    site.check()


def race(queues, bursts):
    """Sends one burst down each queue at the same time, and gives all the replies."""
    with ThreadPoolExecutor() as pool:
        return sum(pool.map(lambda queue, burst: queue.ask_many(burst), queues, bursts), [])


def test_a_race_for_the_last_places_has_one_winner(queues):
    for _ in range(20):
        event = Event(queues[0], capacity=2)
        replies = race(queues, [[event.request(quantity=2) for _ in range(10)] for _ in queues])
        assert Counter(statuses(replies)) == {"confirmed": 1, "full": 19}


def test_a_long_rush_passes_no_limit(site, queues):
    event = Event(queues[0], capacity=700, options={"a": 300}, max_per_user=2)
    replies = []
    for start in range(0, 2000, 100):
        replies += race(queues, [[event.request(user=n // 2, options=["a"] * (n % 2))
                                  for n in range(start, start + 100)] for _ in queues])
    roster = site.roster(event.name)
    assert set(roster) == {reply["id"] for reply in replies if reply["status"] == "confirmed"}
    assert set(statuses(replies)) == {"confirmed", "full", "user_limit"}
    assert len(roster) == 700
    assert sum(row["options"] != "[]" for row in roster.values()) == 300
    assert max(Counter(row["user"] for row in roster.values()).values()) == 2


@pytest.mark.parametrize("snapshot_isolation", ["ON", "OFF"])
def test_a_count_is_not_stale_after_the_lock(redis_server, snapshot_isolation):
    options = ["--transaction-isolation=REPEATABLE-READ",
               f"--loose-innodb-snapshot-isolation={snapshot_isolation}"]
    with Database(options) as database, Site(database, redis_server) as site:
        site.migrate()
        site.start()
        queues = site.producer, site.second_queue()
        event = Event(site.producer, capacity=99, max_per_user=1)
        for user in range(30):
            replies = race(queues, [[event.request(user=user)] for _ in queues])
            assert sorted(statuses(replies)) == ["confirmed", "user_limit"]


def test_one_request_down_both_queues_takes_effect_once(queues):
    for _ in range(20):
        restock = {"id": unique(), "op": "restock", "event": unique(), "quantity": 5}
        replies = race(queues, [[restock]] * 2)
        assert sorted(reply.get("replayed", False) for reply in replies) == [False, True]
        assert [reply["capacity"] for reply in replies] == [5, 5]


# Two new registrations would also collide on their primary key. The next two races make none,
# so only the lock keeps them right.
def test_cancelling_down_both_queues_frees_each_place(queues):
    event = Event(queues[0], capacity=60)
    made = event.burst(60)
    for pair in zip(made[:30], made[30:]):
        race(queues, [[event.request("cancel", reply)] for reply in pair])
    expect(event.get(), "ok", confirmed=0, available=60)


def test_no_code_is_redeemed_twice(queues):
    pool = new_pool(queues[0], range(30))
    for sold in pool.burst(30):
        replies = race(queues, [[pool.request("redeem", code=sold["codes"][0])] for _ in queues])
        assert sorted(statuses(replies)) == ["already_redeemed", "redeemed"]


def test_no_code_is_handed_out_twice(queues):
    pool = new_pool(queues[0], range(500))
    replies = [reply for _ in range(30)
               for reply in race(queues, [[pool.request() for _ in range(10)] for _ in queues])]
    assert sorted(int(code) for reply in replies for code in reply.get("codes", [])) == list(
        range(500))


def test_carts_in_opposite_orders_finish_with_nothing_half_taken(site, queues):
    events = [Event(queues[0], capacity=capacity) for capacity in (400, 250, 400)]
    deadlocks = site.database.status("Innodb_deadlocks")
    replies = []
    for _ in range(40):
        replies += race(queues, [[cart(*(event.step() for event in order)) for _ in range(5)]
                                 for order in (events, events[::-1])])
    assert Counter(statuses(replies)) == {"ok": 250, "full": 150}
    winners = {reply["id"] for reply in replies if reply["status"] == "ok"}
    for event in events:
        assert {name.split(".")[0] for name in site.roster(event.name)} == winners
        expect(event.get(), "ok", confirmed=250)
    assert site.database.status("Innodb_deadlocks") == deadlocks


def test_a_notice_goes_to_the_queue_that_last_changed_the_event(queues):
    event = Event(queues[0], capacity=1, waitlist=True)
    sold, waiter = event.burst(2)
    queues[1].ask(event.request("cancel", sold))
    assert queues[1].wait_for_notices(event.name, 1)[0]["registration"] == waiter["id"]
    assert queues[0].notices() == []


def test_a_refusal_does_not_redirect_the_notices(clock):
    event = Event(clock.producer, capacity=1, hold_seconds=1)
    hold = event.hold()
    other = clock.site.second_queue()
    expect(other.ask(event.request()), "full")
    clock.advance(1)
    assert event.notices(1) == [("expired", hold["id"])]
    assert other.notices() == []


def test_a_race_for_one_code_has_one_winner(queues):
    pool = new_pool(queues[0], range(20))
    for code in range(20):
        replies = race(queues, [[pool.request(op, code=code)] for op in ("hold", "register")])
        assert statuses(replies) in (["held", "code_taken"], ["code_taken", "confirmed"])


def test_a_ticket_is_passed_on_once_and_checked_in_once(queues):
    event = Event(queues[0], capacity=20)
    for ticket in event.burst(20, user="ann"):
        replies = race(queues, [[event.request("change", ticket, user=to, only_if={"user": "ann"}),
                                 event.request("redeem", ticket)] for to in ("bob", "cy")])
        assert sorted(statuses(replies)) == ["already_redeemed", "confirmed", "redeemed",
                                             "wrong_state"]


def test_returns_down_both_queues_each_count(queues):
    item = Event(queues[0], capacity=41)
    order = item.register(quantity=41)
    item.redeem(order)
    for _ in range(20):
        race(queues, [[cart(*(item.step(op, order, quantity=1) for op in ("unredeem", "cancel")))]
                      for _ in queues])
    expect(item.get(), "ok", confirmed=1, redeemed=1, available=40)


def test_no_seat_is_given_twice(site, queues):
    hall = new_hall(queues[0], [(row, 1, 12) for row in range(20)])
    replies = []
    for row in range(20):
        replies += race(queues, [[hall.request(seats=[f"{19 - row}-5", f"{19 - row}-6"]),
                                  *(hall.request("hold", quantity=n) for n in (3, 2, 1, 1))]
                                 for _ in queues])
    given = [(seat, reply["id"]) for reply in replies if "message" not in reply
             for seat in reply["seats"]]
    assert sorted(given) == sorted((row["seat"], row["registration"])
                                   for row in site.query("SELECT * FROM headcount_seat_list"))
