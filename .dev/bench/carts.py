"""Carts of four lines, all or nothing: headcount's rounds and its peers'."""

import random
from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Sequence

from harness import Json, Site

from .figures import Timing
from .generator import burst, transactions
from .peers import SkipLocked, SqlPeer
from .rush import Ask, Rush, Shape, check_rows, granted_asks, random_name
from .shop import Shops
from .stage import Stage
from .throughput import check_in_order, event_name

LINES = 4


@dataclass(frozen=True)
class Carts(Shape):
    """Draws a rush whose asks are the carts' lines, named as `all` names its steps."""

    hot_share: float = 0  # Of the carts, which name the last item. A peer locks that one last.

    def items(self) -> list[int]:
        items = random.sample(range(1, self.events), LINES)
        return items[1:] + [self.events] if random.random() < self.hot_share else items

    def draw(self, size: int) -> Rush:
        asks = []
        for _ in range(size):
            id, user = random_name(), random_name()
            asks += [Ask(f"{id}.{n}", item, user) for n, item in enumerate(self.items(), 1)]
        granted = LINES * int(size * (1 - self.late_share))
        stock = Counter(ask.event for ask in asks[:granted])
        return Rush(asks, {item: stock[item] for item in range(1, self.events + 1)}, False,
                    ["confirmed"] * granted + ["full"] * (len(asks) - granted))


class Cart(NamedTuple):
    id: str
    user: str
    items: list[int]


def carts_of(lines: Sequence[Ask]) -> list[Cart]:
    return [Cart(lines[first].id.removesuffix(".1"), lines[first].user,
                 [line.event for line in lines[first:first + LINES]])
            for first in range(0, len(lines), LINES)]


def send(stage: Stage, site: Site, requests: Sequence[Json], statuses: Sequence[str]) -> Timing:
    result = stage.generator.run(burst(site, requests))
    check_in_order(result, (request["id"] for request in requests), statuses)
    return result.timing


def carts_round(stage: Stage, shops: Shops, rush: Rush) -> Timing:
    requests = [{"id": cart.id, "op": "all", "steps": [
        {"op": "register", "event": event_name(item), "user": cart.user} for item in cart.items]}
        for cart in carts_of(rush.asks)]
    shop = shops.with_events(rush.capacities)
    with shop.selling(rush.capacities) as site:
        timing = send(stage, site, requests, ["ok" if status == "confirmed" else status
                                              for status in rush.statuses[::LINES]])
    shop.check_sold_out(rush.capacities, granted_asks(rush.asks, rush.statuses))
    return timing


class CartPeer(SqlPeer):
    """One that takes a cart's four lines in one CALL."""

    requests = 5_000
    rows = "registrations"  # For check_rows().

    @abstractmethod
    def call(self, rush: Rush, cart: Cart) -> str:
        """The statement that takes the cart."""

    def may_stay_unsold(self, places: int) -> int:
        """A late cart that overtakes others takes the last of four items, and may spoil four
        carts. A tiny trial run has room for two such."""
        return places // 10 + 2 * LINES * LINES

    def take(self, stage: Stage, site: Site, rush: Rush, clients: int) -> tuple[Timing, list[Ask]]:
        """Also returns the lines that were granted."""
        self.set_up(site, rush)
        script = ([self.call(rush, cart)] for cart in carts_of(rush.asks))
        warm_up = self.call(rush, Cart("warm-up", "nobody", [-1] * LINES))
        result = stage.generator.run(transactions(site, script, clients, warm_up))
        statuses = [reply for reply in result.replies for _ in range(LINES)]
        granted = self.check_grants(rush, statuses)
        check_rows(site, self.rows, granted)
        return result.timing, granted

    def play(self, stage: Stage, site: Site, rush: Rush, clients: int) -> Timing:
        return self.take(stage, site, rush, clients)[0]


class CartProcedure(CartPeer):
    name = "Cart procedure"
    sources = ("carts.sql",)

    def call(self, rush: Rush, cart: Cart) -> str:
        return f"CALL take_cart{(cart.id, cart.user, *cart.items)}"


class SkipLockedCarts(CartPeer):
    name = SkipLocked.name
    sources = ("skip_locked.sql", "skip_locked_carts.sql")

    def initial_rows(self, rush: Rush) -> dict[str, list[tuple[int, ...]]]:
        return SkipLocked().initial_rows(rush)

    def call(self, rush: Rush, cart: Cart) -> str:
        starts = [random.randint(0, rush.capacities.get(item, 0)) for item in cart.items]
        return f"CALL claim_cart{(cart.id, cart.user, *cart.items, *starts)}"


CART_RIVALS = (CartProcedure(), SkipLockedCarts())
