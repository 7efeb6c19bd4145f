"""headcount export --full and --user."""

import csv
import io
import json

import pytest

from contract import Event, expect, new_hall, new_pool
from costs import ask_in_batches, rows_read

from harness import unique, wait_until

SECRET = {"phone": "555-0100", "n": [1.5, "é"]}


def exported(site, *arguments):
    done = site.run("export", "--json", *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_the_full_roster_has_seats_check_ins_and_positions(clock):
    site = clock.site
    hall = new_hall(clock.producer, [('A"', 3, 1, "a"), ("B", 1, 2, "b")], waitlist=True)
    sold = hall.register(seats=['A"-2', 'A"-3'])
    hall.hold(seats="B-1")
    hall.hold(seats="B-2", seconds=5)
    hall.register(quantity=3, options="a")
    hall.change(sold, options="b", wait=True)
    hall.register(quantity=2, options="b")
    checked_in = hall.redeem(sold, quantity=1)
    clock.advance(10, start=False)

    rows = exported(site, hall.name, "--full")
    assert columns(rows, "status", "seats", "codes", "redeemed", "redeemed_at", "position") == [
        ("confirmed", sold["seats"], [], 1, checked_in["redeemed_at"], 2),
        ("held", ["B-1"], [], 0, None, None),
        ("expired", [], [], 0, None, None),
        ("waiting", [], [], 0, None, 1),
        ("waiting", [], [], 0, None, 3)]
    assert all(plain.items() < row.items() for plain, row in zip(exported(site, hall.name), rows))
    table = list(csv.DictReader(io.StringIO(site.run("export", "--full", hall.name).stdout)))
    assert json.loads(table[0]["seats"]) == sold["seats"]


def test_the_full_roster_has_every_code(shared_site, producer):
    pool = new_pool(producer, [f"{n:04}" + "é" * 100 for n in range(1002)])
    sales = [pool.register(quantity=1000), pool.register(), pool.register()]
    pool.cancel(sales[1])
    assert [row["codes"] for row in exported(shared_site, "--full", pool.name)] == [
        sales[0]["codes"], [], sales[2]["codes"]]


def test_a_user_gets_their_registrations_in_every_event(shared_site, producer):
    ann = unique("Änn")
    hall, pool = new_hall(producer, [("A", 1, 2)], waitlist=True), new_pool(producer, ["X1"])
    exact = Event(producer, capacity=9, case_sensitive=True)
    hall.register(id="seated", user=ann, data=SECRET, quantity=2)
    hall.register(user="bob")
    hall.register(id="waits", user=ann.upper())
    pool.register(id="coupon", user=ann)
    exact.cancel(exact.register(id="gone", user=ann))
    exact.register(user=ann.upper())

    rows = sorted(exported(shared_site, "--user", f" {ann}"), key=lambda row: row["registration"])
    names = "event", "registration", "status", "seats", "codes", "position", "data"
    assert columns(rows, *names) == [
        (pool.name, "coupon", "confirmed", [], ["X1"], None, None),
        (exact.name, "gone", "cancelled", [], [], None, None),
        (hall.name, "seated", "confirmed", ["A-1", "A-2"], [], None, SECRET),
        (hall.name, "waits", "waiting", [], [], 2, None)]
    table = list(csv.DictReader(io.StringIO(shared_site.run("export", "--user", ann).stdout)))
    assert [row["record"] for row in table] == ["registration"] * 4
    assert exported(shared_site, "--user", unique()) == []


def test_a_user_gets_every_copy_that_an_erasure_removes_and_nothing_of_others(site):
    site.start()
    event = Event(site.producer, capacity=0, waitlist=True)
    given, guest = event.register(id="given", user="ann", data=SECRET), event.register(
        id="guest", data=SECRET)
    expect(event.extend(given), "wrong_state")
    event.change(given, user="bob", data="his own")
    event.register(id="own", user="ann")
    event.restock(quantity=3)
    event.change(guest, user="ann")
    site.producer.push('{"user":"ann"},{"user":"bob"', '{"user":"joann"')
    event.notices(3)
    wait_until(lambda: len(site.producer.rejected()) == 2)
    wait_until(lambda: not site.query("SELECT * FROM headcount_outbox"))

    rows = exported(site, "--user", "ann")
    assert columns(rows, "record", "registration", "user", "data") == [
        ("registration", "guest", "ann", SECRET), ("registration", "own", "ann", None),
        ("passed_on", "given", None, None),
        ("notice", "own", "ann", None), ("notice", "guest", None, SECRET),
        ("rejected_message", None, None, None)]
    assert all(row["created_at"] for row in rows if row["record"] != "passed_on")
    assert '"bob"' not in json.dumps(rows)
    assert site.run("erase", "ann").returncode == 0
    assert exported(site, "--user", "ann") == []


@pytest.mark.slow
def test_a_long_line_is_numbered_once(site):
    site.start()
    hall = new_hall(site.producer, [("A", 1, 500)], waitlist=True)
    ask_in_batches(site.producer, [hall.request(user="agency") for _ in range(1500)])
    for arguments in [hall.name, "--full"], ["--user", "agency"]:
        rows = []
        assert rows_read(site, lambda: rows.extend(exported(site, *arguments))) < 20 * 1500
        assert [row["position"] for row in rows] == [None] * 500 + list(range(1, 1001))
        assert len({seat for row in rows for seat in row["seats"]}) == 500


def test_says_that_the_list_is_not_whole_without_redis(shared_site, producer, tmp_path):
    user = unique()
    Event(producer, capacity=1).register(user=user)
    done = shared_site.run("export", "--user", user, redis_socket=tmp_path / "nothing")
    assert done.returncode == 2 and user in done.stdout and "lacks what Redis has" in done.stderr


def test_names_words_that_do_not_go_together(shared_site):
    for arguments, cause in [([], "takes EVENT"), (["e", "--user", "ann"], "or else --user"),
                             (["--user", " "], "the user is empty"),
                             (["e", "--outcomes"], "goes with --draw"),
                             (["e", "--full", "--seats"], "only one of")]:
        done = shared_site.run("export", *arguments)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
