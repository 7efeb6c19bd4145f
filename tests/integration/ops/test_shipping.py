"""`redeemed`, stock takes of the whole shelf, returns, and undoing a scan."""

import pytest

from contract import ABSENT, Event, cart, expect, new_hall, new_pool, statuses
from harness import unique


def counts(site, event):
    [row] = site.query("SELECT room, redeemed, on_shelf FROM headcount_counts WHERE event = %s",
                       event.name)
    return tuple(row.values())


def take_back(item, order, quantity):
    return cart(*(item.step(op, order, quantity=quantity) for op in ("unredeem", "cancel")))


def test_a_stock_take_does_not_sell_unshipped_goods_again(producer, shared_site):
    item = Event(producer, capacity=10)
    order = item.register(quantity=10)
    expect(item.restock(on_shelf=10), "ok", capacity=10, redeemed=0, available=0)
    item.redeem(order, quantity=4)
    assert counts(shared_site, item) == (0, 4, 6)
    expect(item.restock(on_shelf=7), "ok", capacity=11, redeemed=4, available=1)
    expect(item.restock(on_shelf=5, only_free=True), "full")
    expect(item.restock(on_shelf=0), "ok", capacity=4, confirmed=10, available=0)


def test_an_order_ships_in_parts_with_a_return_between(producer, shared_site):
    item = Event(producer, capacity=10)
    order = item.register(quantity=5)
    expect(item.redeem(order, quantity=3), "redeemed")
    back = take_back(item, order, 1)
    assert statuses(producer.ask_many([back, back])) == ["ok", "ok"]
    assert counts(shared_site, item) == (6, 2, 8)
    expect(item.redeem(order, quantity=2), "redeemed", quantity=4, redeemed=4)
    assert counts(shared_site, item) == (6, 4, 6)
    expect(producer.ask(take_back(item, order, 5)), "too_many", step=1)
    expect(item.restock(on_shelf=6), "ok", capacity=10, available=6)


def test_a_return_or_a_find_goes_to_the_waitlist(producer):
    item = Event(producer, capacity=1, waitlist=True)
    order, *waiters = item.burst(4)
    item.redeem(order)
    producer.ask(take_back(item, order, 1)), item.restock(on_shelf=2)
    assert item.states(*waiters) == ["confirmed", "confirmed", "waiting"]


def test_only_confirmed_places_count_as_redeemed(producer):
    gig = Event(producer, capacity=10, recount=True)
    ticket, other = gig.burst(2, quantity=3, user="ann")
    gig.redeem(ticket), gig.redeem(other, quantity=1)
    expect(gig.cancel(ticket, keep=1, returned=True), "confirmed", redeemed=1)
    expect(gig.get(), "ok", redeemed=2)
    gig.change(ticket, add=1)
    expect(gig.get(), "ok", redeemed=2)
    gig.cancel(ticket, returned=True)
    expect(gig.erase(user="ann"), "ok")
    expect(gig.get(), "ok", redeemed=1)
    expect(gig.cancel_event(), "ok", redeemed=0)


def test_check_recounts_what_is_redeemed(site):
    site.start()
    gig = Event(site.producer, capacity=10)
    gig.redeem(gig.register(quantity=3), quantity=2)
    site.query("UPDATE headcount_events SET redeemed = 7")
    done = site.run("check")
    assert done.returncode == 1 and "redeemed" in done.stdout
    site.run("check", "--repair")
    expect(gig.get(), "ok", redeemed=2)
    site.check()


def test_a_ticket_that_was_scanned_by_mistake_scans_again(producer, shared_site):
    hall = new_hall(producer, [("A", 1, 4)])
    ticket = hall.register(quantity=2)
    scan, undo = hall.request("redeem", ticket), hall.request("unredeem", ticket)
    producer.ask(scan)
    expect(producer.ask(undo), "confirmed", seats=["A-1", "A-2"], redeemed=ABSENT,
           redeemed_at=ABSENT)
    expect(producer.ask(scan), "redeemed", replayed=True, redeemed=ABSENT)
    assert not shared_site.query("SELECT 1 FROM headcount_check_ins WHERE event = %s", hall.name)
    expect(hall.redeem(ticket), "redeemed", redeemed=2)
    expect(producer.ask(undo), "confirmed", replayed=True, redeemed=2)


def test_what_cannot_be_unredeemed(producer):
    gig = Event(producer, capacity=5)
    ticket, hold = gig.register(quantity=2), gig.hold()
    expect(gig.ask("unredeem", ticket, quantity=1), "too_many", redeemed=0)
    expect(gig.ask("unredeem", ticket), "confirmed")
    expect(gig.ask("unredeem", hold), "wrong_state", state="held")
    expect(gig.ask("unredeem", registration="nobody"), "unknown_registration")
    expect(gig.ask("unredeem", code="A"), "unknown_code")
    expect(gig.ask("unredeem", code="A", quantity=1), "invalid", field="quantity")
    expect(gig.ask("unredeem"), "invalid", field="code")
    expect(gig.get(), "ok", last_change=3)


def test_a_redeemed_code_is_made_good_again(producer, shared_site):
    pool = new_pool(producer, "ABC")
    coupon = pool.register()
    pool.redeem(code="A")
    undo = pool.request("unredeem", code="a")
    expect(producer.ask(undo), "issued", code="A", registration=coupon["registration"])
    expect(pool.ask("unredeem", code="A"), "issued")
    assert not shared_site.query("SELECT 1 FROM headcount_code_list WHERE event = %s "
                                 "AND redeemed_at IS NOT NULL", pool.name)
    expect(pool.redeem(code="A"), "redeemed")
    expect(producer.ask(undo), "redeemed", replayed=True)
    expect(producer.ask(cart(pool.step("unredeem", code="A"), pool.step(quantity=9))), "full")
    expect(pool.get_code(code="A"), "redeemed")
    expect(pool.get(), "ok", redeemed=0, available=2)

    pool.cancel(coupon), pool.hold(code="B")
    for code, state in ("A", "void"), ("B", "held"), ("C", "free"):
        expect(pool.ask("unredeem", code=code), "wrong_state", state=state)


def test_a_pass_enters_once_a_day_and_can_leave_and_come_back(producer):
    passes = Event(producer, capacity=9)
    days = [Event(producer, capacity=9, max_per_user=1) for _ in range(3)]
    ticket = passes.register()

    def enter(day):
        return producer.ask(cart(
            passes.step("get_registration", ticket, only_if={"state": "confirmed"}),
            day.step(user=ticket["registration"])))

    for day in days:
        visit = expect(enter(day), "ok")["steps"][1]
        expect(enter(day), "user_limit", step=2)
        day.cancel(visit)
        expect(enter(day), "ok")
    passes.cancel(ticket)
    expect(enter(days[0]), "wrong_state", step=1)


def test_a_guarded_stock_take_is_refused_after_any_change(producer):
    item = Event(producer, capacity=5)
    seen = {"last_change": item.get()["last_change"]}
    item.register()
    stale = item.request("restock", on_shelf=4, only_if=seen)
    now = expect(producer.ask(stale), "wrong_state", last_change=2, state=ABSENT)
    fresh = item.request("restock", on_shelf=4, only_if={"last_change": now["last_change"]})
    expect(producer.ask(fresh), "ok", capacity=4, last_change=3)
    expect(producer.ask(fresh), "ok", replayed=True)
    expect(producer.ask(stale), "wrong_state", last_change=2, replayed=True)
    expect(producer.ask(cart(item.step("restock", quantity=1, only_if=seen))), "wrong_state",
           step=1)


def test_a_missing_item_has_had_no_change(producer):
    count = {"op": "restock", "event": unique("item"), "on_shelf": 0, "skip_unchanged": True}
    expect(producer.ask(count, only_if={"last_change": 1}), "unknown_event")
    expect(producer.ask(count, only_if={"last_change": 0}), "ok", last_change=1)
    expect(producer.ask(count, only_if={"last_change": 0}), "wrong_state")


@pytest.mark.parametrize("field", ["on_shelf", "on_hand"])
def test_a_skipped_stock_take_leaves_no_trace_but_is_remembered(producer, shared_site, field):
    item = Event(producer, capacity=5)
    same = item.request("restock", skip_unchanged=True, **{field: 5})
    expect(producer.ask(same), "ok", last_change=1)
    expect(item.restock(skip_unchanged=True, **{field: 4}), "ok", last_change=2)
    expect(producer.ask(same), "ok", capacity=4, replayed=True)
    item.restock(**{field: 4})
    supply = shared_site.query("SELECT quantity FROM headcount_supply WHERE event = %s", item.name)
    assert sorted(row["quantity"] for row in supply) == [-1, 0]


@pytest.mark.parametrize("fields, field", [
    ({"on_shelf": -1}, "on_shelf"), ({"on_shelf": 1, "quantity": 1}, "on_shelf"),
    ({"on_shelf": 1, "on_hand": 1}, "on_shelf"), ({"on_shelf": 1, "options": "a"}, "options"),
    ({"on_shelf": 10**12}, "on_shelf"), ({"quantity": 1, "only_if": {"state": "held"}}, "only_if")])
def test_a_malformed_count_of_the_shelf(producer, fields, field):
    item = Event(producer, capacity=5, options={"a": 5})
    item.redeem(item.register())
    expect(item.restock(**fields), "invalid", field=field)


def test_the_view_of_room_leaves_out_what_a_newcomer_cannot_have(producer, shared_site):
    reserved = Event(producer, capacity=9, options={"crew": {"reserved": 4}})
    line = Event(producer, capacity=3, waitlist=True)
    hall = new_hall(producer, [("A", 1, 4, "box"), ("B", 1, 2)])
    unlimited, cancelled = Event(producer, capacity="unlimited"), Event(producer, capacity=5)
    reserved.register(options="crew"), cancelled.cancel_event()
    _, waiter = line.burst(2, quantity=2)
    events = reserved, line, hall, unlimited, cancelled
    assert [counts(shared_site, event) for event in events] == [
        (5, 0, 9), (0, 0, 3), (2, 0, 6), (None, 0, None), (0, 0, 5)]
    line.cancel(waiter)
    assert counts(shared_site, line) == (1, 0, 3)
