"""However much there is, a page reads a bounded number of rows."""

from types import SimpleNamespace

import pytest

from costs import fill, insert_rows, rows_read
from harness.browser import address
from harness.console import Console

pytestmark = pytest.mark.slow

A_PAGE = 1_000
A_SEARCH = 25_000


@pytest.fixture
def console(quiet_site):
    with Console(quiet_site.settings) as console:
        console.sign_in()
        yield console


def read(site, console, most_rows, path, **arguments):
    answers = []
    count = rows_read(site, lambda: answers.append(console.get(path, **arguments)))
    print(f"{path} {arguments}: {count} rows")
    assert count < most_rows, (path, arguments)
    return answers[0]


def test_a_hundred_thousand_events(quiet_site, console):
    quiet_site.query("INSERT INTO headcount_events (name, capacity) "
                     "SELECT CONCAT('item-', LPAD(seq, 6, '0')), 5 FROM seq_1_to_100000")

    def find(most_rows, **arguments):
        answer = read(quiet_site, console, most_rows, "events", **arguments)
        return [event["name"] for event in answer["events"]], answer.get("next")

    assert find(A_PAGE) == ([f"item-{n:06}" for n in range(1, 51)], "item-000051")
    assert find(A_PAGE, **{"from": "item-100000"}) == (["item-100000"], None)
    assert find(A_SEARCH, search="item-099999") == (["item-099999"], "item-020001")
    assert find(A_SEARCH, search="030000") == ([], "item-020001")
    assert find(A_SEARCH, search="030000", **{"from": "item-020001"})[0] == ["item-030000"]
    read(quiet_site, console, A_PAGE, "event", event="item-050000")
    assert read(quiet_site, console, 2 * A_SEARCH, "stock", status="short")["next"] == "item-020001"
    assert read(quiet_site, console, A_SEARCH, "people", search="r1")["only_latest"] == 2_000


def test_an_event_of_a_million(quiet_site, console, browser):
    event = SimpleNamespace(name=quiet_site.producer.new_event(capacity=0, waitlist=True))
    quiet_site.daemons[0].stop()
    fill(quiet_site, event, 1_000_000, "waiting")
    insert_rows(quiet_site, "waiters", event, 100_000, seq="n", lane=1)

    def ask(most_rows, path, **arguments):
        return read(quiet_site, console, most_rows, path, event=event.name, **arguments)

    ask(A_PAGE, "event")
    assert ask(A_PAGE, "registrations")["rows"][0]["name"] == "r1000000"
    assert len(ask(A_PAGE, "registrations", **{"from": 500_000})["rows"]) == 51
    assert ask(A_SEARCH, "registrations", search="U7")["exact"][0]["name"] == "r7"
    assert ask(A_SEARCH, "registrations", status="held") == {"unsearched": 980_000, "rows": []}
    assert ask(A_SEARCH, "sales")["only_latest"] == 10_000
    assert ask(A_PAGE, "line")["ahead"] == 0
    assert ask(A_PAGE, "registration", name="r7")["ahead"] == 6
    assert "ahead" not in ask(A_SEARCH, "registration", name="r99999")
    assert len(ask(A_SEARCH, "people", search="u")["rows"]) == 51
    assert len(ask(A_PAGE, "person", name="U7")["rows"]) == 1

    browser.open(console.url + address("event", event.name, "registrations") + "?search=u97999")
    browser.see("Older registrations have not been looked through yet")
    browser.click("Look through older ones")
    browser.see("r979999")
    browser.open(browser.driver.current_url.partition("&from")[0] + "&from=10000")
    browser.see("There are no older ones. Earlier pages had the rest.")


def test_a_hall_of_sixty_thousand(quiet_site, console, browser):
    producer = quiet_site.producer
    event = producer.new_event(seats=True)
    producer.ask_many({"op": "add_seats", "event": event, "row": f"R{row}", "from": 1, "to": 200}
                      for row in range(300))
    producer.ask_many([{"event": event, "quantity": 50}] * 400)
    producer.ask(op="hold", id="cart", event=event, user="ann", seats="R299-200")

    hall = read(quiet_site, console, A_PAGE, "hall", event=event)
    seats = "".join(run["seats"] for row in hall["rows"] for run in row["runs"])
    assert (len(hall["rows"]), seats.count("h"), hall["is_partial"]) == (300, 1, False)
    read(quiet_site, console, A_PAGE, "seat", event=event, name="R0-1")
    browser.open(console.url + address("event", event, "seats"))
    browser.type("Find a seat", "R299-200\n")
    browser.see("Seat R299-200 On hold ann cart")
    assert browser.run("return document.querySelector('.seat-map').scrollTop") > 0


def test_status_reads_only_the_options_that_it_shows(quiet_site):
    quiet_site.producer.ask_many(
        {"op": "set_event", "event": f"e{n}", "capacity": 1,
         "options": {f"o{option}": 1 for option in range(100)}} for n in range(50))
    assert rows_read(quiet_site, lambda: quiet_site.run("status", "e7")) < 2 * A_PAGE
