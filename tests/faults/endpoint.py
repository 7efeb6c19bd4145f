"""A daemon's metrics and health, over HTTP."""

import http.client
from contextlib import closing

from harness import free_port, wait_until
from harness.waiting import PATIENCE_S


class Endpoint:
    def __init__(self):
        self.port = free_port()
        self.listen = f"127.0.0.1:{self.port}"

    def get(self, path, method="GET"):
        with closing(http.client.HTTPConnection(self.listen, timeout=PATIENCE_S)) as connection:
            connection.request(method, path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def metrics(self):
        samples = [line.split() for line in self.get("/metrics")[1].splitlines() if line[0] != "#"]
        return {name.removeprefix("headcount_"): float(value) for name, value in samples}

    def wait_for_health(self, status, text):
        wait_until(lambda: self.get("/healthz") == (status, f"{text}\n"), text)

    def overlaps(self):
        """How many batches that followed another have committed, and how many were discarded."""
        metrics = self.metrics()
        return tuple(int(metrics[f'overlapped_batches_total{{outcome="{outcome}"}}'])
                     for outcome in ("committed", "discarded"))
