"""Waiting for a condition, in place of sleeping."""

import time
from typing import Callable, Optional, TypeVar

T = TypeVar("T")

# Only a failure waits this long, so it is generous enough for a loaded machine.
PATIENCE_S = 60.0


def wait_until(condition: Callable[[], Optional[T]], what: str = "a condition",
               timeout_s: float = PATIENCE_S) -> T:
    """Returns the first true value of `condition`, or raises TimeoutError naming `what`."""
    deadline = time.monotonic() + timeout_s
    pause_s = 0.002
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s:g} s for {what}")
        time.sleep(pause_s)
        pause_s = min(pause_s * 1.5, 0.05)
    return value
