"""Orders of four lines that are held and then confirmed: headcount's rounds and its peers'."""

import random
from collections import Counter
from dataclasses import dataclass
from typing import Sequence

from harness import Json, Site

from .carts import LINES, Cart, CartPeer, Carts, carts_of, send
from .figures import Timing
from .generator import transactions
from .peers import SkipLocked
from .rush import Ask, Rush, check_rows, granted_asks, random_name, require
from .shop import Shops
from .stage import Stage
from .throughput import event_name

WAREHOUSES = 3


def warehouses_of(item: int) -> range:
    """Their events."""
    return range(WAREHOUSES * item, WAREHOUSES * (item + 1))


@dataclass(frozen=True)
class SplitRush(Rush):
    """Its asks name items, and its capacities are those of the items' warehouses."""

    quantities: dict[str, int]  # By the ask's id.


@dataclass(frozen=True)
class SplitCarts(Carts):
    """Each line asks for 1 to 3 of its item, whose stock is dealt evenly among the warehouses. They
    run out in turn, so most lines pass over an empty one, and some take from two."""

    def draw(self, size: int) -> SplitRush:
        rush = super().draw(size)
        quantities = {ask.id: random.randint(1, 3) for ask in rush.asks}
        sold = Counter(ask.event for ask in granted_asks(rush.asks, rush.statuses)
                       for _ in range(quantities[ask.id]))
        stock = {event: (sold[item] + n) // WAREHOUSES
                 for item in rush.capacities for n, event in enumerate(warehouses_of(item))}
        return SplitRush(rush.asks, stock, False, rush.statuses, quantities)


def parts_of(rush: Rush) -> list[Ask]:
    """The registrations that the lines get, when they are decided in order."""
    lines = granted_asks(rush.asks, rush.statuses)
    if not isinstance(rush, SplitRush):
        return [line._replace(id=f"{line.id}.1") for line in lines]
    left, parts = dict(rush.capacities), []
    for line in lines:
        lacking = rush.quantities[line.id]
        for n, event in enumerate(warehouses_of(line.event), 1):
            if taken := min(lacking, left[event]):
                parts.append(Ask(f"{line.id}.{n}", event, line.user))
                left[event] -= taken
                lacking -= taken
    return parts


def order_name(cart: Cart) -> str:
    """As random as the id of its first request, and another name."""
    return cart.id[::-1]


def line_fields(rush: Rush, line_id: str, item: int) -> Json:
    if isinstance(rush, SplitRush):
        return {"events": list(map(event_name, warehouses_of(item))),
                "quantity": rush.quantities[line_id]}
    return {"event": event_name(item)}


def payers(granted: Sequence[Ask]) -> list[Cart]:
    """People pay in another order than they came."""
    carts = carts_of(granted)
    return random.sample(carts, len(carts))


def orders_round(stage: Stage, shops: Shops, rush: Rush) -> Timing:
    holds = [{"id": cart.id, "op": "set_order", "order": order_name(cart), "user": cart.user,
              "lines": {f"line-{n}": line_fields(rush, f"{cart.id}.{n}", item)
                        for n, item in enumerate(cart.items, 1)}} for cart in carts_of(rush.asks)]
    payments = [{"id": random_name(), "op": "confirm_order", "order": order_name(cart),
                 "version": 1} for cart in payers(granted_asks(rush.asks, rush.statuses))]
    shop = shops.with_events(rush.capacities)
    with shop.selling(rush.capacities) as site:
        holding = send(stage, site, holds, ["held" if status == "confirmed" else status
                                            for status in rush.statuses[::LINES]])
        paying = send(stage, site, payments, ["confirmed"] * len(payments))
    shop.check_sold_out(rush.capacities, parts_of(rush))
    return holding.then(paying)


class OrderProcedures(CartPeer):
    name = "Order procedures"
    sources: Sequence[str] = ("orders.sql",)
    rows = ("(SELECT CONCAT(request, '.', line) AS registration, user, payment FROM orders JOIN "
            "(SELECT DISTINCT order_id, line FROM order_lines) l ON order_id = id) AS lines_taken")

    def call(self, rush: Rush, cart: Cart) -> str:
        return f"CALL hold_order{(order_name(cart), cart.id, cart.user, *cart.items)}"

    def play(self, stage: Stage, site: Site, rush: Rush, clients: int) -> Timing:
        holding, granted = self.take(stage, site, rush, clients)
        script = ([f"CALL confirm_order{(order_name(cart), 1, random_name())}"]
                  for cart in payers(granted))
        result = stage.generator.run(
            transactions(site, script, clients, "CALL confirm_order('warm-up', 1, '')"))
        require(set(result.replies), {"confirmed"}, "the confirms")
        check_rows(site, f"{self.rows} WHERE payment IS NOT NULL", granted)
        return holding.then(result.timing)


class SkipLockedOrders(OrderProcedures):
    name = SkipLocked.name
    sources = ("orders.sql", "skip_locked.sql", "skip_locked_orders.sql")

    def initial_rows(self, rush: Rush) -> dict[str, list[tuple[int, ...]]]:
        return SkipLocked().initial_rows(rush)

    def call(self, rush: Rush, cart: Cart) -> str:
        starts = [random.randint(0, rush.capacities.get(item, 0)) for item in cart.items]
        return f"CALL claim_order{(order_name(cart), cart.id, cart.user, *cart.items, *starts)}"


class SplitOrderProcedures(OrderProcedures):
    sources = ("orders.sql", "split_orders.sql")

    def call(self, rush: Rush, cart: Cart) -> str:
        """The lines go in the order of their items, so that no orders deadlock."""
        assert isinstance(rush, SplitRush)
        lines = sorted((warehouses_of(item).start, n, rush.quantities.get(f"{cart.id}.{n}", 1))
                       for n, item in enumerate(cart.items, 1))
        numbers = (number for line in lines for number in line)
        return f"CALL hold_split_order{(order_name(cart), cart.id, cart.user, *numbers)}"

    def check_grants(self, rush: Rush, statuses: Sequence[str]) -> list[Ask]:
        """Counts a line's places one by one against its item's stock in all warehouses."""
        assert isinstance(rush, SplitRush)
        stock: Counter[int] = Counter()
        for event, capacity in rush.capacities.items():
            stock[event // WAREHOUSES] += capacity
        places = [(ask, status) for ask, status in zip(rush.asks, statuses, strict=True)
                  for _ in range(rush.quantities[ask.id])]
        super().check_grants(Rush([ask for ask, _ in places], stock, False, rush.statuses),
                             [status for _, status in places])
        return granted_asks(rush.asks, statuses)

    def take(self, stage: Stage, site: Site, rush: Rush, clients: int) -> tuple[Timing, list[Ask]]:
        assert isinstance(rush, SplitRush)
        timing, granted = super().take(stage, site, rush, clients)
        require(site.value("SELECT SUM(quantity) FROM order_lines"),
                sum(rush.quantities[line.id] for line in granted), "the places sold")
        require(site.query("SELECT id FROM events JOIN (SELECT event, SUM(quantity) AS sold FROM "
                           "order_lines GROUP BY event) s ON event = id "
                           "WHERE sold > capacity OR sold <> taken") or None, None,
                "the warehouses that are oversold or miscounted")
        return timing, granted


ORDER_RIVALS = (OrderProcedures(), SkipLockedOrders())
SPLIT_ORDER_RIVALS = (SplitOrderProcedures(),)
