"""Each exchange of a small run with either server fails once, in each way that a network can.

Counting all exchanges would not name the same one twice, because the daemon also polls and pings
by the clock. So a rehearsal lists them as "the Nth message of its kind".
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from faults.crowd import Crowd
from faults.promises import audit
from faults.proxy import Fault, Proxy
from faults.sites import site_on
from faults.wire import is_claim, is_commit, is_reply
from faults.workload import Scene

FAULTS = [Fault.CUT, Fault.CUT_ANSWER, Fault.SWALLOW, Fault.DELAY]
# Most of a run is waiting for a hold to expire or a deadline to pass.
SIDE_BY_SIDE = 12
MOST_ENCORES = 20


def play(crowd):
    scene = Scene(seed=7)
    crowd.push(scene.opening + scene.flash_sale())
    crowd.settle()
    crowd.push(scene.burst(40))
    crowd.settle()


def small_run(servers, name, *spoil):
    """Audits a run with one spoiled exchange, or none. Returns the kinds of message it had."""
    with site_on(*servers) as site, Proxy(getattr(site, name)) as proxy:
        trap = proxy.spoil(*spoil) if spoil else None
        crowd = Crowd(site.producer)
        with site.start(wait=False, database_connections=2, **proxy.settings):
            play(crowd)
            audit(site, crowd)
            # A run can need fewer messages of some kind than the rehearsal did.
            for _ in range(MOST_ENCORES):
                if trap and not trap.sprung.is_set():
                    proxy.cut()
                    play(crowd)
                    audit(site, crowd)
            assert not trap or trap.sprung.is_set()
            return list(proxy.kinds)


def side_by_side(servers, cases):
    """`cases` maps a label to the arguments of a run."""
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        runs = {label: pool.submit(small_run, servers, *case) for label, case in cases.items()}
    failures = {label: run.exception() for label, run in runs.items() if run.exception()}
    assert not failures, "\n".join(f"{label}: {error!r}" for label, error in failures.items())


def test_lost_answers_to_commit_claim_and_reply_change_nothing(database, redis_server):
    # The first commit only raises the epoch, and the first claim may find nothing.
    exchanges = [("database", is_commit), ("redis", is_claim), ("redis", is_reply)]
    side_by_side((database, redis_server), {
        f"{fault.name} at {matches.__name__}": (name, fault, matches, 2)
        for name, matches in exchanges for fault in (Fault.CUT_ANSWER, Fault.SWALLOW)})


@pytest.mark.slow
@pytest.mark.parametrize("name", ["database", "redis"])
def test_every_exchange_can_fail(database, redis_server, name):
    servers = database, redis_server
    kinds = Counter(small_run(servers, name))
    print(f"{kinds.total()} exchanges: {dict(kinds)}")
    side_by_side(servers, {
        f"{fault.name} at {kind} number {nth}": (name, fault, lambda m, k=kind: m.kind == k, nth)
        for kind, count in kinds.items() for nth in range(1, count + 1) for fault in FAULTS})
