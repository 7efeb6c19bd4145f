"""A plain rush: many people ask one event for one place each."""

import json

from harness import unique, wait_until


class Rush:
    """All replies go to one list, so its length shows the progress."""

    def __init__(self, producer, event, **fields):
        self.producer = producer
        self.name = unique("rush")
        self.key = producer.key(f"reply:{self.name}")
        self.fields = {"event": event, "reply_to": self.key} | fields
        self.ids = []

    def push(self, count):
        ids = [f"{self.name}-{n}" for n in range(len(self.ids), len(self.ids) + count)]
        self.ids += ids
        self.producer.push_many(self.fields | {"id": id} for id in ids)
        return self

    def answered(self):
        return self.producer.redis.llen(self.key)

    def wait_for(self, count):
        wait_until(lambda: self.answered() >= count, f"{count} replies")

    def replies(self):
        """Waits for exactly one reply to each request, and gives them in push order."""
        self.wait_for(len(self.ids))
        self.producer.wait_drained()
        replies = [json.loads(text) for text in self.producer.redis.lrange(self.key, 0, -1)]
        by_id = {reply["id"]: reply for reply in replies}
        assert len(replies) == len(by_id) == len(self.ids)
        return [by_id[id] for id in self.ids]

    def expect_first(self, site, count):
        """Asserts that just the first `count` got in, by the replies and by the roster."""
        statuses = [reply["status"] for reply in self.replies()]
        assert statuses == ["confirmed"] * count + ["full"] * (len(self.ids) - count)
        assert set(site.roster(self.fields["event"])) == set(self.ids[:count])
