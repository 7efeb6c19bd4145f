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


def add_registrations(site: Site, event: str, count: int, random_names: bool = False) -> None:
    """Makes an event with that many confirmed registrations, and one place left. Random names are
    as long as UUIDs, and much slower to insert."""
    def names(seq: str) -> str:
        spelling = "LEFT(SHA2({}, 256), 36)" if random_names else "{}"
        return ", ".join(spelling.format(f"CONCAT('{kind}', {seq})") for kind in "ru")

    with site.database.connect(site.name) as connection, connection.cursor() as cursor:
        cursor.execute("INSERT INTO headcount_events (name, capacity, confirmed, last_seq) "
                       "VALUES (%s, %s, %s, %s)", (event, count + 1, count, count))
        event_id = cursor.lastrowid
        insert = ("INSERT INTO headcount_registrations "
                  "(event_id, seq, name, user_key, fingerprint, created_ms) ")
        made = cursor.execute(insert + f"VALUES ({event_id}, 1, {names('1')}, 1, 1600000000000)")
        while made < count:
            made += cursor.execute(
                insert + f"SELECT event_id, seq + {made}, {names(f'seq + {made}')}, 1, created_ms "
                f"FROM headcount_registrations WHERE event_id = {event_id} "
                f"AND seq <= {count - made}")
