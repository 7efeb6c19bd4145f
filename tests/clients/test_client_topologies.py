"""Calls and consumers follow Sentinel and Cluster, through a client of the Redis library."""

from contextlib import ExitStack

import pytest

from deployment.redis_cluster import PREFIX, Cluster, Node
from deployment.redis_sentinel import MASTER, PASSWORD, sentinel_settings, watched_pair
from faults.sites import site_on
from harness import wait_until
from installed import PHP_KINDS, Driver

# Version 4 of node-redis serves neither.
pytestmark = [pytest.mark.slow,
              pytest.mark.parametrize("kind", ["plain", "asyncio", "node", *PHP_KINDS],
                                      scope="session")]


def sell_across(client, site, *moves):
    """Each move takes the queue to another server, and returns that."""
    assert client.set_event(event="gig", capacity=50, waitlist=True)["ok"]
    notices = client.start("consume", stream="notices", count=1)
    mailed = client.start("work", group="mailer", follow=True, stop_at=1)
    results = []
    for move in moves:
        during = client.start("at_once", requests=[{"event": "gig", "wait": False}] * 20)
        site.producer.redis = move().client()
        results += during() + client.call("batch", requests=[{"event": "gig", "wait": False}] * 40)
    sold = {result["id"] for result in results if result["ok"]}
    assert {result["status"] for result in results} == {"confirmed", "full"}
    assert len(sold) == 50 and sold == set(site.roster("gig"))
    waiter = client.register(event="gig")
    client.restock(event="gig", quantity=1)
    assert [notice["registration"] for notice in notices()["items"]] == [waiter["id"]]
    assert [notice["registration"] for notice in mailed()] == [waiter["id"]]


def test_a_sentinels_failover(installation, database, kind):
    with watched_pair() as (primary, replica, sentinels), site_on(database, primary) as site:
        def fail_over():
            primary.kill()
            wait_until(lambda: sentinels[0].primary_port() == replica.port, "the failover")
            return replica

        site.settings |= sentinel_settings(sentinels)
        site.start()
        url = f"sentinel://:{PASSWORD}@{sentinels[0].host}:{sentinels[0].port}/{MASTER}"
        with Driver(installation, kind, url, site.prefix) as client:
            sell_across(client, site, fail_over)


@pytest.mark.parametrize("move", ["failover", "resharding"])
def test_a_move_in_a_cluster(installation, database, kind, move):
    def failover():
        cluster.owner.kill()
        wait_until(lambda: cluster.replica.client().info()["role"] == "master"
                   and cluster.replica.sees("cluster_state:ok"), "the failover")
        return cluster.replica

    def resharding():
        cluster.move_slot()
        return cluster.other

    with ExitStack() as stack:
        cluster = Cluster([stack.enter_context(Node()) for _ in range(4)])
        address = f"{cluster.third.host}:{cluster.third.port}"
        site = stack.enter_context(site_on(database, cluster.owner, PREFIX))
        site.start(redis_socket=None, redis_host=address)
        client = stack.enter_context(Driver(installation, kind, f"cluster://{address}", PREFIX))
        sell_across(client, site, {"failover": failover, "resharding": resharding}[move])
