"""The rows of the report: what each measures, what it is compared with, and its targets."""

from typing import Callable, Iterator

from harness import headcount_binary

from . import batches as batched
from . import features, scaling, storage, throughput
from .carts import CART_RIVALS, Carts, HeldCartProcedure, carts_round, split_carts_round
from .consoles import consoles_round
from .figures import Contender, Target, Timing
from .mixed import mixed_round
from .peers import RIVALS, Ceiling, RedisCounter, SerialCeiling, Textbook
from .races import BASELINE, HEADCOUNT, ONE_EVENT, Run, against_best, fastest, growth
from .rush import Shape

CROWD = 512
PROCESSES = 8
BATCH = 250
ITEMS = 2_000
CARTS = 25_000
LIMITED_BURST = "A burst with max_per_user and two options"
MIXED_RUSH = "A mixed rush on one event"
# Two costs that should be the same may differ by this much, since both are noisy.
SAME_COST = 1.5
NO_WORSE = 1.1
SLOW_INSERT_NS_PER_BYTE = 500


def burst(run: Run) -> Iterator[Target]:
    work = f"A burst of {run.burst_size:,} on one event"
    others = run.at_their_best([Ceiling(), SerialCeiling(), RedisCounter()], ONE_EVENT)
    figure, peers = run.race(work, run.burst(), *run.plain_rivals, *others)
    yield against_best(work, figure, peers[:len(RIVALS)], must=6, aim=10)
    ceilings = peers[len(RIVALS):-1]
    share = 100 * figure.rate / fastest(ceilings).figure.rate if ceilings else None
    yield Target(work, figure, "of the ceiling", share, "%", aim=90)


def burst_race(run: Run, work: str, shape: Shape, must: int, aim: int) -> Target:
    figure, rivals = run.race(work, run.burst(shape=shape), *run.at_their_best(RIVALS, shape))
    return against_best(work, figure, rivals, must, aim)


def limits(run: Run) -> Iterator[Target]:
    yield burst_race(run, LIMITED_BURST, Shape(limited=True), 4, 7)


def sold_out(run: Run) -> Iterator[Target]:
    yield run.beside_plain_burst("A sold-out event refusing",
                                 lambda: throughput.sold_out_round(run.stage, run.burst_size))


def holds(run: Run) -> Iterator[Target]:
    yield run.beside_plain_burst("Holds, then confirms", run.burst(throughput.holds_round).play)


def codes(run: Run) -> Iterator[Target]:
    yield run.beside_plain_burst("Handing out codes", run.burst(throughput.codes_round).play)


def spread(run: Run) -> Iterator[Target]:
    events = run.stage.size(1_000)
    yield burst_race(run, f"A burst over {events:,} events", Shape(events), 3, 5)


def producers(run: Run) -> Iterator[Target]:
    """The rate is held against the best peer at its best, the p99 against that peer crowded."""
    work = f"{CROWD} producers that each wait for their reply"
    ours = run.crowd(throughput.producers_round, CROWD, run.burst_size // 2)
    figure, peers = run.race(work, ours, *run.plain_rivals, *(
        peer.at(run.stage, ONE_EVENT, CROWD) for peer in run.if_wanted(RIVALS)))
    at_best, crowded = peers[:len(RIVALS)], peers[len(RIVALS):]
    yield against_best(work, figure, at_best, must=3, aim=5)
    best = crowded[at_best.index(fastest(at_best))] if crowded else None
    yield Target(work, figure, f"that peer's p99 at {CROWD} clients",
                 figure.p99_ms / best.figure.p99_ms if best else None, "×", must=1,
                 lower_is_better=True)


def lone(run: Run) -> Iterator[Target]:
    """Few requests, so that the textbook transaction has little to count."""
    work, size = "One lone request", run.stage.size(scaling.PROBES)
    ours = run.crowd(throughput.producers_round, 1, size)
    figure, textbook = run.race(work, ours, *(
        peer.at(run.stage, ONE_EVENT, 1, size) for peer in run.if_wanted([Textbook()])),
        is_short=True)
    yield Target(work, figure, "a lone textbook transaction's p50",
                 figure.p50_ms / textbook[0].figure.p50_ms if textbook else None, "×",
                 aim=1, lower_is_better=True)
    figure, old = run.with_baseline(ours.play, is_short=True)
    yield Target(work, figure, f"version {BASELINE}'s p50 ({old.p50_ms:.2f} ms)",
                 figure.p50_ms / old.p50_ms, "×", NO_WORSE, lower_is_better=True)


def quiet(run: Run) -> Iterator[Target]:
    size = max(run.burst_size, 10 * CROWD)
    figure, old = run.with_baseline(run.crowd(throughput.quiet_round, CROWD, size).play)
    yield Target(f"A quiet event, while {CROWD} producers rush another", figure,
                 f"version {BASELINE}'s p99 ({old.p99_ms:.1f} ms)", figure.p99_ms / old.p99_ms, "×",
                 NO_WORSE, lower_is_better=True)


def million(run: Run) -> Iterator[Target]:
    backlog = run.stage.size(1_000_000)
    figure, small, memory_mib = throughput.large_event(run.stage, backlog, run.burst_size)
    yield Target(f"An event that already has {backlog:,} registrations", figure,
                 f"of the rate at {run.burst_size:,}", 100 * figure.rate / small.rate, "%",
                 must=70, aim=90)
    yield Target(f"The daemon's memory, with a backlog of {backlog:,}", None, "at its peak",
                 memory_mib, " MiB", must=64, aim=24, lower_is_better=True)


def waitlist(run: Run) -> Iterator[Target]:
    short, long = run.stage.size(1_000), run.stage.size(100_000)
    for full_option, waiting in (False, "waiting"), (True, "waiting for a full option"):
        costs = scaling.waitlist_costs(run.stage.with_short_rounds(), (short, long), full_option)
        for action, (small, large) in zip(("Joining", "A cancel that promotes"), costs):
            yield growth(f"{action}, with {long:,} {waiting}", f"the p50 with {short:,}",
                         small, large, must=2)


def pool(run: Run) -> Iterator[Target]:
    small = run.stage.repeat(lambda: scaling.import_round(run.stage, run.burst_size))
    large, fresh, used_up = scaling.pool_costs(run.stage.with_short_rounds(),
                                               run.stage.size(1_000_000))
    yield Target(f"Importing {small.requests:,} codes", None, "in all",
                 small.requests / small.rate, " s")
    yield Target(f"Importing {large.requests:,} codes", None,
                 f"the time per code of {small.requests:,} "
                 f"({large.requests / large.rate:.1f} s in all)",
                 small.rate / large.rate, "×", SAME_COST, lower_is_better=True)
    yield growth(f"The next code in a nearly used-up pool of {large.requests:,}",
                 "the p50 in the fresh pool", fresh, used_up, SAME_COST)


def release(run: Run) -> Iterator[Target]:
    yield run.beside_baseline("The plain burst", run.burst().play, must=1.1, aim=1.4)
    yield run.beside_baseline(LIMITED_BURST, run.burst(shape=Shape(limited=True)).play,
                              must=1.1, aim=1.5)
    yield run.beside_baseline(MIXED_RUSH, lambda: mixed_round(run.stage, run.burst_size),
                              must=1.1, aim=1.5)


def cart_burst(run: Run, shape: Carts, holds: bool = False) -> Contender:
    size = run.stage.size(CARTS)
    return Contender(HEADCOUNT, lambda: carts_round(run.stage, shape.draw(size), holds))


def cart_race(run: Run, work: str, shape: Carts) -> Target:
    figure, rivals = run.race(work, cart_burst(run, shape), *run.at_their_best(CART_RIVALS, shape))
    return against_best(work, figure, rivals, must=2, aim=3)


def carts(run: Run) -> Iterator[Target]:
    items = run.stage.size(ITEMS)
    yield cart_race(run, f"Carts of 4 over {items:,} items", Carts(items))


def hot_carts(run: Run) -> Iterator[Target]:
    yield cart_race(run, "Carts of 4, of which 80% name one hot item",
                    Carts(run.stage.size(ITEMS), hot_share=0.8))


def held_carts(run: Run) -> Iterator[Target]:
    work, shape = "Holding carts of 4, then confirming them", Carts(run.stage.size(ITEMS))
    figure, rivals = run.race(work, cart_burst(run, shape, holds=True),
                              *run.at_their_best([HeldCartProcedure()], shape))
    yield against_best(work, figure, rivals, must=1.1, aim=1.6)


def split_carts(run: Run) -> Iterator[Target]:
    shape = Carts(run.stage.size(ITEMS))
    figure, plain = run.stage.take_turns(
        lambda: split_carts_round(run.stage, shape.draw(run.stage.size(CARTS))),
        cart_burst(run, shape).play)
    yield Target("Carts whose 4 lines are each split over 3 warehouses", figure,
                 "of plain carts' rate", 100 * figure.rate / plain.rate, "%", must=50)


def batches(run: Run) -> Iterator[Target]:
    yield run.beside_baseline(
        f"A burst in batches of {BATCH}",
        run.burst(lambda stage, rush: batched.batches_round(stage, rush, BATCH)).play,
        must=1.35, aim=2)


def ordered_ids(run: Run) -> Iterator[Target]:
    figure, at_random = run.stage.take_turns(
        run.burst(lambda stage, rush: batched.batches_round(
            stage, batched.with_ordered_ids(rush), BATCH)).play,
        run.burst(lambda stage, rush: batched.batches_round(stage, rush, BATCH)).play)
    yield Target(f"A burst in batches of {BATCH}, with time-ordered ids", figure,
                 "the rate with random ids", figure.rate / at_random.rate, "×")


def overlap(run: Run) -> Iterator[Target]:
    """Inserts that wait, in place of working, leave cores free as a larger server does."""
    def with_open(count: int) -> Callable[[], Timing]:
        return lambda: batched.batches_round(run.stage, ONE_EVENT.draw(run.burst_size // 2), BATCH,
                                             database_overlap=count)

    counts = 1, 2, 4
    with run.stage.with_slow_statements(SLOW_INSERT_NS_PER_BYTE):
        figures = run.stage.take_turns(*map(with_open, counts))
    for count, figure in zip(counts, figures):
        yield Target(f"Simulated slow inserts, with database.overlap = {count}", figure,
                     "the rate without overlap", figure.rate / figures[0].rate, "×")


def callers(run: Run) -> Iterator[Target]:
    """A client puts the calls that wait together in one batch, and their answers come together."""
    work = f"{CROWD} callers, batched by {PROCESSES} clients"
    ours = Contender(HEADCOUNT, lambda: batched.batches_round(
        run.stage, ONE_EVENT.draw(run.burst_size), CROWD // PROCESSES, PROCESSES), CROWD)
    figure, rivals = run.race(work, ours, *run.plain_rivals)
    yield against_best(work, figure, rivals, must=6, aim=10)


def production(run: Run) -> Iterator[Target]:
    work = "The plain burst with a binary log, 1 ms syncs and 0.5 ms to the database"
    with run.stage.as_in_production():
        figure, rivals = run.race(work, run.burst(), *run.at_their_best(RIVALS, ONE_EVENT, 0.3))
    yield against_best(work, figure, rivals, must=15, aim=25)


def small_pool(run: Run) -> Iterator[Target]:
    rows = run.stage.size(3_000_000)
    (figure, old, empty), warnings = storage.small_pool(
        run.stage, (headcount_binary(), run.baseline), rows, run.burst_size // 2)
    work = f"A burst on {rows:,} rows in a buffer pool of 128 MiB"
    yield Target(work, figure, f"of version {BASELINE}'s rate ({old.rate:,.0f})",
                 100 * figure.rate / old.rate, "%", must=100)
    yield Target(work, figure, "of the rate on an empty table", 100 * figure.rate / empty.rate, "%",
                 aim=50)
    yield Target(work, None, "warnings from each daemon", warnings, "", must=1)


def feed(run: Run) -> Iterator[Target]:
    yield run.beside_plain_burst("A burst with the feed on", run.burst(features.feed_round).play,
                                 must=70, aim=90)


def consoles(run: Run) -> Iterator[Target]:
    yield run.beside_plain_burst("A burst with ten consoles open", run.burst(consoles_round).play,
                                 must=95, aim=None)


def lottery(run: Run) -> Iterator[Target]:
    yield run.beside_plain_burst("Entering a lottery", run.burst(features.lottery_round).play,
                                 must=70, aim=None)


def stadium(run: Run) -> Iterator[Target]:
    seats = run.stage.size(60_000)
    venue = features.Stadium(run.stage, seats, run.burst_size)
    work = f"{run.burst_size:,} requests for 1 to 6 seats together, of {seats:,}"
    yield run.beside_plain_burst(work, venue.round)
    yield Target(work, None, "of memory at its peak", venue.memory_mib, " MiB", must=64,
                 lower_is_better=True)


def migration(run: Run) -> Iterator[Target]:
    rows = run.stage.size(1_000_000)
    for version in 1, 2:
        yield Target(f"Migrating {rows:,} registrations from version {version}.0.0", None, "in all",
                     storage.migration_s(run.stage, version, rows), " s", must=60,
                     lower_is_better=True)


def sizes(run: Run) -> Iterator[Target]:
    for thing, size in storage.sizes(run.stage, run.burst_size).items():
        yield Target(f"One {thing}", None, "on average", size, " bytes")


ROWS: dict[str, Callable[[Run], Iterator[Target]]] = {
    row.__name__.replace("_", "-"): row
    for row in (burst, release, limits, sold_out, holds, codes, feed, consoles, lottery,
                stadium, spread, carts, hot_carts, held_carts, split_carts, batches, ordered_ids,
                overlap, callers, producers, production, lone, quiet, million, small_pool, waitlist,
                pool, migration, sizes)
}
