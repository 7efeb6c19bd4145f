"""An option's reserved places, its own window, and its own limit for each user."""

import pytest

from contract import Event, expect


def test_the_public_gets_reserved_places_only_at_their_time_and_without_asking(clock):
    event = Event(clock.producer, capacity=5, waitlist=True,
                  options={"sponsor": {"reserved": 3, "reserved_until": clock.after(60)}})
    expect(event.register(quantity=2), "confirmed", available=3)
    expect(event.register(wait=False), "full", available=3, room=0)
    waiter = expect(event.register(quantity=2), "waiting")
    expect(event.register(options="sponsor"), "confirmed")
    clock.advance(59)
    assert event.states(waiter) == ["waiting"]
    clock.advance(1)
    assert event.notices(1) == [("promoted", waiter["id"])]


def test_a_reserved_place_is_not_passed_to_the_public_by_a_change(producer):
    event = Event(producer, capacity=2, options={"sponsor": {"reserved": 1}})
    public, sponsor = event.register(), event.register(options="sponsor")
    expect(event.change(sponsor, options=[]), "full")
    event.cancel(public)
    expect(event.change(sponsor, options=[]), "confirmed")
    expect(event.get(), "ok", available=1, room=0)


def test_more_than_the_capacity_cannot_be_reserved(producer):
    event = Event(producer, capacity=5, options={"a": {"reserved": 3}})
    expect(event.set(options={"b": {"reserved": 3}}), "invalid", field="options")
    expect(event.set(capacity=2), "invalid", field="options")


def test_invitees_start_early_and_the_early_price_ends(clock):
    event = Event(clock.producer, capacity=9, opens_at=clock.after(10), options={
        "invited": {"opens_at": clock.after(0)}, "early": {"closes_at": clock.after(20)}})
    expect(event.register(options="invited"), "confirmed")
    expect(event.register(options="early"), "not_open", opens_at=clock.after(10))
    clock.advance(20)
    expect(event.register(options=["invited", "early"]), "closed")
    expect(event.register(), "confirmed")


def test_a_series_has_a_limit_for_each_date_and_one_across_them(producer):
    dates = ["mon", "tue", "wed"]
    series = Event(producer, capacity="unlimited", max_per_user=2,
                   options=dict.fromkeys(dates, {"capacity": 9, "max_per_user": 1}))
    series.register(user="ann", options="mon")
    expect(series.register(user="ann", options="mon"), "user_limit", option="mon", max_per_user=1)
    expect(series.register(user="ann", options="tue"), "confirmed")
    expect(series.register(user="ann", options="wed"), "user_limit", max_per_user=2)


def test_an_option_limits_a_user_with_very_many_registrations(site):
    site.start()
    event = Event(site.producer, capacity="unlimited", options={"a": {"max_per_user": 400}, "b": 9})
    mine = event.burst(400, user="ann", options="a")
    expect(event.register(user="ann", options="a"), "user_limit", option="a")
    expect(event.change(mine[0], options="b"), "confirmed")
    expect(event.change(mine[1], user="bob"), "confirmed")
    expect(event.register(user="ann", options="a", quantity=9, min_quantity=1), "confirmed",
           quantity=2)
    site.check()


@pytest.mark.parametrize("settings", [{"reserved": -1}, {"reserved": "unlimited"}, {"colour": 1},
                                      {"opens_at": "soon"}, {"max_per_user": 0}, [1]])
def test_a_malformed_option_is_invalid(producer, settings):
    expect(Event(producer, capacity=9).set(options={"a": settings}), "invalid", field="options")
