"""Fixtures. Each pytest process has one MariaDB and one Redis, which tests must leave running;
a test that stops or reconfigures a server starts its own with `with Database() as database`."""

import pytest

from harness import Clock, Database, RedisServer, Site
from selection import (pytest_addoption, pytest_collection_modifyitems,  # noqa: F401
                       pytest_configure)

# Tests make and drop many schemas. These speed that up, and commits stay durable.
QUICK_SCHEMAS = ["--loose-debug-no-sync", "--innodb-file-per-table=0"]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Shows the daemons' logs beside a failure."""
    report = (yield).get_result()
    if report.failed:
        fixtures = getattr(item, "funcargs", {}).values()
        sites = [fixture.site if isinstance(fixture, Clock) else fixture for fixture in fixtures]
        for site in {site for site in sites if isinstance(site, Site)}:
            for daemon in site.daemons:
                report.sections.append((f"log of daemon {daemon.pid}", daemon.log[-8000:]))


@pytest.fixture(scope="session")
def database():
    with Database(QUICK_SCHEMAS) as server:
        yield server


@pytest.fixture(scope="session")
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture
def empty_site(database, redis_server):
    """A database and a prefix of the test's own, with no schema."""
    with Site(database, redis_server) as site:
        yield site


@pytest.fixture
def site(empty_site):
    """The same, migrated. No daemon runs until `site.start()`."""
    empty_site.migrate()
    return empty_site


@pytest.fixture(scope="session")
def shared_site(database, redis_server):
    """A site with a running daemon, for tests that keep to events and ids of their own."""
    with Site(database, redis_server) as site:
        site.migrate()
        site.start()
        yield site
        site.check()


@pytest.fixture
def producer(shared_site):
    """The shared daemon's producer."""
    if not shared_site.daemons[-1].running:
        # One crash should fail the run, but not stall every test after it.
        shared_site.start()
    return shared_site.producer


@pytest.fixture(scope="session")
def quiet_database():
    """For tests that read the server's counters, which no other test's daemon may move."""
    with Database(QUICK_SCHEMAS) as server:
        yield server


@pytest.fixture
def quiet_site(quiet_database, redis_server):
    """A site on it, with a running daemon."""
    with Site(quiet_database, redis_server) as site:
        site.migrate()
        site.start()
        yield site


@pytest.fixture(scope="session")
def spare_database():
    """For tests that stop or reconfigure it, and leave it as they found it."""
    with Database(QUICK_SCHEMAS) as server:
        yield server


@pytest.fixture(scope="session")
def frozen_database():
    with Database(QUICK_SCHEMAS) as server:
        yield server


@pytest.fixture
def clock(frozen_database, redis_server):
    """A site with a running daemon, where time moves only by `clock.advance(seconds)`."""
    with Site(frozen_database, redis_server) as site:
        site.migrate()
        yield Clock(site)
