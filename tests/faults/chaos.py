"""A mixed workload while daemons and both servers are killed, frozen and restarted at random,
and the database goes back to a backup.

The seed fixes the requests and the faults. Where in its work each fault finds the daemon is up to
the machine.
"""

import random
import time
from contextlib import contextmanager

from harness import Database, RedisServer, wait_until

from .attic import Attic
from .crowd import Crowd
from .daemons import count_halts, end_lease, frozen
from .endpoint import Endpoint
from .key_shop import KeyShop
from .order_shop import OrderShop
from .payers import Payers
from .promises import audit
from .sites import PERSISTENT_REDIS, site_on
from .stampede import SLOW_WRITES, Stampede
from .ticket_desk import TicketDesk
from .workload import Scene

SERVER_FAULTS = ["kill_database", "freeze_database", "kill_redis", "restart_redis", "freeze_redis",
                 "end_lease"]
FAULTS = SERVER_FAULTS + ["kill_daemon", "kill_daemon", "stop_daemon", "freeze_daemon", "go_back"]
# After a discarded batch nothing overlaps for 2 s, in which about so many faults strike.
STAMPEDE_EVERY = 4


@contextmanager
def audited_chaos(seed):
    with site_on(Database(), RedisServer(PERSISTENT_REDIS)) as site:
        site.settings["feed_enabled"] = True
        chaos = Chaos(site, seed)
        chaos.key_shop = KeyShop(site)
        chaos.side_sales += [TicketDesk(site), OrderShop(site, seed)]
        chaos.open_stampede()
        with Payers(site, seed) as payers:
            yield chaos
        chaos.site.producer.wait_drained()
        chaos.read_overlaps()
        chaos.payments = payers.audit_and_delete()
        for sale in *chaos.side_sales, chaos.key_shop:
            sale.audit_and_delete()
        audit(site, chaos.crowd, chaos.halts)
        chaos.restore_and_resume()


class Chaos:
    def __init__(self, site, seed):
        self.site = site
        self.random = random.Random(seed)
        self.crowd = Crowd(site.producer)
        self.scene = None
        self.struck = []
        self.endpoints = {}
        self.overlaps_by_daemon = {}
        for _ in range(2):
            self.start_daemon()
        self.side_sales = [Attic(site)]  # Each has events, producers and an audit of its own.
        self.stampede = self.key_shop = None
        self.halts = 0  # Those that a database which had gone back accounts for.
        self.payments = None  # As Payers.audit_and_delete() gives them.

    def start_daemon(self):
        endpoint = Endpoint()
        daemon = self.site.start(wait=False, metrics_listen=endpoint.listen)
        self.endpoints[daemon] = endpoint
        daemon.wait_for_log("(standby|active|halted): ")

    def read_overlaps(self):
        for daemon, endpoint in self.endpoints.items():
            if daemon.running:
                self.overlaps_by_daemon[daemon] = endpoint.overlaps()

    def overlaps(self):
        """As Endpoint.overlaps(), for all daemons. A batch that ends with its daemon is in none."""
        return tuple(map(sum, zip((0, 0), *self.overlaps_by_daemon.values())))

    def open_stampede(self):
        self.site.query(SLOW_WRITES)
        self.stampede = Stampede(self.random.random())
        self.crowd.push(self.stampede.opening())

    def has_spare_connections(self):
        return all(endpoint.metrics()['database_connections{state="idle"}'] >= 6
                   for daemon, endpoint in self.endpoints.items() if daemon.running)

    def push_stampede(self):
        """Returns during its two transactions, or soon after them."""
        self.recover()
        wait_until(self.has_spare_connections, "the daemons to reconnect")
        self.push_work()
        first, second, afterwards = self.stampede.burst()
        producer = self.site.producer
        self.crowd.push(first, as_batch=True)
        # Claimed together, they would be one batch.
        wait_until(lambda: not producer.redis.llen(producer.key("requests")), "the first wave")
        self.crowd.push(second, as_batch=self.random.random() < 0.8)
        self.crowd.push(afterwards)
        self.pause(0.2)

    def push_work(self):
        if not self.scene or len(self.scene.sent) > 150:
            self.scene = Scene(self.random.random())
            self.crowd.push(self.scene.opening + self.scene.flash_sale())
        for _ in range(3):
            self.crowd.push(self.scene.burst(20), as_batch=self.random.random() < 0.4)
            self.pause(0.004)
        for sale in self.side_sales:
            sale.push_some()

    def pause(self, most_s):
        time.sleep(self.random.uniform(0, most_s))

    def holder(self):
        def find():
            lease = self.site.producer.redis.get(self.site.producer.key("lease")) or ""
            return [d for d in self.site.daemons if d.running and f":{d.pid} " in lease]

        return wait_until(find, "a daemon to hold the lease")[0]

    def end_lease(self):
        """A fault in itself: the holder has no warning."""
        end_lease(self.site)

    def kill_daemon(self):
        self.read_overlaps()
        self.holder().kill()
        self.end_lease()
        self.start_daemon()

    def stop_daemon(self):
        self.read_overlaps()
        self.holder().stop()
        self.start_daemon()

    def freeze_daemon(self):
        with frozen(self.holder()):
            self.end_lease()
            self.push_work()
            self.pause(0.6)

    def kill_database(self):
        self.site.database.kill()
        self.push_work()
        self.site.database.start()

    def freeze_database(self):
        with frozen(self.site.database):
            self.end_lease()
            self.push_work()
            self.pause(0.6)

    def kill_redis(self):
        self.site.redis.kill()
        self.site.redis.mend_append_only_file()
        self.site.redis.start()

    def restart_redis(self):
        self.site.redis.restart()

    def freeze_redis(self):
        with frozen(self.site.redis):
            self.pause(0.6)

    def wait_for_daemons(self, halted):
        wait_until(lambda: all(endpoint.metrics()["halted"] == halted
                               for daemon, endpoint in self.endpoints.items() if daemon.running),
                   "the daemons to halt" if halted else "the daemons to go on")

    def restore_backup(self):
        """Returns once the daemons have halted, with a buyer waiting, and one more fault over."""
        assert count_halts(self.site) == self.halts, "a daemon halted without a cause"
        self.key_shop.backup.restore()
        self.key_shop.sell()
        self.wait_for_daemons(halted=True)
        self.random.choice([self.replace_a_daemon, self.kill_redis, self.site.database.restart])()
        self.wait_for_daemons(halted=True)

    def replace_a_daemon(self):
        self.read_overlaps()
        self.random.choice([daemon for daemon in self.site.daemons if daemon.running]).kill()
        self.start_daemon()

    def go_back(self):
        """As a failover to a replica that lags and then catches up, so the audit still applies."""
        self.restore_backup()
        self.push_work()
        self.pause(0.6)
        self.key_shop.backup.restore()
        self.wait_for_daemons(halted=False)
        self.halts = count_halts(self.site)

    def restore_and_resume(self):
        """This loses what was decided, so it comes after the audit."""
        shop = self.key_shop
        sold = shop.keys_sold()
        self.restore_backup()
        assert (shop.keys_sold(), self.site.roster(shop.event["event"])) == (sold, {})
        done = self.site.run("resume")
        assert done.returncode == 0 and "is accepted" in done.stdout, done.stderr
        self.recover()
        assert shop.keys_sold() == sold + sold[:1]

    def recover(self):
        self.site.producer.wait_drained()

    def run(self, fault_count, faults=FAULTS):
        plan = (faults * fault_count)[:fault_count]
        self.random.shuffle(plan)
        for fault in plan:
            if self.stampede and len(self.struck) % STAMPEDE_EVERY == 0:
                self.push_stampede()
            else:
                self.push_work()
            getattr(self, fault)()
            self.struck.append(fault)
            # Otherwise the next fault strikes during the recovery from this one.
            if self.random.random() < 0.7:
                self.recover()
