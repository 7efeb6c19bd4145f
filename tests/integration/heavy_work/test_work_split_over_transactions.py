"""Work that is too much for one transaction gives the same answers as work that fits."""

import pytest

from contract import ABSENT, Event, cart, expect, new_pool, statuses


def test_more_promotions_than_fit_all_come_before_a_newcomer(clock):
    event = Event(clock.producer, capacity=0, waitlist=True)
    waiters = event.burst(2500)
    _, newcomer = clock.producer.ask_many([event.request("restock", quantity=2499),
                                           event.request()])
    expect(newcomer, "waiting", position=2)
    assert event.notices(2499) == [("promoted", waiter["id"]) for waiter in waiters[:-1]]


def test_more_expiries_than_fit_keep_their_order_and_come_before_promotions(clock):
    producer = clock.producer
    event = Event(producer, capacity=2400, waitlist=True, waitlist_order="fill")
    holds = producer.ask_many(event.request("hold", seconds=1 + n % 2) for n in range(2400))
    event.extend(holds[0], seconds=3)
    everything, one = event.register(quantity=2400), event.register()
    clock.advance(3)
    assert event.states(everything, one) == ["confirmed", "waiting"]
    in_order = holds[2::2] + holds[1::2] + holds[:1]
    assert event.notices(2401) == [*(("expired", hold["id"]) for hold in in_order),
                                   ("promoted", everything["id"])]


@pytest.mark.slow
def test_a_position_is_always_given_on_joining_and_later_up_to_ten_thousand(clock):
    event = Event(clock.producer, capacity=0, waitlist=True)
    line = event.burst(10_002)
    assert [waiter["position"] for waiter in line] == list(range(1, 10_003))
    event.cancel(line[0])
    expect(event.look_up(line[-2]), "waiting", position=10_000)
    expect(event.look_up(line[-1]), "waiting", position=ABSENT)


def test_a_user_with_very_many_registrations(producer):
    event = Event(producer, capacity=9999, max_per_user=250)
    mine = event.burst(250, user="ann")
    replies = producer.ask_many([*(event.request("cancel", one) for one in mine[:200]),
                                 event.request(user="ann", quantity=201)])
    expect(replies[-1], "user_limit", registrations=[one["id"] for one in mine[200:210]])


@pytest.mark.slow
def test_more_codes_than_fit_go_out_and_come_back_in_order(clock):
    producer = clock.producer
    pool = new_pool(producer, range(50_000), waitlist=True)
    sold = pool.burst(25, quantity=1000)
    hold = pool.hold(quantity=1000)
    pool.burst(24, "hold", quantity=1000, seconds=1)
    waiters = pool.burst(24, quantity=1000)
    clock.advance(1)
    found = producer.ask_many(pool.request("get_registration", one) for one in sold + waiters)
    assert [int(code) for reply in found for code in reply["codes"]] == list(range(49_000))

    *_, void, again = producer.ask_many([
        *(pool.request("cancel", one, keep=1) for one in sold),
        pool.request("get_code", code=24_999), pool.request("add_codes", codes=[1, "new"])])
    expect(void, "void")
    expect(again, "ok", added=1, capacity=25 + 25_000 + 1)
    expect(pool.confirm(hold), "confirmed", codes=[str(n) for n in range(49_000, 50_000)])
    clock.site.check()


@pytest.mark.slow
def test_more_options_than_fit_keep_every_event_in_order(clock):
    producer = clock.producer
    options = {f"{n:0200}": 9 for n in range(1000)}
    events = [Event(producer, capacity=9, options=options) for _ in range(60)]
    clock.advance(0, database_connections=1)
    option = next(iter(options))
    replies = producer.ask_many([
        cart(*(event.step(options=option) for event in events[:50])),
        *(event.request(options=option, quantity=8) for event in events),
        cart(*(event.step() for event in events[50:])),
        *(event.request("get_event") for event in events * 2)])
    assert statuses(replies) == ["ok"] + ["confirmed"] * 60 + ["ok"] * 121
    assert [reply["available"] for reply in replies[-120:]] == [0] * 120


def test_a_waitlist_with_many_kinds_of_waiter(clock):
    producer = clock.producer
    event = Event(producer, capacity=0, waitlist=True, options=dict.fromkeys(range(40), 10**6))
    line = producer.ask_many(event.request(quantity=1 + n // 40, options=n % 40)
                             for n in range(2400))
    event.set(capacity=sum(waiter["quantity"] for waiter in line[:2300]))
    assert event.states(*line[2299:2301]) == ["confirmed", "waiting"]
    assert event.notices(2300) == [("promoted", waiter["id"]) for waiter in line[:2300]]
