"""The rows of the report: what each measures, what it is compared with, and its targets."""

from functools import cached_property
from typing import Callable, Iterator, Sequence

from . import scaling, throughput
from .figures import Entry, Figure, Target, Timing
from .peers import RIVALS, Ceiling, Peer, RedisCounter, SerialCeiling, Textbook
from .rush import Rush, Shape
from .stage import Stage

HEADCOUNT = "headcount"
CROWD = 512
ONE_EVENT = Shape()
# Two costs that should be the same may differ by this much, since both are noisy.
SAME_COST = 1.5


class Run:
    """Measures what several rows share only once, and keeps every race for the report."""

    def __init__(self, stage: Stage, with_peers: bool) -> None:
        self.stage = stage
        self.with_peers = with_peers
        self.burst_size = stage.size(100_000)
        self.races: dict[str, list[Entry]] = {}

    def rounds(self, play: Callable[[Stage, Rush], Timing], shape: Shape = ONE_EVENT) -> Figure:
        return self.stage.repeat(lambda: play(self.stage, shape.draw(self.burst_size)))

    def crowd_rounds(self, play: Callable[[Stage, Rush, int], Timing], clients: int,
                     size: int) -> Figure:
        return self.stage.repeat(lambda: play(self.stage, ONE_EVENT.draw(size), clients))

    def if_wanted(self, peers: Sequence[Peer]) -> Sequence[Peer]:
        return peers if self.with_peers else ()

    def at_their_best(self, peers: Sequence[Peer], shape: Shape) -> list[Entry]:
        return [peer.at_its_best(self.stage, shape) for peer in self.if_wanted(peers)]

    @cached_property
    def plain_burst(self) -> Figure:
        return self.rounds(throughput.burst_round)

    @cached_property
    def plain_rivals(self) -> list[Entry]:
        return self.at_their_best(RIVALS, ONE_EVENT)

    def share_of_plain_burst(self, work: str, figure: Figure, must: int, aim: int) -> Target:
        return Target(work, figure, "of the plain burst's rate",
                      100 * figure.rate / self.plain_burst.rate, "%", must, aim)


def fastest(entries: Sequence[Entry]) -> Entry:
    return max(entries, key=lambda entry: entry.figure.rate)


def against_best(work: str, figure: Figure, rivals: Sequence[Entry], must: int, aim: int) -> Target:
    ratio = figure.rate / fastest(rivals).figure.rate if rivals else None
    return Target(work, figure, "the best SQL peer's rate", ratio, "×", must, aim)


def growth(work: str, measure: str, small: Figure, large: Figure, must: float) -> Target:
    return Target(work, large, f"{measure} ({small.p50_ms:.2f} ms)", large.p50_ms / small.p50_ms,
                  "×", must, lower_is_better=True)


def burst(run: Run) -> Iterator[Target]:
    work, figure = f"A burst of {run.burst_size:,} on one event", run.plain_burst
    ceilings = run.at_their_best([Ceiling(), SerialCeiling()], ONE_EVENT)
    run.races[work] = [Entry(HEADCOUNT, figure), *run.plain_rivals, *ceilings,
                       *run.at_their_best([RedisCounter()], ONE_EVENT)]
    yield against_best(work, figure, run.plain_rivals, must=6, aim=10)
    share = 100 * figure.rate / fastest(ceilings).figure.rate if ceilings else None
    yield Target(work, figure, "of the ceiling", share, "%", aim=90)


def burst_race(run: Run, work: str, shape: Shape, must: int, aim: int) -> Target:
    figure, rivals = run.rounds(throughput.burst_round, shape), run.at_their_best(RIVALS, shape)
    run.races[work] = [Entry(HEADCOUNT, figure), *rivals]
    return against_best(work, figure, rivals, must, aim)


def limits(run: Run) -> Iterator[Target]:
    yield burst_race(run, "A burst with max_per_user and two options", Shape(limited=True), 4, 7)


def sold_out(run: Run) -> Iterator[Target]:
    figure = run.stage.repeat(lambda: throughput.sold_out_round(run.stage, run.burst_size))
    yield run.share_of_plain_burst("A sold-out event refusing", figure, must=50, aim=80)


def holds(run: Run) -> Iterator[Target]:
    figure = run.rounds(throughput.holds_round)
    yield run.share_of_plain_burst("Holds, then confirms", figure, must=50, aim=80)


def codes(run: Run) -> Iterator[Target]:
    figure = run.rounds(throughput.codes_round)
    yield run.share_of_plain_burst("Handing out codes", figure, must=50, aim=80)


def spread(run: Run) -> Iterator[Target]:
    events = run.stage.size(1_000)
    yield burst_race(run, f"A burst over {events:,} events", Shape(events), 3, 5)


def producers(run: Run) -> Iterator[Target]:
    """The rate is held against the best peer at its best, the p99 against that peer crowded."""
    work = f"{CROWD} producers that each wait for their reply"
    figure = run.crowd_rounds(throughput.producers_round, CROWD, run.burst_size // 2)
    crowded = {peer.name: peer.at(run.stage, ONE_EVENT, CROWD, run.stage.size(peer.requests))
               for peer in run.if_wanted(RIVALS)}
    run.races[work] = [Entry(HEADCOUNT, figure, CROWD), *crowded.values()]
    yield against_best(work, figure, run.plain_rivals, must=3, aim=5)
    best = crowded[fastest(run.plain_rivals).contender] if crowded else None
    yield Target(work, figure, f"that peer's p99 at {CROWD} clients",
                 figure.p99_ms / best.figure.p99_ms if best else None, "×", must=1,
                 lower_is_better=True)


def lone(run: Run) -> Iterator[Target]:
    """Few requests, so that the textbook transaction has little to count."""
    work, size = "One lone request", run.stage.size(scaling.PROBES)
    figure = run.crowd_rounds(throughput.producers_round, 1, size)
    textbook = [peer.at(run.stage, ONE_EVENT, 1, size) for peer in run.if_wanted([Textbook()])]
    run.races[work] = [Entry(HEADCOUNT, figure, 1), *textbook]
    yield Target(work, figure, "a lone textbook transaction's p50",
                 figure.p50_ms / textbook[0].figure.p50_ms if textbook else None, "×",
                 must=2, aim=1, lower_is_better=True)


def quiet(run: Run) -> Iterator[Target]:
    figure = run.crowd_rounds(throughput.quiet_round, CROWD, max(run.burst_size, 10 * CROWD))
    yield Target(f"A quiet event, while {CROWD} producers rush another", figure, "at p99",
                 figure.p99_ms, " ms", must=50, aim=10, lower_is_better=True)


def million(run: Run) -> Iterator[Target]:
    backlog = run.stage.size(1_000_000)
    figure, memory_mib = throughput.large_event(run.stage, backlog, run.burst_size)
    yield run.share_of_plain_burst(f"An event that already has {backlog:,} registrations", figure,
                                   must=70, aim=90)
    yield Target(f"The daemon's memory, with a backlog of {backlog:,}", None, "at its peak",
                 memory_mib, " MiB", must=64, aim=24, lower_is_better=True)


def waitlist(run: Run) -> Iterator[Target]:
    short, long = run.stage.size(1_000), run.stage.size(100_000)
    for full_option, waiting in (False, "waiting"), (True, "waiting for a full option"):
        costs = [scaling.waitlist_costs(run.stage, size, full_option) for size in (short, long)]
        for action, small, large in zip(("Joining", "A cancel that promotes"), *costs):
            yield growth(f"{action}, with {long:,} {waiting}", f"the p50 with {short:,}",
                         small, large, must=2)


def pool(run: Run) -> Iterator[Target]:
    small = run.stage.repeat(lambda: scaling.import_round(run.stage, run.burst_size))
    large, fresh, used_up = scaling.pool_costs(run.stage, run.stage.size(1_000_000))
    yield Target(f"Importing {small.requests:,} codes", None, "in all",
                 small.requests / small.rate, " s")
    yield Target(f"Importing {large.requests:,} codes", None,
                 f"the time per code of {small.requests:,} "
                 f"({large.requests / large.rate:.1f} s in all)",
                 small.rate / large.rate, "×", SAME_COST, lower_is_better=True)
    yield growth(f"The next code in a nearly used-up pool of {large.requests:,}",
                 "the p50 in the fresh pool", fresh, used_up, SAME_COST)


ROWS: dict[str, Callable[[Run], Iterator[Target]]] = {
    row.__name__.replace("_", "-"): row
    for row in (burst, limits, sold_out, holds, codes, spread, producers, lone, quiet, million,
                waitlist, pool)
}
