"""headcount load on other systems' files, and the flags that fit them to requests."""

import json
import re
import shlex
from pathlib import Path

import pytest

from deployment.downloads import ROOT
from harness import run_headcount, unique

EXPORTS = Path(__file__).parent / "exports"


def run_documented(site, name, *more, index=0):
    page = (ROOT / "docs/other-systems.md").read_text().replace("\\\n", "")
    command = re.findall(rf"^headcount load {name} (.*)", page, re.M)[index]
    return site.run("load", EXPORTS / name, *shlex.split(command), *more)


def stock(site):
    rows = site.query("SELECT event, available FROM headcount_availability")
    return {row["event"]: row["available"] for row in rows}


def faults(done):
    """By line."""
    return {int(line): cause for line, cause in re.findall(r"^headcount: [^:]+: line (\d+): (.*)",
                                                           done.stderr, re.M)}


def dry_run(text, *arguments):
    return run_headcount("load", "--dry-run", "-", *arguments, input=text)


def first_request(text, *arguments):
    """Its id stands for all the requests."""
    done = dry_run(text, *arguments)
    assert done.stdout, done.stderr
    return json.loads(done.stdout.splitlines()[1])


@pytest.mark.parametrize("name, expected, causes, summary", [
    ("shopify.csv", {"mug/Red@Berlin": 10, "mug/Red@Köln": 12, "mug/Blue@Berlin": 0,
                     "poster/Default Title@Berlin": 1249},
     {5: "must be a whole number"}, "5 rows: 4 ok, 1 skipped as bad"),
    ("shopify-new.csv", {"mug/Red@Berlin": 10, "mug/Red@Köln": 12, "mug/Blue@Berlin": 0},
     {5: "must be a whole number"}, "4 rows: 3 ok, 1 skipped as bad"),
    ("woocommerce.csv", {"tee-s": 8, "tee-m": 0, "00417": 0},
     {2: "is required", 6: "is required", 7: "event", 8: "are empty", 10: "is required"},
     "8 rows: 3 ok, 5 skipped as bad"),
    ("magento.csv", {"24-MB01": 126, "24-MB04": 7, "WS12-XS-Blue": 0}, {}, "5 rows: 5 ok"),
])
def test_a_shops_export_loads_once_with_the_documented_command(site, name, expected, causes,
                                                               summary):
    site.start()
    done = run_documented(site, name)
    assert done.returncode == bool(causes), done.stderr
    assert done.stdout == f"{summary}\n{len(expected)} events created\n"
    assert stock(site) == expected and faults(done).keys() == causes.keys()
    assert all(causes[line] in fault for line, fault in faults(done).items()), done.stderr
    sold = next(iter(expected))
    site.producer.ask(op="restock", event=sold, quantity=-1)
    assert "replayed" in run_documented(site, name).stdout
    assert stock(site) == expected | {sold: expected[sold] - 1}


def test_four_decimals_are_read_after_a_comma_too():
    def counts(*cells):
        return "event;on_shelf\n" + "".join(f"e{n};{cell}\n" for n, cell in enumerate(cells))

    assert first_request(counts("100,0000", "7.0000", "0,0000"), "op=restock") == first_request(
        counts(100, 7, 0), "op=restock")
    assert sorted(faults(dry_run(counts("100,000", "7,5000", "1000,000"), "op=restock"))) == [
        2, 3, 4]


@pytest.mark.parametrize("name", ["shopify.csv", "shopify-new.csv"])
def test_a_count_of_the_shelf_includes_what_is_sold_but_not_what_is_unavailable(site, name):
    site.start()
    ask, mug = site.producer.ask, "mug/Red@Berlin"
    ask(op="restock", event=mug, quantity=20)
    ask(id="order", event=mug, quantity=5)
    ask(op="redeem", event=mug, registration="order", quantity=3)
    ask(op="restock", event="mug/Red@Köln", quantity=1)
    run_documented(site, name, index=1)
    assert stock(site) == {mug: 10, "mug/Red@Köln": 12}


def test_a_guest_list_loads_with_the_documented_command(site):
    site.start()
    site.producer.new_event(event="conf", capacity=9)
    done = run_documented(site, "guests.csv")
    assert (done.returncode, done.stdout) == (0, "5 rows: 2 confirmed, 3 left out by --where\n")
    assert sorted(row["user"] for row in site.roster("conf").values()) == [
        "ann@example.org", "dee@example.org"]


def test_a_regular_import_records_only_what_has_changed(site):
    site.start()
    run_documented(site, "magento.csv", "--run", "Monday")
    site.producer.ask(op="restock", event="24-MB04", quantity=-2)
    done = run_documented(site, "magento.csv", "--run", "Tuesday", "skip_unchanged=true")
    assert done.stdout == "5 rows: 5 ok\n0 events created\n"
    rows = site.query("SELECT event, quantity FROM headcount_supply")
    assert sorted((row["event"], row["quantity"]) for row in rows) == [
        ("24-MB01", 126), ("24-MB04", -2), ("24-MB04", 2), ("24-MB04", 7), ("WS12-XS-Blue", 0)]


def test_a_hall_loads_with_the_documented_command(site):
    site.start()
    site.producer.new_event(event="hall", seats=True)
    done = run_documented(site, "hall.csv")
    assert (done.returncode, done.stdout, done.stderr) == (0, "11 rows: 11 ok\n", "")
    assert "11 replayed" in run_documented(site, "hall.csv").stdout

    def take(option, quantity):
        return site.producer.ask(event="hall", options=[option], quantity=quantity)

    assert take("Gold", 4)["most_together"] == 3
    assert take("Gold", 3)["seats"] == ["Stalls A-1", "Stalls A-2", "Stalls A-3"]
    assert take("Silver", 4)["seats"] == [f"Côté jardin A-{n}" for n in (4, 3, 2, 1)]


SEATS = ["op=add_seats", "event=e"]


@pytest.mark.parametrize("runs", [
    ["1 2 3", "5 6"], ["9 8 7", "1 2"], ["2 3", "02 01"], ["K1 K2", "K5", "L6 L7"],
    ["11 12 12a 14"], ["x y z"], ["1", "3", "5"], ["9" * 30 + " a"],
    [" ".join(map(str, range(1000))), "1000 1001"],
], ids=lambda runs: "|".join(runs)[:20])
def test_single_seats_are_joined_into_runs(runs):
    single = "row,label\n" + "".join(f"A,{label}\n" for run in runs for label in run.split())
    joined = "".join(json.dumps({"row": "A", "labels": run.split()}) + "\n" for run in runs)
    assert first_request(single, *SEATS, "--as-is") == first_request(joined, *SEATS, "--as-is")


@pytest.mark.parametrize("text, same, arguments", [
    ("row,label,option\nA,1,\nA,2,x\nB,3,x\n", "row,labels,option\nA,1,\nA,2,x\nB,3,x\n", SEATS),
    ('{"row":"B","from":"1","to":"2"}\n{"row":"A","label":1}\n{"label":"2","row":"A"}',
     'row,labels,from,to\nB,,1,2\nA,"1,2",,\n', SEATS),
    ('row,label\nA,"a,b"\n', '{"row":"A","labels":["a,b"]}', SEATS),
    ("row,label\nA,x\n,y\nA,z\n", "row,labels\nA,x\nA,z\n", [*SEATS, "--skip-bad", "--as-is"]),
    ("event,on_hand\na,1\nb,2\na,3\na,5\n", "event,on_hand\na,9\nb,2\n", ["op=restock", "--sum"]),
    ("id,event,on_hand\n1,a,1\n2,a,1\n", "id,event,on_hand\n1,a,2\n", ["op=restock", "--sum"]),
    ("event,on_hand,quantity\na,1,\na,2,\na,,7\na,,7\na,4,\na,4,\n",
     "event,on_hand,quantity\na,3,\na,,7\na,,7\na,8,\n", ["op=restock", "--sum"]),
    ("event,on_hand\na,1\na,none\na,2\n", "event,on_hand\na,3\n",
     ["op=restock", "--sum", "--skip-bad"]),
    ("event,on_hand\na,1\nb,2\na,3\nc,x\na,5\n", "event,on_hand\nb,2\n",
     ["op=restock", "--skip-bad"]),
])
def test_rows_that_are_joined_or_skipped_give_the_requests_of_a_plain_file(text, same, arguments):
    plain = [word for word in arguments if word not in ("--sum", "--skip-bad")]
    assert first_request(text, *arguments) == first_request(same, *plain)


@pytest.mark.parametrize("text, arguments, expected", [
    ("SKU;Shop\n007;a,b\n", ["--set", "event={sku}@{ SHOP }"], {"event": "007@a,b"}),
    ('SKU,Shop\n"=""007""",\n', ["--set", "event={SKU} {Shop}"], {"event": "007"}),
    ("SKU,Mail\na,\n", ["--set", "event={SKU}", "--set", "user={Mail}"], {"event": "a"}),
    ('A,B\n"x""}",{A}\n', ["--set", "event={A}={B}"], {"event": 'x"}={A}'}),
    ("event,user\ne,ann\n", ["--set", "id={event}-{user}"],
     {"event": "e", "user": "ann", "id": "e-ann"}),
    ("event,Row\ne,7\n", ["--set", "event={event}/{Row}"], {"event": "e/7"}),
    ("A,B,C\na,b,c\n", ["--set", "event={A}{B}", "--map", "B=user", "--data"],
     {"event": "ab", "user": "b", "data": {"C": "c"}}),
    ("ID,user,,N\n7,ann,x,2\n", ["--set", "event=p{ID}", "--map", "N=quantity", "--ignore-others"],
     {"event": "p7", "quantity": "2"}),
    ("A,B,N\na,b,1 000\n",
     ["--set", "options={A},{B}", "--set", "quantity={N}", "--set", "event=e"],
     {"event": "e", "options": ["a", "b"], "quantity": "1000"}),
    ('{"sku":"\\u00e9\\"","n":7,"user":"x"}', ["--set", "event={SKU}/{n}", "--ignore-others"],
     {"event": 'é"/7'}),
    ("event,Label\ne,x\n", ["--data"], {"event": "e", "data": {"Label": "x"}}),
])
def test_fields_are_built_from_cells(text, arguments, expected):
    request = first_request(text, *arguments)
    assert request == {"id": request["id"]} | expected


@pytest.mark.parametrize("text, arguments, cause", [
    ("A\na\n", ["--set", "event"], "takes FIELD=TEXT"),
    ("A\na\n", ["--set", "event={A"], "must enclose a heading"),
    ("A\na\n", ["--set", "event=A}"], "must enclose a heading"),
    ("A\na\n", ["--set", "event={}"], "must enclose a heading"),
    ("A\na\n", ["--set", "op=caf\udce9"], "is not UTF-8"),
    ("A\na\n", ["--set", "name={A}"], 'no op has a field "name"'),
    ("A\na\n", ["--set", "event={A}{B}"], 'no column is headed "b"'),
    ("A,a\na,b\n", ["--set", "event={A}"], "more than one column"),
    ("A\na\n", ["--set", "event={A}", "--map", "A=event"], "another flag gives event"),
    ("A,event\na,b\n", ["--set", "event={A}"], "line 2: event comes from both"),
    ("A\na\n", ["--set", "event={A}", "event=e"], "on the command line"),
    ("A,B\na,b\n", ["--set", "event={A}"], '"B"; rename'),
    ('{"a":"x\\u0000y"}', ["--set", "event={a}"], "has a NUL"),
    ("event\na\n", ["--ignore-others"], "needs --map or --set"),
    ("A\na\n", ["--ignore-others", "--map", "A=event", "--data"], "--data would keep"),
    ("A,B\n,b\n", ["--ignore-others", "--map", "A=user", "event=e"], "line 2: the columns that"),
    ("event,label\na,b\n", [], '"label" is no field of register'),
    ("row,label,labels\nA,1,2\n", SEATS, "line 2: "),
    ("row,label\nA,1\nB,1\nA,1\n", SEATS, 'line 4: the seat "A-1" is also on line 2'),
    ("event,on_hand\na,1\na,2\n", ["op=restock"], "add them up with --sum"),
    ("event,on_shelf\na,1\na,2\n", ["op=restock"], "add them up with --sum"),
    ("event,on_hand,on_shelf\na,1,\na,,2\n", ["op=restock", "--sum"], "other fields differ"),
    ("event,on_hand,producer\na,1,x\na,2,y\n", ["op=restock", "--sum"], "other fields differ"),
    ("event,on_hand\na,600000000000\na,600000000000\n", ["op=restock", "--sum"], "add up to more"),
    ("event,quantity\na,x\n", ["--skip-bad"], "1 bad row; nothing"),
    ('event\na\n"b\nc\n', ["--skip-bad"], "the rest cannot be read"),
])
def test_names_what_it_cannot_build_or_join(text, arguments, cause):
    done = dry_run(text, *arguments)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr, done.stderr


def test_skipping_names_every_bad_row():
    done = dry_run("event,on_hand\na,1\nb,2\n" + "c,\n" * 30 + "a,3\n", "op=restock", "--skip-bad")
    assert done.returncode == 1 and sorted(faults(done)) == [2, *range(4, 35)]
    assert done.stdout.startswith("33 rows were checked, 32 would be skipped as bad")


def test_a_refused_run_is_named_by_its_first_line(shared_site, producer):
    event = producer.new_event(seats=True)
    producer.ask(op="add_seats", event=event, row="B", labels=["2"])
    done = shared_site.run("load", "-", "op=add_seats", f"event={event}",
                           input="row,label\nA,1\nB,1\nB,2\nB,3\n")
    assert re.fullmatch("line 3 and 2 more: invalid: .*\n4 rows: 1 ok, 3 invalid\n", done.stdout)


@pytest.mark.slow
def test_a_load_that_was_cut_short_is_finished_by_the_next(site):
    item = unique("item")
    text = "SKU,N\n" + f"{item},1\n{item},none\n" * 1500
    arguments = ["load", "-", "op=restock", "--set", "event={SKU}", "--map", "N=quantity",
                 "--skip-bad"]
    done = site.run(*arguments, "--timeout", "0.05", input=text)
    assert done.returncode == 2 and "run this again" in done.stderr
    site.start()
    site.producer.wait_drained()
    assert stock(site) == {item: 1000}
    done = site.run(*arguments, input=text)
    assert done.returncode == 1 and "1000 replayed" in done.stdout
    assert stock(site) == {item: 1500}
