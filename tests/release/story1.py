"""What is done to version 1.0.0, before the snapshot and after it."""

from typing import Any

from harness import Json, timestamp, wait_until
from player import START_MS, Player

SNAPSHOT_SECONDS = 200
DAY_SECONDS = 86_400
VIEWS = ["headcount_availability", "headcount_roster", "headcount_code_list", "headcount_supply"]


def at(seconds: int) -> str:
    return timestamp(START_MS + seconds * 1000)


def step(op: str, event: str, **fields: Any) -> Json:
    return {"op": op, "event": event} | fields


def ask(id: str, op: str, event: str, **fields: Any) -> Json:
    return {"ask": {"id": id} | step(op, event, **fields)}


def cart(id: str, *steps: Json) -> Json:
    return {"ask": {"id": id, "op": "all", "steps": list(steps)}}


def run(*commands: str) -> list[Json]:
    return [{"run": command} for command in commands]


ALL_VIEWS = [{"view": name} for name in VIEWS]

# Every state of a registration, waiters in several lanes, and refusals that show a user and data.
CONFERENCE = [
    ask("conf", "set_event", "conf", capacity=8, options={"player": 3, "crew": 4, "vip": 1},
        waitlist=True, max_per_user=3, offer_seconds=1000, closes_at=at(30 * DAY_SECONDS)),
    ask("ann", "register", "conf", user="Ann", options="player", quantity=2,
        data={"diet": "vegan", "tags": [1, 2.5, None], "note": "it's \"so\";\n\\ 🎟"}),
    ask("bob", "hold", "conf", user="bob", options="player", seconds=50),
    ask("cy", "hold", "conf", user="Cy", options="crew", data="paid by card"),
    ask("cy:pay", "confirm", "conf", registration="cy"),
    ask("dee", "hold", "conf", user="Straße", options=["vip", "crew"], data={"seat": "aisle"}),
    ask("dee:more", "extend", "conf", registration="dee", seconds=900),
    ask("eve", "register", "conf", user="Eve@example.org", quantity=3, data={"phone": "555-0100"}),
    ask("eve:less", "cancel", "conf", registration="eve", keep=2),
    ask("fay", "register", "conf", user="fay", data=[7]),
    ask("fay:quit", "cancel", "conf", registration="fay"),
    ask("gus", "hold", "conf", user="gus", options="player"),
    ask("hal", "register", "conf", user="hal", options="player", quantity=2),
    ask("ida", "register", "conf", user="ida", options="vip"),
    ask("jo", "hold", "conf", user="jo", options="player", quantity=2),
    ask("kim", "register", "conf", user="kim", quantity=3),
    ask("lou", "register", "conf", user="lou"),
    ask("eve:release", "release", "conf", registration="eve"),
    ask("fay:pay", "confirm", "conf", registration="fay"),
    ask("dee:many", "confirm", "conf", registration="dee", quantity=2),
    ask("ann:again", "register", "conf", user="ANN", quantity=2),
    ask("max", "register", "conf", user="max", options="vip", wait=False),
    ask("ned", "register", "conf", user="ned", deadline=at(-1)),
    ask("nobody", "cancel", "conf", registration="nobody else"),
    ask("no user", "register", "conf"),
    ask("ann", "register", "conf", user="someone else"),
    ask("nowhere", "register", "nowhere"),
    ask("read conf", "get_event", "conf"),
    ask("read jo", "get_registration", "conf", registration="jo"),
]

STOCK = [
    ask("shirts", "restock", "shirt", quantity=13, producer="mill"),
    ask("damaged", "restock", "shirt", quantity=-2),
    ask("mugs", "set_event", "mug", capacity=5, case_sensitive=True, recount=True, waitlist=True,
        waitlist_order="fill", hold_seconds=150),
    ask("some shirts", "register", "shirt", user="=Olga", quantity=4, min_quantity=2),
    ask("a shirt", "hold", "shirt", seconds=20),
    cart("cart1", step("hold", "shirt", user="Pat", quantity=2, data={"size": "M"}),
         step("hold", "mug", user="Pat", quantity=2, data={"gift": True})),
    cart("cart1:pay", step("confirm", "mug", registration="cart1.2")),
    cart("cart2", step("hold", "mug", user="pat", quantity=3)),
    cart("cart3", step("register", "shirt", user="Quin"), step("register", "mug", user="Quin")),
    cart("cart1:undo", step("release", "shirt", registration="cart1.1"),
         step("release", "mug", registration="cart1.2")),
    cart("swap", step("register", "mug", user="Eve@example.org", min_quantity=1, quantity=1)),
    cart("eve:cart", step("release", "conf", registration="eve"), step("register", "mug")),
    ask("big mug", "register", "mug", user="Rae", quantity=4),
    ask("one mug", "hold", "mug", user="Sam"),
    ask("later", "set_event", "later", capacity="unlimited", opens_at=at(500), closes_at=at(900)),
    ask("too early", "register", "later"),
    ask("over", "set_event", "over", capacity=1, closes_at=at(-5)),
    ask("too slow", "register", "over"),
]

POOLS = [
    ask("keys", "set_event", "keys", codes=True),
    ask("keys:fill", "add_codes", "keys", codes=[f"Key-{n}" for n in range(1, 10)] + ["KEY-1"]),
    ask("two keys", "register", "keys", user="Tom", quantity=2),
    ask("key:use", "redeem", "keys", code="key-1"),
    ask("key:reuse", "redeem", "keys", code="key-1"),
    ask("bad key", "register", "keys", user="Uma"),
    ask("bad key:refund", "cancel", "keys", registration="bad key"),
    ask("void key", "redeem", "keys", code="Key-3"),
    ask("flyer", "redeem", "keys", code="Key-6", user="Vic"),
    ask("held key", "hold", "keys", user="Wes"),
    ask("no key", "redeem", "keys", code="Key-0"),
    cart("cart4", step("redeem", "keys", code="Key-8", user="Xia"), step("register", "shirt")),
    ask("read key", "get_code", "keys", code="KEY-2"),
    *run("import --case-sensitive spring - < note;Code\nx;a1\ny;A1\nz;-007\nz;a1\n"),
    ask("spring", "set_event", "spring", codes_expire_at=at(100)),
    ask("coupon", "register", "spring", user="Yan"),
]

COMMANDS = run(
    "send id=sent op=hold event=shirt user=007 data:=5",
    'send {"id":"sent:no","event":"over"}', 'send - < {"id":"look","op":"get_event","event":"mug"}',
    "send nonsense", "import keys - < Voucher\n", "import shirt - < A-1\n", "export nowhere",
    "export --codes shirt", "export shirt", "export --json keys", "export --codes keys",
    "export --codes --json spring", "check", "check --repair conf", "unknown")

BEFORE: list[Json] = [
    {"start_at": 0}, *CONFERENCE, *STOCK, *POOLS, *COMMANDS,
    {"start_at": 60},
    {"notices": {"conf": 2, "shirt": 1}},
    ask("bob:pay", "confirm", "conf", registration="bob", late=False),
    *run("status", "status --json", "status conf", "status --json --limit 1"), *ALL_VIEWS,
]

# These are claimed when the daemon is killed. The second was committed long before.
IN_FLIGHT: list[Json] = [
    {"id": "flying", "event": "shirt", "user": "Zed", "data": {"rush": True}},
    {"id": "some shirts", "event": "shirt", "user": "=Olga", "quantity": 4, "min_quantity": 2},
    {"id": "flying cart", "op": "all", "steps": [step("hold", "shirt"), step("hold", "keys")]},
]
QUEUED = [{"id": "queued", "op": "cancel", "event": "shirt", "registration": "flying",
           "reply_to": "shop:reply:desk"}]

AFTER: list[Json] = [
    {"stop_at": SNAPSHOT_SECONDS}, *ALL_VIEWS, *run("check", "export shirt", "export --codes keys"),
    {"start_at": SNAPSHOT_SECONDS},
    *({"reply": id} for id in ["unread", "flying", "some shirts", "flying cart", "desk"]),
    {"notices": {"conf": 2, "mug": 2, "shirt": 1}}, {"rejected": 1},
    *(old for old in BEFORE if "ask" in old),
    *run("send id=sent op=hold event=shirt user=007 data:=5",
         "import spring - < A1\nb2\n"),
    ask("ann:quit", "cancel", "conf", registration="ann"),
    ask("eve:third", "register", "conf", user="EVE@example.org", quantity=2),
    ask("dee:third", "register", "conf", user="STRASSE", quantity=3),
    ask("held key:pay", "confirm", "keys", registration="held key"),
    ask("next keys", "register", "keys", quantity=2),
    ask("two keys:less", "cancel", "keys", registration="two keys", keep=1),
    ask("old coupon", "redeem", "spring", code="a1"),
    ask("a shirt:late", "confirm", "shirt", registration="a shirt"),
    ask("more mugs", "restock", "mug", quantity=2),
    {"start_at": 2000},
    *(ask(f"count {event}", "get_event", event) for event in ["conf", "shirt", "mug", "keys"]),
    {"notices": {"conf": 6, "mug": 3, "shirt": 4}}, *ALL_VIEWS, *run("check"),
]


def crash(player: Player) -> None:
    """Leaves notices undelivered, a reply unread, and requests both in flight and queued."""
    site, producer = player.site, player.producer
    client: Any = producer.redis
    notices = producer.key("notices")
    client.rename(notices, "aside")
    client.set(notices, "not a stream")
    player.start_at(SNAPSHOT_SECONDS)
    producer.push("not JSON", {"id": "unread", "event": "shirt", "user": "Abe"})
    producer.wait_drained()
    wait_until(lambda: len(site.query("SELECT 1 FROM headcount_outbox")) == 2, "two notices")
    with site.locked("shirt"):
        producer.push(*IN_FLIGHT)
        wait_until(lambda: len(client.hkeys(producer.key("inflight"))) == len(IN_FLIGHT))
        site.daemons[-1].kill()
    producer.push(*QUEUED)
    client.rename("aside", notices)
