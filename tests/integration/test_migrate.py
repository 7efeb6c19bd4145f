"""`headcount migrate`, and the schemas that `run` refuses."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from contract import Event, expect
from harness import Site, wait_until
from harness.daemon import command_line, environment

HELD_UP = """SELECT 1 FROM information_schema.processlist
             WHERE user = %s AND info LIKE '%%VIEW headcount_roster%%'"""


def schema(site):
    columns = site.query("SELECT table_name, column_name, column_type, collation_name, column_key "
                         "FROM information_schema.columns WHERE table_schema = DATABASE()")
    return sorted(map(str, columns)), site.query("SELECT version FROM headcount_schema")


@pytest.fixture(scope="module")
def whole_schema(database, redis_server):
    with Site(database, redis_server) as site:
        site.migrate()
        return schema(site)


def test_every_name_starts_with_headcount(site):
    names = [name for row in site.query("SHOW TABLES") for name in row.values()]
    assert {"headcount_events", "headcount_registrations", "headcount_roster"} <= set(names)
    assert all(name.startswith("headcount_") for name in names)


def test_migrating_again_on_a_live_system_keeps_everything(site, whole_schema):
    site.start()
    event = Event(site.producer, capacity=2)
    event.register()
    site.migrate()
    assert schema(site) == whole_schema
    expect(event.register(), "confirmed", available=0)


def test_several_migrations_at_once_all_succeed(empty_site, whole_schema):
    with ThreadPoolExecutor() as pool:
        for migration in [pool.submit(empty_site.migrate) for _ in range(4)]:
            migration.result()
    assert schema(empty_site) == whole_schema


def test_a_migration_killed_half_way_can_be_run_again(empty_site, whole_schema):
    site = empty_site
    # A lock on a view of that name holds the migration up once it has made the tables.
    site.query("CREATE TABLE placeholder (n INT)")
    site.query("CREATE VIEW headcount_roster AS SELECT n FROM placeholder")
    with site.database.connect(site.name) as reader:
        reader.cursor().execute("LOCK TABLES headcount_roster READ")
        settings = environment(site.settings | {"database_user": site.owner})
        with subprocess.Popen(command_line(["migrate"]), env=settings) as migration:
            wait_until(lambda: site.query(HELD_UP, site.owner), "the migration to be held up")
            migration.kill()
        assert site.start(wait=False).wait() == 1
    site.query("DROP TABLE placeholder")
    site.migrate()
    assert schema(site) == whole_schema


def test_a_migration_without_the_right_grants_says_so(empty_site):
    done = empty_site.run("migrate")
    assert done.returncode != 0 and "denied" in done.stderr


def test_run_refuses_a_missing_schema(empty_site):
    daemon = empty_site.start(wait=False)
    assert daemon.wait() == 1 and "headcount migrate" in daemon.log


@pytest.mark.parametrize("change, advice", [(-1, "headcount migrate"), (1, "upgrade")])
def test_run_refuses_another_version_and_says_what_to_do(site, change, advice):
    site.query("UPDATE headcount_schema SET version = version + 10 * %s", change)
    daemon = site.start(wait=False)
    assert daemon.wait() == 1 and advice in daemon.log.lower()


def test_migrate_leaves_a_newer_schema_alone(site):
    site.query("UPDATE headcount_schema SET version = version + 10")
    newer = schema(site)
    assert site.run("migrate", database_user=site.owner).returncode != 0
    assert schema(site) == newer
