"""Which tests a run takes: the quick ones, all of them, or a slice of the slow ones."""

import hashlib
from fnmatch import fnmatch

import pytest

SLICE_SIZE = 12

# What cannot be in a slice that is to take a few minutes. Only `--all` runs these.
TOO_LONG_FOR_A_SLICE = [
    # They build another binary or the package, and some then boot a machine or run a whole suite.
    "*/test_other_builds.py::*", "*/test_redis_tls.py::*", "*/test_old_servers.py::*",
    "*/test_install.py::*", "*/test_service.py::*", "*/test_upgrade.py::*", "*/test_bench.py::*",
    "*::test_a_released_client_*",
    # They work on 100,000 rows or more, or strike hundreds of faults.
    "*00000]", "*million*", "*/test_console_scale.py::*", "*_huge_*",
    "*::test_memory_*", "*_200_000_*", "*/test_chaos.py::*", "*/test_client_chaos.py::*",
    "*::test_three_hundred_scans_*",
    "*::test_every_exchange_can_fail*", "*/heavy_work/*",
]
# Nor has a slice any that needs more than the packages of `dev`, so that it runs on any machine.
NEED_MORE_THAN_PACKAGES = [
    # They fetch a program or a library.
    "*predis-[23]*", "*_redis_6_*", "*galera*", "*stunnel*", "*/test_console_proxy.py::*",
    "*/test_alerts.py::*",
    # They make a namespace, which a container may forbid.
    "*/test_full_disk.py::*",
]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--all", action="store_true", help="also run the tests marked slow")
    parser.addoption("--slice", metavar="SEED",
                     help=f"run only the {SLICE_SIZE} slow tests that this text picks")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: runs only with --all, or in a slice")


def is_slow(item: pytest.Item) -> bool:
    return item.get_closest_marker("slow") is not None


def pick_slice(seed: str, names: list[str]) -> set[str]:
    """Each function is as likely as any other, however many cases it has."""
    def rank(name: str) -> bytes:
        return hashlib.sha256(f"{seed} {name}".encode()).digest()

    left_out = TOO_LONG_FOR_A_SLICE + NEED_MORE_THAN_PACKAGES
    short = [name for name in names if not any(fnmatch(name, pattern) for pattern in left_out)]
    cases = {name.partition("[")[0]: name for name in sorted(short, key=rank)}
    return {cases[function] for function in sorted(cases, key=rank)[:SLICE_SIZE]}


@pytest.hookimpl(trylast=True)  # type: ignore[misc]  # Debian 12's pluggy has no types.
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if seed := config.getoption("--slice"):
        kept = pick_slice(seed, [item.nodeid for item in items if is_slow(item)])
    else:
        kept = {item.nodeid for item in items if config.getoption("--all") or not is_slow(item)}
    config.hook.pytest_deselected(items=[item for item in items if item.nodeid not in kept])
    items[:] = [item for item in items if item.nodeid in kept]
