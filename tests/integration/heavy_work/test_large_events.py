"""What every transaction on an event loads, however large, leaves room for its requests."""

import itertools
import os
import re
import subprocess
from pathlib import Path

import pytest

from contract import LONG_WORK_S, Event, expect, new_hall, statuses
from costs import assert_small, fill, insert_rows, rows_read, sizes
from faults.daemons import start_capped
from harness import Daemon, headcount_binary

ROOT = Path(__file__).resolve().parents[3]


def commits_and_rows(site, action):
    before = site.database.status("Com_commit")["Com_commit"]
    rows = rows_read(site, action)
    return site.database.status("Com_commit")["Com_commit"] - before, rows


def ask_in_batches(producer, requests):
    replies = producer.ask_many(({"op": "batch", "requests": requests[start:start + 1000]}
                                 for start in range(0, len(requests), 1000)), LONG_WORK_S)
    return [reply for batch in replies for reply in batch["replies"]]


@pytest.mark.slow
def test_looking_up_waiters_in_a_long_line_shares_its_rows(quiet_site):
    hall = new_hall(quiet_site.producer, [(f"R{n}", 1, 10) for n in range(50)], waitlist=True)
    ask_in_batches(quiet_site.producer, [hall.request(id=f"r{n}") for n in range(25_500)])
    names = [f"r{n}" for pair in zip(range(500), range(25_499, 500, -50)) for n in pair]
    replies = []
    commits, rows = commits_and_rows(quiet_site, lambda: replies.extend(
        quiet_site.producer.ask_many((hall.request("get_registration", registration=name)
                                      for name in names), LONG_WORK_S)))
    assert statuses(replies) == ["confirmed", "waiting"] * 500
    assert [reply.get("position") for reply in replies[1::2]] == [
        position if position <= 10_000 else None for position in range(25_000, 0, -50)]
    assert commits < 20 and rows < 300_000, (commits, rows)


@pytest.mark.slow
@pytest.mark.parametrize("lanes", sizes(21_000, 60_000))
def test_joining_and_leaving_a_line_of_many_lanes_shares_their_rows(quiet_site, lanes):
    workshops = [f"workshop-{number:02}" for number in range(100)]
    event = Event(quiet_site.producer, capacity=0, waitlist=True,
                  options=dict.fromkeys(workshops, 50))
    # A waiter's number, in base 20, picks one workshop from each fifth.
    picks = "CONCAT('[\"workshop-', CONCAT_WS('\",\"workshop-', {}), '\"]')".format(", ".join(
        f"LPAD({20 * fifth} + n DIV {20 ** fifth} MOD 20, 2, '0')" for fifth in range(5)))
    fill(quiet_site, event, lanes, "waiting", options=picks)
    insert_rows(quiet_site, "waiters", event, lanes, seq="n", lane="n")
    insert_rows(quiet_site, "lanes", event, lanes, lane="n", options=picks, quantity=1,
                head_seq="n")
    joins = [event.request(options=five)
             for five in itertools.islice(itertools.combinations(workshops, 5), 200)]
    leaves = [event.request("cancel", registration=f"r{n}") for n in range(1, 41)]
    for requests, status in (joins, "waiting"), (leaves, "cancelled"):
        replies = []
        commits, rows = commits_and_rows(quiet_site, lambda: replies.extend(
            quiet_site.producer.ask_many(requests, LONG_WORK_S)))
        assert set(statuses(replies)) == {status}
        assert commits < 8 and rows < 8 * lanes, (commits, rows)


@pytest.mark.parametrize("runs", sizes(2_400, 200_000))
def test_a_hall_of_single_seats_in_many_classes_costs_by_its_seats(site, runs):
    with site.start():
        hall = Event(site.producer, seats=True, options={f"c{n}": {} for n in range(300)})
    insert_rows(site, "runs", hall, runs, run="n - 1", row_name="CONCAT('R', n - 1)",
                option_name="CONCAT('c', (n - 1) MOD 300)", labels="'1'", states="'.'")
    site.run("check", "--repair")
    assert site.value("SELECT SUM(LENGTH(gaps)) FROM headcount_seat_gaps") < 8 * runs
    daemon = start_capped(site, 1024)
    sold = site.producer.ask_many(hall.request(options=f"c{n % 300}") for n in range(600))
    assert [reply["seats"] for reply in sold] == [[f"R{n}-1"] for n in range(600)]
    hall.cancel(sold[299])
    expect(hall.register(options="c299"), "confirmed", seats=["R299-1"])
    assert_small(daemon)
    site.check()


def test_an_index_of_gaps_that_spells_out_its_empty_groups_is_read_and_shortened(site):
    def stored():
        return site.value("SELECT gaps FROM headcount_seat_gaps WHERE option_name = 'box'")

    site.start()
    hall = new_hall(site.producer, [*((f"R{n}", 1, 1) for n in range(80)), ("Box", 1, 2, "box")])
    site.query("UPDATE headcount_seat_gaps SET gaps = %s WHERE option_name = 'box'",
               ",," * 10 + "2,,")
    site.check()
    expect(hall.register(), "confirmed", seats=["R0-1"])
    assert len(stored()) < 10
    expect(hall.register(options="box", quantity=2), "confirmed", seats=["Box-1", "Box-2"])


@pytest.mark.slow
def test_describing_an_event_takes_instructions_in_proportion_to_its_options(site, monkeypatch):
    # Valgrind counts instructions, whatever else the machine does, but cannot run beside ASan.
    if b"libasan" in Path(headcount_binary()).read_bytes():
        subprocess.run([ROOT / "dev", "build"], check=True, capture_output=True)
        monkeypatch.setenv("HEADCOUNT_BINARY", str(ROOT / "build/headcount"))

    def instructions(option_count):
        counter = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={os.devnull}"]
        with Daemon(site.settings, wrapper=counter) as daemon:
            daemon.wait_active()
            event = Event(site.producer, capacity=5_000,
                          options={f"o{n}": {"reserved": 1} for n in range(option_count)})
            for _ in range(20):
                event.get()
        return int(re.search(r"Collected : (\d+)", daemon.log)[1])

    none, few, many = map(instructions, (0, 100, 1000))
    assert (many - none) / (few - none) < 12
