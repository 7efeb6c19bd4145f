"""headcount archive"""

import pytest

from contract import Event, new_pool, statuses
from costs import ask_in_batches, fill
from terminal import running

WEEK_S = 7 * 24 * 3600


def archive(clock, *arguments, age_s=WEEK_S):
    return clock.site.run("archive", "--before", clock.after(-age_s), *arguments)


def test_it_archives_what_a_dry_run_counted(clock):
    site = clock.site
    mug, cap = (Event(clock.producer, capacity=9) for _ in range(2))
    pool = new_pool(clock.producer, "abc")
    for event in mug, cap, pool:
        event.cancel(event.register())
        event.burst(2)
    clock.advance(WEEK_S + 1)
    mug.cancel(mug.register())
    for arguments, summary, left in [
            ([cap.name], "1 registration {} in 1 event", 9),
            ([], "2 registrations {} in 3 events", 7),
            (["--sales"],
             "4 registrations {} in 3 events; sales stay in 1 with codes or seats", 3)]:
        for flags, verb in (["--dry-run"], "would be archived"), ([], "archived"):
            done = archive(clock, *arguments, *flags)
            assert (done.returncode, done.stdout, done.stderr) == (
                0, summary.format(verb) + "\n", "")
        assert site.value("SELECT COUNT(*) FROM headcount_roster") == left
    site.check()


@pytest.mark.slow
def test_it_reaches_every_event(clock):
    names = [f"sku-{n}" for n in range(1_001)]
    requests = [{"op": op, "event": name, "quantity": 1}
                for op in ("restock", "register") for name in names]
    assert set(statuses(ask_in_batches(clock.producer, requests))) == {"ok", "confirmed"}
    clock.advance(WEEK_S + 1)
    assert archive(clock, "--sales").stdout == "1001 registrations archived in 1001 events\n"


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_it_says_why_it_cannot(clock, flags):
    pool = new_pool(clock.producer, "a")
    for done, cause in [
            (clock.site.run("archive", *flags), "--before TIME is required"),
            (clock.site.run("archive", "--before", "last year", *flags), "--before must be"),
            (archive(clock, *flags, age_s=WEEK_S - 1), "at least 7 days ago"),
            (archive(clock, "nowhere", *flags), 'no event "nowhere"'),
            (archive(clock, pool.name, "--sales", *flags), "leave out --sales")]:
        assert done.returncode == 2 and cause in done.stderr, done.stderr


def test_a_terminal_shows_the_progress_within_an_event(site):
    site.start()
    fill(site, Event(site.producer, capacity=1), 2_500, "cancelled")
    with site.database.connect(site.name, autocommit=False) as connection:
        connection.cursor().execute("SELECT 1 FROM headcount_registrations"
                                    " WHERE event_id = 1 AND seq = 2400 FOR UPDATE")
        with running(site.settings, "archive", "--before", "2001-01-01T00:00:00Z",
                     rows=24) as command:
            command.wait_for("2000 registrations so far")
            connection.commit()
            assert command.finish() == 0
            assert command.output.endswith("\x1b[K2500 registrations archived in 1 event\r\n")


@pytest.mark.slow
def test_progress_keeps_it_from_timing_out(site):
    site.start()
    fill(site, Event(site.producer, capacity=1), 300_000, "cancelled")
    done = site.run("archive", "--before", "2001-01-01T00:00:00Z", "--timeout", "2")
    assert done.stdout == "300000 registrations archived in 1 event\n", done.stderr


def test_it_gives_up_without_a_daemon(clock):
    Event(clock.producer, capacity=1)
    clock.advance(0, start=False)
    done = archive(clock, "--timeout", "0.6")
    assert done.returncode == 2 and "run this again" in done.stderr
