"""The rows of the report: what each work is compared with, and its targets."""

from functools import partial
from typing import Callable, Iterator, Optional, Sequence

from harness import headcount_binary

from . import scaling, storage, throughput, works
from .batches import batches_round
from .carts import CART_RIVALS
from .consoles import consoles_round
from .figures import Contender, Entry, Figure, Target, Timing
from .orders import ORDER_RIVALS, SPLIT_ORDER_RIVALS
from .peers import PROCEDURES, RIVALS, Ceiling, RedisCounter, Textbook
from .races import BASELINE, HEADCOUNT, ONE_EVENT, Run, against_best, fastest, growth
from .works import BATCH, CROWD, WORKS

Row = Callable[[Run], Iterator[Target]]

# Two costs that should be the same may differ by this much, since both are noisy.
SAME_COST = 1.5
NO_WORSE = 1.1
MEMORY_MIB = 64
SLOW_INSERT_NS_PER_BYTE = 500


def ours(run: Run, name: str) -> Contender:
    return Contender(HEADCOUNT, partial(WORKS[name].play, run))


def against_peers(run: Run, name: str, peers: Sequence[Contender], must: float,
                  aim: float) -> Target:
    figure, entries = run.race(WORKS[name].title, ours(run, name), *peers)
    return against_best(WORKS[name].title, figure, entries, must, aim)


def race_baseline(run: Run, name: str, *peers: Contender) -> tuple[Target, Figure, list[Entry]]:
    """Gives the target against the baseline, and then what Run.race() gives."""
    title, contender = WORKS[name].title, ours(run, name)
    figure, (old, *entries) = run.race(title, contender, run.as_baseline(contender), *peers)
    return (Target(title, figure, f"version {BASELINE}'s rate", figure.rate / old.figure.rate, "×",
                   must=0.95, aim=1.2), figure, entries)


def beside_baseline(name: str, run: Run) -> Iterator[Target]:
    yield race_baseline(run, name)[0]


def beside(other: str, name: str, must: Optional[int], aim: Optional[int],
           run: Run) -> Iterator[Target]:
    figure, plain = run.stage.take_turns(ours(run, name).play, ours(run, other).play)
    yield Target(WORKS[name].title, figure, f"of the rate of `{other}`",
                 100 * figure.rate / plain.rate, "%", must, aim)


def peak_memory(work: str, memory_mib: float) -> Target:
    return Target(f"The daemon's memory {work}", None, "at its peak", memory_mib, " MiB",
                  MEMORY_MIB, lower_is_better=True)


def orders(run: Run) -> Iterator[Target]:
    yield against_peers(run, "orders", run.at_their_best(ORDER_RIVALS, works.cart_shape(run)),
                        must=1.6, aim=3)


def carts(run: Run) -> Iterator[Target]:
    yield against_peers(run, "carts", run.at_their_best(CART_RIVALS, works.cart_shape(run)),
                        must=2, aim=3)


def hot_carts(run: Run) -> Iterator[Target]:
    yield against_peers(run, "hot-carts", run.at_their_best(CART_RIVALS, works.hot_cart_shape(run)),
                        must=2, aim=3)


def split_orders(run: Run) -> Iterator[Target]:
    title = WORKS["split-orders"].title
    figure, (plain, *rivals) = run.race(
        title, ours(run, "split-orders"),
        Contender(f"{HEADCOUNT}, with plain orders", ours(run, "orders").play, rival=False),
        *run.at_their_best(SPLIT_ORDER_RIVALS, works.split_shape(run)))
    yield Target(title, figure, "of plain orders' rate", 100 * figure.rate / plain.figure.rate, "%",
                 must=50, aim=75)
    yield against_best(title, figure, rivals, must=1.2, aim=3)
    yield peak_memory("in a rush of split orders", figure.memory_mib)


def burst(run: Run) -> Iterator[Target]:
    others = run.at_their_best([Ceiling(), RedisCounter()], ONE_EVENT)
    target, figure, peers = race_baseline(run, "burst", *run.plain_rivals, *others)
    yield target
    yield against_best(target.work, figure, peers, must=6, aim=10)


def limits(run: Run) -> Iterator[Target]:
    target, figure, peers = race_baseline(run, "limits",
                                          *run.at_their_best(PROCEDURES, works.LIMITED))
    yield target
    yield against_best(target.work, figure, peers, must=4, aim=7)


def lone(run: Run) -> Iterator[Target]:
    """Few requests, so that the textbook transaction has little to count."""
    title, size, contender = WORKS["lone"].title, run.stage.size(scaling.PROBES), ours(run, "lone")
    figure, (_, *textbook) = run.race(title, contender, run.as_baseline(contender), *(
        peer.at(run.stage, ONE_EVENT, 1, size) for peer in run.if_wanted([Textbook()])),
        is_short=True)
    yield Target(title, figure, "the textbook transaction's p50",
                 figure.p50_ms / textbook[0].figure.p50_ms if textbook else None, "×",
                 must=1.3, aim=1, lower_is_better=True)


def backlog(run: Run) -> Iterator[Target]:
    size = run.stage.size(works.BACKLOG)
    with run.stage.running_site() as site:
        _, memory_mib = throughput.fill_event(run.stage, site, size)
    yield peak_memory(f"with a backlog of {size:,}", memory_mib)


def spread(run: Run) -> Iterator[Target]:
    yield against_peers(run, "spread", run.at_their_best(PROCEDURES, works.spread_shape(run)),
                        must=3, aim=5)


def callers(run: Run) -> Iterator[Target]:
    """A client puts the calls that wait together in one batch, and their answers come together."""
    yield against_peers(run, "callers", run.plain_rivals, must=6, aim=10)


def producers(run: Run) -> Iterator[Target]:
    """The rate is held against the best peer at its best, the p99 against that peer crowded."""
    title, count = WORKS["producers"].title, len(run.plain_rivals)
    figure, peers = run.race(title, ours(run, "producers"), *run.plain_rivals, *(
        peer.at(run.stage, ONE_EVENT, CROWD) for peer in run.if_wanted(RIVALS)))
    at_best, crowded = peers[:count], peers[count:]
    yield against_best(title, figure, at_best, must=3, aim=5)
    best = crowded[at_best.index(fastest(at_best))] if crowded else None
    yield Target(title, figure, f"that peer's p99 at {CROWD} clients",
                 figure.p99_ms / best.figure.p99_ms if best else None, "×", must=1,
                 lower_is_better=True)


def production(run: Run) -> Iterator[Target]:
    title = "The plain burst with a binary log, 1 ms syncs and 0.5 ms to the database"
    with run.stage.as_in_production():
        figure, rivals = run.race(title, ours(run, "burst"),
                                  *run.at_their_best(RIVALS, ONE_EVENT, 0.3))
    yield against_best(title, figure, rivals, must=15, aim=25)


def quiet(run: Run) -> Iterator[Target]:
    size = max(run.burst_size, 10 * CROWD)
    contender = Contender(HEADCOUNT,
                          lambda: throughput.quiet_round(run.stage, ONE_EVENT.draw(size), CROWD))
    figure, old = run.stage.take_turns(contender.play, run.as_baseline(contender).play)
    yield Target(f"A quiet event, while {CROWD} producers rush another", figure,
                 f"version {BASELINE}'s p99 ({old.p99_ms:.1f} ms)", figure.p99_ms / old.p99_ms, "×",
                 NO_WORSE, lower_is_better=True)


def consoles(run: Run) -> Iterator[Target]:
    figure, plain = run.stage.take_turns(partial(works.bursting(consoles_round), run),
                                         ours(run, "burst").play)
    yield Target("A burst with ten consoles open", figure, "of the rate of `burst`",
                 100 * figure.rate / plain.rate, "%", must=95)


def stadium(run: Run) -> Iterator[Target]:
    [target] = beside("burst", "stadium", 50, 80, run)
    assert target.figure
    yield target
    yield peak_memory("in that hall", target.figure.memory_mib)


def overlap(run: Run) -> Iterator[Target]:
    """Inserts that wait, in place of working, leave cores free as a larger server does."""
    def with_open(count: int) -> Callable[[], Timing]:
        return lambda: batches_round(run.stage, ONE_EVENT.draw(run.burst_size), BATCH,
                                     database_overlap=count)

    counts = 1, 2, 4
    with run.stage.with_slow_statements(SLOW_INSERT_NS_PER_BYTE):
        figures = run.stage.take_turns(*map(with_open, counts))
    for count, figure in zip(counts, figures):
        yield Target(f"Simulated slow inserts, with `database.overlap` = {count}", figure,
                     "the rate without overlap", figure.rate / figures[0].rate, "×")


def million(run: Run) -> Iterator[Target]:
    size = run.stage.size(works.BACKLOG)
    figure, small = throughput.large_event(run.stage, size, run.burst_size)
    yield Target(f"An event that already has {size:,} registrations", figure,
                 f"of the rate at {run.burst_size:,}", 100 * figure.rate / small.rate, "%",
                 must=70, aim=90)


def small_pool(run: Run) -> Iterator[Target]:
    rows = run.stage.size(3_000_000)
    (ordered, at_random, old, empty), warnings = storage.small_pool(
        run.stage, (headcount_binary(), run.baseline), rows, run.burst_size)
    work = f"A burst on {rows:,} rows in a buffer pool of 128 MiB"
    yield Target(f"{work}, with ordered ids", ordered,
                 f"version {BASELINE}'s rate ({old.rate:,.0f})", ordered.rate / old.rate, "×",
                 must=0.95)
    for ids, figure in ("ordered", ordered), ("random", at_random):
        yield Target(f"{work}, with {ids} ids", figure, "of the rate on an empty table",
                     100 * figure.rate / empty.rate, "%", aim=50)
    yield Target(work, None, "warnings from each daemon", warnings, "", must=1)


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


def migration(run: Run) -> Iterator[Target]:
    rows = run.stage.size(1_000_000)
    for version in 1, 2, 3:
        yield Target(f"Migrating {rows:,} registrations from version {version}.0.0", None, "in all",
                     storage.migration_s(run.stage, version, rows), " s", must=60,
                     lower_is_better=True)


def sizes(run: Run) -> Iterator[Target]:
    for thing, size in storage.sizes(run.stage, run.burst_size).items():
        yield Target(f"One {thing}", None, "on average", size, " bytes")


def by_name(*rows: Row) -> dict[str, Row]:
    return {row.__name__.replace("_", "-"): row for row in rows}


# What a run measures unless it is told otherwise. Together they take about six minutes.
MAIN_ROWS: dict[str, Row] = {
    **by_name(orders, carts, split_orders, burst, limits),
    "mixed": partial(beside_baseline, "mixed"),
    "batches": partial(beside_baseline, "batches"),
    **by_name(lone, backlog),
}
ROWS: dict[str, Row] = {
    **MAIN_ROWS,
    **by_name(hot_carts, spread, callers, producers, production, quiet),
    "sold-out": partial(beside, "burst", "sold-out", 50, 80),
    "holds": partial(beside, "burst", "holds", 50, 80),
    "codes": partial(beside, "burst", "codes", 50, 80),
    "feed": partial(beside, "burst", "feed", 70, 90),
    "lottery": partial(beside, "burst", "lottery", 70, None),
    "ordered-ids": partial(beside, "batches", "ordered-ids", None, None),
    **by_name(consoles, stadium, overlap, million, small_pool, waitlist, pool, migration, sizes),
}
