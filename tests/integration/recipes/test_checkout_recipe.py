from queue import Queue
from threading import Thread

from harness.waiting import PATIENCE_S
from racing import race, tally

PAGE = "recipes.md"


def test_each_payment_is_delivered_or_refunded(page, clock):
    page.client.set_event("gig", capacity=4, waitlist=True)
    holds = race(lambda n: page.check_out(f"b{n}", "gig", f"u{n}", 2), range(20))
    assert tally(holds) == {"held": 2, "full": 18}
    first, second = (hold.id for hold in holds if hold.ok)

    clock.advance(900)
    page.check_out("newcomer", "gig", "dee", 2)
    payments = ["p1", "p2"] * 5
    answers = set(zip(payments, race(lambda id: page.on_payment(id, "gig", first), payments)))
    assert sorted(answer for _, answer in answers) == ["deliver", "refund"]
    assert page.on_payment("p3", "gig", second) == "refund"
    assert page.on_abandoned("gig", first).status == "wrong_state"

    refunds = race(lambda n: page.refund(f"r{n}", "gig", first, 1), range(6))
    assert sum(refund.ok for refund in refunds) == 2
    assert {page.on_payment(id, "gig", first) for id in ("p1", "p2")} == {"nothing", "refund"}


def test_two_mailers_share_the_offers(page, clock):
    page.client.set_event("class", capacity=1, waitlist=True, offer_seconds=3600)
    joined = race(lambda n: page.join(f"b{n}", "class", f"u{n}", f"b{n}@example.com"), range(8))
    assert tally(joined) == {"held": 1, "waiting": 7}
    line = [hold.id for hold in sorted(joined, key=lambda hold: hold.reply.get("position", 0))]
    page.client.set_event("other", capacity=0, waitlist=True)
    page.client.register("other")
    page.client.restock("other", quantity=1)
    mail = Queue()
    for _ in range(2):
        Thread(target=page.mail_offers, args=[lambda _, *to: mail.put(to)], daemon=True).start()

    page.on_abandoned("class", line[0])
    assert mail.get(timeout=PATIENCE_S) == (f"{line[1]}@example.com", line[1])
    clock.advance(3600)
    assert mail.get(timeout=PATIENCE_S) == (f"{line[2]}@example.com", line[2])
    assert page.on_payment("early", "class", line[3]) == "refund"
    assert page.on_payment("paid", "class", line[2]) == "deliver"
    assert mail.empty()
