"""set_event, get_event and restock."""

import pytest

from contract import Event, expect, statuses
from harness import unique

DEFAULTS = {
    "options": {}, "max_per_user": None, "opens_at": None, "closes_at": None, "hold_seconds": 600,
    "waitlist": False, "waitlist_order": "strict", "offer_seconds": 86400, "codes": False,
    "codes_expire_at": None, "case_sensitive": False, "recount": False, "changes_until": None,
    "promote_until": None, "entries_until": None, "draw": "auto", "seats": False,
    "no_lone_seats": False, "min_options": 0,
}
CHANGED = {
    "max_per_user": 2, "opens_at": "2001-01-01T00:00:00.000Z", "hold_seconds": 5, "recount": True,
    "closes_at": "2999-01-01T00:00:00.000Z", "waitlist": True, "waitlist_order": "fill",
    "offer_seconds": 7,
}


def test_a_new_event_has_the_default_settings(producer):
    event = Event(producer, capacity=5)
    assert event.get(id="look") == DEFAULTS | {
        "id": "look", "event": event.name, "status": "ok", "capacity": 5, "confirmed": 0,
        "held": 0, "waiting": 0, "redeemed": 0, "entered": 0, "available": 5, "room": 5,
        "last_change": 1, "on_shelf": 5, "incoming": 0, "sale": "open"}


def test_absent_and_null_settings_stay_as_they_are(producer):
    event = Event(producer, capacity=5, **CHANGED)
    expect(event.set(capacity=6), "ok", capacity=6, **CHANGED)
    expect(event.set(**dict.fromkeys([*DEFAULTS, "capacity"])), "ok", capacity=6, **CHANGED)


def test_limits_are_lifted_by_a_word_and_not_by_a_blank(producer):
    event = Event(producer, capacity=5, **CHANGED)
    lifting = {"capacity": "unlimited", "max_per_user": "unlimited", "opens_at": "never",
               "closes_at": "never"}
    for name in lifting:
        expect(event.set(**{name: ""}), "invalid", field=name)
    expect(event.set(**lifting), "ok", available=None, **dict.fromkeys(lifting))
    expect(event.register(quantity=10**9), "confirmed", available=None)


def test_a_new_event_must_state_its_capacity(producer):
    name = unique()
    expect(producer.ask(op="set_event", event=name, waitlist=True), "invalid", field="capacity")
    expect(producer.ask(op="get_event", event=name), "unknown_event", event=name)


def test_options_are_merged_by_name(producer):
    event = Event(producer, capacity=9, options={"a": 2, "b": 3})
    event.register(options=["a", "b"])
    event.hold(options="b")
    reply = expect(event.set(options={"a": 5, "c": "unlimited"}), "ok", confirmed=1, held=1)
    assert {name: {count: option[count] for count in ("capacity", "confirmed", "held", "available")}
            for name, option in reply["options"].items()} == {
        "a": {"capacity": 5, "confirmed": 1, "held": 0, "available": 4},
        "b": {"capacity": 3, "confirmed": 1, "held": 1, "available": 1},
        "c": {"capacity": None, "confirmed": 0, "held": 0, "available": None}}
    assert len(event.set(options={})["options"]) == 3


def test_an_event_has_at_most_a_thousand_options(producer):
    event = Event(producer, capacity=1, options={f"o{n}": 1 for n in range(1000)})
    expect(event.set(capacity=2, options={"one more": 1}), "invalid", field="options")
    reply = expect(event.set(options={"o7": 2}), "ok", capacity=1)
    assert len(reply["options"]) == 1000


@pytest.mark.parametrize("name, value", [
    ("codes", True), ("case_sensitive", True), ("codes_expire_at", "2999-01-01T00:00:00Z")])
def test_a_setting_that_the_event_cannot_take_changes_nothing(producer, name, value):
    event = Event(producer, capacity=1)
    expect(event.set(hold_seconds=1, **{name: value}), "invalid", field=name)
    expect(event.set(codes=False, case_sensitive=False), "ok", **DEFAULTS)


def test_capacity_below_what_is_sold_removes_nobody(producer):
    event = Event(producer, capacity=5)
    sold = event.burst(4)
    expect(event.set(capacity=2), "ok", confirmed=4, available=0)
    assert event.states(*sold) == ["confirmed"] * 4
    requests = [request for one in sold[:3] for request in (event.request("cancel", one),
                                                            event.request())]
    assert statuses(producer.ask_many(requests))[1::2] == ["full", "full", "confirmed"]


def test_a_live_hold_can_be_confirmed_above_a_lowered_capacity(producer):
    event = Event(producer, capacity=3)
    hold = event.hold(quantity=3)
    event.set(capacity=0)
    expect(event.confirm(hold), "confirmed", quantity=3, available=0)


def test_stock_is_restocked_held_and_confirmed_in_part(producer, shared_site):
    item = unique()
    expect(producer.ask(op="restock", event=item, quantity=20, producer=5), "ok", capacity=20)
    hold = expect(producer.ask(op="hold", event=item, quantity=25, min_quantity=1), "held",
                  quantity=20)
    confirm = {"op": "confirm", "event": item, "registration": hold["id"]}
    expect(producer.ask(confirm, quantity=21), "too_many", quantity=20)
    expect(producer.ask(confirm, quantity=8), "confirmed", quantity=8, available=12)
    assert shared_site.query("SELECT producer, quantity FROM headcount_supply WHERE event = %s",
                             item) == [{"producer": "5", "quantity": 20}]


def test_restock_keeps_capacity_in_its_range(producer):
    event = Event(producer, capacity=3)
    expect(event.restock(quantity=-4), "invalid", field="quantity")
    expect(event.restock(quantity=-3), "ok", capacity=0)
    event.set(capacity=10**12 - 1)
    expect(event.restock(quantity=2), "invalid", field="quantity")
    expect(event.restock(quantity=1), "ok", capacity=10**12)


def test_writing_off_a_missing_item_does_not_create_it(producer):
    item = unique()
    expect(producer.ask(op="restock", event=item, quantity=-1), "invalid", field="quantity")
    expect(producer.ask(op="get_event", event=item), "unknown_event")


@pytest.mark.parametrize("settings", [{"capacity": "unlimited"}, {"codes": True}])
def test_only_a_counted_event_can_be_restocked(producer, settings):
    expect(Event(producer, **settings).restock(quantity=1), "invalid", field="event")


def test_an_event_exists_from_its_place_in_a_burst(producer):
    register = {"event": unique()}
    replies = producer.ask_many([register, register | {"op": "set_event", "capacity": 1},
                                 register, register])
    assert statuses(replies) == ["unknown_event", "ok", "confirmed", "full"]


def test_sale_follows_the_window_and_the_lottery(clock):
    def sale():
        in_view = clock.site.value("SELECT sale FROM headcount_event_status")
        return expect(event.get(), "ok", sale=in_view)["sale"]

    event = Event(clock.producer, capacity=1, opens_at=clock.after(1), draw="manual",
                  entries_until=clock.after(60), options={"early": {"opens_at": clock.after(0)}})
    assert sale() == "not_open"
    event.set(opens_at="never")
    assert sale() == "open"
    event.set(entries_until=clock.after(0), closes_at=clock.after(0))
    assert sale() == "not_open"
    event.draw(seed="1")
    assert sale() == "closed"
    event.cancel_event()
    assert sale() == "cancelled"


def test_a_stay_of_no_night_is_invalid(producer):
    room = Event(producer, capacity="unlimited", options={"mon": 2})
    earlier = room.register()
    producer.ask(room.request("set_event", min_options=1))
    expect(room.register(options=[]), "invalid", field="options")
    expect(room.hold(), "invalid", field="options")
    stay = expect(room.register(options="mon"), "confirmed")
    expect(room.change(stay, options=[]), "invalid", field="options")
    expect(room.change(earlier, quantity=2), "confirmed")
