"""Guests who come to the door with a ticket that was passed on, replaced or revived."""

from collections import Counter

from harness import unique

from .busy import is_busy
from .crowd import Crowd

# What is done with a sale, and then the status of its first ticket and of its request's repeat.
FATES = [([], "redeemed", "confirmed"),
         ([{"op": "change", "user": "heir", "data": {}}], "void", "passed_on"),
         ([{"op": "change", "new_ticket": True}], "void", "confirmed"),
         ([{"op": "cancel"}, {"op": "confirm", "revive": True}], "void", "confirmed")]


class TicketDesk:
    def __init__(self, site):
        self.site, self.crowd = site, Crowd(site.producer)
        self.event = {"event": site.producer.new_event(capacity="unlimited")}
        self.sales = []  # Each with its look-up, until that has shown the ticket.
        self.guests = []  # Each guest's pushes, and the statuses that the last two must have.

    def push(self, *requests):
        self.crowd.push([self.event | {"id": unique("desk")} | request for request in requests])
        return self.crowd.pushes[-len(requests):]

    def push_some(self):
        self.crowd.collect()
        for sale, look_up in [pair for pair in self.sales if pair[1].replies]:
            self.sales.remove((sale, look_up))
            if ticket := look_up.replies[0].get("ticket"):
                self.send_to_the_door(sale.request, ticket)
        name = unique("guest")
        self.sales.append(tuple(self.push({"id": name, "user": name, "data": "passport"},
                                          {"op": "get_registration", "registration": name})))

    def send_to_the_door(self, sale, ticket):
        steps, *statuses = FATES[len(self.guests) % len(FATES)]
        pushes = self.push(*(step | {"registration": sale["id"]} for step in steps),
                           {"op": "redeem", "ticket": ticket}, sale)
        self.guests.append((pushes, statuses))

    def audit_and_delete(self):
        self.crowd.settle()
        at_the_door = Counter()
        for pushes, statuses in self.guests:
            if not any(map(is_busy, pushes)):
                assert [push.replies[0]["status"] for push in pushes[-2:]] == statuses, pushes
                at_the_door[statuses[0]] += 1
        assert at_the_door["redeemed"] and at_the_door["void"]
        assert self.site.producer.ask(self.event, op="delete_event", force=True)["status"] == "ok"
