"""The five promises and the feed, under every kind of fault. `./dev soak` goes on for longer."""

import pytest

from faults.chaos import audited_chaos


@pytest.mark.parametrize("seed, faults", [(1, 11), pytest.param(2, 200, marks=pytest.mark.slow)])
def test_the_promises_survive_chaos(seed, faults):
    with audited_chaos(seed) as chaos:
        chaos.run(faults)
    in_time, decided_late = chaos.payments
    print(f"{in_time} payments came in time, and {decided_late} of them waited past the end")
    assert decided_late
