"""`dry_run`: a request is decided, and then nothing is left of it."""

from contract import ABSENT, Event, ask_in_one_batch, cart, expect, new_hall, new_pool, statuses
from harness import unique


def test_a_dry_run_changes_nothing_and_leaves_its_id_free(producer):
    gig = Event(producer, capacity=3)
    before, hold = gig.get(id="look"), gig.request("hold", quantity=2)
    expect(producer.ask(hold | {"dry_run": True}), "possible", state="held", available=1)
    expect(producer.ask(hold | {"dry_run": True, "quantity": 4}), "full", room=3)
    assert gig.get(id="look") == before
    expect(producer.ask(hold), "held", replayed=ABSENT)


def test_a_dry_run_of_a_used_id_says_what_a_repeat_would(producer):
    gig = Event(producer, capacity=1)
    taken, refused = gig.request(), gig.request()
    producer.ask_many([taken, refused])
    expect(producer.ask(taken | {"dry_run": True}), "possible", state="confirmed", replayed=True)
    expect(producer.ask(refused | {"dry_run": True}), "full", replayed=True)
    expect(producer.ask(taken | {"dry_run": True, "quantity": 2}), "id_conflict")


def test_a_dry_run_shows_no_code_and_uses_none_up(producer):
    pool = new_pool(producer, "AB")
    expect(pool.register(dry_run=True), "possible", codes=ABSENT)
    whole = expect(producer.ask(cart(pool.step(), pool.step(), dry_run=True)), "possible",
                   state="ok")
    assert [step.get("codes") for step in whole["steps"]] == [None, None]
    expect(pool.redeem(code="A", dry_run=True), "possible", state="redeemed")
    expect(pool.register(quantity=2), "confirmed", codes=["A", "B"])


def test_a_dry_run_takes_no_seat(producer):
    hall = new_hall(producer, [("A", 1, 4)])
    expect(hall.register(quantity=2, dry_run=True), "possible", seats=["A-1", "A-2"])
    expect(hall.register(quantity=4), "confirmed")


def test_a_dry_run_sets_nothing_aside_and_promotes_nobody(producer, shared_site):
    trip = Event(producer, capacity=3, waitlist=True)
    inside = trip.register(quantity=2)
    replies = ask_in_one_batch(shared_site, trip, [
        trip.request(quantity=2, dry_run=True), trip.request(), trip.request(),
        trip.request("cancel", inside, dry_run=True)])
    assert statuses(replies) == ["possible", "confirmed", "waiting", "possible"]
    expect(replies[0], "possible", state="waiting", position=1)
    expect(trip.get(), "ok", confirmed=3, waiting=1, last_change=4)


def test_a_dry_run_of_a_restock_makes_no_event(producer):
    name = unique("item")
    tried, missing = producer.ask_many([
        {"op": "restock", "event": name, "quantity": 5, "dry_run": True},
        {"op": "get_event", "event": name}])
    expect(tried, "possible", state="ok", capacity=5, created=True)
    expect(missing, "unknown_event")
    expect(producer.ask(op="get_event", event=name), "unknown_event")


def test_only_a_whole_request_that_can_be_undone_takes_it(producer):
    gig = Event(producer, capacity=1)
    expect(gig.set(capacity=2, dry_run=True), "invalid", field="dry_run")
    expect(producer.ask(cart(gig.step(dry_run=True))), "invalid", field="dry_run", step=1)
