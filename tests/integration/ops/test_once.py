"""A request takes effect once, however late its repeat comes, until `archive` lets it go."""

import pytest

from contract import ABSENT, Event, cart, expect
from harness import wait_until

WEEK_S = 7 * 24 * 3600


def remembered(site):
    return {row["id"] for row in site.query(
        "SELECT id FROM headcount_requests UNION SELECT id FROM headcount_carts")}


def let_a_week_pass(clock):
    """Waits until the daemon has forgotten what it will."""
    clock.advance(WEEK_S + 1)
    wait_until(lambda: not clock.site.query(
        "SELECT 1 FROM headcount_requests WHERE forget_ms <= %s UNION "
        "SELECT 1 FROM headcount_carts WHERE forget_ms <= %s", clock.now_ms, clock.now_ms),
        "the sweep")


def archive(clock, event, age_s=WEEK_S, **fields):
    expect(event.archive(before=clock.after(-age_s), **fields), "ok")


def alone(step, id):
    return step | {"id": id}


@pytest.mark.parametrize("form", [alone, cart])
def test_a_delivery_and_a_refused_payment_are_replays_after_a_week(clock, form):
    producer, mug = clock.producer, Event(clock.producer, capacity=1)
    hold = mug.hold(seconds=1)
    clock.advance(1)
    mug.register()
    payment, newcomer = form(mug.step("confirm", hold), id="pay"), form(mug.step(), id="new")
    delivery = form(mug.step("restock", quantity=5), id="delivery")
    assert [reply["status"] for reply in producer.ask_many([payment, newcomer, delivery])] == [
        "expired", "full", "ok"]
    let_a_week_pass(clock)
    expect(producer.ask(delivery), "ok", replayed=True)
    expect(producer.ask(payment), "expired", replayed=True)
    expect(mug.get(), "ok", capacity=6, confirmed=1)
    assert "new" not in remembered(clock.site)

    archive(clock, mug, age_s=WEEK_S + 1)
    assert remembered(clock.site) & {"pay", "delivery"} == {"delivery"}
    archive(clock, mug)
    expect(producer.ask(delivery), "ok", replayed=ABSENT)


def test_a_cart_stays_until_all_that_it_names_or_changed_is_archived(clock):
    mug, cap = Event(clock.producer, capacity=9), Event(clock.producer, capacity=9)
    sales = {event: event.register(quantity=2) for event in (mug, cap)}
    clock.producer.ask_many([
        cart(*(event.step("cancel", sale, quantity=1) for event, sale in sales.items()), id="back"),
        cart(*(event.step("restock", quantity=1) for event in sales), id="delivery"),
        cart(cap.step(quantity=99), mug.step("release", sales[mug]), id="refused", deadline=1),
        cart(mug.step("redeem", sales[mug]), cap.step(), id="both")])
    everything = {"back", "delivery", "refused", "both"}
    let_a_week_pass(clock)
    for event, takes_sales, left in [(cap, True, everything), (mug, False, everything),
                                     (cap, True, everything - {"delivery"}),
                                     (mug, True, {"back"}), (cap, True, set())]:
        archive(clock, event, sales=takes_sales)
        assert remembered(clock.site) & everything == left


def test_a_recent_request_outlasts_its_archived_registration(clock):
    event = Event(clock.producer, capacity=1)
    sale = event.register()
    let_a_week_pass(clock)
    event.cancel(sale, id="refund")
    archive(clock, event)
    assert "refund" in remembered(clock.site)
    let_a_week_pass(clock)
    archive(clock, event)
    assert "refund" not in remembered(clock.site)


def test_an_old_erasure_does_not_erase_someone_who_came_back(clock):
    event = Event(clock.producer, capacity=9)
    event.register(user="ann")
    erasure = event.request("erase", user="ann")
    clock.producer.ask(erasure)
    let_a_week_pass(clock)
    again = event.register(user="ann")
    expect(clock.producer.ask(erasure), "ok", replayed=True)
    expect(event.look_up(again), "confirmed", user="ann")


def test_a_deleted_events_requests_go_after_a_week(clock):
    event = Event(clock.producer, capacity=9)
    sale = event.register()
    clock.producer.ask_many([event.request("redeem", sale), cart(event.step("unredeem", sale)),
                             cart(event.step("restock", quantity=1)),
                             cart(event.step("confirm", sale), event.step())])
    expect(event.delete_event(force=True), "ok")
    wait_until(lambda: not clock.site.query("SELECT 1 FROM headcount_registrations"), "the purge")
    let_a_week_pass(clock)
    assert remembered(clock.site) == set()
