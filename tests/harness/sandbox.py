"""`headcount sandbox`, as a program that drives it sees it."""

import json
import subprocess
from typing import Any, Mapping, Optional, Self

import pymysql
import redis

from .daemon import environment, headcount_binary
from .producer import Producer
from .waiting import PATIENCE_S


class Sandbox:
    """Starts at once, and a `with` block waits until it is up. `options` are Popen's."""

    def __init__(self, env: Optional[Mapping[str, str]] = None, **options: Any) -> None:
        self.process = subprocess.Popen(
            [headcount_binary(), "sandbox", "--json"], env={**environment({}), **(env or {})},
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options)

    def _read_line(self) -> str:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        if not line:
            raise RuntimeError(f"the sandbox ended with status {self.process.wait()}")
        return line.strip()

    def wait_ready(self) -> None:
        ready = json.loads(self._read_line())
        self.redis_url: str = ready["redis_url"]
        self.config: str = ready["config"]
        self.database_socket: str = ready["database_socket"]
        self.producer = Producer(redis.Redis.from_url(self.redis_url, decode_responses=True),
                                 "headcount")

    def tell(self, line: str) -> str:
        """Returns its answer."""
        print(line, file=self.process.stdin, flush=True)
        return self._read_line()

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with pymysql.connect(unix_socket=self.database_socket, user="headcount",
                             database="headcount") as connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            return list(cursor.fetchall())

    def close(self) -> None:
        self.process.terminate()
        with self.process:
            self.process.wait(PATIENCE_S)

    def __enter__(self) -> Self:
        try:
            self.wait_ready()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
