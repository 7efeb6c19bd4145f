"""The kinds of work that any build can be timed on, by name. Rows and comparisons share them."""

from dataclasses import replace
from typing import Callable, NamedTuple

from . import features, throughput
from .batches import batches_round, with_ordered_ids
from .carts import Carts, carts_round
from .figures import Timing
from .mixed import mixed_round
from .orders import SplitCarts, orders_round
from .races import Run
from .rush import Rush, Shape
from .scaling import PROBES
from .stage import Stage

CROWD = 512
PROCESSES = 8
BATCH = 250
ITEMS = 2_000
CARTS = 15_000
ORDERS = 10_000
BACKLOG = 1_000_000
SPREAD_EVENTS = 1_000
LIMITED = Shape(limited=True)


class Work(NamedTuple):
    title: str
    play: Callable[[Run], Timing]  # One round, by the binary that is in use.


def bursting(play: Callable[[Stage, Rush], Timing] = throughput.burst_round,
             shape: Shape = Shape()) -> Callable[[Run], Timing]:
    return lambda run: play(run.stage, shape.draw(run.burst_size))


def spread_shape(run: Run) -> Shape:
    return Shape(run.stage.size(SPREAD_EVENTS))


def cart_shape(run: Run) -> Carts:
    return Carts(run.stage.size(ITEMS))


def hot_cart_shape(run: Run) -> Carts:
    return replace(cart_shape(run), hot_share=0.8)


def split_shape(run: Run) -> Carts:
    return SplitCarts(run.stage.size(ITEMS))


def selling_carts(shape: Callable[[Run], Carts]) -> Callable[[Run], Timing]:
    return lambda run: carts_round(run.stage, run.shops, shape(run).draw(run.stage.size(CARTS)))


def selling_orders(shape: Callable[[Run], Carts]) -> Callable[[Run], Timing]:
    return lambda run: orders_round(run.stage, run.shops, shape(run).draw(run.stage.size(ORDERS)))


WORKS = {
    "burst": Work("The plain burst, on one event", bursting()),
    "limits": Work("A burst with `max_per_user` and two options", bursting(shape=LIMITED)),
    "mixed": Work("A mixed rush on one event", lambda run: mixed_round(run.stage, run.burst_size)),
    "batches": Work(f"A burst in batches of {BATCH}",
                    bursting(lambda stage, rush: batches_round(stage, rush, BATCH))),
    "ordered-ids": Work(
        f"A burst in batches of {BATCH}, with time-ordered ids",
        bursting(lambda stage, rush: batches_round(stage, with_ordered_ids(rush), BATCH))),
    "carts": Work("Carts of 4 that sell at once", selling_carts(cart_shape)),
    "hot-carts": Work("Carts of 4, of which 80% name one hot item", selling_carts(hot_cart_shape)),
    "orders": Work("Orders of 4, held and then confirmed", selling_orders(cart_shape)),
    "split-orders": Work("Orders whose 4 lines are each split over 3 warehouses",
                         selling_orders(split_shape)),
    "lone": Work("A lone request", lambda run: throughput.producers_round(
        run.stage, Shape().draw(run.stage.size(PROBES)), 1)),
    "callers": Work(
        f"{CROWD} callers, batched by {PROCESSES} clients",
        bursting(lambda stage, rush: batches_round(stage, rush, CROWD // PROCESSES, PROCESSES))),
    "producers": Work(f"{CROWD} producers that each wait for their reply",
                      bursting(lambda stage, rush: throughput.producers_round(stage, rush, CROWD))),
    "spread": Work("A burst over many events",
                   lambda run: bursting(shape=spread_shape(run))(run)),
    "sold-out": Work("A sold-out event refusing",
                     lambda run: throughput.sold_out_round(run.stage, run.burst_size)),
    "holds": Work("Holds, then confirms", bursting(throughput.holds_round)),
    "codes": Work("Handing out codes", bursting(throughput.codes_round)),
    "feed": Work("A burst with the feed on", bursting(features.feed_round)),
    "lottery": Work("Entering a lottery", bursting(features.lottery_round)),
    "stadium": Work("1 to 6 seats together, in a large hall",
                    lambda run: features.stadium_round(run.stage, run.burst_size)),
}
