"""After the payment: shipping, refunds, the view, and how long an order is kept."""

from contract import expect
from costs import rows_read, wait_until_settled
from harness import wait_until
from ordering import Order, counts, items, line, part, quantities

DAY_S = 86400


def sold(producer, lines, **fields):
    order = Order(producer)
    order.set(lines, **fields)
    return order, expect(order.confirm(), "confirmed")


def test_shipping_cancelling_and_a_broken_return_leave_both_shelves_right(producer):
    north, south = items(producer, 3, 2)
    order, _ = sold(producer, {"a": line(north, south, quantity=5)})
    assert order.redeem({"a": 4})["lines"]["a"]["redeemed"] == 4
    assert counts("on_shelf", north, south) == [0, 1]
    assert quantities(order.cancel({"a": 1})) == {"a": [3, 1]}
    expect(order.cancel({"a": 1}), "already_redeemed", line="a")
    after = expect(order.cancel({"a": 1}, returned=False), "confirmed")
    assert (after["lines"]["a"]["quantity"], after["lines"]["a"]["redeemed"]) == (3, 3)
    assert counts("on_shelf", north, south) == counts("available", north, south) == [0, 1]
    expect(order.cancel(returned=True), "cancelled")
    assert counts("available", north, south) == [3, 1]


def test_a_refused_shipment_or_refund_changes_no_line(producer):
    mug, cap = items(producer, 5, 5)
    order, paid = sold(producer, {"mug": line(mug), "cap": line(cap, quantity=2)})
    expect(order.redeem({"cap": 1, "mug": 2}), "already_redeemed", refused_lines=["mug"])
    expect(order.cancel({"cap": 1, "mug": 2}), "too_many", line="mug")
    expect(order.cancel({"hat": 1}), "invalid", field="lines", line="hat")
    expect(order.cancel({}), "invalid", field="lines")
    assert order.get()["lines"] == paid["lines"]
    cap.redeem(part(paid, "cap"))
    assert {name: at["redeemed"] for name, at in order.redeem()["lines"].items()
            } == {"cap": 2, "mug": 1}
    expect(order.redeem(), "already_redeemed")


def test_two_clerks_who_saw_the_same_order_do_not_both_ship_or_refund(producer):
    mug, cap = items(producer, 5, 5)
    order, _ = sold(producer, {"mug": line(mug, quantity=3), "cap": line(cap)})
    for op, redeemed in ("redeem", 0), ("cancel", 1):
        seen = {"quantity": 4, "redeemed": redeemed}
        first, second = producer.ask_many(order.request(op, {"mug": 1}, only_if=seen) for _ in "12")
        expect(first, "confirmed")
        expect(second, "wrong_state", state="confirmed", version=1)
    expect(mug.get(), "ok", confirmed=2, redeemed=1)


def test_a_part_that_was_passed_on_is_neither_shown_nor_changed(producer, shared_site):
    gig, = items(producer, 5)
    order, paid = sold(producer, {"a": line(gig), "b": line(gig, quantity=2)}, user="ann")
    given = part(paid, "a")
    gig.change(given, user="bob")
    assert part(order.get(), "a") == {"event": gig.name, "registration": given["registration"],
                                      "status": "passed_on"}
    rows = shared_site.query("SELECT line, event, status, quantity, redeemed "
                             "FROM headcount_order_lines WHERE `order` = %s ORDER BY line",
                             order.name)
    assert [tuple(row.values()) for row in rows] == [("a", gig.name, "passed_on", None, None),
                                                     ("b", gig.name, "confirmed", 2, 0)]
    expect(order.cancel(), "cancelled")
    expect(gig.look_up(given), "confirmed", user="bob")


def test_an_order_and_its_ids_go_with_its_last_registration(clock):
    site, producer = clock.site, clock.producer
    mug, cap = items(producer, 5, 5)
    order, _ = sold(producer, {"mug": line(mug), "cap": line(cap)})
    order.redeem()
    expect(Order(producer).confirm(), "unknown_order")

    def wait_for_orders(count):
        wait_until(lambda: site.value("SELECT COUNT(*) FROM headcount_orders") == count, "pruning")

    clock.advance(8 * DAY_S)
    expect(mug.archive(before=clock.after(-7.5 * DAY_S), sales=True), "ok", archived=1)
    wait_for_orders(1)
    expect(part(order.get(), "mug"), "unknown_registration")
    expect(order.redeem(), "already_redeemed")
    cap.delete_event(force=True)
    wait_until_settled(site, 30)
    expect(order.get(), "confirmed")
    clock.advance(7 * DAY_S)
    wait_for_orders(0)
    assert site.value("SELECT COUNT(*) FROM headcount_order_requests") == 0


def test_the_many_ids_of_an_old_order_go_in_small_steps(quiet_site):
    def deletions():
        return quiet_site.database.status("Com_delete_multi")["Com_delete_multi"]

    Order(quiet_site.producer).release()
    name = quiet_site.value("SELECT name FROM headcount_orders")
    with quiet_site.database.connect(quiet_site.name) as connection:
        connection.cursor().executemany(
            "INSERT INTO headcount_order_requests (order_name, id, fingerprint) "
            "VALUES (%s, %s, %s)", [(name, n, n) for n in range(5000)])
    before = deletions()
    quiet_site.query("UPDATE headcount_orders SET forget_ms = 1")
    wait_until(lambda: not quiet_site.query("SELECT 1 FROM headcount_orders"), "pruning")
    assert not quiet_site.query("SELECT 1 FROM headcount_order_requests")
    assert deletions() - before > 5


def test_an_order_that_was_refunded_part_by_part_stays_cancelled(clock):
    mug, gig, cap = items(clock.producer, 5, 5, 5)
    order, paid = sold(clock.producer, {"mug": line(mug), "gig": line(gig), "cap": line(cap)},
                       user="ann")

    def expect_status(status):
        expect(order.get(), status)
        assert clock.site.value("SELECT status FROM headcount_live_orders") == status

    mug.cancel(part(paid, "mug"))
    clock.advance(8 * DAY_S)
    expect(mug.archive(before=clock.after(-7.5 * DAY_S)), "ok", archived=1)
    gig.cancel_event(), gig.delete_event()
    expect_status("confirmed")
    cap.erase(user="ann", cancel=True)
    expect_status("cancelled")
    cap.delete_event()
    expect_status("cancelled")


def test_another_queue_edits_the_order_while_a_payment_waits(site):
    site.start()
    mug, cap = items(site.producer, 5, 5)
    order = Order(site.producer)
    order.set({"mug": line(mug)})
    order.set({"cap": line(cap)})
    edited = site.value("SELECT parts FROM headcount_orders")
    site.query("UPDATE headcount_orders SET parts = %s", edited.split("\n", 1)[1])
    payment = order.request("confirm", version=2)
    with site.locked(mug.name) as cursor:
        site.producer.push(payment)
        # Orders are read oldest first, so this answer shows that the payment's has been.
        Order(site.producer).get()
        cursor.execute("UPDATE headcount_orders SET parts = %s", (edited,))
        cursor.connection.commit()
    assert quantities(expect(site.producer.reply(payment["id"]), "confirmed")
                      ) == {"cap": [1], "mug": [1]}


def test_a_payment_does_not_wait_for_a_warehouse_that_serves_nothing(producer, shared_site):
    north, south = items(producer, 5, 5)
    order = Order(producer)
    order.set({"a": line(north, south)})
    with shared_site.locked(south.name):
        expect(order.confirm(), "confirmed")


def test_the_cost_grows_neither_with_other_orders_nor_with_earlier_edits(site):
    site.start()
    producer = site.producer
    mug, cap = items(producer, "unlimited", "unlimited")
    order = Order(producer)

    def cost_after(count):
        producer.ask_many(Order(producer).request("set", {"a": line(mug)}) for _ in range(count))
        producer.ask_many(order.request("set", {"a": line([mug, cap][n % 2])})
                          for n in range(count))
        # The daemon's own sweeps add rows now and then.
        return min(rows_read(site, lambda: (
            order.set({"a": line(mug, quantity=n)}), sold(producer, {"a": line(mug, cap)}),
            site.query("SELECT * FROM headcount_order_lines WHERE `order` = %s", order.name)))
            for n in range(1, 6))

    small, large = cost_after(100), cost_after(900)
    assert large <= small + 20, (small, large)
