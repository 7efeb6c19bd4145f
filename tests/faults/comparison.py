"""Whether the views, the notices and the feed are the model's. `ignored` names fields to skip."""

import json
from collections import Counter, defaultdict
from datetime import datetime
from itertools import zip_longest

from harness import wait_until
from model.order_state import order_line_rows
from model.state import Event
from model.views import views

from .feed import read_feed


def without(fields, names):
    return {name: value for name, value in fields.items() if name not in names}


def by_event(items):
    groups = defaultdict(list)
    for item in items:
        groups[item["event"]].append(item)
    return groups


def wait_for_delivery(site):
    wait_until(lambda: not site.value("""SELECT EXISTS (SELECT 1 FROM headcount_outbox)
                                             OR EXISTS (SELECT 1 FROM headcount_feed)"""),
               "notices and changes to be delivered")


def as_in_replies(column, value):
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds") + "Z"
    return json.loads(value) if column in ("options", "data") and value else value


def comparable(row, columns):
    return tuple((name, json.dumps(row[name]) if name in ("options", "data") else row[name])
                 for name in columns)


def compare_views(site, model, ignored=()):
    wanted = {name: views(event) for name, event in model.events.items()}
    for view in views(Event("any", 0)):
        found = by_event({column: as_in_replies(column, value) for column, value in row.items()}
                         for row in site.query(f"SELECT * FROM headcount_{view}"))
        for name in model.names():
            rows = wanted[name][view] if name in wanted else []
            columns = list(without(rows[0], ignored)) if rows else []
            have, want = (Counter(comparable(row, columns) for row in each)
                          for each in (found[name], rows))
            assert have == want, f"{view} of {name} has {have - want}, and lacks {want - have}"


def compare_order_lines(site, model):
    have, want = (Counter(comparable(row, sorted(row)) for row in rows) for rows in (
        site.query("SELECT * FROM headcount_order_lines"), order_line_rows(model)))
    assert have == want, f"order_lines has {have - want}, and lacks {want - have}"


def distinct_notices(producer):
    """By event, without repeats, which must be exact unless an erasure came between them."""
    distinct = {}
    for notice in producer.notices():
        first = distinct.setdefault(notice["notice"], notice)
        assert without(notice, ("user", "data")) == without(first, ("user", "data"))
        assert all(first[name] == notice[name] for name in notice)
    return by_event(distinct.values())


def compare_notices(producer, model, ignored=()):
    found = distinct_notices(producer)
    for name in model.names():
        wanted = [notice for event in model.history(name) for notice in event.notices]
        for notice, expected in zip_longest(found[name], wanted):
            assert notice and expected, f"a notice too few or too many: {notice or expected}"
            skipped = ("notice", *ignored, *(f for f in expected.erased if f not in notice))
            assert without(notice, skipped) == without(expected.fields, skipped)


def compare_feed(producer, model, ignored=()):
    found = by_event(read_feed(producer))
    for name in model.names():
        wanted = [change for event in model.history(name) for change in event.changes]
        for entry, change in zip_longest(found[name], wanted, fillvalue={}):
            assert without(entry, ignored) == without(change, ignored)
