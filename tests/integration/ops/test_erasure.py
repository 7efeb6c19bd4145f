"""After `erase`, no table holds the user or their data."""

import pytest

from contract import ABSENT, LONG_WORK_S, Event, ask_until_decided, expect
from costs import assert_cheap, fill, insert_rows, rows_read
from faults.proxy import Fault, Proxy
from faults.wire import mentions
from kept import in_tables

USER, DATA = "Ann.Secret@example.org", {"diet": "secret recipe"}


@pytest.fixture
def producer(site):
    """On a site of its own, because every table is searched."""
    site.start(feed_enabled=True)
    return site.producer


def tables_with_secrets(site):
    return {table for table, text in in_tables(site).items() if "secret" in text}


def test_registrations_of_every_state_keep_their_places_and_lose_their_user(site, producer):
    event = Event(producer, capacity=2, waitlist=True)
    requests = [event.request(op, user=USER, data=DATA) for op in ["register", "hold"] * 2]
    made = producer.ask_many(requests)
    event.cancel(made[3])
    other = event.register(user="bob", data="his own")
    assert tables_with_secrets(site) == {"registrations"}

    erasure = event.request("erase", user=USER.upper(), withdraw=False)
    expect(producer.ask(erasure), "ok", erased=4)
    for reply, state in zip(producer.ask_many(requests),
                            ["confirmed", "held", "waiting", "cancelled"]):
        expect(reply, state, replayed=True, user=ABSENT, data=ABSENT)
    expect(producer.ask(erasure), "ok", erased=4, replayed=True)
    expect(event.look_up(other), "waiting", user="bob", data="his own")
    assert tables_with_secrets(site) == set()


def test_a_giver_takes_nothing_from_the_new_owner(site, producer):
    event = Event(producer, capacity=1)
    ticket = event.register(user=USER, data=DATA)
    expect(event.release(ticket), "wrong_state")
    event.change(ticket, user="bob", data="his own")
    expect(event.erase(user=USER, cancel=True), "ok", erased=0)
    expect(event.look_up(ticket), "confirmed", user="bob", data="his own")
    assert tables_with_secrets(site) == set()


def test_someone_who_waits_leaves_the_line(producer):
    event = Event(producer, capacity=0, waitlist=True)
    erased, behind = event.register(user=USER), event.register(user="bob")
    event.erase(user=USER)
    event.restock(quantity=1)
    assert event.states(erased, behind) == ["cancelled", "confirmed"]


@pytest.mark.slow
def test_a_user_with_more_than_fits_a_transaction_is_erased_whole(site, producer):
    count = 5_000
    event = Event(producer, capacity=count + 1, waitlist=True, max_per_user=count + 1)
    fill(site, event, count, user_key=f"'{USER.lower()}'", data="'\"secret\"'")
    event.register(user=USER)
    waiter = event.register(user="bob", quantity=count + 1)
    assert tables_with_secrets(site) == {"registrations", "user_totals"}
    expect(ask_until_decided(producer, event.request("erase", user=USER, cancel=True)), "ok",
           erased=count + 1)
    assert tables_with_secrets(site) == set()
    expect(event.look_up(waiter), "confirmed")
    site.check()


def test_notices_that_are_not_delivered_yet_are_erased_and_then_delivered(site):
    site.start()
    event = Event(site.producer, capacity=0, waitlist=True)
    own, guest = event.register(user=USER, data=DATA), event.register(data=DATA)
    with Proxy(site.redis) as proxy:
        trap = proxy.spoil(Fault.STALL, mentions("promoted"))
        stuck = site.second_queue(**proxy.settings)
        stuck.push(event.request("restock", quantity=2))
        trap.wait()
        site.daemons[-1].kill()
    assert "outbox" in tables_with_secrets(site)
    event.change(guest, user=USER)
    expect(event.erase(user=USER), "ok", erased=2)
    assert tables_with_secrets(site) == set()

    stuck.redis.delete(stuck.key("lease"))
    site.start(redis_prefix=stuck.prefix)
    assert [(notice["registration"], notice.get("user"), notice.get("data"))
            for notice in stuck.wait_for_notices(event.name, 2)] == [
        (own["id"], None, None), (guest["id"], None, None)]


def test_each_notice_is_erased_without_reading_the_others(site, producer):
    count = 500
    event = Event(producer, capacity=0)
    insert_rows(site, "outbox", event, count, queue="'idle'", number="n",
                notice=f"""'{{"user":"{USER}"}}'""")
    assert_cheap(site, 20 * count, erase=lambda: expect(event.erase(user=USER), "ok"))
    assert tables_with_secrets(site) == set()


@pytest.mark.parametrize("count", [25, pytest.param(400, marks=pytest.mark.slow)])
def test_erasures_among_registrations_cost_in_step_with_their_number(quiet_site, count):
    def cost(count):
        event = Event(quiet_site.producer, capacity="unlimited", max_per_user=2)
        fill(quiet_site, event, count)
        requests = [event.request(op, user=f"u{n + 1}")
                    for n in range(count) for op in ("register", "erase")]

        def send():
            assert all(reply.get("erased") == 2 for reply in
                       quiet_site.producer.ask_many(requests, LONG_WORK_S)[1::2])

        return rows_read(quiet_site, send)

    few, many = cost(count), cost(4 * count)
    print(f"rows read: {few} and {many}")
    assert many < 5 * few


def test_withdrawing_keeps_only_what_is_confirmed(site, producer):
    event = Event(producer, capacity=3, waitlist=True, options={"a": 3, "b": 0})
    sold = event.register(user=USER, data=DATA, options="a")
    expect(event.change(sold, options="b", wait=True), "confirmed", position=1)
    held, _ = event.hold(user=USER), event.register(user="cy")
    waiting, behind = event.register(user=USER), event.register(user="bob")
    expect(event.erase(user=USER, withdraw=True, cancel=True), "invalid", field="withdraw")

    request = event.request("erase", user=USER, withdraw=True)
    for _ in range(2):
        expect(producer.ask(request), "ok", erased=3)
    expect(producer.ask(request | {"withdraw": False}), "id_conflict")
    expect(event.look_up(sold), "confirmed", options=["a"], position=ABSENT, user=ABSENT)
    assert event.states(held, waiting, behind) == ["cancelled", "cancelled", "confirmed"]
    assert event.notices(1) == [("promoted", behind["registration"])]
    assert tables_with_secrets(site) == set()
    site.check()


def test_withdrawing_leaves_a_lottery(producer):
    event = Event(producer, capacity=1, entries_until="2099-01-01T00:00:00Z")
    entry = expect(event.register(user=USER), "entered")
    event.erase(user=USER, withdraw=True)
    expect(event.look_up(entry), "cancelled")
    expect(event.get(), "ok", entered=0)


def test_a_long_withdrawal_promotes_none_of_the_users_own_waiters(producer):
    event = Event(producer, capacity=1, waitlist=True)
    event.hold(user=USER)
    event.burst(2500, user=USER)
    expect(ask_until_decided(producer, event.request("erase", user=USER, withdraw=True)), "ok")
    expect(event.get(), "ok", confirmed=0, held=0, waiting=0)
