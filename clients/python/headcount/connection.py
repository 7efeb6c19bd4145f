"""What both clients know of redis-py: how to connect, and what its errors mean."""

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
