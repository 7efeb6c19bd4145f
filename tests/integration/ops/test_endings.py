"""Cancelling and deleting an event. test_cancel_delete_and_draw.py does both to a large one."""

from contract import Event, cart, expect, new_hall, new_pool, statuses
from faults.daemons import crash_and_restart
from faults.proxy import Fault, Proxy
from faults.wire import is_reply
from harness import unique, wait_until

A_WEEK_S = 7 * 24 * 3600


def test_cancelling_an_event_tells_everyone_once_and_promotes_nobody(clock):
    event = Event(clock.producer, capacity=3, waitlist=True)
    ran_out = event.hold(seconds=1)
    clock.advance(1)
    everyone = [event.register(quantity=2), event.hold(), event.register(), event.hold()]
    assert statuses(everyone) == ["confirmed", "held", "waiting", "waiting"]
    for _ in range(2):
        expect(event.cancel_event(), "ok", cancelled=True, confirmed=0, held=0, waiting=0, room=0)
    expect(event.register(override=["window", "line"]), "closed")
    expect(event.confirm(ran_out), "expired")
    wait_until(lambda: not clock.site.query("SELECT 1 FROM headcount_outbox"), "the notices")
    assert event.notices(5) == [("expired", ran_out["id"]),
                                *(("cancelled", reply["id"]) for reply in everyone)]


def test_an_event_stays_deleted_when_a_crash_replays_its_whole_life(site):
    producer, name = site.producer, unique("event")
    life = [{"id": "made", "op": "set_event", "event": name, "capacity": 1},
            {"id": "sold", "event": name},
            {"id": "deleted", "op": "delete_event", "event": name, "force": True}]
    with Proxy(site.redis) as proxy:
        trap = proxy.spoil(Fault.STALL, is_reply)
        producer.push_many(life)
        daemon = site.start(**proxy.settings)
        trap.wait()
        wait_until(lambda: site.query("SELECT 1 FROM headcount_deleted_events"), "the deletion")
        crash_and_restart(site, daemon)
    assert statuses(producer.replies(["made", "sold", "deleted"])) == [
        "unknown_event", "unknown_event", "ok"]
    expect(producer.ask(op="get_event", event=name), "unknown_event")


def test_an_event_with_live_registrations_is_deleted_only_by_force(producer):
    event = Event(producer, capacity=0, waitlist=True)
    waiter = event.register()
    expect(event.delete_event(), "in_use")
    event.cancel(waiter)
    expect(event.delete_event(), "ok")


def test_old_ids_take_no_effect_on_a_new_event_of_that_name_for_a_week(clock):
    producer = clock.producer
    event = Event(producer, capacity=2)
    old = [event.request(), event.request(quantity=5), event.request("restock", quantity=1),
           cart(event.step())]
    deletion = event.request("delete_event", force=True)
    producer.ask_many([*old, deletion])
    expect(event.set(capacity=9), "ok", confirmed=0, last_change=1)
    clock.advance(A_WEEK_S - 1)
    assert statuses(producer.ask_many(old)) == ["unknown_event"] * 4
    expect(producer.ask(deletion), "ok", replayed=True)
    expect(event.get(), "ok", capacity=9, confirmed=0, last_change=1)

    clock.advance(2)
    wait_until(lambda: not clock.site.query("SELECT 1 FROM headcount_deleted_events"), "a sweep")
    assert statuses(producer.ask_many(old)) == ["confirmed", "confirmed", "ok", "ok"]


def tables_with_rows(site):
    tables = site.query("""SELECT table_name AS name FROM information_schema.columns
                           JOIN information_schema.tables USING (table_schema, table_name)
                           WHERE table_schema = %s AND table_type = 'BASE TABLE'
                             AND column_name = 'event_id'""", site.name)
    return {table["name"].removeprefix("headcount_") for table in tables
            if site.query(f"SELECT 1 FROM {table['name']} LIMIT 1")}


def events_with_every_kind_of_row(clock):
    producer = clock.producer
    event = Event(producer, capacity=0, options={"a": 9}, waitlist=True, max_per_user=999)
    event.restock(quantity=302)
    ticket, *_ = event.burst(301, user="ann", data=1)
    event.hold(user="bob"), event.register(user="cy"), event.change(ticket, user="dee", data={})
    pool = new_pool(producer, "AB")
    pool.add_codes(codes="C", expires_at=clock.after(60))
    pool.cancel(pool.register(quantity=2), keep=1, reuse=True)
    hall = new_hall(producer, [("A", 1, 5)], entries_until=clock.after(60))
    hall.register(user="ann"), hall.set(entries_until=clock.after(0)), hall.get()
    return event, pool, hall


def test_only_ids_and_hashes_outlast_a_deletion_and_only_for_a_week(clock):
    site = clock.site
    events = events_with_every_kind_of_row(clock)
    assert tables_with_rows(site) >= {
        "options", "registrations", "requests", "timers", "lanes", "waiters", "codes", "restocks",
        "returned_codes", "code_timers", "user_totals", "former_users", "lotteries", "runs",
        "seats", "taken_seats", "seat_gaps"}
    for event in events:
        expect(event.delete_event(force=True), "ok")
    assert site.query("SELECT * FROM headcount_events") == []
    wait_until(lambda: tables_with_rows(site) == {"requests", "deleted_events"}, "the clearing")
    assert site.query("SELECT * FROM headcount_requests WHERE outcome IS NOT NULL") == []
    clock.advance(A_WEEK_S + 1)
    wait_until(lambda: not tables_with_rows(site), "the ids to be forgotten")


def test_an_option_is_removed_only_when_nobody_has_or_wants_it(producer):
    event = Event(producer, capacity=9, options={"has": 1, "wants": 0}, waitlist=True)
    ticket = event.register(options="has")
    event.change(ticket, options="wants", wait=True)
    for name in "has", "wants":
        expect(event.set(remove_options=name), "in_use", option=name)
    expect(event.set(remove_options="has", options={"has": 2}), "invalid", field="remove_options")
    event.cancel(ticket)
    expect(event.set(remove_options=["has", "wants", "never there"]), "ok", options={})
