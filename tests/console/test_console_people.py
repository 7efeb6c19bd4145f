"""A registration, a person and the door, in a browser."""

import json

import pytest
from selenium.webdriver import ActionChains

from harness import Clock, Site, unique, wait_until
from harness.browser import address
from harness.console import PASSWORD, Console

pytestmark = pytest.mark.slow


def read(producer, event, name="r1"):
    return producer.ask(op="get_registration", event=event, registration=name)


def test_a_registration_from_its_hold_to_its_end(browser, visit, producer):
    event = producer.new_event(capacity=10, options={"mon": 5, "tue": 5})
    producer.ask(op="hold", id="r1", event=event, user="ann", options="mon", data={"diet": "vegan"})
    visit("event", event, "registration", "r1")
    browser.see("Person ann Places 1 Options mon Made")
    browser.see("On hold until")
    browser.see("diet vegan")

    browser.click("Confirm")
    browser.submit("Confirm")
    browser.see("Confirmed", ".heading")

    browser.click("Change")
    browser.type("Places", 6)
    browser.click("mon")
    browser.click("tue")
    browser.click("Save")
    browser.see("There is not enough room in “tue”", "dialog")
    browser.type("Places", 4)
    browser.submit("Save")
    browser.see("Places 4 Options tue")

    browser.click("Pass on")
    browser.type("To", "Bob")
    browser.click("Clear its details")
    browser.submit("Pass it on")
    browser.see("Person Bob")
    assert read(producer, event)["data"] == {}

    browser.click("Check in")
    browser.type("How many", 3)
    browser.submit("Check in")
    browser.see("3 of 4 checked in")
    browser.click("Undo the check-in")
    browser.submit("Undo the check-in")
    browser.see("Confirmed", ".heading")

    browser.click("Cancel")
    browser.click("Only some")
    browser.submit("Cancel the places")
    browser.see("Places 3")
    browser.click("Cancel")
    browser.submit("Cancel the places")
    browser.see("Cancelled", ".heading")
    assert read(producer, event)["status"] == "cancelled"


def test_seats_are_moved_and_given_back(browser, visit, producer):
    event = producer.new_event(seats=True)
    producer.ask(op="add_seats", event=event, row="Box, A", labels=list("12345"))
    producer.ask(id="r1", event=event, seats=["Box, A-1", "Box, A-2"])
    visit("event", event, "registration", "r1")
    browser.click("Change")
    browser.type("Seats", "Box, A-4\nBox, A-5")
    browser.submit("Save")
    browser.see("Seats Box, A-4 Box, A-5")
    browser.click("Cancel")
    browser.click("Only some")
    browser.click("Box, A-4")
    browser.submit("Cancel the places")
    assert read(producer, event)["seats"] == ["Box, A-5"]


def test_a_hold_that_runs_out_under_the_form_is_confirmed_late(browser, frozen_database,
                                                               redis_server):
    with Site(frozen_database, redis_server) as site:
        site.migrate()
        clock = Clock(site)
        event = site.producer.new_event(capacity=1)
        site.producer.ask(op="hold", id="r1", event=event, seconds=60)
        with Console(site.settings) as console:
            browser.open(console.url + address("event", event, "registration", "r1"))
            browser.click("Confirm")
        # A console's connections would keep the old time.
        clock.advance(60)
        with Console(site.settings, port=console.port):
            browser.type("Password", f"{PASSWORD}\n")
            browser.miss("Sign in again")
            browser.click("Confirm")
            browser.see("This hold has just run out", "dialog")
            browser.click("Go back")
            browser.click("Confirm")
            browser.submit("Confirm")
        assert read(site.producer, event)["status"] == "confirmed"


@pytest.mark.parametrize("meanwhile", [
    {"op": "change", "quantity": 3}, {"op": "change", "user": "bob"}, {"op": "redeem"},
    {"op": "change", "options": "vip"}], ids=["quantity", "user", "redeemed", "options"])
def test_what_someone_else_has_just_changed_is_not_cancelled(browser, visit, producer, meanwhile):
    event = producer.new_event(capacity=10, options={"vip": 5})
    producer.ask(id="r1", event=event, user="ann", quantity=2)
    visit("event", event, "registration", "r1")
    browser.click("Cancel")
    assert "message" not in producer.ask(meanwhile, event=event, registration="r1")
    browser.click("Cancel the places")
    browser.see("just been changed by someone else", "dialog")
    assert read(producer, event)["status"] == "confirmed"


def test_a_person_is_found_downloaded_and_erased(browser, visit, producer, tmp_path):
    user = unique("Ann") + "@example.com"
    gig, trip = producer.new_event(capacity=1), producer.new_event(capacity=0, waitlist=True)
    producer.ask(id="r1", event=gig, user=user, data={"diet": "vegan"})
    producer.ask(id="r2", event=trip, user=user.upper())
    browser.allow_downloads(tmp_path)
    visit("people")
    browser.type("Search people", user.lower()[:12])
    wait_until(lambda: browser.text("tbody").lower() == user.lower(), "one person")
    browser.click(name := browser.text("tbody"))
    browser.see(f"r1 Confirmed {gig}")
    browser.see(f"r2 Waiting {trip}")

    browser.click("Download their data")
    [path] = wait_until(lambda: list(tmp_path.glob("*.jsonl")), "the download")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert {(gig, "r1"), (trip, "r2")} <= {(row.get("event"), row.get("registration"))
                                           for row in rows}

    browser.click("Erase")
    browser.type("To be sure", name)
    browser.submit("Erase")
    browser.see("2 registrations erased")
    browser.see("No registration has this person")
    kept = read(producer, gig)
    assert kept["status"] == "confirmed" and not {"user", "data"} & set(kept)
    assert read(producer, trip, "r2")["status"] == "cancelled"


def test_a_registration_is_found_without_its_event(browser, visit, producer):
    event, order = producer.new_event(capacity=1), unique("order")
    producer.ask(id=order, event=event, user="ann")
    visit("people")
    browser.type("Search people", f"{order} ")
    browser.see(f"{order} Confirmed {event} ann")


def scan(phone, text, answer):
    """As a scanner does it: into whatever has the focus."""
    phone.driver.switch_to.active_element.send_keys(f"{text}\n")
    phone.see(answer, ".answer")


def test_the_door_on_a_phone(phone, visit, producer):
    event = producer.new_event(capacity=10)
    producer.ask(id="r1", event=event, user="Ann Lee", quantity=3)
    producer.ask(id="r2", op="hold", event=event, user="Bob Lee")
    visit("door")
    phone.type("Search events", event)
    phone.click(event)
    phone.see("0 of 3 checked in")

    scan(phone, "r2", "Not valid Bob Lee It is on hold")
    scan(phone, "nobody", "Not found")
    scan(phone, " r1", "Let in 3 Ann Lee")
    phone.see("3 of 3 checked in")
    scan(phone, "r1", "Already checked in")
    phone.click("Undo")
    phone.see("Check-in undone", ".answer")

    scan(phone, "lee", "Which one?")
    assert not read(producer, event).get("redeemed")
    phone.type("Places", 2)
    ActionChains(phone.driver).double_click(phone.button("Check in", beside="Ann")).perform()
    phone.see("Let in 2 Ann Lee 1 place still to come", ".answer")
    assert read(producer, event)["redeemed"] == 2


def test_the_door_takes_a_code_once(phone, visit, producer):
    event = producer.new_event(codes=True)
    producer.ask(op="add_codes", event=event, codes="K-1")
    producer.ask(event=event)
    visit("event", event, "door")
    scan(phone, "k-1", "Code accepted")
    scan(phone, "K-1", "Already used")
    phone.click("Undo")
    phone.see("Good to use again")
    assert producer.ask(op="get_code", event=event, code="K-1")["status"] == "issued"


def test_every_page_shows_markup_as_text_and_fits_a_phone(phone, visit, producer):
    text = unique("<img src=x onerror=alert(1)>'\"/?#%&\\" + "w" * 60)
    producer.ask(op="set_event", event=text, seats=True, waitlist=True)
    producer.ask(op="add_seats", event=text, row=text, labels="1", option=text)
    for name in text, "later":
        producer.ask(id=name, event=text, user=text, options=text, data={text: text})
    producer.push(text)
    tabs = ["registrations", "seats", "line", "changes", "settings", "door"]
    for parts in [(), ("rejected",), ("event", text), *(("event", text, tab) for tab in tabs),
                  ("event", text, "registration", text), ("person", text)]:
        visit(*parts)
        phone.see(text, "main")
        assert phone.run("return document.querySelector('main img')") is None
        assert phone.run("return document.documentElement.scrollWidth - innerWidth") <= 0, parts


def test_an_address_that_leads_nowhere_says_so(browser, visit, producer):
    visit("event", "no such event")
    browser.see("There is no event “no such event”")
    visit("event", producer.new_event(capacity=1), "registration", "r9")
    browser.see("There is no registration “r9”")
