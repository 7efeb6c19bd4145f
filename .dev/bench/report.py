"""The report, as Markdown."""

import os
import platform
import re
import subprocess
from pathlib import Path
from statistics import median
from typing import Iterable, Mapping, Optional, Sequence

from harness import headcount_binary

from .figures import PROCESSES, Entry, Figure, Target
from .stage import Stage, file_system

NOTHING = "–"
FIGURE_HEADINGS = ("Requests/s", "p50 ms", "p99 ms")
COST_HEADINGS = (*(f"{name} µs" for name in PROCESSES), "Peak MiB")


def table(headings: Sequence[str], alignment: str, rows: Iterable[Sequence[str]]) -> str:
    """`alignment` has a < or a > for each column."""
    cells = [headings, *rows]
    widths = [max(len(cell) for cell in column) for column in zip(*cells)]
    rule = ["-" * (width - 1) + (":" if side == ">" else "-")
            for side, width in zip(alignment, widths)]
    cells.insert(1, rule)
    return "\n".join("| " + " | ".join(f"{cell:{side}{width}}" for cell, side, width
                                       in zip(row, alignment, widths, strict=True)) + " |"
                     for row in cells)


def number(value: float) -> str:
    """To three digits, or to a whole number if that has more."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def figure_cells(figure: Optional[Figure]) -> list[str]:
    if not figure:
        return [NOTHING] * len(FIGURE_HEADINGS)
    return [f"{figure.rate:,.0f}", number(figure.p50_ms), number(figure.p99_ms)]


def cost_cells(figure: Figure) -> list[str]:
    """Processor time for each request, and the daemon's memory."""
    costs = [*map(figure.cpu_us.get, PROCESSES), figure.memory_mib or None]
    return [NOTHING if cost is None else number(cost) for cost in costs]


def bound_cell(target: Target, bound: Optional[float]) -> str:
    if bound is None:
        return NOTHING
    return f"{'≤' if target.lower_is_better else '≥'} {bound:g}{target.unit}"


def verdict(target: Target) -> str:
    if target.value is None or (target.must is None and target.aim is None):
        return NOTHING
    if target.reaches(target.aim):
        return "yes, and the aim" if target.must else "yes"
    if target.must is None:
        return "not the aim"
    return "yes" if target.reaches(target.must) else "**no**"


def result_cell(target: Target) -> str:
    if target.value is None:
        return "needs the peers"
    return f"{number(target.value)}{target.unit} {target.measure}"


def targets_table(targets: Sequence[Target]) -> str:
    return table(("Work", *FIGURE_HEADINGS, "Result", "Must", "Aim", "Met"), "<>>><<<<", (
        (target.work, *figure_cells(target.figure), result_cell(target),
         bound_cell(target, target.must), bound_cell(target, target.aim), verdict(target))
        for target in targets))


def races_table(races: Mapping[str, Sequence[Entry]]) -> str:
    headings = "Work", "Contender", "Clients", "Requests", *FIGURE_HEADINGS, *COST_HEADINGS
    return table(headings, "<<>>>>>>>>>", (
        (work if entry is entries[0] else "", entry.contender.name,
         str(entry.contender.clients or NOTHING),
         f"{entry.figure.requests:,}", *figure_cells(entry.figure), *cost_cells(entry.figure))
        for work, entries in races.items() for entry in entries))


def ratio_cell(figure: Figure, first: Figure) -> str:
    """The median, lowest and highest of the ratios within a round, in which drift cancels out."""
    if figure is first:
        return NOTHING
    ratios = [rate / first_rate for rate, first_rate in zip(figure.round_rates, first.round_rates)]
    return f"{median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"


def comparison_table(races: Mapping[str, Sequence[Entry]]) -> str:
    headings = "Work", "Build", "Of the first's rate", *FIGURE_HEADINGS, *COST_HEADINGS
    return table(headings, "<<<>>>>>>>", (
        (work if entry is entries[0] else "", entry.contender.name,
         ratio_cell(entry.figure, entries[0].figure), *figure_cells(entry.figure),
         *cost_cells(entry.figure))
        for work, entries in races.items() for entry in entries))


def hardware(stage: Stage) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (f"{len(os.sched_getaffinity(0))} cores ({model[1] if model else platform.machine()}), "
            f"{memory_gib:.0f} GiB of memory, {file_system(stage.database.directory)}, "
            f"Linux {platform.release()}")


def database_settings(stage: Stage) -> str:
    [found] = stage.database.query(
        "SELECT VERSION() AS version, @@innodb_flush_log_at_trx_commit AS flush, "
        "@@innodb_buffer_pool_size >> 20 AS pool, @@innodb_log_file_size >> 20 AS log, "
        "IF(@@log_bin, 'on', 'off') AS binlog")
    return ("{version}, innodb_flush_log_at_trx_commit = {flush}, buffer pool {pool:,} MiB, "
            "redo log {log:,} MiB, binary log {binlog}").format(**found)


def setting(stage: Stage) -> str:
    version = subprocess.check_output([headcount_binary(), "--version"], text=True).splitlines()[0]
    with stage.redis.client() as redis:
        redis_version = redis.info("server")["redis_version"]
    scale = "" if stage.scale == 1 else f", at {stage.scale:g} times the full size"
    return (f"- Machine: {hardware(stage)}\n"
            f"- Database: {database_settings(stage)}\n"
            f"- Redis: {redis_version}, no persistence\n"
            f"- Daemon: {version}, default settings\n"
            f"- Rounds: {stage.rounds}{scale}")


def markdown(stage: Stage, targets: Sequence[Target], races: Mapping[str, Sequence[Entry]]) -> str:
    tables = [targets_table(targets), *([races_table(races)] if races else [])]
    return "\n\n".join([*tables, setting(stage)])
