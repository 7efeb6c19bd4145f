"""Carts of four lines, all or nothing: headcount's rounds and its peers'."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple, Sequence

from harness import Json, Site

from .figures import Timing
from .generator import burst, transactions
from .peers import SkipLocked, SqlPeer
from .rush import Ask, Rush, Shape, check_rows, granted_asks, random_name, require
from .stage import Stage
from .throughput import CONFIRMED_ROWS, check_in_order, event_name, open_events

LINES = 4
WAREHOUSES = 3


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


def shuffled(carts: Sequence[Cart]) -> list[Cart]:
    """People pay in another order than they came."""
    return random.sample(carts, len(carts))


def send(stage: Stage, site: Site, requests: Sequence[Json], statuses: Sequence[str]) -> Timing:
    result = stage.generator.run(burst(site, requests))
    check_in_order(result, (request["id"] for request in requests),
                   ["ok" if status == "confirmed" else status for status in statuses])
    return result.timing


def carts_round(stage: Stage, rush: Rush, holds: bool = False) -> Timing:
    granted = granted_asks(rush.asks, rush.statuses)
    orders = [{"id": cart.id, "op": "all", "steps": [
        {"op": "hold" if holds else "register", "event": event_name(item), "user": cart.user}
        for item in cart.items]} for cart in carts_of(rush.asks)]
    payments = [{"id": random_name(), "op": "all", "steps": [
        {"op": "confirm", "event": event_name(item), "registration": f"{cart.id}.{n}"}
        for n, item in enumerate(cart.items, 1)]} for cart in shuffled(carts_of(granted)) if holds]
    with stage.running_site() as site:
        open_events(site, rush)
        timing = send(stage, site, orders, rush.statuses[::LINES])
        if holds:
            timing = timing.then(send(stage, site, payments, ["confirmed"] * len(payments)))
        check_rows(site, CONFIRMED_ROWS, granted)
        return timing


def warehouses_of(item: int) -> range:
    """Their events."""
    return range(WAREHOUSES * item, WAREHOUSES * (item + 1))


def shares_of(lines: Sequence[Ask], quantities: dict[str, int], stock: dict[int, int]) -> list[Ask]:
    """The registrations that the lines get, when they are decided in order."""
    left, shares = dict(stock), []
    for line in lines:
        lacking = quantities[line.id]
        for n, event in enumerate(warehouses_of(line.event), 1):
            if taken := min(lacking, left[event]):
                shares.append(Ask(f"{line.id}.{n}", event, line.user))
                left[event] -= taken
                lacking -= taken
    return shares


def split_carts_round(stage: Stage, rush: Rush) -> Timing:
    """Each line asks for 1 to 3 of its item, whose stock is dealt evenly among the warehouses. They
    run out in turn, so most lines pass over an empty one, and some take from two."""
    quantities = {ask.id: random.randint(1, 3) for ask in rush.asks}
    orders = [{"id": cart.id, "op": "all", "steps": [
        {"op": "any", "quantity": quantities[f"{cart.id}.{n}"], "steps": [
            {"event": event_name(event), "user": cart.user} for event in warehouses_of(item)]}
        for n, item in enumerate(cart.items, 1)]} for cart in carts_of(rush.asks)]
    granted = granted_asks(rush.asks, rush.statuses)
    sold = Counter(ask.event for ask in granted for _ in range(quantities[ask.id]))
    stock = {event: (sold[item] + n) // WAREHOUSES
             for item in rush.capacities for n, event in enumerate(warehouses_of(item))}
    with stage.running_site() as site:
        open_events(site, replace(rush, capacities=stock))
        timing = send(stage, site, orders, rush.statuses[::LINES])
        check_rows(site, CONFIRMED_ROWS, shares_of(granted, quantities, stock))
        require(site.value(f"SELECT SUM(quantity) FROM {CONFIRMED_ROWS}"), sold.total(), "places")
        return timing


class CartProcedure(SqlPeer):
    name = "Cart procedure"
    requests = 5_000
    sources: Sequence[str] = ("carts.sql",)
    hold_seconds = 0

    def may_stay_unsold(self, places: int) -> int:
        """A late cart that overtakes others takes the last of four items, and may spoil four
        carts. A tiny trial run has room for two such."""
        return places // 10 + 2 * LINES * LINES

    def call(self, rush: Rush, cart: Cart) -> str:
        return f"CALL take_cart{(cart.id, cart.user, *cart.items, self.hold_seconds)}"

    def take(self, stage: Stage, site: Site, rush: Rush, clients: int) -> tuple[Timing, list[Ask]]:
        """Also returns the lines that were granted."""
        self.set_up(site, rush)
        script = ([self.call(rush, cart)] for cart in carts_of(rush.asks))
        warm_up = self.call(rush, Cart("warm-up", "nobody", [0] * LINES))
        result = stage.generator.run(transactions(site, script, clients, warm_up))
        statuses = [reply for reply in result.replies for _ in range(LINES)]
        granted = self.check_grants(rush, statuses)
        check_rows(site, "registrations", granted)
        return result.timing, granted

    def play(self, stage: Stage, site: Site, rush: Rush, clients: int) -> Timing:
        return self.take(stage, site, rush, clients)[0]


class HeldCartProcedure(CartProcedure):
    name = "Hold and confirm procedures"
    hold_seconds = 600

    def play(self, stage: Stage, site: Site, rush: Rush, clients: int) -> Timing:
        holding, granted = self.take(stage, site, rush, clients)
        script = ([f"CALL confirm_cart{(cart.id, *cart.items)}"]
                  for cart in shuffled(carts_of(granted)))
        result = stage.generator.run(
            transactions(site, script, clients, "CALL confirm_cart('warm-up', 0, 0, 0, 0)"))
        require(set(result.replies), {"confirmed"}, "the confirms")
        check_rows(site, "registrations WHERE held_until IS NULL", granted)
        return holding.then(result.timing)


class SkipLockedCarts(CartProcedure):
    name = SkipLocked.name
    sources = ("skip_locked.sql", "skip_locked_carts.sql")

    def initial_rows(self, rush: Rush) -> dict[str, list[tuple[int, ...]]]:
        return SkipLocked().initial_rows(rush)

    def call(self, rush: Rush, cart: Cart) -> str:
        starts = [random.randint(0, rush.capacities.get(item, 0)) for item in cart.items]
        return f"CALL claim_cart{(cart.id, cart.user, *cart.items, *starts)}"


CART_RIVALS = (CartProcedure(), SkipLockedCarts())
