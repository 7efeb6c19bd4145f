"""Within a batch message, no request overtakes one that is told `busy`."""

from contract import Event, cart, statuses
from harness import unique


def test_those_behind_a_busy_cart_on_any_of_its_events_are_busy_too(shared_site, producer):
    locked, near, far, apart = (Event(producer, capacity=9) for _ in range(4))
    requests = [near.request(), cart(locked.step(), near.step()), near.request(),
                cart(near.step(), far.step()), far.request(), apart.request()]
    batch, alone = {"id": unique(), "op": "batch", "requests": requests}, near.request()
    with shared_site.locked(locked.name):
        first, other = producer.ask_many([batch, alone])
    assert statuses(first["replies"]) == ["confirmed", *["busy"] * 4, "confirmed"]
    assert other["status"] == "confirmed"
    assert statuses(producer.ask(batch)["replies"]) == [
        "confirmed", "ok", "confirmed", "ok", "confirmed", "confirmed"]
