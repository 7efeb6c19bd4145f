"""Measures headcount beside other ways to do its job, and prints the report as Markdown."""

import argparse
import math
import os
import signal
import sys
import time
from pathlib import Path

from . import chart, report
from .figures import Target
from .generator import Generator
from .races import Run, Sweeps
from .rows import ROWS
from .rush import WrongResult
from .stage import Stage, start_servers

ROOT = Path(__file__).resolve().parents[2]


def row_names(text: str) -> list[str]:
    names = text.split(",")
    for name in names:
        if name not in ROWS:
            raise argparse.ArgumentTypeError(f"no row {name!r}; choose from {', '.join(ROWS)}")
    return names


def program(text: str) -> Path:
    if not (Path(text).is_file() and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not a program; ./dev bench builds it")
    return Path(text).absolute()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--only", type=row_names, default=list(ROWS), metavar="NAME[,NAME]",
        help=f"the rows to run, of: {', '.join(ROWS)}")
    add("--rounds", type=int, metavar="N", help="rounds per figure (default: 5)")
    add("--quick", action="store_true",
        help="one round, and each peer at the client count that its last sweep found")
    add("--no-peers", action="store_true", help="measure headcount alone")
    add("--scale", type=float, default=1.0, help="multiply every size, for a trial run")
    add("--chart", type=Path, metavar="FILE", help="draw the rates as SVG")
    add("--data-dir", type=Path, default=ROOT / ".run", metavar="DIR",
        help="a folder on the disk to measure (default: .run)")
    add("--headcount", type=program, metavar="FILE",
        default=os.environ.get("HEADCOUNT_BINARY", str(ROOT / "build/headcount")),
        help="default: $HEADCOUNT_BINARY, or build/headcount")
    add("--baseline", type=program, metavar="FILE",
        help="the build to compare with (default: version 2.0.0, built once from git into .run)")
    add("--generator", type=program, metavar="FILE",
        default=os.environ.get("HEADCOUNT_BENCH_BINARY", str(ROOT / "build/headcount-bench")),
        help="default: $HEADCOUNT_BENCH_BINARY, or build/headcount-bench")
    arguments = parser.parse_args()
    if arguments.rounds is None:
        arguments.rounds = 1 if arguments.quick else 5
    if arguments.rounds < 1 or not 0 < arguments.scale < math.inf:
        parser.error("--rounds and --scale must be above 0")
    if arguments.chart and not arguments.chart.parent.is_dir():
        parser.error(f"--chart: there is no folder {arguments.chart.parent}")
    return arguments


def measure(run: Run, name: str) -> list[Target]:
    print(f"{name} ...", end=" ", file=sys.stderr, flush=True)
    started_s = time.monotonic()
    targets = list(ROWS[name](run))
    results = "; ".join(map(report.result_cell, targets))
    print(f"{results} [{time.monotonic() - started_s:.0f} s]", file=sys.stderr)
    return targets


def benchmark(arguments: argparse.Namespace) -> None:
    with start_servers(arguments.data_dir) as (database, redis):
        stage = Stage(database, redis, Generator(arguments.generator), arguments.rounds,
                      arguments.scale)
        sweeps = Sweeps(arguments.data_dir / "bench-sweeps.json", reuses=arguments.quick)
        run = Run(stage, not arguments.no_peers, sweeps, arguments.baseline)
        targets = [target for name in arguments.only for target in measure(run, name)]
        print(report.markdown(stage, targets, run.races))
    if arguments.chart:
        if not run.races:
            raise RuntimeError("no chart: none of these rows compares headcount with a peer")
        arguments.chart.write_text(chart.svg(run.races))


def main() -> int:
    """A missed target is only reported. A wrong result is a failure."""
    arguments = parse_arguments()
    os.environ["HEADCOUNT_BINARY"] = str(arguments.headcount)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    try:
        benchmark(arguments)
    except (WrongResult, RuntimeError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
