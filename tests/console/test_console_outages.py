"""The console outlasts each thing that it needs, and says which is away."""

from signal import SIGCONT, SIGSTOP

import pytest

from faults.backup import Backup
from harness import RedisServer, Site, wait_until
from harness.browser import address
from harness.console import Console

pytestmark = pytest.mark.slow


@pytest.fixture
def site(spare_database):
    with RedisServer() as redis, Site(spare_database, redis) as site:
        site.migrate()
        site.start()
        site.producer.ask(op="set_event", event="gig", capacity=5)
        yield site


def start_restock(browser):
    browser.click("Restock")
    browser.type("How many", 2)


def test_each_outage_is_named_and_a_form_outlasts_it(browser, site):
    with Console(site.settings) as console:
        browser.open(console.url + address("event", "gig", "supply"))
        start_restock(browser)
        for stop, start, words in [(site.daemons[0].stop, site.start, "No daemon is active"),
                                   (site.redis.stop, site.redis.start, "Redis is away"),
                                   (site.database.stop, site.database.start, "database is away")]:
            stop()
            try:
                browser.see(words, "#trouble")
                browser.click("Record it")
                browser.see("Nothing was changed", "dialog")
            finally:
                start()
            browser.see("Running", "#health")
        browser.submit("Record it")
        browser.see("Confirmed 0 of 7")


def test_it_starts_without_the_database_and_the_page_appears_by_itself(browser, site):
    site.database.stop()
    with Console(site.settings) as console:
        try:
            browser.open(console.url)
            browser.see("This page cannot be shown yet")
        finally:
            site.database.start()
        browser.see("gig On sale")


def test_a_frozen_database_is_named_too(site):
    with Console(site.settings) as console:
        console.sign_in()
        assert "database_trouble" not in console.get("status")
        site.database.signal(SIGSTOP)
        try:
            wait_until(lambda: "database_trouble" in console.get("status"))
        finally:
            site.database.signal(SIGCONT)
        assert console.get("events")["events"][0]["name"] == "gig"


def test_a_change_that_was_given_up_on_never_takes_effect_later(site):
    with Console(site.settings) as console:
        console.sign_in()
        site.daemons[0].signal(SIGSTOP)
        assert console.change(op="restock", event="gig", quantity=1).status == 504
        site.daemons[0].signal(SIGCONT)
        assert site.producer.ask(op="get_event", event="gig")["capacity"] == 5


def test_a_restart_asks_for_the_password_and_keeps_what_was_typed(browser, site):
    with Console(site.settings) as console:
        browser.open(console.url + address("event", "gig", "supply"))
        start_restock(browser)
    browser.see("The console cannot be reached", "#trouble")
    with Console(site.settings, port=console.port):
        browser.sign_in()
        browser.submit("Record it")
        browser.see("Confirmed 0 of 7")


def test_a_banner_says_that_the_daemon_waits_for_resume(browser, site):
    backup = Backup(site)
    site.producer.ask(event="gig")
    site.daemons[0].stop()
    backup.restore()
    site.start(wait=False)
    with Console(site.settings) as console:
        browser.open(console.url + address("event", "gig", "supply"))
        browser.see("The daemon waits for “headcount resume”", "#trouble")
        assert "gone back" in browser.text("#trouble") and "No daemon" not in browser.text()
        start_restock(browser)
        browser.click("Record it")
        assert "headcount resume" in browser.refusal()[1]
        assert site.run("resume").returncode == 0
        browser.see("Running", "#health")
        browser.submit("Record it")
        browser.see("Confirmed 0 of 7")
