"""Lotteries: open until `entries_until`, then closed, then drawn."""

from hashlib import sha256

from .replies import refuse_if


def is_undrawn(event):
    return event.entries_until is not None and event.seed is None


def takes_entries(event):
    return event.entries_until is not None and not event.reached(event.entries_until)


def digest(event):
    if event.closed_entries is None:
        return None
    lines = (f"{name}\t{priority}\n".encode() for name, priority in event.closed_entries.items())
    return sha256(b"".join(sorted(lines))).hexdigest()


def cannot_move_close(event, time):
    if time == event.entries_until:
        return False
    if event.reached(event.entries_until):
        return True
    return bool(event.having("entered") if time is None else event.line())


def draw(event, request):
    refuse_if(event.closed_entries is None or event.seed is not None or event.cancelled,
              "wrong_state")
    event.seed = request["seed"]
    event.log("event", request)


def advance(event):
    """Closes the entries when it is time, and lines them up once there is a seed."""
    def rank(r):
        return -r.priority, sha256(f"{event.seed}\n{r.name}".encode()).digest()

    if event.reached(event.entries_until) and event.closed_entries is None and not event.cancelled:
        event.closed_entries = {r.name: r.priority for r in event.having("entered")}
        event.log("event", "draw")
    for r in sorted(event.having("entered"), key=rank) if event.seed is not None else []:
        with event.changing(r, "draw"):
            r.state = "waiting"
            event.join_line(r)
