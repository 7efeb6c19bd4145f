"""What the server reads for the pages, without a browser."""

import pytest

from harness import Clock, Site, unique
from harness.console import Console


def names(rows):
    return [row["name"] for row in rows]


def test_a_registration_is_found_by_its_name_user_seat_or_code(console, producer):
    hall, pool = producer.new_event(seats=True), producer.new_event(codes=True)
    order, user = unique("order"), unique("Straße")
    producer.ask(op="add_seats", event=hall, row="A", labels=["1", "2"], option="box")
    producer.ask(op="add_codes", event=pool, codes="Key")
    producer.ask(id=order, event=hall, user=user, seats="A-2")
    producer.ask(id=order, event=pool, user=user)

    for event, search in (hall, order), (hall, user.upper()), (hall, " A-2"), (pool, "KEY"):
        found = console.get("registrations", event=event, search=search, status="not_checked_in")
        assert names(found["exact"]) == [order]
    assert names(console.get("registrations", event=hall, option="box")["rows"]) == [order]
    assert names(console.get("registration", event=hall, name=order)["seats"]) == ["A-2"]
    assert names(console.get("registration", event=pool, name=order)["codes"]) == ["Key"]
    assert console.get("codes", event=pool)["rows"][0]["registration"] == order
    assert names(console.get("people", search=user[:14].upper())["rows"]) == [user]
    assert len(console.get("people", search=order)["registrations"]) == 2
    assert names(console.get("events", search=hall[3:])["events"]) == [hall]


def test_a_case_sensitive_event_keeps_two_spellings_apart(console, producer):
    event, user = producer.new_event(capacity=5, case_sensitive=True), unique("Ann")
    producer.ask(id="upper", event=event, user=user)
    producer.ask(id="lower", event=event, user=user.lower())
    assert names(console.get("person", name=user)["rows"]) == ["upper"]


def test_the_door_is_given_only_the_code_that_was_scanned(console, producer):
    pool = producer.new_event(codes=True, case_sensitive=True)
    producer.ask(op="add_codes", event=pool, codes=["key", "kéy", "KéY"])
    for search, found in ("KéY", ["KéY"]), ("KEY", []), ("\x85", []):
        rows = console.get("codes", event=pool, search=search)["rows"]
        assert [row["code"] for row in rows] == found


def test_sales_supply_and_the_line(console, producer):
    event = producer.new_event(capacity=0, waitlist=True)
    producer.ask(op="restock", event=event, quantity=3, producer="mill")
    producer.ask_many({"id": id, "event": event, "quantity": 3} for id in "abc")
    assert [bar["places"] for bar in console.get("sales", event=event)["bars"]][-1] == 3
    assert console.get("supply", event=event)["rows"][0]["producer"] == "mill"
    assert names(console.get("line", event=event)["rows"]) == ["b", "c"]
    assert console.get("registration", event=event, name="c")["ahead"] == 1


def test_a_hall_is_laid_out_as_status_draws_it(console, producer):
    event = producer.new_event(seats=True)
    producer.ask_many({"op": "add_seats", "event": event, "row": row, "labels": labels.split()}
                      for row, labels in [("AA", "1"), ("B", "10 11"), ("B", "8 9"),
                                          ("A", "2 4"), ("A", "3 1")])
    assert [(row["name"], [run["labels"] for run in row["runs"]])
            for row in console.get("hall", event=event)["rows"]] == [
        ("A", ["3\t1", "2\t4"]), ("B", ["8\t9", "10\t11"]), ("AA", ["1"])]


@pytest.mark.slow
def test_a_hold_is_over_at_its_time_while_no_daemon_runs(frozen_database, redis_server):
    with Site(frozen_database, redis_server) as site:
        site.migrate()
        clock = Clock(site)
        event = site.producer.new_event(seats=True)
        site.producer.ask(op="add_seats", event=event, row="A", labels="1")
        site.producer.ask(op="hold", id="cart", event=event, seconds=60)
        clock.advance(60, start=False)
        with Console(site.settings) as console:
            console.sign_in()
            assert console.get("event", event=event)["events"][0]["available"] == 1
            assert console.get("registrations", event=event)["rows"][0]["status"] == "expired"
            assert console.get("hall", event=event)["rows"][0]["runs"][0]["seats"] == "."
            assert console.get("seat", event=event, name="A-1")["rows"][0]["status"] == "free"
