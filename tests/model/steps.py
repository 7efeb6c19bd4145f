"""Requests that have steps: `all`, `any`, and the two within each other."""

import pickle
from contextlib import contextmanager

from .replies import Refusal, refuse_if
from .seats import MOST_SEATS

MOST_CODES = 1000


def with_names(request, root=None):
    """The request, with the name of its registration as each step's id."""
    root = root or request
    if "steps" not in request:
        return request
    return request | {"steps": [
        with_names(step | {"id": f"{request['id']}.{n}", "part_of": root["id"]}, root)
        for n, step in enumerate(request["steps"], 1)]}


def leaves(request):
    """The steps that name an event, however deep; or the request itself."""
    if "steps" not in request:
        return [request]
    return [leaf for step in request["steps"] for leaf in leaves(step)]


def numbered_leaves(request):
    """Each with the number of the request's own step that it is in."""
    return [(n, leaf) for n, step in enumerate(request.get("steps", []), 1)
            for leaf in leaves(step)]


@contextmanager
def undone_if_refused(model, request):
    before = pickle.dumps({leaf["event"]: model.events[leaf["event"]] for leaf in leaves(request)})
    try:
        yield
    except Refusal:
        model.events |= pickle.loads(before)
        raise


def run(model, request):
    """Gives the reply of a success."""
    if "steps" not in request:
        try:
            model.run(request)
        except Refusal as refusal:
            refusal.reply["event"] = request["event"]
            raise
        return model.report_step(request)
    rule = keep_all if request["op"] == "all" else split if "quantity" in request else keep_first
    with undone_if_refused(model, request):
        return {"status": "ok", "steps": rule(model, request)}


def attempt(model, n, step):
    """Gives a reply and None, or None and a refusal."""
    try:
        return run(model, step), None
    except Refusal as refusal:
        refusal.reply["step"] = n
        return None, refusal


def keep_all(model, request):
    attempts = [attempt(model, n, step) for n, step in enumerate(request["steps"], 1)]
    if refusals := [refusal for _, refusal in attempts if refusal]:
        if "part_of" not in request:
            refusals[0].reply["refused_steps"] = [each.reply["step"] for each in refusals]
        raise refusals[0]
    return [reply for reply, _ in attempts]


def choose(model, n, step):
    reply, refusal = attempt(model, n, step)
    if refusal and refusal.reply["status"] == "invalid":
        raise refusal
    return reply and reply | {"step": n}, refusal


def keep_first(model, request):
    refusals = []
    for n, step in enumerate(request["steps"], 1):
        reply, refusal = choose(model, n, step)
        if reply:
            return [reply]
        refusals.append(refusal)
    raise refusals[0]


def split(model, request):
    replies, lacking = [], request["quantity"]
    for n, step in enumerate(request["steps"], 1):
        event = model.events[step["event"]]
        most = MOST_SEATS if event.seats else MOST_CODES if event.codes else lacking
        if lacking:
            reply, _ = choose(model, n, step | {"quantity": min(lacking, most), "min_quantity": 1})
            if reply:
                replies.append(reply)
                lacking -= reply["quantity"]
    refuse_if(lacking, "full", room=request["quantity"] - lacking)
    return replies


def replay(model, request, first, record):
    """How the steps stand now that the `first` reply has. Also gives whether any has lapsed."""
    if "steps" not in request:
        return model.replay_step(request, record)
    reply = {"status": "ok", "steps": []}
    for position, earlier in enumerate(first["steps"], 1):
        n = earlier.get("step", position)
        now, has_lapsed = replay(model, request["steps"][n - 1], earlier, record)
        reply["steps"].append(now | ({"step": n} if request["op"] == "any" else {}))
        if has_lapsed:
            reply.setdefault("lapsed", []).append(n)
    return reply, "lapsed" in reply


def first_unknown(reply):
    """The first step, however deep, whose registration is archived, as a refusal; or None."""
    for position, step in enumerate(reply.get("steps", []), 1):
        if found := step if step["status"] == "unknown_registration" else first_unknown(step):
            return found | {"step": step.get("step", position)}
    return None
