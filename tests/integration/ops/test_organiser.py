"""What an organiser can do that the public cannot, and refusals that say what would work."""

from contract import ABSENT, Event, cart, expect


def test_a_guest_and_the_third_in_line_get_in_and_nobody_else_moves(producer):
    event = Event(producer, capacity=1, options={"player": 1}, waitlist=True)
    inside, *line = event.burst(5, options="player")
    one_more = event.step("restock", quantity=1, options="player")
    guest = expect(producer.ask(cart(one_more, event.step(options="player"))), "ok")["steps"][1]
    expect(event.admit(line[2]), "full", room=0)
    expect(producer.ask(cart(one_more, event.step("admit", line[2]))), "ok")

    assert event.states(inside, guest, *line) == [
        "confirmed", "confirmed", "waiting", "waiting", "confirmed", "waiting"]
    assert event.notices(1) == [("promoted", line[2]["id"])]
    expect(event.get(), "ok", capacity=3, confirmed=3, waiting=3)


def test_each_override_lifts_its_own_rule_and_none_lifts_the_capacity(producer):
    event = Event(producer, capacity=3, max_per_user=3, waitlist=True)
    event.register(user="ann"), event.register(user="group", quantity=3)
    event.set(max_per_user=1, opens_at="2999-01-01T00:00:00Z")
    overrides = []
    for status, override in ("not_open", "window"), ("user_limit", "user_limit"), ("full", "line"):
        expect(event.register(user="ann", wait=False, override=overrides), status)
        overrides.append(override)
    expect(event.register(user="ann", wait=False, override=overrides, quantity=3), "full", room=2)
    expect(event.register(user="ann", wait=False, override=overrides, quantity=2), "confirmed")


def test_after_promote_until_the_line_stands_still(clock):
    event = Event(clock.producer, capacity=2, waitlist=True, promote_until=clock.after(1))
    inside, group, single = event.register(), event.register(quantity=2), event.register()
    expect(event.get(), "ok", available=1, room=0)
    clock.advance(1)
    expect(event.cancel(inside), "cancelled")
    expect(event.get(), "ok", available=2, room=2, waiting=2)
    expect(event.register(quantity=3), "full")
    expect(event.admit(single), "confirmed")
    expect(event.look_up(group), "waiting", position=1)


def test_not_open_says_when_it_opens(producer):
    event = Event(producer, capacity=1, opens_at="2999-01-01T01:00:00+01:00")
    expect(event.register(), "not_open", opens_at="2999-01-01T00:00:00.000Z")


def test_user_limit_gives_the_limit(producer):
    event = Event(producer, capacity=9, max_per_user=2)
    expect(event.register(user="ann", quantity=3), "user_limit", max_per_user=2, option=ABSENT)


def test_full_gives_the_most_that_would_have_worked(producer):
    event = Event(producer, capacity=9, options={"a": 4, "b": 2})
    request = event.request(options=["a", "b"], quantity=5)
    expect(producer.ask(request), "full", available=9, room=2, option="a")
    expect(producer.ask(request), "full", room=2, replayed=True)
    expect(event.register(options=["a", "b"], quantity=2), "confirmed")
