"""A list of database hosts: a primary with a replica, and a Galera cluster."""

import os
import shutil
from collections import Counter
from contextlib import ExitStack

import pytest

from downloads import debian, with_libraries
from failover import Sale
from faults.daemons import frozen
from faults.endpoint import Endpoint
from faults.promises import audit
from faults.rush import Rush
from faults.sites import site_on
from harness import Database, free_port, wait_until

pytestmark = pytest.mark.slow


def host_list(*servers):
    return {"database_socket": None,
            "database_host": ",".join(f"{server.host}:{server.port}" for server in servers)}


def sessions(site, server):
    return len(server.query("SELECT 1 FROM information_schema.processlist WHERE user = %s",
                            site.user))


def test_the_pool_moves_on_from_a_primary_that_turns_read_only(redis_server):
    with (Database(["--server-id=1", "--log-bin=binlog", "--sync-binlog=1"]) as primary,
          Database(["--server-id=2", "--read-only"]) as replica):
        def position():
            return primary.query("SELECT @@gtid_binlog_pos AS gtid")[0]["gtid"]

        def catch_up():
            assert replica.query("SELECT MASTER_GTID_WAIT(%s, 60) AS late", position()) == [
                {"late": 0}]

        primary.query("CREATE USER replica")
        primary.query("GRANT REPLICATION SLAVE ON *.* TO replica")
        replica.query("SET GLOBAL gtid_slave_pos = %s", position())
        replica.query("CHANGE MASTER TO master_host = %s, master_port = %s, "
                      "master_user = 'replica', master_use_gtid = slave_pos",
                      primary.host, primary.port)
        replica.query("START SLAVE")
        with site_on(primary, redis_server) as site:
            catch_up()
            site.start(**host_list(replica, primary))
            sale = Sale(site.producer)
            sale.push_part()
            primary.query("SET GLOBAL read_only = ON")
            catch_up()
            replica.query("STOP SLAVE")
            replica.query("SET GLOBAL read_only = OFF")
            site.database, site.settings["database_socket"] = replica, replica.socket
            sale.push_part()
            audit(site, sale.crowd)
            wait_until(lambda: sessions(site, primary) == 0, "the whole pool to move")


class GaleraNode(Database):
    def __init__(self, seed=None):
        super().__init__()
        self.seed = seed
        self.tools = debian("galera-4", "mariadb-server", "rsync", "libpopt0")
        self.address, ist, sst = (f"{self.host}:{free_port()}" for _ in range(3))
        self.options = [
            "--wsrep-on=ON", f"--wsrep-provider={self.tools}/usr/lib/galera/libgalera_smm.so",
            "--binlog-format=ROW", "--innodb-autoinc-lock-mode=2",
            f"--wsrep-cluster-address=gcomm://{seed.address if seed else ''}",
            f"--wsrep-node-address={self.address}", f"--wsrep-sst-receive-address={sst}",
            f"--wsrep-provider-options=gmcast.listen_addr=tcp://{self.address};"
            f"ist.recv_addr={ist};gcache.size=16M"]

    def command(self):
        return with_libraries(self.tools) + super().command()

    def install(self):
        if not self.seed:
            super().install()
            return
        # The cluster fills it, through an rsync server that will not write as root.
        self.data_directory.mkdir()
        if os.geteuid() == 0:
            shutil.chown(self.data_directory, "nobody")
            self.directory.chmod(0o711)

    def answers(self):
        return super().answers() and self.query(
            "SHOW STATUS LIKE 'wsrep_local_state_comment'")[0]["Value"] == "Synced"

    def connect(self, name=None, **arguments):
        """What a test reads on one node includes all that was committed on the others."""
        return super().connect(name, init_command="SET wsrep_sync_wait = 1", **arguments)


@pytest.fixture
def nodes():
    with ExitStack() as stack:
        first = stack.enter_context(GaleraNode())
        yield [first, *(stack.enter_context(GaleraNode(first)) for _ in range(2))]


@pytest.mark.parametrize("failure", ["crash", "freeze"])
def test_the_pool_moves_on_when_its_galera_node_fails(nodes, redis_server, failure):
    with site_on(nodes[2], redis_server) as site, ExitStack() as stack:
        site.start(**host_list(*nodes))
        sale = Sale(site.producer)
        sale.push_part()
        assert [sessions(site, node) > 0 for node in nodes] == [True, False, False]
        if failure == "crash":
            nodes[0].kill()
        else:
            stack.enter_context(frozen(nodes[0]))
        sale.push_part()
        audit(site, sale.crowd)


def test_transactions_do_not_overlap_on_galera(nodes, redis_server):
    endpoint = Endpoint()
    with site_on(nodes[0], redis_server) as site:
        site.start(metrics_listen=endpoint.listen, **host_list(nodes[0]))
        rush = Rush(site.producer, site.producer.new_event(capacity=19_000)).push(20_000)
        rush.expect_first(site, 19_000)
        assert endpoint.overlaps() == (0, 0)


def test_two_daemons_on_different_galera_nodes_pass_no_limit(nodes, redis_server):
    with site_on(nodes[2], redis_server) as site:
        site.start(**host_list(nodes[0]))
        producers = site.producer, site.second_queue(**host_list(nodes[1]))
        event = site.producer.new_event(capacity=3_000)
        rushes = [Rush(producer, event) for producer in producers]
        for _ in range(400):
            for rush in rushes:
                rush.push(5)
            for rush in rushes:
                rush.wait_for(len(rush.ids))
        replies = [reply for rush in rushes for reply in rush.replies()]
        assert Counter(reply["status"] for reply in replies) == {"confirmed": 3_000, "full": 1_000}
        assert set(site.roster(event)) == {r["id"] for r in replies if r["status"] == "confirmed"}
        site.check()
        assert sum(node.status(counter)[counter] for node in nodes for counter in (
            "wsrep_local_cert_failures", "wsrep_local_bf_aborts")) > 0, "they never collided"
