"""A message that cannot be used is told what would have been right."""

import re

import pytest

from contract import cart, expect


def listed_ops(reply):
    expect(reply, "invalid", field="op")
    return re.split(", | or ", re.fullmatch(r"op must be (.*)\.", reply["message"])[1])


def test_an_unknown_op_lists_the_ops_that_are_taken_there(producer):
    ops = listed_ops(producer.ask(op="book", event="conf"))
    assert {"register", "get_event", "all", "batch"} <= set(ops)
    assert not any(producer.ask(op=op).get("field") == "op" for op in ops)
    steps = listed_ops(producer.ask(cart({"op": "book"})))
    assert steps == [op for op in ops if producer.ask(cart({"op": op})).get("field") != "op"]
    [inside] = producer.ask(op="batch", requests=[{"id": "x", "op": "book"}])["replies"]
    assert listed_ops(inside) == [op for op in ops if op != "batch"]


@pytest.mark.parametrize("message, place", [
    ('{"id":"a","event":"conf",}', "the mistake is at line 1, column 26"),
    ("{'id':'a'}", "the mistake is at line 1, column 2"),
    ('{\r\n "user": "Zoë\\u0000" "id": 1}', "the mistake is at line 2, column 22"),
    ('{"id":"a","wait":True}', "the mistake is at line 1, column 18"),
    ('{"id":"C:\\dir"}', "the mistake is at line 1, column 10"),
    ('{"id":01}', "the mistake is at line 1, column 8"),
    ('{"id":1}{"id":2}', "the mistake is at line 1, column 9"),
    ('{"id":1,"op":"batch","requests":[{"id":2]}', "the mistake is at line 1, column 41"),
    ("[]", "the mistake is at line 1, column 1"),
    ('{"id":"a', "it ends too soon, at line 1, column 9"),
])
def test_unreadable_json_is_rejected_with_the_place_of_the_mistake(producer, message, place):
    producer.push(message)
    producer.wait_drained()
    newest = producer.rejected()[0]
    assert (newest["message"], newest["reason"]) == (message, f"not a JSON object: {place}")
