"""A seeded mix of every op on orders, beside plain requests for the same events.

Other requests may overtake an order's, so no model can say which orders get the scarce places. The
audit in order_audit.py takes that from the replies. A *fragile* order has parts that are erased,
archived, cancelled or deleted behind its back.
"""

import random
from collections import Counter

from harness import unique

from .crowd import Crowd
from .order_audit import audit_orders
from .workload import A_MONTH_S, PAST

OLD_ORDERS = 20
OPEN_ORDERS = 6
# Each pop-up event is cancelled halfway through so many bursts, and deleted after them.
POP_UP_BURSTS = 4


class OrderShop:
    def __init__(self, site, seed):
        self.site, self.crowd, self.random = site, Crowd(site.producer), random.Random(seed)
        self.name = unique("shop")
        self.events = self.north, self.south, self.hall, self.keys, self.coupons, self.attic = [
            f"{kind}-{self.name}"
            for kind in ("north", "south", "hall", "keys", "coupons", "attic")]
        self.orders, self.fragile, self.shoppers = [], set(), []
        self.edit_counts = Counter()
        self.burst_count = 0
        self.pop_up = None
        self.push([self.set_event(self.north, waitlist=True), self.set_event(self.south),
                   self.set_event(self.hall, seats=True), self.set_event(self.keys, codes=True),
                   self.set_event(self.coupons, codes=True),
                   self.set_event(self.attic, capacity="unlimited")])
        self.old_orders = self.sell_old_orders()

    def set_event(self, event, **settings):
        capacity = {} if settings.keys() & {"seats", "codes"} else {"capacity": 0}
        return {"op": "set_event", "event": event, "hold_seconds": A_MONTH_S} | capacity | settings

    def push(self, requests, as_batch=False):
        self.crowd.push([{"id": unique("o")} | request for request in requests], as_batch)

    def sell_old_orders(self):
        orders = [f"{self.name}-old-{number}" for number in range(OLD_ORDERS)]
        self.fragile.update(orders)
        for order in orders:
            self.push([{"op": "set_order", "order": order,
                        "lines": {name: {"event": self.attic} for name in "ab"}},
                       {"op": "confirm_order", "order": order, "version": 1}])
        self.crowd.settle()
        self.site.query("UPDATE headcount_events e JOIN headcount_registrations r"
                        " ON r.event_id = e.id SET r.created_ms = (%s + r.seq) * 1000"
                        " WHERE e.name = %s", PAST, self.attic)
        return orders

    def push_some(self):
        weights = {self.new_order: 5, self.edit: 4, self.pay: 7, self.after_payment: 6,
                   self.shop_plainly: 3, self.repeat: 2}
        requests = self.stock_up() + self.disturb() + self.new_order()
        for make in self.random.choices(list(weights), weights.values(), k=20):
            requests += make()
        self.push(requests, as_batch=self.random.random() < 0.4)
        self.burst_count += 1

    def stock_up(self):
        number = self.burst_count
        return [{"op": "restock", "event": self.north, "quantity": 6},
                {"op": "restock", "event": self.south, "quantity": 12},
                {"op": "add_seats", "event": self.hall, "row": str(number), "from": 1, "to": 4},
                {"op": "add_codes", "event": self.keys, "codes": [f"{number}-{n}" for n in "xyz"]},
                {"op": "add_codes", "event": self.coupons, "codes": [f"SUN-{number}"]}]

    def disturb(self):
        number, age = divmod(self.burst_count, POP_UP_BURSTS)
        self.pop_up = f"pop-up-{number}-{self.name}"
        requests = [{"op": "archive", "event": self.attic, "sales": True,
                     "before": PAST + 3 * self.burst_count},
                    {"op": "erase", "event": self.south, "user": "leaver", "cancel": age == 1}]
        if age == 0 and number:
            requests.append({"op": "delete_event", "event": self.events.pop(), "force": True})
        if age == 0:
            self.events.append(self.pop_up)
            requests.append(self.set_event(self.pop_up, capacity=50))
        return requests + [{"op": "cancel_event", "event": self.pop_up}] * (age == 2)

    def lines(self, order):
        """Each edit sets the line `a`, to a `data` that is new. So each makes a new version."""
        count = self.random.randint
        self.edit_counts[order] += 1
        others = [{"event": self.north, "quantity": count(1, 2)}, {"quantity": 0},
                  {"event": self.hall, "quantity": count(1, 2)}, {"event": self.keys},
                  {"event": self.coupons, "code": f"SUN-{self.burst_count}", "coupon": True}]
        others += [{"event": self.pop_up}] * 4 * (order in self.fragile)
        return {"a": {"events": [self.north, self.south], "quantity": count(1, 3),
                      "data": self.edit_counts[order]},
                self.random.choice("bc"): self.random.choice(others)}

    def recent_order(self):
        return self.random.choice(self.orders[-OPEN_ORDERS:])

    def new_order(self):
        order = f"{self.name}-{len(self.orders)}"
        user = self.random.choice(["ann", "bob", "leaver"])
        self.orders.append(order)
        if user == "leaver":
            self.fragile.add(order)
        return [{"op": "set_order", "order": order, "user": user, "lines": self.lines(order)}]

    def edit(self):
        order = self.recent_order()
        return [{"op": "set_order", "order": order, "lines": self.lines(order)}
                | self.random.choice([{}] * 5 + [{"dry_run": True}, {"seconds": A_MONTH_S}])]

    def pay(self):
        """Some payments are for a stale version, and some come twice, under two ids."""
        order = self.recent_order()
        version = max(1, self.edit_counts[order] - self.random.choice([0, 0, 1]))
        payment = {"op": "confirm_order", "order": order, "version": version}
        return [payment] * self.random.randint(1, 2)

    def after_payment(self):
        is_old = self.random.random() < 0.15
        order = self.random.choice(self.old_orders) if is_old else self.recent_order()
        one, returned = {"lines": {"a": 1}}, {"returned": self.random.random() < 0.5}
        return [{"order": order} | self.random.choice([
            {"op": "get_order"}, {"op": "release_order"}, {"op": "redeem_order"},
            {"op": "redeem_order"} | one, {"op": "cancel_order"} | returned,
            {"op": "cancel_order", "only_if": {"state": "confirmed"}} | one | returned,
            {"op": "cancel_order", "only_if": {"state": "confirmed"}} | one])]

    def shop_plainly(self):
        """They fill the north's waitlist, which gets what the orders give back."""
        self.shoppers.append(unique("shopper"))
        return [{"id": self.shoppers[-1], "op": "register", "event": self.north},
                {"op": "cancel", "event": self.north,
                 "registration": self.random.choice(self.shoppers)}]

    def repeat(self):
        return [self.random.choice([push.request for push in self.crowd.pushes[-60:]
                                    if "order" in push.request])]

    def audit_and_delete(self):
        self.crowd.settle()
        audit_orders(self.site, self.crowd, self.fragile)
        self.site.check()
        for event in self.events:
            reply = self.site.producer.ask(op="delete_event", event=event, force=True)
            assert reply["status"] == "ok"
