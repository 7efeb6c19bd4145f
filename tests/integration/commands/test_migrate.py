"""`headcount migrate`, and the schemas that `run` refuses."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from contract import Event, expect
from costs import rows_read
from harness import Database, Site, wait_until
from harness.daemon import command_line, environment
from harness.old_schemas import (add_histories, add_registrations, execute_as_owner, install_schema,
                                 statements)

HELD_UP = """SELECT 1 FROM information_schema.processlist
             WHERE user = %s AND state LIKE 'Waiting for%%lock'"""
FIRST_RIGHTS = "SELECT, INSERT, CREATE, CREATE VIEW, DROP"


def schema(site):
    columns = site.query("SELECT table_name, column_name, column_type, collation_name, column_key "
                         "FROM information_schema.columns WHERE table_schema = DATABASE()")
    return sorted(map(str, columns)), site.query("SELECT version FROM headcount_schema")


def released_views(site):
    return {view: site.query(f"SELECT * FROM headcount_{view}")
            for view in ("roster", "availability", "code_list", "supply")}


@pytest.fixture(scope="module")
def whole_schema(database, redis_server):
    with Site(database, redis_server) as site:
        site.migrate()
        return schema(site)


@pytest.fixture
def old_site(empty_site):
    """At version 1, with a few registrations."""
    install_schema(empty_site, 1)
    add_registrations(empty_site, "conf", 3)
    return empty_site


@contextmanager
def migration_held_up(site, table):
    """Gives a running `migrate` that waits for `table` until the block ends."""
    with site.database.connect(site.name, autocommit=False) as reader:
        reader.cursor().execute("SET autocommit=0 /*M! , idle_transaction_timeout=0 */")
        reader.cursor().execute(f"SELECT * FROM {table}")
        settings = environment(site.settings | {"database_user": site.owner})
        migration = subprocess.Popen(command_line(["migrate"]), env=settings)
        try:
            wait_until(lambda: site.query(HELD_UP, site.owner), "the migration to be held up")
            yield migration
        except BaseException:
            migration.kill()
            raise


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


def test_the_released_views_keep_their_columns_and_rows(old_site, whole_schema):
    def columns():
        return {view: [(row["Field"], row["Type"]) for row in
                       old_site.query(f"SHOW COLUMNS FROM headcount_{view}")]
                for view in ("roster", "code_list", "supply")}

    before = columns(), released_views(old_site)
    old_site.migrate()
    assert (columns(), released_views(old_site)) == before
    assert schema(old_site) == whole_schema


def test_several_migrations_at_once_apply_each_file_once(empty_site, whole_schema):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: empty_site.run("migrate", database_user=empty_site.owner),
                             range(4)))
    assert [(done.returncode, done.stderr) for done in runs] == [(0, "")] * 4
    assert sorted(re.findall(r"Applied (\d+)", "".join(done.stdout for done in runs))) == [
        "001", "002", "003", "004"]
    assert schema(empty_site) == whole_schema


def test_it_takes_no_named_lock(empty_site):
    """Percona XtraDB Cluster refuses them."""
    with empty_site.database.connect(empty_site.name) as other:
        other.cursor().execute("DO GET_LOCK(CONCAT('headcount_migrate.', DATABASE()), 0)")
        done = subprocess.run(command_line(["migrate"]), timeout=60, env=environment(
            empty_site.settings | {"database_user": empty_site.owner}))
    assert done.returncode == 0


@pytest.mark.parametrize("table", ["headcount_lanes", "headcount_roster"])
def test_a_migration_killed_half_way_can_be_run_again(old_site, whole_schema, table):
    before = released_views(old_site)
    with migration_held_up(old_site, table) as migration:
        migration.kill()
        migration.wait()
        assert old_site.start(wait=False).wait() == 1
    old_site.migrate()
    assert (schema(old_site), released_views(old_site)) == (whole_schema, before)


@pytest.mark.slow
@pytest.mark.parametrize("timeout", ["idle-transaction-timeout", "idle-write-transaction-timeout"])
def test_it_outlasts_the_servers_idle_timeouts(redis_server, whole_schema, timeout):
    """The session that records the version is idle while the other waits for its ALTER."""
    with Database([f"--loose-{timeout}=1"]) as database, Site(database, redis_server) as site:
        install_schema(site, 1)
        with migration_held_up(site, "headcount_lanes") as migration:
            wait_until(lambda: site.query(HELD_UP + " AND time >= 3", site.owner), "the timeout")
        assert migration.wait() == 0
        assert schema(site) == whole_schema


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_file_that_ran_but_was_not_recorded_can_be_repeated(empty_site, whole_schema, version):
    """tests/release cuts a migration short at every statement."""
    install_schema(empty_site, version)
    execute_as_owner(empty_site, statements(version + 1))
    empty_site.migrate()
    assert schema(empty_site) == whole_schema


def test_a_column_of_somebody_elses_is_not_taken_for_a_finished_step(old_site):
    old_site.query("ALTER TABLE headcount_registrations ADD COLUMN priority TEXT")
    done = old_site.run("migrate", database_user=old_site.owner)
    assert done.returncode == 2
    assert re.search("headcount_registrations.*Duplicate column.*priority", done.stderr)
    assert old_site.value("SELECT MAX(version) FROM headcount_schema") == 1


def test_with_the_first_grants_it_changes_nothing_and_prints_the_one_it_lacks(old_site,
                                                                              whole_schema):
    site = old_site
    site.query(f"REVOKE ALL ON `{site.name}`.* FROM %s", site.owner)
    site.query(f"GRANT {FIRST_RIGHTS} ON `{site.name}`.* TO %s", site.owner)
    before = schema(site)
    done = site.run("migrate", database_user=site.owner)
    assert done.returncode == 2 and schema(site) == before
    grant = re.search("GRANT .*;", done.stderr)[0]
    assert grant == f"GRANT UPDATE, ALTER ON `{site.name}`.* TO `{site.owner}`@`%`;"
    site.query(grant)
    site.migrate()
    assert schema(site) == whole_schema


def test_the_daemons_account_is_told_all_that_it_lacks(empty_site):
    done = empty_site.run("migrate")
    assert done.returncode == 2 and "denied" in done.stderr
    assert "GRANT CREATE, ALTER, CREATE VIEW, DROP ON" in done.stderr
    assert empty_site.query("SHOW TABLES") == []


def test_views_whose_maker_is_gone_are_rebuilt(site):
    assert site.run("migrate").returncode == 0, "the daemon's account will do while all is well"
    site.query("CREATE OR REPLACE DEFINER = gone@localhost VIEW headcount_supply AS "
               "SELECT name AS event FROM headcount_events")
    assert "GRANT CREATE VIEW, DROP ON" in site.run("migrate").stderr
    site.migrate()
    assert site.query("SELECT producer FROM headcount_supply") == []


def migrate_without_copying(site):
    def table_ids():
        tables = "innodb_sys_tables" if site.database.is_mariadb else "innodb_tables"
        return {row["name"]: row["id"] for row in site.query(
            f"SELECT name AS name, table_id AS id FROM information_schema.{tables} "
            "WHERE name LIKE %s", f"{site.name}/%")}

    before = table_ids()
    site.migrate()
    after = table_ids()
    kept = before.keys() & after.keys()
    if not site.database.is_mariadb:  # Before 8.0.29, MySQL copies a table to drop a column.
        kept -= {f"{site.name}/headcount_{table}" for table in ("events", "lotteries")}
    assert len(kept) > 9 and [name for name in kept if before[name] != after[name]] == []


def test_no_table_of_the_last_release_is_copied(empty_site):
    install_schema(empty_site, 3)
    migrate_without_copying(empty_site)


@pytest.mark.slow
def test_a_million_registrations_migrate_without_being_copied(empty_site):
    """The benchmark measures the time."""
    site = empty_site
    install_schema(site, 1)
    add_registrations(site, "conf", 1_000_000)
    migrate_without_copying(site)
    site.start()
    expect(site.producer.ask({"event": "conf"}), "confirmed", available=0)
    site.check()


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
def test_it_reads_each_row_only_a_few_times(quiet_database, redis_server, version):
    count = 2_000
    with Site(quiet_database, redis_server) as site:
        install_schema(site, version)
        add_registrations(site, "conf", count)
        add_histories(site, version, count)
        assert rows_read(site, site.migrate) < 50 * count
        assert site.value("SELECT COUNT(*) FROM headcount_requests WHERE outcome LIKE "
                          "%s", '%","quantity":1,"available":1}') == count
        assert site.query("SELECT 1 FROM headcount_requests WHERE LOCATE('user', outcome)") == []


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
