"""Changing a hall's plan while it is on sale, and choosing seats against its rules."""

from contract import ABSENT, Event, ask_in_one_batch, cart, expect, new_hall, statuses


def plan(site, hall):
    assert site.run("check", hall.name).returncode == 0
    return [tuple(row.values()) for row in site.query(
        "SELECT seat, `option`, status, run, position FROM headcount_seat_list WHERE event = %s"
        " ORDER BY run, position", hall.name)]


def test_a_house_seat_goes_to_a_guest_while_people_wait(shared_site, producer):
    hall = new_hall(producer, [("A", 1, 2, "stalls")], waitlist=True)
    hall.block_seats(seats="A-1")
    _, waiter = hall.burst(2, options="stalls")
    unblock = hall.step("block_seats", seats="A-1", blocked=False)

    expect(producer.ask(cart(unblock, hall.step(seats="A-2"))), "seat_taken", step=2)
    event = expect(hall.get(), "ok", capacity=1, waiting=1)
    assert event["options"]["stalls"]["capacity"] == 1
    sale = cart(unblock, hall.step(seats="A-1", user="guest"))
    for _ in range(2):
        expect(expect(producer.ask(sale), "ok")["steps"][1], "confirmed", seats=["A-1"])
    expect(hall.look_up(waiter), "waiting")

    back = cart(hall.step("cancel", registration=sale["id"] + ".2"),
                hall.step("block_seats", seats="A-1"))
    expect(producer.ask(back), "ok")
    expect(hall.look_up(waiter), "waiting")
    assert [seat[2] for seat in plan(shared_site, hall)] == ["blocked", "confirmed"]


def test_house_seats_stay_blocked_in_a_choice_that_was_passed_over(shared_site, producer):
    hall = new_hall(producer, [("A", 1, 2, "box"), ("B", 1, 2, "box")], waitlist=True)
    hall.register(seats="A-2")
    hall.block_seats(seats=["A-1", "B-1", "B-2"])
    waiter = hall.register(options="box")
    choices = [{"op": "all", "steps": [hall.step("block_seats", seats=pair, blocked=False),
                                       hall.step(seats=pair)]}
               for pair in (["A-1", "A-2"], ["B-1", "B-2"])]
    expect(expect(producer.ask(op="any", steps=choices), "ok")["steps"][0], "ok", step=2)
    expect(hall.look_up(waiter), "waiting")
    assert [seat[2] for seat in plan(shared_site, hall)] == ["blocked"] + ["confirmed"] * 3


def test_a_row_that_gains_a_seat_seats_the_pair_that_waits(shared_site, producer):
    hall = new_hall(producer, [("A", 1, 3, "stalls"), ("B", 1, 1, "stalls")], waitlist=True)
    hall.register(seats=["A-1", "A-2"])
    pair = expect(hall.register(quantity=2, options="stalls"), "waiting")
    request = hall.request("add_seats", after="A-3", labels=["4"])
    for _ in range(2):
        expect(producer.ask(request), "ok", added=1, capacity=5)
    expect(producer.ask(request | {"after": "B-1"}), "id_conflict")
    expect(hall.look_up(pair), "confirmed", seats=["A-3", "A-4"])
    assert plan(shared_site, hall)[3] == ("A-4", "stalls", "confirmed", 1, 4)


def test_only_the_last_seat_of_a_run_can_be_followed(producer):
    hall = new_hall(producer, [("A", 1, 998, "stalls"), ("B", 1, 2)])
    for fields, field in [({"after": "A-1"}, "after"), ({"after": "Z-1"}, "after"), ({}, "row"),
                          ({"after": "A-998", "row": "B"}, "row"),
                          ({"after": "A-998", "option": "box"}, "option"),
                          ({"after": "B-2", "option": "stalls"}, "option"),
                          ({"after": "A-998", "labels": ["1"]}, "labels"),
                          ({"after": "A-998", "labels": ["x", "y", "z"]}, "after")]:
        expect(hall.add_seats(**{"labels": ["x"]} | fields), "invalid", field=field)
    expect(hall.add_seats(after="A-998", row="A", option="stalls", labels=["x", "y"]), "ok",
           capacity=1002)
    expect(hall.register(seats=["A-y", "A-998"]), "confirmed", seats=["A-998", "A-y"])


def test_unsold_wheelchair_seats_go_to_general_sale(shared_site, producer):
    hall = new_hall(producer, [("W", 1, 3, "wheelchair")], waitlist=True)
    sold, anyone = hall.register(seats="W-1"), hall.register(quantity=2)
    hall.block_seats(seats="W-3")
    expect(hall.remove_seats(seats=["W-1", "W-2"]), "in_use", seats=["W-1"])
    expect(hall.remove_seats(seats=["W-2", "W-9"]), "invalid", field="seats")
    removal = hall.request("remove_seats", seats=["W-2", "W-3"])
    assert expect(producer.ask(removal), "ok", capacity=1, removed=2
                  )["options"]["wheelchair"]["capacity"] == 1
    expect(hall.register(seats="W-2"), "invalid", field="seats")

    hall.add_seats(row="W", labels=["2", "3"])
    expect(producer.ask(removal), "ok", replayed=True, capacity=3, removed=2)
    expect(hall.look_up(anyone), "confirmed", seats=["W-2", "W-3"])
    assert plan(shared_site, hall) == [("W-1", "wheelchair", "confirmed", 1, 1),
                                       ("W-2", None, "confirmed", 2, 1),
                                       ("W-3", None, "confirmed", 2, 2)]

    expect(hall.set(remove_options="wheelchair"), "in_use")
    hall.cancel(sold), hall.remove_seats(seats="W-1")
    expect(hall.set(remove_options="wheelchair"), "ok", options={}, capacity=2)
    assert len(plan(shared_site, hall)) == 2


def test_remove_seats_is_for_halls_and_is_no_step(producer):
    hall = new_hall(producer, [("A", 1, 1)])
    expect(Event(producer, capacity=1).remove_seats(seats="A-1"), "invalid", field="event")
    expect(producer.ask(cart(hall.step("remove_seats", seats="A-1"))), "invalid", step=1)


def test_a_hole_parts_a_run_and_only_its_own_seat_fills_it(shared_site, producer):
    hall = new_hall(producer, [("A", 1, 5)])
    hall.remove_seats(seats=["A-2", "A-4", "A-5"])
    expect(hall.register(quantity=2), "full", available=2, most_together=1)
    expect(hall.add_seats(after="A-1", labels=["2"]), "invalid", field="after")
    expect(hall.add_seats(after="A-3", labels=["4", "6"]), "ok", capacity=4)
    expect(hall.register(quantity=3), "full", most_together=2)
    assert [(seat[0], seat[4]) for seat in plan(shared_site, hall)] == [
        ("A-1", 1), ("A-3", 3), ("A-4", 4), ("A-6", 6)]


def test_a_late_payment_never_gets_another_seat_than_was_held(clock):
    hall = new_hall(clock.producer, [("A", 1, 3, "box")], hold_seconds=5)
    restored, replaced = hall.hold(seats="A-2"), hall.hold(seats="A-3")
    clock.advance(10)
    expect(hall.remove_seats(seats=["A-2", "A-3"]), "ok")
    hall.add_seats(after="A-1", labels=["2", "9"])
    expect(hall.confirm(replaced), "expired")
    expect(hall.confirm(restored), "confirmed", seats=["A-2"])
    clock.site.check()


def test_names_come_and_go_within_one_transaction(shared_site, producer):
    hall = new_hall(producer, [("A", 1, 3, "box")])
    replies = ask_in_one_batch(shared_site, hall, [
        hall.request("remove_seats", seats=["A-1", "A-2", "A-3"]),
        hall.request("add_seats", row="A", labels=["3", "2", "7"]),
        hall.request("remove_seats", seats=["A-2", "A-7"]),
        hall.request("add_seats", after="A-3", labels=["2", "8"]),
        hall.request(quantity=2)])
    assert statuses(replies) == ["ok"] * 4 + ["confirmed"]
    assert plan(shared_site, hall) == [("A-3", None, "confirmed", 2, 1),
                                       ("A-2", None, "confirmed", 2, 2),
                                       ("A-8", None, "free", 2, 4)]


def test_a_lone_seat_may_be_left_by_an_override_or_by_giving_seats_up(producer):
    hall = new_hall(producer, [("A", 1, 9)], no_lone_seats=True)
    party = hall.register(seats=["A-1", "A-2", "A-3"])
    expect(hall.change(party, seats=["A-2", "A-3", "A-4"]), "leaves_lone_seat")
    expect(hall.change(party, seats=["A-2", "A-3"]), "confirmed", seats=["A-2", "A-3"])
    expect(hall.hold(seats="A-8", override="line"), "leaves_lone_seat")
    expect(hall.hold(seats="A-8", override="lone_seats"), "held")
    expect(hall.change(party, seats=["A-5", "A-6"], override=["lone_seats"]), "confirmed")
    expect(hall.register(seats="A-5", override="lone_seats"), "seat_taken", registration=ABSENT)
