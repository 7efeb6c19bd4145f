"""A database as the statements that make it again."""

import re
from graphlib import TopologicalSorter
from typing import Any, Iterator


def dump(connection: Any) -> Iterator[str]:
    """The views lose their definer, so they belong to whoever runs the statements."""
    def query(sql: str) -> Any:
        with connection.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchall()

    kinds = dict(query("SHOW FULL TABLES"))
    for table in sorted(name for name in kinds if kinds[name] != "VIEW"):
        yield query(f"SHOW CREATE TABLE {table}")[0][1]
        rows = [connection.escape([value.decode() if isinstance(value, bytes) else value
                                   for value in row]) for row in query(f"SELECT * FROM {table}")]
        if rows:
            yield f"INSERT INTO {table} VALUES\n" + ",\n".join(rows)

    views = {name: query(f"SHOW CREATE VIEW {name}")[0] for name in kinds if kinds[name] == "VIEW"}
    uses = {name: [other for other in views if other != name and f"`{other}`" in views[name][1]]
            for name in views}
    for name in TopologicalSorter(uses).static_order():
        _, statement, character_set, collation = views[name]
        yield f"SET NAMES {character_set} COLLATE {collation}"
        yield re.sub(r" DEFINER=\S+", "", statement)
