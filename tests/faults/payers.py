"""Buyers who pay at the last moment. They have a thread, so they go on while a fault lasts."""

import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import redis

from harness import unique, wait_until

CHECKOUT_EVERY_S = 0.03
# How long before its hold's end a payment is pushed.
LEAST_MARGIN_S, MOST_MARGIN_S = 0.02, 0.2


@dataclass
class Checkout:
    hold: dict
    payment: dict  # None for a checkout that is abandoned.
    margin_s: float
    ends_at: float = None
    paid_at: float = None  # When Redis had taken the payment.
    was_decided_late: bool = False

    @property
    def is_in_time(self):
        return self.paid_at is not None and self.paid_at < self.ends_at


class Payers:
    """They pay during a `with` block. The database's clock must be this machine's."""

    def __init__(self, site, seed):
        self.site, self.random = site, random.Random(seed)
        self.producer = site.producer_for(site.prefix)
        self.events = [site.producer.new_event(capacity="unlimited") for _ in range(3)]
        self.checkouts = []
        self.unanswered, self.unpaid, self.running = [], [], []
        self.has_to_stop = threading.Event()
        self.thread = ThreadPoolExecutor(1)

    def __enter__(self):
        self.paying = self.thread.submit(self.run)
        return self

    def __exit__(self, *_):
        self.has_to_stop.set()
        self.thread.shutdown()
        self.paying.result()

    def run(self):
        while not self.has_to_stop.wait(CHECKOUT_EVERY_S):
            with suppress(redis.ConnectionError, redis.TimeoutError):
                self.pay()
                self.note_late_decisions()
                self.read_holds()
                self.open_checkout()

    def choose_requests(self):
        """No payment may take a hold that has ended anew, which would hide the loss."""
        first, second = self.random.sample(self.events, 2)
        name, payment = unique("hold"), {"id": unique("payment")}
        hold = {"id": name, "op": "hold", "event": first, "seconds": 1}
        order = {"id": name, "op": "set_order", "order": name, "seconds": 1,
                 "lines": {"a": {"event": first}, "b": {"event": second}}}
        about_hold = payment | {"event": first, "registration": name}
        return self.random.choice([
            (hold, None), (hold, about_hold | {"op": "confirm", "late": False}),
            (hold, about_hold | {"op": "extend", "seconds": 86_400}),
            (order, payment | {"op": "confirm_order", "order": name, "version": 1, "late": False})])

    def open_checkout(self):
        checkout = Checkout(*self.choose_requests(),
                            self.random.uniform(LEAST_MARGIN_S, MOST_MARGIN_S))
        self.producer.push(checkout.hold)
        self.unanswered.append(checkout)

    def reply_to(self, request):
        text = self.producer.redis.lindex(self.producer.key(f"reply:{request['id']}"), 0)
        return text and json.loads(text)

    def read_holds(self):
        while self.unanswered and (reply := self.reply_to(self.unanswered[0].hold)):
            checkout = self.unanswered.pop(0)
            if reply["status"] == "held":
                checkout.ends_at = datetime.fromisoformat(reply["expires_at"]).timestamp()
                self.checkouts.append(checkout)
                self.unpaid += [checkout] * bool(checkout.payment)

    def pay(self):
        now = time.time()
        for checkout in [each for each in self.unpaid if now > each.ends_at - each.margin_s]:
            self.unpaid.remove(checkout)
            self.producer.push(checkout.payment)
            checkout.paid_at = time.time()
            self.running += [checkout] * checkout.is_in_time

    def note_late_decisions(self):
        for checkout in [each for each in self.running if time.time() > each.ends_at]:
            self.running.remove(checkout)
            checkout.was_decided_late = not self.reply_to(checkout.payment)

    def audit_and_delete(self):
        """Returns how many payments came in time, and how many of those waited past the end."""
        site = self.site
        site.producer.wait_drained()
        in_time = [checkout for checkout in self.checkouts if checkout.is_in_time]
        for checkout in in_time:
            reply = self.reply_to(checkout.payment)
            assert "message" not in reply, f"a payment that came in time was refused: {reply}"
        abandoned = {checkout.hold["id"] for checkout in self.checkouts if not checkout.payment}
        wait_until(lambda: not abandoned & {row["name"] for row in site.query(
            "SELECT CONVERT(name USING utf8mb4) AS name FROM headcount_registrations"
            " WHERE state = 'held'")}, "the abandoned holds to end")
        site.check()
        for event in self.events:
            assert site.producer.ask(op="delete_event", event=event, force=True)["status"] == "ok"
        return len(in_time), sum(checkout.was_decided_late for checkout in in_time)
