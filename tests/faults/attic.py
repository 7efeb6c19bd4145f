"""An event with old sales, which are archived a few at a time while faults strike."""

from harness import unique

from .crowd import Crowd
from .workload import PAST

SALES = 1_000
SALES_AT_A_TIME = 10


class Attic:
    def __init__(self, site):
        self.site, self.crowd = site, Crowd(site.producer)
        self.event = {"event": site.producer.new_event(capacity=SALES)}
        carts = [{"id": unique("cart"), "op": "all", "steps": [self.event] * 2}
                 for _ in range(SALES // 2)]
        site.producer.ask(op="batch", requests=carts)
        site.query("UPDATE headcount_events e JOIN headcount_registrations r ON r.event_id = e.id"
                   " SET r.created_ms = (%s + r.seq - 1) * 1000 WHERE e.name = %s",
                   PAST, self.event["event"])

    def push_some(self):
        before = PAST + SALES_AT_A_TIME * (len(self.crowd.pushes) + 1)
        self.crowd.push([self.event | {"id": unique("archive"), "op": "archive", "before": before,
                                       "sales": True}])

    def audit_and_delete(self):
        self.crowd.settle()
        left = SALES
        for push in self.crowd.pushes:
            [reply] = push.replies
            assert reply["archived"] == min(left, SALES_AT_A_TIME), push
            left -= reply["archived"]
        assert len(self.site.roster(self.event["event"])) == left
        assert self.site.value("SELECT COUNT(*) FROM headcount_carts WHERE LEFT(id, 5) = 'cart_'"
                               ) == left // 2
        assert self.site.producer.ask(self.event, op="get_event")["confirmed"] == SALES
        self.site.check()
        assert self.site.producer.ask(self.event, op="delete_event", force=True)["status"] == "ok"
