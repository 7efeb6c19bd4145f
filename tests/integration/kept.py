"""All that a site keeps, as text in lower case by the name of its place, to search for what was
erased."""

import json


def as_text(values):
    return json.dumps(values, default=repr).lower()


def in_tables(site):
    tables = [next(iter(row.values()))
              for row in site.query("SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'")]
    return {table.removeprefix("headcount_"): as_text(site.query(f"SELECT * FROM {table}"))
            for table in tables}


def in_streams(producer):
    return {"notices": as_text(producer.notices()), "rejected": as_text(producer.rejected()),
            "changes": as_text(producer.redis.xrange(producer.key("changes")))}
