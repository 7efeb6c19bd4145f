"""headcount erase."""

import pytest
from contract import Event, expect
from kept import in_streams, in_tables
from terminal import running

from harness import wait_until

ANN = "Änn@example.org"
SECRET = {"phone": "555-0100"}
A_WEEK_S = 7 * 24 * 3600


def assert_forgotten(site):
    kept = str(in_tables(site) | in_streams(site.producer))
    assert "nn@example.org" not in kept and SECRET["phone"] not in kept
    site.check()


def erase(site, *arguments):
    done = site.run("erase", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def promoted_as_a_guest(event):
    """The notice shows Ann's data, and no user."""
    ticket = expect(event.register(data=SECRET), "waiting")
    event.restock(quantity=1)
    expect(event.change(ticket, user=ANN), "confirmed")
    return ticket


@pytest.fixture
def shop(site):
    site.start()
    return site


def test_nothing_is_left_of_the_user_or_their_data(shop):
    producer = shop.producer
    conf, joined, passed = (Event(producer, capacity=0, waitlist=True) for _ in range(3))
    own = conf.register(user=ANN.upper(), data=SECRET)
    conf.register(user="joann", data="kept")
    conf.restock(quantity=2)
    promoted_as_a_guest(joined)
    ticket = passed.register(user=ANN, data=SECRET)
    passed.change(ticket, user="bob", data="his own")
    passed.restock(quantity=1)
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


def test_what_a_guest_gave_is_erased_with_the_user_that_they_became(clock):
    site, event = clock.site, Event(clock.producer, capacity=1, hold_seconds=10)
    hold = event.hold(data=SECRET)
    clock.advance(10)
    expect(event.confirm(hold), "confirmed")
    expect(event.change(hold, user=ANN), "confirmed", data=SECRET)
    event.notices(1)
    erase(site, ANN)
    assert_forgotten(site)


@pytest.mark.parametrize("first", [{"op": "erase", "user": ANN},
                                   {"op": "delete_event", "force": True}], ids=lambda r: r["op"])
def test_a_guests_data_is_found_in_notices_after_the_database_has_lost_it(clock, first):
    site, event = clock.site, Event(clock.producer, capacity=0, waitlist=True)
    promoted_as_a_guest(event)
    event.notices(1)
    expect(event.ask(**first), "ok")
    wait_until(lambda: SECRET["phone"] not in str(in_tables(site)), "the database to lose it")
    assert "1 notice " in erase(site, ANN)
    assert_forgotten(site)
    clock.advance(A_WEEK_S + 1)
    wait_until(lambda: not site.query("SELECT * FROM headcount_notice_owners"),
               "the hashes to be forgotten")


def test_each_queue_loses_a_guests_data(shop):
    other = shop.second_queue()
    event = Event(other, capacity=0, waitlist=True)
    promoted_as_a_guest(event)
    event.notices(1)
    erase(shop, ANN)
    assert shop.run("erase", ANN, redis_prefix=other.prefix).returncode == 0
    assert other.notices() == []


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
    ticket = promoted_as_a_guest(event)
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


def test_withdraws_unless_told_not_to_and_then_says_what_it_left_in_line(shop):
    event = Event(shop.producer, capacity=2, waitlist=True)
    bobs, anns = ([event.register(user=user, id=f"{user}-{n}", quantity=n) for n in (1, 3)]
                  for user in ("bob", "ann"))
    assert erase(shop, "--no-withdraw", "bob").splitlines()[1:] == [
        "1 registration left in line:",
        f'  "bob-3" in "{event.name}"']
    assert "only one of" in shop.run("erase", "--withdraw", "--cancel", "ann").stderr
    event.cancel(bobs[1])
    assert "line" not in erase(shop, "ann")
    assert event.states(bobs[0], *anns) == ["confirmed", "confirmed", "cancelled"]


def test_the_user_can_come_through_standard_input(site):
    site.start()
    Event(site.producer, capacity=1).register(user=ANN, data=SECRET)
    for wrong in "", "\0", "a" * 5000, f"{ANN}\nbob":
        assert site.run("erase", "--user-from-stdin", input=wrong).returncode == 2
    assert site.run("erase", "--user-from-stdin", "bob", input=ANN).returncode == 2
    assert SECRET["phone"] in site.run("export", "--user-from-stdin", input=f"{ANN}\n").stdout
    assert site.run("erase", "--user-from-stdin", input=f"{ANN}\n").returncode == 0
    assert_forgotten(site)
