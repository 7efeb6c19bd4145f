"""A round that shows what open consoles cost a burst."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from harness.console import Console

from .figures import Timing
from .generator import burst
from .rush import Rush
from .stage import Stage
from .throughput import check_burst, event_name, open_events, requests_of

# What each page asks for, and its shortest pause in seconds. A page that gets slow answers pauses
# for longer, which these do not.
OVERVIEW = [("status", 2), ("traffic", 2), ("events", 2), ("rejected", 10)]
SUMMARY = [("status", 2), ("event", 2), ("event", 2), ("sales", 10)]
REGISTRATIONS = [("status", 2), ("event", 2), ("registrations", 2)]
OPEN_PAGES = 4 * [OVERVIEW] + 3 * [SUMMARY] + 3 * [REGISTRATIONS]


def poll(console: Console, event: str, stop: Event) -> None:
    """The browsers are elsewhere, so only their calls are made here."""
    calls = [call for page in OPEN_PAGES for call in page]
    due_s = [time.monotonic() + random.uniform(0, pause_s) for _, pause_s in calls]
    while not stop.wait(min(due_s) - time.monotonic()):
        next_call = due_s.index(min(due_s))
        path, pause_s = calls[next_call]
        console.get(path, event=event)
        due_s[next_call] += pause_s


def consoles_round(stage: Stage, rush: Rush) -> Timing:
    [event] = map(event_name, rush.capacities)
    stop = Event()
    with (stage.running_site() as site, Console(site.settings) as console,
          ThreadPoolExecutor() as pool):
        open_events(site, rush)
        console.sign_in()
        console.get("event", event=event)
        polling = pool.submit(poll, console, event, stop)
        try:
            result = stage.generator.run(burst(site, requests_of(rush)))
        finally:
            stop.set()
        polling.result()
        check_burst(site, rush, result)
        return result.timing
