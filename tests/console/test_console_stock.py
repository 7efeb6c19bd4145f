"""Goods: the shelf, what is on its way, and what is short."""

import pytest

from harness import unique
from harness.browser import address

pytestmark = pytest.mark.slow


@pytest.fixture
def mug(producer):
    producer.ask(op="restock", event=(name := unique("mug")), quantity=10)
    return name


def record(browser, what, quantity):
    browser.click(what)
    browser.type("How many", quantity)
    browser.click("Record it")


def test_goods_are_made_expected_sold_and_shipped(browser, visit, console, producer):
    visit()
    browser.click("New event")
    browser.type("Name", lamp := unique("lamp"))
    browser.click("Goods in stock")
    browser.type("On the shelf", 1)
    browser.submit("Create event")
    browser.click("Restock")
    record(browser, "More are on their way, and may be sold now", 5)
    browser.see("On the shelf 1 On their way 5")

    producer.ask(id="r1", event=lamp, quantity=3)
    browser.open(console.url + address("stock") + f"?status=incoming&from={lamp}")
    browser.see(f"{lamp} 1 5 3 0")
    browser.click("Restock", beside=lamp)
    record(browser, "Some that were on their way have arrived", 6)
    assert browser.refusal() == ("How many", "There are not that many on their way.")
    browser.type("How many", 4)
    browser.submit("Record it")
    browser.see(f"{lamp} 5 1 3 0")

    visit("event", lamp, "registration", "r1")
    browser.click("Ship")
    browser.submit("Ship")
    browser.see("Shipped", ".heading")
    for tab in "registrations", "changes", "":
        visit("event", lamp, tab)
        browser.see("Shipped 3")
        assert "check" not in browser.text("main").lower()


def test_a_shipment_during_a_stock_take_stays_shipped(browser, visit, producer, read, mug):
    producer.ask(id="r1", event=mug, quantity=4)
    visit("event", mug, "supply")
    browser.hold_still()
    producer.ask(op="redeem", event=mug, registration="r1", quantity=1)
    browser.click("Restock")
    browser.click("I counted the shelf")
    browser.type("On the shelf", 9)
    producer.ask(op="redeem", event=mug, registration="r1")
    browser.submit("Record it")
    assert (read(mug)["on_shelf"], read(mug)["available"]) == (6, 6)


def test_a_write_off_gives_its_true_reason_and_shows_what_is_short(browser, visit, producer, mug):
    producer.ask(id="r1", event=mug, quantity=8)
    visit("event", mug, "supply")
    browser.click("Restock")
    record(browser, "Some are lost or written off", 11)
    assert browser.refusal() == ("How many", "There are only 10 on the shelf.")
    browser.type("How many", 5)
    browser.click("Record it")
    browser.accept("That leaves 3 short")
    browser.see("Short 3")

    browser.click("Stock")
    browser.click("Short")
    browser.see(f"{mug} 5 0 0 3")
    visit("event", mug, "registration", "r1")
    browser.click("Ship")
    browser.click("Ship")
    assert "not that many on the shelf" in browser.refusal()[1]
