"""How values may be spelled, and what becomes of messages that are not requests."""

import json
from datetime import datetime

import pytest

from contract import ABSENT, Event, expect, statuses
from harness import unique

MIB = 1 << 20


def ask_raw(event, op, field, spelling):
    """Sends one field exactly as it is spelled, which json.dumps would not."""
    request = event.request(op)
    spelling = spelling if isinstance(spelling, bytes) else spelling.encode()
    event.producer.push(b'%s,"%s":%s}' % (json.dumps(request)[:-1].encode(), field.encode(),
                                          spelling))
    return event.producer.reply(request["id"])


def cases(table):
    return [pytest.param(op, field, *case, id=f"{field}={case[0][:32]!a}")
            for (op, field), entries in table.items()
            for case in (entries.items() if isinstance(entries, dict) else zip(entries))]


NOON = "2030-06-01T12:00:00.000Z"
ACCEPTED = {
    ("register", "quantity"): {"2": 2, "2.0": 2, '"2"': 2, '"2.00"': 2, "2e1": 20, "null": 1,
                               "1000000000": 10**9},
    ("register", "user"): {"42": "42", "-7": "-7", "9007199254740991": "9007199254740991",
                           "5000000000000001": "5000000000000001", '" Ann "': "Ann",
                           '"\\ud83d\\ude00"': "\U0001f600", f'"{"é" * 127}x"': "é" * 127 + "x",
                           "null": ABSENT},
    ("register", "options"): {'"a"': ["a"], "7": ["7"], '[7,"a",7]': ["7", "a"], "[]": ABSENT,
                              "{}": ABSENT},
    ("set_event", "capacity"): {"0": 0, '"1000000000000"': 10**12, '"unlimited"': None},
    ("set_event", "hold_seconds"): {"1": 1, "2592000": 2_592_000},
    ("set_event", "waitlist"): {"true": True, "1": True, '"1"': True, '"true"': True,
                                '"TRUE"': True, "false": False, "0": False, '"0"': False,
                                '"False"': False},
    ("set_event", "closes_at"): {
        '"2030-06-01T12:00:00Z"': NOON, '"2030-06-01t12:00:00z"': NOON,
        '"2030-06-01 14:00:00+02:00"': NOON, '"2030-06-01T06:30:00-0530"': NOON,
        '"2030-06-01T12:00:00.000999999Z"': NOON, "1906545600": NOON, '"1906545600"': NOON,
        "1906545600.25": "2030-06-01T12:00:00.250Z", "0": "1970-01-01T00:00:00.000Z",
        '"2028-02-29T00:00:00.5Z"': "2028-02-29T00:00:00.500Z",
        '"9999-12-31T23:59:59.999Z"': "9999-12-31T23:59:59.999Z"},
}
INVALID = {
    ("register", "quantity"): ["0", "-1", "1.5", '"1.5"', '""', '"two"', '"0x10"', "true", "[1]",
                               "1000000001", "1e999", '1,"quantity":1'],
    ("register", "min_quantity"): ["0", "2"],
    ("register", "user"): ['""', '"  "', "1.5", "true", "{}", "9007199254740992", '"a\\nb"',
                           '"a\\u0000b"', '"a\\u007fb"', '"a\\u0085b"', '"\\ud800"', b'"\xff"',
                           b'"\xc0\x80"', b'"a\x01b"', f'"{"é" * 128}"'],
    ("register", "options"): ['{"a":1}', "[[]]", '[""]', "[null]",
                              json.dumps([f"o{n}" for n in range(101)])],
    ("register", "data"): [f'"{"x" * 4095}"', '{"a":1,"a":2}', "[9007199254740992]", b'"\xff"',
                           "[" * 513 + "]" * 513, "[" * 5000 + '"]"' + "]" * 5000, b'"\x01"'],
    ("register", "wait"): ["2", '"yes"', '""'],
    ("register", "Quantity"): ["1"],
    ("register", "seconds"): ["1"],
    ("register", "reply_to"): ['"elsewhere"', "7"],
    ("register", "deadline"): ['"never"'],
    ("hold", "seconds"): ["0", "2592001"],
    ("cancel", "registration"): ["null"],
    ("restock", "quantity"): ["0", "null", "-1000000001"],
    ("add_codes", "codes"): ["[]", '["a",""]', json.dumps(list(range(1001)))],
    ("set_event", "capacity"): ["-1", "1000000000001", '"never"'],
    ("set_event", "max_per_user"): ["0"],
    ("set_event", "waitlist_order"): ['"random"', "1"],
    ("set_event", "options"): ['["a"]', '{"a":-1}', '{"":1}', '{"a":1,"a":2}',
                               json.dumps(dict.fromkeys(range(1001), 1))],
    ("set_event", "closes_at"): ['"2030-06-01T12:00:00"', '"2030-06-01"', '"2030-02-29T12:00:00Z"',
                                 '"2030-06-01T24:00:00Z"', '"2030-06-01T12:00:00Zx"', "true",
                                 "1906545600000", '"9999-12-31T23:59:59-01:00"', '"unlimited"'],
}


@pytest.fixture
def event(producer):
    options = ["a", "7", *(f"o{n}" for n in range(101))]
    return Event(producer, capacity="unlimited", options=dict.fromkeys(options, "unlimited"))


@pytest.mark.parametrize("op, field, spelling, meaning", cases(ACCEPTED))
def test_a_lossless_spelling_is_accepted(event, op, field, spelling, meaning):
    expect(ask_raw(event, op, field, spelling), "ok" if op == "set_event" else "confirmed",
           **{field: meaning})


@pytest.mark.parametrize("op, field, spelling", cases(INVALID))
def test_anything_else_is_invalid_and_says_where(event, op, field, spelling):
    reply = expect(ask_raw(event, op, field, spelling), "invalid", field=field, event=event.name)
    assert reply["message"]


@pytest.mark.parametrize("field, value", [("op", "Register"), ("op", 1), ("event", None),
                                          ("event", ""), ("event", "x" * 256)])
def test_op_and_event_are_checked(event, field, value):
    expect(event.producer.ask(event.request() | {field: value}), "invalid", field=field)


def test_data_comes_back_as_the_same_value(event, shared_site):
    values = [0, False, "", [], {}, 0.1, 1e-7, -2**53 + 1, 5000000000000001, 0.30000000000000004,
              "a\0b\n\"\\'\u2028\U0001f600", {"": None, "a\0": [{}], "A": 1, "a": 2}, "é" * 2047,
              json.loads("[" * 512 + "]" * 512)]
    made = event.producer.ask_many(event.request(data=value) for value in values)
    found = event.producer.ask_many(event.request("get_registration", reply) for reply in made)
    roster = shared_site.roster(event.name)
    for value, first, later in zip(values, made, found):
        copies = [first["data"], later["data"], json.loads(roster[first["id"]]["data"])]
        assert [json.dumps(copy, sort_keys=True) for copy in copies] == [
            json.dumps(value, sort_keys=True)] * 3


@pytest.mark.parametrize("one, other, same", [
    ("Ann", " aNN\u00a0", True), ("Zo\u00eb", "ZOE\u0308", True), ("stra\u00dfe", "STRASSE", True),
    ("\u039f\u0394\u039f\u03a3", "\u03bf\u03b4\u03bf\u03c2", True),
    ("\u00df" * 127, "SS" * 127, True), ("\u0390" * 127, "\u0390" * 126, False),
    (7, "7", True), ("7", "007", False), ("zoe", "zo\u00eb", False),
    ("\U0001f600", "\U0001f601", False)], ids=lambda value: ascii(value)[:20])
def test_users_compare_trimmed_normalised_and_folded(producer, one, other, same):
    event = Event(producer, capacity=9, max_per_user=1)
    expect(event.look_up(event.register(user=one)), "confirmed", user=str(one))
    expect(event.register(user=other), "user_limit" if same else "confirmed")


def test_a_case_sensitive_event_only_trims_its_users(producer):
    event = Event(producer, capacity=9, max_per_user=1, case_sensitive=True)
    assert statuses([event.register(user=user) for user in ("Ann", "ann", " Ann ")]) == [
        "confirmed", "confirmed", "user_limit"]


def test_other_names_compare_byte_for_byte_and_stay_text(producer, shared_site):
    stem = unique()
    names = [stem + end for end in ("a", "A", "a ", "\u00e1", "a\u0301", "'); --", "\\", '"', "%s")]
    for name in names:
        expect(producer.ask(op="set_event", event=name, capacity=99,
                            options=dict.fromkeys(names, 1)), "ok", confirmed=0)
        for id in names:
            expect(producer.ask(id=id, event=name, options=id), "confirmed", replayed=ABSENT,
                   event=name, registration=id, options=[id])
        assert set(shared_site.roster(name)) == set(names)


def test_a_byte_order_mark_and_white_space_are_ignored(event):
    request = event.request()
    event.producer.push("\ufeff \r\n" + json.dumps(request, indent="\t") + "\n ")
    expect(event.producer.reply(request["id"]), "confirmed")


def test_an_integer_id_is_its_decimal_string(event):
    expect(event.register(id=5000000000000001), "confirmed", id="5000000000000001")
    expect(event.look_up(registration=5000000000000001), "confirmed")


def test_replies_go_to_reply_to_and_expire_in_an_hour(event):
    producer, inbox = event.producer, unique()
    key = producer.key(f"reply:{inbox}")
    good = event.request(reply_to=key)
    producer.push(good, event.request(id=None, reply_to=key))
    producer.wait_drained()
    assert 3000 < producer.redis.ttl(key) <= 3600
    replies = {reply["id"]: reply for reply in producer.replies([inbox] * 2)}
    expect(replies[good["id"]], "confirmed")
    expect(replies[None], "invalid", field="id")
    assert not producer.redis.exists(producer.key(f"reply:{good['id']}"))


def test_what_cannot_be_answered_is_rejected_and_harms_no_neighbour(site):
    site.start()
    producer = site.producer
    event = Event(producer, capacity=99)
    producer.redis.set(producer.key("reply:taken"), "a string")
    unanswerable = [b"", b"hello", b"[1]", b"null", b'{"id":"a"', b'{"id":"a"} x', b"\xff\x00\xfe",
                    b'{"event":"e"}', b'{"id":"","reply_to":"elsewhere"}', b"[" * 100_000,
                    b'{"id":01}', b'{"id":1.}', b'{"id":"\\uZZZZ"}', b'{"id":"a",}',
                    json.dumps(event.request()).ljust(MIB + 1).encode(),
                    json.dumps(event.request("get_event", id="taken")).encode()]
    neighbours = [event.request() for _ in unanswerable]
    for message, neighbour in zip(unanswerable, neighbours):
        producer.push(message, json.dumps(neighbour).ljust(MIB if message == b"" else 0))
    replies = producer.replies([neighbour["id"] for neighbour in neighbours])
    assert [reply["available"] for reply in replies] == list(range(98, 98 - len(replies), -1))

    producer.wait_drained()
    entries = producer.rejected()
    assert len(entries) == len(unanswerable)
    assert all(entry["reason"] and datetime.fromisoformat(entry["at"]) for entry in entries)
    assert {entry["message"] for entry in entries} >= {
        message[:1024].decode() for message in unanswerable if message.isascii()}
    assert producer.redis.ttl(producer.key("reply:taken")) == -1


def test_the_rejected_list_keeps_the_newest_thousand(site):
    site.start()
    site.producer.push_many(f"junk {n}" for n in range(1100))
    site.producer.wait_drained()
    assert [entry["message"] for entry in site.producer.rejected()] == [
        f"junk {n}" for n in range(1099, 99, -1)]
