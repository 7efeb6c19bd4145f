"""A pool of keys, and a backup from before its first sale, which would sell each key again."""

from harness import unique

from .backup import Backup
from .crowd import Crowd

KEYS = [f"key-{number}" for number in range(200)]


class KeyShop:
    def __init__(self, site):
        self.site, self.crowd = site, Crowd(site.producer)
        self.event = {"event": site.producer.new_event(codes=True)}
        site.producer.ask(self.event, op="add_codes", codes=KEYS)
        self.backup = Backup(site)
        self.sell()
        self.crowd.settle()

    def sell(self):
        self.crowd.push([self.event | {"id": unique("sale")}])

    def keys_sold(self):
        self.crowd.collect()
        return [key for _, reply in self.crowd.decisions() for key in reply["codes"]]

    def audit_and_delete(self):
        self.crowd.settle()
        assert self.keys_sold() == KEYS[:len(self.crowd.pushes)]
        assert self.site.producer.ask(self.event, op="delete_event", force=True)["status"] == "ok"
