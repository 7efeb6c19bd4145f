"""What a round measured, and how rounds become one figure."""

import math
from dataclasses import dataclass, field
from statistics import median
from typing import Callable, Mapping, Optional, Sequence

PROCESSES = DAEMON, DATABASE, REDIS = "Daemon", "MariaDB", "Redis"


@dataclass(frozen=True)
class Timing:
    requests: int
    elapsed_s: float
    latencies_ms: Sequence[float]
    cpu_s: Mapping[str, float] = field(default_factory=dict)  # By process.
    memory_mib: float = 0  # The daemon's peak, or 0 where none ran.

    @property
    def rate(self) -> float:
        return self.requests / self.elapsed_s

    def percentile_ms(self, percent: int) -> float:
        """By nearest rank."""
        return sorted(self.latencies_ms)[math.ceil(len(self.latencies_ms) * percent / 100) - 1]

    def then(self, later: "Timing") -> "Timing":
        """Both as one, without the pause between them."""
        return Timing(self.requests + later.requests, self.elapsed_s + later.elapsed_s,
                      [*self.latencies_ms, *later.latencies_ms],
                      {name: spent_s + later.cpu_s[name] for name, spent_s in self.cpu_s.items()},
                      max(self.memory_mib, later.memory_mib))


@dataclass(frozen=True)
class Figure:
    """Each is the median of its rounds, but the memory is their highest."""

    requests: int
    rate: float
    p50_ms: float
    p99_ms: float
    cpu_us: Mapping[str, float]  # For each request, by process.
    memory_mib: float
    round_rates: Sequence[float]

    @staticmethod
    def of(rounds: Sequence[Timing]) -> "Figure":
        return Figure(rounds[0].requests, median(timing.rate for timing in rounds),
                      median(timing.percentile_ms(50) for timing in rounds),
                      median(timing.percentile_ms(99) for timing in rounds),
                      {name: median(1e6 * timing.cpu_s[name] / timing.requests for timing in rounds)
                       for name in rounds[0].cpu_s},
                      max(timing.memory_mib for timing in rounds),
                      [timing.rate for timing in rounds])


@dataclass(frozen=True)
class Contender:
    name: str
    play: Callable[[], Timing]  # One round.
    clients: Optional[int] = None
    rival: bool = True  # False for one that does less than the whole job.


@dataclass(frozen=True)
class Entry:
    """One contender's figure for one kind of work."""

    contender: Contender
    figure: Figure


@dataclass(frozen=True)
class Target:
    """A value and its bounds. The value is None when the peers that it needs did not run."""

    work: str
    figure: Optional[Figure]
    measure: str
    value: Optional[float]
    unit: str
    must: Optional[float] = None
    aim: Optional[float] = None
    lower_is_better: bool = False

    def reaches(self, bound: Optional[float]) -> bool:
        if self.value is None or bound is None:
            return False
        return self.value <= bound if self.lower_is_better else self.value >= bound
