"""What is done to version 2.0.0, before the snapshot and after it. It includes the first story."""

import story1
from crash2 import interrupt
from harness import Json
from player import Player
from reused_ids import cart_id_reuses, plain_id_reuses
from story1 import DAY_SECONDS, SNAPSHOT_SECONDS, ask, at, cart, run, step

VIEWS = [*story1.VIEWS, "headcount_event_list", "headcount_option_list", "headcount_line",
         "headcount_check_ins", "headcount_seat_list"]
ALL_VIEWS = [{"view": name} for name in VIEWS]
STREAMS = [{"stream": "notices"}, {"stream": "changes"}]
WITH_FEED = {"configure": {"feed_enabled": "true"}}


def batch(requests: list[Json]) -> Json:
    return {"ask": {"id": "batch", "op": "batch", "requests": requests}}


def crowd(event: str, count: int, **fields: object) -> Json:
    return batch([{"id": f"{event} {n}", "event": event, "user": f"u{n}"} | fields
                  for n in range(count)])


SEATS = [
    ask("hall", "set_event", "hall", seats=True, no_lone_seats=True, waitlist=True),
    ask("row A", "add_seats", "hall", row="A", option="stalls", **{"from": 1, "to": 6}),
    ask("row A right", "add_seats", "hall", row="A", option="stalls", **{"from": 10, "to": 7}),
    ask("box", "add_seats", "hall", row="Box", labels=["left", "mid", "right"], option="box"),
    # More runs than one group holds.
    *(ask(f"row {row}", "add_seats", "hall", row=row, labels=[1, 2, 3]) for row in "BCDEFGH"),
    ask("house", "block_seats", "hall", seats=["A-7", "B-2", "H-1"]),
    ask("unblock", "block_seats", "hall", seats="H-1", blocked=False),
    ask("pair", "register", "hall", user="Ann", quantity=2, options="stalls"),
    ask("picked", "hold", "hall", user="Bo", seats=["A-1", "A-2"], seconds=900),
    ask("brief", "hold", "hall", seats=["C-1", "C-2", "C-3"], seconds=30),
    ask("boxed", "register", "hall", user="Cy", quantity=3, options="box"),
    ask("split", "register", "hall", user="Di", quantity=5, together=False),
    ask("split:less", "cancel", "hall", registration="split", seats="D-2"),
    ask("taken", "register", "hall", seats=["A-3", "A-5"]),
    ask("lone", "register", "hall", seats="G-2"),
    ask("no block", "register", "hall", quantity=4, wait=False),
    ask("block sold", "block_seats", "hall", seats="A-3"),
    ask("next box", "register", "hall", user="Ed", quantity=2, options="box"),
    ask("apart", "hold", "hall", user="Flo", quantity=6, options="stalls", together=False),
    ask("mover", "register", "hall", seats="G-1"),
    ask("mover:move", "change", "hall", registration="mover", seats="H-3"),
]

# Reserved places, wishes, check-ins, transfers, and an erasure that is done.
COURSE = [
    ask("course", "set_event", "course", capacity=12, waitlist=True, changes_until=at(1500),
        promote_until=at(DAY_SECONDS), options={
            "mon": 1, "tue": {"capacity": 4, "max_per_user": 3}, "spare": 1,
            "sponsor": {"reserved": 3, "reserved_until": at(1000)},
            "late": {"opens_at": at(500), "closes_at": at(3000)}}),
    ask("course:trim", "set_event", "course", remove_options="spare"),
    ask("monday", "register", "course", user="Gil", options="mon"),
    ask("tuesday", "register", "course", user="Hana", options="tue", data={"level": 2}),
    ask("tuesday:wish", "change", "course", registration="tuesday", options="mon", wait=True),
    ask("trio", "register", "course", user="Ivo", options="tue", quantity=3),
    ask("trio:in", "redeem", "course", registration="trio", quantity=2),
    ask("fourth", "register", "course", user="IVO", options="tue"),
    ask("backer", "register", "course", user="Jun", options="sponsor"),
    ask("backer:in", "redeem", "course", registration="backer"),
    ask("backer:twice", "redeem", "course", registration="backer"),
    ask("gift", "register", "course", user="Kai", data={"from": "Kai"}),
    ask("gift:pass", "change", "course", registration="gift", user="Lea", only_if={"user": "kai"}),
    ask("gift:steal", "change", "course", registration="gift", user="Mo", only_if={"user": "kai"}),
    ask("gift:grow", "change", "course", registration="gift", quantity=2),
    ask("private", "register", "course", user="Nell", data={"phone": "555-0101"}),
    ask("private:release", "release", "course", registration="private"),
    ask("forget Nell", "erase", "course", user="nell"),
    ask("early", "register", "course", options="late"),
    ask("group", "register", "course", user="Oz", quantity=3),
    ask("guest", "register", "course", user="Pia"),
    ask("guest:admit", "admit", "course", registration="guest"),
    ask("course:in use", "set_event", "course", remove_options="mon"),
    # Enough registrations for a stored total.
    ask("bulk", "set_event", "bulk", capacity=500, max_per_user=103),
    crowd("bulk", 101, user="Agency"),
    ask("bulk:one", "register", "bulk", user="agency"),
    ask("bulk:two", "register", "bulk", user="agency", quantity=2),
]

CODES = [
    ask("gifts", "set_event", "gifts", codes=True),
    ask("gifts:soon", "add_codes", "gifts", codes=["S1", "S2"], expires_at=at(40)),
    ask("gifts:later", "add_codes", "gifts", codes=["L1", "L2", "L3", "L4"], expires_at=at(1000)),
    ask("gifts:ever", "add_codes", "gifts", codes=[f"E{n}" for n in range(1, 10)]),
    ask("gifts:void", "void_codes", "gifts", codes=["E2", "nothing"]),
    ask("soon", "register", "gifts", user="Ray", code="s1"),
    ask("held soon", "hold", "gifts", code="S2", seconds=900),
    ask("held later", "hold", "gifts", code="L4", seconds=1500),
    ask("held ever", "hold", "gifts", code="E5", seconds=900),
    ask("held twice", "hold", "gifts", code="E5"),
    ask("two gifts", "register", "gifts", user="Sue", quantity=2),
    ask("two gifts:swap", "change", "gifts", registration="two gifts", replace_codes="L1"),
    ask("two gifts:back", "cancel", "gifts", registration="two gifts", codes="L2", reuse=True),
]


def lottery(event: str, close_seconds: int, draw: str = "manual") -> list[Json]:
    return [
        ask(event, "set_event", event, capacity=3, entries_until=at(close_seconds), draw=draw),
        crowd(event, 4),
        ask("member", "hold", event, user="Tia", priority=5, quantity=2),
        ask("second entry", "register", event, user="U1"),
        ask("withdrawn", "cancel", event, registration=f"{event} 2"),
    ]


LOTTERIES = [
    *lottery("open", 1000), *lottery("automatic", 20 * DAY_SECONDS, "auto"),
    *lottery("closed", 30), *lottery("drawn", 30), ask("too soon", "draw", "open", seed="x"),
    ask("closing", "set_event", "closing", capacity=2, entries_until=at(150), draw="manual"),
    ask("drawing", "set_event", "drawing", capacity=2, entries_until=at(30), draw="manual"),
    crowd("closing", 25), crowd("drawing", 25),
]

PAYMENT = [step("confirm", "pen", registration="paid.1"),
           step("confirm", "ink", registration="paid.2"),
           step("confirm", "pad", registration="paid.3")]
PAID = cart("paid", step("hold", "pen", user="Uli", quantity=2), step("hold", "ink", data=[1]),
            step("hold", "pad"))

# Only carts register in `pad`.
CARTS = [
    *(ask(f"{item}s", "restock", item, quantity=40) for item in ["pen", "ink", "pad", "old"]),
    ask("elsewhere", "set_event", "elsewhere", capacity="unlimited"),
    PAID, cart("paid:confirm", *PAYMENT),
    cart("bought", step("register", "pen"), step("register", "ink"), step("register", "pen")),
    cart("unpaid", step("hold", "pad", seconds=900), step("hold", "pen", seconds=900)),
    cart("unpaid:extend", step("extend", "pad", registration="unpaid.1", seconds=1200),
         step("extend", "pen", registration="unpaid.2", seconds=1200)),
    cart("lapsed", step("hold", "ink", seconds=20), step("hold", "pad", seconds=20)),
    cart("left", step("hold", "ink"), step("hold", "pad")),
    cart("left:release", step("release", "ink", registration="left.1"),
         step("release", "pad", registration="left.2")),
    cart("left:confirm", step("confirm", "ink", registration="left.1"),
         step("confirm", "pad", registration="left.2")),
    cart("short first", step("hold", "pen", quantity=99), step("hold", "pad")),
    cart("short last", step("hold", "pad"), step("hold", "ink"), step("hold", "pen", quantity=99)),
    cart("shows user", step("hold", "pad"), step("release", "pen", registration="paid.1")),
    {"ask": {"id": "tardy", "op": "all", "deadline": at(-1),
             "steps": [step("hold", "pen"), step("hold", "ink")]}},
    cart("astray", step("hold", "pen"), step("hold", "nowhere")),
    cart("transfer", step("restock", "pen", quantity=-3, only_free=True),
         step("restock", "ink", quantity=3, producer="depot")),
    cart("mixed", step("hold", "hall", seats="H-1"), step("hold", "gifts", code="E7"),
         step("change", "pen", registration="bought.1", quantity=2),
         step("redeem", "ink", registration="bought.2")),
    ask("taken.2", "register", "ink"),
    cart("taken", step("hold", "pen"), step("hold", "ink")),
    ask("stock take", "restock", "ink", on_hand=30),
    # Each names an event that is then deleted.
    cart("half gone", step("register", "pen"), step("register", "old")),
    cart("half gone:no", step("register", "old"), step("register", "ink", quantity=99)),
    ask("old sale", "register", "old", user="Val"),
    ask("old:in use", "delete_event", "old"),
    ask("old:delete", "delete_event", "old", force=True),
    ask("first", "set_event", "reborn", capacity=2),
    cart("first life", step("hold", "reborn"), step("hold", "pad")),
    ask("reborn:delete", "delete_event", "reborn", force=True),
    ask("second", "set_event", "reborn", capacity=3),
    cart("second life", step("hold", "reborn"), step("hold", "pad")),
]

# The crash interrupts the endings of `gala`, `club` and `doomed`.
ENDINGS = [
    ask("fair", "set_event", "fair", capacity=1, waitlist=True), crowd("fair", 2),
    ask("fair:off", "cancel_event", "fair"),
    ask("gala", "set_event", "gala", capacity=20, waitlist=True), crowd("gala", 25),
    ask("club", "set_event", "club", capacity=40), crowd("club", 25, user="Wyn", data="secret"),
    ask("club:pass", "change", "club", registration="club 24", user="Xan"),
    ask("club:release", "release", "club", registration="club 23"),
    ask("bystander", "register", "club", user="Yul", data="kept"),
    ask("doomed", "set_event", "doomed", capacity=5), crowd("doomed", 2),
    cart("doomed cart", step("hold", "doomed"), step("hold", "pen")),
]

LOADS = run("load - op=restock < event,quantity\npen,5\nink,2\n",
            "load - event=elsewhere --data < user,diet\nZia,vegan\nZoe,\n",
            "load - op=add_codes event=gifts < codes\nLoaded-1\n")
READINGS = run("export --seats hall", "export --draw drawn", "export --json course",
               "export --codes gifts", "check")

FIRST_MINUTE = [*story1.CONFERENCE, *story1.STOCK, *story1.POOLS, *SEATS, *COURSE, *CODES,
                *LOTTERIES, *CARTS, *ENDINGS]
SECOND_MINUTE = [
    ask("drawn:draw", "draw", "drawn", seed="dice 4 2"),
    ask("after the close", "register", "closed", user="Abi"),
    ask("closed:admit", "admit", "closed", registration="closed 0"),
    ask("after the draw", "register", "drawn", user="Abi"),
    cart("lapsed:confirm", step("confirm", "ink", registration="lapsed.1", late=False),
         step("confirm", "pad", registration="lapsed.2", late=False)),
]

EVENTS = sorted({old["ask"]["event"] for old in FIRST_MINUTE if "event" in old.get("ask", {})})
# An event's own work comes before its requests, so none is left once these are answered.
SETTLE = batch([{"id": "look", "op": "get_event", "event": event} for event in EVENTS])

BEFORE: list[Json] = [
    WITH_FEED, {"start_at": 0}, *FIRST_MINUTE, *LOADS, *run("erase Zoe"), *story1.COMMANDS,
    {"start_at": 60}, *SECOND_MINUTE, SETTLE, *STREAMS, *READINGS, *ALL_VIEWS,
    *run("status hall", "status --json"),
]

BEGUN: list[Json] = [
    {"id": "gala:off", "op": "cancel_event", "event": "gala"},
    {"id": "forget Wyn", "op": "erase", "event": "club", "user": "WYN", "cancel": True},
]
DRAW: Json = {"id": "drawing:draw", "op": "draw", "event": "drawing", "seed": "coin"}
DECIDED_LAST: list[Json] = [
    {"id": "doomed:delete", "op": "delete_event", "event": "doomed", "force": True},
    {"id": "unread", "event": "shirt", "user": "Abe"},
]
IN_FLIGHT: list[Json] = [
    *story1.IN_FLIGHT, PAID["ask"],
    {"id": "flying batch", "op": "batch", "requests": [
        {"id": "flying pen", "event": "pen"}, {"id": "too late for gala", "event": "gala"}]},
]
UNANSWERED = [*BEGUN, DRAW, *DECIDED_LAST, *IN_FLIGHT]


def crash(player: Player) -> None:
    interrupt(player, BEGUN, DRAW, DECIDED_LAST, IN_FLIGHT, story1.QUEUED)


OLD_ASKS = [old for old in [*FIRST_MINUTE, *SECOND_MINUTE] if "ask" in old] + [
    {"ask": request} for request in UNANSWERED]
OLD_CARTS = [old for old in OLD_ASKS if old["ask"].get("op") == "all"]
OLD_PLAIN = [request for old in OLD_ASKS for request in old["ask"].get("requests", [old["ask"]])
             if "event" in request]

CARRYING_ON = [
    cart("unpaid:confirm", step("confirm", "pad", registration="unpaid.1"),
         step("confirm", "pen", registration="unpaid.2")),
    cart("paid:cancel", *(line | {"op": "cancel"} for line in PAYMENT)),
    cart("lapsed:revive", step("confirm", "ink", registration="lapsed.1"),
         step("confirm", "pad", registration="lapsed.2")),
    ask("forget Uli", "erase", "pen", user="uli"),
    ask("ink:delete", "delete_event", "ink", force=True),
    ask("boxed:quit", "cancel", "hall", registration="boxed"),
    ask("brief:late", "confirm", "hall", registration="brief"),
    ask("best three", "register", "hall", quantity=3),
    ask("house:open", "block_seats", "hall", seats="A-7", blocked=False),
    ask("monday:quit", "cancel", "course", registration="monday"),
    ask("trio:last", "redeem", "course", registration="trio"),
    ask("forget Kai", "erase", "course", user="Kai"),
    ask("bulk:last", "register", "bulk", user="AGENCY"),
    ask("bulk:over", "register", "bulk", user="AGENCY"),
    ask("held soon:pay", "confirm", "gifts", registration="held soon"),
    ask("held ever:pay", "confirm", "gifts", registration="held ever"),
    ask("returned gift", "register", "gifts"),
    ask("soon:use", "redeem", "gifts", code="S1"),
    ask("last entry", "register", "open", user="Bea"),
    ask("closed:draw", "draw", "closed", seed="late dice"),
    ask("closing:draw", "draw", "closing", seed=7),
    ask("member:quit", "cancel", "drawn", registration="member"),
    ask("doomed:again", "set_event", "doomed", capacity=1),
    ask("ann:quit", "cancel", "conf", registration="ann"),
    ask("held key:pay", "confirm", "keys", registration="held key"),
]

# A daemon that has just started has seen no id, and so finds a repeat in another way.
RESTART = {"start_at": SNAPSHOT_SECONDS}

AFTER: list[Json] = [
    WITH_FEED, {"stop_at": SNAPSHOT_SECONDS}, *ALL_VIEWS, *READINGS,
    RESTART, *({"reply": request["id"]} for request in UNANSWERED), {"reply": "desk"},
    {"rejected": 1}, SETTLE, *ALL_VIEWS,
    RESTART, *OLD_ASKS, *LOADS,
    *run("send id=sent op=hold event=shirt user=007 data:=5", "import spring - < A1\nb2\n"),
    RESTART, *({"ask": reuse} for old in OLD_CARTS for reuse in cart_id_reuses(old["ask"])),
    RESTART, *map(batch, plain_id_reuses(OLD_PLAIN)),
    *CARRYING_ON, *OLD_CARTS,
    {"start_at": 2000}, ask("open:draw", "draw", "open", seed="last"), SETTLE, *STREAMS,
    *ALL_VIEWS, *READINGS, *run("export --draw drawing", "export --draw closing"),
    # A cart is remembered for as long as its registrations.
    {"start_at": 8 * DAY_SECONDS},
    next(old for old in OLD_CARTS if old["ask"]["id"] == "unpaid"),
]
