"""Redis Sentinel: a primary, a replica and three sentinels."""

from contextlib import ExitStack

import pytest

from failover import Sale
from faults.daemons import frozen
from faults.promises import audit_in_any_order
from faults.sites import site_on
from harness import RedisServer, wait_until

pytestmark = pytest.mark.slow

MASTER = "queue"
PASSWORD = "for-sentinels"


class Sentinel(RedisServer):
    def __init__(self, primary):
        super().__init__(["--sentinel"])
        self.file = self.directory / "sentinel.conf"
        self.file.write_text(f"""
            requirepass {PASSWORD}
            sentinel monitor {MASTER} {primary.host} {primary.port} 2
            sentinel down-after-milliseconds {MASTER} 2000
            sentinel failover-timeout {MASTER} 5000
        """)

    def command(self):
        program, *options = super().command()
        return [program, str(self.file), *options[:options.index("--save")]]

    def client(self, **arguments):
        return super().client(password=PASSWORD, **arguments)

    def is_ready(self):
        state = self.client().sentinel_master(MASTER)
        return (state["num-slaves"], state["num-other-sentinels"]) == (1, 2)

    def primary_port(self):
        return self.client().sentinel_get_master_addr_by_name(MASTER)[1]


@pytest.fixture
def servers():
    with ExitStack() as stack:
        primary = stack.enter_context(RedisServer(["--repl-diskless-sync-delay", "0"]))
        replica = stack.enter_context(RedisServer(["--replicaof", primary.host, str(primary.port)]))
        wait_until(lambda: replica.client().info()["master_link_status"] == "up", "the replica")
        sentinels = [stack.enter_context(Sentinel(primary)) for _ in range(3)]
        wait_until(lambda: all(s.is_ready() for s in sentinels), "the sentinels to meet")
        yield primary, replica, sentinels


@pytest.mark.parametrize("failure", ["crash", "freeze", "planned"])
def test_the_daemon_follows_a_failover(database, servers, failure):
    primary, replica, sentinels = servers
    with site_on(database, primary) as site, ExitStack() as stack:
        site.settings |= {
            "redis_socket": None, "redis_master": MASTER, "redis_sentinel_password": PASSWORD,
            "redis_sentinels": ",".join(f"{s.host}:{s.port}" for s in sentinels)}
        site.start()
        sale = Sale(site.producer)
        sale.push_part()
        if failure == "crash":
            primary.kill()
            sentinels[0].kill()
        elif failure == "freeze":
            stack.enter_context(frozen(primary))
        else:
            sentinels[-1].client().execute_command("SENTINEL", "FAILOVER", MASTER)
        wait_until(lambda: sentinels[-1].primary_port() == replica.port, "the failover")
        site.producer.redis = replica.client()
        sale.push_part()
        sale.crowd.retry_until_answered()
        audit_in_any_order(site, sale.crowd)
