"""A database as version 1.0.0 left it, to migrate from."""

from pathlib import Path

from .site import Site

SQL = Path(__file__).resolve().parents[2] / "sql"


def statements(file: str) -> list[str]:
    return (SQL / file).read_text().split(";\n")[:-1]


def install_first_schema(site: Site) -> None:
    with site.database.connect(site.name, user=site.owner, password=site.password) as connection:
        for statement in [*statements("001_initial.sql"),
                          "CREATE TABLE headcount_schema (version INT NOT NULL PRIMARY KEY)",
                          "INSERT INTO headcount_schema VALUES (1)"]:
            connection.cursor().execute(statement)


def add_registrations(site: Site, event: str, count: int) -> None:
    """Makes an event with that many confirmed registrations, and one place left."""
    with site.database.connect(site.name) as connection, connection.cursor() as cursor:
        cursor.execute("INSERT INTO headcount_events (name, capacity, confirmed, last_seq) "
                       "VALUES (%s, %s, %s, %s)", (event, count + 1, count, count))
        event_id = cursor.lastrowid
        insert = ("INSERT INTO headcount_registrations "
                  "(event_id, seq, name, fingerprint, created_ms, user_key) ")
        cursor.execute(insert + "VALUES (%s, 1, 'r1', 1, 1600000000000, 'u1')", (event_id,))
        made = 1
        while made < count:
            made += cursor.execute(
                insert + f"SELECT event_id, seq + {made}, CONCAT('r', seq + {made}), 1, created_ms,"
                f" CONCAT('u', seq + {made}) FROM headcount_registrations"
                f" WHERE event_id = {event_id} AND seq <= {count - made}")
