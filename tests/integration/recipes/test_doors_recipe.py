from racing import race, tally

PAGE = "recipes/doors.md"


def test_a_ticket_or_a_pass_lets_one_person_in(page, clock):
    client = page.client
    client.set_event("passes", capacity=9)
    tickets = {}
    for name in "abcd":
        client.register("passes", user=name, id=name)
        tickets[name] = client.get_registration("passes", name).reply["ticket"]
    scans = race(lambda n: page.scan(f"scan-{n}", "passes", tickets["d"]), range(6))
    assert tally(scans) == {"redeemed": 1, "already_redeemed": 5}

    page.open_door("sat", 2, clock.after(0), clock.after(3600))
    page.open_door("sun", 2, clock.after(86400), clock.after(90000))

    def enter(name, door="sat"):
        return page.enter(None, door, tickets[name])

    assert tally(race(enter, "aaaaa")) == {"ok": 1, "user_limit": 4}
    assert tally(race(enter, "bcd")) == {"ok": 1, "full": 2}
    assert page.leave("sat", clock.site.value(page.sql, "sat", "a")).ok
    assert enter("a").ok
    assert enter("a", "sun").status == "not_open"

    client.cancel("passes", "b")
    client.change("passes", "c", user="eve")
    tickets["forged"] = "A" * 32
    clock.advance(86400)
    assert [enter(name, "sun").status for name in ("a", "b", "c", "forged")] == [
        "ok", "wrong_state", "void", "unknown_registration"]
    assert enter("a").status == "closed"
