"""The overview, an event and a hall, in a browser."""

import csv

import pytest
from selenium.webdriver import ActionChains, Keys

from harness import unique, wait_until
from harness.browser import address
from harness.network import Fault

slow = pytest.mark.slow


def settings_of(producer, event):
    return producer.ask(op="get_event", event=event)


def test_from_signing_in_to_a_first_sale(browser, visit, producer):
    event = unique("gig")
    visit()
    browser.see("Running", "#health")
    browser.click("New event")
    browser.type("Name", event)
    browser.type("Places in all", 2)
    browser.submit("Create event")
    browser.see("Confirmed 0 of 2")

    producer.ask(id="order-1", event=event, user="Ann", quantity=2)
    browser.click("Registrations")
    browser.see("order-1 Confirmed Ann 2")
    browser.see("Sold out")


@slow
def test_the_overview_shows_states_traffic_and_rejections(browser, visit, producer):
    stem = unique("Fest")
    for ending, settings in {
        "a": {"opens_at": "2999-06-01T08:00:00Z"}, "b": {"closes_at": "2020-01-01T00:00:00Z"},
        "c": {"entries_until": "2999-01-01T00:00:00Z"}, "d": {}, "e": {},
    }.items():
        producer.ask(op="set_event", event=f"{stem}-{ending}", capacity=10, **settings)
    producer.ask(op="cancel_event", event=f"{stem}-e")
    producer.push("{broken")
    visit()
    browser.type("Search events", stem.upper()[1:])
    for words in "a Not open yet Opens Jun 1, 2999, 10:00 AM GMT+2", "b Closed", "c Taking", \
                 "d On sale", "e Cancelled":
        browser.see(f"{stem}-{words}")
    browser.see("{broken")
    assert producer.rejected()[0]["reason"][1:] in browser.text()

    producer.ask_many([{"event": f"{stem}-d"}] * 3 + [{"op": "hold", "event": f"{stem}-d"}])
    browser.see("3 of 10 confirmed · 1 on hold 6")
    browser.miss("Peak 0", ".pair .card")

    browser.open(browser.driver.current_url)
    assert browser.field("Search events").get_property("value") == stem.upper()[1:]
    browser.type("Search events", "no such thing")
    browser.see("No event has that in its name")


@slow
def test_a_new_event_never_overwrites_an_old_one(browser, visit, producer):
    event = producer.new_event(capacity=5)
    visit()
    browser.click("New event")
    browser.type("Name", event)
    browser.type("Places in all", 9)
    browser.click("Create event")
    browser.see("already an event of that name", "dialog")
    assert settings_of(producer, event)["capacity"] == 5


@slow
def test_settings_are_edited_in_local_time_and_spare_a_colleagues_change(browser, visit, producer):
    event = producer.new_event(capacity=5, max_per_user=2)
    visit("event", event, "settings")
    browser.click("Edit sale")
    producer.ask(op="set_event", event=event, capacity=9)
    browser.choose("Opens", "2999-01-10T10:30")
    browser.click("No limit", beside="Most for one person")
    browser.type("A hold lasts", 1.5)
    browser.submit("Save")

    browser.see("Opens Jan 10, 2999, 10:30 AM GMT+1")
    now = settings_of(producer, event)
    assert [now[name] for name in ("capacity", "max_per_user", "hold_seconds", "opens_at")] == [
        9, None, 90, "2999-01-10T09:30:00.000Z"]


@slow
def test_options_and_a_refusal_that_keeps_what_was_typed(browser, visit, producer):
    event = producer.new_event(capacity=10)
    visit("event", event)
    browser.click("Add an option")
    browser.type("Name", "sponsor")
    browser.type("Places", 20)
    browser.type("Places kept for it", 11)
    browser.click("Add option")
    assert browser.refusal()[0] == "Places kept for it"
    assert browser.field("Name").get_property("value") == "sponsor"
    browser.type("Places kept for it", 4)
    browser.submit("Add option")
    browser.see("Anyone can take 6 of the free places")

    browser.click("Edit", beside="sponsor")
    browser.type("Places", 5)
    browser.submit("Save")
    assert settings_of(producer, event)["options"]["sponsor"]["capacity"] == 5
    browser.click("Remove", beside="sponsor")
    browser.submit("Remove option")
    browser.see("This one has none")


@slow
def test_registrations_are_searched_filtered_and_paged(browser, visit, producer):
    event = producer.new_event(capacity=100, options={"vip": 5})
    producer.ask(id="first", event=event, user="Zoë Ström", options="vip", data={"city": "Umeå"})
    producer.ask(id="second", op="hold", event=event, user="bob")
    producer.ask_many({"id": f"n{n}", "event": event} for n in range(50))
    visit("event", event)
    browser.see("Each bar is")
    browser.click("Registrations")
    browser.see("n49", "tbody")
    assert "first" not in browser.text("tbody")
    browser.click("Older")
    browser.see("second On hold bob")

    def only(name):
        wait_until(lambda: browser.run("return [...document.querySelectorAll('td.main')]"
                                       ".map((cell) => cell.textContent)") == [name], name)

    for search, name in ("STRÖM", "first"), ("Secon", "second"), ("umeå", "first"):
        browser.type("Search", search)
        only(name)
    browser.type("Search", " ")
    browser.choose("State", "On hold")
    only("second")
    browser.choose("Option", "vip")
    browser.see("No registration matches")
    browser.choose("State", "Every state")
    only("first")


@slow
def test_a_waiter_is_admitted_out_of_turn(browser, visit, producer):
    event = producer.new_event(capacity=3, waitlist=True)
    producer.ask_many({"id": user, "event": event, "user": user, "quantity": quantity}
                      for user, quantity in [("ann", 2), ("bob", 2), ("cy", 1)])
    visit("event", event, "line")
    browser.click("Admit", beside="bob")
    browser.click("Admit")
    browser.see("There is room for 1", "dialog")
    browser.click("Go back")
    browser.see("cy 2 cy 1")
    browser.click("Admit", beside="cy")
    browser.submit("Admit")
    browser.miss("cy", "tbody")

    producer.ask(id="dee", event=event)
    browser.click("Admit", beside="dee")
    browser.click("Add 1 place for them")
    browser.submit("Admit")
    browser.see("Confirmed 4 of 4")
    assert [producer.ask(op="get_registration", event=event, registration=name)["status"]
            for name in ("bob", "cy", "dee")] == ["waiting", "confirmed", "confirmed"]


@slow
def test_an_option_has_no_free_place_in_a_full_event(browser, visit, producer):
    event = producer.new_event(capacity=2, options={"vip": 5})
    visit("event", event)
    browser.see("vip 0 of 5 confirmed 2")
    producer.ask(event=event, quantity=2)
    browser.see("vip 0 of 5 confirmed 0")


@slow
def test_restocking_and_the_changes_that_it_makes(browser, visit, producer):
    event = producer.new_event(capacity=10)
    producer.ask(id="sold", event=event, quantity=4)
    visit("event", event, "supply")
    browser.click("Restock")
    browser.type("How many", 5)
    browser.type("Supplier", "The mill")
    ActionChains(browser.driver).double_click(browser.button("Record it")).perform()
    browser.see("The mill +5")

    browser.click("Restock")
    browser.click("I counted the shelf")
    browser.see("There are 15 on the shelf")
    browser.type("On the shelf", 12)
    browser.submit("Record it")
    browser.see("Confirmed 4 of 12")
    browser.click("Changes")
    browser.see("Registered Confirmed sold 6")
    browser.see("Restocked 8")
    assert browser.text("tbody").count("Restocked") == 2


@slow
def test_codes_are_added_and_found(browser, visit, producer):
    event = producer.new_event(codes=True)
    visit("event", event, "codes")
    browser.click("Add codes")
    browser.type("Codes", "K-1\n\n K-2\nk-1")
    browser.submit("Add codes")
    browser.see("Added 2 codes. Skipped 1 duplicate.")
    producer.ask(id="order", event=event)
    browser.type("Find a whole code", "k-1")
    browser.miss("K-2")
    browser.see("K-1 Given out order")


@slow
def test_a_lottery_is_drawn(browser, visit, producer):
    event = producer.new_event(capacity=1, entries_until="2999-01-01T00:00:00Z", draw="manual")
    producer.ask_many({"event": event, "user": user} for user in ("ann", "bob"))
    visit("event", event)
    browser.see("2 entries")
    producer.ask(op="set_event", event=event, entries_until="2020-01-01T00:00:00Z")
    browser.see(settings_of(producer, event)["entries_digest"])
    browser.click("Draw")
    browser.type("Seed", "4 8 15")
    browser.submit("Draw")
    browser.see("Seed 4 8 15")
    browser.see("Confirmed 1 of 1")


@slow
def test_cancelling_an_event_asks_for_its_name(browser, visit, producer):
    event = unique("a (b) [c] +d")
    producer.ask(op="set_event", event=event, capacity=5)
    visit("event", event, "settings")
    browser.click("Cancel the event")
    browser.type("To be sure", "yes\n")
    assert browser.refusal()[1] == "That is not the same."
    assert "cancelled" not in settings_of(producer, event)
    browser.type("To be sure", event)
    browser.submit("Cancel the event")
    browser.see("Cancelled", ".heading")
    assert settings_of(producer, event)["cancelled"]


@slow
def test_the_roster_is_downloaded_with_its_formulas_disarmed(browser, visit, producer, tmp_path):
    event = unique("-Åre")
    producer.ask(op="set_event", event=event, capacity=5)
    producer.ask(id="r1", event=event, user="=1+1")
    browser.allow_downloads(tmp_path)
    visit("event", event)
    browser.click("Download the roster")
    [path] = wait_until(lambda: list(tmp_path.glob(f"*{event[1:]}.csv")), "the download")
    with path.open() as file:
        assert [(row["registration"], row["user"]) for row in csv.DictReader(file)] == [
            ("r1", "'=1+1")]


def map_picture(browser):
    return browser.run("return document.querySelector('canvas').toDataURL()")


@slow
def test_a_hall_shows_whose_a_seat_is_and_blocks_one(browser, visit, producer):
    event = producer.new_event(seats=True)
    visit("event", event, "seats")
    browser.click("Add seats")
    browser.type("Row", "A")
    browser.type("Last seat", 3)
    browser.type("Price class", "stalls")
    browser.submit("Add seats")
    browser.see("stalls", ".legend")

    pictures = [map_picture(browser)]
    for request in {"op": "hold", "id": "r1", "user": "ann", "seats": "A-2"}, \
                   {"op": "confirm", "registration": "r1"}:
        producer.ask(request, event=event)
        pictures.append(wait_until(lambda: (now := map_picture(browser)) not in pictures and now))

    canvas = browser.run("return document.querySelector('canvas')")
    ActionChains(browser.driver).move_to_element_with_offset(canvas, 22, 0).click().perform()
    browser.see("Seat A-2 stalls Confirmed ann r1", ".seat")
    browser.driver.switch_to.active_element.send_keys(Keys.ARROW_RIGHT)
    browser.see("Seat A-3 stalls Free", ".seat")
    browser.click("Block")
    browser.see("Blocked", ".seat")
    assert settings_of(producer, event)["capacity"] == 2

    browser.open(browser.driver.current_url)
    browser.click("Unblock")
    browser.see("Seat A-3 stalls Free", ".seat")
    browser.type("Find a seat", "Z-9\n")
    browser.see("There is no seat “Z-9”")


@slow
def test_block_acts_on_the_seat_that_was_picked_last(browser, network, producer):
    event = producer.new_event(seats=True)
    producer.ask_many({"op": "add_seats", "event": event, "row": row, "from": 1, "to": 5}
                      for row in "AB")
    browser.open(network.url + address("event", event, "seats"))
    browser.run("const pen = CanvasRenderingContext2D.prototype, { fillText } = pen;"
                "window.labels = []; pen.fillText = function (...all) {"
                " labels.push(all[0]); fillText.apply(this, all); }")
    browser.type("Find a seat", "A-1\n")
    browser.see("Seat A-1", ".seat")
    network.spoil(Fault.STALL, "/api/seat")
    browser.type("Find a seat", "b-4\n")
    browser.click("Block")
    browser.see("B-4 is off sale")
    assert producer.ask(event=event, seats="B-4")["status"] == "seat_taken"
    assert producer.ask(event=event, seats="A-1")["status"] == "confirmed"
    assert set(browser.run("return labels")) == set("AB12345")
