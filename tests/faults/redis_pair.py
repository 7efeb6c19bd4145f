"""A primary and a replica behind one address, as with a virtual IP or a managed Redis."""

from contextlib import ExitStack, contextmanager

from harness import RedisServer, wait_until

from .proxy import Proxy
from .sites import site_on

QUICK_SYNC = ["--repl-diskless-sync-delay", "0"]


@contextmanager
def site_on_pair(database, prefix=None):
    """Gives a RedisPair, whose `site` is migrated."""
    with ExitStack() as stack:
        primary, replica = (stack.enter_context(RedisServer(QUICK_SYNC)) for _ in range(2))
        proxy = stack.enter_context(Proxy(primary))
        yield RedisPair(stack.enter_context(site_on(database, primary, prefix)), replica, proxy)


class RedisPair:
    """New connections reach the primary: clients' through `proxy`, and daemons' through a link to
    its socket. Those that are open stay with their server, also when that becomes the replica."""

    def __init__(self, site, replica, proxy):
        self.site, self.replica, self.proxy = site, replica, proxy
        self.link = replica.directory / "primary"
        self.link.symlink_to(site.redis.socket)
        site.settings["redis_socket"] = self.link
        self.follow()

    def follow(self):
        self.replica.client().replicaof(self.site.redis.host, self.site.redis.port)
        self.wait_for_replica()

    def wait_for_replica(self):
        offset = self.site.redis.client().info()["master_repl_offset"]

        def has_caught_up():
            info = self.replica.client().info()
            return info["master_link_status"] == "up" and info["slave_repl_offset"] >= offset

        wait_until(has_caught_up, "the replica")

    def move_address(self):
        site = self.site
        site.redis, self.replica = self.replica, site.redis
        site.producer.redis = site.redis.client()
        self.proxy.server = site.redis
        moved = self.link.with_suffix(".new")
        moved.symlink_to(site.redis.socket)
        moved.replace(self.link)

    def fail_over(self):
        """A planned one, which loses nothing."""
        old = self.site.redis.client()
        wait_until(lambda: old.info().get("slave0", {}).get("state") == "online", "the replica")
        old.execute_command("FAILOVER")
        wait_until(lambda: old.info()["master_failover_state"] == "no-failover", "the failover")
        assert old.info()["role"] == "slave"
        self.move_address()
        self.wait_for_replica()

    @contextmanager
    def losing_writes(self, crashes):
        """Ends in a failover to a replica that has missed all that was written meanwhile."""
        self.wait_for_replica()
        self.replica.client().replicaof("NO", "ONE")
        yield
        self.move_address()
        if crashes:
            self.replica.kill()
            self.replica.start()
        self.follow()
