from racing import race, tally

PAGE = "recipes/shop.md"


def counts(page, event, *fields):
    reply = page.client.get_event(event).reply
    return [reply[field] for field in fields]


def test_stock_carts_shipping_and_returns(page):
    for event, quantity in ("mug@north", 9), ("mug@south", 1), ("cap@north", 5):
        page.deliver(event, event, quantity)
    moves = race(lambda n: page.move(f"m{n}", "mug@north", "mug@south", 6), range(4))
    assert tally(moves) == {"ok": 1, "full": 3}
    carts = race(lambda n: page.put_in_cart(f"o{n}", "ann", "mug", 6), range(8))
    assert tally(carts) == {"held": 1, "full": 7}
    [cart] = filter(None, carts)
    order = cart.reply["order"]
    assert [part["quantity"] for part in cart.reply["lines"]["mug"]["parts"]] == [3, 3]
    assert page.put_in_cart(order, "ann", "cap", 1).ok
    assert list(page.put_in_cart(order, "ann", "cap", 0).reply["lines"]) == ["mug"]
    [cap] = page.put_in_cart(order, "ann", "cap", 1).reply["lines"]["cap"]["parts"]
    assert page.swap(None, "ann", cap, "mug@south").status == "wrong_state"

    assert page.on_payment("stale", order, 1).status == "wrong_state"
    payments = race(lambda payment: page.on_payment(payment, order, 4), ["p1", "p2"] * 3)
    assert len({payment.id for payment in payments if payment.ok}) == 1
    parcels = race(lambda n: page.ship(f"parcel-{n}", order, {"mug": 4}), range(4))
    assert sum(parcel.ok for parcel in parcels) == 1
    assert page.count("count", "mug@south", 6, 7).reply["on_shelf"] == 5
    assert page.count("typo", "mgu@south", 6, 0).status == "unknown_event"

    swaps = race(lambda n: page.swap(f"swap-{n}", "ann", cap, "mug@south"), range(4))
    assert tally(swaps) == {"ok": 1, "wrong_state": 3}
    assert page.refund(None, order, {"mug": 6}).status == "already_redeemed"
    refunds = race(lambda n: page.refund(f"r{n}", order, {"mug": 6}, True), range(4))
    assert sum(refund.ok for refund in refunds) == 1
    assert counts(page, "mug@north", "available") + counts(page, "mug@south", "available") == [3, 5]


def test_preorders_are_sold_at_once_and_shipped_on_arrival(page):
    page.announce("purchase", "jug@north", 5)
    carts = race(lambda n: page.put_in_cart(f"o{n}", f"u{n}", "jug", 1), range(12))
    assert tally(carts) == {"held": 5, "full": 7}
    orders = [cart.reply["order"] for cart in carts if cart.ok]
    assert all(page.on_payment(f"pay-{order}", order, 1) for order in orders)
    assert page.ship(None, orders[0], {"jug": 1}).status == "full"
    page.receive("delivery", "jug@north", 3)
    parcels = race(lambda order: page.ship(None, order, {"jug": 1}), orders)
    assert tally(parcels) == {"confirmed": 3, "full": 2}
    assert page.announce("called-off", "jug@north", -2).reply["short"] == 2


def test_a_coupon_goes_to_one_person_and_into_one_sale(page, clock):
    page.add_coupons(["SUN-41", "SUN-86"])
    gifts = race(lambda n: page.give_coupon(f"g{n}", f"u{n}"), range(6))
    assert sorted(gift.reply["codes"] for gift in gifts if gift.ok) == [["SUN-41"], ["SUN-86"]]
    carts = race(lambda n: page.use_coupon(f"o{n}", f"u{n}", "sun-41"), range(6))
    assert tally(carts) == {"held": 1, "code_taken": 5}
    clock.advance(900)
    assert page.use_coupon("later", "bob", "SUN-41").ok
    assert page.on_payment("p1", "later", 1).ok
    [first] = filter(None, carts)
    assert page.on_payment("p2", first.reply["order"], 1).outcome == "refusal"
    assert page.client.get_code("coupons", "SUN-41").status == "redeemed"
