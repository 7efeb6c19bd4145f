"""`./dev soak`: both chaos runs on new seeds, until $SOAK_MINUTES have passed."""

import itertools
import os
import random
import time
from collections import Counter

from clients.installed import install_node, install_php, install_python

from .caller_chaos import ALL_CALLER_FAULTS, audited_caller_chaos
from .chaos import SERVER_FAULTS, audited_chaos
from .daemons import peak_memory_mib

# Each half of a round: one of every kind of fault, and one in which no daemon is replaced.
FAULTS_IN_A_HALF = 48
MOST_GROWTH_MIB = 16


def peak_mib(chaos):
    chaos.site.producer.wait_drained()
    return max(peak_memory_mib(daemon) for daemon in chaos.site.daemons if daemon.running)


def run_round(chaos):
    """Returns the surviving daemons' peak memory, before and after most of their work."""
    chaos.run(FAULTS_IN_A_HALF)
    chaos.run(FAULTS_IN_A_HALF // 4, SERVER_FAULTS)
    early_mib = peak_mib(chaos)
    chaos.run(FAULTS_IN_A_HALF * 3 // 4, SERVER_FAULTS)
    return early_mib, peak_mib(chaos)


def check_overlaps(committed, discarded):
    """About half commit. With far fewer, the audits would say little about overlap."""
    assert committed > discarded / 4, f"{committed} overlapped batches committed, {discarded} not"


def test_soak(monkeypatch, tmp_path):
    for install in install_python, install_node, install_php:
        install(tmp_path)
    # Otherwise ASan keeps freed memory, which would look like growth.
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=1")
    deadline = time.monotonic() + 60 * float(os.environ["SOAK_MINUTES"])
    survived = Counter()
    committed = discarded = 0
    for seed in itertools.count(int(os.environ.get("SOAK_SEED", random.randrange(10**9)))):
        print(f"seed {seed}: ", end="", flush=True)
        with audited_chaos(seed) as chaos:
            early_mib, late_mib = run_round(chaos)
        print(f"{len(chaos.struck)} faults, {len(chaos.crowd.pushes):,} requests, "
              f"overlapped batches (committed, discarded) {chaos.overlaps()}, "
              f"payments in time (all, decided after the end) {chaos.payments}, "
              f"peak memory {early_mib:.0f} MiB and later {late_mib:.0f} MiB")
        assert late_mib < early_mib + MOST_GROWTH_MIB
        with audited_caller_chaos(seed, tmp_path) as caller_chaos:
            caller_chaos.run(len(ALL_CALLER_FAULTS), ALL_CALLER_FAULTS)
        survived.update(chaos.struck + caller_chaos.struck)
        committed += chaos.overlaps()[0]
        discarded += chaos.overlaps()[1]
        if time.monotonic() > deadline:
            break
    print(f"Survived {survived.total():,} faults with every promise kept:")
    for fault, count in sorted(survived.items()):
        print(f"{count:8,}  {fault.replace('_', ' ')}")
    print(f"Of the batches that overlapped, {committed:,} committed "
          f"and {discarded:,} were discarded.")
    check_overlaps(committed, discarded)
