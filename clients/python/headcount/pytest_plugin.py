"""Fixtures, which pytest finds by itself once this package is installed."""

from collections.abc import Iterator

import pytest

from .client import Client
from .sandbox import Sandbox


@pytest.fixture(scope="session")
def headcount_session_sandbox() -> Iterator[Sandbox]:
    """The one sandbox of this process, for fixtures that outlast a test."""
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def headcount_sandbox(headcount_session_sandbox: Sandbox) -> Sandbox:
    """An empty sandbox, on the real clock."""
    headcount_session_sandbox.reset()
    return headcount_session_sandbox


@pytest.fixture
def headcount_client(headcount_sandbox: Sandbox) -> Iterator[Client]:
    """A client of `headcount_sandbox`."""
    with Client(headcount_sandbox.redis_url) as client:
        yield client
