"""What is done to version 3.0.0, before the snapshot and after it. It includes the second story."""

import json
import tempfile
from pathlib import Path

import story1
import story2
from clients.installed import Driver, install_node, install_php, install_python
from crash2 import interrupt
from harness import Json
from player import Player, fixture_folder
from reused_ids import cart_id_reuses, plain_id_reuses
from story1 import DAY_SECONDS, SNAPSHOT_SECONDS, ask, at, cart, run, step
from story2 import READINGS, RESTART, STREAMS, WITH_FEED, batch, crowd

VIEWS = [*story2.VIEWS, "headcount_counts"]
ALL_VIEWS = [{"view": name} for name in VIEWS]


def choice(*steps: Json, **fields: object) -> Json:
    return {"op": "any", "steps": list(steps)} | fields


def split(op: str, quantity: int, **fields: object) -> Json:
    return choice(*(step(op, f"tea@{place}", **fields) for place in ["north", "south", "west"]),
                  quantity=quantity)


LAST_MONTH = [
    ask("lamps", "restock", "lamp", quantity=10, producer="works"),
    ask("more lamps", "restock", "lamp", quantity=20, producer="works"),
    ask("shades", "restock", "shade", quantity=10),
    ask("old lamp", "register", "lamp", user="Ada", quantity=3, data="engraved"),
    ask("old lamp:ship", "redeem", "lamp", registration="old lamp", quantity=2),
    ask("old lamp:pass", "change", "lamp", registration="old lamp", user="Ben"),
    ask("old hold", "hold", "lamp", user="Cal"),
    cart("old pair", step("register", "lamp"), step("register", "shade")),
    ask("attic", "set_event", "attic", capacity=100, options={"dusty": 90}),
    crowd("attic", 80, options="dusty"),
]

ARCHIVED = [
    ask("lamp:tidy", "archive", "lamp", before=at(-10 * DAY_SECONDS), sales=True),
    ask("shade:tidy", "archive", "shade", before=at(-10 * DAY_SECONDS)),
    ask("new lamp", "register", "lamp", user="Ada"),
    ask("old lamp:return", "cancel", "lamp", registration="old lamp"),
]

SHOP = [
    *(ask(f"tea {place}", "restock", f"tea@{place}", quantity=count)
      for place, count in [("north", 3), ("south", 2), ("west", 30)]),
    cart("basket", step("hold", "lamp", user="Dot"), split("hold", 7, user="Dot")),
    cart("basket:confirm", step("confirm", "lamp", registration="basket.1"),
         *(step("confirm", f"tea@{place}", registration=f"basket.2.{number}")
           for number, place in enumerate(["north", "south", "west"], 1))),
    ask("basket:ship", "redeem", "tea@north", registration="basket.2.1"),
    ask("basket:ship some", "redeem", "tea@south", registration="basket.2.2", quantity=1),
    ask("basket:unship", "unredeem", "tea@north", registration="basket.2.1", quantity=1),
    ask("basket:refund", "cancel", "tea@west", registration="basket.2.3", quantity=1),
    {"ask": {"id": "ranked"} | choice(step("hold", "tea@north"), step("hold", "tea@west"))},
    {"ask": {"id": "too much tea"} | split("register", 99)},
    cart("guarded", step("get_registration", "lamp", registration="basket.1",
                         only_if={"state": "confirmed", "quantity": 1}),
         step("change", "lamp", registration="basket.1", add=1)),
    ask("shelf", "restock", "tea@north", on_shelf=4),
    ask("same shelf", "restock", "tea@north", on_shelf=4, skip_unchanged=True),
    ask("stale count", "restock", "tea@south", on_shelf=9, only_if={"last_change": 1}),
    ask("broken", "restock", "tea@west", quantity=-2),
    ask("good again", "unredeem", "keys", code="Key-8"),
    ask("longer row", "add_seats", "hall", after="B-3", labels=[4, 5]),
    ask("camera", "remove_seats", "hall", seats="B-4"),
]

# Tickets that have had several users, and refusals and notices that show them.
TRANSFERS = [
    ask("ferry", "set_event", "ferry", capacity=20),
    ask("crossing", "register", "ferry", user="Eda", data={"passport": "E-1"}),
    ask("crossing:to Fay", "change", "ferry", registration="crossing", user="Fay"),
    ask("crossing:release", "release", "ferry", registration="crossing"),
    ask("crossing:to Gus", "change", "ferry", registration="crossing", user="Gus"),
    ask("crossing:extend", "extend", "ferry", registration="crossing"),
    ask("cabin", "register", "ferry", user="Hal", data={"passport": "H-2"}),
    ask("cabin:to Ida", "change", "ferry", registration="cabin", user="Ida",
        data={"passport": "I-3"}),
    cart("cabin:both", step("hold", "lamp"), step("release", "ferry", registration="cabin")),
    ask("nameless", "register", "ferry", data={"passport": "J-4"}),
    ask("nameless:release", "release", "ferry", registration="nameless"),
    ask("nameless:to Jo", "change", "ferry", registration="nameless", user="Jo"),
    ask("deck", "hold", "ferry", user="Kim", data={"passport": "K-5"}, seconds=150),
    ask("deck:to Lou", "change", "ferry", registration="deck", user="Lou"),
    ask("bench", "hold", "ferry", user="Max", data={"passport": "M-6"}, seconds=30),
    ask("bench:to Ned", "change", "ferry", registration="bench", user="Ned"),
    ask("stool", "hold", "ferry", user="Oli"),
    ask("forget Oli", "erase", "ferry", user="Oli", withdraw=True),
]

LOADS = [*story2.LOADS, *run(
    "load - op=restock --map SKU=event --map Count=on_shelf < SKU;Count\nlamp;25\nvase;4\n",
    "load - op=add_seats event=hall < row,label\nZ,1\nZ,2\nZ,5\n")]

FIRST_MINUTE = [*story2.FIRST_MINUTE, *ARCHIVED, *SHOP, *TRANSFERS]
EVENTS = sorted({old["ask"]["event"] for old in [*LAST_MONTH, *FIRST_MINUTE]
                 if "event" in old.get("ask", {})})
SETTLE = batch([{"id": "look", "op": "get_event", "event": event} for event in EVENTS])

BEFORE: list[Json] = [
    WITH_FEED, {"start_at": -30 * DAY_SECONDS}, *LAST_MONTH,
    {"start_at": 0}, *FIRST_MINUTE, *LOADS, *run("erase Zoe"), *story1.COMMANDS,
    {"start_at": 60}, *story2.SECOND_MINUTE, SETTLE, *STREAMS, *READINGS, *ALL_VIEWS,
]

BEGUN: list[Json] = [*story2.BEGUN, {"id": "attic:tidy", "op": "archive", "event": "attic",
                                     "before": at(-10 * DAY_SECONDS), "sales": True}]
IN_FLIGHT: list[Json] = [*story2.IN_FLIGHT, {"id": "flying tea"} | split("hold", 2)]
UNANSWERED = [*BEGUN, story2.DRAW, *story2.DECIDED_LAST, *IN_FLIGHT]


def store_carts(client: Driver, kind: str) -> Json:
    """A cart in each state that an application may have stored. They have events of their own."""
    for event, count in ("jam", 50), ("nut@a", 2), ("nut@b", 50):
        client.restock(event=f"{kind} {event}", quantity=count, id="stock")
    client.set_event(event=f"{kind} coupons", codes=True, id="pool")
    client.add_codes(event=f"{kind} coupons", codes=["SAVE"], id="codes")
    jam = {"event": f"{kind} jam", "quantity": 2, "user": "Pam"}
    nuts = ["add_split", {"events": [f"{kind} nut@a", f"{kind} nut@b"], "quantity": 5}]
    coupon = ["add_coupon", {"event": f"{kind} coupons", "code": "SAVE"}]

    def call(action: str, saved: Json, **changes: object) -> Json:
        return dict(client.call("cart", action=action, saved=saved, **changes)["saved"])

    def held(name: str, *edits: object) -> Json:
        return call("hold", {"id": f"{kind} {name}"}, add=[jam], edits=edits)

    more_jam = ["set_quantity", {"index": 0, "quantity": 3}]
    return {
        "held": held("held", nuts, coupon),
        "edited": call("hold", held("edited"), edits=[more_jam, nuts]),
        "refused_edit": call("hold", held("refused"),
                             edits=[["set_quantity", {"index": 0, "quantity": 999}]]),
        "confirmed": call("confirm", held("confirmed", nuts)),
        "released": call("release", held("released")),
    }


def crash(player: Player) -> None:
    site, carts = player.site, {}
    with tempfile.TemporaryDirectory() as name:
        install_python(Path(name))
        install_node(Path(name))
        install_php(Path(name))
        for kind in "plain", "node", "phpredis":
            url = f"redis://127.0.0.1:{site.redis.port}"
            with Driver(Path(name), kind, url, site.prefix) as client:
                carts[kind] = store_carts(client, kind)
    (fixture_folder(3) / "carts.json").write_text(json.dumps(carts, indent=1) + "\n")
    interrupt(player, BEGUN, story2.DRAW, story2.DECIDED_LAST, IN_FLIGHT, story1.QUEUED)


OLD_ASKS = [old for old in [*FIRST_MINUTE, *story2.SECOND_MINUTE] if "ask" in old] + [
    {"ask": request} for request in UNANSWERED]
OLD_CARTS = [old for old in OLD_ASKS if "steps" in old["ask"]]
FLAT_CARTS = [old["ask"] for old in OLD_CARTS if old["ask"]["op"] == "all"
              and all("event" in line for line in old["ask"]["steps"])]
OLD_PLAIN = [request for old in OLD_ASKS for request in old["ask"].get("requests", [old["ask"]])
             if "event" in request]

CARRYING_ON = [
    *story2.CARRYING_ON,
    ask("basket:ship the rest", "redeem", "tea@south", registration="basket.2.2"),
    ask("next shelf", "restock", "tea@south", on_shelf=1),
    ask("lamp shelf", "restock", "lamp", on_shelf=20),
    ask("camera gone", "add_seats", "hall", after="B-5", labels=[6]),
    *(ask(f"forget {user}", "erase", "ferry", user=user, cancel=True)
      for user in ["Fay", "Hal", "Jo"]),
    *run("erase Max"),
    *(ask(f"look at {name}", "get_registration", "ferry", registration=name)
      for name in ["crossing", "cabin", "nameless", "deck", "bench"]),
]

AFTER: list[Json] = [
    WITH_FEED, {"stop_at": SNAPSHOT_SECONDS}, *ALL_VIEWS, *READINGS,
    RESTART, *({"reply": request["id"]} for request in UNANSWERED), {"reply": "desk"},
    {"rejected": 1}, SETTLE, *ALL_VIEWS,
    RESTART, *OLD_ASKS, *LOADS,
    RESTART, *({"ask": reuse} for old in FLAT_CARTS for reuse in cart_id_reuses(old)),
    RESTART, *map(batch, plain_id_reuses(OLD_PLAIN)),
    *CARRYING_ON, *OLD_CARTS,
    {"start_at": 2000}, SETTLE, *STREAMS, *ALL_VIEWS, *READINGS,
    # A cart is remembered until the last of its registrations is archived.
    {"start_at": 8 * DAY_SECONDS},
    *(old for old in LAST_MONTH + SHOP if old["ask"]["id"] in ("old pair", "basket")),
]
