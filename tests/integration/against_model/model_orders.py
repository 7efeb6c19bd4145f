"""Random requests about orders. A few are open at a time, so that each lives through many ops."""

from model.fields import sale
from model.lottery import is_undrawn
from model.order_state import Order, all_parts, own, state_of, user_of
from model.room import Room
from model.state import Event
from model_fields import USERS

ORDER_OPS = {"set_order": 24, "confirm_order": 6, "get_order": 2, "release_order": 0.7,
             "cancel_order": 3.5, "redeem_order": 3.5}
LINE_NAMES = ["a", "b", "B", "c", "\u00e9"]


class OrderFields:
    def __init__(self, fields, event_names):
        self.fields, self.model, self.random = fields, fields.model, fields.random
        self.chance, self.some, self.event_names = fields.chance, fields.some, event_names

    def request(self, op):
        """If no order suits the op, it is mostly replaced by the making of one."""
        orders = list(self.model.orders.values())[-20:]
        likely = [order for order in orders if self.suits(op, order)]
        if orders and self.chance(0.1):
            order = self.random.choice(orders)
        elif likely and self.chance(0.65 if op == "set_order" else 0.98):
            order = self.random.choice(likely)
        else:
            order = Order(f"{self.event_names[0]}:{len(self.model.orders)}")
            op = "set_order" if self.chance(0.9) else op
        guard = self.some(0.6, version=[order.version, order.version, 0, 1],
                          state=[["held"], ["held", "expired"], ["confirmed", "cancelled"]])
        guard |= self.some(0.2, quantity=[1, 2, 3], redeemed=[0, 0, 1])
        own_fields = getattr(self, op)(order) if hasattr(self, op) else {}
        return ({"op": op, "order": order.name} | own_fields
                | self.some(0.08 if guard else 0, only_if=[guard]))

    def suits(self, op, order):
        state = state_of(self.model, order)
        if op in ("cancel_order", "redeem_order"):
            return state == "confirmed" and any(
                r.quantity > (r.redeemed or 0) or op == "cancel_order"
                for _, r in own(all_parts(self.model, order)))
        return state in ("held", "expired") and (
            op == "set_order" or bool(own(all_parts(self.model, order))))

    def events(self, count):
        """Mostly those that have room."""
        roomy = [name for name, event in self.model.events.items()
                 if Room(event).of([]) and sale(event) == "open" and not is_undrawn(event)]
        names = roomy if roomy and self.chance(0.75) else self.event_names
        return list(dict.fromkeys(self.random.choices(names, k=count)))

    def hold(self, name):
        """Modest more often than other holds are, because every line must fit."""
        event = self.model.events.get(name) or Event(name, self.model.now)
        fields = self.fields.register(event)
        if self.chance(0.6):
            fields = {each: fields[each] for each in ("code", "seats", "data") if each in fields}
        return {field: value for field, value in fields.items() if field not in ("user", "wait")}

    def line(self, old):
        if old and self.chance(0.2):
            return self.random.choice([{"quantity": 0}, dict(old.asked)])
        names = old.events() if old and self.chance(0.8) else self.events(
            self.random.choice([1, 1, 2, 4]))
        if self.chance(0.15):
            names = self.random.sample(names, len(names))
        fields = self.hold(names[0])
        if len(names) == 1 and self.chance(0.9):
            return {"event": names[0]} | fields | self.some(
                0.6 * ("code" in fields), coupon=[True])
        return {"events": names} | self.some(0.8, quantity=[1, 2, 2, 3, 5, 9]) | {
            field: value for field, value in fields.items()
            if field not in ("quantity", "min_quantity", "code", "seats")}

    def set_order(self, order):
        fields = self.some(0.3, seconds=[1, 5, 15, 60])
        user = user_of(self.model, order)
        if self.chance(0.6):
            fields["user"] = user if user and self.chance(0.9) else self.random.choice(USERS)
        names = self.fields.few(list(order.lines) * 2 + LINE_NAMES, 2)
        if fields and self.chance(0.15):
            names = []
        return fields | {"lines": {name: self.line(order.lines.get(name)) for name in names}}

    def confirm_order(self, order):
        return {"version": max(1, order.version - self.chance(0.1))} | self.some(0.1, late=[False])

    def redeem_order(self, order):
        names = self.fields.few(list(order.lines) * 9 + ["a"], 2)
        return self.some(0.7, lines=[{name: self.random.choice([1, 1, 1, 2, 4]) for name in names}])

    def cancel_order(self, order):
        return self.redeem_order(order) | self.some(0.6, returned=[True, False])
