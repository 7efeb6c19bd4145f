"""A copy of a site's tables, which can take their place under a running daemon."""

from harness import unique


class Backup:
    def __init__(self, site):
        self.site, self.name = site, unique("copy")
        with site.database.connect(site.name) as connection, connection.cursor() as cursor:
            cursor.execute("SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'")
            self.tables = [row[0] for row in cursor.fetchall() if row[0].startswith("headcount_")]
            for table in self.tables:
                cursor.execute(f"CREATE TABLE {self.name}_{table} LIKE {table}")
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            cursor.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT")
            for table in self.tables:
                # INSERT ... SELECT would read past the snapshot.
                if cursor.execute(f"SELECT * FROM {table}"):
                    places = ", ".join(["%s"] * len(cursor.description))
                    cursor.executemany(f"INSERT INTO {self.name}_{table} VALUES ({places})",
                                       cursor.fetchall())
            cursor.execute("COMMIT")

    def restore(self):
        """At one instant, as in a failover. The backup then holds the tables that it replaced, so
        a second call brings those back."""
        self.site.query("RENAME TABLE " + ", ".join(
            f"{table} TO spare, {self.name}_{table} TO {table}, spare TO {self.name}_{table}"
            for table in self.tables))
