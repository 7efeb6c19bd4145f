"""Loading a file again, as it was or mended, doubles nothing."""

import json

import pytest
from contract import Event

from harness import run_headcount, unique


def guests(*changes):
    rows = {f"u{n}": "a" for n in range(10)} | dict(changes)
    return "user,options\n" + "".join(f"{user},{option}\n" for user, option in rows.items())


def load(site, event, text, *flags, status=0):
    done = site.run("load", "-", f"event={event}", *flags, input=text)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def users(site, event):
    return sorted(row["user"] for row in site.roster(event).values())


@pytest.fixture
def event(producer):
    return producer.new_event(capacity=99, options={"a": 99})


def test_a_stock_take_that_comes_again_must_be_named(shared_site, producer):
    mug = Event(producer, capacity=0)
    load(shared_site, mug.name, "on_hand\n5\n", "op=restock")
    mug.register(quantity=2)
    done = load(shared_site, mug.name, "On hand\r\n5\r\n", "op=restock", status=1)
    assert "nothing changed" in done.stderr and "--run NAME" in done.stderr
    assert mug.get()["available"] == 3
    load(shared_site, mug.name, "on_hand\n5\n", "op=restock", "--run", "NAME")
    assert mug.get()["available"] == 5


def test_a_mended_file_gives_nobody_a_second_place(shared_site, event):
    first, second = guests(("u2", "x"), ("u7", "y")), guests(("u7", "y"))
    load(shared_site, event, first, status=1)
    done = load(shared_site, event, second, status=2)
    assert "9 of the file's 10 requests were in another load" in done.stderr
    assert "--rest" in done.stderr and len(users(shared_site, event)) == 8
    assert load(shared_site, event, second, "--dry-run").stderr == ""
    done = load(shared_site, event, second, "--rest", status=1)
    assert done.stdout.endswith("10 rows: 1 confirmed, 1 invalid, 8 succeeded earlier\n")
    load(shared_site, event, guests(), status=2)
    for summary in "1 confirmed, 9 succeeded earlier", "10 succeeded earlier":
        assert load(shared_site, event, guests(), "--rest").stdout == f"10 rows: {summary}\n"
    assert "8 replayed" in load(shared_site, event, first, status=1).stdout
    assert users(shared_site, event) == [f"u{n}" for n in range(10)]


def test_the_rest_is_tried_anew_and_then_not_by_the_first_load(shared_site, producer):
    event = Event(producer, capacity=8, options={"a": 99})
    text = guests(("u0", "b"))
    assert "1 invalid, 8 confirmed, 1 full" in load(shared_site, event.name, text, status=1).stdout
    event.set(capacity=99, options={"b": 9})
    assert "2 confirmed, 8 succ" in load(shared_site, event.name, text, "--rest").stdout
    load(shared_site, event.name, text)
    assert len(users(shared_site, event.name)) == 10


def test_equal_rows_count_one_by_one(shared_site, event):
    load(shared_site, event, "user\nann\nann\nbob\n")
    load(shared_site, event, "user\nann\nbob\nann\nann\n", "--rest")
    assert users(shared_site, event) == ["ann"] * 3 + ["bob"]


def test_rows_that_an_interrupted_load_left_in_the_queue_take_effect_once(site):
    text = "event,quantity\nmug,5\ncap,2\n"
    assert site.run("load", "-", "op=restock", "--timeout", "0.05", input=text).returncode == 2
    site.start()
    done = site.run("load", "-", "op=restock", "--rest", input=text + "pen,1\n")
    assert done.stdout.startswith("3 rows: 3 ok\n2 replayed") and "1 event created" in done.stdout
    assert site.value("SELECT SUM(capacity) FROM headcount_availability") == 8


def test_the_rest_of_a_run_is_not_that_of_another(shared_site, producer):
    mug, cap, pen = (producer.new_event(capacity=0) for _ in range(3))

    def deliver(last, *flags):
        text = f"event,quantity\n{mug},1\n{cap},1\n{last},1\n"
        return shared_site.run("load", "-", "op=restock", "create=false", *flags, input=text)

    assert deliver(pen, "--run", "Monday").returncode == 0
    assert deliver(unique(), "--run", "Tuesday").returncode == 1
    assert deliver(pen, "--run", "Tuesday", "--rest").returncode == 0
    assert [producer.ask(op="get_event", event=e)["capacity"] for e in (mug, cap, pen)] == [2] * 3


@pytest.mark.parametrize("first, second, flags", [
    ("user\na\nb\n", "user\na\nc\n", []),
    ("user\na\nb\n", "user\na\nb\nc\n", ["--run", "2"]),
    ("id,user\n1,a\n2,b\n", "id,user\n1,a\n2,b\n3,c\n", []),
    ("op,on_hand,quantity\nrestock,5,\n", "op,on_hand,quantity\nrestock,5,\nrestock,,1\n", []),
])
def test_files_that_need_no_rest(shared_site, event, first, second, flags):
    load(shared_site, event, first)
    load(shared_site, event, second, *flags)


def test_a_load_is_forgotten_after_a_week(shared_site, event):
    redis, key = shared_site.producer.redis, shared_site.producer.key("loads")
    load(shared_site, event, guests())
    entry = json.loads(redis.lindex(key, -1))
    assert all(0 < redis.ttl(name) <= 7 * 86400 for name in redis.keys(f"{key}*"))
    redis.lset(key, -1, json.dumps(entry | {"time_ms": entry["time_ms"] - 7 * 86400_000}))
    load(shared_site, event, guests(("u10", "a")))
    assert entry["load"] not in str(redis.lrange(key, 0, -1))


@pytest.mark.parametrize("text, flags, first_id", [
    ("event,user\ne,NULL\ne,ann\n", ["--skip-bad"],
     "df49c9dfdf922fd43434342c5d28c42a-000002"),
    ("event,on_hand\ncap,3\nmug,-2\npen,1\n", ["op=restock", "--skip-bad"],
     "db1e0b0c0a49a7b3e2048a50cedadda5-000001"),
    ("event,user,status\ne,4.2E+13,a\ne,=\"007\",b\n", ["--data", "--as-is"],
     "701b849fc4827e96a0af720e72d343f8-000001"),
])
def test_rows_keep_the_ids_that_version_3_gave_them(text, flags, first_id):
    done = run_headcount("load", "--dry-run", "-", *flags, input=text)
    assert json.loads(done.stdout.splitlines()[1])["id"] == f"load-{first_id}"
