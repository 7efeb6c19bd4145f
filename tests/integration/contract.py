"""The words that the contract tests are written in."""

from functools import partialmethod

from harness import unique

ABSENT = "(left out)"


def expect(reply, status, **fields):
    """Asserts a reply's status and some of its fields, and returns it."""
    __tracebackhide__ = True
    wanted = {"status": status} | fields
    assert {name: reply.get(name, ABSENT) for name in wanted} == wanted, f"{wanted} in {reply}"
    return reply


def statuses(replies):
    return [reply["status"] for reply in replies]


def cart(*steps, **fields):
    return {"id": unique("cart"), "op": "all", "steps": list(steps)} | fields


class Event:
    """A new event with a method for each op. A registration is named by a reply about it."""

    def __init__(self, producer, **settings):
        self.producer = producer
        self.name = producer.new_event(**settings)

    def request(self, op="register", about=None, **fields):
        named = {"registration": about["registration"]} if about else {}
        return {"id": unique(op), "op": op, "event": self.name} | named | fields

    def step(self, op="register", about=None, **fields):
        request = self.request(op, about, **fields)
        del request["id"]
        return request

    def ask(self, op, about=None, **fields):
        return self.producer.ask(self.request(op, about, **fields))

    def burst(self, count, op="register", **fields):
        return self.producer.ask_many(self.request(op, **fields) for _ in range(count))

    def states(self, *registrations):
        return statuses(self.producer.ask_many(self.request("get_registration", about)
                                               for about in registrations))

    def notices(self, count):
        """Waits for `count` notices, and gives each one's type and registration."""
        notices = self.producer.wait_for_notices(self.name, count)
        return [(notice["type"], notice["registration"]) for notice in notices]

    set = partialmethod(ask, "set_event")
    get = partialmethod(ask, "get_event")
    restock = partialmethod(ask, "restock")
    register = partialmethod(ask, "register")
    hold = partialmethod(ask, "hold")
    confirm = partialmethod(ask, "confirm")
    extend = partialmethod(ask, "extend")
    release = partialmethod(ask, "release")
    cancel = partialmethod(ask, "cancel")
    look_up = partialmethod(ask, "get_registration")
    add_codes = partialmethod(ask, "add_codes")
    get_code = partialmethod(ask, "get_code")
    redeem = partialmethod(ask, "redeem")


def new_pool(producer, contents, **settings):
    pool = Event(producer, codes=True, **settings)
    contents = list(contents)
    replies = producer.ask_many(pool.request("add_codes", codes=contents[start:start + 1000])
                                for start in range(0, len(contents), 1000))
    assert sum(reply["added"] for reply in replies) == len(contents)
    return pool
