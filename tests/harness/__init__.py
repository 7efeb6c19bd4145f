"""Private servers, the daemon and a producer, for the tests, the benchmark and the demo."""

from .clock import Clock, timestamp, utc
from .daemon import Daemon, headcount_binary, run_headcount
from .database import Database
from .producer import Json, Producer, unique
from .redis_server import RedisServer
from .server import Server, find_program, free_port
from .site import Site
from .waiting import wait_until

__all__ = [
    "Clock", "Daemon", "Database", "Json", "Producer", "RedisServer", "Server", "Site",
    "find_program", "free_port", "headcount_binary", "run_headcount", "timestamp", "unique", "utc",
    "wait_until",
]
