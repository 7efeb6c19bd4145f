"""The database is up but will not do the work: one line in the log, and then recovery."""

from contextlib import contextmanager

import pytest

from contract import Event, cart, expect, statuses
from faults.proxy import Proxy
from faults.rush import Rush
from faults.sites import full_table, site_on
from harness import wait_until


@contextmanager
def read_only(site):
    site.query("SET GLOBAL read_only = ON")
    try:
        yield
    finally:
        site.query("SET GLOBAL read_only = OFF")


@contextmanager
def revoked_grant(site):
    site.query(f"REVOKE INSERT ON `{site.name}`.* FROM %s", site.user)
    # A session keeps the rights that it started with.
    for row in site.query("SELECT id AS id FROM information_schema.processlist WHERE user = %s",
                          site.user):
        site.query("KILL %s", row["id"])
    yield
    site.query(f"GRANT INSERT ON `{site.name}`.* TO %s", site.user)


@pytest.mark.parametrize("trouble, cause", [
    (read_only, "read-only"), (revoked_grant, "denied"), (full_table, "is full")])
def test_requests_wait_while_nothing_can_be_written(spare_database, redis_server, trouble, cause):
    with site_on(spare_database, redis_server) as site, Proxy(spare_database) as proxy:
        daemon = site.start(database_connections=1, **proxy.settings)
        rush = Rush(site.producer, site.producer.new_event(capacity=40))
        with trouble(site):
            rush.push(50)
            daemon.wait_for_log(f"error: database: .*{cause}")
            log, connections = daemon.log, len(proxy.links)
            wait_until(lambda: len(proxy.links) >= connections + 3, "the daemon to try again")
            assert (daemon.log, rush.answered()) == (log, 0)
        rush.expect_first(site, 40)
        wait_until(lambda: "info: database: working again" in daemon.log[len(log):], "the recovery")
        daemon.stop()


def test_only_the_request_that_the_database_refuses_gets_error(site):
    site.query("""
        CREATE TRIGGER no_mallory BEFORE INSERT ON headcount_registrations FOR EACH ROW
        IF NEW.user_key = 'mallory' THEN SIGNAL SQLSTATE '45000'; END IF""")
    site.start()
    event, other = Event(site.producer, capacity=40), Event(site.producer, capacity=50)
    guilty = event.request(user="mallory")
    innocent = [event.request(user="ann") for _ in range(50)]
    replies = site.producer.ask_many([
        *innocent[:20], guilty, other.request(), cart(other.step(), event.step(user="mallory")),
        *innocent[20:]])
    assert statuses(replies) == (["confirmed"] * 20 + ["error", "confirmed", "error"]
                                 + ["confirmed"] * 20 + ["full"] * 10)
    expect(other.get(), "ok", confirmed=1)

    site.query("DROP TRIGGER no_mallory")
    event.set(capacity=41)
    assert "replayed" not in expect(site.producer.ask(guilty), "confirmed")
    site.check()


def refuse(site, action, condition="NEW.user_key = 'mallory'"):
    site.query("CREATE TRIGGER refuse BEFORE INSERT ON headcount_registrations FOR EACH ROW "
               f"IF {condition} THEN {action}; END IF")


TWO_ROWS = "SET NEW.quantity = (SELECT 1 UNION SELECT 2)"


@pytest.mark.parametrize("action, code", [
    (TWO_ROWS, 1242), ("SET NEW.state = 'sold'", 1265),
    ("SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114", 1114),
    ("SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 30001", 30001)])
def test_a_request_with_nothing_to_compare_it_to_gets_error_whatever_the_code(site, action, code):
    refuse(site, action)
    daemon = site.start()
    event = Event(site.producer, capacity=1)
    site.producer.push(event.request(id="guilty", user="mallory"))
    expect(site.producer.reply("guilty", 20), "error")
    expect(event.register(), "confirmed")
    assert [line.split(" ", 1)[1][:29] for line in daemon.log_lines("error: ")] == [
        "error: database refuses a row"]
    assert f"(error {code})" in daemon.log
    assert site.value("SELECT COUNT(*) FROM headcount_events") == 1


@pytest.mark.parametrize("action", [TWO_ROWS, "SIGNAL SQLSTATE '45000'"])
@pytest.mark.parametrize("event_count", [1, 500])
def test_the_guilty_request_is_found_by_halving(site, action, event_count):
    producer = site.producer
    refuse(site, action)
    with site.start():
        producer.ask_many({"op": "set_event", "event": n, "capacity": 2_000}
                          for n in range(event_count))
    requests = [{"id": f"r{n}", "event": n % event_count, "user": "mallory" if n == 777 else "ann"}
                for n in range(1_000)]
    producer.push_many(requests)
    with Proxy(site.database) as proxy, site.start(**proxy.settings):
        replies = producer.replies([request["id"] for request in requests], 20)
    assert statuses(replies) == ["confirmed"] * 777 + ["error"] + ["confirmed"] * 222
    assert proxy.kinds.count("COMMIT") < 60


def test_an_unknown_error_for_every_row_is_an_outage(site):
    with Proxy(site.database) as proxy, site.start(**proxy.settings) as daemon:
        rush = Rush(site.producer, site.producer.new_event(capacity=5))
        refuse(site, TWO_ROWS, "TRUE")
        rush.push(9)
        daemon.wait_for_log("error: database: .*1242")
        tries = proxy.kinds.count("ROLLBACK")
        wait_until(lambda: proxy.kinds.count("ROLLBACK") > tries + 12, "the daemon to try again")
        assert rush.answered() == 0
        site.query("DROP TRIGGER refuse")
        rush.expect_first(site, 5)


def test_a_trigger_that_admits_only_known_users_stops_no_queue(site):
    refuse(site, TWO_ROWS, "NEW.user_key <> 'ann'")
    site.start()
    event, other = Event(site.producer, capacity=1), Event(site.producer, capacity="unlimited")
    guilty = Rush(site.producer, event.name, user="mallory").push(1)
    wait_until(lambda: expect(other.register(user="ann"), "confirmed") and guilty.answered(),
               "the guilty request's reply", 20)
    assert statuses(guilty.replies()) == ["error"]


@pytest.mark.slow
def test_a_daemon_whose_writes_keep_failing_leaves_the_lease_to_a_standby(site):
    holder = site.start()
    rush = Rush(site.producer, site.producer.new_event(capacity=5))
    site.start(False, database_user=site.owner).wait_for_log("standby: ")
    refuse(site, TWO_ROWS, f"LOCATE('{site.user}', USER())")
    rush.push(9)
    holder.wait_for_log("warning: database: writes keep failing", timeout_s=20)
    rush.expect_first(site, 5)


class PingSpoiler(Proxy):
    """Has the server itself answer each ping with a lock timeout."""

    spoiled = None  # How many, once it has been set to 0.

    def observe(self, message):
        if self.spoiled is not None and b"read_only" in message.raw:
            query = b"\x03SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1205"
            message.raw = len(query).to_bytes(4, "little") + query
            self.spoiled += 1
        return super().observe(message)


def test_pings_that_fail_do_no_harm(site):
    with PingSpoiler(site.database) as proxy:
        site.start()
        with site.start(False, database_connections=1, **proxy.settings) as standby:
            standby.wait_for_log("standby: ")
            proxy.spoiled = 0
            wait_until(lambda: proxy.spoiled >= 2 or not standby.running, "two pings")
            assert standby.running and len(proxy.links) == 1
