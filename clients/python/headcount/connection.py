"""What both clients know of redis-py: how to connect, and what its errors mean."""

import logging
import ssl
from typing import Any
from urllib.parse import parse_qs, urlsplit

import redis
from redis import exceptions

# How long a command may block, and how long it takes to give up on a silent connection.
BLOCK_S = 1
SOCKET_TIMEOUT_S = 5.0
# After a command has failed.
PAUSE_S = 0.25

LOGIN_ERRORS = (exceptions.AuthenticationError, exceptions.AuthorizationError)
PASSING_ERRORS = (
    OSError, exceptions.ConnectionError, exceptions.TimeoutError, exceptions.ReadOnlyError,
    exceptions.RedisClusterException, exceptions.ClusterError, exceptions.TryAgainError,
    exceptions.AskError)
# Some versions of redis-py have no class for these.
PASSING_CODES = ("UNBLOCKED ", "CLUSTERDOWN ", "MASTERDOWN ", "BUSY ", "TRYAGAIN ")


def url_options(url: str) -> dict[str, Any]:
    """The options for `from_url`. Those in the URL itself win."""
    options: dict[str, Any] = {"socket_timeout": SOCKET_TIMEOUT_S}
    parts = urlsplit(url)
    # Before its version 6, redis-py would accept a trusted certificate for any other host.
    if parts.scheme == "rediss" and parse_qs(parts.query).get("ssl_cert_reqs") != ["none"]:
        options["ssl_check_hostname"] = True
    return options


def checked(client: Any) -> Any:
    """The caller's own client of redis-py, unless its options make it unsafe."""
    options = client.get_connection_kwargs()
    if not options.get("socket_timeout"):
        raise ValueError("give the Redis client a socket_timeout of a few seconds: without one, a "
                         "connection that dies in silence blocks for ever")
    pool = getattr(client, "connection_pool", None)
    connection_class = getattr(pool, "connection_class", options.get("connection_class"))
    if ((options.get("ssl") or "SSL" in str(connection_class))
            and options.get("ssl_cert_reqs", "required") not in ("none", None, ssl.CERT_NONE)
            and not options.get("ssl_check_hostname", int(redis.__version__.split(".")[0]) >= 6)):
        raise ValueError("give the Redis client ssl_check_hostname=True: without it, a trusted "
                         "certificate for any other host is accepted")
    return client


def is_passing(error: Exception) -> bool:
    """Whether waiting may mend it."""
    if isinstance(error, PASSING_ERRORS):
        return not isinstance(error, LOGIN_ERRORS)
    return str(error).startswith(PASSING_CODES)


def may_have_run(error: Exception) -> bool:
    """False if Redis refused the command, or there was no connection to send it on."""
    refusals = (exceptions.ResponseError, exceptions.BusyLoadingError, *LOGIN_ERRORS)
    return not isinstance(error, refusals) and " connecting to " not in str(error)


def stale_pool(client: object, error: Exception) -> Any:
    """The pool whose idle connections must go after this error, or None.

    redis-py keeps a connection on which Redis answered with an error, though that server may have
    become a replica while its address leads to another. A Cluster's client finds its own way.
    """
    if isinstance(error, redis.ResponseError) and is_passing(error):
        return getattr(client, "connection_pool", None)
    return None


class Outage:
    """A consumer waits through failures to read `key`, and logs the first of each series."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._is_logged = False

    def note(self, error: Exception) -> None:
        """Raises the error again unless waiting may mend it."""
        if not is_passing(error):
            raise error
        if not self._is_logged:
            logging.getLogger("headcount").warning("cannot read %s for now: %s", self._key, error)
        self._is_logged = True

    def end(self) -> None:
        self._is_logged = False
