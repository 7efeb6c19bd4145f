"""A large batch takes shortcuts, such as arrays on MariaDB. They must change no result."""

import json

import pytest

from contract import Event, expect, statuses
from costs import ask_in_batches
from faults.proxy import Fault, Proxy
from faults.rush import Rush
from faults.sites import site_on

SIZE = 600
ASKS = [{}, {"user": "O'Neil \\ ?"}, {"user": "zoë 🎟", "quantity": 2}, {"options": ["it's"]},
        {"op": "hold"}, {"data": {"note": "'); -- \\"}}, {"data": ""}]


def test_every_kind_of_row_is_stored_as_it_was_asked_for(site):
    site.start()
    event = Event(site.producer, capacity="unlimited", options={"it's": "unlimited"})
    before = site.database.status("Com_stmt_execute")
    requests = [event.request(**ASKS[n % len(ASKS)]) for n in range(SIZE)]
    site.producer.ask_many(requests)
    assert (site.database.status("Com_stmt_execute") != before) == site.database.is_mariadb

    rows = site.roster(event.name)
    assert len(rows) == SIZE
    for request in requests:
        row, is_hold = rows[request["id"]], request["op"] == "hold"
        assert (row["user"], row["quantity"]) == (request.get("user"), request.get("quantity", 1))
        assert json.loads(row["options"]) == request.get("options", [])
        assert json.loads(row["data"] or "null") == request.get("data")
        assert (row["status"], bool(row["expires_at"])) == ("held" if is_hold else "confirmed",
                                                            is_hold)
    assert all(reply["replayed"] for reply in site.producer.ask_many(requests))
    site.check()


@pytest.mark.slow
@pytest.mark.parametrize("records", [0, 100])
@pytest.mark.parametrize("first", ["confirmed", "full"])
@pytest.mark.parametrize("others", ["confirmed", "full"])
def test_one_repeat_among_many_is_found(site, records, first, others):
    """Its record is in either table, and so would be its row if it were taken for new."""
    site.start()
    event = Event(site.producer, capacity=0)
    site.producer.ask_many(event.request() for _ in range(records))
    requests, repeat = [event.request() for _ in range(SIZE)], SIZE // 2
    event.set(capacity=int(first == "confirmed"))
    expect(site.producer.ask(requests[repeat]), first)
    event.set(capacity=2 * SIZE if others == "confirmed" else 0)
    site.daemons[0].stop()  # A new daemon has not seen the id, and takes it for new.
    site.start()

    replies = site.producer.ask_many(requests)
    assert [n for n, reply in enumerate(replies) if "replayed" in reply] == [repeat]
    assert statuses(replies) == [first if n == repeat else others for n in range(SIZE)]
    site.check()


def test_a_trigger_sees_every_row(site):
    site.query("CREATE TABLE seen (name VARCHAR(255))")
    site.query("CREATE TRIGGER watch AFTER INSERT ON headcount_registrations FOR EACH ROW "
               "INSERT INTO seen VALUES (NEW.name)")
    site.start()
    rush = Rush(site.producer, site.producer.new_event(capacity=SIZE)).push(SIZE)
    rush.expect_first(site, SIZE)
    assert sorted(row["name"] for row in site.query("SELECT name FROM seen")) == sorted(rush.ids)


def test_a_server_that_prepares_no_statements_gets_text(spare_database, redis_server):
    spare_database.query("SET GLOBAL max_prepared_stmt_count = 0")
    try:
        with site_on(spare_database, redis_server) as site:
            daemon = site.start()
            rush = Rush(site.producer, site.producer.new_event(capacity=SIZE)).push(2 * SIZE)
            rush.expect_first(site, SIZE)
            assert not daemon.log_lines("error: ")
    finally:
        spare_database.query("SET GLOBAL max_prepared_stmt_count = DEFAULT")


@pytest.mark.slow
@pytest.mark.parametrize("fault", [Fault.CUT, Fault.CUT_ANSWER, Fault.SWALLOW])
@pytest.mark.parametrize("kind", ["prepare", "execute arrays"])
def test_a_connection_can_fail_in_the_middle(site, kind, fault):
    with Proxy(site.database) as proxy:
        site.start(**proxy.settings)
        rush = Rush(site.producer, site.producer.new_event(capacity=SIZE))
        trap = proxy.spoil(fault, lambda message: message.kind == kind)
        rush.push(2 * SIZE).expect_first(site, SIZE)
        assert trap.sprung.is_set() == site.database.is_mariadb


@pytest.mark.parametrize("event_count", [1, 20])
def test_many_awkward_names_are_each_found(site, event_count):
    site.start()
    events = [Event(site.producer, capacity="unlimited", max_per_user=1, case_sensitive=True)
              for _ in range(event_count)]
    names = ["null", "true", "1", "1.0", "x" * 255, "x" * 254, "🎟" * 63, "a", "A", "á", "a b"]
    names += [f"{n}{mark}" for n in range(5) for mark in ("'", '"', "\\", "\\u0041", "]", "%", "?")]
    asks = [{"event": event.name, "user": name} for event in events for name in names]
    for event in events:
        ask_in_batches(site.producer, [event.request(id=name, user=name) for name in names])

    look_ups = [{"op": "get_registration", "event": ask["event"], "registration": ask["user"]}
                for ask in asks]
    assert [reply.get("user") for reply in ask_in_batches(site.producer, look_ups)] == (
        event_count * names)
    assert set(statuses(ask_in_batches(site.producer, asks))) == {"user_limit"}
