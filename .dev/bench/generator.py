"""Runs the load generator, whose headers describe its scripts and results."""

import json
import re
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Iterable, Iterator, Sequence

from harness import Json, Site

from .figures import DAEMON, DATABASE, REDIS, Timing


@dataclass(frozen=True)
class Load:
    """The generator's arguments, and its script's lines as their fields."""

    site: Site
    arguments: Sequence[object]
    script: Iterable[Sequence[str]]


def burst(site: Site, requests: Iterable[Json]) -> Load:
    return _for_headcount(site, requests, "burst")


def producers(site: Site, requests: Iterable[Json], clients: int) -> Load:
    return _for_headcount(site, requests, "producers", "--clients", clients)


def _for_headcount(site: Site, requests: Iterable[Json], *mode: object) -> Load:
    key, encode = site.producer.key, json.JSONEncoder(separators=(",", ":")).encode
    return Load(site, [*mode, "--socket", site.redis.socket, "--queue", key("requests")],
                ((request.get("reply_to") or key(f"reply:{request['id']}"), encode(request))
                 for request in requests))


def commands(site: Site, script: Iterable[Sequence[str]], clients: int) -> Load:
    return Load(site, ["commands", "--clients", clients, "--socket", site.redis.socket], script)


def transactions(site: Site, script: Iterable[Sequence[str]], clients: int,
                 warm_up: str = "DO 0") -> Load:
    return Load(site, ["sql", "--clients", clients, "--warm-up", warm_up,
                       "--socket", site.database.socket, "--database", site.name,
                       "--user", site.owner, "--password", site.password], script)


def processes_of(site: Site) -> dict[str, int]:
    """The ids of those that are running, by the names that the report gives them."""
    processes = [(DATABASE, site.database.process), (REDIS, site.redis.process),
                 *((DAEMON, daemon.process) for daemon in site.daemons)]
    return {name: process.pid for name, process in processes if process and process.poll() is None}


def peak_memory_mib(pid: int) -> float:
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) / 1024


@dataclass(frozen=True)
class Result:
    """The replies are in the script's order. The times are on time.monotonic_ns()'s clock."""

    replies: list[str]
    started_ns: int
    stopped_ns: int
    latencies_ms: list[float]
    cpu_s: dict[str, float]
    memory_mib: float

    @property
    def timing(self) -> Timing:
        elapsed_s = (self.stopped_ns - self.started_ns) / 1e9
        return Timing(len(self.replies), elapsed_s, self.latencies_ms, self.cpu_s, self.memory_mib)


@dataclass(frozen=True)
class Running:
    process: "subprocess.Popen[bytes]"
    output: IO[str]
    metered: dict[str, int]

    @property
    def ended(self) -> bool:
        return self.process.poll() is not None

    def result(self) -> Result:
        if self.process.wait() != 0:
            raise RuntimeError("the load generator failed")
        self.output.seek(0)
        spent_ns = map(int, self.output.readline().split())
        cpu_s = {name: ns / 1e9 for name, ns in zip(self.metered, spent_ns, strict=True)}
        replies, watched = [], []
        for line in self.output:
            sent_ns, answered_ns, reply = line.rstrip("\n").split("\t")
            replies.append(reply)
            if len(replies) == 1:
                started_ns = int(sent_ns)
            if answered_ns != "0":
                watched.append((int(sent_ns), int(answered_ns)))
        return Result(replies, started_ns, max(answered for _, answered in watched),
                      [(answered - sent) / 1e6 for sent, answered in watched], cpu_s,
                      peak_memory_mib(self.metered[DAEMON]) if DAEMON in self.metered else 0)


@dataclass(frozen=True)
class Generator:
    program: Path

    @property
    def delays_library(self) -> Path:
        return self.program.with_name(f"{self.program.name}-delays.so")

    @contextmanager
    def start(self, load: Load) -> Iterator[Running]:
        """Its input and output are files, so that Python sleeps while the clock runs."""
        with tempfile.TemporaryFile("w+") as script, tempfile.TemporaryFile("w+") as output:
            script.writelines("\t".join(fields) + "\n" for fields in load.script)
            script.seek(0)
            metered = processes_of(load.site)
            command = [str(self.program), *map(str, load.arguments),
                       *(f"--meter={pid}" for pid in metered.values())]
            with subprocess.Popen(command, stdin=script, stdout=output) as process:
                try:
                    yield Running(process, output, metered)
                finally:
                    process.kill()

    def run(self, load: Load) -> Result:
        with self.start(load) as running:
            return running.result()
