"""The consumers: repeats, gaps and resuming.

The daemon writes the entries. A test then adds them to the stream again, or takes some out, as a
crash or a trim would.
"""

import json

import pytest

from faults.backup import Backup
from harness import Site, wait_until


class Stream:
    def __init__(self, producer, name):
        self.redis, self.key = producer.redis, producer.key(name)

    def entries(self):
        return [json.loads(fields["json"]) for _, fields in self.redis.xrange(self.key)]

    def wait_for(self, count):
        wait_until(lambda: self.redis.xlen(self.key) >= count, f"{count} entries")
        return self.entries()

    def add(self, entries):
        pipeline = self.redis.pipeline(transaction=False)
        for entry in entries:
            pipeline.xadd(self.key, {"json": json.dumps(entry)})
        return pipeline.execute()


def gap(event):
    return {"type": "gap", "event": event}


def promote_one(producer):
    event = producer.new_event(capacity=0, waitlist=True)
    producer.ask_many([{"event": event}, {"op": "restock", "event": event, "quantity": 1}])
    return event


@pytest.fixture(scope="module")
def notices(shared_site):
    producer = shared_site.producer
    return [producer.wait_for_notices(promote_one(producer), 1)[0] for _ in range(4)]


def test_notices_come_once_also_after_resuming(connect, empty_site, notices):
    client, stream = connect(empty_site), Stream(empty_site.producer, "notices")
    a, b, c, d = notices
    stream.add([a, b, a, b, c])
    first = client.call("consume", stream="notices")
    assert first["items"] == [a, b, c]
    stream.add([b, c, d])
    assert client.call("consume", stream="notices", after=first["position"])["items"] == [d]

    # An erasure takes single entries out, which is no gap. A trim past the position may be one.
    stream.redis.xdel(stream.key, first["position"])
    assert client.call("consume", stream="notices", after=first["position"])["items"] == [c, d]
    stream.redis.xtrim(stream.key, 1, approximate=False)
    assert (client.call("consume", stream="notices", after=first["position"])["items"]
            == [gap(None), d])


def test_a_consumer_follows_through_a_restart_of_redis(connect, own_site):
    producer = own_site.producer
    before = promote_one(producer)
    producer.wait_for_notices(before, 1)
    wait_until(lambda: not own_site.query("SELECT 1 FROM headcount_outbox"))
    consumed = connect(own_site).start("consume", stream="notices", count=3)
    wait_until(lambda: "xread" in [client["cmd"] for client in producer.redis.client_list()])
    own_site.redis.restart()
    after = promote_one(producer)
    assert [(item["type"], item["event"]) for item in consumed()["items"]] == [
        ("promoted", before), ("gap", None), ("promoted", after)]


@pytest.fixture(scope="module")
def changes(database, redis_server):
    """Changes 1 to 5 of an event, the last its deletion, and 1 to 3 of a new one of its name."""
    with Site(database, redis_server) as site:
        site.migrate()
        site.start(feed_enabled=True)
        create = {"op": "set_event", "capacity": 9}
        for request in [create, {}, {}, {}, {"op": "delete_event", "force": True}, create, {}, {}]:
            site.producer.ask(request, event="gig")
        entries = Stream(site.producer, "changes").wait_for(8)
    assert [entry["number"] for entry in entries] == [1, 2, 3, 4, 5, 1, 2, 3]
    return entries


@pytest.fixture
def read_feed(connect, empty_site):
    """Adds entries to the feed, and then reads it with a new consumer."""
    client = connect(empty_site)

    def read(entries, **options):
        Stream(empty_site.producer, "changes").add(entries)
        return client.call("consume", stream="changes", **options)

    return read


def test_changes_come_once_also_across_a_deletion_and_after_resuming(read_feed, changes):
    first = read_feed(changes[:3] + changes[1:6])
    assert first["items"] == changes[:6]
    assert read_feed(changes[2:], after=first["position"])["items"] == changes[6:]


def test_a_missing_change_is_a_gap_that_the_views_can_mend(read_feed, changes):
    one, _, three, four, *_ = changes
    assert read_feed([one, three, four])["items"] == [one, gap("gig"), three, four]
    assert read_feed([], mend={"gig": 3})["items"] == [one, gap("gig"), four]


def test_a_gap_is_found_right_after_resuming(read_feed, changes):
    position = read_feed(changes[:2])["position"]
    assert read_feed([changes[3]], after=position)["items"] == [gap("gig"), changes[3]]


def test_a_missing_start_and_a_missing_deletion_are_gaps(read_feed, changes):
    assert (read_feed(changes[1:4] + changes[5:])["items"]
            == [gap("gig"), *changes[1:4], gap("gig"), *changes[5:]])


def test_starting_from_the_views_skips_what_they_showed(read_feed, changes):
    assert read_feed(changes, numbers={"gig": 3})["items"] == changes[3:]


RESTORED = {"type": "gap", "at": "2030-06-01T08:00:00.000Z"}


def test_after_a_restore_comes_a_gap_and_then_every_change(read_feed, changes):
    again = [changes[2] | {"registration": "other"}, changes[3]]
    assert (read_feed([*changes[:4], RESTORED, *again])["items"]
            == [*changes[:4], gap(None), *again])
    assert read_feed([], mend={"gig": 3})["items"] == [*changes[:4], gap(None), changes[3]]


def test_a_restore_is_told_once_to_a_consumer_that_resumes(read_feed, changes):
    before = read_feed(changes[:4])["position"]
    told = read_feed([RESTORED], after=before)
    assert told["items"] == [gap(None)]
    assert read_feed(changes[2:4], after=told["position"])["items"] == changes[2:4]
    assert read_feed([], after=before, numbers={"gig": 4})["items"] == [gap(None), *changes[2:4]]


@pytest.mark.slow
def test_a_consumer_misses_no_change_after_a_real_restore(connect, site):
    daemon, producer = site.start(feed_enabled=True), site.producer
    feed, event = Stream(producer, "changes"), producer.new_event(capacity=9)
    feed.wait_for(1)
    # A change that the backup still has to deliver would come again after the gap.
    wait_until(lambda: not site.value("SELECT COUNT(*) FROM headcount_feed"), "the delivery's end")
    backup, client = Backup(site), connect(site)
    producer.ask_many({"event": event, "user": user} for user in ("ann", "bob"))
    feed.wait_for(3)
    position = client.call("consume", stream="changes")["position"]
    daemon.stop()
    backup.restore()
    assert site.run("resume").returncode == 0
    site.start(feed_enabled=True)
    producer.ask_many({"event": event, "id": id} for id in ("cy", "dee", "eve"))
    told = client.call("consume", stream="changes", after=position, count=4)["items"]
    assert [told[0], *(change["registration"] for change in told[1:])] == [
        gap(None), "cy", "dee", "eve"]


@pytest.mark.slow
def test_a_long_feed_from_the_daemon_rebuilds_the_roster(connect, site):
    site.start(feed_enabled=True)
    event = site.producer.new_event(capacity=600, waitlist=True)
    made = site.producer.ask_many([{"event": event}] * 1_000)
    site.producer.ask_many({"op": "cancel", "event": event, "registration": reply["id"]}
                           for reply in made[:100])
    count = site.producer.ask(op="get_event", event=event)["last_change"]
    items = connect(site).call("consume", stream="changes", count=count)["items"]
    assert [item["number"] for item in items] == [*range(1, 1_202)]
    assert ({item["registration"]: item["status"] for item in items[1:]}
            == {name: row["status"] for name, row in site.roster(event).items()})
