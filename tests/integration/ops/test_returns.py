"""What was used is not sold again: `returned`, and the other ways to give places back."""

import pytest

from contract import ABSENT, Event, cart, expect, new_hall, new_pool


def supply(site, event):
    return [row["quantity"] for row in site.query(
        "SELECT quantity FROM headcount_supply WHERE event = %s", event.name)]


def shipped(item, quantity, redeemed, **fields):
    order = item.register(quantity=quantity, **fields)
    expect(item.redeem(order, quantity=redeemed), "redeemed")
    return order


@pytest.mark.parametrize("amount", [{}, {"quantity": 1}, {"keep": 4}])
def test_shipped_goods_are_not_cancelled_without_a_word_on_where_they_are(producer, amount):
    item = Event(producer, capacity=5, waitlist=True)
    order, waiter = shipped(item, 5, 5), item.register()
    expect(item.cancel(order, **amount), "already_redeemed", quantity=5, redeemed=5, available=0)
    assert item.states(order, waiter) == ["confirmed", "waiting"]


def test_unshipped_places_go_back_first_and_need_no_word(producer):
    item = Event(producer, capacity=5)
    order = shipped(item, 5, 3)
    expect(item.cancel(order, quantity=1), "confirmed", quantity=4, redeemed=3)
    expect(item.cancel(order, quantity=1, returned=False), "confirmed", quantity=3, redeemed=3)
    expect(item.get(), "ok", capacity=5, available=2, on_shelf=2)


def test_what_came_back_is_for_sale_again(producer, shared_site):
    item = Event(producer, capacity=5, waitlist=True)
    order, waiter = shipped(item, 5, 4), item.register(quantity=2)
    expect(item.cancel(order, quantity=2, returned=True), "confirmed", quantity=3, redeemed=3)
    assert item.states(waiter) == ["confirmed"]
    expect(item.cancel(order, returned=True), "cancelled", redeemed=ABSENT, redeemed_at=ABSENT)
    expect(item.get(), "ok", capacity=5, redeemed=0, on_shelf=5)
    assert supply(shared_site, item) == []


def test_what_did_not_come_back_leaves_every_limit_once(producer, shared_site):
    item = Event(producer, capacity=10, options={"red": 6, "blue": 4, "gift": "unlimited"})
    order = shipped(item, 5, 3, options=["red", "gift"])
    refund = item.request("cancel", order, returned=False)
    for reply in producer.ask_many([refund, refund]):
        expect(reply, "cancelled", redeemed=ABSENT, available=7)
    expect(producer.ask(refund | {"returned": True}), "id_conflict")
    expect(producer.ask(refund | {"returned": None}), "id_conflict")
    fields = expect(item.get(), "ok", capacity=7, redeemed=0, on_shelf=7)
    assert {name: option["capacity"] for name, option in fields["options"].items()} == {
        "red": 3, "blue": 4, "gift": None}
    assert supply(shared_site, item) == [-3]


def test_used_seats_that_are_not_returned_are_blocked(producer, shared_site):
    hall = new_hall(producer, [("A", 1, 4, "box")])
    party = shipped(hall, 4, 2, options="box")
    refund = hall.step("cancel", party, keep=1, returned=False)
    expect(producer.ask(cart(refund, hall.step(quantity=9))), "full", step=2)
    expect(hall.get(), "ok", capacity=4, redeemed=2)

    expect(producer.ask(cart(refund)), "ok")
    assert [row["status"] for row in shared_site.query(
        "SELECT status FROM headcount_seat_list WHERE event = %s ORDER BY position", hall.name)
    ] == ["confirmed", "blocked", "free", "free"]
    assert expect(hall.get(), "ok", capacity=3, redeemed=1)["options"]["box"]["capacity"] == 3
    expect(hall.block_seats(seats="A-2", blocked=False), "ok", capacity=4)


def test_a_pool_and_a_cancelled_event_need_no_word(producer):
    pool, gig = new_pool(producer, "AB"), Event(producer, capacity=2)
    expect(pool.cancel(shipped(pool, 1, 1)), "cancelled", available=1)
    ticket = shipped(gig, 2, 2)
    expect(gig.cancel_event(), "ok", capacity=2, confirmed=0)
    assert gig.states(ticket) == ["cancelled"]


def test_a_change_does_not_give_used_places_back(producer):
    item = Event(producer, capacity=5)
    order = shipped(item, 5, 3)
    expect(item.change(order, quantity=2), "already_redeemed", quantity=5, redeemed=3)
    expect(item.change(order, quantity=3), "confirmed", available=2)


def test_a_used_code_is_not_replaced(producer):
    pool = new_pool(producer, "ABCD")
    buyer = pool.register(quantity=2)
    pool.redeem(code="A")
    expect(pool.change(buyer, replace_codes=["B", "A"]), "already_redeemed", code="A")
    expect(pool.change(buyer, replace_codes="B"), "confirmed", codes=["A", "C"])


def test_an_erasure_cancels_only_what_was_not_used(producer):
    item = Event(producer, capacity=6)
    partly, unused = shipped(item, 5, 3, user="ann"), item.register(user="ann")
    expect(item.erase(user="ann", cancel=True), "ok", erased=2)
    expect(item.look_up(partly), "confirmed", quantity=3, redeemed=3, user=ABSENT, available=3)
    assert item.states(unused) == ["cancelled"]
