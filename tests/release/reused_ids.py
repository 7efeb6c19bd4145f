"""Requests that use an old id for something else. Most must conflict, and some must not."""

from typing import Iterator

from harness import Json
from story1 import step

# No old cart names it.
OTHER_EVENT = "elsewhere"


def _refused(event: str) -> Json:
    """Where its id is free, it is refused and so changes no count."""
    return step("cancel", event, registration="no such thing")


def _cart(id: str, steps: list[Json]) -> Json:
    return {"id": id, "op": "all", "steps": steps}


def _taking(event: str) -> Json:
    """It would be remembered by its registration, and not as the other ops are."""
    return step("register", event, user="Impostor")


def plain_id_reuses(requests: list[Json]) -> Iterator[list[Json]]:
    """A list for each event."""
    for event in sorted({request["event"] for request in requests}):
        ids = [request["id"] for request in requests
               if request["event"] == event and not request.get("op", "").startswith("get_")]
        yield [reuse for id in dict.fromkeys(ids) for reuse in (
            {"id": id} | _taking(event), {"id": id} | _refused(event),
            _cart(id, [_taking(event)]))]


def cart_id_reuses(cart: Json) -> Iterator[Json]:
    id, steps = cart["id"], cart["steps"]
    events = list(dict.fromkeys(line["event"] for line in steps))
    for event in events:
        yield {"id": id} | _taking(event)
        yield {"id": id} | _refused(event)
        yield _cart(id, [_taking(OTHER_EVENT), _taking(event)])
    if len(steps) > 1:
        yield _cart(id, steps[::-1])
        yield _cart(id, steps[:1])
    for number, line in enumerate(steps, 1):
        name = f"{id}.{number}"
        yield {"id": name} | _taking(line["event"])
        yield _cart(name, [_refused(line["event"])])
    # An id belongs only to the events that were named with it.
    yield {"id": f"{id}.1"} | _refused(events[-1])
    yield {"id": id} | _refused(OTHER_EVENT)
    yield cart
