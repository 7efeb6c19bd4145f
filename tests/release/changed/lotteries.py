"""A draw is answered when it is done."""

from transcripts import Exchange

# Each entry adds a change as it joins the line, and each winner another.
COUNTS_BY_DRAW = {
    "drawn:draw": {"confirmed": 1, "held": 2, "waiting": 2, "last_change": 9 + 4 + 2},
    "closed:draw": {"confirmed": 1, "held": 2, "waiting": 2, "last_change": 10 + 3 + 1},
    "closing:draw": {"confirmed": 2, "held": 0, "waiting": 23, "last_change": 28 + 25 + 2},
    "open:draw": {"confirmed": 1, "held": 2, "waiting": 3, "last_change": 10 + 5 + 2},
}


def a_draw_has_the_counts_from_after_it(exchange: Exchange) -> None:
    for reply in exchange.replies:
        is_first_success = reply.get("status") == "ok" and not reply.get("replayed")
        if is_first_success and reply.get("id") in COUNTS_BY_DRAW:
            reply.update(COUNTS_BY_DRAW[reply["id"]], entered=0, room=0, available=0)
