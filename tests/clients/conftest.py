"""Each test runs with each client. `old-node` is the Node.js one on Debian's node-redis 4.
`phpredis`, `predis`, `predis-2` and `predis-3` are the PHP one on each of its libraries.
"""

import fcntl
import os
from contextlib import ExitStack

import pytest

from harness import RedisServer, Site
from installed import PHP_KINDS, PREDIS_KINDS, Driver, install_node, install_php, install_python

# A PHP client makes one call at a time, and has nothing to close.
NOT_FOR_PHP = {
    "test_concurrent_calls_go_as_batches_over_two_connections",
    "test_anothers_cart_with_a_locked_item_does_not_starve_a_call",
    "test_closing_leaves_open_calls_undecided_and_refuses_new_ones",
}


def is_costly_repeat(item):
    """Such a test starts a client of its own, and Node.js takes half a second to load node-redis.
    The quick run has it for `plain` and `phpredis`, but the tests of retries for every client."""
    params = item.callspec.params if hasattr(item, "callspec") else {}
    return ("connect" in item.fixturenames and params.get("kind") in ("node", "asyncio")
            and item.path.name != "test_client_retries.py")


def pytest_collection_modifyitems(items):
    for item in filter(is_costly_repeat, items):
        item.add_marker(pytest.mark.slow)
    items[:] = [item for item in items if not (item.originalname in NOT_FOR_PHP
                                               and item.callspec.params["kind"] in PHP_KINDS)]


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    """The folder with the installed packages, which pytest's processes share."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "clients"
    folder.mkdir(exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "source").exists():
            install_python(folder)
            install_node(folder)
            install_php(folder)
    return folder


@pytest.fixture(scope="session", params=[
    "plain", "asyncio", "node", "phpredis",
    *(pytest.param(kind, marks=pytest.mark.slow) for kind in ("old-node", *PREDIS_KINDS))])
def kind(request):
    return request.param


@pytest.fixture
def connect(installation, kind):
    """Starts a client for a site. It can be led through a proxy, or log in with `login`."""
    with ExitStack() as drivers:
        def start(site, proxy=None, login="", **options):
            port = proxy.settings["redis_port"] if proxy else site.redis.port
            return drivers.enter_context(Driver(
                installation, kind, f"redis://{login}127.0.0.1:{port}", site.prefix, **options))

        yield start


@pytest.fixture(scope="session")
def client(installation, kind, shared_site):
    """A client of the shared daemon."""
    url = f"redis://127.0.0.1:{shared_site.redis.port}"
    with Driver(installation, kind, url, shared_site.prefix) as driver:
        yield driver


@pytest.fixture
def own_site(database):
    """A site with the default prefix and a running daemon, on a Redis that may be stopped."""
    with RedisServer() as redis, Site(database, redis, prefix="headcount") as site:
        site.migrate()
        site.start()
        yield site
