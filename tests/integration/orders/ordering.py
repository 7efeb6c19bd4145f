"""The words that the tests of orders are written in."""

from functools import partialmethod

from contract import Event
from harness import unique


def line(*events, **fields):
    """Of one event, or split among several."""
    names = [getattr(event, "name", event) for event in events]
    return ({"events": names} if len(names) > 1 else {"event": names[0]}) | fields


def items(producer, *capacities, **settings):
    return [Event(producer, capacity=capacity, **settings) for capacity in capacities]


def quantities(reply):
    """By line, the quantities of its parts."""
    return {name: [part.get("quantity") for part in line["parts"]]
            for name, line in reply["lines"].items()}


def part(reply, name, index=0):
    return reply["lines"][name]["parts"][index]


def counts(field, *events):
    return [event.get()[field] for event in events]


class Order:
    def __init__(self, producer):
        self.producer = producer
        self.name = unique("order")

    def request(self, op, lines=None, **fields):
        named = {} if lines is None else {"lines": lines}
        return {"id": unique(op), "op": f"{op}_order", "order": self.name} | named | fields

    def ask(self, op, lines=None, **fields):
        return self.producer.ask(self.request(op, lines, **fields))

    def confirm(self, version=1, **fields):
        return self.ask("confirm", version=version, **fields)

    set = partialmethod(ask, "set")
    get = partialmethod(ask, "get")
    release = partialmethod(ask, "release")
    cancel = partialmethod(ask, "cancel")
    redeem = partialmethod(ask, "redeem")
