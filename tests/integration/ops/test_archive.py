"""The op `archive`: old rows go, and no count changes."""

import json
import random

import pytest

from contract import ABSENT, Event, cart, expect, new_hall, new_pool, statuses
from costs import ask_in_batches, insert_rows, set_tallies
from harness import wait_until
from kept import in_streams, in_tables

DAY_S = 24 * 3600
WEEK_S = 7 * DAY_S
COUNTING_VIEWS = "availability", "counts", "option_list"


def count(site, table):
    return site.value(f"SELECT COUNT(*) FROM headcount_{table}")


def counts(site, event):
    """All that says how many there are, in the reply and in the views."""
    fields = {name: value for name, value in event.get().items()
              if name not in ("id", "last_change")}
    views = [site.query(f"SELECT * FROM headcount_{view} WHERE event = %s", event.name)
             for view in COUNTING_VIEWS]
    return fields, views, site.value(
        "SELECT SUM(quantity) FROM headcount_supply WHERE event = %s", event.name)


def grow_old(clock):
    clock.advance(WEEK_S + 1)


def archive(clock, event, archived, **fields):
    before = counts(clock.site, event)
    reply = expect(event.archive(before=clock.after(-WEEK_S), **fields), "ok", archived=archived)
    assert counts(clock.site, event) == before
    return reply


@pytest.mark.slow
def test_a_year_of_sales_leaves_every_count_and_no_row(clock):
    site, chance = clock.site, random.Random(1)
    shop = Event(clock.producer, capacity=0, options={"small": 0, "large": 0})
    sold = expired = 0
    for quarter in range(4):
        for size in "small", "large":
            expect(shop.restock(quantity=2_000, options=size, producer="mill"), "ok")
        holds = ask_in_batches(clock.producer, [
            shop.request("hold", user=f"u{n % 70}", quantity=chance.randint(1, 3),
                         options=chance.choice(["small", "large"])) for n in range(900)])
        paid = chance.sample(holds, 360)
        replies = ask_in_batches(clock.producer, [shop.request("confirm", h) for h in paid]
                                 + [shop.request("redeem", h, quantity=1) for h in paid[:200]])
        assert set(statuses(replies)) == {"confirmed", "redeemed"}
        sold, expired = sold + 360, expired + 540
        clock.advance(91 * DAY_S)
    archive(clock, shop, expired)
    assert count(site, "roster") == sold
    site.check()
    archive(clock, shop, sold, sales=True)
    assert count(site, "registrations") == 0
    assert [(row["producer"], row["quantity"])
            for row in site.query("SELECT * FROM headcount_supply")] == [("mill", 16_000)]
    site.check()
    expect(shop.get(), "ok", redeemed=800)


@pytest.mark.parametrize("recount", [False, True])
def test_an_archived_sale_is_never_for_sale_again(clock, recount):
    event = Event(clock.producer, capacity=5, options={"vip": 3}, recount=recount)
    sale = event.register(quantity=4)
    event.redeem(sale)
    event.cancel(sale, keep=3, returned=True)
    event.register(quantity=2, options="vip")
    grow_old(clock)
    archive(clock, event, 2, sales=True)
    assert clock.site.run("check", "--repair").stdout.endswith("no differences.\n")
    expect(event.register(), "full")
    expect(event.restock(on_shelf=3), "ok", capacity=6, confirmed=5, redeemed=3, available=1)
    expect(event.restock(on_hand=9), "ok", capacity=14, available=9)
    expect(event.register(quantity=2, options="vip"), "full", option="vip")
    expect(event.cancel_event(), "ok", confirmed=5)
    clock.site.check()


def test_it_takes_only_what_is_old_and_over(clock):
    event = Event(clock.producer, capacity=3, waitlist=True, options={"a": 1, "b": 1})
    cancelled = event.cancel(event.register())
    sale, wisher = event.register(options="a"), event.register(options="b")
    expect(event.change(wisher, options="a", wait=True), "confirmed")
    hold, waiter = event.hold(seconds=30 * DAY_S), event.register()
    clock.advance(0.001)
    at_the_time = event.cancel(event.register())
    clock.advance(WEEK_S)
    everyone = cancelled, sale, wisher, hold, waiter, at_the_time
    gone = "unknown_registration"
    archive(clock, event, 1)
    assert event.states(*everyone) == [gone, "confirmed", "confirmed", "held", "waiting",
                                       "cancelled"]
    archive(clock, event, 1, sales=True)
    assert event.states(*everyone) == [gone, gone, "confirmed", "held", "waiting", "cancelled"]
    clock.advance(30 * DAY_S)
    assert event.states(hold, waiter) == ["expired", "confirmed"]
    clock.site.check()


def test_refusals(clock):
    event = Event(clock.producer, capacity=1)
    week_ago = clock.after(-WEEK_S)
    expect(event.archive(), "invalid", field="before")
    expect(event.archive(before=clock.after(0.001 - WEEK_S)), "invalid", field="before")
    expect(event.archive(before=week_ago, event="nowhere"), "unknown_event")
    expect(clock.producer.ask(cart(event.step("archive", before=week_ago))), "invalid")
    for other in new_pool(clock.producer, "ab"), new_hall(clock.producer, [("A", 1, 2)]):
        expect(other.archive(before=week_ago, sales=True), "invalid", field="sales")


def test_ids_are_forgotten_and_later_requests_find_nothing(clock):
    event = Event(clock.producer, capacity=5)
    making = event.request("hold", seconds=30 * DAY_S)
    hold = clock.producer.ask(making)
    grow_old(clock)
    confirming = event.request("confirm", hold)
    shipping = cart(event.step("redeem", hold))
    assert statuses(clock.producer.ask_many([confirming, shipping])) == ["confirmed", "ok"]
    request = event.request("archive", before=clock.after(-WEEK_S), sales=True)
    expect(clock.producer.ask(request), "ok", archived=1, replayed=ABSENT)
    before = counts(clock.site, event)
    expect(clock.producer.ask(request), "ok", archived=1, replayed=True)
    expect(clock.producer.ask(request | {"sales": False}), "id_conflict")
    expect(clock.producer.ask(confirming), "unknown_registration")
    expect(clock.producer.ask(shipping), "unknown_registration", step=1)
    expect(event.cancel(hold), "unknown_registration")
    assert counts(clock.site, event) == before
    expect(clock.producer.ask(making), "held", replayed=ABSENT)


def record_as_format_2_did(site, order):
    for name in {step["event"] for step in order["steps"]}:
        site.query("INSERT INTO headcount_requests (event_id, id, fingerprint, refused)"
                   " SELECT e.id, c.id, c.fingerprint, FALSE"
                   " FROM headcount_events e, headcount_carts c WHERE e.name = %s AND c.id = %s",
                   name, order["id"])
    site.query("UPDATE headcount_events SET kinds_of_ids = kinds_of_ids | 15")
    site.query("DELETE FROM headcount_carts WHERE id = %s", order["id"])


@pytest.mark.parametrize("is_of_format_2", [False, True])
def test_a_cart_is_forgotten_with_its_last_line(clock, is_of_format_2):
    site = clock.site
    mug, cap, box = (Event(clock.producer, capacity=500) for _ in range(3))
    order = cart(box.step("restock", quantity=1), mug.step(), *[cap.step("hold")] * 47, cap.step(),
                 id="order.7")
    expect(clock.producer.ask(order), "ok")
    if is_of_format_2:
        record_as_format_2_did(site, order)
    grow_old(clock)
    archive(clock, box, 0, sales=True)
    archive(clock, mug, 1, sales=True)
    archive(clock, cap, 47)
    reply = expect(clock.producer.ask(order), "ok", replayed=True, lapsed=list(range(2, 50)))
    assert statuses(reply["steps"]) == ["ok", *["unknown_registration"] * 48, "confirmed"]
    archive(clock, cap, 1, sales=True)
    assert "order.7" not in str(in_tables(site))
    expect(clock.producer.ask(order), "ok", replayed=ABSENT)


def test_nested_lines_count_for_their_cart(clock):
    north, south = (Event(clock.producer, capacity=1) for _ in range(2))
    order = cart({"op": "any", "quantity": 2, "steps": [north.step(), south.step()]}, id="a.1")
    expect(clock.producer.ask(order), "ok")
    grow_old(clock)
    archive(clock, north, 1, sales=True)
    expect(clock.producer.ask(order), "ok", replayed=True, lapsed=[1])
    archive(clock, south, 1, sales=True)
    expect(clock.producer.ask(order), "full", replayed=ABSENT)


def test_a_cart_of_the_same_id_in_other_events_stays(clock):
    mug, cap = (Event(clock.producer, capacity=5) for _ in range(2))
    orders = [cart(event.step(), id="order") for event in (mug, cap)]
    assert statuses(clock.producer.ask_many(orders)) == ["ok", "ok"]
    grow_old(clock)
    archive(clock, mug, 1, sales=True)
    assert [r.get("replayed") for r in clock.producer.ask_many(orders)] == [None, True]


@pytest.mark.slow
def test_events_that_share_carts_are_archived_at_once(clock):
    events = [Event(clock.producer, capacity=10_000) for _ in range(3)]
    orders = [cart(*(event.step() for event in events)) for _ in range(2_500)]
    assert set(statuses(ask_in_batches(clock.producer, orders))) == {"ok"}
    grow_old(clock)
    replies = clock.producer.ask_many(
        event.request("archive", before=clock.after(-WEEK_S), sales=True) for event in events)
    assert [reply["archived"] for reply in replies] == [2_500] * 3
    assert count(clock.site, "carts") == 0


@pytest.mark.parametrize("places", [2, 150])
def test_an_archived_sale_no_longer_counts_toward_its_user(clock, places):
    event = Event(clock.producer, capacity=1_000, max_per_user=places + 1)
    event.burst(places, user="ann")
    grow_old(clock)
    recent = event.register(user="ann")
    expect(event.register(user="ann"), "user_limit")
    assert count(clock.site, "user_totals") == (places > 100)
    replies = clock.producer.ask_many([
        event.request("archive", before=clock.after(-WEEK_S), sales=True),
        event.request(user="ann", quantity=places + 1), event.request(user="ann", quantity=places)])
    assert statuses(replies) == ["ok", "user_limit", "confirmed"]
    assert replies[1]["registrations"] == [recent["id"]]
    clock.site.check()


def test_archived_sales_keep_no_option_or_event_in_use(clock):
    event = Event(clock.producer, capacity=9, options={"early": 2})
    event.register(quantity=2, options="early")
    grow_old(clock)
    expect(event.set(remove_options="early"), "in_use")
    archive(clock, event, 1, sales=True)
    clock.producer.ask_many([event.request("set_event", remove_options="early"),
                             event.request("set_event", options={"early": 1})])
    again = expect(event.register(options="early"), "confirmed", available=6)
    expect(event.set(remove_options="early"), "in_use")
    expect(event.delete_event(), "in_use")
    clock.site.check()
    event.cancel(again)
    expect(event.delete_event(), "ok")
    expect(event.set(capacity=9), "ok", confirmed=0)
    clock.site.check()


def test_codes_and_seats_stay_as_they_are(clock):
    pool, hall = new_pool(clock.producer, "abc"), new_hall(clock.producer, [("A", 1, 3)])
    for event in pool, hall:
        event.cancel(event.register())
        event.register()
    pool.hold(code="c")
    hall.hold()
    grow_old(clock)
    for event in pool, hall:
        archive(clock, event, 2)
        expect(event.register(), "confirmed")
    expect(pool.get_code(code="a"), "void", registration=ABSENT)
    clock.site.check()


def test_a_lottery_keeps_its_list(clock):
    event = Event(clock.producer, capacity=2, entries_until=clock.after(60))
    entries = [event.register(user=f"u{n}") for n in range(5)]
    event.cancel(entries[0])
    clock.advance(60)
    event.cancel(entries[1])
    event.cancel(event.register())
    grow_old(clock)
    listed = clock.site.run("export", "--draw", event.name).stdout
    archive(clock, event, 2, sales=True)
    assert clock.site.run("export", "--draw", event.name).stdout == listed
    assert all(entry["id"] in listed for entry in entries[1:])


def test_old_supply_becomes_one_row(clock):
    site = clock.site
    event = Event(clock.producer, capacity=0)
    insert_rows(site, "restocks", event, 5_000, seq="n", quantity="IF(n % 2, 3, -1)",
                producer="IF(n = 7, 'farm', 'mill')", created_ms="1000 * n")
    set_tallies(site, event, last_seq=5_000, capacity=5_000)
    event.restock(quantity=4, producer="mill")
    for _ in range(2):
        archive(clock, event, 0)
        assert [(row["producer"], row["quantity"], row["created_ms"]) for row in site.query(
            "SELECT * FROM headcount_restocks ORDER BY seq")] == [
                (None, 5_000, 5_000_000), ("mill", 4, clock.now_ms)]


def test_the_feed_gets_one_entry(clock):
    clock.site.settings["feed_enabled"] = True
    event = Event(clock.producer, capacity=5)
    event.burst(3)
    grow_old(clock)
    reply = archive(clock, event, 3, sales=True)
    event.register()

    def entries():
        found = clock.producer.redis.xrange(clock.producer.key("changes"))
        return len(found) >= 2 and [json.loads(fields["json"]) for _, fields in found]

    entry, later = wait_until(entries, "the feed")
    assert entry == {"event": event.name, "number": 5, "type": "event", "cause": "archive",
                     "request": reply["id"], "at": clock.after(0), "available": 2,
                     "before": clock.after(-WEEK_S), "sales": True}
    assert later["number"] == 6


def passed_on_hold(clock):
    """A guest's hold has expired, and has since been Ann's and then Bob's. Its notice shows Ann's
    data, and no user."""
    event = Event(clock.producer, capacity=5)
    hold = event.hold(data="marker", seconds=WEEK_S)
    grow_old(clock)
    event.confirm(hold)
    event.change(hold, user="person-ann")
    expect(event.change(hold, user="person-bob", data={}), "confirmed")
    event.cancel(hold)
    event.notices(1)
    wait_until(lambda: not count(clock.site, "outbox"), "the notice to be delivered")
    return event


def test_an_erasure_still_finds_the_copies_of_what_was_archived(clock):
    site, event = clock.site, passed_on_hold(clock)
    archive(clock, event, 1)
    assert "marker" in in_streams(clock.producer)["notices"]
    assert site.run("erase", "person-ann").returncode == 0
    everything = str(in_tables(site) | in_streams(clock.producer))
    assert "marker" not in everything and "person-ann" not in everything


def test_nothing_of_its_users_outlasts_an_archived_registration_for_good(clock):
    site = clock.site
    event = passed_on_hold(clock)
    archive(clock, event, 1)
    assert "person" not in str(in_tables(site))
    grow_old(clock)
    wait_until(lambda: not count(site, "notice_owners"), "the owners to be forgotten")
