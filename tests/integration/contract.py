"""The words that the contract tests are written in."""

from functools import partialmethod

from harness import unique

ABSENT = "(left out)"
LONG_WORK_S = 900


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
    change = partialmethod(ask, "change")
    admit = partialmethod(ask, "admit")
    void_codes = partialmethod(ask, "void_codes")
    add_seats = partialmethod(ask, "add_seats")
    block_seats = partialmethod(ask, "block_seats")
    remove_seats = partialmethod(ask, "remove_seats")
    draw = partialmethod(ask, "draw")
    erase = partialmethod(ask, "erase")
    archive = partialmethod(ask, "archive")
    cancel_event = partialmethod(ask, "cancel_event")
    delete_event = partialmethod(ask, "delete_event")


def new_pool(producer, contents, **settings):
    pool = Event(producer, codes=True, **settings)
    contents = list(contents)
    replies = producer.ask_many(pool.request("add_codes", codes=contents[start:start + 1000])
                                for start in range(0, len(contents), 1000))
    assert sum(reply["added"] for reply in replies) == len(contents)
    return pool


def new_hall(producer, runs, **settings):
    """Each run is its row, its first and its last label, and perhaps its price class."""
    hall = Event(producer, seats=True, **settings)
    names = "row", "from", "to", "option"
    replies = producer.ask_many(hall.request("add_seats", **dict(zip(names, run))) for run in runs)
    assert set(statuses(replies)) == {"ok"}
    return hall


def ask_until_decided(producer, request):
    """Sends it again for as long as the reply is `busy`."""
    while (reply := producer.ask_many([request], LONG_WORK_S)[0])["status"] == "busy":
        continue
    return reply


def ask_in_one_batch(site, event, requests, most_transactions=1):
    """Lets the daemon at the event only when it has them all, and proves they went together."""
    producer, other = site.producer, Event(site.producer, capacity=0)
    blocker = event.request("get_event")
    with site.locked(event.name) as cursor:
        cursor.execute("SELECT version FROM headcount_events WHERE name = %s", (event.name,))
        [version] = cursor.fetchone()
        # Requests are claimed in order, so a reply for the other event vouches for those before.
        for burst in [blocker], requests:
            producer.push_many(burst)
            other.get()
    replies = producer.replies([request["id"] for request in requests])
    assert 1 <= site.value("SELECT version - %s FROM headcount_events WHERE name = %s", version,
                           event.name) <= most_transactions
    return replies
