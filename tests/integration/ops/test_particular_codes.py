"""Holding, returning, replacing and withdrawing a code by name, and codes that expire."""

from contract import ABSENT, Event, cart, expect, new_pool


def test_the_second_cart_with_a_coupon_is_refused_before_it_pays(producer):
    item, coupons = Event(producer, capacity=9), new_pool(producer, ["SALE", "OTHER"])

    def checkout():
        return producer.ask(cart(item.step("hold"), coupons.step("hold", code="sale")))

    coupon = expect(checkout(), "ok")["steps"][1]
    expect(checkout(), "code_taken", step=2, code="SALE")
    expect(coupons.get_code(code="SALE"), "held", registration=coupon["registration"])
    expect(coupons.redeem(code="SALE"), "code_taken")
    coupons.release(coupon)
    expect(coupons.confirm(expect(checkout(), "ok")["steps"][1]), "confirmed", codes=["SALE"])


def test_a_late_confirm_needs_its_own_code(clock):
    pool = new_pool(clock.producer, "ABC", hold_seconds=1)
    lucky, unlucky = pool.hold(code="B"), pool.hold(code="A")
    clock.advance(1)
    expect(pool.register(), "confirmed", codes=["A"])
    expect(pool.confirm(unlucky), "expired")
    expect(pool.confirm(lucky), "confirmed", codes=["B"])


def test_a_returned_code_goes_out_again_only_with_reuse(producer):
    pool = new_pool(producer, "ABCDE")
    order = pool.register(quantity=3)
    expect(pool.cancel(order, codes="a"), "confirmed", codes=["B", "C"])
    expect(pool.cancel(order, codes="A"), "unknown_code")
    expect(pool.cancel(order, codes="B", reuse=True), "confirmed", codes=["C"])
    expect(pool.get_code(code="B"), "free", registration=ABSENT)
    expect(pool.register(quantity=2), "confirmed", codes=["B", "D"])
    expect(pool.change(order, replace_codes="C"), "confirmed", codes=["E"], available=0)


def test_a_hold_is_not_confirmed_once_its_codes_were_withdrawn(producer):
    pool = new_pool(producer, "ABC")
    pool.register()
    hold = pool.hold(quantity=2)
    expect(pool.void_codes(codes=["A", "B", "Z"]), "ok", voided=1, capacity=2)
    expect(pool.confirm(hold), "full", registration=hold["id"])
    expect(pool.confirm(hold, quantity=1), "confirmed", codes=["C"])


def test_more_codes_than_fit_a_transaction_expire_before_the_next_request(clock):
    pool = Event(clock.producer, codes=True)
    clock.producer.ask_many(
        pool.request("add_codes", codes=list(range(start, start + 1000)), expires_at=clock.after(1))
        for start in range(0, 5000, 1000))
    expect(pool.add_codes(codes="lasting"), "ok", available=5001)
    clock.advance(1)
    expect(pool.register(), "confirmed", codes=["lasting"], available=0)
    clock.site.check()


def test_a_code_is_taken_by_name_only_alone(producer):
    expect(new_pool(producer, "AB").register(code="A", quantity=2), "invalid", field="quantity")
