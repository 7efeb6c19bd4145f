"""Many options in one request, as when each is a night."""

import pytest
from contract import ABSENT, Event, cart, expect, statuses
from costs import set_tallies

NIGHTS = [f"night-{n:03}" for n in range(101)]


@pytest.fixture
def hotel(producer):
    return Event(producer, capacity="unlimited", waitlist=True, options=dict.fromkeys(NIGHTS, 1))


def test_a_stay_grows_by_a_night_and_then_ends_early(hotel):
    stay = expect(hotel.register(options=NIGHTS[:21]), "confirmed")
    expect(hotel.change(stay, options=NIGHTS[:22]), "confirmed", options=NIGHTS[:22])
    expect(hotel.register(options=NIGHTS[21:23], wait=False), "full", option=NIGHTS[21])
    waiter = expect(hotel.register(options=NIGHTS[15:20]), "waiting")
    expect(hotel.change(stay, options=NIGHTS[:10]), "confirmed", options=NIGHTS[:10])
    expect(hotel.look_up(waiter), "confirmed")
    expect(hotel.register(options=NIGHTS[10:15] + NIGHTS[20:22]), "confirmed")


def test_a_request_has_at_most_100_options(hotel):
    assert "100" in expect(hotel.register(options=NIGHTS), "invalid", field="options")["message"]
    stay = expect(hotel.register(options=NIGHTS[:100]), "confirmed")
    expect(hotel.change(stay, options=NIGHTS), "invalid", field="options")


def test_refusals_with_the_longest_options_are_remembered(shared_site, producer):
    """Each name takes twice its length in JSON."""
    has, wants = ([f"{n:03}" + mark * 252 for n in range(100)] for mark in '"\\')
    event = Event(producer, capacity=9, waitlist=True,
                  options=dict.fromkeys(has, 1) | dict.fromkeys(wants, 0))
    stay = event.register(id='"' * 255, user="\\" * 255, options=has, data="x" * 4094)
    expect(event.change(stay, options=wants, wait=True), "confirmed", options=has, wants=wants)
    for request in event.request("extend", stay), cart(event.step("extend", stay)):
        first = expect(producer.ask(request), "wrong_state", options=has, wants=ABSENT)
        assert producer.ask(request) == first | {"replayed": True}
    event.restock(options=wants, quantity=1)
    expect(event.look_up(stay), "confirmed", options=wants)
    assert shared_site.run("check", event.name).returncode == 0


@pytest.mark.parametrize("earlier_rows", [0, 300_000])
def test_long_sets_that_differ_only_at_the_end_are_counted_apart(site, earlier_rows):
    """A server may group long texts by their start. Large events are counted by other queries."""
    site.start()
    *shared, one, other = [f"{n:03}" + '"' * 252 for n in range(101)]
    event = Event(site.producer, capacity=9, options=dict.fromkeys([*shared, one, other], 9))
    set_tallies(site, event, last_seq=earlier_rows)
    for last in one, other:
        expect(event.register(user="ann", options=[*shared, last]), "confirmed")
    site.check()
    event.set(options={name: {"max_per_user": 2} for name in (one, other)})
    for last in one, other:
        assert statuses(event.burst(2, user="ann", options=last)) == ["confirmed", "user_limit"]


def test_options_are_restocked_where_the_event_has_no_limit(shared_site, producer, hotel):
    hotel.register(options=NIGHTS[:2])
    waiter = hotel.register(options=NIGHTS[:2])
    reply = expect(hotel.restock(options=NIGHTS[:3], quantity=1), "ok", capacity=None)
    assert [reply["options"][night]["capacity"] for night in NIGHTS[:4]] == [2, 2, 2, 1]
    expect(hotel.look_up(waiter), "confirmed")
    expect(hotel.restock(options=NIGHTS[1:3], quantity=-1, only_free=True), "full",
           option=NIGHTS[1])
    expect(hotel.restock(options=NIGHTS[2], quantity=-2, only_free=True), "ok", capacity=None)
    expect(hotel.restock(options=NIGHTS[2], quantity=-1), "invalid", field="quantity")
    expect(hotel.restock(quantity=1), "invalid", field="event")
    assert shared_site.run("check", hotel.name).returncode == 0


def test_a_refusal_names_the_option_whose_window_caused_it(producer):
    soon, later = "2998-01-01T00:00:00.000Z", "2999-01-01T00:00:00.000Z"
    event = Event(producer, capacity=9, options={
        "a": {"opens_at": soon}, "b": {"opens_at": later}, "c": {"closes_at": 9},
        "d": {"closes_at": 5}, "e": {"closes_at": 5}, "plain": {}})
    reply = expect(event.register(options=["a", "b"]), "not_open", option="b", opens_at=later)
    assert reply["message"] == 'The option "b" is not open yet.'
    request = event.request(options=["c", "d", "e"])
    for _ in range(2):
        expect(producer.ask(request), "closed", option="d", message='The option "d" has closed.')
    expect(event.change(event.register(), options="c"), "closed", option="c")
    event.set(closes_at=1)
    expect(event.register(options="plain"), "closed", option=ABSENT,
           message="This event has closed.")
