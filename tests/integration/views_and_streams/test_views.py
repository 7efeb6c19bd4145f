"""What applications read with SQL."""

import json

import pytest

from contract import Event, new_hall, new_pool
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


def test_codes_that_are_held_or_expire_while_no_daemon_runs(clock):
    pool = new_pool(clock.producer, "AB")
    pool.add_codes(codes=["C", "D"], expires_at=clock.after(5))
    pool.hold(id="short", code="A", seconds=9), pool.hold(id="late", code="C", seconds=9)

    def shown():
        codes = {row["code"]: (row["status"], row["registration"])
                 for row in view(clock.site, "code_list", pool)}
        [counts] = view(clock.site, "availability", pool)
        return codes, counts["capacity"], counts["available"]

    free, expired = ("free", None), ("expired", None)
    assert shown() == ({"A": ("held", "short"), "B": free, "C": ("held", "late"), "D": free}, 4, 2)
    for seconds, capacity, available in (5, 3, 1), (4, 2, 2):
        clock.advance(seconds, start=False)
        before = shown()
        assert before[1:] == (capacity, available)
        clock.advance(0)
        assert pool.get()["available"] == available and shown() == before
    assert shown()[0] == {"A": free, "B": free, "C": expired, "D": expired}


def test_the_event_list_and_the_option_list_agree_with_a_reply(clock):
    early = {"capacity": 3, "reserved": 1, "reserved_until": clock.after(60), "max_per_user": 2,
             "closes_at": clock.after(70)}
    event = Event(clock.producer, capacity=9, waitlist=True, waitlist_order="fill",
                  changes_until=clock.after(80), promote_until=clock.after(90),
                  opens_at=clock.after(-1), options={"early": early, "plain": "unlimited"})
    event.hold(user="ann", quantity=2, options=["early"]), event.register(options=["plain"])
    reply = event.get()

    def as_in_reply(row, *others):
        return {name: f"{value.isoformat(timespec='milliseconds')}Z" if hasattr(value, "isoformat")
                else value for name, value in row.items() if name not in others}

    [settings] = view(clock.site, "event_list", event)
    assert as_in_reply(settings, "cancelled").items() <= reply.items()
    options = view(clock.site, "option_list", event)
    assert len(options) == 2 and not settings["cancelled"]
    for row in options:
        option = reply["options"][row["option"]]
        assert as_in_reply(row, "event", "option").items() <= option.items()


def test_the_line_and_the_check_ins(clock):
    event = Event(clock.producer, capacity=2, waitlist=True, options={"full": 0})
    sold = event.register(id="sold", quantity=2)
    event.cancel(event.register(id="gone")), event.register(id="first")
    event.change(sold, options=["full"], wait=True), event.register(id="last")
    event.redeem(sold, quantity=1)
    assert {row["registration"]: row["position"] for row in view(clock.site, "line", event)} == {
        "first": 1, "sold": 2, "last": 3}
    assert view(clock.site, "check_ins", event) == [
        {"event": event.name, "registration": "sold", "redeemed": 1,
         "redeemed_at": utc(clock.now_ms)}]


def test_the_seat_list(producer, shared_site):
    hall = new_hall(producer, [("A", 3, 1), ("B", 1, 1, "vip")])
    hall.block_seats(seats=["A-3"]), hall.hold(id="h", seats=["A-2"])
    hall.register(id="r", options=["vip"])
    assert {tuple(row.values())[1:] for row in view(shared_site, "seat_list", hall)} == {
        ("A-3", "A", None, "blocked", None, 1, 1), ("A-2", "A", None, "held", "h", 1, 2),
        ("A-1", "A", None, "free", None, 1, 3), ("B-1", "B", "vip", "confirmed", "r", 2, 1)}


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
