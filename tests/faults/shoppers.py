"""Buyers who edit one order in several tabs and pay in each, and whose webhooks come twice."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

from clients.buyers import Buyer, add, add_split, remove, set_quantity

from .workload import A_MONTH_S

TABS = 3


@dataclass(frozen=True)
class Payment:
    order: str
    shown: dict  # By line, the quantity that the tab showed.
    webhooks: list  # Their results.

    @property
    def outcomes(self):
        return {result["outcome"] for result in self.webhooks}


class Shoppers:
    """`clients` are Drivers of tests/clients. The tabs go on while the faults strike."""

    def __init__(self, site, clients, random):
        self.site, self.clients, self.random = site, clients, random
        self.items = [site.producer.new_event(capacity=0, hold_seconds=A_MONTH_S) for _ in range(3)]
        self.threads = ThreadPoolExecutor(100)
        self.open = []
        self.payments = []

    def start_order(self):
        order = Buyer(None).saved["id"]
        self.open += [self.threads.submit(self.shop, order, f"tab-{number}",
                                          Random(self.random.random())) for number in range(TABS)]

    def shop(self, order, payment, random):
        """Returns the tab's payment, if it got that far."""
        tab = Buyer(random.choice(self.clients), saved={"id": order})
        tab.client.restock(event=random.choice(self.items), quantity=3)
        for _ in range(random.randint(1, 2)):
            held = tab.call("hold", self.edit(tab, random))
        if not (held["ok"] and held["places"]):
            return None
        version = tab.version
        shown = {line["name"]: line["quantity"] for line in tab.saved["lines"]}
        if random.random() < 0.2:
            tab.call("hold", self.edit(tab, random))
        webhooks = [client.start("cart", action="confirm", saved=tab.saved,
                                 options={"version": version, "payment": payment})
                    for client in random.sample(self.clients, 2)]
        return Payment(order, shown, [result() for result in webhooks])

    def edit(self, tab, random):
        """Half of the orders that begin with a plain line expire after a second."""
        quantity, lines = random.randint(1, 3), range(len(tab.saved.get("lines", [])))
        edits = [add(random.choice(self.items), quantity, seconds=random.choice([1, 600])),
                 add_split(random.sample(self.items, 2), quantity)]
        if lines:
            edits += [set_quantity(random.choice(lines), quantity), remove(random.choice(lines))]
        return random.choice(edits)

    def settle(self):
        self.payments += filter(None, [tab.result() for tab in self.open])
        self.open = []

    def audit(self):
        """Returns how often each status was told to a webhook."""
        self.settle()
        self.threads.shutdown()
        self.site.producer.wait_drained()
        parts, payments = defaultdict(list), defaultdict(list)
        for row in self.site.query("SELECT * FROM headcount_order_lines"):
            parts[row["order"]].append(row)
        for payment in self.payments:
            payments[payment.order].append(payment)
        sold = sum(audit_order(parts[order], payments[order]) for order in {*parts, *payments})
        assert sold == sum(row["quantity"] for item in self.items
                           for row in self.site.roster(item).values()
                           if row["status"] == "confirmed"), "a sale is in no order"
        return Counter(result["status"] for payment in self.payments for result in payment.webhooks)


def audit_order(parts, payments):
    """Returns the number of places that it bought."""
    for payment in payments:
        assert payment.outcomes in ({"success"}, {"refusal"}), f"no one answer: {payment}"
    taken = [payment for payment in payments if payment.outcomes == {"success"}]
    assert len(taken) <= 1, f"an order was confirmed twice: {taken}"
    sold = Counter()
    for part in parts:
        assert not taken or part["status"] == "confirmed", f"an order is half done: {parts}"
        if part["status"] == "confirmed":
            sold[part["line"]] += part["quantity"]
    assert sold == Counter(taken[0].shown if taken else {}), (
        f"other lines were confirmed than were paid for: {parts}, {payments}")
    return sold.total()
