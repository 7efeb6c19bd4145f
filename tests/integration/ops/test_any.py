"""The first step that fits, a quantity that is split, and steps within steps."""

import random

import pytest

from choices import any_of, as_step, kept, split, warehouses
from contract import ABSENT, Event, cart, expect, new_hall, new_pool, statuses
from harness import unique

PAST = "2001-01-01T00:00:00Z"


def test_the_first_that_fits_is_kept(producer):
    events = warehouses(producer, 0, 1, 1)
    reply = producer.ask(any_of(*(event.step() for event in events)))
    assert reply == {"id": reply["id"], "status": "ok", "steps": [
        {"event": events[1].name, "status": "confirmed", "step": 2, "quantity": 1, "available": 0,
         "registration": reply["id"] + ".2"}]}
    expect(events[2].get(), "ok", available=1)


def test_a_second_choice_is_not_lost_to_a_later_request(producer):
    first, second = warehouses(producer, 0, 1)
    student, later = producer.ask_many([
        any_of(first.step(user="ann"), second.step(user="ann")), second.request(user="bob")])
    assert kept(student) == [(2, 1)]
    expect(later, "full")


def test_if_all_are_refused_the_reply_is_the_first_refusal_and_nobody_waits(producer):
    closed = Event(producer, capacity=9, closes_at=PAST)
    full = Event(producer, capacity=0, waitlist=True)
    request = any_of(closed.step(), full.step())
    refusal = expect(producer.ask(request), "closed", step=1, event=closed.name,
                     refused_steps=ABSENT)
    expect(full.set(capacity=1), "ok", waiting=0, available=1)
    assert producer.ask(request) == refusal | {"replayed": True}


@pytest.mark.parametrize("fields", [{}, {"quantity": 1}])
def test_a_mistake_does_not_fall_through_to_the_next_choice(producer, fields):
    full, open = warehouses(producer, 0, 5)
    for mistake, status in ({"usr": "ann"}, "invalid"), ({"event": unique()}, "unknown_event"):
        expect(producer.ask(any_of(open.step(), open.step() | mistake, **fields)), status, step=2)
    request = any_of(full.step(), open.step(options="vip"), open.step(), **fields)
    expect(producer.ask(request), "invalid", step=2, field="options")
    expect(open.set(options={"vip": 1}), "ok", confirmed=0)
    assert kept(producer.ask(request)) == [(2, 1)]
    assert kept(producer.ask(any_of(open.step(), open.step(options="no"), **fields))) == [(1, 1)]


def test_a_repeat_reports_the_kept_step_and_tries_no_other(producer):
    first, second, untried = warehouses(producer, 0, 1, 1)
    request = any_of(first.step("hold"), second.step("hold"), untried.step())
    reply, repeat = producer.ask_many([request, request])
    assert repeat == reply | {"replayed": True}
    first.set(capacity=1)
    second.release(reply["steps"][0])
    [step] = expect(producer.ask(request), "ok", replayed=True, lapsed=[2])["steps"]
    expect(step, "cancelled", step=2)
    expect(first.get(), "ok", available=1)
    expect(untried.register(id=request["id"]), "id_conflict")


def test_a_repeat_knows_a_kept_step_that_made_no_registration(producer):
    event = Event(producer, capacity=5)
    sold, held = event.register(), event.hold()
    request = any_of(event.step("extend", sold), event.step("confirm", held), event.step())
    reply = producer.ask(request)
    assert kept(reply) == [(2, 1)]
    assert producer.ask(request) == reply | {"replayed": True}


def test_the_name_of_an_untried_step_must_be_free_too(producer):
    event, id = Event(producer, capacity=9), unique()
    event.register(id=f"{id}.2.1")
    expect(producer.ask(any_of(event.step(), as_step(cart(event.step())), id=id)), "id_conflict",
           step=2)


def test_a_choice_that_is_undone_leaves_no_trace(site):
    site.settings["feed_enabled"] = True
    site.start()
    producer = site.producer
    event = Event(producer, capacity=2, waitlist=True, max_per_user=2)
    pool, hall = new_pool(producer, "ABC"), new_hall(producer, [("A", 1, 4)])
    sold, waiter = event.register(user="ann", quantity=2), event.register(user="bob")
    before = [each.get() for each in (event, pool, hall)]
    undone = cart(event.step("cancel", sold), event.step("admit", waiter), pool.step(quantity=2),
                  event.step("restock", quantity=5), hall.step(quantity=4), hall.step())
    reply = producer.ask(any_of(as_step(undone), as_step(cart(pool.step(), hall.step(quantity=4)))))
    code, seats = expect(reply["steps"][0], "ok", step=2)["steps"]
    assert (code["codes"], seats["seats"]) == (["A"], ["A-1", "A-2", "A-3", "A-4"])
    assert [each.get()["last_change"] - was["last_change"]
            for each, was in zip((event, pool, hall), before)] == [0, 1, 1]
    assert event.get() | {"id": 0} == before[0] | {"id": 0}
    event.cancel(sold)
    assert event.notices(1) == [("promoted", waiter["registration"])]
    site.check()


def test_a_quantity_is_split_in_order(producer):
    events = warehouses(producer, 2, 0, 5, 5)
    request = split(4, events, "hold")
    reply = producer.ask(request)
    assert kept(reply) == [(1, 2), (3, 2)]
    assert [event.get()["held"] for event in events] == [2, 0, 2, 0]
    events[2].release(reply["steps"][1])
    repeat = expect(producer.ask(request), "ok", lapsed=[3])
    assert statuses(repeat["steps"]) == ["held", "cancelled"]


def test_a_split_that_falls_short_changes_nothing(producer):
    events = warehouses(producer, 2, 3)
    request = split(6, [*events, events[0]])
    refusal = expect(producer.ask(request), "full", room=5, step=ABSENT, event=ABSENT, steps=ABSENT)
    assert [event.get()["available"] for event in events] == [2, 3]
    assert producer.ask(request) == refusal | {"replayed": True}


def test_each_step_of_a_split_takes_what_its_event_allows(producer):
    closed = Event(producer, capacity=9, closes_at=PAST)
    limited = Event(producer, capacity=9, max_per_user=2)
    promised = Event(producer, capacity=3, waitlist=True)
    promised.register()
    expect(promised.register(quantity=3), "waiting")
    events = [closed, promised, limited, limited, new_pool(producer, "ABC"),
              new_hall(producer, [("A", 1, 3), ("B", 1, 4)]), new_hall(producer, [("A", 1, 150)]),
              Event(producer, capacity=9999)]
    reply = producer.ask(split(2000, events, user="ann"))
    assert kept(reply) == [(3, 2), (5, 3), (6, 4), (7, 100), (8, 1891)]
    assert reply["steps"][1]["codes"] == ["A", "B", "C"]


@pytest.mark.parametrize("field, value", [
    ("quantity", 1), ("min_quantity", 1), ("code", "A"), ("seats", ["A-1"])])
def test_a_step_of_a_split_does_not_say_what_it_takes(producer, field, value):
    event = Event(producer, capacity=9999)
    expect(producer.ask(any_of(event.step(), event.step(**{field: value}), quantity=2)), "invalid",
           step=2, field=field)


def test_a_split_has_only_steps_that_take_places(producer):
    event = Event(producer, capacity=9999)
    for step in event.step("confirm", registration="r"), as_step(cart(event.step())):
        expect(producer.ask(any_of(step, quantity=2)), "invalid", step=1, field="op")
    expect(producer.ask(split(0, [event])), "invalid", field="quantity", step=ABSENT)
    expect(producer.ask(cart(event.step(), quantity=1)), "invalid", field="quantity")


def test_no_buyer_is_refused_while_the_warehouses_together_have_enough(producer):
    events, wishes = warehouses(producer, 101, 150, 149), random.Random(1).choices([1, 2, 3], k=250)
    left = 400
    for wish, reply in zip(wishes, producer.ask_many(split(wish, events) for wish in wishes)):
        if wish > left:
            expect(reply, "full", room=left)
        else:
            assert sum(quantity for _, quantity in kept(reply)) == wish
            left -= wish
    assert [event.get()["available"] for event in events] == [0, 0, 0]


def test_everything_from_the_north_or_else_split(producer):
    mugs, caps = warehouses(producer, 3, 9), warehouses(producer, 3, 9)

    def order():
        return any_of(as_step(cart(mugs[0].step(quantity=1), caps[0].step(quantity=2))),
                      as_step(cart(as_step(split(1, mugs)), as_step(split(2, caps)))))

    [north] = producer.ask(order())["steps"]
    assert (north["step"], statuses(north["steps"])) == (1, ["confirmed"] * 2)
    request = order()
    reply = producer.ask(request)
    [lines] = reply["steps"]
    assert lines["step"] == 2 and [kept(line) for line in lines["steps"]] == [
        [(1, 1)], [(1, 1), (2, 1)]]
    assert producer.ask(request) == reply | {"replayed": True}

    expect(caps[1].cancel(registration=request["id"] + ".2.2.2"), "cancelled")
    [lines] = expect(producer.ask(request), "ok", lapsed=[2])["steps"]
    assert lines["lapsed"] == [2] and [line.get("lapsed") for line in lines["steps"]] == [None, [2]]


def test_a_refusal_counts_the_requests_own_steps(producer):
    some, none = warehouses(producer, 2, 0)
    short = as_step(split(3, [none, some]))
    inner = as_step(cart(some.step(), some.step(), none.step()))
    expect(producer.ask(cart(some.step(), short, some.step(), inner)), "full", step=2, room=1,
           refused_steps=[2, 4])
    expect(producer.ask(any_of(inner, short)), "full", step=1, event=none.name,
           refused_steps=ABSENT)
    expect(producer.ask(cart(inner, as_step(any_of(some.step(), {"event": "?"})), inner)),
           "unknown_event", step=2, event="?")
    reply = producer.ask(cart(inner, as_step(any_of(some.step(quantity=0)))))
    assert expect(reply, "invalid", step=2, field="quantity")["message"].endswith("in step 2.1.")
    expect(some.get(), "ok", available=2)


def test_requests_that_differ_only_in_their_nesting_conflict(producer):
    step = Event(producer, capacity=9999).step()
    alls = [{"op": "all", "steps": [step] * count} for count in range(3)]
    shapes = [cart(step, step), any_of(step, step), any_of(step, step, quantity=1),
              any_of(step, step, quantity=2), cart(alls[2]), cart(alls[1], step),
              cart(step, alls[1]), cart(alls[1], alls[1]), cart(as_step(any_of(step, step))),
              cart(as_step(cart(alls[1], step))), cart(as_step(cart(alls[1])), step)]
    for first in shapes:
        replies = producer.ask_many(shape | {"id": first["id"]} for shape in (first, *shapes))
        assert statuses(replies) == ["ok", *("ok" if shape is first else "id_conflict"
                                             for shape in shapes)]


def nested(step, levels):
    return nested({"op": "any", "steps": [step]}, levels - 1) if levels else step


def test_a_request_past_a_limit_is_told_which(producer):
    step = Event(producer, capacity=9999).step()
    for levels in 4, 400:
        reply = expect(producer.ask(nested(step, levels)), "invalid", field="steps")
        assert "3 levels" in reply["message"]
    line = as_step(any_of(step, step, step))
    expect(producer.ask(cart(*[line] * 50)), "ok")
    for steps in [*[line] * 50, step], [{}] * 250_000:
        assert "200" in expect(producer.ask(cart(*steps)), "invalid", field="steps")["message"]


def test_the_longest_name_of_a_nested_step(producer):
    event = Event(producer, capacity=9999)
    request = nested(event.step(), 3)
    id = expect(producer.ask(request, id=unique().ljust(249, "x")), "ok")["id"]
    expect(event.look_up(registration=id + ".1.1.1"), "confirmed")
    expect(producer.ask(request, id=id + "x"), "invalid", field="id", step=1)


def test_the_largest_data_fits_in_every_step(producer):
    event, deep = Event(producer, capacity=9999), 0
    for _ in range(512):
        deep = [deep]
    expect(producer.ask(nested(event.step(data=deep), 3)), "ok")
    expect(producer.ask(nested(event.step(data=[deep]), 3)), "invalid", field="data")
    steps = ",".join([f'{{"event":"{event.name}","data":[{"0," * 2046}0]}}'] * 200)
    id = unique()
    producer.push(f'{{"id":"{id}","op":"all","steps":[{steps}]}}')
    assert len(expect(producer.reply(id), "ok")["steps"]) == 200
