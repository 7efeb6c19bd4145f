"""The daemon with Redis Sentinel."""

from contextlib import ExitStack

import pytest

from failover import Sale
from faults.daemons import frozen
from faults.promises import audit_in_any_order
from faults.sites import site_on
from harness import wait_until
from redis_sentinel import MASTER, sentinel_settings, watched_pair

pytestmark = pytest.mark.slow


@pytest.fixture
def servers():
    with watched_pair() as started:
        yield started


@pytest.mark.parametrize("failure", ["crash", "freeze", "planned"])
def test_the_daemon_follows_a_failover(database, servers, failure):
    primary, replica, sentinels = servers
    with site_on(database, primary) as site, ExitStack() as stack:
        site.settings |= sentinel_settings(sentinels)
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
