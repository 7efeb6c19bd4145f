"""The change feed, from a request to the stream."""

import json

from contract import Event, cart, expect, new_pool
from faults.daemons import crash_and_restart
from faults.proxy import Fault, Proxy
from faults.rush import Rush
from faults.wire import mentions
from harness import wait_until


def feed(site, producer=None):
    """Waits until all that is committed has been delivered, and gives the stream's entries."""
    producer = producer or site.producer
    wait_until(lambda: not site.query("SELECT 1 FROM headcount_feed LIMIT 1"), "the feed")
    return [json.loads(fields["json"])
            for _, fields in producer.redis.xrange(producer.key("changes"))]


def test_each_change_has_an_entry_that_names_its_cause(clock):
    clock.advance(0, feed_enabled=True)
    event = Event(clock.producer, capacity=2, options={"a": 2}, waitlist=True)
    hold = event.hold(quantity=2, options=["a"], seconds=10)
    waiter = event.register()
    start = clock.after(0)
    clock.advance(10, feed_enabled=True)
    event.notices(2)

    def entry(number, cause, at, available, reply, status, **fields):
        return {"event": event.name, "number": number, "type": "registration", "cause": cause,
                "at": at, "available": available, "registration": reply["id"], "status": status,
                "quantity": reply["quantity"], "options": ["a"] * (reply is hold)} | fields

    made, *rest = feed(clock.site)
    assert (made["number"], made["type"], made["cause"]) == (1, "event", "set_event")
    assert rest == [entry(2, "hold", start, 0, hold, "held", request=hold["id"]),
                    entry(3, "register", start, 0, waiter, "waiting", request=waiter["id"]),
                    entry(4, "expiry", clock.after(0), 2, hold, "expired", was="held"),
                    entry(5, "promotion", clock.after(0), 1, waiter, "confirmed", was="waiting")]
    expect(event.get(), "ok", last_change=5)


def test_refusals_replays_and_look_ups_add_nothing(site):
    site.start(feed_enabled=True)
    sold_out, other = Event(site.producer, capacity=1), Event(site.producer, capacity=1)
    request = sold_out.request()
    expect(site.producer.ask(request), "confirmed")
    before = feed(site)
    expect(site.producer.ask(request), "confirmed", replayed=True)
    expect(sold_out.register(), "full")
    expect(site.producer.ask(cart(other.step(), sold_out.step())), "full")
    expect(other.get(), "ok", last_change=1)
    assert feed(site) == before and len(before) == 3


def test_entries_hold_no_user_data_or_code(site):
    site.start(feed_enabled=True)
    pool = new_pool(site.producer, ["secret-code"])
    expect(pool.register(user="secret-user", data={"secret": 1}), "confirmed")
    expect(pool.redeem(code="secret-code"), "redeemed")
    entries = feed(site)
    assert {entry["type"] for entry in entries} == {"event", "registration", "code"}
    assert "secret" not in json.dumps(entries)


def test_changes_are_numbered_while_the_feed_is_off(site):
    with site.start():
        event = Event(site.producer, capacity=5)
        event.burst(2)
        assert feed(site) == []
    site.start(feed_enabled=True)
    event.register()
    assert [entry["number"] for entry in feed(site)] == [4]


def test_a_rush_is_stored_by_the_transaction_and_arrives_in_order(site):
    with site.start(feed_enabled=True):
        rush = Rush(site.producer, site.producer.new_event(capacity=5_000))
        feed(site)
    site.query("CREATE TABLE written (id BIGINT)")
    site.query("CREATE TRIGGER note AFTER INSERT ON headcount_feed FOR EACH ROW "
               "INSERT INTO written VALUES (NEW.id)")
    rush.push(6_000)
    site.start(feed_enabled=True)
    rush.expect_first(site, 5_000)
    assert [(entry["number"], entry["request"]) for entry in feed(site)[1:]] == list(
        enumerate(rush.ids[:5_000], 2))
    assert site.value("SELECT COUNT(*) FROM written") < 50


def test_a_change_outlasts_a_crash_right_after_its_commit(site):
    with Proxy(site.database) as proxy:
        daemon = site.start(feed_enabled=True, **proxy.settings)
        trap = proxy.spoil(Fault.STALL, mentions("SELECT id,entries"))
        event = Event(site.producer, capacity=1)
        trap.wait()
        crash_and_restart(site, daemon)
    assert [(entry["event"], entry["number"]) for entry in feed(site)] == [(event.name, 1)]


def test_a_change_goes_to_the_queue_that_made_it(site):
    site.start(feed_enabled=True)
    event, other = Event(site.producer, capacity=5), site.second_queue(feed_enabled=True)
    other.ask(event.request())
    event.register()
    assert [entry["number"] for entry in feed(site)] == [1, 3]
    assert [entry["number"] for entry in feed(site, other)] == [2]


def test_requests_wait_while_no_change_can_be_stored(site):
    daemon = site.start(feed_enabled=True)
    rush = Rush(site.producer, site.producer.new_event(capacity=5))
    site.query("CREATE TRIGGER refuse BEFORE INSERT ON headcount_feed FOR EACH ROW "
               "SET NEW.entries = (SELECT 1 UNION SELECT 2)")
    rush.push(9)
    daemon.wait_for_log("error: .*1242")
    assert daemon.log_lines("refuses a row") == [] and rush.answered() == 0
    site.query("DROP TRIGGER refuse")
    rush.expect_first(site, 5)
