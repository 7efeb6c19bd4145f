"""What the fault and failover tests share: a proxy, a workload, and the audit of the promises."""

import pytest

pytest.register_assert_rewrite(
    "faults.comparison", "faults.crowd", "faults.feed", "faults.order_audit", "faults.promises",
    "faults.rush")
