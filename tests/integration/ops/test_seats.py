"""Numbered seats."""

import random

import pytest

from contract import ABSENT, expect, new_hall
from costs import rows_read, sizes
from model import Model


def test_an_aisle_parts_a_row(producer):
    hall = new_hall(producer, [("A", 1, 2), ("A", 3, 4)])
    expect(hall.register(quantity=3), "full", most_together=2, available=4)
    expect(hall.register(quantity=3, together=False), "confirmed", seats=["A-1", "A-2", "A-3"])


def test_avoiding_a_lone_seat_never_costs_a_sale(producer):
    hall = new_hall(producer, [("A", 1, 3), ("B", 1, 3)], no_lone_seats=True)
    expect(hall.register(seats=["B-2", "B-3"]), "confirmed")
    expect(hall.register(quantity=2), "confirmed", seats=["A-1", "A-2"])


def test_picked_seats_imply_their_price_class_and_are_never_given_twice(producer):
    hall = new_hall(producer, [("A", 6, 1, "box")], no_lone_seats=True, waitlist=True)
    expect(hall.hold(seats=["A-3", "A-4"]), "held", seats=["A-4", "A-3"], options=["box"])
    expect(hall.register(seats=["A-2", "A-3"]), "seat_taken", seats=["A-3"])
    expect(hall.block_seats(seats=["A-3", "A-1"]), "in_use", seats=["A-3"])
    expect(hall.register(wait=False), "full", available=4, room=0)


def test_no_option_is_blamed_when_the_seats_without_a_class_have_run_out(producer):
    hall = new_hall(producer, [("A", 1, 1, "box"), ("B", 1, 1)], options={"child": 0})
    boxed = hall.register(options="box")
    expect(hall.change(boxed, options="child"), "full", option="child")
    expect(hall.register(), "confirmed")
    expect(hall.change(boxed, options="child"), "full", option=ABSENT)
    expect(hall.register(options="child"), "full", option=ABSENT)


def test_a_refusal_to_block_lists_the_first_hundred_taken_seats(producer):
    row = '"' * 250
    hall = new_hall(producer, [(row, 1, 1000)])
    seats = [f"{row}-{label}" for label in range(1, 1001)]
    for first in range(0, 1000, 100):
        expect(hall.register(seats=seats[first:first + 100]), "confirmed")
    request = hall.request("block_seats", seats=seats)
    expect(producer.ask(request), "in_use", seats=seats[:100])
    expect(producer.ask(request), "in_use", seats=seats[:100], replayed=True)


@pytest.mark.parametrize("op, fields, field", [
    ("add_seats", {"row": "A", "labels": [9, 5]}, "labels"),
    ("add_seats", {"row": "B", "labels": [1, 1]}, "labels"),
    ("add_seats", {"row": "B" * 254, "labels": [1]}, "labels"),
    ("register", {"quantity": 101}, "quantity"),
    ("register", {"seats": ["A-1"], "quantity": 2}, "quantity"),
    ("register", {"seats": ["a-1"]}, "seats"),
    ("restock", {"quantity": 1}, "event"),
    ("set_event", {"capacity": 9}, "capacity"),
    ("set_event", {"waitlist_order": "strict"}, "waitlist_order"),
])
def test_a_malformed_request_names_its_field(producer, op, fields, field):
    expect(new_hall(producer, [("A", 1, 5)]).ask(op, **fields), "invalid", field=field)


@pytest.mark.parametrize("fields", [{}, {"from": 1}, {"from": 1, "to": 1001}, {"labels": []},
                                    {"from": 1, "to": 2, "labels": [3]}])
def test_a_run_has_1_to_1000_seats_that_are_named_one_way(producer, fields):
    expect(new_hall(producer, [("A", 1, 5)]).add_seats(row="B", **fields), "invalid")


@pytest.mark.slow
def test_a_hall_has_at_most_200_000_seats(producer):
    hall = new_hall(producer, [(row, 1, 1000) for row in range(200)])
    expect(hall.add_seats(row="one more", labels=1), "invalid", field="labels")
    expect(hall.get(), "ok", capacity=200_000)


def random_request(choose, event):
    live = [r.name for r in event.having("confirmed")]
    party = {"quantity": choose([1, 1, 2, 2, 3, 4, 5, 9]), "options": choose([[], [], ["box"]]),
             "together": choose([True, True, False])}
    return choose([party | {"op": "register"}] * 4 + [
        {"op": "register", "seats": [choose(list(event.seat_map))]},
        {"op": "cancel", "registration": choose(live or ["nobody"]), "keep": choose([0, 0, 1])},
        party | {"op": "change", "registration": choose(live or ["nobody"])}])


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow)
                                       for seed in range(2, 12))])
def test_every_choice_in_a_hall_of_many_runs_is_the_one_that_brute_force_makes(producer, seed):
    choose, model = random.Random(seed).choice, Model(now=0)
    runs = [(f"R{n}", 1, choose(range(1, 19)), choose([None, None, "box"])) for n in range(40)]
    hall = new_hall(producer, runs)
    model.decide(hall.request("set_event", seats=True))
    for row, first, last, option in runs:
        model.decide(hall.request("add_seats", row=row, to=last, option=option, **{"from": first}))
    for _ in range(40):
        burst = []
        for _ in range(choose([1, 2, 30])):
            request = hall.request(**random_request(choose, model.events[hall.name]))
            burst.append((request, model.decide(request)))
        for reply, (request, wanted) in zip(producer.ask_many(r for r, _ in burst), burst):
            assert reply | {"message": True} == wanted | {"message": True}, request


@pytest.mark.parametrize("seats", sizes(12_000, 60_000))
def test_a_lone_request_reads_hardly_more_rows_in_a_stadium_than_in_a_hall(quiet_site, seats):
    def cost(hall):
        # The least of several, because the daemon's polls read rows too.
        return min(rows_read(quiet_site, lambda: expect(hall.register(quantity=2), "confirmed"))
                   for _ in range(5))

    def empty_and_nearly_full(seats):
        hall = new_hall(quiet_site.producer, [(row, 1, 30) for row in range(seats // 30)])
        empty = cost(hall)
        # This leaves a lone seat in nearly every run.
        hall.burst(seats // 30 - 3, quantity=29)
        return empty, cost(hall)

    def overhead():
        return min(rows_read(quiet_site, lambda: None) for _ in range(5))

    small, large = empty_and_nearly_full(600), empty_and_nearly_full(seats)
    print(f"rows read, empty and nearly full: {small} and {large}, of which {overhead()} to count")
    assert max(large) - overhead() <= 2 * (min(small) - overhead())
