"""The door on a phone, with a keyboard scanner and a network that fails."""

import random
from collections import Counter

import pytest
from selenium.webdriver import ActionChains

from harness import wait_until
from harness.browser import address
from harness.console import Console
from harness.network import Fault, Network

slow = pytest.mark.slow


@pytest.fixture
def event(producer):
    return producer.new_event(capacity=1000)


@pytest.fixture
def sell(producer, event, read):
    """Gives the ticket. The registration is named after its user."""
    def sell(user, **fields):
        producer.ask(id=user, event=event, user=user.title(), **fields)
        return read(event, user)["ticket"]

    return sell


@pytest.fixture
def door(phone, network, event):
    phone.open(network.url + address("event", event, "door"))
    return phone


def scan(door, text, answer):
    door.scan(text)
    door.see(answer, ".answer")


def answers(door):
    """The title and the first line of each answer in the list below the large one."""
    return door.run("return [...document.querySelectorAll('.history li')].map((item) =>"
                    " `${item.children[0].textContent}: ${item.children[1].textContent}`)")


def test_no_scan_is_lost_with_the_network_or_a_reload(door, network, sell, read, event):
    ann, bob, cy = map(sell, ["ann", "bob", "cy"])
    scan(door, ann, "Let in Ann")
    network.spoil(Fault.CUT_ANSWER, "/api/change")
    scan(door, bob, "Not checked yet")
    wait_until(lambda: read(event, "bob").get("redeemed"), "the check-in whose answer is lost")
    network.spoil(Fault.CUT)
    door.reload()
    scan(door, cy, "Not checked yet")
    door.see("2 scans not checked yet. The console cannot be reached")
    assert door.run("return document.querySelector('.answer.good')") is None
    network.mend()
    door.see("Every scan is checked")
    assert answers(door) == ["Let in: Cy", "Let in: Bob", "Let in: Ann"]
    assert read(event)["redeemed"] == 3


@slow
def test_a_request_that_hangs_holds_up_no_other(door, network, sell):
    ann, bob = sell("ann"), sell("bob")
    network.spoil(Fault.STALL, ann)
    door.scan(ann)
    scan(door, bob, "Let in Bob")
    door.see("1 scan not checked yet")
    door.click("Events")
    door.see("1 scan not checked yet", "#unchecked")
    network.mend()
    door.miss("not checked yet")
    door.driver.back()
    door.see("2 of 2 checked in")


@slow
def test_a_scan_is_caught_wherever_the_focus_is(door, sell):
    for name, selector in ("ann", "h1"), ("bob", "#sign-out"), ("cy", "[type=checkbox]"):
        door.run("document.querySelector(arguments[0]).focus()", selector)
        scan(door, sell(name), f"Let in {name.title()}")


@slow
def test_scans_outlast_a_restart_and_stay_out_of_the_password(phone, console_site, sell, event):
    ann, bob = sell("ann"), sell("bob")
    with Console(console_site.settings) as first:
        phone.open(first.url + address("event", event, "door"))
    scan(phone, ann, "Not checked yet")
    with Console(console_site.settings, port=first.port) as second:
        phone.field("Password").click()
        phone.scan(bob)
        phone.see("2 scans not checked yet")
        assert phone.field("Password").get_property("value") == ""
        phone.sign_in()
        phone.see("Every scan is checked")
        assert answers(phone) == ["Let in: Bob", "Let in: Ann"]
        assert not second.log_lines("wrong password")


@slow
def test_a_refusal_stays_until_it_is_dismissed(door, network, producer, sell, event):
    tickets = [sell(name) for name in ("ann", "bob", "cy")]
    producer.ask(op="cancel", event=event, registration="bob")
    network.spoil(Fault.CUT)
    for ticket in tickets:
        door.scan(ticket)
    network.mend()
    door.see("Every scan is checked. 1 to look at")
    door.see("Let in Cy", ".answer")
    door.reload()
    door.see("Not valid Bob It was cancelled.", ".open-scans")
    door.click("Dismiss")
    door.miss("to look at")
    assert answers(door) == ["Let in: Cy", "Not valid: Bob", "Let in: Ann"]


@slow
def test_each_answer_has_its_sound(door, sell):
    door.run("const { start } = OscillatorNode.prototype; window.pitches = [];"
             "OscillatorNode.prototype.start = function (...times) {"
             " pitches.push(this.frequency.value); start.apply(this, times); }")
    ticket, tunes = sell("ann"), set()
    for text, answer in (ticket, "Let in"), (ticket, "Already"), ("nobody", "Not found"):
        scan(door, text, answer)
        tunes.add(tuple(wait_until(lambda: door.run("return pitches.splice(0)"), "a sound")))
    assert len(tunes) == 3


def ask_for(door, places):
    for _ in range(places):
        door.click("+")


@slow
def test_a_party_comes_in_parts(door, sell, read, event):
    ticket = sell("ann lee", quantity=3)
    ask_for(door, 2)
    scan(door, ticket, "Let in 2 Ann Lee 1 place still to come")
    ask_for(door, 2)
    scan(door, ticket, "Only 1 left")
    scan(door, ticket, "Let in 1 Ann Lee")
    door.click("Undo")
    door.see("Check-in undone Ann Lee 1 place", ".answer")
    assert read(event, "ann lee")["redeemed"] == 2

    sell("bob lee", quantity=3)
    ask_for(door, 1)
    scan(door, "lee", "Which one?")
    ActionChains(door.driver).double_click(door.button("Check in", beside="Bob")).perform()
    door.see("Let in 1 Bob Lee 2 places still to come", ".answer")
    assert read(event, "bob lee")["redeemed"] == 1


def say_yes(door, answer):
    """The door ignores an Enter that follows a scan at once, which some scanners send."""
    def is_answered():
        door.press("Enter")
        return answer in door.text(".answer")

    wait_until(is_answered, answer)


@slow
def test_a_name_needs_one_more_key_unless_names_are_accepted(door, producer, sell, read, event):
    old_ticket = [sell(name) for name in ("ann", "bob", "cy")][-1]
    producer.ask(op="change", event=event, registration="cy", user="Dee")
    producer.ask(op="hold", id="cart", event=event, user="Eve")
    scan(door, "ann", "Is this them? Ann")
    assert read(event)["redeemed"] == 0
    say_yes(door, "Let in Ann")
    door.click("Accept names")
    door.reload()
    scan(door, " bob", "Let in Bob")
    scan(door, "cart", "Not valid Eve It is on hold")
    scan(door, old_ticket, "This ticket was replaced")
    scan(door, "cy", "Is this them? Dee 1 place. It was passed on to them.")
    assert read(event)["redeemed"] == 2
    scan(door, read(event, "cy")["ticket"].lower(), "Let in Dee")


@slow
@pytest.mark.parametrize("first, second", [("code", "name"), ("name", "code"), ("ticket", "code")])
def test_a_pools_ticket_admits_once(phone, visit, producer, read, first, second):
    event = producer.new_event(codes=True)
    producer.ask(op="add_codes", event=event, codes="K-1")
    producer.ask(id="r1", event=event, user="Ann")
    texts = {"code": "k-1", "name": "r1", "ticket": read(event, "r1")["ticket"]}
    visit("event", event, "door")
    phone.click("Accept names")
    scan(phone, texts[first], "Let in Ann")
    scan(phone, texts[second], "Already")
    phone.click("Undo")
    phone.see("Check-in undone", ".answer")
    assert producer.ask(op="get_code", event=event, code="K-1")["status"] == "issued"
    scan(phone, texts[second], "Let in Ann")


@slow
@pytest.mark.parametrize("seed", [1])
def test_three_hundred_scans_on_a_bad_day(phone, console_site, producer, event, seed):
    chance = random.Random(seed)
    guests = {f"guest-{n}": chance.choice([1, 1, 1, 2, 4]) for n in range(250)}
    producer.ask_many({"id": name, "event": event, "user": name, "quantity": places}
                      for name, places in guests.items())
    tickets = [reply["ticket"] for reply in producer.ask_many(
        {"op": "get_registration", "event": event, "registration": name} for name in guests)]
    for _ in range(50):
        index = chance.randrange(len(tickets))
        tickets.insert(index + chance.choice([1, 1, 5, 40]), tickets[index])
    mishaps = [*Fault, *Fault, *["flaky", "reload", "restart"] * 3, *["mend"] * 8]
    plan = dict(zip(chance.sample(range(len(tickets)), len(mishaps)), mishaps))

    console = Console(console_site.settings)
    try:
        with Network(console.port) as network:
            phone.open(network.url + address("event", event, "door"))
            for index, ticket in enumerate(tickets):
                mishap = plan.get(index)
                if mishap == "restart":
                    console.kill()
                    console = Console(console_site.settings, port=console.port)
                elif mishap == "reload":
                    phone.reload()
                elif mishap == "flaky":
                    network.fault = lambda *_: chance.choice([*Fault, None, None, None, None])
                elif mishap == "mend":
                    mend_and_sign_in(phone, network)
                elif mishap:
                    network.spoil(mishap, "/api/change" if index % 2 else "/api/")
                scan_quickly(phone, ticket)
            mend_and_sign_in(phone, network)
            wait_until(lambda: "Every scan is checked" in phone.text(".unchecked"), "every answer",
                       timeout_s=300)
            phone.click("Dismiss all")
            phone.click("Show all")
    finally:
        console.close()

    listed = Counter(answers(phone))
    admitted = {answer: count for answer, count in listed.items() if answer.startswith("Let in")}
    assert admitted == {f"Let in{f' {places}' * (places > 1)}: {name}": 1
                        for name, places in guests.items()}
    assert sum(count for answer, count in listed.items() if answer.startswith("Already")) == 50
    assert listed.total() == 300
    rows = console_site.query("SELECT registration, redeemed FROM headcount_check_ins "
                              "WHERE event = %s", event)
    assert {row["registration"]: row["redeemed"] for row in rows} == guests


def scan_quickly(phone, text):
    """With two keys in place of 33, which makes the run several times shorter."""
    phone.press(text[0])
    phone.driver.execute_cdp_cmd("Input.insertText", {"text": text[1:]})
    phone.press("Enter")


def mend_and_sign_in(phone, network):
    network.mend()
    is_signed_in = phone.run("return fetch('api/status', {method: 'POST', headers:"
                             " {'X-Headcount-Console': '1'}}).then((answer) => answer.ok)")
    if not is_signed_in:
        phone.sign_in()
