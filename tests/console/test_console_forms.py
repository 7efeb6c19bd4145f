"""What all forms share: how they are read, how they are sent, and the words that they answer in."""

import pytest

from harness import unique, wait_until
from harness.browser import address
from harness.network import Fault

pytestmark = pytest.mark.slow


def test_no_slip_lifts_a_limit(browser, visit, producer, read):
    event = producer.new_event(capacity=50, max_per_user=2)
    visit("event", event, "settings")
    browser.click("Edit sale")
    for label, good in ("Places in all", 50), ("Most for one person", 2), ("A hold lasts", 10):
        for slip in "abc", "5o", "1.000", "-1", "1e3", " ":
            browser.type(label, slip)
            browser.click("Save")
            assert browser.refusal()[0].startswith(label), slip
        browser.type(label, good)
    assert read(event)["last_change"] == 1
    browser.click("No limit")
    browser.submit("Save")
    assert (read(event)["capacity"], read(event)["max_per_user"]) == (None, 2)


def test_a_new_event_has_no_limit_only_by_choice(browser, visit, read):
    visit()
    browser.click("New event")
    browser.type("Name", event := unique("gig"))
    browser.click("Create event")
    assert browser.refusal() == ("Places in all", "Type a number, or tick “No limit”.")
    browser.click("No limit")
    browser.submit("Create event")
    assert read(event)["capacity"] is None


def test_times_that_cannot_be_meant_are_refused(browser, visit, producer, read):
    event = producer.new_event(capacity=1, entries_until="2999-01-01T00:00:00Z")
    producer.ask(id="r1", event=event, user="ann")
    visit("event", event, "settings")
    browser.click("Edit lottery")
    for time, words in ("2020-01-01T10:00", "has passed"), ("0027-01-01T10:00", "Check the year"):
        browser.choose("Entries close", time)
        browser.click("Save")
        label, reason = browser.refusal()
        assert label == "Entries close" and words in reason
    browser.click("Go back")

    browser.click("Edit sale")
    browser.choose("Opens", "2998-02-01T10:00")
    browser.choose("Closes", "2998-01-01T10:00")
    browser.click("Save")
    assert browser.refusal() == ("Closes", "The sale would close before it opens.")
    browser.type("Opens", "01")
    browser.click("Save")
    assert browser.refusal()[0] == "Opens"
    assert (read(event)["last_change"], read(event, "r1")["status"]) == (2, "entered")


def test_what_cannot_be_undone_is_asked_about(browser, visit, producer, read):
    event = producer.new_event(capacity=0, waitlist=True)
    producer.ask(id="r1", event=event)
    visit("event", event, "settings")
    browser.click("Edit sale")
    browser.type("Places in all", 1)
    browser.click("Save")
    browser.see("Are you sure?")
    browser.click("Go back")
    assert read(event, "r1")["status"] == "waiting"
    browser.click("Save")
    browser.accept("Those in line get the new places at once")
    browser.see("Confirmed 1 of 1")


@pytest.mark.parametrize("meanwhile, words, capacity", [
    ({"op": "restock", "quantity": 7}, "changed from 5 to 12", 12),
    ({"op": "delete_event"}, "has been deleted", None)], ids=["delivery", "deletion"])
@pytest.mark.parametrize("is_last_moment", [False, True], ids=["while open", "while sent"])
def test_settings_are_refused_after_a_change(browser, network, producer, read, meanwhile, words,
                                             capacity, is_last_moment):
    event = producer.new_event(capacity=5)
    browser.open(network.url + address("event", event, "settings"))
    browser.click("Edit sale")
    browser.type("Places in all", 6)

    def intervene(path="/api/change", body=b""):
        if path == "/api/change":
            producer.ask(meanwhile, event=event)

    if is_last_moment:
        network.fault = intervene
    else:
        intervene()
    browser.click("Save")
    assert words in browser.refusal()[1]
    assert read(event).get("capacity") == capacity


def restock(browser, quantity):
    browser.click("Restock")
    browser.type("How many", quantity)
    browser.click("Record it")


@pytest.mark.parametrize("reloads", [False, True], ids=["altered", "reloaded"])
@pytest.mark.parametrize("fault", [Fault.CUT, Fault.CUT_ANSWER], ids=["lost", "answer lost"])
def test_an_earlier_try_is_settled_first(browser, network, console, producer, read, fault, reloads):
    event = producer.new_event(capacity=10)
    browser.open(network.url + address("event", event, "supply"))
    network.fault = lambda path, _: {"/api/change": fault, "/api/settle": Fault.CUT}.get(path)
    restock(browser, 5)
    assert "may or may not have been done" in browser.refusal()[1]
    if reloads:
        browser.reload()
        browser.click("Restock")
    browser.type("How many", 6)
    browser.click("Record it")
    browser.see("This was not sent", "dialog")
    network.mend()
    browser.submit("Record it")

    if fault is Fault.CUT:
        # The first try turns up after all.
        first = next(body for path, body in network.requests if path == "/api/change")
        assert console.call("api/change", first).json["status"] == "too_late"
        assert read(event)["capacity"] == 16
    else:
        browser.see("Your earlier change was made. Restocked: 5", "#unsettled")
        assert read(event)["capacity"] == 15
        browser.click("Understood")
        restock(browser, 1)
        browser.see("Confirmed 0 of 16")


def test_a_refund_whose_answer_is_lost_is_made_once(browser, network, producer, read):
    event = producer.new_event(capacity=10)
    producer.ask(id="r1", event=event, quantity=3)
    browser.open(network.url + address("event", event, "registration", "r1"))
    network.spoil(Fault.CUT_ANSWER, "/api/change")
    for words in "No answer came", "so this one was not sent":
        browser.click("Cancel")
        browser.click("Only some")
        browser.click("Cancel the places")
        browser.see(words)
        browser.reload()
    assert read(event, "r1")["quantity"] == 2


@pytest.mark.parametrize("meanwhile, words", [
    ({"op": "change", "quantity": 3}, "Its quantity is now 3"),
    ({"op": "change", "user": "bob"}, "Its holder"), ({"op": "redeem"}, "just been used"),
    ({"op": "change", "options": "vip"}, "Its options")], ids=lambda value: str(value)[:24])
def test_what_someone_else_has_just_changed_is_not_cancelled(browser, visit, producer, read,
                                                             meanwhile, words):
    event = producer.new_event(capacity=10, options={"vip": 5})
    producer.ask(id="r1", event=event, user="ann", quantity=2)
    visit("event", event, "registration", "r1")
    browser.click("Cancel")
    assert "message" not in producer.ask(meanwhile, event=event, registration="r1")
    browser.click("Cancel the places")
    assert words in browser.refusal()[1]
    assert read(event, "r1")["status"] == "confirmed"


@pytest.mark.parametrize("meanwhile, data", [
    ({"op": "erase", "user": "ann"}, None),
    ({"op": "change", "registration": "r1", "data": {"diet": "nuts"}}, {"diet": "nuts"})],
    ids=["erased", "edited"])
def test_a_change_brings_back_no_details(browser, visit, producer, read, meanwhile, data):
    event = producer.new_event(capacity=10)
    producer.ask(id="r1", event=event, user="ann", data={"name": "Ann", "7": 0.1})
    visit("event", event, "registration", "r1")
    browser.click("Change")
    browser.type("Details", '{"name": "Ann Lee"}')
    browser.submit("Save")
    browser.see("name Ann Lee")

    browser.click("Change")
    browser.type("Details", '{"name": "Anne Lee"}')
    producer.ask(meanwhile, event=event)
    browser.click("Save")
    assert "changed or erased" in browser.refusal()[1]
    assert read(event, "r1").get("data") == data


def test_a_refusal_is_in_a_clerks_words_at_its_field(browser, visit, producer):
    event = producer.new_event(capacity=3, max_per_user=2, options={"vip": 1})
    visit("event", event, "sell")
    browser.click("Book it")
    assert browser.refusal() == (
        "Person", "This event limits what one person may have, so it needs their name.")
    browser.type("Person", "ann")
    browser.type("Places", 3)
    browser.click("Book it")
    assert browser.refusal() == ("Person", "One person may have at most 2 places.")
    browser.type("Places", 2)
    browser.click("vip")
    browser.click("Book it")
    assert browser.refusal() == ("Places", "There is room for 1 in “vip”.")


def test_signing_out_clears_every_tab(browser, visit, producer):
    producer.ask(event=producer.new_event(capacity=1), user=(user := unique("ann")))
    visit("person", user)
    first = browser.driver.current_window_handle
    browser.driver.switch_to.new_window("tab")
    try:
        visit()
        browser.click("Sign out")
        browser.see("Sign in to headcount")
    finally:
        browser.driver.close()
        browser.driver.switch_to.window(first)
    wait_until(lambda: user not in browser.driver.page_source, "the person to leave the page")
    browser.see("Sign in to headcount")
