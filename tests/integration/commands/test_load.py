"""headcount load."""

import json
import subprocess
from itertools import islice

import pytest
from contract import Event, expect
from terminal import on_terminal

from faults.daemons import peak_memory_mib
from harness import run_headcount, unique
from harness.daemon import command_line, environment


def load(site, text, *arguments, status=0):
    done = site.run("load", "-", *arguments, input=text)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def first_request(tmp_path, content, *arguments):
    """Its id stands for all that was read from the file."""
    (tmp_path / "rows").write_bytes(content if isinstance(content, bytes) else content.encode())
    done = run_headcount("load", "--dry-run", tmp_path / "rows", *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[1])


def capacity(site, event):
    return site.producer.ask(op="get_event", event=event).get("capacity")


def test_stock_is_loaded_once_unless_the_run_is_named(shared_site):
    shirt, mug = unique("shirt"), unique("mug")
    text = f"Event,QUANTITY,Producer\n{shirt},5,mill\n{mug},2,\n{shirt},5,mill\n"
    assert load(shared_site, text, "op=restock").stdout == "3 rows: 3 ok\n2 events created\n"
    again = load(shared_site, text.replace(",", ";").replace("\n", "\r\n"), "op=restock",
                 status=1)
    assert again.stdout.startswith("3 rows: 3 ok\n3 replayed: already decided")
    assert (capacity(shared_site, shirt), capacity(shared_site, mug)) == (10, 2)
    for status in 0, 1:
        load(shared_site, text, "op=restock", "--run", "June", status=status)
        assert capacity(shared_site, shirt) == 20


def test_a_load_of_settings_says_how_many_events_it_created(shared_site, producer):
    text = f"event,capacity\n{producer.new_event(capacity=1)},5\n{unique()},2\n"
    assert load(shared_site, text, "op=set_event").stdout == "2 rows: 2 ok\n1 event created\n"


def test_a_guest_list_keeps_its_order_and_names_the_refused_lines(shared_site, producer):
    event = Event(producer, capacity=2, options={"a": 9, "b": 9})
    text = ('Guests\n\nID,E-mail,Options,Diet,Note\ng1,ann@example.org,"a, b",vegan,x\n'
            "g2,007,,,\n\ng3,cy,a,,\ng4,dee,c,,\n")
    done = load(shared_site, text, f"event={event.name}", "--map", "e-mail=user", "--map", "Note=",
                "--data", status=1)
    full, invalid, counts = done.stdout.splitlines()
    assert full.startswith("line 7: full: ") and invalid.startswith("line 8: invalid: ")
    assert counts == "4 rows: 2 confirmed, 1 full, 1 invalid"
    assert {name: (row["user"], row["options"], row["data"])
            for name, row in shared_site.roster(event.name).items()} == {
        "g1": ("ann@example.org", '["a","b"]', '{"Diet":"vegan"}'), "g2": ("007", "[]", None)}


def test_json_lines_go_as_they_were_written(shared_site, producer):
    event = Event(producer, capacity=9)
    text = ('{"id":"j1", "Name" : 7, "data":[5000000000000001,"\\u0000\u2028"], "user":null}\r\n\n'
            '{"id":"j2","op":"hold","size":{"a":1}}')
    done = load(shared_site, text, f"event={event.name}", "--map", "name=user", "--data")
    assert done.stdout == "2 rows: 1 confirmed, 1 held\n"
    first, second = (event.look_up({"registration": name}) for name in ("j1", "j2"))
    assert (first["user"], first["data"]) == ("7", [5000000000000001, "\0\u2028"])
    assert second["data"] == {"size": {"a": 1}}


def test_each_form_of_a_table_gives_the_same_requests(tmp_path):
    clean = "event,capacity,max_per_user,waitlist\nfête,1200000,2,true\nb,12000,,false\n"
    expected = first_request(tmp_path, clean, "op=set_event")
    assert expected == {"id": expected["id"], "op": "set_event", "event": "fête",
                        "capacity": "1200000", "max_per_user": "2", "waitlist": "true"}
    for content in [
        clean.replace(",", "\t").encode("utf-16"),
        "Event;Spring\n\nWaitlist;Max per user;Event;Capacity\r\nYes;2,00;fête;1.200.000\r\n"
        ";;;\r\nNO;;b;12 000\r\n",
        ',event,capacity,max-per-user,waitlist\n0, fête ,"1,200,000",2.0,TRUE,\n# old\n'
        '1,="b","12,000.00",,n\n',
    ]:
        assert first_request(tmp_path, content, "op=set_event") == expected
    assert first_request(tmp_path, clean.replace("false", "true"), "op=set_event") != expected


def test_a_request_spelled_another_way_keeps_its_id(tmp_path):
    table = "event,user,quantity\nconf,Zoë,2\n"
    lines = '{"quantity":2.0,"op":"register","user":"ZOE\u0308","event":"conf"}'
    assert first_request(tmp_path, table)["id"] == first_request(tmp_path, lines)["id"]


def test_the_ids_of_a_load_never_change(tmp_path):
    """A load that is repeated after an upgrade must not take effect again."""
    assert first_request(tmp_path, "event,codes\npool,Abc\n", "op=add_codes")["id"] == (
        "load-48e010dbad8f81d0b475b120e7a6d2f9-000001")


@pytest.mark.parametrize("case_sensitive, codes", [(True, 4), (False, 2)])
def test_files_that_differ_only_by_letter_case(shared_site, producer, case_sensitive, codes):
    pool = producer.new_event(codes=True, case_sensitive=case_sensitive)
    replayed = []
    for code in "abc", "ABC", "Abc", "ABC":
        out = load(shared_site, f"codes\n{code}\n123\n", "op=add_codes", f"event={pool}").stdout
        assert out.startswith("2 rows: 2 ok\n")
        replayed.append(int(out.split()[4]) if "replayed" in out else 0)
    assert replayed == ([0, 1, 1, 2] if case_sensitive else [0, 2, 2, 2])
    assert capacity(shared_site, pool) == codes


def test_users_that_differ_only_by_letter_case(shared_site, producer):
    event = Event(producer, capacity=2, case_sensitive=True)
    load(shared_site, "user\nann\nbob\n", f"event={event.name}")
    event.set(capacity=3)
    done = load(shared_site, "user\nAnn\nBob\n", f"event={event.name}", status=1)
    assert done.stdout.startswith("line 3: full: ") and "1 confirmed, 1 full" in done.stdout
    assert sorted(row["user"] for row in shared_site.roster(event.name).values()) == [
        "Ann", "ann", "bob"]


def test_a_conflict_of_a_rows_own_id_is_reported(shared_site, producer):
    event = Event(producer, capacity=9)
    done = load(shared_site, "id,user\n1,ann\n1,bob\n", f"event={event.name}", status=1)
    assert done.stdout.startswith("line 3: id_conflict: ")


def test_an_item_that_is_counted_twice_stops_the_load(empty_site):
    done = load(empty_site, "event,on_hand\nmug,5\ncap,1\nmug,3\n", "op=restock", status=2)
    assert 'line 4: "mug" is also counted on line 2' in done.stderr
    assert empty_site.producer.backlog() == 0


def test_a_count_of_the_shelf_is_loaded_with_what_is_committed(shared_site, producer):
    mug = Event(producer, capacity=9)
    mug.redeem(mug.register(quantity=3), quantity=1)
    text = f"SKU,Committed,On hand\n{mug.name},2,3\n{mug.name},0,2\n"
    arguments = ("op=restock", "skip_unchanged=true", "--ignore-others", "--map", "SKU=event",
                 "--map", "On hand=on_shelf", "create=false")
    assert "also counted" in load(shared_site, text, *arguments, status=2).stderr
    for night in "1", "2":
        assert load(shared_site, text, *arguments, "--sum", "--run", night).stderr == ""
        expect(mug.get(), "ok", capacity=6, available=3, last_change=4)


@pytest.mark.parametrize("cell, number", [
    ("2.0E+01", "20"), ("2,5e1", "25"), ("-1E+003", "-1000"), ("1.1E+02", "110"), ("30E-01", "3")])
def test_reads_a_whole_number_with_an_exponent(tmp_path, cell, number):
    assert first_request(tmp_path, f"event;quantity\na;{cell}", "op=restock")["quantity"] == number


@pytest.mark.parametrize("text, arguments, can_keep", [
    ("event,Note\na,b\n", [], True),
    ('{"event":"a","Note":"b"}', [], True),
    ("event,quantity,Note\na,1,b\n", ["op=restock"], False),
    ("event,quantity,user\na,1,b\n", ["op=restock"], False),
    ("op,event,quantity,Note\nrestock,a,1,b\n", [], False),
    ("event,data,Note\na,1,b\n", [], False),
    ("event,Note\na,b\n", ["data=1"], False),
])
def test_advises_data_only_where_that_works(text, arguments, can_keep):
    plain, kept = (run_headcount("load", "--dry-run", "-", *arguments, *flag, input=text)
                   for flag in ([], ["--data"]))
    assert plain.returncode == 2 and "drop with --map" in plain.stderr
    assert ("--data" in plain.stderr) == (kept.returncode == 0) == can_keep


@pytest.mark.parametrize("form", ["# guests\n{}", "```jsonl\n{}```\n", "\n//x\n{}#end\n---\n"])
def test_json_lines_may_have_comments_and_fences(tmp_path, form):
    lines = '{"event":"a","user":"ann"}\n{"event":"a","user":"bob"}\n'
    assert first_request(tmp_path, form.format(lines)) == first_request(tmp_path, lines)


def test_a_cell_that_resembles_a_pdf_is_text(tmp_path):
    assert first_request(tmp_path, "event,data\na,%PDF-1.4\n")["data"] == "%PDF-1.4"


def test_every_bad_row_is_named_before_anything_is_sent(empty_site):
    rows = [
        ("a,1.000,", "capacity \"1.000\" is ambiguous"),
        ('a,"1,000",', "capacity \"1,000\" is ambiguous"),
        ("a,1,03/04/2027", "opens_at \"03/04/2027\" is ambiguous"),
        ("a,1,46480", "opens_at \"46480\" is ambiguous"),
        ("a,1,20270403", "looks like a date"),
        ("a,1,2027-04-03 10:00:00", "has no offset"),
        ("a,1,000,", "4 cells, but the header has 3"),
        ("a,1.5,", "must be a whole number"),
        (",1,", "event"),
        ("caf\ufffd,1,", "lost in saving"),
        ("Total,9,", "looks like a total"),
        ('"a,1,', "a quote is never closed"),
    ]
    text = "event,capacity,opens_at\n" + "good,1,\n" * 2000 + "\n".join(row for row, _ in rows)
    done = load(empty_site, text, "op=set_event", status=2)
    *faults, last = done.stderr.splitlines()
    assert len(faults) == len(rows) and last.endswith(f"{len(rows)} bad rows; nothing was sent")
    for line, (fault, (_, cause)) in enumerate(zip(faults, rows), 2002):
        assert f"line {line}: " in fault and cause in fault
    assert empty_site.producer.backlog() == 0


@pytest.mark.parametrize("text, arguments, cause", [
    ("user,Diet,Shoe size\na,b,c\n", [], 'no fields: "Diet", "Shoe size"'),
    ("Name;Town\na;b\n", [], 'no fields: "Name", "Town"'),
    ("user,Mail\na,b\n", ["--map", "mail=user"], '"user" and "Mail" are both user'),
    ("user\na\n", ["--map", "mial=user"], 'no column is headed "mial"'),
    ("user\na\n", ["--map", "user=name"], 'no op has a field "name"'),
    ("user,event\na,other\n", [], 'event is "other" here, but "e" on the command line'),
    ("user,\na,b\n", [], "a column that has no heading"),
    ("op\nbatch\n", [], "no op that a row can have"),
    ("user,options\na,[b\n", [], "starts like JSON"),
    ("row,labels\nA,1-12\n", ["op=add_seats"], 'line 2: labels "1-12" is ambiguous'),
    ("user,producer\na,b\n", [], '"producer" is no field of register'),
    ("user\na\n", ["id=1"], "cannot share an id"),
    ("user\na\n", ["reply_to=x"], "reply_to cannot be set"),
    ("user\n\n", [], "there are no rows"),
    ('{"user":"a"}\n{"user":\n', [], "line 2: not one whole JSON object"),
    ('[{"user":"a"}]', [], "this is JSON"),
    ('```json\n[{"user":"a"}]\n```', [], "this is JSON"),
    ('Here are the guests:\n{"user":"a"}\n', [], "line 1: not one whole JSON object"),
    ("quantity\n2.55E+01\n", [], "must be a whole number"),
    ("quantity\n1E+99\n", [], "must be a whole number"),
    ("quantity,Note\n1,b\n", ["op=restock", "--data"], '"Note" is no field of restock'),
])
def test_names_what_it_cannot_read(text, arguments, cause):
    done = run_headcount("load", "--dry-run", "-", "event=e", *arguments, input=text)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr, done.stderr


def test_a_number_past_the_end_of_unicode_is_no_letter(tmp_path):
    (tmp_path / "rows").write_bytes(b"op\nhold\xf7\x97\x9e\x93\n")
    done = run_headcount("load", "--dry-run", "--encoding", "UTF-8", tmp_path / "rows")
    assert done.returncode == 2 and "line 2: not valid UTF-8" in done.stderr


def test_a_run_that_gave_up_is_finished_by_the_next(site):
    text = "event,quantity\nshirt,5\n"
    done = load(site, text, "op=restock", "--timeout", "0.05", status=2)
    assert "no daemon holds the lease" in done.stderr and "run this again" in done.stderr
    site.start()
    assert "1 replayed" in load(site, text, "op=restock", status=1).stdout
    assert capacity(site, "shirt") == 5


def test_shows_progress_on_a_terminal(shared_site, producer, tmp_path):
    event = producer.new_event(capacity="unlimited")
    users = [f"u{n * 7919 % 2003}" for n in range(2000)]
    (tmp_path / "rows").write_text("\n".join(["user", *users]))
    shown = on_terminal(shared_site.settings, "load", tmp_path / "rows", f"event={event}")
    assert "\r1000 of 2000 rows (50%)" in shown
    assert shown.endswith("\r\033[K2000 rows: 2000 confirmed\r\n")
    exported = shared_site.run("export", "--json", event).stdout
    assert [json.loads(line)["user"] for line in exported.splitlines()] == users


@pytest.mark.slow
def test_memory_grows_only_by_the_file(site, tmp_path):
    site.start()
    # ASan would otherwise keep all that is freed.
    env = environment(site.settings) | {"ASAN_OPTIONS": "quarantine_size_mb=1"}
    peaks_mib = []
    for count in 10_000, 100_000:
        event = site.producer.new_event(capacity=count // 2)
        (tmp_path / "rows").write_text("user,Diet\n" + "".join(f"u{n},x\n" for n in range(count)))
        command = command_line(["load", "--data", tmp_path / "rows", f"event={event}"])
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
            # The last refusals do not fit the pipe, so the command is still there.
            next(islice(process.stdout, count // 2 - 3000, None))
            peaks_mib.append(peak_memory_mib(process))
            assert process.stdout.read().endswith(
                f"{count} rows: {count // 2} confirmed, {count // 2} full\n")
        assert process.returncode == 1
    assert peaks_mib[1] < peaks_mib[0] + 4
