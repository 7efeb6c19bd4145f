"""The daemon with Redis Cluster."""

from contextlib import ExitStack

import pytest

from failover import Sale
from faults.promises import audit, audit_in_any_order
from faults.sites import site_on
from harness import wait_until
from redis_cluster import PREFIX, Cluster, Node

pytestmark = pytest.mark.slow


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
