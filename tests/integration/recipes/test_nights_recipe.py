from datetime import date, datetime

from racing import race, tally

PAGE = "recipes/nights.md"


def january(day):
    return date(2031, 1, day)


def test_a_hotel(page, clock):
    assert page.open_year("double", 2031, 2).ok
    stays = race(lambda n: page.book(f"s{n}", "double", f"g{n}", january(1), january(4)), range(9))
    assert tally(stays) == {"confirmed": 2, "full": 7}
    assert page.book("none", "double", "ann", january(9), january(9)).status == "invalid"
    assert page.close_room("r1", "double", january(3), january(5)).status == "full"
    assert page.close_room("r2", "double", january(4), january(5)).ok
    assert page.open_year("double", 2031, 2).ok

    third_morning = datetime.fromisoformat("2031-01-03T09:00Z")
    clock.advance(int(third_morning.timestamp()) - clock.now_ms // 1000)
    assert page.book("past", "double", "ann", january(1), january(2)).status == "closed"
    longer = race(lambda stay: page.move(None, "double", stay.id, january(1), january(6)),
                  filter(None, stays))
    assert tally(longer) == {"confirmed": 1, "full": 1}
    calendar = clock.site.query(page.sql, "double")
    assert [night["available"] for night in calendar] == [0] * 4 + [1] + [2] * 360


def test_a_clinic(page):
    page.open_day("mon", {"am": ["11:15", "11:30", "11:45"], "pm": ["13:00", "13:15", "13:30"]})
    visits = race(lambda n: page.book_slots(f"v{n}", "mon", f"p{n}", 2), range(5))
    assert tally(visits) == {"confirmed": 2, "waiting": 3}
    booked = [visit for visit in visits if visit.status == "confirmed"]
    assert sorted(seat[:2] for seat in booked[0].reply["seats"]) in (["am"] * 2, ["pm"] * 2)
    moves = race(lambda visit: page.move_visit(None, "mon", visit.id, ["pm-13:30"]), booked)
    assert tally(moves) == {"confirmed": 1, "seat_taken": 1}
