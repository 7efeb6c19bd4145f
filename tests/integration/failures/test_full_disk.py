"""A server's disk fills up in the middle of a sale, and later has room again."""

import pytest
import redis

from deployment.failover import Sale
from faults.disk import DatabaseOn, RedisOn, small_disk
from faults.promises import audit_in_any_order
from faults.sites import site_on
from harness import wait_until

pytestmark = pytest.mark.slow


def queued_sale(site):
    """Its requests wait, and no daemon runs."""
    with site.start():
        sale = Sale(site.producer)
    sale.crowd.push(sale.next_part())
    return sale.crowd


def lease(site):
    return site.producer.redis.get(site.producer.key("lease"))


def assert_nothing_is_lost_or_doubled(site, crowd):
    crowd.settle()
    assert [push for push in crowd.pushes if len(push.replies) != 1] == []
    assert "error" not in {push.replies[0]["status"] for push in crowd.pushes}
    # On a slow machine, a cart in so long a backlog can be `busy`.
    crowd.retry_until_answered()
    audit_in_any_order(site, crowd)


def test_requests_wait_while_the_databases_disk_is_full(redis_server):
    with small_disk(400) as disk, site_on(DatabaseOn(disk), redis_server) as site:
        crowd, database = queued_sale(site), site.database
        with disk.filled(spare_bytes=100_000):
            daemon = site.start()
            held = lease(site)
            daemon.wait_for_log("error: database: ")
            wait_until(lambda: lease(site) != held, "the daemon to free the lease")
            assert "No space left on device" in database.log or "error 28" in database.log
            assert site.producer.backlog() > 0
        # InnoDB aborts if it is its undo log that finds no room.
        wait_until(lambda: not (database.running and site.producer.backlog()), "an end")
        if not database.running:
            database.start()
        assert_nothing_is_lost_or_doubled(site, crowd)
        daemon.wait_for_log("info: database: working again")


def test_requests_wait_while_the_disk_of_the_append_only_file_is_full(database):
    with small_disk(50) as disk, site_on(database, RedisOn(disk)) as site:
        crowd = queued_sale(site)
        queued = site.producer.backlog()
        with disk.filled(spare_bytes=1_200_000):
            daemon = site.start()
            daemon.wait_for_log("error: redis: .*No space left on device")
            with pytest.raises(redis.ResponseError, match="No space left on device"):
                site.producer.push({"id": "refused", "event": "conf"})
            wait_until(lambda: not lease(site), "the lease to run out")
            assert 0 < site.producer.backlog() < queued
        site.producer.wait_drained()
        daemon.wait_for_log("info: redis: working again")
        # From here on, Redis has only what its file holds.
        daemon.stop()
        site.redis.kill()
        site.redis.start()
        site.start()
        assert_nothing_is_lost_or_doubled(site, crowd)
