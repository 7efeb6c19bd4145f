"""One run of the benchmark: who races whom, and how their figures become targets."""

import json
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Callable, Optional, Sequence

from harness.releases import release_binary

from .figures import Contender, Entry, Figure, Target, Timing
from .peers import RIVALS, Peer
from .rush import Shape
from .shop import Shops
from .stage import Stage, running_binary

HEADCOUNT = "headcount"
BASELINE = "3.0.0"
ONE_EVENT = Shape()


class Sweeps:
    """The peers' best client counts. They are saved, so that a quick run can do without sweeps."""

    def __init__(self, file: Path, reuses: bool) -> None:
        self.file, self.reuses = file, reuses
        self.counts: dict[str, int] = json.loads(file.read_text()) if file.exists() else {}

    def best(self, peer: Peer, stage: Stage, shape: Shape) -> Contender:
        key = f"{peer.name}; {shape}; {stage.scale:g}; {' '.join(stage.database.options)}"
        if not (self.reuses and key in self.counts):
            sweeping = replace(stage, rounds=max(stage.rounds // 3, 1))
            self.counts[key] = peer.best_client_count(sweeping, shape)
            self.file.write_text(json.dumps(self.counts, indent=1))
        return peer.at(stage, shape, self.counts[key])


class Run:
    """Keeps every race for the report."""

    def __init__(self, stage: Stage, with_peers: bool, sweeps: Sweeps,
                 baseline: Optional[Path]) -> None:
        self.stage = stage
        self.sweeps = sweeps
        self._baseline = baseline
        self.with_peers = with_peers
        self.burst_size = stage.size(50_000)
        self.shops = Shops(stage)
        self.races: dict[str, list[Entry]] = {}

    @cached_property
    def baseline(self) -> str:
        return str(self._baseline or release_binary(BASELINE))

    def as_baseline(self, contender: Contender) -> Contender:
        """The same work, done by the last release."""
        return by_binary(f"{HEADCOUNT} {BASELINE}", self.baseline, contender.play)

    def if_wanted(self, peers: Sequence[Peer]) -> Sequence[Peer]:
        return peers if self.with_peers else ()

    def at_their_best(self, peers: Sequence[Peer], shape: Shape,
                      share: float = 1) -> list[Contender]:
        """With that `share` of their usual requests."""
        stage = replace(self.stage, scale=self.stage.scale * share)
        return [self.sweeps.best(peer, stage, shape) for peer in self.if_wanted(peers)]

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


def by_binary(name: str, binary: str, play: Callable[[], Timing]) -> Contender:
    def play_it() -> Timing:
        with running_binary(binary):
            return play()

    return Contender(name, play_it)


def fastest(entries: Sequence[Entry]) -> Entry:
    return max(entries, key=lambda entry: entry.figure.rate)


def against_best(work: str, figure: Figure, peers: Sequence[Entry], must: float,
                 aim: float) -> Target:
    rivals = [entry for entry in peers if entry.contender.rival]
    ratio = figure.rate / fastest(rivals).figure.rate if rivals else None
    return Target(work, figure, "the best SQL peer's rate", ratio, "×", must, aim)


def growth(work: str, measure: str, small: Figure, large: Figure, must: float) -> Target:
    return Target(work, large, f"{measure} ({small.p50_ms:.2f} ms)", large.p50_ms / small.p50_ms,
                  "×", must, lower_is_better=True)
