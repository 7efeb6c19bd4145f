"""What each caller was told is what the rows show, whatever fails meanwhile."""

import pytest

from faults.caller_chaos import ALL_CALLER_FAULTS, CALLER_FAULTS, audited_caller_chaos


@pytest.mark.slow
@pytest.mark.parametrize("seed, count, faults", [
    pytest.param(1, 5, CALLER_FAULTS, id="5"),
    pytest.param(2, 55, ALL_CALLER_FAULTS, id="55")])
def test_a_refusal_changed_nothing_and_a_success_is_there(installation, seed, count, faults):
    with audited_caller_chaos(seed, installation) as chaos:
        chaos.run(count, faults)
    print(chaos.outcomes, chaos.payments)
    assert chaos.outcomes["success"] and chaos.outcomes["refusal"]
    assert chaos.payments["confirmed"] and chaos.payments["wrong_state"]
