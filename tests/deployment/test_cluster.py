"""Redis Cluster: three primaries, and a replica of the one that has the queue."""

from contextlib import ExitStack

import pytest

from failover import Sale
from faults.promises import audit, audit_in_any_order
from faults.sites import site_on
from harness import RedisServer, free_port, wait_until

pytestmark = pytest.mark.slow

PREFIX = "{headcount}"
SLOTS = 16384


class Node(RedisServer):
    def __init__(self):
        self.bus_port = free_port()
        super().__init__(["--cluster-enabled", "yes", "--cluster-port", str(self.bus_port),
                          "--cluster-node-timeout", "2000", "--repl-diskless-sync-delay", "0"])

    def cluster(self, *words):
        return self.client().execute_command("CLUSTER", *words)

    @property
    def id(self):
        return self.cluster("MYID")

    def sees(self, text):
        return text in self.cluster("INFO")


class Cluster:
    def __init__(self, nodes):
        self.owner, self.other, self.third, self.replica = self.nodes = nodes
        self.slot = self.owner.cluster("KEYSLOT", PREFIX)
        ranges = (self.slot, self.slot + 1), (0, self.slot - 1), (self.slot + 2, SLOTS - 1)
        for epoch, (node, slots) in enumerate(zip(nodes, ranges), 1):
            node.cluster("SET-CONFIG-EPOCH", epoch)
            node.cluster("ADDSLOTSRANGE", *slots)
        for node in nodes[1:]:
            node.cluster("MEET", self.owner.host, self.owner.port, self.owner.bus_port)
        wait_until(lambda: all(node.sees("cluster_state:ok") for node in nodes), "the cluster")
        self.replica.cluster("REPLICATE", self.owner.id)
        wait_until(lambda: self.replica.client().info()["master_link_status"] == "up" and all(
            "slave" in node.cluster("NODES") for node in nodes), "the replica")

    def move_slot(self):
        """As `redis-cli --cluster reshard` does, so for a while the keys are on two nodes."""
        source, target = self.owner, self.other
        target.cluster("SETSLOT", self.slot, "IMPORTING", source.id)
        source.cluster("SETSLOT", self.slot, "MIGRATING", target.id)
        while keys := source.cluster("GETKEYSINSLOT", self.slot, 10):
            source.client().migrate(target.host, target.port, keys, 0, 60_000)
        for node in target, source, self.third:
            node.cluster("SETSLOT", self.slot, "NODE", target.id)


@pytest.fixture
def cluster():
    with ExitStack() as stack:
        yield Cluster([stack.enter_context(Node()) for _ in range(4)])


@pytest.fixture
def site(database, cluster):
    """Its daemon is told of a node that does not have the queue."""
    with site_on(database, cluster.owner, PREFIX) as site:
        site.settings |= {"redis_socket": None,
                          "redis_host": f"{cluster.third.host}:{cluster.third.port}"}
        yield site


def test_a_prefix_without_a_hash_tag_is_refused(site):
    daemon = site.start(wait=False, redis_prefix="headcount")
    assert daemon.wait() == 1
    assert daemon.log_lines("error: .*hash tag")


def sell_through_a_resharding(site, cluster):
    site.start()
    sale = Sale(site.producer)
    sale.push_part()
    cluster.move_slot()
    site.producer.redis = cluster.other.client()
    sale.push_part()
    audit(site, sale.crowd)


def test_the_daemon_follows_a_resharding_and_loses_nothing(site, cluster):
    sell_through_a_resharding(site, cluster)


def test_the_daemon_follows_a_failover(site, cluster):
    # The only node that it was told of is the one that dies.
    site.start(redis_host=f"{cluster.owner.host}:{cluster.owner.port}")
    sale = Sale(site.producer)
    sale.push_part()
    cluster.owner.kill()
    wait_until(lambda: cluster.replica.client().info()["role"] == "master"
               and cluster.replica.sees("cluster_state:ok"), "the failover")
    site.producer.redis = cluster.replica.client()
    sale.push_part()
    sale.crowd.retry_until_answered()
    audit_in_any_order(site, sale.crowd)


def test_the_commands_find_the_queue(site):
    site.start()
    done = site.run("send", "op=set_event", "event=conf", "capacity=3")
    assert done.returncode == 0, done.stderr
    assert "conf" in site.run("status").stdout
