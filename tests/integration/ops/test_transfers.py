"""Nobody is shown another person."""

import json
import random

import pytest

from contract import ABSENT, Event, cart, expect

PASSPORT = {"passport": "X1234567"}


def passed_on(event, name):
    return {"event": event.name, "status": "passed_on", "registration": name}


def test_the_givers_repeats_show_nothing_of_the_new_owner(producer):
    event = Event(producer, capacity=2)
    held = event.request("hold", user="ann")
    ticket = producer.ask(held)
    paid = event.request("confirm", ticket)
    expect(producer.ask(paid), "confirmed", user="ann")
    event.change(ticket, user="bob", data=PASSPORT)
    for request in held, paid:
        assert producer.ask(request) == passed_on(event, held["id"]) | {
            "id": request["id"], "replayed": True}


def test_a_refusal_has_no_user_and_no_data(producer):
    event = Event(producer, capacity=1)
    ticket = event.register(user="bob", data=PASSPORT)
    guarded = event.step("cancel", ticket, only_if={"user": "ann"})
    for request in guarded | {"id": event.name}, cart(guarded):
        for _ in range(2):
            expect(producer.ask(request), "wrong_state", quantity=1, user=ABSENT, data=ABSENT)


def test_a_repeat_is_passed_on_only_by_a_later_transfer(producer):
    event = Event(producer, capacity=1)
    made = event.request("hold")
    ticket = producer.ask(made)
    event.change(ticket, user="ann"), event.change(ticket, user="ANN")
    expect(producer.ask(made), "held", user="ANN")

    since = [event.request("change", ticket, user="bob"), event.request("confirm", ticket)]
    for _ in range(2):
        assert [reply["user"] for reply in producer.ask_many(since)] == ["bob", "bob"]
    event.change(ticket, user="cy"), event.change(ticket, user="bob")
    for reply in producer.ask_many([made, *since]):
        expect(reply, "passed_on", user=ABSENT)


def test_a_step_that_was_passed_on_has_lapsed(producer):
    mug, gig = Event(producer, capacity=1), Event(producer, capacity=1)
    order = cart(mug.step(user="ann"), gig.step(user="ann"))
    ticket = producer.ask(order)["steps"][1]
    look = cart(gig.step("get_registration", ticket), gig.step("change", ticket, user="bob"))
    producer.ask(look)
    expect(producer.ask(look), "ok", lapsed=ABSENT)
    reply = expect(producer.ask(order), "ok", lapsed=[2])
    assert reply["steps"][1] == passed_on(gig, ticket["registration"])
    gig.change(ticket, user="cy")
    expect(producer.ask(look), "ok", lapsed=[1, 2])


def test_the_next_user_after_an_erasure_is_not_the_first(producer):
    event = Event(producer, capacity=1)
    made = event.request(user="ann")
    ticket = producer.ask(made)
    event.erase(user="ann")
    expect(producer.ask(made), "confirmed", user=ABSENT)
    event.change(ticket, user="bob")
    expect(producer.ask(made), "passed_on")


def test_a_transfer_must_say_what_becomes_of_the_data(producer):
    event = Event(producer, capacity=1)
    ticket = event.register(data=PASSPORT)
    expect(event.change(ticket, user="ann"), "confirmed", data=PASSPORT)
    expect(event.change(ticket, user="bob"), "invalid", field="data")
    expect(event.look_up(ticket), "confirmed", user="ann", data=PASSPORT)
    expect(event.change(ticket, user="bob", data={}), "confirmed", user="bob", data={})
    expect(event.change(ticket, user="cy"), "confirmed", user="cy")


class Search:
    """Each request is sent for one person, who may be shown only those whom they know of: the
    users that its first reply showed. A `data` names the user that it is for."""

    def __init__(self, producer, seed):
        self.producer, self.random = producer, random.Random(seed)
        self.events = [Event(producer, capacity=30, waitlist=True) for _ in range(2)]
        self.owners, self.sent, self.people, self.seen = {}, [], 0, set()

    def newcomer(self):
        self.people += 1
        return f"<{self.people}>"

    def step(self):
        person = self.newcomer()
        data = self.random.choice([{}, {"data": {}}, {"data": person}, {"data": person}])
        if not self.owners or self.random.random() < 0.2:
            op = self.random.choice(["register", "hold"])
            return self.random.choice(self.events).step(op, user=person, **data)
        event, name = self.random.choice(list(self.owners)[-6:])
        return {"event": event, "registration": name} | self.random.choice([
            {"op": "change", "user": person} | data, {"op": "change", "user": person} | data,
            {"op": "cancel", "only_if": {"user": person}}, {"op": "cancel", "quantity": 9},
            *({"op": op} for op in ("confirm", "extend", "redeem", "get_registration"))])

    def people_in(self, value):
        text = json.dumps(value)
        return {f"<{part.split('>')[0]}>" for part in text.split("<")[1:]}

    def ask_anew(self):
        request = cart(*(self.step() for _ in range(self.random.randint(1, 3))),
                       op=self.random.choice(["all", "any"]))
        if self.random.random() < 0.6 and request["steps"][0]["op"] != "get_registration":
            request = request["steps"][0] | {"id": request["id"]}
        reply = self.producer.ask(request)
        self.seen.add(reply["status"])
        if "message" in reply:
            assert not self.people_in(reply), (request, reply)
        for shown in [] if "message" in reply else reply.get("steps", [reply]):
            assert self.people_in(shown) <= {shown.get("user")}, (request, reply)
            self.owners[shown["event"], shown["registration"]] = shown.get("user")
        if reply["status"] != "invalid":
            self.sent.append((request, self.people_in(reply)))

    def repeat(self):
        request, known = self.random.choice(self.sent[-30:])
        reply = self.producer.ask(request)
        self.seen.add(reply["status"])
        assert reply["replayed"] and self.people_in(reply) <= known, (request, reply)

    def erase(self):
        (event, _), user = self.random.choice(list(self.owners.items())[-6:])
        self.producer.ask({"op": "erase", "event": event, "user": user or "nobody"})

    def play(self, count):
        while not self.owners:
            self.ask_anew()
        for _ in range(count):
            self.random.choices([self.ask_anew, self.repeat, self.erase], [10, 10, 1])[0]()


@pytest.mark.parametrize("seed", [
    1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 12))])
def test_no_history_shows_one_person_another(producer, seed):
    search = Search(producer, seed)
    search.play(300)
    assert search.seen >= {"passed_on", "invalid", "wrong_state", "confirmed", "ok"}
