"""Files that `load` and `import` refuse rather than misread, and the advice that they give."""

import json
import re
import shlex

import pytest
from contract import Event, new_pool

from harness import run_headcount, unique

SEATS = ["op=add_seats", "event=e"]
STOCK = ["op=restock", "--ignore-others", "--map", "SKU=event"]


def dry_run(text, *arguments):
    return run_headcount("load", "--dry-run", "-", *arguments, input=text)


def first_request(text, *arguments):
    """Its id stands for all the requests."""
    done = dry_run(text, *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout.splitlines()[1])


def refusal(done):
    assert (done.returncode, done.stdout) == (2, ""), done.stdout + done.stderr
    return done.stderr


def advice(message, flag):
    """The words for the command line that a refusal gives with this flag."""
    return [flag, shlex.split(re.search(rf"{flag} ('[^']*'|[\w=-]+)", message)[1])[0]]


def users(site, event):
    return sorted(row["user"] for row in site.roster(event).values())


def codes(site, pool):
    rows = site.run("export", "--codes", "--json", pool).stdout.splitlines()
    return [json.loads(row)["code"] for row in rows]


@pytest.mark.parametrize("heading", ["approval_status", "Attendee Status", "status", "Active"])
@pytest.mark.parametrize("flag", ["--ignore-others", "--data"])
def test_a_guest_list_is_refused_until_its_rows_are_picked(shared_site, producer, heading, flag):
    event = producer.new_event(capacity=9)
    text = f"name,email,{heading}\nA,a,going\nB,b,invited\nC,c,declined\nD,d,Going\nE,e,maybe\n"
    command = ["load", "-", f"event={event}", "--map", "email=user", flag]
    message = refusal(shared_site.run(*command, input=text))
    assert f'"{heading}" has 2 going, 1 invited, 1 declined, 1 maybe' in message
    assert users(shared_site, event) == []
    where, pattern = advice(message, "--where")
    done = shared_site.run(*command, where, pattern.replace("VALUE[,VALUE...]", "GOING, maybe"),
                           input=text)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "5 rows: 3 confirmed, 2 left out by --where\n"
    assert users(shared_site, event) == ["a", "d", "e"]


def test_a_row_must_pass_every_where_and_is_judged_only_then():
    text = "user,Town,Paid,quantity\na,Ulm,yes,1\nb,Ulm,no,x\nNULL,Rome,yes,1\nd,ULM,,1\n"
    picked = first_request(text, "event=e", "--where", "town=ulm", "--where", "Paid=yes,")
    assert picked == first_request("user,quantity\na,1\nd,1\n", "event=e")
    assert "no rows in it that --where picks" in refusal(
        dry_run("user,Town\na,Ulm\n", "event=e", "--where", "Town=Bonn"))
    assert 'the nearest is "Town"' in refusal(dry_run(text, "event=e", "--where", "Twon=Ulm"))


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_roster_reads_back_as_its_confirmed_rows(shared_site, producer, form):
    event, copy = Event(producer, capacity=9, options={"a": 9}), producer.new_event(
        capacity=9, options={"a": 9})
    for user in "=ann", "'-bob", "'cy":
        event.register(user=user, quantity=2, options=["a"], data={"n": user})
    event.cancel(event.register(user="dee"))
    text = shared_site.run("export", *form, event.name).stdout
    command = ["load", "-", f"event={copy}", "--ignore-others", "--map", "registration=id"]
    for field in "user", "quantity", "options", "data":
        command += ["--map", f"{field}={field}"]
    assert "3 confirmed, 1 cancelled" in refusal(shared_site.run(*command, input=text))
    assert shared_site.run(*command, "--where", "status=confirmed", input=text).returncode == 0

    def confirmed(name):
        return {key: [row[field] for field in ("user", "quantity", "options", "data")]
                for key, row in shared_site.roster(name).items() if row["status"] == "confirmed"}

    assert confirmed(copy) == confirmed(event.name)


def test_exports_that_would_read_back_as_something_else_are_refused(shared_site, producer):
    event = Event(producer, capacity=9)
    event.cancel(event.register(user="ann"))
    mapped = ["event=e", "--ignore-others", "--map", "user=user", "--map", "data=data"]
    assert "1 cancelled" in refusal(dry_run(shared_site.run("export", event.name).stdout, *mapped))
    event.register(user="bob", data=5)
    mapped += ["--where", "status=confirmed"]
    text, lines = (shared_site.run("export", *form, event.name).stdout for form in ([], ["--json"]))
    assert "export --json" in refusal(dry_run(text, *mapped))
    assert first_request(lines, *mapped)["data"] == 5


def test_codes_that_look_like_escapes_read_back(shared_site, producer):
    odd = ["'-x", "-x", "''=1", "'a", '="7"']
    pool, copy = new_pool(producer, odd), unique()
    exported = shared_site.run("export", "--codes", pool.name).stdout
    shared_site.run("import", copy, "-", input=exported)
    assert codes(shared_site, copy) == odd


@pytest.mark.parametrize("heading", ["status", "State"])
def test_used_vouchers_are_not_handed_out(shared_site, heading):
    pool = unique()
    text = f"code,{heading}\nA1,available\nB2,in-use\nC3,used\nD4,available\n"
    message = refusal(shared_site.run("import", pool, "-", input=text))
    assert "2 available, 1 in-use, 1 used" in message and codes(shared_site, pool) == []
    done = shared_site.run("import", pool, "-", "--where", f"{heading}=available", input=text)
    assert done.stdout == "2 added, 0 duplicates, 2 left out by --where\n"
    assert codes(shared_site, pool) == ["A1", "D4"]
    assert "1 in-use" in refusal(dry_run(text, "op=add_codes", "event=e", "--map", "code=codes",
                                         "--ignore-others"))


@pytest.mark.parametrize("columns, cells, field, words, expected", [
    ("Unavailable,Committed,Available", "3,0,12", "on_shelf", ["create=false"], 12),
    ("Unavailable,Committed,Available", "3,2,10", "on_shelf", ["create=false"], 12),
    ("Unavailable", "3", "on_shelf", [], 12),
    ("Committed,Available", "2,13", "on_shelf", [], 13),
    ("Committed (not editable)", "2", "on_hand", [], 13),
    ("Unavailable,Committed,Available", "3,2,10", "on_hand", [], 10),
    ("Unavailable,Committed", "3,2", "quantity", [], 10),
])
def test_a_count_that_includes_too_much_is_refused_until_that_is_taken_off(columns, cells, field,
                                                                           words, expected):
    text = f"SKU,{columns},On hand\nmug,{cells},15\n"
    command = [*STOCK, *words, "--map", f"On hand={field}"]
    for _ in range(2):
        command += advice(refusal(dry_run(text, *command)), "--minus")
        if dry_run(text, *command).returncode == 0:
            break
    assert first_request(text, *command)[field] == str(expected)


@pytest.mark.parametrize("field", ["quantity", "incoming", "arrived"])
def test_minus_is_taken_off_a_delivery(field):
    text = f"event,{field},Received\nmug,10,4\n"
    assert first_request(text, "op=restock", "--minus", "Received")[field] == "6"


@pytest.mark.parametrize("text, words, cause", [
    ("event,sold\nmug,4\n", ["on_hand=10"], 'line 2: the row has no count to take "sold" off'),
    ('{"event":"mug","on_hand":10.000,"sold":4}', [], 'needs a whole number in "on_hand"'),
])
def test_minus_is_never_ignored(text, words, cause):
    assert cause in refusal(dry_run(text, "op=restock", *words, "--minus", "sold"))


def test_what_is_committed_is_on_the_shelf_only_of_an_item_that_exists():
    text = "SKU,Committed,Available,On hand\nmug,2,13,15\n"
    command = [*STOCK, "--map", "On hand=on_shelf"]
    assert "add the word create=false" in refusal(dry_run(text, *command))
    assert first_request(text, *command, "create=false")["on_shelf"] == "15"


def test_a_files_own_count_of_what_is_for_sale_is_on_hand():
    text = "SKU,Available,On hand\nmug,13,15\n"
    message = refusal(dry_run(text, *STOCK, "--map", "On hand=on_shelf"))
    assert first_request(text, *STOCK, *advice(message, "--map"))["on_hand"] == "13"
    assert "read it as on_hand" in refusal(dry_run(text, *STOCK, "--map", "Available=on_shelf"))


@pytest.mark.parametrize("wanted, nearest", [
    ("Available", "Available (not editable)"), ("On hand", "On hand (current)"),
    ("Comitted", "Committed (not editable)")])
def test_a_missing_heading_is_answered_with_the_nearest(wanted, nearest):
    text = ("SKU,Unavailable (not editable),Committed (not editable),Available (not editable),"
            "On hand (current),On hand (new)\nmug,0,0,4,4,\n")
    assert f'the nearest is "{nearest}"' in refusal(
        dry_run(text, *STOCK, "--map", f"{wanted}=on_hand"))


def test_a_no_break_space_in_a_heading_is_a_space():
    request = first_request("SKU,On\xa0hand\nmug,4\n", *STOCK, "--map", "On hand=on_hand")
    assert request["on_hand"] == "4"


def test_variants_that_share_a_name_are_told_apart(shared_site, producer):
    mug = unique()
    text = f"Handle,Title,Committed,Colour,Available\n{mug},Mug,1,Red,3\n{mug},Mug,0,Blue,4\n"
    command = ["load", "-", "op=restock", "--ignore-others", "--map", "Available=on_hand"]
    message = refusal(shared_site.run(*command, "--map", "Handle=event", input=text))
    assert 'the rows differ in "Colour"' in message and "--sum" not in message
    done = shared_site.run(*command, *advice(message, "--set"), input=text)
    assert done.stdout == "2 rows: 2 ok\n2 events created\n"
    assert producer.ask(op="get_event", event=f"{mug}/Blue")["available"] == 4


@pytest.mark.parametrize("flags", [[], ["--skip-bad"]])
@pytest.mark.parametrize("form", ["event,on_hand\n{},-2\n", '{{"event":"{}","on_shelf":-2}}'])
def test_a_count_below_zero_leaves_nothing_for_sale(shared_site, producer, flags, form):
    mug = Event(producer, capacity=5)
    done = shared_site.run("load", "-", "op=restock", *flags, input=form.format(mug.name))
    assert (done.returncode, done.stdout) == (0, "1 row: 1 ok\n0 events created\n")
    assert mug.get()["available"] == 0


@pytest.mark.parametrize("cell", ["None", "NULL", "N/A"])
def test_a_missing_value_is_no_user_and_no_code(shared_site, producer, cell):
    event, text = producer.new_event(capacity=9), f"user\nann\n{cell}\nNan\n"
    command = ["load", "-", f"event={event}"]
    assert f'line 3: the user "{cell}"' in refusal(shared_site.run(*command, input=text))
    assert shared_site.run(*command, "--skip-bad", input=text).returncode == 1
    assert users(shared_site, event) == ["Nan", "ann"]
    assert "2 replayed" in shared_site.run(*command, "--as-is", input=text).stdout
    assert len(users(shared_site, event)) == 3
    assert f'line 2: the code "{cell}"' in refusal(
        shared_site.run("import", unique(), "-", input=f"A1\n{cell}\n"))


@pytest.mark.parametrize("form", ["{}番", "{}a", "Nr. {} links"])
def test_a_seats_number_counts_wherever_it_stands(form):
    one, two, five = (form.format(n) for n in (1, 2, 5))
    runs = "\n".join(json.dumps({"row": "A", "labels": run}, ensure_ascii=False)
                     for run in ([one, two], [five]))
    assert first_request(f"row,label\nA,{one}\nA,{two}\nA,{five}\n", *SEATS) == first_request(
        runs, *SEATS)


@pytest.mark.parametrize("column", ["labels", "label"])
def test_two_runs_are_continued(shared_site, producer, column):
    hall = producer.new_event(seats=True)
    for row in "AB":
        producer.ask(op="add_seats", event=hall, row=row, labels=["6"])
    done = shared_site.run("load", "-", "op=add_seats", f"event={hall}",
                           input=f"after,{column}\nA-6,7\nB-6,7\n")
    assert (done.returncode, done.stdout) == (0, "2 rows: 2 ok\n")


@pytest.mark.slow
def test_labels_that_join_to_more_than_a_message_are_refused():
    lines = "".join('{"row":"A","label":"%s%d"}\n' % ("\\u0041" * 200, n) for n in range(1000))
    assert "line 1 and 999 more, joined into one request: " in refusal(dry_run(lines, *SEATS))


def test_another_encoding_is_refused_until_it_is_named(tmp_path):
    (tmp_path / "rows").write_text("user\nŁukasz Żółć\n", "cp1250")
    command = ["load", "--dry-run", tmp_path / "rows", "event=e"]
    assert re.search("line 2: not valid UTF-8.*--encoding", refusal(run_headcount(*command)))
    assert "Łukasz Żółć" in run_headcount(*command, "--encoding", "windows-1250").stdout


@pytest.mark.parametrize("text, arguments, cause, mended, more", [
    ("event\n4.2E+13\n", [], 'line 2: "4.2E+13" looks like a value', "event\n42000000000017\n", []),
    ("SKU,Shop\n4.2E+13,x\n", ["--set", "event={SKU}@{Shop}"], '"4.2E+13" looks like a value',
     "SKU,Shop\n42000000000017,x\n", []),
    ("event\ncafe\u0301\n", [], 'line 2: "cafe\u0301" has an odd space', "event\ncafé\n", []),
    ("event\n\uff43onf\n", [], "a wide letter", "event\nconf\n", []),
    ("event,user\nconf,Ann\xa0Lee\n", [], "an odd space", "event,user\nconf,Ann Lee\n", []),
    ("event,options\nconf,day\xa01\n", [], "an odd space", "event,options\nconf,day 1\n", []),
    ('{"event":"conf "}', [], 'line 1: "conf " has an odd space', '{"event":"conf"}', []),
    ('{"event":"a\\u00a0b"}', [], "an odd space", '{"event":"a b"}', []),
    ("e,ann\nevent,user\ne,bob\n", [], "line 2: this is the header, but the line above",
     "event,user\ne,ann\ne,bob\n", []),
    ("row,labels\nA,1\nA,2\n", SEATS, 'line 3: the seats of "A" would each stand alone',
     "row,labels\nA,1\nA,2\n", ["--map", "labels=label"]),
    ("row,from,to\nA,1,1\nA,2,2\n", SEATS, "read the seat's column as label",
     "row,from,to\nA,1,1\nA,2,2\n", ["--map", "from=label", "--map", "to="]),
    ("row,label\nA,1\nA,NaN\n", SEATS, 'the label "NaN" stands for', "row,label\nA,1\nA,2\n", []),
    ("row,label\nA,1\nA,3\n", SEATS, "put each run on one line", 'row,labels\nA,"1,3"\n', []),
    ("row,label\nA,1\nB,1\nA,2\n", SEATS, "sort the lines", "row,label\nA,1\nA,2\nB,1\n", []),
    ("event,capacity\na,5\nb,4\na,3\n", ["op=set_event"],
     'line 4: "a: capacity" would replace another value, on line 2', "event,capacity\nb,4\na,3\n",
     []),
    ('{"options":{"x":1}}\n{"options":{"x":2}}', ["op=set_event", "event=e"], "e, option x: capac",
     '{"options":{"x":2}}', []),
    ('{"event":"mug","on_hand":5,"reserved_quantity":2}',
     ["op=restock", "--map", "reserved_quantity="], '"reserved_quantity" is 2',
     '{"event":"mug","on_hand":5,"reserved_quantity":2}', ["--minus", "reserved_quantity"]),
    ("SKU,Committed,On hand\na,2,5\n", [*STOCK, "--set", "on_hand={On hand}"], '"Committed" is 2',
     "SKU,Committed,On hand\na,2,5\n", ["--minus", "Committed"]),
])
def test_a_doubt_refuses_the_file_until_it_is_mended_or_meant(text, arguments, cause, mended, more):
    message = refusal(dry_run(text, *arguments, "--skip-bad"))
    assert cause in message and "pass --as-is" in message
    assert first_request(text, *arguments, "--as-is") != first_request(mended, *arguments, *more)


@pytest.mark.parametrize("text, arguments", [
    ("Guests\n\nevent\n# old\n=\"007\"\nevent\n'-x\n", []),
    ('```\n{"event":"a"}\n```', []),
    ("event,user\nconf,Zoe\u0308\n", []),
    ("event,user,Status,State\ne,a,going,NY\ne,b,Going,CA\n", ["--data"]),
    ("SKU,Shop\na,x\n,x\n", ["--set", "event={SKU}@{Shop}"]),
    ("SKU,status,Qty\na,0,1\nb,1,2\n", [*STOCK, "--map", "Qty=on_hand"]),
    ("SKU,Committed,Available,On hand\nmug,2,3,5\n", [*STOCK, "--map", "Available=on_hand"]),
    ("row,from,to\nA,1,1\nA,2,8\nA,9,9\nB,1,1\n", SEATS),
    ("row,label\nA,1\nA,3\nA,4\nA,9\n", SEATS),
    ('{"options":{"x":1}}\n{"options":{"y":2}}', ["op=set_event", "event=e", "capacity=5"]),
    ("op,event,on_hand\nrestock,mug,5\nregister,mug,\nrestock,mug,3\n", []),
    ("id,event,on_hand\n1,mug,5\n1,mug,5\n", ["op=restock"]),
])
def test_what_is_harmless_is_no_doubt(text, arguments):
    assert first_request(text, *arguments) == first_request(text, *arguments, "--as-is")


@pytest.mark.parametrize("text, flags, cause", [
    ("A1\n4.2E+13\n", [], 'line 2: "4.2E+13" looks like a value'),
    ("Code,Active\nA1,FALSE\nB2,TRUE\n", [], '"Active" has 1 false, 1 true'),
    ("A1\nB2\n", ["--expires", "2020-01-01T00:00:00Z"], "--expires is in the past"),
])
def test_import_has_the_same_doubts(shared_site, text, flags, cause):
    pool = unique()
    assert cause in refusal(shared_site.run("import", pool, "-", *flags, input=text))
    done = shared_site.run("import", pool, "-", *flags, "--as-is", input=text)
    assert (done.stdout, done.stderr) == ("2 added, 0 duplicates\n", "")
