"""What applications read with SQL."""

import json

import pytest

from contract import Event, new_pool
from harness import utc


def view(site, name, event):
    return site.query(f"SELECT * FROM headcount_{name} WHERE event = %s", event.name)


def test_the_roster_shows_names_as_text_and_times_in_utc(clock):
    event = Event(clock.producer, event="caf\u00e9", capacity=5, options={"b": 5, "\u00e4": 5})
    event.hold(id="h\U0001f600", user=" Zo\u00cb", quantity=2, options=["\u00e4", "b"], seconds=9,
               data={"a": 1})
    event.register(id="plain")
    rich, plain = (clock.site.roster(event.name)[name] for name in ("h\U0001f600", "plain"))
    assert rich | {name: json.loads(rich[name]) for name in ("options", "data")} == {
        "event": "caf\u00e9", "registration": "h\U0001f600", "user": "Zo\u00cb",
        "user_key": "zo\u00eb", "quantity": 2, "options": ["b", "\u00e4"], "status": "held",
        "created_at": utc(clock.now_ms), "expires_at": utc(clock.now_ms + 9000), "data": {"a": 1}}
    assert plain == rich | dict.fromkeys(["user", "user_key", "expires_at", "data"]) | {
        "registration": "plain", "quantity": 1, "options": "[]", "status": "confirmed"}


def test_the_views_show_a_hold_as_over_while_no_daemon_runs(clock):
    event = Event(clock.producer, capacity=6, waitlist=True)
    short = event.hold(quantity=2, seconds=1)
    event.hold(quantity=3), event.register(), event.register(quantity=4)
    counts = {"event": event.name, "capacity": 6, "confirmed": 1, "waiting": 1}
    assert view(clock.site, "availability", event) == [counts | {"held": 5, "available": 0}]
    clock.advance(1, start=False)
    assert view(clock.site, "availability", event) == [counts | {"held": 3, "available": 2}]
    assert clock.site.roster(event.name)[short["id"]]["status"] == "expired"


@pytest.mark.parametrize("capacity, available", [("unlimited", None), (1, 0)])
def test_availability_is_null_without_a_limit_and_never_negative(producer, shared_site, capacity,
                                                                 available):
    event = Event(producer, capacity=2)
    event.register(quantity=2)
    event.set(capacity=capacity)
    assert view(shared_site, "availability", event)[0]["available"] == available


def test_the_code_list_and_the_supply(clock):
    pool, item = new_pool(clock.producer, "aBcD"), Event(clock.producer, capacity=0)
    sold = pool.register(id="r", quantity=3)
    pool.redeem(code="A"), pool.cancel(sold, keep=2)
    assert {row["code"]: (row["status"], row["registration"], row["redeemed_at"])
            for row in view(clock.site, "code_list", pool)} == {
        "a": ("redeemed", "r", utc(clock.now_ms)), "B": ("issued", "r", None),
        "c": ("void", "r", None), "D": ("free", None, None)}
    item.restock(quantity=4, producer="Mill"), item.restock(quantity=-1)
    assert sorted(view(clock.site, "supply", item), key=lambda row: row["quantity"]) == [
        {"event": item.name, "producer": name, "quantity": n, "created_at": utc(clock.now_ms)}
        for name, n in [(None, -1), ("Mill", 4)]]


def test_the_views_answer_while_the_event_is_locked(producer, shared_site):
    pool = new_pool(producer, "AB")
    pool.register()
    with shared_site.locked(pool.name):
        assert [len(view(shared_site, name, pool))
                for name in ("roster", "availability", "code_list", "supply")] == [1, 1, 2, 0]


def test_an_open_reading_transaction_does_not_block_the_daemon(producer, shared_site):
    event = Event(producer, capacity=2)
    first = event.register()
    with shared_site.database.connect(shared_site.name, autocommit=False) as reader:
        assert reader.cursor().execute("SELECT * FROM headcount_roster WHERE event = %s",
                                       event.name) == 1
        assert event.cancel(first)["available"] == 2
