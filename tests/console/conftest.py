"""One console and one browser serve all the tests that keep to events of their own."""

import sys
from pathlib import Path

import pytest

from harness import Site
from harness.browser import NARROW, WIDE, Browser, address
from harness.console import Console
from harness.network import Network

# For the helpers that fill a large event and count the rows that are read.
sys.path.append(str(Path(__file__).resolve().parents[1] / "integration"))


@pytest.fixture(scope="session")
def console_site(database, redis_server):
    with Site(database, redis_server) as site:
        site.migrate()
        site.start(feed_enabled=True)
        yield site
        site.check()


@pytest.fixture
def producer(console_site):
    return console_site.producer


@pytest.fixture(scope="session")
def console(console_site):
    with Console(console_site.settings) as console:
        console.sign_in()
        yield console


@pytest.fixture(scope="session")
def chromium():
    with Browser() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    """No script may fail, and the content security policy may have nothing to refuse."""
    chromium.resize(*WIDE)
    yield chromium
    chromium.driver.get("about:blank")
    assert chromium.take_errors() == []


@pytest.fixture
def phone(browser):
    browser.resize(*NARROW)
    return browser


@pytest.fixture
def visit(browser, console):
    return lambda *parts: browser.open(console.url + address(*parts))


@pytest.fixture
def network(console):
    with Network(console.port) as network:
        yield network


@pytest.fixture
def read(producer):
    """A registration's fields, or without a name the event's."""
    def read(event, name=None):
        return producer.ask(op="get_registration" if name else "get_event", event=event,
                            registration=name)

    return read
