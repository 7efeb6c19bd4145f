"""What is not there is neither sold nor shipped: missing goods, counts, and incoming stock."""

import pytest

from contract import ABSENT, Event, cart, expect
from harness import unique


def test_a_hold_whose_goods_are_missing_is_not_confirmed(producer, shared_site):
    item = Event(producer, capacity=3)
    hold = item.hold(quantity=3)
    counted = item.restock(on_shelf=0)
    expect(item.confirm(hold), "full", registration=hold["id"], option=ABSENT)
    expect(counted, "ok", capacity=0, on_shelf=0, short=3)
    assert shared_site.value("SELECT short FROM headcount_event_status WHERE event = %s",
                             item.name) == 3

    expect(item.restock(quantity=2), "ok", short=1)
    expect(item.confirm(hold), "full")
    expect(item.confirm(hold, quantity=2), "confirmed")
    expect(item.get(), "ok", short=ABSENT, on_shelf=2)


def test_the_first_holds_to_be_paid_get_what_is_left(producer):
    item = Event(producer, capacity=10, options={"red": 3})
    early, late = item.hold(quantity=2, options="red"), item.hold(options="red")
    item.restock(quantity=-2, options="red")
    expect(item.confirm(late), "confirmed")
    expect(item.confirm(early), "full", option="red")
    item.set(options={"red": 1})
    expect(item.confirm(early), "confirmed")


def test_no_more_is_shipped_than_is_on_the_shelf(producer):
    item = Event(producer, capacity=3)
    order = item.register(quantity=3)
    item.restock(on_shelf=1)
    expect(item.redeem(order), "full", quantity=3)
    expect(item.redeem(order, quantity=1), "redeemed")
    expect(item.redeem(order, quantity=1), "full", redeemed=1)
    expect(item.get(), "ok", on_shelf=0, short=2)


def test_a_capacity_that_was_set_honours_its_holds_and_tickets(producer):
    gig = Event(producer, capacity=4, options={"box": 2})
    first, second = gig.hold(quantity=2, options="box"), gig.hold(quantity=2)
    gig.set(options={"box": 0})
    gig.restock(quantity=-2)
    expect(gig.confirm(first), "confirmed")
    gig.set(hold_seconds=60)
    expect(gig.confirm(second), "full")
    expect(gig.set(capacity=1), "ok", short=3)
    expect(gig.confirm(second), "confirmed")
    expect(gig.redeem(second), "redeemed")


def test_a_write_off_that_is_undone_marks_nothing_as_missing(producer):
    gig = Event(producer, capacity=2)
    hold = gig.hold(quantity=2)
    gig.set(capacity=1)
    expect(producer.ask(cart(gig.step("restock", quantity=-1), gig.step())), "full")
    expect(gig.confirm(hold), "confirmed")


def test_what_moved_since_a_count_stays_counted(producer):
    item = Event(producer, capacity=12)
    order = item.register(quantity=4)
    item.redeem(order)
    expect(item.restock(on_shelf=10, was_on_shelf=12), "ok", on_shelf=6, available=6)
    item.restock(quantity=5)
    expect(item.restock(on_shelf=6, was_on_shelf=6), "ok", on_shelf=11)


def test_a_restock_says_that_it_made_its_event(producer):
    first = {"id": unique(), "op": "restock", "event": unique(), "quantity": 1}
    expect(producer.ask(first), "ok", created=True)
    assert expect(producer.ask(first), "ok", replayed=True)["created"] is True
    expect(producer.ask(first | {"id": unique()}), "ok", created=ABSENT)


def test_incoming_goods_are_sold_but_not_shipped(producer, shared_site):
    item = Event(producer, capacity=1, waitlist=True)
    order = item.register(quantity=4)
    expect(item.restock(incoming=5), "ok", capacity=6, incoming=5, on_shelf=1)
    assert item.states(order) == ["confirmed"]
    expect(item.redeem(order), "full")
    expect(item.restock(arrived=6), "too_many", incoming=5)
    expect(item.restock(arrived=3), "ok", capacity=6, incoming=2, on_shelf=4)
    expect(item.redeem(order), "redeemed")
    assert shared_site.query(
        """SELECT on_shelf, incoming FROM headcount_counts JOIN headcount_event_status USING (event)
           WHERE event = %s""", item.name) == [{"on_shelf": 0, "incoming": 2}]


def test_incoming_goods_are_called_off_but_not_written_off(producer):
    item = Event(producer, capacity=2)
    item.restock(incoming=5)
    hold = item.hold(quantity=3)
    expect(item.restock(quantity=-3), "invalid", field="quantity")
    expect(item.restock(quantity=-3, only_free=True), "full")
    expect(item.restock(incoming=-6), "too_many")
    expect(item.restock(incoming=-5, only_free=True), "full")
    expect(item.restock(incoming=-5), "ok", capacity=2, incoming=0, on_shelf=2, short=1)
    expect(item.confirm(hold), "full")


def test_a_stock_take_keeps_what_is_on_its_way_and_sells_no_preorder_twice(producer):
    item = Event(producer, capacity=2)
    item.restock(incoming=10)
    expect(item.restock(on_shelf=3), "ok", capacity=13, on_shelf=3)
    expect(item.restock(on_hand=1), "ok", capacity=11, on_shelf=1)
    item.register(quantity=5)
    expect(item.restock(on_hand=0), "ok", capacity=11, on_shelf=1, available=6)
    expect(item.set(capacity=8), "ok", incoming=8, on_shelf=0)
    expect(item.set(capacity="unlimited"), "ok", incoming=0, on_shelf=None)


@pytest.mark.parametrize("fields, field", [
    ({"quantity": 1, "was_on_shelf": 1}, "was_on_shelf"), ({"incoming": 0}, "incoming"),
    ({"quantity": 1, "incoming": 1}, "incoming"), ({"incoming": 1, "arrived": 1}, "arrived"),
    ({"arrived": 0}, "arrived"), ({"arrived": 1, "options": "red"}, "options")])
def test_amounts_that_make_no_sense_are_invalid(producer, fields, field):
    item = Event(producer, capacity=5, options={"red": 5})
    expect(item.restock(**fields), "invalid", field=field)


@pytest.mark.parametrize("fields", [{"arrived": 1}, {"incoming": -1},
                                    {"on_shelf": 5, "was_on_shelf": 3}])
def test_a_restock_that_speaks_of_a_past_makes_no_event(producer, fields):
    expect(producer.ask(op="restock", event=unique(), **fields), "unknown_event")
