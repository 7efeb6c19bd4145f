"""Selling at the counter, a ticket's QR code, and undoing a cancel."""

import subprocess

import pytest
from selenium.webdriver import ActionChains, Keys

pytestmark = pytest.mark.slow


def book(browser, news="It is sold."):
    """Gives the new registration's name."""
    browser.click("Book it")
    browser.see(news, "#toast")
    browser.see("console-", "h1")
    return browser.text("h1")


def read_printed_code(browser, folder):
    browser.see("Print the ticket")
    browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    assert "Sign out" not in browser.text() and "Print the ticket" not in browser.text()
    browser.save_picture(folder / "ticket.png")
    browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    return subprocess.run(["zbarimg", "--quiet", "--raw", "--nodbus", folder / "ticket.png"],
                          stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def test_a_walk_in_gets_a_ticket_that_the_door_takes(browser, visit, producer, read, tmp_path):
    event = producer.new_event(capacity=5, options={"dinner": 5})
    visit("event", event)
    browser.click("Box office")
    browser.type("Places", 2)
    browser.click("dinner")
    sold = read(event, name := book(browser))
    assert (sold["status"], sold["quantity"], sold["options"]) == ("confirmed", 2, ["dinner"])
    assert read_printed_code(browser, tmp_path) == sold["ticket"]

    browser.click("Replace the ticket")
    browser.submit("Replace the ticket")
    browser.see(ticket := read(event, name)["ticket"])
    visit("event", event, "door")
    for text, answer in (sold["ticket"], "Not valid"), (ticket, "Let in 2"):
        browser.scan(text)
        browser.see(answer, ".answer")


def test_a_guest_gets_past_a_closed_sale_and_a_line(browser, visit, producer, read):
    event = producer.new_event(capacity=0, waitlist=True)
    producer.ask(id="waiter", event=event)
    producer.ask(op="set_event", event=event, closes_at="2020-01-01T00:00:00Z")
    visit("event", event, "sell")
    browser.type("Person", "The mayor")
    browser.click("Book it")
    assert browser.refusal() == ("Make an exception to", "The sale is closed.")
    browser.click("Sale times")
    browser.click("Book it")
    assert browser.refusal() == ("Places", "There is no room.")
    browser.click("Add places for this guest")
    assert read(event, book(browser))["user"] == "The mayor"
    assert (read(event)["capacity"], read(event, "waiter")["status"]) == (1, "waiting")


def test_seats_are_picked_on_the_map_and_held(browser, visit, producer, read):
    event = producer.new_event(seats=True)
    producer.ask(op="add_seats", event=event, row="A", labels=list("12345"), option="stalls")
    visit("event", event, "sell")
    canvas = browser.run("return document.querySelector('canvas')")
    ActionChains(browser.driver).move_to_element_with_offset(canvas, 22, 0).click() \
        .send_keys(Keys.ARROW_RIGHT, " ").perform()
    assert browser.field("Seats").get_property("value") == "A-3\nA-4"

    producer.ask(id="quicker", event=event, seats="A-4")
    browser.click("A hold, to confirm later")
    browser.click("Book it")
    assert browser.refusal() == ("Seats", "These seats are not free: A-4.")
    browser.type("Seats", "a2\nA-3")
    name = book(browser, "It is on hold.")
    browser.click("Confirm")
    browser.submit("Confirm")
    browser.see("stalls A-2, A-3", ".ticket")
    assert read(event, name)["seats"] == ["A-2", "A-3"]

    visit("event", event, "sell")
    assert read(event, book(browser))["seats"] in (["A-1"], ["A-5"])


def test_a_cancel_is_undone_while_there_is_room(browser, visit, producer, read):
    event = producer.new_event(capacity=1)
    producer.ask(id="r1", event=event, user="ann")
    old_ticket = read(event, "r1")["ticket"]
    visit("event", event, "registration", "r1")
    browser.click("Cancel")
    browser.submit("Cancel the places")
    producer.ask(id="r2", event=event)
    browser.click("Undo the cancel")
    browser.click("Undo the cancel")
    assert browser.refusal()[1] == "Its places are no longer free."
    producer.ask(op="cancel", event=event, registration="r2")
    browser.submit("Undo the cancel")
    browser.see(ticket := read(event, "r1")["ticket"], ".ticket")
    assert ticket != old_ticket
