"""The servers that every contender shares, and the settings of one run."""

import os
import subprocess
import tempfile
import time
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, Iterator

from harness import Database, RedisServer, Site

from .figures import Figure, Timing
from .generator import Generator

PREFIX = "headcount"
DATABASE_OPTIONS = [
    "--innodb-flush-log-at-trx-commit=1",
    "--innodb-buffer-pool-size=2G",
    "--innodb-log-file-size=1G",
]


@dataclass(frozen=True)
class Stage:
    database: Database
    redis: RedisServer
    generator: Generator
    rounds: int
    scale: float

    def size(self, full_size: int, at_least: int = 20) -> int:
        return max(round(full_size * self.scale), at_least)

    def with_short_rounds(self) -> "Stage":
        """More of them, since one hiccup of the machine can span several."""
        return replace(self, rounds=3 * self.rounds)

    def repeat(self, one_round: Callable[[], Timing]) -> Figure:
        return self.take_turns(one_round)[0]

    def take_turns(self, *players: Callable[[], Timing]) -> list[Figure]:
        """Round by round, so that a machine whose speed drifts favours none of them."""
        rounds = [[play() for play in players] for _ in range(self.rounds)]
        return [Figure.of(timings) for timings in zip(*rounds)]

    @contextmanager
    def empty_site(self) -> Iterator[Site]:
        """A new database and an empty Redis, so that no round inherits another's rows."""
        with self.redis.client() as client:
            client.flushall()
        with Site(self.database, self.redis, PREFIX) as site:
            yield site

    @contextmanager
    def running_site(self, **settings: object) -> Iterator[Site]:
        """The same, with the schema and a daemon that has no other settings than these."""
        with self.empty_site() as site:
            site.migrate()
            site.start(True, None, **settings)
            yield site

    @contextmanager
    def two_running_sites(self) -> Iterator[tuple[Site, Site]]:
        """Each with its own database and daemon, so that they can take turns."""
        with self.running_site() as first, Site(self.database, self.redis, "neighbour") as second:
            second.migrate()
            second.start()
            yield first, second

    @contextmanager
    def restarted_with(self, *options: str, **delays_ns: int) -> Iterator[None]:
        """The database has these options too until the block ends, and these of delays.c."""
        usual = self.database.options
        self.database.options = [*usual, *options]
        try:
            with ExitStack() as variables:
                if delays_ns:
                    variables.enter_context(
                        variable("LD_PRELOAD", str(self.generator.delays_library)))
                for name, delay_ns in delays_ns.items():
                    variables.enter_context(variable(f"BENCH_{name.upper()}", str(delay_ns)))
                self.database.restart()
            yield
        finally:
            self.database.options = usual
            self.database.restart()

    def require_delay(self, statement: str, least_ns: int) -> None:
        with self.database.connect() as connection, connection.cursor() as cursor:
            for _ in range(20):
                started_ns = time.monotonic_ns()
                cursor.execute(statement)
                if time.monotonic_ns() - started_ns < least_ns:
                    raise RuntimeError(f"{self.generator.delays_library} delays nothing")

    @contextmanager
    def as_in_production(self) -> Iterator[None]:
        """With a binary log, 1 ms for each sync, and 0.5 ms for each round trip."""
        with self.restarted_with("--log-bin=binlog", "--sync-binlog=1", "--server-id=1",
                                 sync_ns=1_000_000, round_trip_ns=500_000):
            self.require_delay("DO 0", 500_000)
            yield

    @contextmanager
    def with_slow_statements(self, byte_ns: int) -> Iterator[None]:
        """A statement waits in proportion to its bytes, and so to the rows that it writes."""
        with self.restarted_with(byte_ns=byte_ns):
            self.require_delay(f"DO '{'x' * 10_000}'", 10_000 * byte_ns)
            yield


@contextmanager
def variable(name: str, value: str) -> Iterator[None]:
    """Sets one in the environment of the programs that the block starts."""
    usual = os.environ.get(name, "")
    os.environ[name] = value
    try:
        yield
    finally:
        os.environ[name] = usual


def running_binary(path: str) -> AbstractContextManager[None]:
    return variable("HEADCOUNT_BINARY", path)


def file_system(path: Path) -> str:
    command = ["findmnt", "--noheadings", "--output=FSTYPE", "--target", str(path)]
    return subprocess.check_output(command, text=True).split()[-1]


def age_redo_log(database: Database) -> None:
    """Writes the redo log over itself, as a server that has been up for a while has done.

    Until a block has been written once, syncing it also syncs the file system's journal, and
    whoever ran first would pay more for each commit.
    """
    database.stop()
    with (database.data_directory / "ib_logfile0").open("r+b", buffering=0) as log:
        offset = 0
        while block := os.pread(log.fileno(), 1 << 24, offset):
            offset += os.pwrite(log.fileno(), block, offset)
        os.fsync(log.fileno())
    database.start()


@contextmanager
def start_servers(parent: Path) -> Iterator[tuple[Database, RedisServer]]:
    """The database lives in a temporary folder under `parent`."""
    parent.mkdir(parents=True, exist_ok=True)
    if file_system(parent) in ("tmpfs", "ramfs"):
        raise RuntimeError(f"{parent} is in memory, where no commit is durable: use --data-dir")
    with (tempfile.TemporaryDirectory(prefix="bench-", dir=parent) as directory,
          Database(DATABASE_OPTIONS, Path(directory)) as database, RedisServer() as redis):
        age_redo_log(database)
        yield database, redis
