"""A registration and a person, in a browser."""

import json

import pytest

from harness import Clock, Site, unique, wait_until
from harness.browser import address
from harness.console import Console

pytestmark = pytest.mark.slow

NAMES = "return [...document.querySelectorAll('td.main')].map((cell) => cell.textContent)"


def test_a_registration_from_its_hold_to_its_end(browser, visit, producer, read):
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
    browser.see("There is room for 5 more in “tue”", "dialog")
    browser.type("Places", 4)
    browser.submit("Save")
    browser.see("Places 4 Options tue")

    browser.click("Pass on")
    browser.type("To", "Bob")
    browser.click("Pass it on")
    assert browser.refusal() == ("It has details. What does the new owner get?", "Choose one.")
    browser.click("No details")
    browser.submit("Pass it on")
    browser.see("Person Bob")
    assert read(event, "r1")["data"] == {}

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
    assert read(event, "r1")["status"] == "cancelled"


def test_seats_are_moved_and_given_back(browser, visit, producer, read):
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
    assert read(event, "r1")["seats"] == ["Box, A-5"]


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
            browser.sign_in()
            browser.click("Confirm")
            browser.see("This hold has just run out", "dialog")
            browser.click("Go back")
            browser.click("Confirm")
            browser.submit("Confirm")
        assert site.roster(event)["r1"]["status"] == "confirmed"


def test_a_person_is_found_downloaded_and_erased(browser, visit, producer, read, tmp_path):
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
    kept = read(gig, "r1")
    assert kept["status"] == "confirmed" and not {"user", "data"} & set(kept)
    assert read(trip, "r2")["status"] == "cancelled"


def test_a_registration_is_found_without_its_event(browser, visit, producer):
    event, order = producer.new_event(capacity=1), unique("order")
    producer.ask(id=order, event=event, user="ann")
    visit("people")
    browser.type("Search people", f"{order} ")
    browser.see(f"{order} Confirmed {event} ann")


@pytest.mark.parametrize("choice, capacity", [
    ("Yes: put the places on sale again", 5), ("No: the places are used up", 3)])
def test_cancelling_a_used_ticket_asks_whether_it_came_back(browser, visit, producer, read, choice,
                                                            capacity):
    event = producer.new_event(capacity=5)
    producer.ask(id="r1", event=event, quantity=2)
    producer.ask(op="redeem", event=event, registration="r1")
    visit("event", event, "registration", "r1")
    browser.click("Cancel")
    browser.click("Cancel the places")
    assert browser.refusal() == ("Checked in: 2. Did they come back?", "Choose one.")
    browser.click(choice)
    browser.submit("Cancel the places")
    assert (read(event)["capacity"], read(event)["confirmed"]) == (capacity, 0)


def test_a_caller_is_found_by_a_carts_number_or_after_passing_on(browser, visit, producer):
    event, cart, giver = producer.new_event(capacity=5), unique("cart"), unique("giver")
    producer.ask(id=cart, op="all", steps=[{"event": event, "user": giver}])
    producer.ask(op="change", event=event, registration=f"{cart}.1", user="bob")
    visit("people")
    browser.type("Search people", cart)
    browser.see(f"{cart}.1 Confirmed {event} bob")
    browser.type("Search people", giver[:-1])
    browser.click(giver)
    browser.see("Passed on to others")
    browser.see(f"{cart}.1 Confirmed {event} bob")
    visit("event", event, "registrations")
    browser.type("Search", "nobody")
    browser.see("No registration matches")
    browser.type("Search", giver)
    browser.see(f"{cart}.1 Confirmed bob")


def test_a_name_with_two_spaces_and_six_hundred_registrations(browser, visit, producer, read):
    user, events = unique("Ann  Lee"), [producer.new_event(capacity=300) for _ in range(2)]
    producer.ask_many({"id": f"r{n}", "event": events[n % 2], "user": user} for n in range(600))
    visit("person", user)
    names = set()
    while True:
        wait_until(lambda: (page := browser.run(NAMES)) and not names & set(page), "a new page")
        names.update(browser.run(NAMES))
        if "Next page" not in browser.text(".pager"):
            break
        browser.click("Next page")
    assert len(names) == 600
    browser.click("Erase")
    browser.type("To be sure", " ".join(user.split()))
    browser.submit("Erase")
    assert "user" not in read(events[0], "r0")


def test_a_download_that_fails_says_why(browser, visit, producer, tmp_path):
    visit("event", event := producer.new_event(capacity=1))
    browser.allow_downloads(tmp_path)
    button = browser.button("Download the roster")
    browser.hold_still()
    producer.ask(op="delete_event", event=event)
    button.click()
    browser.see("Nothing was saved. There is no event", "#toast")
    assert not list(tmp_path.iterdir())


def test_a_name_is_in_no_address_and_no_list_of_processes(browser, network, console, console_site,
                                                          producer, tmp_path):
    producer.ask(event=producer.new_event(capacity=1), user=(user := unique("ann")))
    browser.allow_downloads(tmp_path)
    browser.open(network.url + address("people"))
    browser.type("Search people", user)
    browser.click(user)
    browser.button("Erase")
    with console_site.locked_table("headcount_registrations"):
        browser.click("Download their data")
        browser.click("Erase")
        browser.type("To be sure", user)
        browser.click("Erase")
        commands = wait_until(lambda: len(found := console.commands()) == 2 and found, "commands")
    browser.see("1 registration erased")
    assert not any(user in text for text in [*commands.values(), *dict(network.requests)])
    assert user not in console.log
