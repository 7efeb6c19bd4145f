"""`any` and nested steps, together with crashes, erasure, deletion, locks, batches and commands."""

import json

from choices import any_of, as_step, kept, split, warehouses
from contract import ABSENT, Event, cart, expect, new_hall, new_pool, statuses
from costs import ask_in_batches, rows_read
from harness import unique, wait_until

WEEK_S = 7 * 24 * 3600


def test_the_line_is_served_after_the_kept_choice_only(producer):
    one, other = warehouses(producer, 1, 1, waitlist=True)
    sold = [event.register() for event in (one, other)]
    waiters = [event.register() for event in (one, other)]
    move = cart(one.step("cancel", sold[0]), other.step())
    assert kept(producer.ask(any_of(as_step(move), other.step("cancel", sold[1])))) == [(2, 1)]
    assert one.states(sold[0], waiters[0]) == ["confirmed", "waiting"]
    assert other.states(sold[1], waiters[1]) == ["cancelled", "confirmed"]


def test_a_particular_code_or_seat_or_else_any_other(producer):
    pool, hall = new_pool(producer, "ABC"), new_hall(producer, [("A", 1, 2)])
    for code, seat, number in ("B", "A-2", 1), ("A", "A-1", 2):
        codes, seats = producer.ask(cart(
            as_step(any_of(pool.step("redeem", code="B"), pool.step("redeem", code="A"))),
            as_step(any_of(hall.step(seats="A-2"), hall.step()))))["steps"]
        expect(codes["steps"][0], "redeemed", code=code, step=number)
        expect(seats["steps"][0], "confirmed", seats=[seat], step=number)


def test_a_coupon_that_was_handed_out_earlier_does_not_lapse(producer):
    """Its step makes no registration, which is not the same as one that is gone."""
    mug, coupons = Event(producer, capacity=9), new_pool(producer, "ABC")
    coupons.register(quantity=2)
    orders = [cart(mug.step(), coupons.step("redeem", code="A")),
              cart(as_step(any_of(*(coupons.step("redeem", code=code) for code in "AB")))),
              cart(mug.step(), coupons.step("redeem", code="C"))]
    printed = producer.ask_many(orders)[2]["steps"][1]
    for order in orders:
        expect(producer.ask(order), "ok", replayed=True, lapsed=ABSENT)
    coupons.cancel(printed)
    expect(producer.ask(orders[2]), "ok", lapsed=[2])


def test_a_guard_picks_the_choice_and_an_undone_unredeem_is_not_kept(producer):
    tickets, members, public = warehouses(producer, 9, 1, 9)
    ticket = tickets.register()
    tickets.redeem(ticket)

    def entry():
        guard = tickets.step("get_registration", ticket, only_if={"state": "confirmed"})
        return any_of(as_step(cart(guard, members.step())), public.step())

    assert [producer.ask(entry())["steps"][0]["step"] for _ in range(2)] == [1, 2]
    undone = cart(tickets.step("unredeem", ticket), members.step())
    assert kept(producer.ask(any_of(as_step(undone), public.step()))) == [(2, 1)]
    expect(tickets.get(), "ok", redeemed=1)


def test_a_repeat_after_a_crash_finds_what_was_kept(site):
    daemon = site.start()
    producer, events = site.producer, warehouses(site.producer, 0, 2, 9, 9)
    requests = [cart(as_step(split(3, events)), as_step(any_of(*(e.step() for e in events)))),
                split(99, events)]
    replies = producer.ask_many(requests)
    events[0].restock(quantity=99)
    daemon.kill()
    site.start()
    for _ in range(10):
        events[0].get()
    repeats = producer.ask_many(requests)
    assert [kept(line) for line in repeats[0]["steps"]] == [[(2, 2), (3, 1)], [(3, 1)]]
    assert repeats[1] == replies[1] | {"replayed": True}
    assert [event.get()["confirmed"] for event in events] == [0, 2, 2, 0]


def test_a_daemon_that_assumes_new_ids_finds_the_taken_names_of_untried_steps(site):
    daemon = site.start()
    producer, events = site.producer, warehouses(site.producer, 9, 9, 9, 9)
    producer.ask_many([events[1].request(id="a.2"), cart(events[2].step(), id="b.2"),
                       cart(as_step(cart(events[3].step(), events[3].step())), id="c")])
    first = events[0].step()
    for request in (any_of(first, events[1].step(), id="a"),
                    any_of(first, as_step(cart(events[2].step())), id="b"),
                    any_of(first, events[3].step(), id="c.1"), events[3].request(id="c.1.2")):
        daemon.stop()
        daemon = site.start()
        for _ in range(10):
            events[0].get()
        expect(producer.ask(request), "id_conflict")
    expect(events[0].get(), "ok", confirmed=0)


def test_the_steps_that_are_not_kept_cost_no_look_up(quiet_site):
    producer, events = quiet_site.producer, warehouses(quiet_site.producer, 9999, 9999, 9999)
    for _ in range(10):
        producer.ask(cart(*(event.step() for event in events)))

    def rows_for(make):
        requests = [make() for _ in range(300)]
        return rows_read(quiet_site, lambda: ask_in_batches(producer, requests))

    plain = rows_for(lambda: cart(events[0].step()))
    # The cart's own id is sought among the records of two more events, at two reads each. Seeking
    # the names of their steps would cost as much again.
    own_id = 300 * 2 * 2
    assert rows_for(lambda: cart(as_step(split(1, events)))) < plain + own_id + 150


def test_the_refusal_of_a_nested_step_shows_and_keeps_nobody(site):
    site.start()
    producer = site.producer
    event, full = warehouses(producer, 5, 0)
    sold = event.register(user="ann", data={"diet": "vegan"})
    request = cart(as_step(any_of(event.step("release", sold), full.step())), full.step())
    expect(producer.ask(request), "wrong_state", user=ABSENT, refused_steps=[1, 2])
    expect(producer.ask(request), "wrong_state", replayed=True, user=ABSENT, data=ABSENT,
           refused_steps=[1, 2])
    outcomes = site.query("SELECT outcome FROM headcount_requests"
                          " UNION ALL SELECT outcome FROM headcount_carts")
    assert "vegan" not in str(outcomes)


def test_a_nested_request_is_forgotten_with_its_last_registration(clock):
    site, producer = clock.site, clock.producer
    north, south, unused = warehouses(producer, 1, 5, 5)
    order = cart(as_step(cart(as_step(split(2, [north, south, unused])))),
                 as_step(split(1, [north, south])), id="order.7")
    expect(producer.ask(order), "ok")
    for event, left in (north, 2), (south, 0):
        expect(event.delete_event(force=True), "ok")
        wait_until(lambda: not site.value("SELECT COUNT(stage) FROM headcount_deleted_events"),
                   "the event to be cleared away")
        assert site.value("SELECT registrations FROM headcount_carts") == left
        event.set(capacity=5)
        expect(producer.ask(order), "unknown_event", step=1, event=north.name)
    expect(unused.register(id=order["id"]), "id_conflict")
    clock.advance(WEEK_S + 1)
    wait_until(lambda: not site.value("SELECT COUNT(*) FROM headcount_carts"), "it to be forgotten")


def test_a_locked_first_choice_is_waited_for_and_not_passed_over(site):
    site.start()
    producer = site.producer
    first, second, other = warehouses(producer, 1, 1, 1)
    request = any_of(first.step(), second.step())
    with site.locked(first.name):
        producer.push(request)
        other.get()
        assert site.value("SELECT COUNT(*) FROM headcount_registrations") == 0
    assert kept(producer.reply(request["id"])) == [(1, 1)]


def test_in_a_batch_each_sees_what_those_before_it_kept(producer):
    events = warehouses(producer, 2, 2)
    requests = [split(3, events), split(2, events), cart(*[{}] * 201),
                cart(as_step(any_of(*(event.step() for event in events))))]
    replies = producer.ask(op="batch", requests=[*requests, requests[0]])["replies"]
    assert statuses(replies) == ["ok", "full", "invalid", "ok", "ok"]
    assert kept(replies[3]["steps"][0]) == [(2, 1)]
    assert kept(expect(replies[4], "ok", replayed=True)) == [(1, 2), (2, 1)]


def test_send_takes_a_split(shared_site, producer):
    steps = json.dumps([event.step() for event in warehouses(producer, 1, 2)])
    for status, code in ("ok", 0), ("full", 1):
        done = shared_site.run("send", "op=any", "quantity=2", f"steps={steps}")
        assert (json.loads(done.stdout)["status"], done.returncode) == (status, code)


def test_load_tells_files_apart_that_differ_only_in_their_nesting(shared_site, producer):
    event = Event(producer, capacity=9999)
    step = event.step(user=unique())
    for request in (cart(step, step), cart(as_step(any_of(step, step))),
                    cart(as_step(cart(step, step))), cart(as_step(any_of(step, step, quantity=3)))):
        for _ in range(2):
            done = shared_site.run("load", "-", input=json.dumps(as_step(request)) + "\n")
            assert done.returncode == 0, done.stdout + done.stderr
    expect(event.get(), "ok", confirmed=8)
