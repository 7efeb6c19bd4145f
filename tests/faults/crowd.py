"""Producers that keep a record of every push and reply, for the audit."""

import json
import time
from dataclasses import dataclass, field

from harness import unique, wait_until
from harness.waiting import PATIENCE_S


@dataclass
class Push:
    request: dict
    key: str  # Each push has a reply list of its own, so a missing or a second reply shows.
    place: int = None  # In a batch message, whose requests share its list.
    replies: list = field(default_factory=list)

    def own(self, reply):
        return reply if self.place is None else reply["replies"][self.place]


class Crowd:
    def __init__(self, producer):
        self.producer = producer
        self.name = unique("crowd")
        self.pushes = []

    def key(self, number):
        return self.producer.key(f"reply:{self.name}:{number}")

    def push(self, requests, as_batch=False):
        first = len(self.pushes)
        if as_batch:
            self.pushes += [Push(request, self.key(first), n) for n, request in enumerate(requests)]
            self.producer.push({"id": f"{self.name}:{first}", "op": "batch", "requests": requests})
        else:
            self.pushes += [Push(request, self.key(n)) for n, request in enumerate(requests, first)]
            self.producer.push_many(push.request | {"reply_to": push.key}
                                    for push in self.pushes[first:])

    def collect(self):
        """Reads the reply lists without emptying them."""
        keys = list({push.key for push in self.pushes})
        pipeline = self.producer.redis.pipeline(transaction=False)
        for key in keys:
            pipeline.lrange(key, 0, -1)
        lists = {key: list(map(json.loads, texts)) for key, texts in zip(keys, pipeline.execute())}
        for push in self.pushes:
            if len(lists[push.key]) > len(push.replies):
                push.replies = [push.own(reply) for reply in lists[push.key]]

    def settle(self):
        """Waits for the queue to drain, which is enough while Redis loses nothing."""
        self.producer.wait_drained()
        self.collect()

    def decisions(self):
        """Each request with each reply that reports a decision on it."""
        return [(push.request, reply) for push in self.pushes for reply in push.replies
                if reply["status"] != "busy"]

    def unanswered(self):
        answered = {request["id"] for request, _ in self.decisions()}
        return list({push.request["id"]: push.request for push in self.pushes
                     if push.request["id"] not in answered}.values())

    def retry_until_answered(self, silence_s=1):
        """Does what a producer should: after silence or `busy`, pushes the same request again."""
        deadline = time.monotonic() + PATIENCE_S
        while self.collect() or self.unanswered():
            assert time.monotonic() < deadline, f"{len(self.unanswered())} were never answered"
            self.push(self.unanswered())
            try:
                wait_until(lambda: self.producer.backlog() == 0, timeout_s=silence_s)
            except TimeoutError:
                continue
        self.settle()
