"""A ticket cannot be guessed, and a transfer revokes it. Reviving a cancelled sale."""

import re

from contract import ABSENT, Event, cart, expect


def ticket_of(event, registration):
    return expect(event.look_up(registration), "confirmed")["ticket"]


def scan(event, ticket, op="redeem", **fields):
    return event.ask(op, ticket=ticket, **fields)


def test_only_reading_a_confirmed_registration_shows_its_ticket(producer):
    event = Event(producer, capacity=2)
    hold = event.hold()
    expect(event.look_up(hold), "held", ticket=ABSENT)
    expect(event.confirm(hold), "confirmed", ticket=ABSENT)
    ticket = ticket_of(event, hold)
    assert re.fullmatch("[0-9A-Z]{20,32}", ticket) and ticket_of(event, hold) == ticket
    expect(event.ask("get_registration", hold, dry_run=True), "possible", ticket=ABSENT)
    event.cancel(hold)
    expect(scan(event, ticket, "get_registration"), "cancelled", ticket=ABSENT)
    expect(scan(event, ticket), "wrong_state")


def test_a_ticket_stands_for_its_registration_in_any_letter_case(producer):
    event = Event(producer, capacity=3, case_sensitive=True)
    sale = event.register(quantity=3)
    ticket = ticket_of(event, sale)
    first = event.request("redeem", ticket=ticket.lower(), quantity=2)
    expect(producer.ask(first), "redeemed", registration=sale["id"], redeemed=2)
    expect(producer.ask(first | {"ticket": ticket}), "redeemed", redeemed=2, replayed=True)
    expect(scan(event, ticket, "unredeem", quantity=1), "confirmed", redeemed=1)
    expect(scan(event, ticket, "get_registration"), "confirmed", ticket=ticket)
    expect(scan(event, ticket, registration=sale["id"]), "invalid", field="ticket")
    expect(scan(event, ticket, code="x"), "invalid", field="ticket")
    expect(event.ask("get_registration"), "invalid", field="registration")


def test_neither_the_giver_nor_a_stranger_gets_in(producer):
    event = Event(producer, capacity=1)
    sale = event.register(user="ann")
    anns = ticket_of(event, sale)
    event.change(sale, user="bob")
    for op in "redeem", "unredeem", "get_registration":
        expect(scan(event, anns, op), "void", registration=ABSENT, user=ABSENT, ticket=ABSENT)
        expect(scan(event, sale["id"], op), "unknown_registration")
    event.change(sale, user="ann")
    expect(scan(event, anns), "void")
    expect(scan(event, ticket_of(event, sale)), "redeemed")


def test_a_leaked_ticket_is_replaced_and_no_repeat_gives_the_new_one_away(producer):
    event = Event(producer, capacity=1)
    sale = event.register()
    leaked = ticket_of(event, sale)
    event.change(sale, user="ann"), event.change(sale, data="other")
    look = cart(event.step("get_registration", ticket=leaked))
    expect(producer.ask(look)["steps"][0], "confirmed", ticket=leaked)
    expect(event.change(sale, new_ticket=False), "invalid")
    renewal = event.request("change", sale, new_ticket=True)
    producer.ask(renewal)
    new = ticket_of(event, sale)
    producer.ask(renewal)
    expect(scan(event, leaked), "void")
    expect(producer.ask(look)["steps"][0], "confirmed", ticket=ABSENT)
    expect(scan(event, new), "redeemed")


def test_no_ticket_can_be_made_from_others(producer):
    event, twin = Event(producer, capacity=2), Event(producer, capacity=2)
    first, second, foreign = (ticket_of(each, each.register(id=id))
                              for each, id in [(event, "a"), (event, "b"), (twin, "a")])
    assert sum(map(str.__eq__, first, second)) < 12
    forged = [first[:n] + ("1" if first[n] == "0" else "0") + first[n + 1:]
              for n in range(len(first))]
    forged += [foreign, first[:16] + second[16:], first[:-1], first + "0", "\u00e9" * 16]
    for reply in producer.ask_many(event.request("redeem", ticket=text) for text in forged):
        expect(reply, "unknown_registration")


def test_after_a_restore_a_lost_ticket_matches_no_other_sale_or_owner(shared_site, producer):
    site, event = shared_site, Event(producer, capacity=9)
    kept = event.register(user="ann")
    where = "WHERE event_id = (SELECT id FROM headcount_events WHERE name = %s)"
    anns, lost = ticket_of(event, kept), ticket_of(event, event.register(id="42", user="bob"))
    event.change(kept, user="cy")
    cys = ticket_of(event, kept)
    site.query(f"DELETE FROM headcount_registrations {where} AND seq = 2", event.name)
    site.query("UPDATE headcount_registrations SET user_key = 'ann', transfers = NULL, "
               f"ticket_salt = NULL {where}", event.name)
    site.query("UPDATE headcount_events SET last_seq = 1, confirmed = 1 WHERE name = %s",
               event.name)
    assert ticket_of(event, kept) == anns
    event.register(id="42", user="dee"), event.change(kept, user="eve")
    expect(scan(event, lost), "unknown_registration")
    expect(scan(event, cys), "void")


def test_an_event_from_before_tickets_gets_a_key_that_lasts(shared_site, producer):
    site, event = shared_site, Event(producer, capacity=1)
    sale = event.register()
    site.query("UPDATE headcount_events SET ticket_key_1 = NULL, ticket_key_2 = NULL "
               "WHERE name = %s", event.name)
    expect(scan(event, ticket_of(event, sale)), "redeemed")


def test_a_cancelled_sale_is_revived_under_its_name_with_a_new_ticket(producer):
    event = Event(producer, capacity=2)
    sale = event.register(user="ann", quantity=2, data="vegan")
    old = ticket_of(event, sale)
    event.cancel(sale)
    event.set(closes_at="2001-01-01T00:00:00Z")
    expect(event.confirm(sale), "wrong_state")
    expect(event.confirm(sale, revive=True, late=False), "invalid", field="revive")
    expect(event.confirm(sale, revive=True), "confirmed", user="ann", data="vegan", available=0)
    new = ticket_of(event, sale)
    expect(event.confirm(sale, revive=True), "confirmed", available=0)
    expect(scan(event, old), "void")
    expect(scan(event, new), "redeemed", redeemed=2)


def test_a_revival_takes_no_place_that_another_has_or_waits_for(producer):
    event = Event(producer, capacity=2, waitlist=True)
    sale, other = event.register(), event.register()
    waiter = event.register(quantity=2)
    event.cancel(sale)
    expect(event.confirm(sale, revive=True), "expired")
    event.cancel(other)
    expect(event.confirm(sale, revive=True, override="line"), "expired")
    assert event.states(sale, waiter) == ["cancelled", "confirmed"]


def test_a_revived_sale_is_seated_anew(producer):
    hall = Event(producer, seats=True)
    hall.add_seats(row="A", labels=["1", "2"])
    sale = hall.register()
    hall.cancel(sale), hall.register()
    expect(hall.confirm(sale, revive=True), "confirmed", seats=["A-2"])


def test_what_was_never_sold_was_erased_or_had_codes_is_not_revived(producer):
    event, pool = Event(producer, capacity=9), Event(producer, codes=True)
    pool.add_codes(codes=["a", "b"])
    held, released, erased = event.hold(), event.hold(), event.register(user="ann")
    key = pool.register()
    event.release(released), event.erase(user="ann", cancel=True), pool.cancel(key)
    for each, registration in (event, held), (event, released), (event, erased), (pool, key):
        expect(each.confirm(registration, revive=True), "wrong_state")
