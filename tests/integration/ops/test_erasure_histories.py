"""Random histories, in which each `data` is a marker of its own. After a user is erased, no marker
that was ever theirs is kept anywhere, and every other registration still has its data.

Whose a marker is comes from the requests and the replies alone.
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass

import pytest

from contract import Event, cart, expect
from faults.comparison import wait_for_delivery
from kept import in_streams, in_tables

USERS = [f"person-{name}" for name in ("ann", "bob", "cy", "dee", "eve")]
MARKER = re.compile(r"marker-\d+")
STEP_S = 10


@dataclass
class Ticket:
    event: Event
    name: str
    user: str = None
    marker: str = None

    def step(self, op, **fields):
        return self.event.step(op, {"registration": self.name}, **fields)


def marker_in(fields):
    found = MARKER.search(str(fields.get("data")))
    return found and found[0]


class History:
    def __init__(self, clock, seed):
        self.clock, self.site, self.producer = clock, clock.site, clock.producer
        self.random = random.Random(seed)
        self.events, self.tickets = {}, {}
        self.owned = defaultdict(set)  # Markers, by user and event.
        self.marker_count = 0
        self.site.settings |= {"feed_enabled": True, "redis_user": self.site.name,
                               "redis_password": "secret"}
        self.allow("on", ">secret", "~*", "+@all")
        clock.advance(0)
        for is_lottery in False, False, True:
            self.add_event(is_lottery)

    def allow(self, *rules):
        self.producer.redis.execute_command("ACL", "SETUSER", self.site.name, *rules)

    def add_event(self, is_lottery):
        lottery = {"entries_until": self.clock.after(STEP_S)} if is_lottery else {}
        event = Event(self.producer, capacity=6, waitlist=True, hold_seconds=STEP_S,
                      options={"a": 2, "b": 2}, case_sensitive=self.random.random() < 0.3,
                      **lottery)
        self.events[event.name] = event

    def data(self):
        self.marker_count += 1
        marker = f"marker-{self.marker_count}"
        return self.random.choice([marker, [marker, 1.5], {"é": 2**60, "data": marker}])

    def person(self, user_odds, data_odds):
        return (({"user": self.random.choice(USERS)} if self.random.random() < user_odds else {})
                | ({"data": self.data()} if self.random.random() < data_odds else {}))

    def any_event(self):
        return self.random.choice(list(self.events.values()))

    # Requests.

    def new_ticket(self):
        options = self.random.choice([{}, {"options": "a"}, {"options": "b"}])
        return self.any_event().step(self.random.choice(["register", "hold", "hold"]),
                                     **self.person(0.6, 0.9), **options)

    def step_for(self, ticket):
        return self.random.choice([
            ticket.step("change", user=self.random.choice(USERS), data={}),
            ticket.step("change", user=self.random.choice(USERS)),
            ticket.step("change", **self.person(0.5, 1)),
            ticket.step("change", options=self.random.choice("ab"), wait=True),
            ticket.step("cancel", only_if={"user": "nobody"}),
            ticket.step("extend"),
            ticket.step("confirm"),
            ticket.step(self.random.choice(["confirm", "admit", "release", "cancel"]))])

    def ask_something(self):
        kind = self.random.random()
        if kind < 0.2 or not self.tickets:
            return self.ask(self.new_ticket())
        if kind < 0.25:
            return self.ask(self.any_event().step("restock", quantity=1))
        ticket = self.random.choice(list(self.tickets.values())[-15:])
        if kind < 0.8:
            return self.ask(self.step_for(ticket))
        others = [self.new_ticket()] * (kind < 0.85)
        return self.ask(cart(*others, *(self.step_for(ticket) for _ in range(3))))

    def ask(self, request):
        reply = self.producer.ask(request)
        if "message" not in reply:
            self.note_given(request.get("steps", [request]))
            for shown in reply.get("steps", [reply]):
                self.note_shown(shown)

    def note_given(self, steps):
        users = {key: ticket.user for key, ticket in self.tickets.items()}
        for step in steps:
            key = step["event"], step.get("registration")
            users[key] = step.get("user", users.get(key))
            self.owned[users[key], step["event"]].add(marker_in(step))

    def note_shown(self, shown):
        if "registration" not in shown:
            return
        name, user = shown["event"], shown.get("user")
        ticket = self.tickets.setdefault((name, shown["registration"]),
                                         Ticket(self.events[name], shown["registration"]))
        if not ticket.user:
            self.owned[user, name].add(ticket.marker)
        ticket.user, ticket.marker = user, marker_in(shown)
        self.owned[user, name].add(ticket.marker)

    # Endings.

    def delete_event(self):
        event = self.any_event()
        if self.random.random() < 0.5:
            expect(event.cancel_event(), "ok")
        expect(event.delete_event(force=True), "ok")
        del self.events[event.name]
        self.tickets = {key: t for key, t in self.tickets.items() if t.event is not event}
        self.add_event(self.random.random() < 0.3)

    def erase_from_event(self):
        user, event = self.random.choice(USERS), self.any_event()
        expect(event.erase(user=user, cancel=self.random.random() < 0.3), "ok")
        self.check_erased(user, [event.name], in_tables(self.site))

    def erase_everywhere(self, user):
        self.allow("+xadd")
        done = self.site.run("erase", user)
        assert done.returncode == 0, done.stderr
        kept = in_tables(self.site) | in_streams(self.producer)
        self.check_erased(user, {name for _, name in self.owned}, kept)
        assert not [place for place, text in kept.items() if user in text], f"{user} is left"

    def check_erased(self, user, names, kept):
        theirs = set().union(*(self.owned[user, name] for name in names))
        left = {place: markers for place, text in kept.items()
                if (markers := theirs & set(MARKER.findall(text)))}
        assert not left, f"data of {user} is left: {left}"
        tickets = [ticket for ticket in self.tickets.values() if ticket.event.name in names]
        for ticket, reply in zip(tickets, self.producer.ask_many(
                ticket.step("get_registration") for ticket in tickets)):
            ticket.user = None if ticket.user == user else ticket.user
            ticket.marker = None if ticket.marker in theirs else ticket.marker
            assert (reply.get("user"), marker_in(reply)) == (ticket.user, ticket.marker)

    def play_round(self):
        delivers = self.random.random() < 0.6
        self.allow("+xadd" if delivers else "-xadd")
        self.clock.advance(STEP_S)
        for _ in range(50):
            self.ask_something()
        if delivers:
            wait_for_delivery(self.site)
        for _ in range(self.random.randrange(3)):
            self.erase_from_event()
        if self.random.random() < 0.3:
            self.delete_event()
        if self.random.random() < 0.3:
            self.erase_everywhere(self.random.choice(USERS))


@pytest.mark.parametrize("seed, rounds", [
    (1, 4), *(pytest.param(seed, 8, marks=pytest.mark.slow) for seed in range(2, 22))])
def test_an_erasure_leaves_no_data_that_was_ever_the_users(clock, seed, rounds):
    history = History(clock, seed)
    for _ in range(rounds):
        history.play_round()
    for user in USERS:
        history.erase_everywhere(user)
    clock.site.check()
