"""Finding an order, and shipping, refunding and releasing it."""

from types import SimpleNamespace

import pytest

from harness import unique

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(producer):
    """A held order for 2 mugs, and for 5 pens that lie as 3 and 2 in two warehouses."""
    shop = SimpleNamespace(**{name: unique(name) for name in ("order", "mug", "north", "south")})
    for event, quantity in (shop.mug, 4), (shop.north, 3), (shop.south, 2):
        producer.ask(op="restock", event=event, quantity=quantity)
    shop.ask = lambda op, **fields: producer.ask(op=op, order=shop.order, **fields)
    assert shop.ask("set_order", user="ann", lines={
        "mugs": {"event": shop.mug, "quantity": 2},
        "pens": {"events": [shop.north, shop.south], "quantity": 5}})["status"] == "held"
    return shop


def test_an_order_is_found_from_any_search(browser, visit, shop):
    for parts in (), ("people",), ("door",), ("event", shop.mug, "registrations"):
        visit(*parts)
        browser.type("Search", shop.order)
        browser.click(f"Order {shop.order}")
        browser.see(f"Order {shop.order} On hold", ".heading")
    browser.see(f"pens {shop.north} On hold 3 0 Open {shop.south} On hold 2")
    browser.click("Open", beside=shop.south)
    browser.click(shop.order)
    browser.click("Orders")
    browser.type("Search orders", shop.order[:-1])
    browser.click(shop.order)
    browser.see("Person ann")
    visit("order", "no such order")
    browser.see("There is no such order.")


def test_an_order_is_collected_at_the_door_by_its_name(browser, visit, read, shop):
    shop.ask("confirm_order", version=1)
    visit("event", shop.south, "door")
    browser.scan(shop.order)
    browser.click("Ship", beside="ann")
    browser.see("Hand over 2 ann", ".answer")
    assert [read(event)["redeemed"] for event in (shop.north, shop.south)] == [0, 2]


def test_some_is_shipped_and_some_refunded(browser, visit, read, shop):
    shop.ask("confirm_order", version=1)
    visit("order", shop.order)
    browser.click("Ship")
    browser.type("mugs", 0)
    browser.type("pens", 6)
    browser.click("Ship")
    assert browser.refusal() == (f"pens ({shop.north}, {shop.south})", "The most is 5.")
    browser.type("pens", 4)
    browser.submit("Ship")
    browser.see(f"{shop.south} ✓ 1 of 2 shipped")

    browser.click("Refund")
    browser.click("Only some")
    browser.type("pens", 2)
    browser.click("Refund")
    assert browser.refusal() == ("Some of these were shipped. Did they come back?", "Choose one.")
    browser.click("No, or broken: write them off")
    browser.submit("Refund")
    browser.miss("1 of 2 shipped")
    assert [read(event)["on_shelf"] for event in (shop.mug, shop.north, shop.south)] == [4, 0, 1]

    browser.click("Refund")
    browser.click("The whole order")
    browser.click("Yes, fit to sell: put them on sale again")
    browser.submit("Refund")
    browser.see("Cancelled", ".heading")
    assert [read(event)["available"] for event in (shop.mug, shop.north, shop.south)] == [4, 3, 1]


def test_what_a_colleague_has_just_shipped_is_not_shipped_again(browser, visit, shop):
    shop.ask("confirm_order", version=1)
    visit("order", shop.order)
    browser.click("Ship")
    browser.type("mugs", 1)
    shop.ask("redeem_order", lines={"mugs": 1})
    browser.click("Ship")
    assert "has just been shipped or refunded" in browser.refusal()[1]
    assert shop.ask("get_order")["lines"]["mugs"]["redeemed"] == 1


def test_a_line_is_released_and_then_the_rest(browser, visit, read, shop):
    visit("order", shop.order)
    browser.click("Release")
    browser.click("Only some lines")
    browser.click(f"pens ({shop.north}, {shop.south})")
    browser.submit("Release")
    browser.miss(shop.north, "main")
    assert (read(shop.north)["held"], read(shop.mug)["held"]) == (0, 2)
    browser.click("Release")
    browser.submit("Release")
    browser.see("Cancelled", ".heading")
    assert read(shop.mug)["held"] == 0


def test_an_order_that_has_just_been_paid_is_not_released(browser, visit, shop):
    visit("order", shop.order)
    browser.click("Release")
    shop.ask("confirm_order", version=1)
    browser.click("Release")
    assert "It has just been confirmed" in browser.refusal()[1]
    assert shop.ask("get_order")["status"] == "confirmed"
