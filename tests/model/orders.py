"""The ops on orders. Each takes the model and a copy of the order, and may refuse at any point,
because `decide` then undoes all that it did."""

import json
import pickle
from contextlib import contextmanager
from math import inf

from . import order_lines, places, registrations, taking
from .order_lines import Filling, quantity_of
from .order_state import (Line, Order, all_parts, is_broken, line_fields, order_fields, own,
                          parts_of, refuse_state_if, state_of, user_of)
from .replies import Refusal, refuse_if, stated
from .waitlist import settle

NOT_REMEMBERED = ("invalid", "unknown_event", "id_conflict")


def order_of(model, request):
    return model.orders.get(request["order"], Order(request["order"]))


def named_events(request):
    lines = request["lines"].values() if request["op"] == "set_order" else []
    return {name for asked in lines if quantity_of(asked) for name in Line(asked).events()}


def events_of(model, request):
    lines = order_of(model, request).lines.values()
    return named_events(request) | {name for line in lines for name in line.events()}


@contextmanager
def undone_if_refused(model, names):
    before = pickle.dumps({name: model.events[name] for name in names if name in model.events})
    try:
        yield
    except Refusal:
        model.events |= pickle.loads(before)
        raise


def for_each_line(model, order, names, rule):
    """Every line is tried, as if the refused ones were not there."""
    refusals = {}
    for name in sorted(names):
        line = order.lines.get(name)
        try:
            with undone_if_refused(model, line.events() if line else []):
                rule(name)
        except Refusal as refusal:
            refusals[name] = refusal
    for name, refusal in refusals.items():
        refusal.reply |= {"line": name, "refused_lines": list(refusals)}
        raise refusal


def check_unbroken(model, order, names):
    for_each_line(model, order, names, lambda name: refuse_state_if(
        is_broken(model, order, order.lines[name]), model, order))


def has_expired(model, order, name):
    return any(r.state == "expired" for _, r in parts_of(model, order, order.lines[name]))


# Editing.

def check_editable(model, order, request, wanted):
    def check_events(name):
        refuse_if(not model.events.keys() & wanted[name].events(), "unknown_event",
                  **stated(event=wanted[name].asked.get("event")))

    for_each_line(model, order, wanted, check_events)
    refuse_state_if(order.outcome or "user" in request and any(
        r.key not in (None, event.key(request["user"])) for event, r in all_parts(model, order)),
        model, order)
    if state_of(model, order) == "expired":
        check_unbroken(model, order, order.lines.keys() - request["lines"].keys())


def set_time(model, order, request, wanted):
    if not order.version:
        order.hold_seconds = min(model.events[name].hold_seconds for line in wanted.values()
                                 for name in line.events() if name in model.events)
    if "seconds" in request or state_of(model, order) == "expired":
        order.expires = max(order.expires, model.now + request.get("seconds", order.hold_seconds))


def hand_over(model, order, request, old, new):
    """The new line, or None, keeps the old one's parts as far as it can use them."""
    for event, r in own(parts_of(model, order, old)):
        if (new and event.name in new.events()
                and event.key(new.asked.get("code")) == event.key(old.asked.get("code"))):
            new.parts[event.name] = r.name, r.quantity
        else:
            order_lines.drop(event, r, request)
    left = new and (inf if "seats" in new.asked else quantity_of(new.asked))
    for event, r in parts_of(model, order, new) if new else []:
        if r.state == "held" and not left:
            order_lines.drop(event, r, request)
            del new.parts[event.name]
        elif r.state == "held":
            with event.changing(r, request):
                places.shrink(event, r, min(r.quantity, left))
            new.parts[event.name], left = (r.name, r.quantity), left - r.quantity


def what_is_bought(model, order, name):
    """How a split line is shared out does not count."""
    line = order.lines.get(name)
    if not line or is_broken(model, order, line):
        return line and "broken"
    event, r = parts_of(model, order, line)[0]
    return (line.events(), "events" in line.asked, line.asked.get("coupon", False), line.quantity(),
            event.key(line.asked.get("code")), r.options, repr(r.data),
            [seat.name for seat in r.seats])


def set_order(model, order, request):
    named = sorted(request["lines"])
    wanted = {name: Line(dict(asked)) for name, asked in request["lines"].items()
              if quantity_of(asked)}
    check_editable(model, order, request, wanted)
    order.restarts += order.version > 0 and all(r.was_erased for _, r in all_parts(model, order))
    set_time(model, order, request, wanted)
    user = request.get("user") or user_of(model, order)
    before = [what_is_bought(model, order, name) for name in named]
    for name in named:
        if name in order.lines:
            hand_over(model, order, request, order.lines.pop(name), wanted.get(name))
    numbered = named + sorted(order.lines)
    order.lines |= wanted

    def fill(name):
        rule = (order_lines.fill if name in wanted else
                order_lines.refill if has_expired(model, order, name) else order_lines.renew)
        rule(Filling(model, request, order, name, numbered.index(name) + 1, user))

    for_each_line(model, order, order.lines, fill)
    order.version += before != [what_is_bought(model, order, name) for name in named]


# Paying.

def run_on_part(op, event, r, request, **fields):
    try:
        op(event, {"op": request["op"], "id": request["id"], "registration": r.name} | fields)
    except Refusal as refusal:
        refusal.reply["event"] = event.name
        raise


def retake(filling):
    refuse_if(not filling.request.get("late", True), "expired")
    try:
        order_lines.refill(filling)
    except Refusal as refusal:
        refuse_if(refusal.reply["status"] != "id_conflict", "expired")
        raise


def confirm_order(model, order, request):
    def confirm_line(name):
        line = order.lines[name]
        if has_expired(model, order, name):
            retake(Filling(model, request, order, name, sorted(order.lines).index(name) + 1, user))
        for event, r in parts_of(model, order, line):
            run_on_part(registrations.confirm, event, r, request)
            if line.asked.get("coupon"):
                run_on_part(taking.redeem_code, event, r, request, code=line.asked["code"])

    refuse_state_if(order.outcome or request["version"] != order.version or not order.lines,
                    model, order)
    check_unbroken(model, order, order.lines)
    user = user_of(model, order)
    for_each_line(model, order, order.lines, confirm_line)
    order.outcome = "confirmed"


# Afterwards.

def unused(r):
    return r.quantity - r.used()


def check_lines_exist(model, order, request):
    for_each_line(model, order, request.get("lines", {}),
                  lambda name: refuse_if(name not in order.lines, "invalid", field="lines"))


def give_back(model, order, request):
    def cancel_line(name):
        parts = own(parts_of(model, order, order.lines[name]))[::-1]
        # One entry for each place, in the order in which they go.
        going = ([r for _, r in parts for _ in range(unused(r))]
                 + [r for _, r in parts for _ in range(r.used())])
        quantity = request.get("lines", {}).get(name, len(going))
        refuse_if(quantity > len(going), "too_many")
        for event, r in parts:
            if count := going[:quantity].count(r):
                run_on_part(registrations.cancel, event, r, request, keep=r.quantity - count,
                            **stated(returned=request.get("returned")))

    for_each_line(model, order, request.get("lines", order.lines), cancel_line)
    if not own(all_parts(model, order)):
        order.outcome = "cancelled"


def release_order(model, order, request):
    refuse_state_if(state_of(model, order) == "confirmed", model, order)
    give_back(model, order, request)


def cancel_order(model, order, request):
    check_lines_exist(model, order, request)
    state = state_of(model, order)
    refuse_state_if("lines" in request and state in ("expired", "cancelled")
                    or state == "confirmed" and not own(all_parts(model, order)), model, order)
    give_back(model, order, request)


def redeem_order(model, order, request):
    def unused_places(name):
        """A coupon was used when the order was confirmed."""
        line = order.lines[name]
        return [(event, r) for event, r in own(parts_of(model, order, line))
                for _ in range(unused(r)) if not line.asked.get("coupon")]

    def redeem_line(name):
        left = unused_places(name)
        going = left[:request.get("lines", {}).get(name)]
        refuse_if(request.get("lines", {}).get(name, 0) > len(left), "already_redeemed")
        for event, r in dict.fromkeys(going):
            run_on_part(registrations.check_in, event, r, request, quantity=going.count((event, r)))

    check_lines_exist(model, order, request)
    refuse_state_if(state_of(model, order) != "confirmed", model, order)
    refuse_if("lines" not in request and not any(map(unused_places, order.lines)),
              "already_redeemed")
    for_each_line(model, order, request.get("lines", order.lines), redeem_line)


def get_order(model, order, request):
    pass


# From a request to its reply.

OPS = {op.__name__: op for op in (set_order, get_order, confirm_order, release_order, cancel_order,
                                  redeem_order)}


def check_guard(model, order, request):
    guard = request.get("only_if", {})
    lines = [line_fields(model, order, line) for line in order.lines.values()]
    facts = {"version": order.version} | {name: sum(line[name] for line in lines)
                                          for name in ("quantity", "redeemed")}
    has_facts = all(guard.get(name, fact) == fact for name, fact in facts.items())
    makes_it = request["op"] == "set_order" and has_facts and "state" not in guard
    refuse_if(not order.version and not (makes_it and named_events(request)), "unknown_order")
    state = state_of(model, order)
    refuse_state_if(state not in guard.get("state", [state]) or not has_facts, model, order)


def run(model, request):
    refuse_if(request.get("deadline", inf) < model.now, "too_late")
    order = pickle.loads(pickle.dumps(order_of(model, request)))
    check_guard(model, order, request)
    names = events_of(model, request)
    with undone_if_refused(model, names):
        OPS[request["op"]](model, order, request)
    model.orders[order.name] = order
    reply = order_fields(model, order)
    for name in names & model.events.keys():
        settle(model.events[name])
    return reply


def meaning(request):
    """The random requests repeat one word for word, or mean something else."""
    return json.dumps({name: value for name, value in request.items()
                       if name not in ("deadline", "dry_run")}, sort_keys=True)


def replayed_fields(model, request, restarts):
    """An order that has been filled anew may be another person's."""
    order = order_of(model, request)
    reply = order_fields(model, order)
    names_user = "user" in request and request["user"].strip() == (user_of(model, order) or "")
    if restarts != order.restarts and not names_user:
        for line in reply["lines"].values():
            line["parts"] = [{name: value for name, value in part.items()
                              if name not in ("user", "data", "codes")} for part in line["parts"]]
    return reply


def decide(model, request):
    """The reply, or the Refusal that it raises, still lacks `id` and `order`."""
    key = request["order"], request["id"]
    if request["op"] == "get_order":
        return run(model, request)
    if key in model.order_records:
        first_meaning, refusal, restarts = model.order_records[key]
        refuse_if(first_meaning != meaning(request), "id_conflict")
        return (refusal or replayed_fields(model, request, restarts)) | {"replayed": True}
    try:
        reply = run(model, request)
    except Refusal as refusal:
        if refusal.reply["status"] not in NOT_REMEMBERED:
            model.order_records[key] = meaning(request), refusal.reply, None
        raise
    model.order_records[key] = meaning(request), None, order_of(model, request).restarts
    return reply
