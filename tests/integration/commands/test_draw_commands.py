"""What export and status show of lotteries and reserved places."""

import json
import re
import subprocess
import sys
from pathlib import Path

from contract import Event, cart, expect

MANUAL = Path(__file__).resolve().parents[3] / "docs/protocol/lotteries.md"
NAMES = ["=1+1", "'=1+1", "'", "-7", " @x ", 'a,"b"', "é", "😀", "\uffee", "\u2028", "a", "a b"]


def check_draw(folder, text, digest, seed):
    """Runs the manual's script, and gives what it said."""
    [script] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S)
    (folder / "draw.csv").write_text(text, "utf-8")
    done = subprocess.run([sys.executable, "-c", script, folder / "draw.csv", digest, seed],
                          capture_output=True, text=True)
    assert (done.returncode == 0) == (done.stderr == "")
    return done.stdout + done.stderr


def test_anyone_can_check_a_draw(shared_site, producer, tmp_path):
    event = Event(producer, capacity=3, entries_until="2999-01-01T00:00:00Z", draw="manual")
    entries = [expect(event.register(id=name, user=n, priority=n % 3), "entered")
               for n, name in enumerate(NAMES)]
    event.cancel(event.register(user="left early"))
    early = shared_site.run("export", "--draw", event.name)
    assert "not closed yet" in early.stderr

    event.set(entries_until=1)
    digest = event.get()["entries_digest"]
    event.cancel(entries[0])
    closed = shared_site.run("export", "--draw", "--json", event.name)
    assert [json.loads(line) for line in closed.stdout.split("\n")[:-1]] == [
        {"registration": name, "priority": n % 3, "rank": None} for n, name in enumerate(NAMES)]

    expect(event.ask("draw", seed="beacon 7"), "ok")
    event.get()
    drawn = shared_site.run("export", "--draw", event.name)
    header, first, second, *rest = drawn.stdout.split("\n")
    assert (header, drawn.stderr) == ("registration,priority,rank", "")
    assert not re.search(r'^"?\s*[-=+@]', drawn.stdout, re.M)
    assert check_draw(tmp_path, drawn.stdout, digest, "beacon 7").splitlines() == [
        "These are the entries that were closed, in the order that the seed gives.",
        "That does not show who got the places."]
    assert "not the order" in check_draw(tmp_path, drawn.stdout, digest, "beacon 8")
    for rows, verdict in [
        ([second[:-1] + "1", first[:-1] + "2", *rest], "not the order"),
        ([first[:-1] + "2", second[:-1] + "1", *rest], "not the order"),
        ([second, *rest], "not the entries"),
        (["friend,2,1", second, *rest], "not the entries"),
        ([first.replace(",2,", ",9,"), second, *rest], "not the entries"),
    ]:
        assert verdict in check_draw(tmp_path, "\n".join([header, *rows]), digest, "beacon 7")


def test_the_outcomes_show_who_passed_a_better_entry(shared_site, producer, tmp_path):
    event = Event(producer, capacity=2, entries_until="2999-01-01T00:00:00Z", draw="manual",
                  waitlist_order="fill", options={"a": 0, "b": 9})
    asks = {"group": {"quantity": 9}, "other": {"options": "a"}, "won": {}, "also": {},
            "next": {}, "friend": {}, "last": {}}
    for n, (name, fields) in enumerate(asks.items()):
        event.register(id=name, user=name, priority=9 - n, **fields)
    event.set(entries_until=1)
    digest = event.get()["entries_digest"]

    def export():
        event.get()
        return shared_site.run("export", "--draw", event.name, "--outcomes").stdout

    assert export().splitlines()[:2] == ["registration,priority,rank,quantity,options,status",
                                         "group,9,,9,[],entered"]
    event.draw(seed="7")
    assert check_draw(tmp_path, export(), digest, "7").splitlines()[1:] == [
        "No entry has places while a better one that asks for no more still waits."]
    expect(producer.ask(cart(event.step("restock", quantity=1),
                             event.step("admit", registration="friend"))), "ok")
    assert check_draw(tmp_path, export(), digest, "7").splitlines()[1:] == [
        "'friend' (rank 6) has places, while 'next' (rank 5) still waits."]


def test_status_shows_reserved_places_and_entries(shared_site, producer):
    event = Event(producer, capacity=20, entries_until="2999-01-01T00:00:00Z", options={
        "guest": {"reserved": 4, "reserved_until": 1}, "sponsor": {"capacity": 9, "reserved": 5}})
    event.register(options="sponsor", quantity=2, override="line")
    event.register(user="ann")
    event.register(user="bob", options="guest")
    lines = shared_site.run("status", event.name).stdout.splitlines()
    assert [line.rsplit("  ", 1)[1] for line in lines[-3:]] == [
        "2/20 confirmed, 3 reserved, 2 entered", "0 confirmed, 1 entered",
        "2/9 confirmed, 3 reserved"]

    [shown] = json.loads(shared_site.run("status", "--json", event.name).stdout)["events"]
    reply = event.get()
    for name, option in shown.pop("options").items():
        assert "reserved" in option and option.items() <= reply["options"][name].items()
    assert shown["entered"] == 2 and shown.items() <= reply.items()

    event.ask("cancel_event")
    assert "0/20 confirmed, cancelled\n" in shared_site.run("status", event.name).stdout
