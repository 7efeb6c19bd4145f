"""A cart that its buyer edits. It is stored and made again between any two calls."""

import pytest

from buyers import Buyer, add, add_split, counts, line, remove, set_quantity
from harness import unique
from installed import Driver


@pytest.fixture
def mug(producer):
    return producer.new_event(capacity=10)


@pytest.fixture
def cap(producer):
    return producer.new_event(capacity=10)


def parts(result):
    return [part for shown in result["reply"]["lines"].values() for part in shown["parts"]]


def test_two_tabs_each_add_a_line(client, producer, mug, cap):
    tab = Buyer(client)
    tab.call("hold", add(mug))
    other_tab = tab.copy()
    tab.call("hold", add(cap, 2, data={"text": "Ann"}))
    assert other_tab.call("hold", add(mug, 3))["places"] == [1, 3, 2]
    held = other_tab.call("hold", set_quantity(2, 4))
    assert [part["data"] for part in parts(held) if "data" in part] == [{"text": "Ann"}]
    assert tab.call("hold", remove(0))["places"] == [4, 3]
    assert [each["quantity"] for each in tab.saved["lines"]] == [4, 3]
    assert tab.call("confirm", version=tab.version)["ok"]
    assert counts(producer, mug, cap) == [(3, 0), (4, 0)]


def test_a_duplicate_webhook_is_a_replay_and_a_second_payment_is_not(client, producer, mug):
    buyer = Buyer(client, line(mug, 2))
    buyer.call("hold")
    results = [buyer.copy().call("confirm", version=1, payment=payment)
               for payment in ("card" * 99, "card" * 99, "bank")]
    assert [(result["status"], result["reply"].get("replayed")) for result in results] == [
        ("confirmed", None), ("confirmed", True), ("wrong_state", None)]
    assert buyer.call("hold", set_quantity(0, 5))["status"] == "wrong_state"
    assert counts(producer, mug) == [(2, 0)]


@pytest.mark.parametrize("options", [{"version": 1}, {}], ids=["version 1", "no version"])
def test_an_edit_after_the_payment_is_not_confirmed(client, producer, mug, options):
    buyer = Buyer(client, line(mug))
    buyer.call("hold")
    before = buyer.copy()
    buyer.call("hold", set_quantity(0, 10))
    for stored in before, buyer, buyer.copy("id"), buyer.copy("id", "lines"):
        assert stored.call("confirm", **options)["status"] == "wrong_state"
    assert before.call("confirm", add(mug), **options)["status"] == "wrong_state"
    assert counts(producer, mug) == [(0, 10)]


@pytest.mark.parametrize("stored", [(), ("id", "lines")], ids=["whole", "without state"])
def test_an_edit_that_was_only_stored_is_not_confirmed(client, producer, mug, stored):
    buyer = Buyer(client, line(mug))
    buyer.call("hold")
    buyer.saved["lines"][0]["quantity"] = 10
    assert buyer.copy(*stored).call("confirm")["status"] == "wrong_state"
    assert counts(producer, mug) == [(0, 1)]
    assert buyer.copy(*stored).call("confirm", version=1)["places"] == [1]


def test_a_confirm_holds_the_objects_own_edits_first_and_once(client, producer, mug, cap):
    buyer = Buyer(client, line(mug, 2), line(cap))
    buyer.call("hold")
    assert buyer.copy().call("confirm", set_quantity(0, 11))["refused_lines"] == [0]
    duplicate, edits = buyer.copy(), (set_quantity(0, 5), remove(1))
    results = [buyer.call("confirm", *edits), duplicate.call("confirm", *edits),
               buyer.call("confirm")]
    assert [(result["places"], result["reply"].get("replayed")) for result in results] == [
        ([5], None), ([5], True), ([5], True)]
    assert counts(producer, mug, cap) == [(5, 0), (0, 0)]


def test_lines_without_a_state_are_the_whole_order(client, producer, mug, cap):
    def rebuilt(*lines):
        return Buyer(client, saved={"id": id, "lines": lines})

    id = unique("order")
    for _ in range(2):
        assert rebuilt(line(mug, 7), line(cap)).call("hold")["reply"]["version"] == 1
    assert rebuilt(line(cap)).call("hold")["places"] == [1]
    assert rebuilt(line(cap)).call("confirm", version=2)["ok"]
    assert counts(producer, mug, cap) == [(0, 0), (1, 0)]


def test_a_refused_edit_keeps_what_was_held_and_names_the_short_lines(client, producer, mug, cap):
    buyer = Buyer(client, line(mug, 2), line(mug, 1))
    buyer.call("hold")
    short = buyer.call("hold", set_quantity(0, 11), add(cap, 11))
    assert (short["status"], short["refused_lines"]) == ("full", [0, 2])
    assert counts(producer, mug, cap) == [(0, 3), (0, 0)]
    producer.ask(op="restock", event=cap, quantity=1)
    assert buyer.call("hold", set_quantity(0, 2))["places"] == [2, 1, 11]


def test_a_line_that_was_cancelled_elsewhere_is_held_again_only_on_purpose(client, producer, mug):
    buyer = Buyer(client, line(mug, 2), line(mug, 1))
    first, _ = parts(buyer.call("hold"))
    producer.ask(op="cancel", event=mug, registration=first["registration"])
    seen = buyer.call("hold")
    assert (seen["outcome"], seen["places"]) == ("lapsed", [0, 1])
    assert buyer.call("confirm")["refused_lines"] == [0]
    assert buyer.call("hold", again=True)["places"] == [2, 1]


def test_a_cart_has_one_user(client, producer, mug):
    buyer = Buyer(client)
    held = buyer.call("hold", add(mug), add(mug, user="Ann"), add(mug, user="ann"))
    assert {part["user"] for part in parts(held)} == {"Ann"}
    assert buyer.call("hold", add(mug, user="bob"))["status"] == "wrong_state"
    assert "same user" in client.call("cart", action="hold", edits=[
        add(mug, user="ann"), add(mug, user="bob")])["raised"]


def test_a_late_payment_is_served_from_the_warehouse_that_has_the_goods(connect, clock):
    producer = clock.producer
    north, south = (producer.new_event(capacity=5) for _ in range(2))
    buyer = Buyer(connect(clock.site))
    buyer.call("hold", add_split([north, unique("never stocked"), south], 3))
    assert counts(producer, north, south) == [(0, 3), (0, 0)]
    clock.advance(600)
    producer.ask(event=north, quantity=5)
    assert buyer.call("confirm", version=1)["places"] == [3]
    assert counts(producer, north, south) == [(5, 0), (3, 0)]


def test_a_split_line_is_shipped_and_refunded_by_its_name(client, producer):
    north, south = unique("north"), unique("south")
    producer.ask_many({"op": "restock", "event": event, "quantity": quantity}
                      for event, quantity in ((north, 3), (south, 2)))
    buyer = Buyer(client)
    buyer.call("hold", add_split([north, unique("never stocked"), south], 1))
    assert buyer.call("confirm", set_quantity(0, 5))["places"] == [5]
    order, name = buyer.saved["id"], buyer.saved["lines"][0]["name"]
    assert client.redeem_order(order=order, lines={name: 4})["ok"]
    assert client.cancel_order(order=order, lines={name: 1})["ok"]
    assert client.cancel_order(order=order, lines={name: 1}, returned=False)["ok"]
    shelves = producer.ask_many({"op": "get_event", "event": event} for event in (north, south))
    assert [(shelf["on_shelf"], shelf["available"]) for shelf in shelves] == [(0, 0), (1, 1)]
    assert buyer.call("cancel")["status"] == "already_redeemed"
    assert [buyer.call("cancel", returned=True)["reply"].get("replayed") for _ in range(2)] == [
        None, True]
    assert counts(producer, north, south) == [(0, 0), (0, 0)]


def test_a_confirm_uses_up_a_coupon(client, producer, mug):
    pool = producer.new_event(codes=True)
    producer.ask(op="add_codes", event=pool, codes="K-1")
    buyer = Buyer(client, line(mug))
    buyer.call("hold", ("add_coupon", {"event": pool, "code": "K-1"}))
    assert [buyer.call("confirm")["places"] for _ in range(2)] == [[1, 1]] * 2
    assert producer.ask(op="redeem", event=pool, code="K-1")["status"] == "already_redeemed"


def test_only_extend_gives_more_time(connect, clock):
    producer = clock.producer
    buyer = Buyer(connect(clock.site))
    first = buyer.call("hold", add(producer.new_event(capacity=5), seconds=60))
    clock.advance(30)
    assert buyer.call("hold", set_quantity(0, 2))["reply"]["expires_at"] == (
        first["reply"]["expires_at"])
    assert buyer.copy("id").call("extend")["places"] == [2]
    clock.advance(599)
    assert buyer.call("hold")["ok"]
    clock.advance(1)
    assert buyer.call("hold")["outcome"] == "lapsed"
    assert buyer.call("hold", again=True)["places"] == [2]


def test_a_late_confirm_is_tried_again_only_on_purpose(connect, clock):
    producer, mug = clock.producer, clock.producer.new_event(capacity=1)
    buyer = Buyer(connect(clock.site), line(mug))
    buyer.call("hold")
    clock.advance(600)
    producer.ask(event=mug)
    assert buyer.call("confirm")["status"] == "expired"
    producer.ask(op="restock", event=mug, quantity=2)
    assert buyer.call("confirm")["status"] == "expired"
    assert buyer.copy().call("confirm", attempt=2)["ok"]
    duplicate = buyer.call("confirm")
    assert (duplicate["ok"], duplicate["reply"]["replayed"]) == (True, True)
    assert counts(producer, mug) == [(2, 0)]


def test_a_duplicate_webhook_shows_which_lines_still_stand(client, producer, mug):
    buyer = Buyer(client, line(mug, 3), line(mug, 2), line(mug, 1))
    buyer.call("hold")
    paid = buyer.copy().call("confirm")
    first, second, _ = paid["reply"]["lines"]
    client.cancel_order(order=buyer.saved["id"], lines={first: 1, second: 2})
    duplicate = buyer.call("confirm")
    assert (duplicate["outcome"], duplicate["places"]) == ("lapsed", [2, 0, 1])
    assert client.confirm_order(order=buyer.saved["id"], version=1,
                                id=paid["id"])["outcome"] == "lapsed"


def test_a_release_that_came_too_early_does_not_stick(client, producer, mug):
    buyer = Buyer(client)
    assert buyer.call("release")["status"] == "unknown_order"
    buyer.call("hold", add(mug))
    assert buyer.call("release")["ok"]
    assert counts(producer, mug) == [(0, 0)]


def test_an_undecided_edit_is_settled_before_the_next(connect, client, shared_site, producer, mug,
                                                      cap):
    buyer = Buyer(client, line(mug, 2))
    buyer.call("hold")
    buyer.client = connect(shared_site, timeout_s=0.2)
    with shared_site.locked(mug):
        assert buyer.call("hold", add(cap, 4))["outcome"] == "undecided"
    buyer.client = client
    assert buyer.call("hold", remove(1))["places"] == [2]
    assert counts(producer, mug, cap) == [(0, 2), (0, 0)]


@pytest.mark.slow
def test_a_cart_passes_between_languages(installation, client, shared_site, producer, mug, cap):
    """The reference is the Python client. Both must store the same, and make the same ids."""
    url = f"redis://127.0.0.1:{shared_site.redis.port}"
    buyer = Buyer(client, line(mug, 2), line(mug, 3))
    buyer.call("hold", add_split([cap, mug], 11))
    with Driver(installation, "plain", url, shared_site.prefix) as reference:
        for action, edits, options in [
                ("confirm", [set_quantity(0, 4), remove(1)], {"payment": "Zoë", "attempt": 2}),
                ("cancel", [], {})]:
            other = Buyer(reference, saved=buyer.saved)
            assert "replayed" not in buyer.call(action, *edits, **options)["reply"]
            assert other.call(action, *edits, **options)["reply"]["replayed"]
            assert other.saved == buyer.saved
    assert counts(producer, mug, cap) == [(0, 0), (0, 0)]
