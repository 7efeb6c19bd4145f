"""Three primaries, and a replica of the one that has the queue."""

from harness import RedisServer, free_port, wait_until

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
