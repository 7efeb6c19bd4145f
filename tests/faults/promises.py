"""The audit: the protocol's five promises, checked from replies, notices, changes and rows."""

import json
from collections import Counter
from copy import copy

from harness import wait_until
from model import LIVE, TAKING, Model
from model.steps import leaves

from .busy import check_busy, is_busy
from .comparison import (compare_feed, compare_notices, compare_views, distinct_notices,
                         wait_for_delivery, without)
from .daemons import count_halts
from .feed import check_feed
from .workload import FLASH_PLACES, PRESENT, is_doomed, is_flash, is_goods

# What differs between the model and the daemon, because their clocks and wording do.
INCIDENTAL = ("expires_at", "redeemed_at", "at", "message")


def is_left_to_the_model(event):
    return is_doomed(event) or is_goods(event)


class Rows:
    """What the views hold of the events that are checked without the model."""

    def __init__(self, site):
        def view(name):
            return [row for row in site.query(f"SELECT * FROM headcount_{name}")
                    if not is_left_to_the_model(row["event"])]

        self.roster = {(row["event"], row["registration"]): row for row in view("roster")}
        self.codes = {(row["event"], row["code"]): row for row in view("code_list")}
        self.events = {row["event"]: row for row in view("event_list")}
        self.options = {(row["event"], row["option"]): row for row in view("option_list")}
        self.seats = Counter((row["event"], row["registration"]) for row in view("seat_list")
                             if row["registration"])
        self.restocks = Counter(row["event"] for row in view("supply"))


def audit(site, crowd, halts=0):
    """All five promises. Redis must have kept everything, so that no producer had to retry."""
    crowd.settle()
    for push in crowd.pushes:
        assert len(push.replies) == 1, f"promise 5: {push}"
    check_busy(crowd.pushes)
    crowd = copy(crowd)
    crowd.pushes = [push for push in crowd.pushes if not is_busy(push)]
    check_flash_sales(site, crowd)
    check_order(site, crowd)
    if site.settings.get("feed_enabled"):
        check_feed(site)
    audit_in_any_order(site, crowd, halts)


def audit_in_any_order(site, crowd, halts=0):
    """All but promise 2, for runs in which requests were lost and pushed again."""
    assert count_halts(site) == halts, "a daemon halted on a database that had lost nothing"
    assert crowd.unanswered() == [], "promise 5"
    assert crowd.producer.rejected() == []
    rows = Rows(site)
    check_limits(rows)
    check_codes(rows, crowd)
    check_once(rows, crowd)
    check_privacy(crowd)
    check_replies_were_committed(rows, crowd)
    site.check()


def lasting_decisions(crowd):
    return [(request, reply) for request, reply in crowd.decisions()
            if not is_left_to_the_model(request.get("event", "")) and "dry_run" not in request]


def kept_parts(request, reply):
    """Each step that took effect, however deep, with its reply; or the request itself."""
    if "steps" not in reply:
        return [(request, reply)]
    return [part for n, inner in enumerate(reply["steps"], 1)
            for part in kept_parts(request["steps"][inner.get("step", n) - 1], inner)]


def parts(crowd):
    """The replies, with those that have steps taken apart."""
    return [part for decision in lasting_decisions(crowd) for _, part in kept_parts(*decision)]


def named_with(crowd, *fields):
    """The registrations that a request or a step with one of these fields names."""
    return {leaf.get("registration") for push in crowd.pushes for leaf in leaves(push.request)
            if leaf.keys() & fields}


def check_limits(rows):
    taken, per_user = Counter(), Counter()
    for (event, name), row in rows.roster.items():
        # Withdrawing codes may leave a hold without any.
        states = ("confirmed",) if rows.events[event]["codes"] else TAKING
        for scope in (event, *((event, option) for option in json.loads(row["options"]))):
            taken[scope] += row["quantity"] * (row["status"] in states)
            per_user[scope, row["user"]] += row["quantity"] * (row["status"] in LIVE)
        if rows.events[event]["seats"]:
            assert rows.seats[event, name] == row["quantity"] * (row["status"] in TAKING), (
                f"promise 1: the seats of {name}")
    limits = rows.events | rows.options
    for scope, places in taken.items():
        assert places <= limits[scope]["capacity"], f"promise 1: {scope}"
    for (scope, user), places in per_user.items():
        if user and limits[scope]["max_per_user"]:
            assert places <= limits[scope]["max_per_user"], f"promise 1: {user} in {scope}"


def check_codes(rows, crowd):
    owners, gave_back = {}, named_with(crowd, "reuse")
    for reply in parts(crowd):
        if "registration" in reply and reply["registration"] not in gave_back:
            for code in reply.get("codes", []):
                owner = owners.setdefault((reply["event"], code), reply["registration"])
                assert owner == reply["registration"], f"promise 1: {code} was handed out twice"
    assert {key: rows.codes[key]["registration"] for key in owners} == owners, "promise 4"


def check_once(rows, crowd):
    decisions = lasting_decisions(crowd)
    first_hand = Counter(reply["id"] for _, reply in decisions if not reply.get("replayed"))
    assert [id for id, count in first_hand.items() if count > 1] == [], "promise 3"
    refusals = {}
    for _, reply in decisions:
        refusal = "message" in reply and reply["status"]
        assert refusal not in ("error", "invalid", "unknown_event", "id_conflict"), reply
        assert refusals.setdefault(reply["id"], refusal) == refusal, f"promise 3: {reply}"
    done = {}
    for request, reply in decisions:
        if not refusals[request["id"]]:
            kept = [step for step, _ in kept_parts(request, reply)]
            assert done.setdefault(request["id"], kept) == kept, f"promise 3: {reply}"
    restocks = [step for kept in done.values() for step in kept if step["op"] == "restock"]
    most = Counter(step["event"] for step in restocks)
    least = Counter(step["event"] for step in restocks if not step.get("skip_unchanged"))
    assert least <= rows.restocks <= most, "promise 3"


def check_privacy(crowd):
    """Nobody who asked for places is shown another person, however often they ask again."""
    for decision in crowd.decisions():
        for request, reply in kept_parts(*decision):
            if "message" in reply or reply["status"] == "passed_on":
                assert not reply.keys() & {"user", "data"}, reply
            elif request.get("op") in ("register", "hold"):
                assert reply.get("user") in (None, request.get("user")), (request, reply)


def check_replies_were_committed(rows, crowd):
    granted = [part for part in parts(crowd) if "registration" in part and "message" not in part]
    assert {(reply["event"], reply["registration"]) for reply in granted} == set(rows.roster), (
        "promise 4")
    cancelled = {reply["registration"] for reply in granted if reply["status"] == "cancelled"}
    stored = {row["registration"]: row for row in rows.roster.values()
              if row["status"] == "cancelled"}
    assert cancelled <= set(stored), "promise 4"
    # An erasure that withdraws cancels registrations without a reply that names them.
    withdrawn_from = {push.request["event"] for push in crowd.pushes
                      if push.request["op"] == "erase" and push.request.get("withdraw", True)}
    for name in set(stored) - cancelled:
        assert stored[name]["event"] in withdrawn_from and not stored[name]["user"], "promise 4"
    resized = named_with(crowd, "quantity", "add", "seats", "keep", "codes")
    for reply in granted:
        if reply["status"] == "confirmed" and reply["registration"] not in cancelled:
            row = rows.roster[reply["event"], reply["registration"]]
            assert row["status"] == "confirmed", "promise 4"
            assert row["quantity"] == reply["quantity"] or row["registration"] in resized, (
                "promise 4")


def essence(reply, *also_ignored):
    return {name: [essence(step) for step in value] if name == "steps" else value
            for name, value in without(reply, INCIDENTAL + also_ignored).items()}


def check_order(site, crowd):
    """Everything is as in a model that takes the pushes one at a time.

    A crash may put off a reply, which is then a replay, until after requests that came later. A dry
    run is then decided afresh, so it is only known to have left no trace.
    """
    model = Model(PRESENT)
    pushes = [push for push in crowd.pushes if not is_flash(push.request.get("event", ""))]
    for push in pushes:
        [reply] = push.replies
        assert ("dry_run" in push.request and "message" not in reply) == (
            reply["status"] == "possible"), push
    pushes = [push for push in pushes if "dry_run" not in push.request]
    for push, wanted in [(push, model.decide(push.request)) for push in pushes]:
        [reply] = push.replies
        if reply["status"] == "unknown_event":
            assert (reply["event"], reply["id"]) in model.old_ids, f"promise 2: {push}"
        elif not reply.get("replayed"):
            assert essence(reply) == essence(wanted), f"promise 2: {push}"
        elif "message" in reply:
            assert essence(reply, "replayed") == essence(wanted, "replayed"), f"promise 2: {push}"
        else:
            assert "message" not in wanted, f"promise 2: {push}"

    compare_views(site, model, INCIDENTAL)
    compare_notices(crowd.producer, model, INCIDENTAL)
    if site.settings.get("feed_enabled"):
        compare_feed(crowd.producer, model, INCIDENTAL)


def check_flash_sales(site, crowd):
    """Also waits for the last notice of every event to be delivered."""
    # Unlike the views, the table shows a hold until the daemon has ended it and made its notice.
    wait_until(lambda: not site.value("""
        SELECT EXISTS (SELECT 1 FROM headcount_events WHERE name LIKE 'flash%' AND held > 0)
            OR EXISTS (SELECT 1 FROM headcount_events WHERE due_ms <= UNIX_TIMESTAMP() * 1000)
        """), "expiries and promotions")
    wait_for_delivery(site)
    sales, notices = {}, distinct_notices(crowd.producer)
    for request, reply in crowd.decisions():
        if is_flash(request.get("event", "")) and request["op"] != "set_event":
            sales.setdefault(request["event"], {}).setdefault(request["id"], reply["status"])
    for event, first_status in sales.items():
        ids, roster = list(first_status), site.roster(event)
        holders, heirs = ids[:FLASH_PLACES], ids[FLASH_PLACES:-1]
        assert [roster[id]["status"] for id in ids] == (
            ["expired"] * FLASH_PLACES + ["confirmed"] * FLASH_PLACES + ["waiting"]), "promise 2"
        expired, promoted = ([notice["registration"] for notice in notices[event]
                              if notice["type"] == kind] for kind in ("expired", "promoted"))
        assert expired == holders
        assert promoted == [id for id in heirs if id in promoted or first_status[id] == "waiting"]
