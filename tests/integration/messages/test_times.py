"""A number that was meant as a date is not taken for Unix seconds."""

import pytest

from contract import Event, expect
from harness import timestamp

DATES = [2027, "2027", 202701, 20270110, "20270110", 20270110.0, 31122027, "01312027", 202701101200,
         "20270110120000"]


@pytest.mark.parametrize("field", ["opens_at", "closes_at", "codes_expire_at", "deadline"])
def test_a_date_without_separators_is_invalid(producer, field):
    pool = Event(producer, codes=True)
    for reply in producer.ask_many(pool.request("set_event", **{field: date}) for date in DATES):
        expect(reply, "invalid", field=field)
        assert "looks like a date" in reply["message"] and "seconds since 1970" in reply["message"]


def test_other_numbers_are_seconds(producer):
    event = Event(producer, capacity=1)
    for seconds in 0, 1, -2027, 1000, 2027.5, 3600, 86400, 1000000, 20271301, 2027011012:
        expect(event.set(closes_at=seconds), "ok", closes_at=timestamp(int(seconds * 1000)))
