"""A rush with a failover in the middle."""

from faults.crowd import Crowd
from faults.workload import Scene
from harness import wait_until


class Sale:
    """Several thousand mixed requests, pushed in parts so that faults can come between them."""

    def __init__(self, producer):
        self.crowd = Crowd(producer)
        self.scenes = [Scene(seed) for seed in range(40)]
        self.crowd.push(request for scene in self.scenes for request in scene.opening)
        self.crowd.settle()

    def next_part(self):
        return [request for _ in range(12) for scene in self.scenes for request in scene.burst(5)]

    def push_part(self):
        """Returns as soon as the daemon is at work on it."""
        first = len(self.crowd.pushes)
        self.crowd.push(self.next_part())
        wait_until(lambda: self.crowd.producer.redis.exists(self.crowd.pushes[first].key),
                   "the first reply")
