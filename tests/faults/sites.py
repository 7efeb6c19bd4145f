"""Sites on servers that a test may stop or spoil."""

from contextlib import ExitStack, contextmanager

import pymysql
import pytest

from harness import Site

# It writes before it answers, so killing it loses nothing.
PERSISTENT_REDIS = ["--appendonly", "yes", "--appendfsync", "no"]


@contextmanager
def site_on(database, redis, prefix=None):
    """A migrated site. Servers that are not running yet are started for it, and end with it."""
    with ExitStack() as stack:
        for server in database, redis:
            if not server.running:
                stack.enter_context(server)
        site = stack.enter_context(Site(database, redis, prefix))
        site.migrate()
        try:
            yield site
        except BaseException:
            for daemon in site.daemons:
                print(f"log of daemon {daemon.pid}:\n{daemon.log[-8000:]}")
            raise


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
