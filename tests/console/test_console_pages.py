"""What holds on every page."""

import pytest

from harness import unique
from harness.browser import address
from harness.console import Console

pytestmark = pytest.mark.slow

BUTTONS = ("return [...document.querySelectorAll('main button')]"
           ".filter((button) => button.checkVisibility()).map((button) => button.textContent)")


@pytest.fixture
def text():
    return unique("<img src=x onerror=alert(1)>'\"/?#%&\\" + "w" * 60)


@pytest.fixture
def pages(producer, text):
    """The address of each page, in a sale where everything is named `text`."""
    goods = f"!{text}"
    producer.ask(op="set_event", event=text, seats=True, waitlist=True)
    producer.ask(op="add_seats", event=text, row=text, labels="1", option=text)
    for name in text, "later":
        producer.ask(id=name, event=text, user=text, options=text, data={text: text})
    producer.ask(op="restock", event=goods, quantity=5, producer=text)
    producer.ask(op="set_order", order=text, user=text, lines={text: {"event": goods}})
    producer.ask(op="confirm_order", order=text, version=1)
    producer.push(text)
    tabs = ["", "registrations", "sell", "seats", "line", "changes", "settings", "door"]
    return [(), ("rejected",), ("stock",), ("orders",), ("order", text), ("person", text),
            *(("event", text, tab) for tab in tabs), ("event", goods, "supply"),
            ("event", text, "registration", text)]


def assert_is_text_and_fits(phone, text, selector):
    phone.see(text, selector)
    assert phone.run("return document.querySelector('main img, dialog img')") is None
    assert phone.run("return document.documentElement.scrollWidth - innerWidth") <= 0, phone.text()


def test_markup_shows_as_text_and_fits_a_phone(phone, visit, pages, text):
    for parts in pages:
        visit(*parts)
        assert_is_text_and_fits(phone, text, "main")
    assert_is_text_and_fits(phone, text, ".ticket")
    visit("order", text)
    phone.click("Ship")
    assert_is_text_and_fits(phone, text, "dialog")
    visit("event", text, "door")
    phone.scan(text)
    assert_is_text_and_fits(phone, text, ".answer")


def test_a_read_only_console_offers_no_change(browser, console_site, pages, read, text):
    with Console(console_site.settings, ["--read-only"]) as console:
        for parts in pages:
            browser.open(console.url + address(*parts))
            browser.see("Read-only", "#health")
            assert set(browser.run(BUTTONS)) <= {
                "Download the roster", "Download their data", "Print the ticket", "+", "−"}, parts
        browser.see(ticket := read(text, text)["ticket"])
        browser.open(console.url + address("event", text, "door"))
        browser.see("checks nobody in")
        browser.scan(ticket)
        assert browser.run("return localStorage.length") == 0


def test_an_address_that_leads_nowhere_says_so(browser, visit, producer):
    visit("event", "no such event")
    browser.see("There is no event “no such event”")
    visit("event", producer.new_event(capacity=1), "registration", "r9")
    browser.see("There is no registration “r9”")
