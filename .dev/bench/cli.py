"""Measures headcount beside other ways to do its job, and prints the report as Markdown."""

import argparse
import math
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Iterator, Mapping, Sequence

from harness.releases import binary_of, release_source

from . import chart, report
from .figures import Target
from .generator import Generator
from .races import BASELINE, Run, Sweeps, by_binary
from .rows import MAIN_ROWS, ROWS
from .rush import WrongResult
from .stage import Stage, start_servers
from .works import WORKS

ROOT = Path(__file__).resolve().parents[2]


def program(text: str) -> Path:
    if not (Path(text).is_file() and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not a program; ./dev bench builds it")
    return Path(text).absolute()


def build_named(text: str) -> str:
    """A program's path, or a commit of this repository, which is built the first time."""
    if Path(text).is_file() and os.access(text, os.X_OK):
        return os.path.abspath(text)
    found = subprocess.run(["git", "-C", ROOT, "rev-parse", "--verify", "--end-of-options",
                            f"{text}^{{commit}}"], capture_output=True, text=True)
    if found.returncode != 0:
        raise RuntimeError(f"{text} is neither a program nor a commit")
    commit = found.stdout[:12]
    return str(binary_of(commit, release_source(commit)))


def new_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--only", type=lambda text: text.split(","), metavar="NAME[,NAME]",
        help=f"the rows to run (default: {', '.join(MAIN_ROWS)})")
    add("--all", action="store_true",
        help=f"also run the rows {', '.join(name for name in ROWS if name not in MAIN_ROWS)}")
    add("--against", nargs="+", default=[], metavar="BUILD",
        help="measure only this build and those, in turns; each is a program or a commit")
    add("--rounds", type=int, metavar="N", help="rounds per figure (default: 3, or 5 --against)")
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
        help=f"version {BASELINE}'s program (default: built once from git, into .run)")
    add("--generator", type=program, metavar="FILE",
        default=os.environ.get("HEADCOUNT_BENCH_BINARY", str(ROOT / "build/headcount-bench")),
        help="default: $HEADCOUNT_BENCH_BINARY, or build/headcount-bench")
    return parser


def parse_arguments() -> argparse.Namespace:
    parser = new_parser()
    arguments = parser.parse_args()
    choices = [name for name in ROWS if name in WORKS or not arguments.against]
    arguments.only = arguments.only or [name for name in choices
                                        if arguments.all or name in MAIN_ROWS]
    for name in arguments.only:
        if name not in choices:
            parser.error(f"--only cannot be {name!r} here; choose from {', '.join(choices)}")
    if arguments.rounds is None:
        arguments.rounds = 1 if arguments.quick else 5 if arguments.against else 3
    if arguments.rounds < 1 or not 0 < arguments.scale < math.inf:
        parser.error("--rounds and --scale must be above 0")
    if arguments.chart and not arguments.chart.parent.is_dir():
        parser.error(f"--chart: there is no folder {arguments.chart.parent}")
    return arguments


@contextmanager
def one_row(run: Run, name: str) -> Iterator[None]:
    """Shows the progress, and drops the row's shops at its end."""
    print(f"{name} ...", end=" ", file=sys.stderr, flush=True)
    started_s = time.monotonic()
    with closing(run.shops):
        yield
    print(f"[{time.monotonic() - started_s:.0f} s]", file=sys.stderr)


def measure(run: Run, names: Sequence[str]) -> str:
    targets: list[Target] = []
    for name in names:
        with one_row(run, name):
            found = list(ROWS[name](run))
            print("; ".join(map(report.result_cell, found)), end=" ", file=sys.stderr)
            targets += found
    return report.markdown(run.stage, targets, run.races)


def compare(run: Run, names: Sequence[str], builds: Mapping[str, str]) -> str:
    for name in names:
        title, play = WORKS[name]
        with one_row(run, name):
            run.race(title, *(by_binary(label, binary, partial(play, run))
                              for label, binary in builds.items()), is_short=name == "lone")
    return f"{report.comparison_table(run.races)}\n\n{report.setting(run.stage)}"


def benchmark(arguments: argparse.Namespace) -> None:
    others = {name: build_named(name) for name in arguments.against}
    with start_servers(arguments.data_dir) as (database, redis):
        stage = Stage(database, redis, Generator(arguments.generator), arguments.rounds,
                      arguments.scale)
        sweeps = Sweeps(arguments.data_dir / "bench-sweeps.json", reuses=arguments.quick)
        run = Run(stage, not arguments.no_peers, sweeps, arguments.baseline)
        if others:
            print(compare(run, arguments.only, {"this one": str(arguments.headcount)} | others))
        else:
            print(measure(run, arguments.only))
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
