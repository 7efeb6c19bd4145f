"""Lottery openings. The model draws only by hand, and heavy_work has a large draw."""

import re
from hashlib import sha256

import pytest

from contract import ABSENT, Event, ask_until_decided, expect
from costs import fill


def enter(event, count):
    return event.producer.ask_many(event.request(user=n, priority=int(n % 7 == 0))
                                   for n in range(count))


def in_order(entries, seed):
    return sorted(entries, key=lambda entry: (
        -entry["priority"], sha256(f"{seed}\n{entry['id']}".encode()).digest()))


def digest(entries):
    return sha256("".join(sorted(f"{e['id']}\t{e['priority']}\n" for e in entries)).encode())


def test_an_automatic_draw_needs_no_request_and_can_be_checked(clock):
    events = [Event(clock.producer, capacity=10, entries_until=clock.after(5)) for _ in range(2)]
    entries, seeds = [enter(event, 30) for event in events], set()
    expect(events[0].get(), "ok", entered=30, available=10, seed=ABSENT, entries_digest=ABSENT)
    clock.advance(5)
    for event, entered in zip(events, entries):
        notices = event.notices(10)
        seed = expect(event.get(), "ok", entered=0, confirmed=10, waiting=20,
                      entries_digest=digest(entered).hexdigest())["seed"]
        assert notices == [("promoted", entry["id"]) for entry in in_order(entered, seed)[:10]]
        expect(event.draw(seed="again"), "wrong_state")
        expect(event.register(user="late"), "waiting", position=21)
        assert re.fullmatch("[0-9a-f]{32}", seed)
        seeds.add(seed)
    assert len(seeds) == 2


def test_a_request_right_after_the_close_stands_behind_an_automatic_draw(producer):
    event = Event(producer, capacity=1, entries_until="2999-01-01T00:00:00Z")
    enter(event, 3)
    _, late = producer.ask_many([event.request("set_event", entries_until="2001-01-01T00:00:00Z"),
                                 event.request(user="late")])
    expect(late, "waiting", position=3)


def test_a_manual_draw_waits_for_its_seed(clock):
    event = Event(clock.producer, capacity=2, entries_until=clock.after(5), draw="manual")
    leaver, *stayers = entries = enter(event, 6)
    expect(event.register(user=0), "user_limit")
    expect(event.register(user="hasty", wait=False), "not_open")
    expect(event.draw(seed="42"), "wrong_state")
    clock.advance(5)
    expect(event.register(user="late"), "not_open")
    event.cancel(leaver)
    expect(event.set(entries_until=clock.after(5)), "invalid", field="entries_until")
    expect(event.draw(seed=42), "ok", seed="42", entries_digest=digest(entries).hexdigest())
    assert event.states(*in_order(stayers, 42)) == ["confirmed"] * 2 + ["waiting"] * 3


@pytest.mark.parametrize("op, fields, field", [
    ("register", {}, "user"), ("register", {"user": "ann", "priority": 1001}, "priority"),
    ("register", {"user": "ann", "priority": -1}, "priority"), ("draw", {}, "seed"),
    ("set_event", {"draw": "random"}, "draw")])
def test_a_malformed_request_names_its_field(producer, op, fields, field):
    event = Event(producer, capacity=1, entries_until="2999-01-01T00:00:00Z")
    expect(event.ask(op, **fields), "invalid", field=field)


def test_a_draw_is_answered_when_its_winners_are_in_the_views(producer, shared_site):
    event = Event(producer, capacity=20, entries_until="2999-01-01T00:00:00Z", draw="manual")
    enter(event, 30)
    event.set(entries_until="2001-01-01T00:00:00Z")
    draw = event.request("draw", seed="7")
    reply = producer.ask(draw)
    winners = shared_site.value("""SELECT COUNT(*) FROM headcount_roster
                                   WHERE event = %s AND status = 'confirmed'""", event.name)
    expect(reply, "ok", confirmed=20, waiting=10, entered=0, replayed=ABSENT)
    assert winners == 20
    expect(producer.ask(draw), "ok", confirmed=20, replayed=True)


def test_a_lottery_stays_closed_when_the_clock_steps_back(clock):
    drawn, closed = (Event(clock.producer, capacity=3, entries_until=clock.after(5), draw=draw)
                     for draw in ("auto", "manual"))
    enter(drawn, 1)
    leaver, stayer = entries = enter(closed, 2)
    clock.advance(5)
    expect(drawn.get(), "ok", confirmed=1)
    expect(closed.get(), "ok", entered=2)

    clock.advance(-2)
    expect(drawn.register(user="late"), "confirmed")
    expect(closed.register(user="late"), "not_open")
    expect(closed.set(entries_until=clock.after(60)), "invalid", field="entries_until")
    closed.cancel(leaver)
    expect(closed.draw(seed="1"), "ok", confirmed=1, entries_digest=digest(entries).hexdigest())
    assert clock.site.value("SELECT COUNT(priority) FROM headcount_registrations") == 3


@pytest.mark.slow
def test_a_digest_of_several_pages_starts_anew_where_an_earlier_release_left_it_half_made(site):
    count, daemon = 45_000, site.start()
    event = Event(site.producer, capacity=1, entries_until="2999-01-01T00:00:00Z", draw="manual")
    fill(site, event, count, "entered", priority=0)
    daemon.stop()
    site.query("UPDATE headcount_events SET entries_until_ms = 1, lottery_stage = 1")
    site.query("""INSERT INTO headcount_lotteries (event_id, stage, done_to)
                  SELECT id, 'hashing', 'r2' FROM headcount_events""")
    site.start()
    expect(ask_until_decided(site.producer, event.request("get_event")), "ok", entered=count,
           entries_digest=digest({"id": f"r{n + 1}", "priority": 0}
                                 for n in range(count)).hexdigest())
