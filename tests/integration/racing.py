"""Calls that start at the same moment."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier


def race(function, cases):
    """Calls `function` in a thread for each case, and returns the results in the cases' order."""
    cases = list(cases)
    start = Barrier(len(cases))

    def run(case):
        start.wait()
        return function(case)

    with ThreadPoolExecutor(len(cases)) as threads:
        return list(threads.map(run, cases))


def tally(results):
    return Counter(result.status for result in results)
