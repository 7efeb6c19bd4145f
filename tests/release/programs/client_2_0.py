"""A shop written against the Python client of version 2.0.0. It must keep working unchanged.

Its arguments are a Redis URL and a prefix, whose daemon has the feed on and no events yet.
"""

import asyncio
import json
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from typing import Any, Callable

import redis
import redis.asyncio

import headcount
from headcount import (AsyncClient, AsyncConsumer, Cart, Change, Client, Consumer, Gap, Notice,
                       OnlyIf, OptionSettings, Outcome, Reply, Request, Result, step)

URL, PREFIX = sys.argv[1:]
TOMORROW = datetime.now(timezone.utc) + timedelta(days=1)
PAST = "2020-01-01T00:00:00Z"


def expect(result: Result, status: str, outcome: str = "success", **fields: Any) -> Result:
    reply: Reply = result.reply
    assert (result.status, result.outcome) == (status, Outcome(outcome)), result
    assert result.ok == bool(result) == (outcome == "success"), result
    assert {name: reply.get(name) for name in fields} == fields, result
    assert result.id == str(result.request["id"]), result
    return result


def expect_lines(result: Result, *statuses: str) -> None:
    assert tuple(line["status"] for line in expect(result, "ok").reply["steps"]) == statuses, result


def expect_error(kind: type[Exception], call: Callable[[], object]) -> None:
    try:
        call()
    except kind:
        return
    raise AssertionError(f"no {kind.__name__}")


def names() -> None:
    assert uuid.UUID(headcount.new_id()).version == 7
    assert headcount.new_id() != headcount.new_id()
    assert headcount.user_key(" Straße ") == "strasse"
    assert headcount.user_key(" Straße ", case_sensitive=True) == "Straße"
    assert headcount.user_key(7) == "7"
    assert [Outcome.SUCCESS.value, Outcome.REFUSAL.value, Outcome.LAPSED.value,
            Outcome.UNDECIDED.value] == ["success", "refusal", "lapsed", "undecided"]


def tickets(client: Client) -> None:
    vip: OptionSettings = {"capacity": 1, "reserved": 0, "max_per_user": "unlimited"}
    expect(client.set_event(
        "gig", capacity=3, options={"vip": vip, "spare": 1}, max_per_user=3, opens_at=PAST,
        closes_at=TOMORROW, changes_until=TOMORROW.timestamp(), hold_seconds=900, waitlist=True,
        waitlist_order="fill", offer_seconds=900, promote_until="never", case_sensitive=False,
        recount=False, id="gig", deadline=TOMORROW), "ok", available=3)
    expect(client.set_event("gig", remove_options="spare"), "ok")
    order = expect(client.hold("gig", user="ann", quantity=2, min_quantity=1, seconds=600,
                               data={"diet": ["vegan", None]}), "held", quantity=2)
    expect(client.extend("gig", order.id, seconds=700), "held")
    guard: OnlyIf = {"state": ["held"], "user": "ANN"}
    expect(client.confirm("gig", order.id, quantity=2, late=False, only_if=guard,
                          id=f"{order.id}:confirm"), "confirmed", data={"diet": ["vegan", None]})
    bob = expect(client.register("gig", user="bob", options=["vip"], id=42), "confirmed")
    expect(client.register("gig", user="cy", wait=False), "full", "refusal", available=0)
    expect(client.register("gig", user="cy", id="cy"), "waiting", position=1)
    expect(client.register("gig", user="di", id="di", override=["window"]), "waiting")
    expect(client.release("gig", order.id), "wrong_state", "refusal", state="confirmed")
    expect(client.cancel("gig", order.id, keep=1), "confirmed", quantity=1)
    expect(client.admit("gig", "di"), "full", "refusal")
    expect(client.release("gig", "di"), "cancelled")
    expect(client.change("gig", "cy", user="eve", data=1, only_if={"user": "cy"}), "confirmed")
    expect(client.redeem("gig", registration="cy", quantity=1), "redeemed", redeemed=1)
    expect(client.redeem("gig", registration="cy"), "already_redeemed", "refusal")
    expect(client.ask(bob.request), "confirmed", replayed=True)
    expect(client.erase("gig", "bob", cancel=True), "ok", erased=1)
    expect(client.ask(bob.request), "cancelled", "lapsed")
    expect(client.get_registration("gig", 42), "cancelled", user=None)
    expect(client.register("gig", user="fay", id=42), "id_conflict", "refusal")
    expect(client.register("gig", user="fay", deadline=PAST), "too_late", "refusal")
    expect(client.register("gig", user="fay", quantity=0), "invalid", "refusal", field="quantity")
    expect(client.cancel_event("gig"), "ok", cancelled=True)
    expect(client.delete_event("gig", force=True), "ok")
    expect(client.get_event("gig"), "unknown_event", "refusal")


def codes_seats_and_lotteries(client: Client) -> None:
    expect(client.set_event("keys", codes=True, codes_expire_at=TOMORROW), "ok")
    expect(client.add_codes("keys", ["A", "B", "C", "D", "a"], expires_at=TOMORROW), "ok", added=4)
    expect(client.void_codes("keys", "D"), "ok", voided=1)
    expect(client.register("keys", code="B", id="key"), "confirmed", codes=["B"])
    expect(client.change("keys", "key", replace_codes=["B"]), "confirmed", codes=["A"])
    expect(client.cancel("keys", "key", codes="A", reuse=True), "cancelled")
    expect(client.get_code("keys", "a"), "free")
    expect(client.redeem("keys", code="C", user="ann"), "redeemed")

    expect(client.set_event("hall", seats=True, no_lone_seats=False), "ok")
    expect(client.add_seats("hall", "A", from_=1, to=4), "ok", added=4)
    expect(client.add_seats("hall", "B", labels=["x", "y"], option="box"), "ok", added=2)
    expect(client.block_seats("hall", ["A-4"], blocked=True), "ok", capacity=5)
    expect(client.register("hall", seats=["A-1", "A-2"], id="pair"), "confirmed", quantity=2)
    expect(client.cancel("hall", "pair", seats="A-1"), "confirmed", seats=["A-2"])
    expect(client.hold("hall", quantity=2, together=False), "held", seats=["A-1", "A-3"])

    expect(client.set_event("race", capacity=2, entries_until=TOMORROW, draw="manual"), "ok")
    expect(client.register("race", user="ann", priority=5, id="ann"), "entered", priority=5)
    expect(client.register("race", user="bob", id="bob"), "entered")
    expect(client.admit("race", "bob"), "confirmed")
    expect(client.set_event("race", entries_until=PAST), "ok")
    expect(client.draw("race", "dice"), "ok", seed="dice")
    expect(client.get_registration("race", "ann"), "confirmed")


def stock(client: Client) -> None:
    expect(client.restock("mug", quantity=30, producer="pottery", create=True), "ok", capacity=30)
    expect(client.restock("cap", quantity=5), "ok")
    expect(client.restock("cap", on_hand=10), "ok", available=10)
    move: list[Request] = [step.restock("mug", quantity=-10, only_free=True),
                           step.restock("cap", quantity=10)]
    assert move[1] == {"op": "restock", "event": "cap", "quantity": 10}
    expect_lines(client.all(move, id="move", deadline=TOMORROW), "ok", "ok")
    expect(client.all([step.hold("mug"), step.register("cap", quantity=99)]), "full", "refusal",
           step=2)
    results = client.batch([{"op": "hold", "event": "mug", "id": "one"}, step.release("mug", "one"),
                            {"event": "nowhere"}])
    assert [result.status for result in results] == ["held", "cancelled", "unknown_event"]
    assert client.batch([]) == []
    expect(client.set_event("rush", capacity=5), "ok")
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda _: client.register("rush").ok, range(12))) == 5


def carts(client: Client) -> None:
    cart: Cart[Result] = client.cart("order-1").add("mug", user="ann", quantity=2, seconds=600)
    assert cart.add("cap", data={"gift": True}) is cart
    assert (cart.id, [line["event"] for line in cart.lines]) == ("order-1", ["mug", "cap"])
    expect_lines(cart.hold(), "held", "held")
    expect(cart.hold(), "ok", replayed=True)
    expect_lines(cart.extend(900), "held", "held")
    expect(client.get_registration("mug", "order-1.1"), "held", quantity=2)
    id, lines = json.loads(json.dumps([cart.id, cart.lines]))
    expect_lines(client.cart(id, lines).confirm(), "confirmed", "confirmed")
    expect(Cart(client, id, lines).confirm(), "ok", replayed=True)
    expect(cart.release(), "wrong_state", "refusal")
    expect_lines(cart.cancel(), "cancelled", "cancelled")
    expect(cart.confirm(), "lapsed", "lapsed", lapsed=[1, 2])

    left = client.cart().add("hall", seats="B-x", options="box").add("keys", code="A")
    expect_lines(left.hold(), "held", "held")
    expect_lines(left.release(), "cancelled", "cancelled")
    expect(left.hold(), "lapsed", "lapsed")
    expect(client.cart().add("mug").add("cap", quantity=99).hold(), "full", "refusal", step=2)


def carts_from_before_an_upgrade(client: Client) -> None:
    """These are the lines that version 2.0.0 stored, and the requests that it sent."""
    lines: list[Request] = [{"op": "hold", "event": "mug", "quantity": 2},
                            {"op": "hold", "event": "cap"}]
    for id in "old-held", "old-paid":
        expect(client.ask({"op": "all", "id": id, "steps": lines}), "ok")
    expect(client.ask({"op": "all", "id": "old-paid:confirm", "steps": [
        {"op": "confirm", "event": "mug", "registration": "old-paid.1"},
        {"op": "confirm", "event": "cap", "registration": "old-paid.2"}]}), "ok")
    expect(client.cart("old-held", lines).hold(), "ok", replayed=True)
    expect_lines(client.cart("old-held", lines).confirm(), "confirmed", "confirmed")
    expect(client.cart(id="old-paid", lines=lines).confirm(), "ok", replayed=True)
    expect(client.get_event("mug"), "ok", confirmed=4, held=0)


def streams(client: Client) -> None:
    notices: Consumer[Notice] = client.notices()
    seen = []
    for notice in notices:
        assert not isinstance(notice, Gap)
        if notice["event"] == "gig":
            seen.append((notice["type"], notice["status"]))
        if len(seen) == 3:
            break
    assert seen == [("promoted", "confirmed"), *[("cancelled", "cancelled")] * 2], seen
    assert all(not isinstance(notice, Gap) and notice["event"] != "gig"
               for notice in client.notices(notices.position, follow=False))

    feed: Consumer[Change] = client.changes(after=None, numbers={"rush": 4})
    first = next(change for change in feed
                 if isinstance(change, Gap) or change["event"] == "rush")
    assert not isinstance(first, Gap) and first["number"] == feed.numbers["rush"] == 5, first
    second = next(change for change in client.changes(feed.position)
                  if isinstance(change, Gap) or change["event"] == "rush")
    assert not isinstance(second, Gap) and (second["number"], second["cause"]) == (6, "register")
    gap = next(iter(client.changes(after="1-0", follow=False)))
    assert isinstance(gap, Gap) and gap.event is None and gap == Gap(None)


def failures(client: Client) -> None:
    expect_error(ValueError, lambda: client.register("mug", data=float("nan")))
    expect_error(ValueError, lambda: client.register("mug", data="x" * 2 ** 20))
    expect_error(TypeError, lambda: client.register("mug", data=object()))
    unserved = Client(URL, prefix=f"{PREFIX}-unserved", timeout_s=0.05)
    undecided = expect(unserved.register("cap"), "silence", "undecided")
    assert undecided.reply["message"]
    expect(client.ask(undecided.request), "confirmed")
    unserved.close()
    expect_error(RuntimeError, lambda: unserved.get_event("mug"))
    with Client(redis.Redis.from_url(URL, socket_timeout=5), prefix=PREFIX) as borrowing:
        expect(borrowing.get_event("mug"), "ok")


async def with_asyncio() -> None:
    async with AsyncClient(URL, prefix=PREFIX, timeout_s=60) as client:
        expect(await client.set_event("show", capacity=3, waitlist=True), "ok")
        cart = client.cart("order-2").add("show", quantity=2).add("mug")
        expect_lines(await cart.hold(), "held", "held")
        expect_lines(await cart.extend(), "held", "held")
        expect_lines(await client.cart(cart.id, cart.lines).confirm(), "confirmed", "confirmed")
        results = await asyncio.gather(*(client.register("show", wait=False) for _ in range(20)))
        assert sum(result.ok for result in results) == 1
        waiter, look = await client.batch([{"event": "show"}, {"op": "get_event", "event": "show"}])
        expect(look, "ok", waiting=1)
        expect_lines(await cart.cancel(), "cancelled", "cancelled")
        expect(await client.ask(waiter.request), "confirmed", replayed=True)
        notices: AsyncConsumer[Notice] = client.notices()
        async for notice in notices:
            if not isinstance(notice, Gap) and notice["event"] == "show":
                break
        assert not isinstance(notice, Gap) and notice["registration"] == waiter.id
        feed = client.changes(None, numbers={}, follow=False)
        assert [change async for change in feed] and feed.numbers["rush"] == 6 and feed.position

    server = redis.asyncio.Redis.from_url(URL, socket_timeout=5)
    borrowing = AsyncClient(server, prefix=PREFIX)
    expect(await borrowing.get_event("show"), "ok")
    await borrowing.aclose()
    assert await server.ping()
    await server.connection_pool.disconnect()


def main() -> None:
    names()
    with Client(URL, prefix=PREFIX, timeout_s=60) as client:
        for part in (tickets, codes_seats_and_lotteries, stock, carts, carts_from_before_an_upgrade,
                     streams, failures):
            part(client)
    asyncio.run(with_asyncio())
    print("done")


main()
