from racing import race, tally

PAGE = "recipes/theatre.md"


def test_no_seat_is_sold_twice(page):
    client = page.client
    for show in "may", "june", "may":
        page.open_show(show)
    assert page.pick(None, "may", "ann", ["A-2", "A-3"]).status == "leaves_lone_seat"
    picks = race(lambda n: page.pick(f"p{n}", "may", f"u{n}", ["A-1", "A-2"]), range(6))
    assert tally(picks) == {"held": 1, "seat_taken": 5}
    assert page.best(None, "may", "bob", 5).reply["most_together"] == 4
    parties = race(lambda n: page.best(f"b{n}", "may", f"u{n}", 4), range(6))
    assert tally(parties) == {"held": 2, "full": 4}
    client.register("may", quantity=4, id="waiter")
    upgrades = race(lambda party: page.upgrade(None, "may", party.id), filter(None, parties))
    assert tally(upgrades) == {"held": 1, "full": 1}
    assert client.get_registration("may", "waiter").status == "confirmed"

    page.open_show("july")
    assert page.subscribe(None, ["june", "may"], "cy", ["A-2", "A-3"]).status == "seat_taken"
    seasons = race(lambda shows: page.subscribe(None, shows, "cy", ["A-2", "A-3"]),
                   [["june", "july"], ["july", "june"]] * 3)
    assert tally(seasons) == {"ok": 1, "seat_taken": 5}


def test_house_seats_pass_the_line_and_wheelchair_seats_go_to_it(page):
    client = page.client
    page.open_show("may")
    client.block_seats("may", "B-1")
    client.register("may", quantity=7, together=False)
    assert client.register("may", id="waiter").status == "waiting"
    guests = race(lambda n: page.seat_guest(f"g{n}", "may", f"critic-{n}", ["B-1"]), range(4))
    assert tally(guests) == {"ok": 1, "seat_taken": 3}

    assert page.pick(None, "may", "ann", ["W-1"]).reply["options"] == ["wheelchair"]
    freed = race(lambda label: page.free_wheelchair_seat(f"free-{label}", "may", label), "1122")
    assert tally(freed) == {"in_use": 2, "ok": 2}
    assert client.get_registration("may", "waiter").reply["seats"] == ["W-2"]
