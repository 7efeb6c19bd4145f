"""Loading a hall's plan, drawing it, and listing its seats."""

import json

from contract import Event, expect
from terminal import running

PLAN = """Row;From;To;Labels;Option
B;5;8;;stalls
B;1;4;;stalls
A;;;2, 4, 6;
A;;;"5;3;1";
AA;1;4;;
"""


def new_hall(site, plan):
    hall = Event(site.producer, seats=True)
    done = site.run("load", "-", "op=add_seats", f"event={hall.name}", input=plan)
    assert done.returncode == 0, done.stdout + done.stderr
    return hall


def drawing(site, hall):
    with running(site.settings, "status", hall.name, LC_ALL="C") as command:
        assert command.finish() == 0, command.output
        return command.output.split("\n\n", 2)[2].splitlines()


def test_a_hall_is_loaded_drawn_and_listed(clock):
    site = clock.site
    hall = new_hall(site, PLAN)
    expect(hall.register(id="sold", seats=["B-1", "B-2"]), "confirmed")
    expect(hall.hold(seats=["A-5", "A-3"]), "held")
    expect(hall.hold(seats="A-6", seconds=5), "held")
    expect(hall.ask("block_seats", seats="AA-4"), "ok")
    clock.advance(10, start=False)
    assert drawing(site, hall) == [
        "A    ++.  ...   4 free",
        "B   ##..  ....  6 free",
        "AA     ...x     3 free",
        "",
        "# confirmed  + held  . free  x blocked",
    ]

    lines = site.run("export", "--seats", "--json", hall.name).stdout.splitlines()
    seats = [json.loads(line) for line in lines]
    assert seats == site.query("SELECT * FROM headcount_seat_list ORDER BY run, position")
    assert [seat["seat"] for seat in seats[3:5]] == ["B-8", "B-1"]
    header, *rows = site.run("export", "--seats", hall.name).stdout.splitlines()
    assert header == "event,seat,row,option,status,registration,run,position"
    assert rows[4] == f"{hall.name},B-1,B,stalls,confirmed,sold,2,1"


def test_a_large_hall_is_summed_up_by_rows(shared_site):
    hall = new_hall(shared_site, "row,from,to\n10,1,100\n9,1,100\n9,101,200\n")
    hall.register(quantity=50)
    hall.ask("block_seats", seats="9-1")
    assert drawing(shared_site, hall) == [
        "9   ..............................  0/199 confirmed, 1 blocked",
        "10  ###############...............  50/100 confirmed",
    ]


def test_a_hall_with_holes_and_a_run_that_grew(shared_site):
    hall = new_hall(shared_site, "row,from,to\nA,1,4\nB,1,2\nC,1,2\n")
    hall.remove_seats(seats=["A-2", "B-1", "B-2", "C-2"])
    hall.add_seats(after="A-4", labels=["5", "6"])
    hall.hold(seats=["A-5", "A-6"])
    assert drawing(shared_site, hall)[:3] == ["A  . ..++  3 free", "C    .     1 free", ""]
    seats = shared_site.run("export", "--seats", hall.name).stdout.splitlines()[1:]
    assert [seat.split(",")[1] for seat in seats] == ["A-1", "A-3", "A-4", "A-5", "A-6", "C-1"]
    full = json.loads(shared_site.run("export", "--full", "--json", hall.name).stdout)
    assert full["seats"] == ["A-5", "A-6"]
    assert shared_site.run("check", hall.name).returncode == 0
