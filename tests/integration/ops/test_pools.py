"""Code pools."""

from collections import Counter

import pytest

from contract import ABSENT, Event, expect, new_pool, statuses


def code_states(pool, codes):
    return statuses(pool.producer.ask_many(pool.request("get_code", code=code) for code in codes))


def test_a_user_gets_exactly_the_keys_left_to_them(producer):
    pool = new_pool(producer, (f"K{n}" for n in range(50)), max_per_user=3)
    pool.register(user="bob", quantity=2)
    replies = producer.ask_many(pool.request(user=user) for n in range(10)
                                for user in ("bob", f"other{n}"))
    assert statuses(replies[0::2]) == ["confirmed"] + ["user_limit"] * 9
    assert statuses(replies[1::2]) == ["confirmed"] * 10


@pytest.mark.slow
def test_a_coupon_machine_hands_out_each_code_once_in_order(site):
    site.start()
    codes = [f"C{n * 7919 % 10_000}" for n in range(10_000)]
    pool = new_pool(site.producer, codes)
    replies = pool.burst(12_000)
    assert [reply["codes"] for reply in replies[:10_000]] == [[code] for code in codes]
    assert statuses(replies[10_000:]) == ["full"] * 2_000
    replies = site.producer.ask_many(pool.request("redeem", code=code) for code in codes * 2)
    assert statuses(replies) == ["redeemed"] * 10_000 + ["already_redeemed"] * 10_000


@pytest.mark.parametrize("issued", [True, False])
def test_one_code_redeemed_by_ten_at_once_is_used_once(producer, issued):
    pool = new_pool(producer, ["A", "B"])
    pool.burst(issued)
    replies = producer.ask_many(pool.request("redeem", code="A", user=n) for n in range(10))
    assert Counter(statuses(replies)) == {"redeemed": 1, "already_redeemed": 9}
    expect(pool.get(), "ok", confirmed=1)


def test_add_codes_skips_what_the_pool_has(producer):
    pool = new_pool(producer, ["Ab", "007"])
    expect(pool.add_codes(codes=["007", 7, " new ", "new"]), "ok", added=2, duplicates=2,
           capacity=4, case_duplicates=ABSENT)
    expect(pool.add_codes(codes="aB"), "ok", added=0, duplicates=1, case_duplicates=1)
    expect(pool.get_code(code=" AB"), "free", code="Ab", registration=ABSENT)
    expect(pool.register(quantity=4), "confirmed", codes=["Ab", "007", "7", "new"])


def test_a_case_sensitive_pool_tells_letter_case_apart(producer):
    pool = new_pool(producer, ["Ab", "aB"], case_sensitive=True)
    assert code_states(pool, ["Ab", " aB ", "ab"]) == ["free", "free", "unknown_code"]


def test_a_hold_shows_no_code_until_it_is_confirmed(producer):
    pool = new_pool(producer, "ABCD")
    hold = expect(pool.hold(quantity=3), "held", codes=ABSENT, available=1)
    expect(pool.register(), "confirmed", codes=["A"])
    expect(pool.redeem(code="B"), "full")
    expect(pool.confirm(hold, quantity=2), "confirmed", codes=["B", "C"], available=1)
    expect(pool.look_up(hold), "confirmed", codes=["B", "C"])
    expect(pool.get_code(code="C"), "issued", registration=hold["id"])


def test_cancelling_voids_codes_from_the_last(producer):
    pool = new_pool(producer, "ABCD")
    sold = pool.register(quantity=3)
    pool.redeem(code="A")
    expect(pool.cancel(sold, keep=2), "confirmed", codes=["A", "B"], available=1)
    assert code_states(pool, "ABCD") == ["redeemed", "issued", "void", "free"]
    expect(pool.cancel(sold), "cancelled", codes=ABSENT, available=1)
    assert code_states(pool, "ABCD") == ["void", "void", "void", "free"]
    assert expect(pool.redeem(code="B"), "void", registration=sold["id"])["message"]
    expect(pool.add_codes(codes="A"), "ok", added=0, capacity=1, confirmed=0)
    expect(pool.register(), "confirmed", codes=["D"])


def test_redeeming_a_free_code_registers_for_that_very_code(producer):
    pool = new_pool(producer, "ABCD", max_per_user=2)
    expect(pool.redeem(code="B"), "invalid", field="user")
    flyer = pool.redeem(code="b", user="Ann")
    expect(flyer, "redeemed", code="B", registration=flyer["id"])
    expect(pool.look_up(flyer), "confirmed", user="Ann", codes=["B"])
    expect(pool.register(user="bob", quantity=2), "confirmed", codes=["A", "C"])
    expect(pool.redeem(code="D", user="bob"), "user_limit")
    expect(pool.redeem(code="A"), "redeemed")


def test_new_codes_go_to_the_waitlist_first(producer):
    pool = Event(producer, codes=True, waitlist=True)
    waiter = expect(pool.register(quantity=2), "waiting")
    pool.add_codes(codes=["A", "B", "C"])
    [notice] = producer.wait_for_notices(pool.name, 1)
    expect(notice, "confirmed", registration=waiter["id"], codes=["A", "B"])


def test_codes_expire_with_their_pool(clock):
    pool = new_pool(clock.producer, "ABCDE", codes_expire_at=clock.after(10))
    sold, hold = pool.register(quantity=3), pool.hold()
    pool.redeem(code="A")
    pool.cancel(sold, keep=2)
    clock.advance(10)
    assert code_states(pool, "ABCD") == ["redeemed", "expired", "void", "expired"]
    assert statuses([pool.redeem(code=code) for code in "ABCD"]) == [
        "already_redeemed", "expired", "void", "expired"]
    expect(pool.register(), "closed")
    expect(pool.confirm(hold), "full")
    pool.set(codes_expire_at="never")
    expect(pool.confirm(hold), "confirmed", codes=["D"])
    expect(pool.redeem(code="B"), "redeemed")


def test_no_way_of_gaining_places_gives_a_code_of_an_expired_pool(clock):
    pool = new_pool(clock.producer, "ABCD", waitlist=True, codes_expire_at=clock.after(10))
    sale, released, particular, lapsing = (pool.register(), pool.hold(), pool.hold(code="D"),
                                           pool.hold(seconds=20))
    waiter, offered = pool.register(), pool.hold()
    clock.advance(20)
    pool.release(released)
    assert pool.states(waiter, offered) == ["waiting", "waiting"]
    expect(pool.get(), "ok", available=2)
    expect(pool.admit(waiter), "full", room=0)
    expect(pool.confirm(particular), "full")
    expect(pool.confirm(lapsing, override="line"), "expired")
    expect(pool.change(sale, quantity=2, override=["line", "window"]), "closed")
    expect(pool.register(override=["line", "window"]), "closed")
    pool.set(codes_expire_at="never")
    assert pool.states(waiter, offered) == ["confirmed", "held"]


def test_a_pool_has_its_own_limits(producer):
    pool = new_pool(producer, range(1001))
    expect(pool.set(capacity=5), "invalid", field="capacity")
    expect(pool.set(codes=False), "invalid", field="codes")
    expect(pool.register(quantity=1001), "invalid", field="quantity")
    expect(pool.register(quantity=1000), "confirmed", codes=[str(n) for n in range(1000)])


def test_an_ordinary_event_has_no_codes(producer):
    event = Event(producer, capacity=1)
    expect(event.add_codes(codes="A"), "invalid", field="event")
    expect(event.get_code(code="A"), "unknown_code")
    expect(event.redeem(code="A"), "unknown_code")
