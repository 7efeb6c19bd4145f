from racing import race, tally

PAGE = "recipes/openings.md"


def test_sponsors_and_invitees(page, clock):
    page.open_conference(clock.after(0), clock.after(3600), clock.after(7200))
    early = race(lambda n: page.attend(f"e{n}", f"e{n}", "invitee" if n < 31 else None), range(35))
    assert tally(early) == {"confirmed": 30, "waiting": 1, "not_open": 4}
    clock.advance(3600)
    rush = race(lambda n: page.attend(f"r{n}", f"r{n}", "sponsor" if n < 5 else None), range(75))
    assert tally(rush[:5]) == {"confirmed": 5}
    assert tally(rush[5:]) == {"confirmed": 30, "waiting": 40}
    clock.advance(3600)
    conference = page.client.get_event("conf").reply
    assert (conference["confirmed"], conference["waiting"]) == (100, 6)


def test_a_series(page, clock):
    past, *dates = (clock.after(86400 * week * 7) for week in range(4))
    page.open_series([past, *dates])
    assert page.book(None, "ann", past).status == "closed"
    bookings = race(lambda date: page.book(None, "ann", date), dates * 3)
    assert tally(bookings) == {"confirmed": 2, "user_limit": 7}
    assert len({booking.reply["options"][0] for booking in bookings if booking.ok}) == 2


def test_a_lottery(page, clock):
    page.open_race(2, clock.after(60))
    entries = race(lambda n: page.enter(f"e{n}", f"u{n % 6}", n % 6 == 0), range(12))
    assert tally(entries) == {"entered": 6, "user_limit": 6}
    clock.advance(60)
    published = page.digest()
    draws = race(page.draw, ["4 8 15 16 23 42"] * 3)
    assert {(draw.reply["held"], draw.reply["waiting"], draw.reply["entries_digest"])
            for draw in draws} == {(2, 4, published)}
    winners = [row["user"] for row in clock.site.roster("race").values() if row["status"] == "held"]
    assert "u0" in winners
    clock.advance(2 * 86400)
    assert page.client.get_event("race").reply["waiting"] == 2
