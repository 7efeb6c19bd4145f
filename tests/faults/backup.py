"""A copy of a site's tables, which can be put back under a running daemon."""


class Backup:
    def __init__(self, site):
        self.site = site
        with site.database.connect(site.name) as connection, connection.cursor() as cursor:
            cursor.execute("SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'")
            names = [row[0] for row in cursor.fetchall()]
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            cursor.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT")
            self.tables = {}
            for name in names:
                cursor.execute(f"SELECT * FROM {name}")
                self.tables[name] = cursor.fetchall()

    def restore(self):
        """At one instant, as a failover to a replica is."""
        site = self.site
        with site.database.connect(site.name) as connection, connection.cursor() as cursor:
            cursor.execute("SET autocommit = 0")
            cursor.execute("LOCK TABLES " + ", ".join(f"{name} WRITE" for name in self.tables))
            for name, rows in self.tables.items():
                cursor.execute(f"DELETE FROM {name}")
                if rows:
                    places = ", ".join(["%s"] * len(rows[0]))
                    cursor.executemany(f"INSERT INTO {name} VALUES ({places})", rows)
            cursor.execute("COMMIT")
