"""A mixed workload while daemons and both servers are killed, frozen and restarted at random.

The seed fixes the requests and the faults. Where in its work each fault finds the daemon is up to
the machine.
"""

import random
import time

import pytest

from faults.crowd import Crowd
from faults.daemons import end_lease, frozen, start_standby
from faults.promises import audit
from faults.sites import PERSISTENT_REDIS, site_on
from faults.workload import Scene
from harness import Database, RedisServer, wait_until


class Chaos:
    def __init__(self, site, seed):
        self.site = site
        self.random = random.Random(seed)
        self.crowd = Crowd(site.producer)
        self.scene = None
        site.start()
        start_standby(site)

    def push_work(self):
        if not self.scene or len(self.scene.sent) > 150:
            self.scene = Scene(self.random.random())
            self.crowd.push(self.scene.opening + self.scene.flash_sale())
        for _ in range(3):
            self.crowd.push(self.scene.burst(20))
            self.pause(0.004)

    def pause(self, most_s):
        time.sleep(self.random.uniform(0, most_s))

    def holder(self):
        def find():
            lease = self.site.producer.redis.get(self.site.producer.key("lease")) or ""
            return [d for d in self.site.daemons if d.running and f":{d.pid} " in lease]

        return wait_until(find, "a daemon to hold the lease")[0]

    def replace_daemon(self):
        self.site.start(wait=False).wait_for_log("(standby|active): ")

    def end_lease(self):
        """A fault in itself: the holder has no warning."""
        end_lease(self.site)

    def kill_daemon(self):
        self.holder().kill()
        self.end_lease()
        self.replace_daemon()

    def stop_daemon(self):
        self.holder().stop()
        self.replace_daemon()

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
        self.site.redis.start()

    def restart_redis(self):
        self.site.redis.restart()

    def freeze_redis(self):
        with frozen(self.site.redis):
            self.pause(0.6)

    def run(self, fault_count):
        faults = [self.kill_daemon, self.stop_daemon, self.freeze_daemon, self.kill_database,
                  self.freeze_database, self.kill_redis, self.restart_redis, self.freeze_redis,
                  self.kill_daemon, self.end_lease]
        plan = (faults * fault_count)[:fault_count]
        self.random.shuffle(plan)
        for fault in plan:
            self.push_work()
            fault()
            # Otherwise the next fault strikes during the recovery from this one.
            if self.random.random() < 0.7:
                self.site.producer.wait_drained()


@pytest.mark.parametrize("seed, faults", [(1, 10), pytest.param(2, 200, marks=pytest.mark.slow)])
def test_the_promises_survive_chaos(seed, faults):
    with site_on(Database(), RedisServer(PERSISTENT_REDIS)) as site:
        chaos = Chaos(site, seed)
        chaos.run(faults)
        audit(site, chaos.crowd)
