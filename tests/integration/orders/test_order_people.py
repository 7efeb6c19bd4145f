"""Orders together with transfers, tickets, erasure, archiving and late repeats."""

import json
import random
import re

import pytest

from contract import ABSENT, expect, new_pool
from harness import wait_until
from kept import in_streams, in_tables
from ordering import Order, counts, items, line, part

WEEK_S = 7 * 24 * 3600


def test_each_part_has_a_ticket_that_a_transfer_revokes(producer):
    gig, = items(producer, 5)
    order = Order(producer)
    making = order.request("set", {"a": line(gig, data="hers"), "b": line(gig)}, user="ann")
    payment = order.request("confirm", version=1)
    paid = producer.ask_many([making, payment])[1]
    given, kept = (gig.look_up(part(paid, name))["ticket"] for name in "ab")
    expect(gig.change(part(paid, "a"), user="bob"), "invalid", field="data")
    expect(gig.change(part(paid, "a"), user="bob", data="his"), "confirmed")
    for repeat in producer.ask_many([making, payment]):
        expect(part(repeat, "a"), "passed_on", user=ABSENT, data=ABSENT)
    expect(gig.redeem(ticket=given), "void")
    expect(gig.redeem(ticket=kept), "redeemed", order=order.name, line="b")
    expect(order.redeem(), "already_redeemed")
    gig.erase(user="ann", cancel=True)
    expect(gig.look_up(part(paid, "a")), "confirmed", user="bob", data="his")


def test_a_refunded_part_is_not_revived(producer):
    mug, = items(producer, 5)
    order = Order(producer)
    held = order.set({"mug": line(mug)})
    order.confirm(), order.cancel()
    expect(mug.confirm(part(held, "mug"), revive=True), "wrong_state")


def test_an_erased_buyers_payment_confirms_nothing_and_nothing_of_them_is_left(site):
    site.start()
    mug, cap = items(site.producer, 5, 5)
    unpaid, paid, guests = (Order(site.producer) for _ in range(3))
    lines = {"mug": line(mug, data="secret"), "split": line(cap, mug, data="secret")}
    for order in unpaid, paid:
        order.set(lines, user="person-ann")
    guests.set(lines), guests.set({}, user="person-ann")
    paid.confirm()
    expect(unpaid.set({"mug": line(mug, quantity=9, data="secret")}, user="person-ann"), "full")

    exported = site.run("export", "--user", "person-ann", "--json").stdout.splitlines()
    assert sorted((row["order"], row["line"], row["data"]) for row in map(json.loads, exported)
                  ) == sorted((order.name, name, "secret")
                              for order in (unpaid, paid, guests) for name in lines)
    assert site.run("erase", "person-ann").stdout.startswith("6 registrations erased in 2 events")
    everything = str(in_tables(site) | in_streams(site.producer))
    assert "secret" not in everything and "person-ann" not in everything
    expect(unpaid.confirm(), "wrong_state", refused_lines=["mug", "split"])
    expect(paid.redeem(), "confirmed")
    assert counts("confirmed", mug, cap) == [1, 1] and counts("held", mug, cap) == [0, 0]
    site.check()


def test_an_erased_part_that_is_still_held_gets_no_other_user(producer):
    mug, = items(producer, 5)
    order = Order(producer)
    order.set({"mug": line(mug)}, user="ann")
    mug.erase(user="ann", withdraw=False)
    expect(order.set({}, user="bob"), "wrong_state")
    expect(part(order.confirm(), "mug"), "confirmed", user=ABSENT)


@pytest.mark.parametrize("ending", [lambda order, mug: order.set({"mug": {"quantity": 0}}),
                                    lambda order, mug: mug.erase(user="ann")])
def test_a_repeat_does_not_show_who_has_the_order_next(producer, ending):
    mug, = items(producer, 5)
    order = Order(producer)
    anns = [order.request("set", {"mug": line(mug)}, user="ann"),
            order.request("set", {"mug": line(mug, quantity=2)})]
    producer.ask_many(anns)
    ending(order, mug)
    bobs = [order.request("set", {"mug": line(mug, data="his")}, user="bob"),
            order.request("set", {}, seconds=60)]
    for _ in range(2):
        for reply in producer.ask_many(bobs):
            expect(part(reply, "mug"), "held", user="bob", data="his")
    for reply in producer.ask_many(anns):
        expect(part(reply, "mug"), "held", user=ABSENT, data=ABSENT)
    order.set({"mug": {"quantity": 0}}), order.set({"mug": line(mug)}, user="ann")
    expect(part(producer.ask(anns[0]), "mug"), "held", user="ann")


def test_nor_their_codes_even_if_they_pass_a_part_on_to_the_sender(producer):
    keys = new_pool(producer, "KL")
    order = Order(producer)
    anns = order.request("set", {"a": line(keys)}, user="ann")
    producer.ask(anns)
    order.set({"a": {"quantity": 0}})
    order.set({"a": line(keys), "b": line(keys, data="his")}, user="bob")
    paid = expect(order.confirm(3), "confirmed")
    expect(part(producer.ask(anns), "b"), "confirmed", codes=ABSENT)
    expect(keys.change(part(paid, "a"), user="ann"), "confirmed")
    expect(part(producer.ask(anns), "b"), "confirmed", user=ABSENT, data=ABSENT, codes=ABSENT)


def test_a_refused_payment_and_a_refund_stay_replays_until_the_order_is_archived(clock):
    producer = clock.producer
    mug, = items(producer, 3)
    late, sold = Order(producer), Order(producer)
    late.set({"mug": line(mug)}, seconds=1)
    clock.advance(1)
    held = sold.set({"mug": line(mug, quantity=3)})
    sold.confirm()
    requests = [late.request("confirm", version=1), sold.request("cancel", {"mug": 1}),
                mug.request("cancel", part(held, "mug"), quantity=1)]
    for request in requests:
        producer.ask(request)
    clock.advance(2 * WEEK_S)
    assert [(reply["status"], reply["replayed"]) for reply in producer.ask_many(requests)] == [
        ("expired", True), ("confirmed", True), ("confirmed", True)]
    assert counts("confirmed", mug) == [1]
    done = clock.site.run("archive", "--before", clock.after(-WEEK_S), "--sales", mug.name)
    assert done.returncode == 0, done.stderr
    clock.advance(WEEK_S + 1)
    wait_until(lambda: not clock.site.query("SELECT 1 FROM headcount_orders"), "the orders to go")
    assert [reply["status"] for reply in producer.ask_many(requests)] == [
        "unknown_order", "unknown_order", "unknown_registration"]
    assert counts("confirmed", mug) == [1]


def people_in(value):
    return set(re.findall(r"<\d+>", json.dumps(value)))


class Search:
    """As in ops/test_transfers.py: a repeat may show only the people that its first reply did. Each
    new line has a user, since whoever comes first after a guest is that guest."""

    def __init__(self, producer, seed):
        self.producer, self.random = producer, random.Random(seed)
        self.events = items(producer, 300, 300)
        self.orders, self.sent, self.people, self.seen = [], [], 0, set()

    def newcomer(self):
        self.people += 1
        return f"<{self.people}>"

    def fill(self, order, user):
        events = self.random.sample(self.events, self.random.randint(1, 2))
        return order.request("set", {self.random.choice("ab"): line(*events, data=user)}, user=user)

    def new_request(self):
        choose = self.random.choice
        if not self.orders or self.random.random() < 0.1:
            self.orders.append(Order(self.producer))
            return self.fill(self.orders[-1], self.newcomer())
        order, person = choose(self.orders[-2:]), self.newcomer()
        now = order.get()
        parts = [each for shown in now["lines"].values() for each in shown["parts"]]
        if not parts:
            return self.fill(order, person)
        one = choose(parts)
        user = one.get("user", person)
        about = {"id": f"about-{person[1:-1]}", "event": one["event"]}
        named = about | {"registration": one["registration"]}
        return choose([
            self.fill(order, user), self.fill(order, person), order.request("set", {}, seconds=900),
            order.request("set", {name: {"quantity": 0} for name in "ab"}),
            order.request("confirm", version=now["version"]), order.request("redeem"),
            named | {"op": "change", "user": person, "data": person},
            named | {"op": "change", "user": person, "data": person},
            named | {"op": "cancel", "only_if": {"user": person}},
            about | {"op": "all", "event": None, "steps": [named | {"id": None,
                                                                    "op": "get_registration"}]},
            about | {"op": "erase", "user": user, "withdraw": choose([True, False])}])

    def ask_anew(self):
        request = self.new_request()
        reply = self.producer.ask(request)
        self.seen.add(reply["status"])
        assert len(people_in(reply)) <= ("message" not in reply), (request, reply)
        if reply["status"] != "invalid":
            self.sent.append((request, people_in(reply) | people_in(request)))

    def repeat(self):
        request, known = self.random.choice(self.sent[-25:])
        reply = self.producer.ask(request)
        self.seen |= set(re.findall("passed_on", json.dumps(reply)))
        assert reply["replayed"] and people_in(reply) <= known, (request, reply)


@pytest.mark.parametrize("seed", [
    1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 9))])
def test_no_history_of_orders_shows_one_person_another(producer, seed):
    search = Search(producer, seed)
    for _ in range(150):
        search.ask_anew(), search.repeat()
    assert search.seen >= {"held", "confirmed", "wrong_state", "passed_on", "ok"}
