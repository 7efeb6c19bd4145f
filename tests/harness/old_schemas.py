"""A database as an earlier release left it, to migrate from."""

from pathlib import Path

from .site import Site

SQL = Path(__file__).resolve().parents[2] / "sql"
LATEST_VERSION = len(list(SQL.glob("[0-9]*.sql")))


def statements(version: int) -> list[str]:
    """Those of the file that leads to this version of the schema."""
    [file] = SQL.glob(f"{version:03}_*.sql")
    return file.read_text().split(";\n")[:-1]


def execute_as_owner(site: Site, script: list[str]) -> None:
    site.execute_as_owner(script)


def steps(version: int) -> list[str]:
    """The file's statements, and the one that records that it is done."""
    return [*statements(version), f"INSERT INTO headcount_schema VALUES ({version})"]


def install_schema(site: Site, version: int) -> None:
    execute_as_owner(site, ["CREATE TABLE headcount_schema (version INT NOT NULL PRIMARY KEY)",
                            *(step for each in range(1, version + 1) for step in steps(each))])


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


def add_histories(site: Site, version: int, count: int) -> None:
    """Gives the first registrations all that a migration has to work on: data, a remembered
    refusal that shows it, and from version 2 on a check-in and a former user."""
    first = f"WHERE seq <= {count}"
    site.query(f"UPDATE headcount_registrations SET data = CONCAT('[', seq, ']') {first}")
    site.query(f"""
        INSERT INTO headcount_requests (event_id, id, fingerprint, refused, outcome, forget_ms)
        SELECT event_id, CONCAT(r.name, ':pay'), 1, TRUE,
               CONCAT('{{"event":"', e.name, '","status":"wrong_state","registration":"', r.name,
                      IF(seq % 2, CONCAT('","user":"', user_key), ''),
                      '","quantity":1,"data":', data, ',"available":1}}'), 4000000000000
        FROM headcount_registrations r JOIN headcount_events e ON e.id = r.event_id {first}""")
    if version >= 2:
        site.query("UPDATE headcount_registrations SET redeemed = 1, redeemed_ms = created_ms, "
                   f"data_user_key = CONCAT('giver', seq) {first}")
        site.query("INSERT INTO headcount_mentions (event_id, user_key, name) "
                   f"SELECT event_id, data_user_key, name FROM headcount_registrations {first}")
