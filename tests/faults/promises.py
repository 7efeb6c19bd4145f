"""The audit: the protocol's five promises, checked from replies, notices and rows."""

import json
from collections import Counter

from harness import wait_until
from integration.model import LIVE, Model

from .workload import FLASH_PLACES, is_flash

TAKING = ("confirmed", "held")
# What differs between the model and the daemon, because their clocks and wording do.
INCIDENTAL = ("expires_at", "at", "notice", "message")


class Rows:
    """What the views hold."""

    def __init__(self, site):
        self.roster = {(row["event"], row["registration"]): row
                       for row in site.query("SELECT * FROM headcount_roster")}
        self.codes = {(row["event"], row["code"]): row
                      for row in site.query("SELECT * FROM headcount_code_list")}
        self.capacity = {row["event"]: row["capacity"]
                         for row in site.query("SELECT * FROM headcount_availability")}
        self.supply = Counter((row["event"], row["quantity"])
                              for row in site.query("SELECT * FROM headcount_supply"))


def audit(site, crowd):
    """All five promises. Redis must have kept everything, so that no producer had to retry."""
    crowd.settle()
    for push in crowd.pushes:
        assert len(push.replies) == 1, f"promise 5: {push}"
    check_flash_sales(site, crowd)
    check_order(Rows(site), crowd)
    audit_in_any_order(site, crowd)


def audit_in_any_order(site, crowd):
    """All but promise 2, for runs in which requests were lost and pushed again."""
    assert crowd.unanswered() == [], "promise 5"
    assert crowd.producer.rejected() == []
    rows = Rows(site)
    check_limits(rows, crowd)
    check_once(rows, crowd)
    check_replies_were_committed(rows, crowd)
    site.check()


def requests_of(crowd, op):
    return {push.request["id"]: push.request for push in crowd.pushes
            if push.request["op"] == op}.values()


def parts(crowd):
    """The replies, with those of an `all` taken apart."""
    return [part for _, reply in crowd.decisions() for part in reply.get("steps", [reply])]


def check_limits(rows, crowd):
    for settings in requests_of(crowd, "set_event"):
        event, taken, per_user = settings["event"], Counter(), Counter()
        for row in (row for row in rows.roster.values() if row["event"] == event):
            for scope in (event, *json.loads(row["options"])):
                taken[scope] += row["quantity"] * (row["status"] in TAKING)
            per_user[row["user"]] += row["quantity"] * (row["status"] in LIVE)
        limits = {event: settings.get("capacity") or rows.capacity[event]}
        for scope, limit in (limits | settings.get("options", {})).items():
            assert taken[scope] <= limit, f"promise 1: {scope} of {event}"
        if "max_per_user" in settings:
            assert max(per_user.values(), default=0) <= settings["max_per_user"], "promise 1"

    owners = {}
    for reply in parts(crowd):
        for code in reply.get("codes", []) if "registration" in reply else []:
            owner = owners.setdefault((reply["event"], code), reply["registration"])
            assert owner == reply["registration"], f"promise 1: {code} was handed out twice"
    assert {key: rows.codes[key]["registration"] for key in owners} == owners, "promise 4"


def check_once(rows, crowd):
    first_hand = Counter(reply["id"] for _, reply in crowd.decisions() if not reply.get("replayed"))
    assert [id for id, count in first_hand.items() if count > 1] == [], "promise 3"
    refusals = {}
    for _, reply in crowd.decisions():
        refusal = "message" in reply and reply["status"]
        assert refusal not in ("error", "invalid", "unknown_event", "id_conflict"), reply
        assert refusals.setdefault(reply["id"], refusal) == refusal, f"promise 3: {reply}"
    assert rows.supply == Counter((request["event"], request["quantity"])
                                  for request in requests_of(crowd, "restock")), "promise 3"


def check_replies_were_committed(rows, crowd):
    granted = [part for part in parts(crowd) if "registration" in part and "message" not in part]
    assert {(reply["event"], reply["registration"]) for reply in granted} == set(rows.roster), (
        "promise 4")
    cancelled = {reply["registration"] for reply in granted if reply["status"] == "cancelled"}
    assert cancelled == {row["registration"] for row in rows.roster.values()
                         if row["status"] == "cancelled"}, "promise 4"
    for reply in granted:
        if reply["status"] == "confirmed" and reply["registration"] not in cancelled:
            row = rows.roster[reply["event"], reply["registration"]]
            assert (row["status"], row["quantity"]) == ("confirmed", reply["quantity"]), "promise 4"


def essence(reply):
    return {name: [essence(step) for step in value] if name == "steps" else value
            for name, value in reply.items() if name not in INCIDENTAL}


def notices_by_event(crowd):
    """Without repeats, which must be exact."""
    distinct, by_event = {}, {}
    for notice in crowd.producer.notices():
        assert distinct.setdefault(notice["notice"], notice) == notice
    for notice in distinct.values():
        by_event.setdefault(notice["event"], []).append(notice)
    return by_event


def check_order(rows, crowd):
    """Replies, rows and notices are those of a model that takes the pushes one at a time."""
    model = Model(now=0)
    for push in crowd.pushes:
        if is_flash(push.request.get("event", "")):
            continue
        wanted, [reply] = model.decide(push.request), push.replies
        if reply.get("replayed") and "message" not in reply:
            # It tells how things stood when it was replayed, which a crash may have put off.
            assert "message" not in wanted, f"promise 2: {push}"
        else:
            replayed = {"replayed": True} if reply.get("replayed") else {}
            assert essence(reply) == essence(wanted | replayed), f"promise 2: {push}"

    assert {key: (row["status"], row["quantity"]) for key, row in rows.roster.items()
            if not is_flash(row["event"])} == {
        (event.name, r.name): (r.state, r.quantity)
        for event in model.events.values() for r in event.registrations.values()}, "promise 2"
    notices = notices_by_event(crowd)
    for event in model.events.values():
        assert ([essence(notice) for notice in notices.get(event.name, [])]
                == [essence(notice) for notice in event.notices])


def check_flash_sales(site, crowd):
    """Also waits for the last notice of every event to be delivered."""
    # Unlike the views, the table shows a hold until the daemon has ended it and made its notice.
    wait_until(lambda: not site.value("""
        SELECT EXISTS (SELECT 1 FROM headcount_events WHERE name LIKE 'flash%' AND held > 0)
            OR EXISTS (SELECT 1 FROM headcount_events WHERE due_ms <= UNIX_TIMESTAMP() * 1000)
            OR EXISTS (SELECT 1 FROM headcount_outbox)"""), "expiries, promotions and notices")
    sales, notices = {}, notices_by_event(crowd)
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
