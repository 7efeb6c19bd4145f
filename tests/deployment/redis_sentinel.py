"""A primary, a replica and three sentinels."""

from contextlib import ExitStack, contextmanager

from harness import RedisServer, wait_until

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


@contextmanager
def watched_pair():
    with ExitStack() as stack:
        primary = stack.enter_context(RedisServer(["--repl-diskless-sync-delay", "0"]))
        replica = stack.enter_context(RedisServer(["--replicaof", primary.host, str(primary.port)]))
        wait_until(lambda: replica.client().info()["master_link_status"] == "up", "the replica")
        sentinels = [stack.enter_context(Sentinel(primary)) for _ in range(3)]
        wait_until(lambda: all(s.is_ready() for s in sentinels), "the sentinels to meet")
        yield primary, replica, sentinels


def sentinel_settings(sentinels):
    return {"redis_socket": None, "redis_master": MASTER, "redis_sentinel_password": PASSWORD,
            "redis_sentinels": ",".join(f"{s.host}:{s.port}" for s in sentinels)}
