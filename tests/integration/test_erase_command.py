"""headcount erase."""

import json

import pytest
from contract import Event, cart, expect
from terminal import running

from harness import wait_until

ANN = "Änn@example.org"
SECRET = {"phone": "555-0100"}


def all_that_is_kept(site):
    """Every row of every table, the notices and the rejected list, as text in lower case."""
    tables = [name for row in site.query("SHOW FULL TABLES WHERE table_type = 'BASE TABLE'")
              for name in list(row.values())[:1]]
    rows = [site.query(f"SELECT * FROM {table}") for table in tables]
    kept = [rows, site.producer.notices(), site.producer.rejected()]
    return json.dumps(kept, default=repr).lower()


def assert_forgotten(site):
    kept = all_that_is_kept(site)
    assert "nn@example.org" not in kept and SECRET["phone"] not in kept
    site.check()


def erase(site, *arguments):
    done = site.run("erase", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def promoted_after_transfer(event, **fields):
    """Ann waits, passes her place in line on with her data, and Bob is promoted."""
    ticket = expect(event.register(user=ANN, data=SECRET), "waiting")
    expect(event.ask("change", ticket, user="bob", **fields), "waiting")
    event.restock(quantity=1)
    return ticket


@pytest.fixture
def shop(site):
    site.start()
    return site


def test_nothing_is_left_of_the_user_or_their_data(shop):
    producer = shop.producer
    conf, passed, replaced = (Event(producer, capacity=0, waitlist=True) for _ in range(3))
    mug = Event(producer, capacity=1)
    own = conf.register(user=ANN.upper(), data=SECRET)
    conf.register(user="joann", data="kept")
    conf.restock(quantity=2)
    expect(conf.release(own), "wrong_state", data=SECRET)
    expect(producer.ask(cart(mug.step(), conf.step("release", own))), "wrong_state", data=SECRET)
    ticket = promoted_after_transfer(passed)
    expect(passed.release(ticket), "wrong_state", user="bob", data=SECRET)
    promoted_after_transfer(replaced, data="his own")
    producer.push({"user": ANN}, f'{{"user":"{ANN}", broken', {"user": "jo" + ANN[:3]})
    producer.wait_for_notices(None, 4)
    wait_until(lambda: len(producer.rejected()) == 3)

    assert erase(shop, f" {ANN} ").endswith("; 2 notices and 2 rejected messages deleted\n")
    assert_forgotten(shop)
    assert sorted(notice["data"] for notice in producer.notices()) == ["his own", "kept"]
    assert len(producer.rejected()) == 1
    expect(conf.look_up(own), "confirmed")
    expect(passed.look_up(ticket), "confirmed", user="bob")
    assert erase(shop, ANN) == (
        "0 registrations erased in 0 events; 0 notices and 0 rejected messages deleted\n")


def test_cancel_spares_what_was_passed_on_and_another_spelling_where_case_matters(shop):
    exact = Event(shop.producer, capacity=9, case_sensitive=True)
    hers, other, given = (exact.register(user=user) for user in ("Ann", "ann", "Ann"))
    exact.ask("change", given, user="bob")
    erase(shop, "--cancel", "Ann")
    assert exact.states(hers, other, given) == ["cancelled", "confirmed", "confirmed"]
    assert {row["user"] for row in shop.roster(exact.name).values()} == {None, "ann", "bob"}


def test_waits_for_notices_that_were_on_their_way(shop):
    """The daemon has read the notice, and holds it until Redis lets it write to the stream."""
    redis, daemon = shop.producer.redis, shop.daemons[-1]
    redis.execute_command("ACL", "SETUSER", shop.name, "on", ">secret", "~*", "+@all")
    daemon.stop()
    daemon = shop.start(redis_user=shop.name, redis_password="secret")
    redis.execute_command("ACL", "SETUSER", shop.name, "-xadd")
    event = Event(shop.producer, capacity=0, waitlist=True)
    ticket = promoted_after_transfer(event)
    daemon.wait_for_log("notices")
    with running(shop.settings, "erase", ANN) as command:
        wait_until(lambda: "data" not in event.look_up(ticket), "the erasure")
        assert command.process.poll() is None
        redis.execute_command("ACL", "SETUSER", shop.name, "+xadd")
        assert command.finish() == 0, command.output
    assert shop.query("SELECT * FROM headcount_outbox") == []
    assert_forgotten(shop)


def test_waits_until_a_deleted_event_is_cleared_away(shop):
    event = Event(shop.producer, capacity="unlimited")
    event.burst(5000)
    sold = event.register(user=ANN, data=SECRET)
    event.release(sold)
    expect(event.ask("delete_event", force=True), "ok")
    erase(shop, ANN)
    assert_forgotten(shop)


def test_says_what_is_left_to_do_without_a_daemon(shop):
    Event(shop.producer, capacity=1).register(user=ANN)
    shop.daemons[-1].stop()
    done = shop.run("erase", "--timeout", "0.05", ANN)
    assert done.returncode == 2 and "no daemon" in done.stderr and "run this again" in done.stderr
    assert "the user is empty" in shop.run("erase", " ").stderr
