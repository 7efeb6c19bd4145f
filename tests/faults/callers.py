"""Callers of the real clients, and the audit of what they were told."""

import itertools
from collections import Counter

from .workload import A_MONTH_S

MESSAGE_REQUESTS = 1000


class Callers:
    """`clients` are Drivers of tests/clients. The calls go on while the faults strike."""

    def __init__(self, site, clients, random):
        self.site, self.clients, self.random = site, clients, random
        self.numbers = itertools.count()
        self.open = []  # Each is the requests of one `batch`, and what waits for their results.
        self.told = []  # The same, with the results.
        self.items = [site.producer.new_event(capacity=40, hold_seconds=A_MONTH_S)
                      for _ in range(2)]

    def name(self, stem):
        return f"{stem}-{next(self.numbers)}"

    def start(self, client, *requests):
        requests = [{"id": self.name("call")} | request for request in requests]
        self.open.append((requests, client.start("batch", requests=requests)))

    def call(self, pause):
        """Each client also asks for an event and an option that it makes only after `pause`."""
        item = self.items[1]
        early = [(client, self.name("event"), self.name("option")) for client in self.clients]
        for client, event, option in early:
            self.start(client, {"op": "register", "event": event})
            self.start(client, {"op": "register", "event": item, "options": option})
            self.start(client, {"op": "restock", "event": self.random.choice(self.items),
                                "quantity": self.random.randint(1, 5),
                                "producer": self.name("producer")})
            self.check_out(client)
        pause()
        for client, event, option in early:
            self.start(client, {"op": "set_event", "event": event, "capacity": 2},
                       {"op": "set_event", "event": item, "options": {option: 2}})

    def check_out(self, client):
        """A hold and a cart, each with a `confirm`, which at times falls into a later message."""
        order, cart, (first, second) = self.name("order"), self.name("cart"), self.items
        steps = [{"op": "hold", "event": item} for item in self.items]
        for hold, line in (({"op": "hold", "id": order, "event": first},
                            {"event": first, "registration": order}),
                           ({"op": "all", "id": cart, "steps": steps},
                            {"event": second, "registration": f"{cart}.2"})):
            between = MESSAGE_REQUESTS if self.random.random() < 0.1 else 0
            self.start(client, hold, *[{"op": "get_event", "event": "none"}] * between,
                       line | {"op": "confirm"})

    def settle(self):
        """Waits for every result, and then for the pushes that nobody awaits any more."""
        self.told += [(requests, results()) for requests, results in self.open]
        self.open = []
        self.site.producer.wait_drained()

    def audit(self):
        """Returns how often each outcome was told."""
        self.settle()
        rows = Rows(self.site)
        wrong = {}
        for requests, results in self.told:
            for request, result in zip(requests, results, strict=True):
                if cause := fault_of(request, result, results[0], rows):
                    wrong.setdefault(cause, []).append((request, result["reply"]))
        assert not wrong, "\n".join(f"{cause}, {len(calls)} times, first: {calls[0]}"
                                    for cause, calls in wrong.items())
        self.site.check()
        return Counter(result["outcome"] for requests, results in self.told
                       for request, result in zip(requests, results)
                       if request["op"] != "get_event")


class Rows:
    def __init__(self, site):
        def view(name):
            return site.query(f"SELECT * FROM headcount_{name}")

        self.states = {row["registration"]: row["status"] for row in view("roster")}
        self.restocks = Counter(row["producer"] for row in view("supply"))
        self.settings = {(row["event"], None) for row in view("event_list")} | {
            (row["event"], row["option"]) for row in view("option_list")}

    def effects(self, request):
        """For each thing that the request does, how often the rows show it."""
        id, op = request["id"], request["op"]
        if op == "all":
            return [f"{id}.{n}" in self.states for n, _ in enumerate(request["steps"], 1)]
        if op == "confirm":
            return [self.states.get(request["registration"]) == "confirmed"]
        if op == "restock":
            return [self.restocks[request["producer"]]]
        if op == "set_event":
            return [(request["event"], option) in self.settings
                    for option in request.get("options", [None])]
        return [] if op == "get_event" else [id in self.states]


def fault_of(request, result, first_result, rows):
    """`first_result` is that of the first request in the same `batch`."""
    effects = rows.effects(request)
    if result["outcome"] == "undecided":
        # No fault lasts as long as a call's patience, so only a push in doubt is an excuse.
        return "another may still arrive" not in result["reply"]["message"] and "no decision"
    if result["outcome"] == "success":
        return any(count != 1 for count in effects) and "a success is not there once"
    if any(effects):
        return "a refusal changed something"
    return request["op"] == "confirm" and first_result["ok"] and "a confirm overtook its hold"
