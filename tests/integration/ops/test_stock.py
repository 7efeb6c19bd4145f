"""Stock takes, write-offs and transfers."""

import pytest

from contract import Event, cart, expect
from harness import unique


def test_a_stock_take_counts_held_places_as_on_the_shelf(producer, shared_site):
    item = Event(producer, capacity=10)
    item.register(quantity=3), item.hold(quantity=2)
    expect(item.restock(on_hand=5, producer="count"), "ok", capacity=8, available=3)
    assert shared_site.query("SELECT producer, quantity FROM headcount_supply WHERE event = %s",
                             item.name) == [{"producer": "count", "quantity": -2}]


def test_a_transfer_moves_only_what_is_free_and_moves_it_once(producer):
    north, south = Event(producer, capacity=5), Event(producer, capacity=0)
    north.hold(quantity=2)

    def transfer(quantity):
        return cart(north.step("restock", quantity=-quantity, only_free=True),
                    south.step("restock", quantity=quantity))

    expect(producer.ask(transfer(4)), "full", step=1, available=3)
    producer.ask_many([transfer(3)] * 2)
    assert [item.get()["capacity"] for item in (north, south)] == [2, 3]


def test_a_misspelled_item_is_not_created_by_a_step_or_with_create_false(producer):
    restock = {"op": "restock", "event": unique("item"), "quantity": 1}
    expect(producer.ask(restock, create=False), "unknown_event")
    expect(producer.ask(cart(restock)), "unknown_event", step=1)
    expect(producer.ask(restock), "ok", capacity=1)


@pytest.mark.parametrize("fields", [
    {}, {"quantity": 1, "on_hand": 1}, {"on_hand": -1}, {"on_hand": 1, "options": "a"},
    {"quantity": 1, "options": "b"}])
def test_a_malformed_restock_changes_nothing(producer, fields):
    item = Event(producer, capacity=5, options={"a": 5})
    expect(item.restock(**fields), "invalid")
    expect(item.get(), "ok", capacity=5)
