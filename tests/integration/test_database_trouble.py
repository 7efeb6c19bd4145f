"""The database is up but will not do the work: one line in the log, and then recovery."""

from contextlib import contextmanager

import pymysql
import pytest

from contract import Event, cart, expect, statuses
from faults.proxy import Proxy
from faults.rush import Rush
from faults.sites import site_on
from harness import wait_until


@contextmanager
def read_only(site):
    site.query("SET GLOBAL read_only = ON")
    try:
        yield
    finally:
        site.query("SET GLOBAL read_only = OFF")


@contextmanager
def revoked_grant(site):
    site.query(f"REVOKE INSERT ON `{site.name}`.* FROM %s", site.user)
    # A session keeps the rights that it started with.
    for row in site.query("SELECT id AS id FROM information_schema.processlist WHERE user = %s",
                          site.user):
        site.query("KILL %s", row["id"])
    yield
    site.query(f"GRANT INSERT ON `{site.name}`.* TO %s", site.user)


@contextmanager
def full_table(site):
    """InnoDB can abort when its own files are full, so a trigger writes to a table that is."""
    with site.database.connect(site.name) as connection, connection.cursor() as cursor:
        cursor.execute("SET max_heap_table_size = 16384")
        cursor.execute("CREATE TABLE tiny (filler BINARY(255)) ENGINE = MEMORY")
        with pytest.raises(pymysql.Error, match="is full"):
            while True:
                cursor.execute("INSERT INTO tiny VALUES ('')")
    site.query("CREATE TRIGGER fill BEFORE INSERT ON headcount_registrations FOR EACH ROW "
               "INSERT INTO tiny VALUES ('')")
    yield
    site.query("DROP TRIGGER fill")


@pytest.mark.parametrize("trouble, cause", [
    (read_only, "read-only"), (revoked_grant, "denied"), (full_table, "is full")])
def test_requests_wait_while_nothing_can_be_written(spare_database, redis_server, trouble, cause):
    with site_on(spare_database, redis_server) as site, Proxy(spare_database) as proxy:
        daemon = site.start(database_connections=1, **proxy.settings)
        rush = Rush(site.producer, site.producer.new_event(capacity=40))
        with trouble(site):
            rush.push(50)
            daemon.wait_for_log(f"error: database: .*{cause}")
            log, connections = daemon.log, len(proxy.links)
            wait_until(lambda: len(proxy.links) >= connections + 3, "the daemon to try again")
            assert (daemon.log, rush.answered()) == (log, 0)
        rush.expect_first(site, 40)
        wait_until(lambda: "info: database: working again" in daemon.log[len(log):], "the recovery")
        daemon.stop()


def test_only_the_request_that_the_database_refuses_gets_error(site):
    site.query("""
        CREATE TRIGGER no_mallory BEFORE INSERT ON headcount_registrations FOR EACH ROW
        IF NEW.user_key = 'mallory' THEN SIGNAL SQLSTATE '45000'; END IF""")
    site.start()
    event, other = Event(site.producer, capacity=40), Event(site.producer, capacity=50)
    guilty = event.request(user="mallory")
    innocent = [event.request(user="ann") for _ in range(50)]
    replies = site.producer.ask_many([
        *innocent[:20], guilty, other.request(), cart(other.step(), event.step(user="mallory")),
        *innocent[20:]])
    assert statuses(replies) == (["confirmed"] * 20 + ["error", "confirmed", "error"]
                                 + ["confirmed"] * 20 + ["full"] * 10)
    expect(other.get(), "ok", confirmed=1)

    site.query("DROP TRIGGER no_mallory")
    event.set(capacity=41)
    assert "replayed" not in expect(site.producer.ask(guilty), "confirmed")
    site.check()
