"""One installation of headcount on running servers: a schema, its accounts and a queue."""

import subprocess
from contextlib import ExitStack, contextmanager
from typing import Any, Iterable, Iterator, Mapping, Optional, Self

from .daemon import Daemon, headcount_binary, run_headcount
from .database import Database
from .dump import dump
from .producer import Json, Producer, unique
from .redis_server import RedisServer


class Site:
    """A `with` block makes an empty database; its end closes the daemons and drops it.

    `settings` name an account that may only read and write rows. Only `migrate` uses another,
    which owns the schema. Keyword arguments named like settings (redis_prefix="x") override them.
    """

    def __init__(self, database: Database, redis: RedisServer, prefix: Optional[str] = None,
                 name: Optional[str] = None) -> None:
        self.database = database
        self.redis = redis
        self.name = name or unique("site")
        self.prefix = prefix or self.name
        self.user = f"{self.name}_run"
        self.owner = f"{self.name}_owner"
        self.password = unique("secret")
        self.settings: dict[str, object] = {
            "redis_socket": redis.socket, "redis_prefix": self.prefix,
            "database_socket": database.socket, "database_name": self.name,
            "database_user": self.user, "database_password": self.password,
        }
        self.producer = self.producer_for(self.prefix)
        self.daemons: list[Daemon] = []

    def create(self) -> None:
        with self.database.connect() as connection, connection.cursor() as cursor:
            cursor.execute(f"CREATE DATABASE `{self.name}`")
            for user, rights in (self.user, "SELECT, INSERT, UPDATE, DELETE"), (self.owner, "ALL"):
                cursor.execute("CREATE USER %s IDENTIFIED BY %s", (user, self.password))
                cursor.execute(f"GRANT {rights} ON `{self.name}`.* TO %s", (user,))

    def migrate(self) -> None:
        """A server's later empty databases get a copy of the first, in a third of the time."""
        scripts, binary = self.database.schema_scripts, headcount_binary()
        may_copy = self.database.is_mariadb and not self.query("SHOW TABLES")
        if may_copy and binary in scripts:
            self.execute_as_owner(scripts[binary])
            return
        done = self.run("migrate", database_user=self.owner)
        assert done.returncode == 0, done.stderr
        if may_copy:
            with self.database.connect(self.name) as connection:
                scripts[binary] = list(dump(connection))

    def execute_as_owner(self, script: Iterable[str]) -> None:
        with self.database.connect(self.name, user=self.owner, password=self.password) as owner:
            for statement in script:
                owner.cursor().execute(statement)

    def run(self, *arguments: object, input: Optional[str] = None,
            **settings: object) -> "subprocess.CompletedProcess[str]":
        return run_headcount(*arguments, settings=self.settings | settings, input=input or "")

    def check(self) -> None:
        """Asserts that `headcount check` finds no difference."""
        done = self.run("check")
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self, wait: bool = True, env: Optional[Mapping[str, str]] = None,
              **settings: object) -> Daemon:
        """Starts a daemon and, with `wait`, returns once it is the active one."""
        daemon = Daemon(self.settings | settings, env=env)
        self.daemons.append(daemon)
        if wait:
            daemon.wait_active()
        return daemon

    def producer_for(self, prefix: str) -> Producer:
        return Producer(self.redis.client(), prefix)

    def second_queue(self, **settings: object) -> Producer:
        """Starts a daemon on another queue and the same database, and returns its producer."""
        prefix = unique("queue")
        self.start(True, None, redis_prefix=prefix, **settings)
        return self.producer_for(prefix)

    def query(self, sql: str, *values: object) -> list[Json]:
        return self.database.query(sql, *values, name=self.name)

    def value(self, sql: str, *values: object) -> Any:
        [row] = self.query(sql, *values)
        [value] = row.values()
        return value

    def roster(self, event: str) -> dict[str, Json]:
        rows = self.query("SELECT * FROM headcount_roster WHERE event = %s", event)
        return {row["registration"]: row for row in rows}

    @contextmanager
    def locked(self, event: str) -> Iterator[Any]:
        """Holds an event's lock from outside. Gives the cursor, and commits at the end."""
        with self.database.connect(self.name, autocommit=False) as connection:
            cursor = connection.cursor()
            cursor.execute("SELECT 1 FROM headcount_events WHERE name = %s FOR UPDATE", (event,))
            assert cursor.fetchone(), f"no event {event}"
            yield cursor
            connection.commit()

    @contextmanager
    def locked_table(self, table: str) -> Iterator[None]:
        """Nobody can even read the table meanwhile."""
        with self.database.connect(self.name) as connection, connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLES {table} WRITE")
            yield

    def close(self) -> None:
        with ExitStack() as cleanup:
            cleanup.callback(self._drop)
            for daemon in self.daemons:
                cleanup.callback(daemon.close)

    def _drop(self) -> None:
        if self.database.running:
            self.database.query(f"DROP DATABASE IF EXISTS `{self.name}`")
            self.database.query("DROP USER IF EXISTS %s, %s", self.user, self.owner)

    def __enter__(self) -> Self:
        self.create()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
