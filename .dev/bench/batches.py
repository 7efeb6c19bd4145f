"""Rounds in which many requests share one message."""

import json
import time
from dataclasses import replace
from typing import Optional

from .figures import Timing
from .generator import burst, producers
from .rush import Rush, random_name
from .stage import Stage
from .throughput import check_burst, check_crowd, open_events, requests_of


def with_ordered_ids(rush: Rush) -> Rush:
    """Like UUIDs of version 7, which start with the time: here a hundred in each millisecond."""
    now_ms = time.time_ns() // 1_000_000
    times = (f"{now_ms + number // 100:012x}" for number in range(len(rush.asks)))
    return replace(rush, asks=[ask._replace(id=f"{start[:8]}-{start[8:]}{ask.id[13:]}")
                               for start, ask in zip(times, rush.asks)])


def batches_round(stage: Stage, rush: Rush, size: int, clients: Optional[int] = None,
                  **settings: object) -> Timing:
    """A burst, or with `clients` that many which each wait for one batch's reply at a time."""
    requests = list(requests_of(rush))
    batches = [{"id": random_name(), "op": "batch", "requests": requests[first:first + size]}
               for first in range(0, len(requests), size)]
    with stage.running_site(**settings) as site:
        open_events(site, rush)
        result = stage.generator.run(
            producers(site, batches, clients) if clients else burst(site, batches))
        result = replace(result, replies=[json.dumps(reply) for text in result.replies
                                          for reply in json.loads(text).get("replies", [])])
        if clients:
            check_crowd(site, rush, result)
        else:
            check_burst(site, rush, result)
        return result.timing
