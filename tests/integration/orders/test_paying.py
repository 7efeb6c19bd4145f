"""`confirm_order`: once, for the version that was paid for, and all of it or nothing."""

import pytest

from contract import Event, expect, new_pool, statuses
from ordering import Order, counts, items, line, part, quantities


def test_a_second_payment_is_noticed_and_a_duplicate_webhook_is_a_replay(producer):
    mug, = items(producer, 5)
    order = Order(producer)
    order.set({"a": line(mug)})
    payment = order.request("confirm", version=1)
    first, second = producer.ask_many([payment, order.request("confirm", version=1)])
    expect(first, "confirmed")
    expect(second, "wrong_state", state="confirmed", version=1)
    expect(producer.ask(payment), "confirmed", replayed=True)
    expect(producer.ask(payment | {"version": 2}), "id_conflict")
    expect(order.release(), "wrong_state")
    expect(order.set({"b": line(mug)}), "wrong_state")
    assert counts("confirmed", mug) == [1]


def test_an_order_that_grew_after_the_payment_is_not_confirmed(producer):
    mug, = items(producer, 10)
    order = Order(producer)
    order.set({"a": line(mug)})
    order.set({"a": line(mug, quantity=10)})
    expect(order.confirm(1), "wrong_state", state="held", version=2)
    assert counts("confirmed", mug) == [0]


def test_a_payment_for_no_order_stays_refused(producer):
    mug, = items(producer, 1)
    order = Order(producer)
    payment = order.request("confirm", version=1)
    expect(producer.ask(payment), "unknown_order")
    order.set({"a": line(mug)})
    expect(producer.ask(payment), "unknown_order", replayed=True)


def test_a_late_payment_is_split_afresh_or_refused_whole(clock):
    north, south, mug = items(clock.producer, 2, 9, 2)
    orders = [Order(clock.producer) for _ in range(2)]
    for order in orders:
        order.set({"pen": line(north, south), "mug": line(mug)}, seconds=60)
    clock.advance(60)
    north.register(quantity=2), mug.register()
    expect(orders[0].confirm(late=False), "expired", refused_lines=["mug", "pen"])
    paid = expect(orders[0].confirm(), "confirmed", version=1)
    assert [p["event"] for p in paid["lines"]["pen"]["parts"]] == [south.name]
    assert "message" in expect(orders[1].confirm(), "expired", refused_lines=["mug"])
    assert counts("confirmed", north, south, mug) == [2, 1, 2]


def test_a_payment_that_was_pushed_in_time_stays_in_time(clock):
    gig = Event(clock.producer, capacity=1, waitlist=True)
    order = Order(clock.producer)
    order.set({"a": line(gig)}, seconds=60)
    waiter = gig.register()
    clock.advance(59, start=False)
    payment = order.request("confirm", version=1, late=False)
    clock.producer.push(payment, gig.request("get_event"))
    clock.advance(3600)
    expect(clock.producer.reply(payment["id"]), "confirmed")
    expect(gig.look_up(waiter), "waiting")


def test_a_payment_that_waits_for_a_lock_is_not_turned_away_for_a_look_at_its_order(site):
    site.start()
    producer = site.producer
    mug, cap = items(producer, 5, 5)
    order = Order(producer)
    order.set({"a": line(mug)})
    payment, look = order.request("confirm", version=1), order.request("get")
    with site.locked(mug.name):
        producer.push(mug.request())
        # This `busy` shows that the daemon has found the mug to be stuck.
        assert statuses(producer.ask_many([{"op": "all", "steps": [line(mug), line(cap)]},
                                           cap.request()])) == ["busy", "confirmed"]
        for request in payment, look:
            producer.push(request)
            Order(producer).get()  # Orders are read oldest first.
    assert statuses(producer.replies([payment["id"], look["id"]])) == ["confirmed"] * 2


def test_requests_behind_a_backlog_are_decided_in_the_order_of_their_pushes(producer):
    crowded, mug, cap = items(producer, "unlimited", 100, 100)
    orders = [Order(producer) for _ in range(50)]
    requests = [crowded.request() for _ in range(500)]
    for order in orders:
        requests += [order.request("set", {"a": line(crowded), "b": line(mug)}), cap.request(),
                     order.request("set", {"c": line(cap)}), order.request("confirm", version=2)]
    replies = producer.ask_many(requests)[500:]
    assert statuses(replies) == ["held", "confirmed", "held", "confirmed"] * 50
    assert [reply["available"] for reply in replies[1::4]] == list(range(99, 0, -2))


@pytest.mark.parametrize("mishap", [
    lambda cap, held: cap.cancel_event(), lambda cap, held: cap.delete_event(force=True),
    lambda cap, held: cap.erase(user="ann", cancel=True), lambda cap, held: cap.cancel(held),
    lambda cap, held: cap.cancel(held, quantity=1)])
def test_an_order_that_lost_a_part_confirms_nothing(producer, mishap):
    mug, cap = items(producer, 5, 5)
    order = Order(producer)
    held = order.set({"mug": line(mug), "cap": line(cap, quantity=2)}, user="ann")
    mishap(cap, part(held, "cap"))
    expect(order.confirm(), "wrong_state", refused_lines=["cap"])
    assert counts("confirmed", mug) == [0]
    expect(order.set({"cap": {"quantity": 0}}), "held", version=2)
    assert quantities(expect(order.confirm(2), "confirmed")) == {"mug": [1]}


def test_missing_goods_refuse_the_whole_payment(producer):
    mug, pen = items(producer, 5, 5)
    order = Order(producer)
    order.set({"mug": line(mug), "pen": line(pen, quantity=3)})
    pen.restock(on_shelf=2)
    expect(order.confirm(), "full", refused_lines=["pen"])
    assert counts("confirmed", mug, pen) == [0, 0]


def test_a_coupon_is_held_and_then_redeemed_with_the_payment(producer):
    mug, coupons = Event(producer, capacity=5), new_pool(producer, ["SUN-41"])
    lines = {"mug": line(mug), "off": line(coupons, code="sun-41", coupon=True)}
    order = Order(producer)
    order.set(lines)
    expect(Order(producer).set(lines), "code_taken", line="off")
    expect(order.confirm(), "confirmed")
    expect(coupons.redeem(code="SUN-41"), "already_redeemed")
    assert order.redeem()["lines"]["mug"]["redeemed"] == 1


def test_only_its_order_confirms_extends_or_changes_a_held_part(producer):
    mug, = items(producer, 5)
    order = Order(producer)
    held = part(order.set({"a": line(mug)}), "a")
    assert statuses([mug.confirm(held), mug.extend(held), mug.change(held, quantity=2)]
                    ) == ["wrong_state"] * 3
    order.confirm()
    expect(mug.change(held, quantity=2), "confirmed", order=order.name, line="a")
    assert quantities(order.get()) == {"a": [2]}
