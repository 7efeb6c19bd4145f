"""The chaos run with the real clients as its producers, and with failovers of Redis."""

import time
from contextlib import ExitStack, contextmanager

from clients.installed import Driver
from harness import Database

from .callers import Callers
from .chaos import Chaos
from .daemons import frozen
from .redis_pair import site_on_pair
from .shoppers import Shoppers

CALLER_FAULTS = ["fail_over", "fail_over_unserved", "lose_writes", "lock_event", "kill_daemon"]
ALL_CALLER_FAULTS = CALLER_FAULTS + ["stop_daemon", "freeze_daemon", "kill_database",
                                     "freeze_database", "freeze_redis", "end_lease"]
# Long enough for the daemon to answer `busy`.
LOCK_S = 1.3
# Long enough for the clients to find the new primary.
RECONNECT_S = 0.8


@contextmanager
def audited_caller_chaos(seed, installation):
    with Database() as database, site_on_pair(database) as pair, ExitStack() as stack:
        url = f"redis://127.0.0.1:{pair.proxy.settings['redis_port']}"
        clients = [stack.enter_context(Driver(installation, kind, url, pair.site.prefix))
                   for kind in ("plain", "asyncio", "node", "phpredis")]
        chaos = CallerChaos(pair, clients, seed)
        yield chaos
        chaos.payments = chaos.shoppers.audit()
        chaos.outcomes = chaos.callers.audit()


class CallerChaos(Chaos):
    def __init__(self, pair, clients, seed):
        super().__init__(pair.site, seed)
        self.pair = pair
        self.callers = Callers(pair.site, clients, self.random)
        self.shoppers = Shoppers(pair.site, clients, self.random)
        self.outcomes = self.payments = None

    def push_work(self):
        self.shoppers.start_order()
        self.callers.call(lambda: self.pause(0.1))

    def recover(self):
        self.shoppers.settle()
        self.callers.settle()

    def fail_over(self):
        self.pair.fail_over()

    def fail_over_unserved(self):
        """The clients push again while their first pushes are still in the queue."""
        with ExitStack() as stack:
            for daemon in self.site.daemons:
                if daemon.running:
                    stack.enter_context(frozen(daemon))
            self.push_work()
            self.pair.fail_over()
            time.sleep(RECONNECT_S)

    def lose_writes(self):
        # A replica that kept a push and lost its answer would have it decided twice. No client can
        # know of that, and the docs name it as a limit.
        self.recover()
        with self.pair.losing_writes(crashes=self.random.random() < 0.5):
            self.push_work()
        self.end_lease()

    def lock_event(self):
        with self.site.locked(self.callers.items[0]):
            self.push_work()
            time.sleep(LOCK_S)
