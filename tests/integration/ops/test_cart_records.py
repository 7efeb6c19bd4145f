"""A cart is remembered once, for all of its events."""

from contract import Event, cart, expect
from harness import wait_until

WEEK_S = 7 * 24 * 3600


def count(site, table):
    return site.value(f"SELECT COUNT(*) FROM headcount_{table}")


def test_one_record_answers_for_each_of_its_events_and_no_other(site):
    daemon = site.start()
    mug, cap, pen, hat = (Event(site.producer, capacity=5) for _ in range(4))
    order = cart(mug.step(), cap.step())
    expect(site.producer.ask(order), "ok")
    assert (count(site, "carts"), count(site, "requests")) == (1, 4)
    # Only a daemon that has not seen the id assumes that it is new, and must find out otherwise.
    for request in (mug.request(id=order["id"]), cap.request("restock", id=order["id"], quantity=1),
                    cart(pen.step(), mug.step("restock", quantity=1), id=order["id"])):
        daemon.stop()
        daemon = site.start()
        for _ in range(10):
            pen.get()
        expect(site.producer.ask(request), "id_conflict")
    other = cart(pen.step(), hat.step(), id=order["id"])
    expect(site.producer.ask(other), "ok")
    for request in order, other:
        reply = expect(site.producer.ask(request), "ok", replayed=True)
        assert [step["event"] for step in reply["steps"]] == [s["event"] for s in request["steps"]]


def test_the_record_goes_with_the_last_event_that_has_one_of_its_registrations(clock):
    site = clock.site
    mug, cap = (Event(clock.producer, capacity=5) for _ in range(2))
    order = cart(mug.step(), cap.step(), cap.step())
    expect(clock.producer.ask(order), "ok")

    def delete_and_wait_a_week(event):
        expect(event.delete_event(force=True), "ok")
        wait_until(lambda: not site.value("SELECT COUNT(stage) FROM headcount_deleted_events"),
                   "the event to be cleared away")
        event.set(capacity=5)
        expect(event.register(id=order["id"]), "unknown_event")
        clock.advance(WEEK_S + 1)
        wait_until(lambda: not count(site, "deleted_events"), "the deletion to be forgotten")

    delete_and_wait_a_week(cap)
    expect(mug.register(id=order["id"]), "id_conflict")
    expect(cap.register(id=order["id"]), "confirmed")
    delete_and_wait_a_week(mug)
    wait_until(lambda: not count(site, "carts"), "the cart to be forgotten")
    expect(mug.register(id=order["id"]), "confirmed")
