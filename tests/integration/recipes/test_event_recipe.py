from racing import race, tally

PAGE = "recipes/event.md"


def test_roles_transfers_and_a_guest(page):
    client = page.client
    page.open_game()
    clicks = race(lambda n: page.sign_up(f"ann-{n}", "ann", "player", "any"), range(5))
    assert tally(clicks) == {"confirmed": 1, "user_limit": 4}
    for user, role in ("bob", "player"), ("cy", "crew"), ("dee", "crew"):
        page.sign_up(user, user, role, "vegan")
    wish = page.change_role("role", "cy", "player").reply
    assert (wish["options"], wish["wants"]) == (["crew"], ["player"])
    for user in "eve", "fay", "ida":
        assert page.sign_up(user, user, "crew", "any").status == "waiting"
    client.cancel("game", "bob")
    assert client.get_registration("game", "cy").reply["options"] == ["player"]

    gifts = race(lambda n: page.pass_on(f"gift-{n}", "dee", "dee", f"friend-{n}"), range(5))
    assert tally(gifts) == {"confirmed": 1, "wrong_state": 4}
    assert not client.get_registration("game", "dee").reply.get("data")
    client.redeem("game", registration="cy")
    assert page.pass_on("from-inside", "cy", "cy", "gus").status == "wrong_state"

    beds = race(lambda n: page.add_bed_for(f"bed-{n}", "ida"), range(5))
    assert tally(beds) == {"ok": 1, "wrong_state": 4}
    assert [client.get_registration("game", user).status for user in ("eve", "fay", "ida")] == [
        "confirmed", "waiting", "confirmed"]
    assert client.get_event("game").reply["capacity"] == 5
