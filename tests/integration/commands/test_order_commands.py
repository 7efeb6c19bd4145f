"""How send, load, export, status and check know orders."""

import json

from harness import unique, wait_until


def send(site, *words, status=0):
    done = site.run("send", *words)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def places(reply):
    return {name: [(part["event"], part["quantity"]) for part in line["parts"]]
            for name, line in reply["lines"].items()}


def stock(site):
    for event, capacity in ("mug", 9), ("pen@north", 2), ("pen@south", 9):
        site.producer.ask(op="set_event", event=event, capacity=capacity)
    lines = {"mug": {"event": "mug", "quantity": 2},
             "=pens": {"events": ["pen@north", "pen@south"], "quantity": 5}}
    for order in "held", "paid":
        site.producer.ask(id=order, op="set_order", order=order, lines=lines)
        lines.pop("=pens", None)
    site.producer.ask(op="confirm_order", order="paid", version=1)
    site.producer.ask(op="redeem_order", order="paid", lines={"mug": 1})


def test_lines_are_typed_as_words(shared_site, producer):
    mug = producer.new_event(event=unique("mug") + ".v2", capacity=9, options={"a": 9, "b": 9})
    north, south = producer.new_event(capacity=1), producer.new_event(capacity=9)
    order = f"order={unique()}"
    reply = send(shared_site, "op=set_order", order, f"lines.{mug}=2", f"lines.{mug}.options=a",
                 f"lines.{mug}.options=b", f'lines.{mug}.data={{"n":1}}', "lines.pens.quantity=3",
                 f"lines.pens.events={north}", f"lines.pens.events={south}",
                 f"lines.cap.event={south}")
    assert places(reply) == {mug: [(mug, 2)], "pens": [(north, 1), (south, 2)], "cap": [(south, 1)]}
    [part] = reply["lines"][mug]["parts"]
    assert (part["options"], part["data"]) == (["a", "b"], {"n": 1})
    assert "cap" not in send(shared_site, "op=set_order", order, "lines.cap=0")["lines"]
    send(shared_site, "op=confirm_order", order, "version=2")
    assert send(shared_site, "op=cancel_order", order, "lines.pens=1")["lines"]["pens"][
        "quantity"] == 2
    assert send(shared_site, "op=redeem_order", order, 'lines={"pens":1}')["lines"]["pens"][
        "redeemed"] == 1
    refused = send(shared_site, "op=set_order", order, "lines.pens.colour=red", status=1)
    assert (refused["status"], refused["line"]) == ("invalid", "pens.colour")


def test_a_file_of_orders_with_other_lines_is_another_load(shared_site, producer):
    mug, order = producer.new_event(capacity=9), unique()
    for quantity in 1, 3:
        line = {"event": mug, "quantity": quantity}
        row = {"op": "set_order", "order": order, "lines": {"a": line}}
        assert shared_site.run("load", "-", input=json.dumps(row)).stdout == "1 row: 1 held\n"
    assert producer.ask(op="get_event", event=mug)["held"] == 3


def test_export_and_status_show_orders(site):
    site.start()
    stock(site)
    assert site.run("export", "--orders").stdout.splitlines() == [
        "order,line,event,registration,status,quantity,redeemed",
        "held,'=pens,pen@north,held.1.1,held,2,0", "held,'=pens,pen@south,held.1.2,held,3,0",
        "held,mug,mug,held.2.1,held,2,0", "paid,mug,mug,paid.1.1,confirmed,2,1"]
    rows = site.run("export", "--orders", "--json", "mug").stdout.splitlines()
    assert [json.loads(row)["order"] for row in rows] == ["held", "paid"]
    assert "2 orders, 1 of them held\n" in site.run("status").stdout
    overview = json.loads(site.run("status", "--json").stdout)
    assert (overview["orders"], overview["held_orders"]) == (2, 1)
    assert site.run("status", "--order", "paid").stdout.endswith(
        "Order paid is confirmed, at version 1\n  mug  2 confirmed in mug, 1 redeemed\n")
    missing = site.run("status", "--order", "none")
    assert missing.returncode == 2 and 'there is no order "none"' in missing.stderr

    def shown(order):
        told = site.producer.ask(op="get_order", order=order)
        seen = json.loads(site.run("status", "--json", "--order", order).stdout)
        assert all(seen[field] == told.get(field) for field in ("status", "version", "expires_at"))
        return seen["status"], len(seen["parts"])

    assert shown("held") == ("held", 3)
    site.producer.ask(op="set_order", order="held",
                      lines={name: {"quantity": 0} for name in ("mug", "=pens")})
    assert shown("held") == ("held", 0)
    site.producer.ask(op="release_order", order="held")
    assert shown("held") == ("cancelled", 0)
    site.producer.ask(op="cancel", event="mug", registration="paid.1.1", returned=True)
    assert shown("paid") == ("cancelled", 1)
    site.check()


def test_check_accepts_all_that_may_happen_to_parts(clock):
    site, ask = clock.site, clock.site.producer.ask
    stock(site)
    ask(op="change", event="mug", registration="paid.1.1", user="ann")
    ask(op="change", event="mug", registration="paid.1.1", user="bob", quantity=3)
    ask(op="cancel", event="pen@south", registration="held.1.2", quantity=1)
    site.check()
    clock.advance(86400)
    assert " is expired, " in site.run("status", "--order", "held").stdout
    site.check()
    assert ask(op="delete_event", event="pen@north", force=True)["status"] == "ok"
    site.check()
    wait_until(lambda: not site.query("SELECT 1 FROM headcount_registrations"
                                      " WHERE name = 'held.1.1'"))
    site.check()
    lines = {"=pens": {"event": "pen@south"}}
    assert ask(op="set_order", order="held", lines=lines)["status"] == "held"
    site.check()
    assert ask(op="confirm_order", order="held", version=2)["status"] == "confirmed"
    assert site.run("check").stdout == "Checked 2 events and 2 orders: no differences.\n"


DAMAGES = [
    ("orders SET state = 2 WHERE name = 'paid'", "paid.1.1 in mug is confirmed, but the order is"),
    ("orders SET state = 1 WHERE name = 'held'", "held.2.1 in mug is held, but the order is not"),
    ("orders SET state = 4 WHERE name = 'paid'", "paid.1.1 in mug is confirmed, but the order is"),
    ("orders SET parts = '' WHERE name = 'paid'", "paid.1.1 in mug is not in its line"),
    ("orders SET expires_ms = expires_ms + 1", "held.2.1 in mug ends at another time"),
    ("orders SET parts = REPLACE(parts, '\t2\t', '\t1\t')", "held.2.1 in mug has more places than"),
    ("orders SET parts = REPLACE(parts, 'mug\tmug', 'cup\tmug')", "in mug is not in its line"),
]


def test_check_finds_a_part_that_contradicts_its_order(site):
    site.start()
    stock(site)
    sound = site.query("SELECT state, parts, expires_ms, name FROM headcount_orders")
    for damage, difference in DAMAGES:
        site.query(f"UPDATE headcount_{damage}")
        for arguments in [], ["mug"], ["--repair"]:
            done = site.run("check", *arguments)
            assert done.returncode == 1 and difference in done.stdout, damage
        for row in sound:
            site.query("UPDATE headcount_orders SET state = %s, parts = %s, expires_ms = %s"
                       " WHERE name = %s", *row.values())
    site.check()


def test_check_mends_an_orders_tally_and_misses_no_order(site):
    site.start()
    stock(site)
    site.query("UPDATE headcount_orders SET registrations = 0, forget_ms = 9e15"
               " WHERE name = 'held'")
    assert "order held: registrations is 0, but the rows say 3\n" in site.run("check").stdout
    assert site.run("check", "--repair").returncode == 0
    assert site.value("SELECT COUNT(forget_ms) FROM headcount_orders") == 0
    site.check()
    site.query("DELETE FROM headcount_orders WHERE name = 'paid'")
    done = site.run("check", "--repair")
    assert done.returncode == 1 and "order paid: it has registrations, but no row" in done.stdout
