"""The words for `any`, beside those of contract.py."""

from contract import Event, cart, expect


def any_of(*steps, **fields):
    return cart(*steps, op="any") | fields


def kept(reply):
    """The number and the quantity of each step that an `any` kept."""
    return [(step["step"], step["quantity"]) for step in expect(reply, "ok")["steps"]]


def warehouses(producer, *stocks, **settings):
    return [Event(producer, capacity=stock, **settings) for stock in stocks]


def split(quantity, events, op="register", **fields):
    return any_of(*(event.step(op, **fields) for event in events), quantity=quantity)


def as_step(request):
    return {name: value for name, value in request.items() if name != "id"}
