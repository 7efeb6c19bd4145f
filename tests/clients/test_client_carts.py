"""A cart that its buyer edits. It is stored and made again between any two calls."""

import json

import pytest

from harness import unique
from installed import Driver


class Buyer:
    def __init__(self, client, *lines, saved=None):
        self.client = client
        self.saved = saved or {"id": unique("order"), "lines": list(lines)}

    def call(self, action, *edits, **options):
        result = self.client.call("cart", action=action, saved=self.saved, edits=edits,
                                  **{"options": options} if options else {})
        self.saved = result["saved"]
        return result

    def copy(self, *parts):
        """Only those parts of the stored form, if any are named."""
        saved = json.loads(json.dumps(self.saved))
        return Buyer(self.client, saved={part: saved[part] for part in parts or saved})


def line(event, quantity=1):
    return {"event": event, "quantity": quantity}


def add(event, quantity=1):
    return "add", line(event, quantity)


def set_quantity(index, quantity):
    return "set_quantity", {"index": index, "quantity": quantity}


def remove(index):
    return "remove", {"index": index}


def counts(producer, *events):
    """Each event's confirmed and held places."""
    replies = producer.ask_many({"op": "get_event", "event": event} for event in events)
    return [(reply["confirmed"], reply["held"]) for reply in replies]


@pytest.fixture
def mug(producer):
    return producer.new_event(capacity=10)


@pytest.fixture
def cap(producer):
    return producer.new_event(capacity=10)


@pytest.mark.parametrize("parts", [(), ("id", "lines")], ids=["whole", "without state"])
def test_a_confirm_is_for_the_quantity_that_the_cart_shows(client, producer, mug, parts):
    buyer = Buyer(client, line(mug, 2))
    buyer.call("hold")
    buyer.saved["lines"][0]["quantity"] = 5
    paid, duplicate = (buyer.copy(*parts).call("confirm") for _ in range(2))
    assert counts(producer, mug) == [(5, 0)]
    assert (paid["places"], paid["reply"].get("replayed")) == ([5], None)
    assert (duplicate["places"], duplicate["reply"].get("replayed")) == ([5], True)


@pytest.mark.parametrize("parts", [(), ("id", "lines")], ids=["whole", "without state"])
def test_a_confirm_is_not_for_a_line_that_was_dropped(client, producer, mug, parts):
    buyer = Buyer(client, line(mug, 7), line(mug, 1))
    buyer.call("hold")
    del buyer.saved["lines"][0]
    assert buyer.copy(*parts).call("confirm")["ok"]
    assert counts(producer, mug) == [(1, 1 if parts else 0)]


@pytest.mark.parametrize("parts", [(), ("id", "lines")], ids=["whole", "without state"])
def test_a_paid_cart_cannot_be_edited(client, producer, mug, parts):
    buyer = Buyer(client, line(mug, 2))
    buyer.call("hold")
    buyer.call("confirm")
    buyer = buyer.copy(*parts)
    assert buyer.call("confirm", set_quantity(0, 5))["status"] == "wrong_state"
    assert counts(producer, mug) == [(2, 0)]


@pytest.mark.parametrize("action, left", [("confirm", (3, 0)), ("release", (0, 0))])
def test_a_cart_is_held_as_it_now_stands(client, producer, mug, cap, action, left):
    buyer = Buyer(client, line(mug, 2))
    first = buyer.call("hold")["reply"]["steps"][0]["registration"]
    assert buyer.call("hold", add(cap, 3))["places"] == [2, 3]
    assert counts(producer, mug, cap) == [(0, 2), (0, 3)]
    producer.ask(op="release", event=mug, registration=first)
    assert buyer.call("hold", remove(0))["places"] == [3]
    assert buyer.call(action)["ok"]
    assert counts(producer, mug, cap) == [(0, 0), left]


def test_an_edit_takes_effect_once_and_can_be_undone_and_made_again(client, producer, mug, cap):
    buyer = Buyer(client, line(mug, 2))
    buyer.call("hold")
    crashed = buyer.copy()
    for each in buyer, crashed:
        assert each.call("hold", set_quantity(0, 5), add(cap))["places"] == [5, 1]
    assert crashed.saved == buyer.saved
    for quantity in 2, 5, 2:
        [changed, _] = sorted(buyer.call("hold", set_quantity(0, quantity))["reply"]["steps"],
                              key=lambda step: step["event"] != mug)
        assert changed["registration"] == f"{buyer.saved['id']}.1"
        assert counts(producer, mug, cap) == [(0, quantity), (0, 1)]


def test_a_refused_edit_keeps_what_was_held_and_names_the_short_lines(client, producer, mug, cap):
    buyer = Buyer(client, line(mug, 2), line(mug, 1))
    buyer.call("hold")
    short = buyer.call("hold", set_quantity(0, 11), add(cap, 11))
    assert (short["status"], short["refused_lines"]) == ("full", [0, 2])
    assert counts(producer, mug, cap) == [(0, 3), (0, 0)]
    assert buyer.call("confirm", set_quantity(0, 2), set_quantity(2, 0))["places"] == [2, 1]


def test_an_older_copy_cannot_confirm_what_a_newer_one_changed(client, producer, mug):
    buyer = Buyer(client, line(mug, 2))
    buyer.call("hold")
    tab, other_tab = buyer.copy(), buyer.copy()
    buyer.call("hold", set_quantity(0, 5))
    assert tab.call("confirm")["status"] == "wrong_state"
    assert other_tab.call("confirm", set_quantity(0, 3))["places"] == [3]
    assert not buyer.call("confirm")["ok"]
    assert counts(producer, mug) == [(3, 0)]


def test_a_refused_first_hold_sticks_until_it_is_tried_again(client, producer, mug):
    buyer = Buyer(client, line(mug, 11))
    assert buyer.call("hold")["status"] == "full"
    assert buyer.call("confirm")["status"] == "unknown_registration"
    producer.ask(op="restock", event=mug, quantity=1)
    assert buyer.call("hold")["status"] == "full"
    assert buyer.copy().call("hold", again=True)["places"] == [11]


def test_a_split_line_is_held_edited_and_confirmed(client, producer, mug, cap):
    north, south = (producer.new_event(capacity=2) for _ in range(2))
    buyer = Buyer(client, line(mug))
    split = "add_split", {"events": [north, south], "quantity": 1, "user": "ann"}
    assert buyer.call("hold", split)["places"] == [1, 1]
    assert buyer.copy("id", "lines").call("extend")["places"] == [1, 1]
    assert buyer.call("hold", set_quantity(1, 5))["refused_lines"] == [1]
    assert buyer.call("hold", set_quantity(1, 3))["places"] == [1, 3]
    assert buyer.call("confirm", add(cap))["places"] == [1, 3, 1]
    assert counts(producer, north, south) == [(2, 0), (1, 0)]


def test_a_confirm_uses_up_a_coupon(client, producer, mug):
    pool = producer.new_event(codes=True)
    producer.ask(op="add_codes", event=pool, codes="K-1")
    buyer = Buyer(client, line(mug))
    buyer.call("hold", ("add_coupon", {"event": pool, "code": "K-1"}))
    for options in {}, {}, {"attempt": 2}:
        assert buyer.call("confirm", **options)["places"] == [1, 1]
    assert producer.ask(op="redeem", event=pool, code="K-1")["status"] == "already_redeemed"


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

    slow = Buyer(buyer.client, line(mug))
    slow.call("hold")
    clock.advance(600)
    assert slow.call("hold", add(producer.new_event(capacity=1)))["places"] == [1, 1]


def test_a_confirm_whose_edit_was_refused_is_tried_again_only_on_purpose(client, producer, mug):
    buyer = Buyer(client, line(mug, 2))
    buyer.call("hold")
    assert buyer.call("confirm", set_quantity(0, 11))["status"] == "full"
    assert buyer.call("confirm", attempt=2)["status"] == "full"
    producer.ask(op="restock", event=mug, quantity=1)
    for options in {}, {"attempt": "2"}:
        assert buyer.call("confirm", **options)["status"] == "full"
    assert counts(producer, mug) == [(0, 2)]
    assert buyer.call("confirm", attempt=3)["places"] == [11]
    assert buyer.call("confirm")["places"] == [11]


def test_a_duplicate_of_a_refused_confirm_shows_what_a_refund_has_left(client, producer, mug):
    buyer = Buyer(client, line(mug, 3), line(mug, 2), line(mug, 1))
    buyer.call("hold")
    assert buyer.call("confirm", deadline=1)["status"] == "too_late"
    first, second, _ = (step["registration"]
                        for step in buyer.call("confirm", attempt=2)["reply"]["steps"])
    producer.ask(op="cancel", event=mug, registration=first, keep=2)
    producer.ask(op="cancel", event=mug, registration=second)
    duplicate = buyer.call("confirm")
    assert (duplicate["outcome"], duplicate["places"]) == ("lapsed", [2, 0, 1])
    assert (duplicate["reply"]["lapsed"], duplicate["reply"]["replayed"]) == ([1, 2], True)
    buyer.call("cancel")
    assert buyer.call("confirm")["status"] == "too_late"


def test_a_cart_without_state_is_not_confirmed_with_other_data(client, mug):
    kept = line(mug) | {"data": {"none": {}, "text": "Cy"}}
    buyer = Buyer(client, line(mug) | {"data": {"text": "Ann"}}, kept)
    buyer.call("hold")
    buyer.saved["lines"][0]["data"] = {"text": "Bob"}
    paid = buyer.copy("id", "lines").call("confirm")
    assert [step["data"]["text"] for step in paid["reply"]["steps"]] == ["Bob", "Cy"]
    assert paid["reply"]["steps"][1]["registration"] == f"{buyer.saved['id']}.2"


@pytest.mark.parametrize("parts", [(), ("id", "lines")], ids=["whole", "without state"])
def test_a_duplicate_webhook_shows_which_lines_still_stand(client, producer, mug, parts):
    buyer = Buyer(client, line(mug, 3), line(mug, 2), line(mug, 1))
    buyer.call("hold")
    first, second, _ = (step["registration"] for step in buyer.call("confirm")["reply"]["steps"])
    producer.ask(op="cancel", event=mug, registration=first, keep=2)
    producer.ask(op="cancel", event=mug, registration=second)
    duplicate = buyer.copy(*parts).call("confirm")
    assert (duplicate["outcome"], duplicate["places"]) == ("lapsed", [2, 0, 1])


def test_an_undecided_edit_is_settled_before_the_next(connect, client, shared_site, producer, mug,
                                                      cap):
    buyer = Buyer(client, line(mug, 2))
    buyer.call("hold")
    buyer.client = connect(shared_site, timeout_s=0.2)
    with shared_site.locked(mug):
        assert buyer.call("hold", add(cap, 4))["outcome"] == "undecided"
    buyer.client = client
    assert buyer.call("confirm", remove(1))["places"] == [2]
    assert counts(producer, mug, cap) == [(2, 0), (0, 0)]


def test_an_undecided_second_try_is_not_told_the_lapse_of_the_first(client, producer, mug):
    buyer = Buyer(client, line(mug, 2))
    buyer.call("hold")
    buyer.call("release")
    # As it is stored after a `hold(again=True)` that was decided, and whose reply was lost.
    buyer.copy().call("hold", again=True)
    buyer.saved["state"]["pending"] = buyer.saved["lines"]
    assert buyer.call("hold")["places"] == [2]
    assert counts(producer, mug) == [(0, 2)]


def test_a_cart_passes_between_languages(installation, client, shared_site, producer, mug, cap):
    """The reference is the Python client. Both must send the same requests."""
    url = f"redis://127.0.0.1:{shared_site.redis.port}"
    buyer = Buyer(client, line(mug, 2), line(mug, 3), line(cap))
    split = "add_split", {"events": [cap, mug], "quantity": 11}
    with Driver(installation, "plain", url, shared_site.prefix) as reference:
        for action, edits in [("hold", []), ("confirm", [set_quantity(0, 4), remove(1), split]),
                              ("cancel", [])]:
            other = Buyer(reference, saved=buyer.saved)
            assert "replayed" not in buyer.call(action, *edits)["reply"]
            assert other.call(action, *edits)["reply"]["replayed"]
            assert other.saved["state"]["held_by"] == buyer.saved["state"]["held_by"]
    assert counts(producer, mug, cap) == [(0, 0), (0, 0)]
