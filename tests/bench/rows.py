"""The rows of the report: what each measures, what it is compared with, and its targets."""

from functools import cached_property
from typing import Callable, Iterator, Sequence

from . import scaling, throughput
from .figures import Contender, Entry, Figure, Target, Timing
from .peers import RIVALS, Ceiling, Peer, RedisCounter, SerialCeiling, Textbook
from .rush import Rush, Shape
from .stage import Stage

HEADCOUNT = "headcount"
CROWD = 512
ONE_EVENT = Shape()
# Two costs that should be the same may differ by this much, since both are noisy.
SAME_COST = 1.5


class Run:
    """Keeps every race for the report."""

    def __init__(self, stage: Stage, with_peers: bool) -> None:
        self.stage = stage
        self.with_peers = with_peers
        self.burst_size = stage.size(100_000)
        self.races: dict[str, list[Entry]] = {}

    def burst(self, play: Callable[[Stage, Rush], Timing] = throughput.burst_round,
              shape: Shape = ONE_EVENT) -> Contender:
        return Contender(HEADCOUNT, lambda: play(self.stage, shape.draw(self.burst_size)))

    def crowd(self, play: Callable[[Stage, Rush, int], Timing], clients: int,
              size: int) -> Contender:
        return Contender(HEADCOUNT, lambda: play(self.stage, ONE_EVENT.draw(size), clients),
                         clients)

    def if_wanted(self, peers: Sequence[Peer]) -> Sequence[Peer]:
        return peers if self.with_peers else ()

    def at_their_best(self, peers: Sequence[Peer], shape: Shape) -> list[Contender]:
        return [peer.at_its_best(self.stage, shape) for peer in self.if_wanted(peers)]

    @cached_property
    def plain_rivals(self) -> list[Contender]:
        return self.at_their_best(RIVALS, ONE_EVENT)

    def race(self, work: str, ours: Contender, *peers: Contender,
             is_short: bool = False) -> tuple[Figure, list[Entry]]:
        """Returns headcount's figure, and the peers' entries."""
        contenders = ours, *peers
        stage = self.stage.with_short_rounds() if is_short else self.stage
        figures = stage.take_turns(*(contender.play for contender in contenders))
        self.races[work] = list(map(Entry, contenders, figures))
        return figures[0], self.races[work][1:]

    def beside_plain_burst(self, work: str, play: Callable[[], Timing]) -> Target:
        figure, plain = self.stage.take_turns(play, self.burst().play)
        return Target(work, figure, "of the plain burst's rate", 100 * figure.rate / plain.rate,
                      "%", must=50, aim=80)


def fastest(entries: Sequence[Entry]) -> Entry:
    return max(entries, key=lambda entry: entry.figure.rate)


def against_best(work: str, figure: Figure, rivals: Sequence[Entry], must: int, aim: int) -> Target:
    ratio = figure.rate / fastest(rivals).figure.rate if rivals else None
    return Target(work, figure, "the best SQL peer's rate", ratio, "×", must, aim)


def growth(work: str, measure: str, small: Figure, large: Figure, must: float) -> Target:
    return Target(work, large, f"{measure} ({small.p50_ms:.2f} ms)", large.p50_ms / small.p50_ms,
                  "×", must, lower_is_better=True)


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
    yield burst_race(run, "A burst with max_per_user and two options", Shape(limited=True), 4, 7)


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
    figure, textbook = run.race(work, run.crowd(throughput.producers_round, 1, size), *(
        peer.at(run.stage, ONE_EVENT, 1, size) for peer in run.if_wanted([Textbook()])),
        is_short=True)
    yield Target(work, figure, "a lone textbook transaction's p50",
                 figure.p50_ms / textbook[0].figure.p50_ms if textbook else None, "×",
                 must=2, aim=1, lower_is_better=True)


def quiet(run: Run) -> Iterator[Target]:
    size = max(run.burst_size, 10 * CROWD)
    figure = run.stage.repeat(run.crowd(throughput.quiet_round, CROWD, size).play)
    yield Target(f"A quiet event, while {CROWD} producers rush another", figure, "at p99",
                 figure.p99_ms, " ms", must=50, aim=10, lower_is_better=True)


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


ROWS: dict[str, Callable[[Run], Iterator[Target]]] = {
    row.__name__.replace("_", "-"): row
    for row in (burst, limits, sold_out, holds, codes, spread, producers, lone, quiet, million,
                waitlist, pool)
}
