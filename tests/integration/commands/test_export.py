"""headcount export."""

import csv
import io
import json
import re
import signal
import subprocess
from datetime import datetime
from pathlib import Path

import pytest
from contract import Event

from harness import run_headcount, unique
from harness.daemon import command_line, environment


def exported(site, *arguments):
    done = site.run("export", *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    if "--json" in arguments:
        return [json.loads(line) for line in done.stdout.split("\n")[:-1]]
    return list(csv.DictReader(io.StringIO(done.stdout)))


def as_exported(view_row):
    def convert(name, value):
        if isinstance(value, datetime):
            return value.isoformat(timespec="milliseconds") + "Z"
        return json.loads(value) if name in ("options", "data") and value else value

    return {name: convert(name, value) for name, value in view_row.items() if name != "user_key"}


def test_the_roster_is_the_views_oldest_first(clock):
    site, producer = clock.site, clock.site.producer
    event = producer.new_event(capacity=4, waitlist=True, options={"a": 9, "b": 9})
    producer.ask_many([{"event": event} | request for request in [
        {"id": "z", "user": "Ann", "options": ["b", "a"], "data": {"n": [1, "x\ny\x9b"]}},
        {"id": "y", "op": "hold", "seconds": 5},
        {"id": "x", "op": "hold", "quantity": 2},
        {"id": "w", "quantity": 4},
        {"id": "v"}, {"op": "cancel", "registration": "v"},
    ]])
    site.daemons[-1].stop()
    site.database.freeze_clock(int(site.value("SELECT @@timestamp") * 1000) + 6_000)

    rows = exported(site, "--json", event)
    assert rows == [as_exported(site.roster(event)[name]) for name in "zyxwv"]
    assert [row["status"] for row in rows] == "confirmed expired held waiting cancelled".split()
    first = exported(site, event)[0]
    assert first == rows[0] | {"quantity": "1", "options": '["a","b"]', "expires_at": "",
                               "data": '{"n":[1,"x\\ny\\u009b"]}'}


def test_a_hold_that_was_sold_or_released_has_no_expiry(shared_site, producer):
    event = producer.new_event(capacity=2)
    producer.ask_many([{"event": event} | request for request in [
        {"id": "sold", "op": "hold"}, {"op": "confirm", "registration": "sold"},
        {"id": "left", "op": "hold"}, {"op": "release", "registration": "left"},
    ]])
    assert [(row["status"], row["expires_at"]) for row in exported(shared_site, event)] == [
        ("confirmed", ""), ("cancelled", "")]


def test_the_codes_are_the_views_in_the_order_added(shared_site, producer):
    event = producer.new_event(codes=True)
    producer.ask_many([{"event": event} | request for request in [
        {"op": "add_codes", "codes": ["D", "C", "B", "A"]},
        {"id": "one"}, {"id": "two"}, {"op": "cancel", "registration": "two"},
        {"op": "redeem", "code": "A"},
    ]])
    for expires, statuses in [("never", "issued void free"), (1, "expired void expired")]:
        producer.ask(op="set_event", event=event, codes_expire_at=expires)
        view = shared_site.query(
            "SELECT * FROM headcount_code_list WHERE event = %s ORDER BY code DESC", event)
        rows = exported(shared_site, "--codes", "--json", event)
        assert rows == [as_exported(row) for row in view]
        assert [row["status"] for row in rows] == [*statuses.split(), "redeemed"]


def test_held_and_expiring_codes_are_as_in_the_view_while_no_daemon_runs(clock):
    site, pool = clock.site, Event(clock.producer, codes=True)
    done = site.run("import", "--expires", clock.after(5), "--as-is", pool.name, "-",
                    input="A1\nB2\nC3\n")
    assert done.stdout == "3 added, 0 duplicates\n"
    pool.add_codes(codes=["D4", "E5", "F6"])
    pool.register(id="sold")
    pool.hold(code="B2")
    pool.hold(code="D4", id="kept")
    pool.hold(code="E5", seconds=5)
    pool.ask("void_codes", codes="F6")
    for seconds, statuses in [(4, "issued held free held held void"),
                              (1, "expired expired expired held free void")]:
        clock.advance(seconds, start=False)
        rows = exported(site, "--codes", "--json", pool.name)
        assert rows == [as_exported(row) for row in
                        site.query("SELECT * FROM headcount_code_list ORDER BY code")]
        assert [row["status"] for row in rows] == statuses.split()


def test_formulas_are_disarmed_and_import_reads_them_back(shared_site, producer):
    event, copy = producer.new_event(codes=True), unique()
    codes = ["=1+1", "+1", "-x", '@a,"b"', "a;=b", "1-1", "it's"]
    producer.ask(op="add_codes", event=event, codes=codes)
    assert [row["code"] for row in exported(shared_site, "--codes", event)] == [
        "'=1+1", "'+1", "'-x", '\'@a,"b"', "a;=b", "1-1", "it's"]
    text = shared_site.run("export", "--codes", event).stdout
    assert '"a;=b"' in text
    shared_site.run("import", copy, "-", input=text)
    assert [row["code"] for row in exported(shared_site, "--codes", "--json", copy)] == codes


def test_an_empty_roster_has_its_header(shared_site, producer):
    event = producer.new_event(capacity=1)
    assert shared_site.run("export", event).stdout == (
        "event,registration,user,quantity,options,status,created_at,expires_at,data\n")


def test_names_what_is_wrong(shared_site, producer, empty_site):
    event = producer.new_event(capacity=1)
    for site, arguments, cause in [
        (shared_site, ["' OR '1'='1"], "there is no event"),
        (shared_site, ["--codes", event], "is not a code pool"),
        (shared_site, ["--seats", event], "has no numbered seats"),
        (shared_site, ["--draw", event], "has no lottery"),
        (shared_site, ["--draw", "--codes", event], "only one of"),
        (empty_site, [event], "headcount migrate"),
    ]:
        done = site.run("export", *arguments)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    with open("/dev/full", "w") as full:
        done = run_headcount("export", event, settings=shared_site.settings, stdout=full)
    assert done.returncode == 2 and "No space left" in done.stderr


@pytest.mark.slow
def test_memory_does_not_grow_with_the_roster(site):
    site.start()
    event = site.producer.new_event(capacity="unlimited")
    site.producer.ask_many([{"event": event, "data": "x" * 4000}] * 20_000)
    # ASan would otherwise keep all that is freed.
    env = environment(site.settings) | {"ASAN_OPTIONS": "quarantine_size_mb=1"}
    with subprocess.Popen(command_line(["export", event]), env=env, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        peaks_mib = []
        for read_mib in 1, 70:
            assert len(process.stdout.read(read_mib << 20)) == read_mib << 20
            status = Path(f"/proc/{process.pid}/status").read_text()
            peaks_mib.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10)
        assert peaks_mib[0] < 64 and peaks_mib[1] < peaks_mib[0] + 8
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)
