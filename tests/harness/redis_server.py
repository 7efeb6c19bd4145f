"""A private Redis, or the Valkey that $TEST_REDIS_SERVER names."""

import subprocess
from typing import Any

import redis

from .server import Server, find_program
from .waiting import PATIENCE_S


class RedisServer(Server):
    """Keeps nothing across a restart, unless `options` has ["--appendonly", "yes"]."""

    @property
    def program(self) -> str:
        # Debian's redis-server package starts a service, and is only a link to redis-tools'
        # redis-check-rdb, which serves when it is called by that name.
        return self._program_named("redis-server")

    def _program_named(self, name: str) -> str:
        link = self._scratch / name
        if not link.exists():
            link.symlink_to(find_program("TEST_REDIS_SERVER", "redis-server", "redis-check-rdb",
                                         "valkey-server"))
        return str(link)

    def command(self) -> list[str]:
        return [self.program, "--bind", self.host, "--port", str(self.port),
                "--unixsocket", self.socket, "--dir", str(self.directory), "--save", ""]

    def mend_append_only_file(self) -> None:
        """Drops a transaction that a kill cut short. Redis 7.0 skips it at the next start but
        leaves its first commands in the file, and runs them at the start after that."""
        for file in self.directory.rglob("*.aof"):
            subprocess.run([self._program_named("redis-check-aof"), "--fix", file], input=b"y\n",
                           capture_output=True, check=True)

    def answers(self) -> bool:
        try:
            with self.client() as client:
                return bool(client.ping())
        except (redis.AuthenticationError, redis.ResponseError):
            return True
        except redis.ConnectionError:
            return False

    def client(self, **arguments: Any) -> "redis.Redis[Any]":
        """A client that gives text, and reconnects after a restart."""
        defaults: dict[str, Any] = {"decode_responses": True, "socket_timeout": 2 * PATIENCE_S}
        return redis.Redis(unix_socket_path=self.socket, **(defaults | arguments))
