"""No order is confirmed twice, or for other lines than the version paid for, or is half done.

Each order is followed through its requests, in the order of their pushes. Only whether a request
succeeded is taken from its reply, because a reply that a crash has put off shows a later state.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from .busy import is_busy


@dataclass
class Order:
    state: str = None
    version: int = 0
    places: Counter = field(default_factory=Counter)  # By line.
    used: Counter = field(default_factory=Counter)
    coupons: set = field(default_factory=set)

    def set_order(self, request):
        assert self.state in (None, "held")
        self.state, self.version = "held", self.version + 1
        for name, line in request["lines"].items():
            self.places[name] = line.get("quantity", 1)
            self.coupons = self.coupons | {name} if "coupon" in line else self.coupons - {name}

    def is_payable_by(self, request):
        return (self.state, self.version) == ("held", request["version"])

    def confirm_order(self, request):
        assert self.is_payable_by(request)
        self.state = "confirmed"

    def release_order(self, request):
        assert self.state in ("held", "cancelled")
        self.cancel_order(request)

    def cancel_order(self, request):
        self.places -= Counter(request.get("lines", self.places))
        assert self.used <= self.places or "returned" in request
        self.used &= self.places
        if not self.places:
            self.state = "cancelled"

    def redeem_order(self, request):
        assert self.state == "confirmed"
        self.used += Counter(request["lines"]) if "lines" in request else self.places - self.used
        assert self.used <= self.places

    def follow(self, request, reply):
        if "message" not in reply:
            getattr(self, request["op"])(request)
            assert reply.get("replayed") or (reply["status"], reply["version"]) == (
                self.state, self.version)
        elif request["op"] == "confirm_order":
            assert not self.is_payable_by(request)

    def check_rows(self, parts):
        places, used = Counter(), Counter()
        for part in parts:
            if part["status"] != "cancelled":
                assert part["status"] == self.state
                places[part["line"]] += part["quantity"]
                used[part["line"]] += part["redeemed"] or 0
        assert places == self.places
        assert all(used[name] == self.used[name] for name in places.keys() - self.coupons)


def first_decisions(pushes):
    """Of the requests that can change an order. A repeat must have had the same outcome."""
    first = {}
    for push in pushes:
        if "dry_run" not in push.request and push.request["op"] != "get_order":
            reply = first.setdefault(push.request["id"], push).replies[0]
            assert ("message" in reply) == ("message" in push.replies[0]), f"promise 3: {push}"
    return [(push.request, push.replies[0]) for push in first.values()]


def check_sound_order(pushes, parts):
    order = Order()
    for request, reply in first_decisions(pushes):
        order.follow(request, reply)
    order.check_rows(parts)


def check_fragile_order(pushes, parts):
    payments = {push.request["id"] for push in pushes
                if push.request["op"] == "confirm_order" and "message" not in push.replies[0]}
    assert len(payments) <= 1
    assert not {"held", "confirmed"} <= {part["status"] for part in parts}


def audit_orders(site, crowd, fragile):
    pushes_by_order, parts_by_order, successes = defaultdict(list), defaultdict(list), Counter()
    for push in crowd.pushes:
        assert len(push.replies) == 1, f"promise 5: {push}"
        assert push.replies[0]["status"] not in ("invalid", "error", "id_conflict"), push
        if "order" in push.request and not is_busy(push):
            pushes_by_order[push.request["order"]].append(push)
            successes[push.request["op"]] += "message" not in push.replies[0]
    assert len(+successes) == 6, f"some op on orders never succeeded: {successes}"
    for part in site.query("SELECT * FROM headcount_order_lines"):
        parts_by_order[part["order"]].append(part)
    for name, pushes in pushes_by_order.items():
        check = check_fragile_order if name in fragile else check_sound_order
        try:
            check(pushes, parts_by_order[name])
        except AssertionError as error:
            error.add_note("\n".join(map(str, pushes + parts_by_order[name])))
            raise
