"""Each op has a method, and its result says truly whether the caller has the places."""

from harness import unique
from operations.manual import documented_ops


def test_each_op_has_a_method(client):
    hall, pool, race, mug = (unique(name) for name in ("hall", "pool", "race", "mug"))
    mine, other, entry = unique("mine"), unique("other"), unique("entry")
    calls = [
        ("set_event", hall, {"seats": True}, "ok"),
        ("add_seats", hall, {"row": "A", "from": 1, "to": 4}, "ok"),
        ("block_seats", hall, {"seats": ["A-4"]}, "ok"),
        ("remove_seats", hall, {"seats": ["A-3"]}, "ok"),
        ("hold", hall, {"id": mine, "user": "ann", "seats": ["A-1"]}, "held"),
        ("extend", hall, {"registration": mine}, "held"),
        ("confirm", hall, {"registration": mine}, "confirmed"),
        ("change", hall, {"registration": mine, "user": "bob", "only_if": {"user": "ann"}},
         "confirmed"),
        ("redeem", hall, {"registration": mine}, "redeemed"),
        ("unredeem", hall, {"registration": mine}, "confirmed"),
        ("erase", hall, {"user": "bob"}, "ok"),
        ("cancel", hall, {"registration": mine}, "cancelled"),
        ("get_registration", hall, {"registration": mine}, "cancelled"),
        ("set_event", pool, {"codes": True}, "ok"),
        ("add_codes", pool, {"codes": ["K-1", "K-2"]}, "ok"),
        ("void_codes", pool, {"codes": "K-1"}, "ok"),
        ("get_code", pool, {"code": "K-1"}, "void"),
        ("hold", pool, {"id": other, "code": "K-2"}, "held"),
        ("release", pool, {"registration": other}, "cancelled"),
        ("set_event", race, {"capacity": 1, "entries_until": "2999-01-01T00:00:00Z",
                             "draw": "manual"}, "ok"),
        ("register", race, {"id": entry, "user": "ann", "priority": 1}, "entered"),
        ("admit", race, {"registration": entry}, "confirmed"),
        ("set_event", race, {"entries_until": "2001-01-01T00:00:00Z"}, "ok"),
        ("draw", race, {"seed": 42}, "ok"),
        ("cancel_event", race, {}, "ok"),
        ("delete_event", race, {}, "ok"),
        ("restock", mug, {"on_hand": 2}, "ok"),
        ("all", None, {"steps": [{"event": mug}]}, "ok"),
        ("any", None, {"quantity": 1, "steps": [{"event": mug}]}, "ok"),
        ("archive", mug, {"before": "2001-01-01T00:00:00Z", "sales": True}, "ok"),
        ("get_event", mug, {}, "ok"),
    ]
    paid, left, lines = unique("paid"), unique("left"), {"mug": {"event": mug}}
    calls += [
        ("restock", mug, {"quantity": 2}, "ok"),
        ("set_order", None, {"order": paid, "lines": lines}, "held"),
        ("confirm_order", None, {"order": paid, "version": 1}, "confirmed"),
        ("redeem_order", None, {"order": paid, "lines": {"mug": 1}}, "confirmed"),
        ("cancel_order", None, {"order": paid, "returned": True}, "cancelled"),
        ("set_order", None, {"order": left, "lines": lines}, "held"),
        ("release_order", None, {"order": left}, "cancelled"),
        ("get_order", None, {"order": left}, "cancelled"),
    ]
    assert {op for op, *_ in calls} == documented_ops().keys() - {"batch"}
    for op, event, fields, status in calls:
        result = client.call("op", op=op, **fields, **({"event": event} if event else {}))
        assert (result.get("ok"), result.get("status")) == (True, status), (op, result)


def test_a_cart_whose_holds_were_resold_is_no_success(connect, clock):
    client, mug = connect(clock.site), clock.producer.new_event(capacity=1)
    held = client.call("cart", action="hold", add=[{"event": mug, "seconds": 60}])
    assert held["ok"]
    clock.advance(60)
    assert client.register(event=mug)["ok"]
    again = client.call("cart", action="hold", saved=held["saved"])
    assert (again["ok"], again["outcome"], again["status"]) == (False, "lapsed", "lapsed")
    assert again["reply"]["lapsed"] == [1]
    paid = client.call("cart", action="confirm", saved=held["saved"])
    assert (paid["outcome"], paid["status"]) == ("refusal", "expired")


def test_a_repeated_redeem_of_a_code_that_was_taken_back_is_no_success(client, producer):
    pool, id = producer.new_event(codes=True), unique("till")
    client.add_codes(event=pool, codes="K-1")
    assert client.redeem(event=pool, code="K-1", id=id)["ok"]
    assert client.redeem(event=pool, code="K-1", id=id)["ok"]
    client.cancel(event=pool, registration=id, reuse=True)
    again = client.redeem(event=pool, code="K-1", id=id)
    assert (again["outcome"], again["status"]) == ("lapsed", "free")


def test_a_repeat_about_a_ticket_that_was_passed_on_is_no_success(client, producer):
    gig, alone, together = producer.new_event(capacity=2), unique("ticket"), unique("cart")
    requests = [{"id": alone, "event": gig, "user": "ann"},
                {"id": together, "op": "all", "steps": [{"event": gig, "user": "ann"}]}]
    assert all(result["ok"] for result in client.call("batch", requests=requests))
    for registration in alone, f"{together}.1":
        assert client.change(event=gig, registration=registration, user="bob")["ok"]
    assert [(result["outcome"], result["status"])
            for result in client.call("batch", requests=requests)] == [("lapsed", "passed_on"),
                                                                       ("lapsed", "lapsed")]
