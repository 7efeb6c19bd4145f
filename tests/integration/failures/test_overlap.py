"""A transaction that starts before the one before it has committed breaks no promise."""

from concurrent.futures import ThreadPoolExecutor
from signal import SIGTERM

import pytest

from contract import Event, cart, expect, statuses
from faults.daemons import crash_and_restart, end_lease
from faults.endpoint import Endpoint
from faults.proxy import Fault, Proxy
from faults.rush import Rush
from faults.wire import is_commit, mentions
from harness import unique, wait_until

SIZE = 120
PLACES = 200


class Pair:
    """Two batches on one event. The first is held up at its COMMIT, so that the second follows."""

    def __init__(self, site, proxy, settings):
        self.site, self.proxy, self.endpoint = site, proxy, Endpoint()
        self.daemon = site.start(metrics_listen=self.endpoint.listen, **proxy.settings, **settings)
        wait_until(lambda: self.endpoint.metrics()['database_connections{state="idle"}'] == 8,
                   "every connection to open")
        self.event = Event(site.producer, capacity=PLACES, options={"a": PLACES}, max_per_user=1)
        self.first, self.second = ([self.event.request(user=unique(), options="a")
                                    for _ in range(SIZE)] for _ in range(2))
        self.messages = []

    def uncommitted(self, table):
        with self.site.database.connect(self.site.name) as connection, connection.cursor() as c:
            c.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED")
            c.execute(f"SELECT COUNT(*) FROM headcount_{table}")
            return c.fetchone()[0]

    def begun(self):
        return sum(kind.startswith("BEGIN headcount_") for kind in self.proxy.kinds)

    def push(self, requests):
        self.messages.append(unique("batch"))
        self.site.producer.push({"id": self.messages[-1], "op": "batch", "requests": requests})

    def start(self, writes_early=True):
        self.commit = self.proxy.spoil(Fault.DELAY, is_commit)
        self.push(self.first)
        self.commit.wait()
        rows, begun = self.uncommitted("registrations"), self.begun()
        self.push(self.second)
        if writes_early:
            wait_until(lambda: self.uncommitted("registrations") > rows, "the early rows")
        else:
            wait_until(lambda: self.begun() > begun, "the second to begin")

    def replies(self):
        """Also asserts that each message got one reply, and that the rows are in order."""
        producer = self.site.producer
        replies = [reply for id in self.messages for reply in producer.reply(id)["replies"]]
        producer.wait_drained()
        assert not any(producer.redis.exists(producer.key(f"reply:{id}")) for id in self.messages)
        self.site.check()
        return replies

    def expect_first(self, count, replies=None):
        replies = replies or self.replies()
        assert statuses(replies) == ["confirmed"] * count + ["full"] * (len(replies) - count)
        assert {reply["id"] for reply in replies[:count]} <= set(self.site.roster(self.event.name))
        expect(self.event.get(), "ok", confirmed=PLACES)


@pytest.fixture
def pair(site, request):
    with Proxy(site.database) as proxy:
        yield Pair(site, proxy, getattr(request, "param", {}))
        for daemon in site.daemons:
            daemon.close()


def test_the_second_batch_writes_early_and_is_answered_after_the_first(pair):
    pair.start()
    assert pair.uncommitted("registrations") == PLACES and not pair.site.roster(pair.event.name)
    assert pair.site.producer.backlog() == 2
    pair.commit.release()
    pair.expect_first(PLACES)
    assert pair.endpoint.overlaps() == (1, 0)


def test_carts_overlap_on_events_that_the_first_batch_has_and_lacks(pair):
    mug, cap, pen = (Event(pair.site.producer, capacity=PLACES) for _ in range(3))
    pair.first = [cart(mug.step("hold"), cap.step()) for _ in range(SIZE)]
    pair.second = [cart(pen.step(), mug.step("hold")) for _ in range(SIZE)]
    pair.start()
    pair.commit.release()
    assert statuses(pair.replies()) == ["ok"] * PLACES + ["full"] * (2 * SIZE - PLACES)
    expect(pen.get(), "ok", confirmed=PLACES - SIZE)
    assert pair.endpoint.overlaps() == (1, 0)


def test_a_crash(pair):
    pair.start()
    crash_and_restart(pair.site, pair.daemon)
    pair.expect_first(PLACES)


def test_the_answer_to_the_first_commit_is_lost(pair):
    pair.start()
    pair.commit.release_and_cut_answer()
    replies = pair.replies()
    assert [reply.get("replayed", False) for reply in replies] == [True] * SIZE + [False] * SIZE
    pair.expect_first(PLACES, replies)
    assert pair.endpoint.overlaps() == (0, 1)


def test_a_trigger_refuses_one_of_the_early_rows(pair):
    pair.site.query("CREATE TRIGGER no_mallory BEFORE INSERT ON headcount_registrations FOR EACH "
                    "ROW IF NEW.user_key = 'mallory' THEN SIGNAL SQLSTATE '45000'; END IF")
    pair.second[5]["user"] = "mallory"
    pair.start(writes_early=False)
    wait_until(lambda: pair.endpoint.overlaps() == (0, 1), "the second batch to fail")
    pair.commit.release()
    replies = pair.replies()
    expect(replies.pop(SIZE + 5), "error")
    pair.expect_first(PLACES, replies)


def waits_for_a_lock(site):
    return site.value("SELECT COUNT(*) FROM information_schema.processlist "
                      "WHERE db = DATABASE() AND info LIKE 'SELECT%%FOR UPDATE'")


def test_something_else_takes_the_lock_in_between(pair):
    def lock_until_discarded():
        with pair.site.locked(pair.event.name):
            wait_until(lambda: pair.endpoint.overlaps() == (0, 1), "the second to be discarded")

    pair.start()
    with ThreadPoolExecutor() as threads:
        outsider = threads.submit(lock_until_discarded)
        wait_until(lambda: waits_for_a_lock(pair.site), "the outsider to wait")
        pair.commit.release()
        outsider.result()
    pair.expect_first(PLACES)


def test_a_second_queue_writes_in_between(pair):
    rival = pair.site.second_queue()
    pair.start()
    request = pair.event.request(user="rival")
    rival.push(request)
    wait_until(lambda: waits_for_a_lock(pair.site), "the other daemon to wait")
    pair.commit.release()
    expect(rival.reply(request["id"]), "confirmed")
    pair.expect_first(PLACES - 1)
    assert pair.endpoint.overlaps() == (0, 1)


def test_the_second_batch_repeats_an_id_and_a_user_of_the_first(pair):
    pair.second[0] = pair.first[7]
    pair.second[1]["user"] = pair.first[8]["user"]
    pair.start(writes_early=False)
    pair.commit.release()
    replies = pair.replies()
    expect(replies.pop(SIZE), "confirmed", replayed=True)
    expect(replies.pop(SIZE), "user_limit")
    pair.expect_first(PLACES, replies)
    assert pair.endpoint.overlaps() == (1, 0)


def test_the_daemon_is_deposed_in_between(pair):
    pair.start()
    pair.site.query("UPDATE headcount_marks SET epoch = epoch + 1")
    pair.commit.release()
    pair.daemon.wait_for_log("another daemon has taken over")
    pair.expect_first(PLACES)
    assert pair.endpoint.overlaps() == (0, 1)


def test_the_lease_is_lost_in_between(pair):
    pair.start()
    end_lease(pair.site)
    pair.daemon.wait_for_log("the lease was lost")
    pair.commit.release()
    pair.expect_first(PLACES)
    assert pair.endpoint.overlaps() == (0, 1)


def test_the_daemon_is_told_to_stop_in_between(pair):
    pair.start()
    pair.daemon.signal(SIGTERM)
    pair.daemon.wait_for_log("info: stopping")
    pair.commit.release()
    assert pair.daemon.wait() == 0
    pair.site.start()
    replies = pair.replies()
    assert not any("replayed" in reply for reply in replies)
    pair.expect_first(PLACES, replies)


def test_the_second_batch_loses_its_connection_while_it_waits(pair):
    pair.start()
    for link in pair.proxy.links:
        if link is not pair.commit.link:
            link.cut()
    wait_until(lambda: pair.endpoint.overlaps() == (0, 1), "the second batch to fail")
    pair.commit.release()
    pair.expect_first(PLACES)


@pytest.mark.parametrize("request_of", [
    lambda event, id: event.request(op="unredeem", registration=id),
    lambda event, id: event.request(op="cancel", registration=id, returned=True,
                                    only_if={"redeemed": 1}),
    lambda event, id: {"id": unique(), "op": "any", "steps": [
        event.step("change", registration=id, data=1, only_if={"redeemed": 1})]}])
def test_the_second_batch_sees_what_the_first_did_to_a_stored_registration(pair, request_of):
    id = pair.event.register(user="regular")["registration"]
    pair.first.append(pair.event.request(op="redeem", registration=id))
    pair.second.append(request_of(pair.event, id))
    pair.start(writes_early=False)
    pair.commit.release()
    assert "message" not in pair.replies()[-1]
    assert pair.endpoint.overlaps() == (1, 0)


@pytest.mark.slow
def test_no_request_is_turned_away_while_a_discarded_batch_still_uses_it(pair):
    """One message fills both batches. The first fails on a lock, and so its cart is to be told
    `busy`, with all that follows it in the message."""
    site, event = pair.site, pair.event
    stuck = Event(site.producer, capacity=5, options={"a": 5})
    event.register(user="regular")
    heavy = [cart(*[event.step("confirm", registration="nobody")] * 50) for _ in range(250)]
    load = pair.proxy.spoil(Fault.DELAY, mentions("regular"))
    with site.database.connect(site.name, autocommit=False) as outsider:
        outsider.cursor().execute("SELECT 1 FROM headcount_options FOR UPDATE")
        pair.push([stuck.request(options="a"), cart(stuck.step(), event.step(user="new")),
                   *heavy, event.request(user="regular")])
        load.wait()
        wait_until(lambda: pair.endpoint.metrics()['retries_total{cause="locked"}'] >= 2,
                   "the event to be stuck")
        load.release()
        wait_until(lambda: pair.endpoint.overlaps() == (0, 1), "the second batch to end")
    assert set(statuses(pair.replies())) <= {"busy", "unknown_registration", "confirmed",
                                             "user_limit"}


@pytest.mark.parametrize("pair", [{"database_overlap": 8}], indirect=True)
def test_a_hot_event_takes_at_most_half_of_the_connections(pair):
    hot, quiet = (Event(pair.site.producer, capacity=10 * SIZE) for _ in range(2))
    commit = pair.proxy.spoil(Fault.DELAY, is_commit)
    for count in range(1, 5):
        pair.push([hot.request() for _ in range(SIZE)])
        wait_until(lambda: pair.uncommitted("registrations") == count * SIZE, "the early rows")
        commit.wait()
    pair.push([hot.request() for _ in range(SIZE)])
    expect(quiet.register(), "confirmed")
    assert pair.uncommitted("registrations") <= 4 * SIZE + 1
    commit.release()
    assert statuses(pair.replies()) == ["confirmed"] * 5 * SIZE


def test_the_second_batch_does_not_wait_for_ever(pair):
    pair.start()
    wait_until(lambda: pair.endpoint.overlaps() == (0, 1), "the second batch to give up")
    assert pair.uncommitted("registrations") == SIZE
    pair.commit.release()
    pair.expect_first(PLACES)


@pytest.mark.parametrize("settings, overlaps", [
    ({}, True), ({"database_overlap": 1}, False), ({"database_connections": 1}, False),
    pytest.param({"database_connections": 3, "database_overlap": 8}, False, marks=pytest.mark.slow),
    pytest.param({"database_overlap": 8}, True, marks=pytest.mark.slow)])
def test_a_backlog_overlaps_only_where_the_settings_allow(site, settings, overlaps):
    endpoint = Endpoint()
    site.start(metrics_listen=endpoint.listen, **settings)
    rush = Rush(site.producer, site.producer.new_event(capacity=5_000)).push(6_000)
    rush.expect_first(site, 5_000)
    assert (endpoint.overlaps()[0] > 0) == overlaps


def order_of(request):
    """The `set_order` that holds what the request would have taken."""
    return {"id": request["id"], "op": "set_order", "order": request["id"], "user": request["user"],
            "lines": {"a": {"event": request["event"], "options": "a"}}}


def test_orders_write_early_too(pair):
    pair.first, pair.second = (list(map(order_of, batch)) for batch in (pair.first, pair.second))
    pair.start()
    wait_until(lambda: pair.uncommitted("orders") == 2 * SIZE, "the early orders")
    pair.commit.release()
    assert statuses(pair.replies()) == ["held"] * PLACES + ["full"] * (2 * SIZE - PLACES)
    assert pair.endpoint.overlaps() == (1, 0)


def test_payments_wait_for_the_open_batch_that_makes_their_orders(pair):
    pair.first = list(map(order_of, pair.first))
    pair.second = [{"id": unique(), "op": "confirm_order", "order": made["order"], "version": 1}
                   for made in pair.first]
    pair.start(writes_early=False)
    pair.commit.release()
    assert statuses(pair.replies()) == ["held"] * SIZE + ["confirmed"] * SIZE
