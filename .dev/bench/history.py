"""Events with a past, as a real shop's items have. Some lookups cost more once there is one."""

from typing import Sequence

from harness import Site

from .rush import random_name, require

RESTOCKS = 100


def columns_except(site: Site, table: str, *left_out: str) -> list[str]:
    return [f"`{row['Field']}`" for row in site.query(f"SHOW COLUMNS FROM {table}")
            if row["Field"] not in left_out]


def copy_event(site: Site, original: str, names: Sequence[str]) -> None:
    """The site must have no other event. The columns are looked up, so any build's schema does."""
    columns = ", ".join(columns_except(site, "headcount_events", "id", "name"))
    site.query(f"INSERT INTO headcount_events (name, {columns}) "
               f"WITH copies (copy) AS (VALUES {', '.join(['(%s)'] * len(names))}) "
               f"SELECT copy, {columns} FROM copies, headcount_events", *names)
    original_id = site.value("SELECT id FROM headcount_events WHERE name = %s", original)
    for table in "headcount_restocks", "headcount_requests":
        copied = columns_except(site, table, "event_id")
        site.query(f"INSERT INTO {table} (event_id, {', '.join(copied)}) "
                   f"SELECT e.id, {', '.join(f't.{column}' for column in copied)} "
                   "FROM (SELECT id FROM headcount_events ORDER BY id LIMIT %s) e "
                   f"STRAIGHT_JOIN {table} t "
                   "WHERE t.event_id = %s AND e.id <> t.event_id",
                   len(names) + 1, original_id)
        site.query(f"ANALYZE TABLE {table}")


def make_restocked_events(site: Site, names: Sequence[str]) -> None:
    """The daemon restocks the first, and the others are copies of it, which is much quicker."""
    first, *others = names
    replies = site.producer.ask_many(
        {"id": random_name(), "op": "restock", "event": first, "quantity": 1}
        for _ in range(RESTOCKS))
    require({reply["status"] for reply in replies}, {"ok"}, "the restocks")
    if others:
        copy_event(site, first, others)
    require(site.value("SELECT COUNT(*) FROM headcount_restocks"), RESTOCKS * len(names),
            "the rows of the restocks")
