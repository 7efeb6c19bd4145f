"""The consumers: repeats, gaps and resuming.

The daemon writes the entries. A test then adds them to the stream again, or takes some out, as a
crash or a trim would.
"""

import json

import pytest

from harness import wait_until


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
