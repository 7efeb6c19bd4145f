"""After an outage, very many events have holds that are over."""

import pytest

from contract import LONG_WORK_S, Event, expect, statuses
from costs import ask_in_batches, make_holds_due
from harness import wait_until


def fall_due(site, hold_counts):
    """Makes an event for each count, and leaves the daemon stopped."""
    events = {f"due-{n}": count for n, count in enumerate(hold_counts)}
    ask_in_batches(site.producer, ({"op": "restock", "event": name, "quantity": count}
                                   for name, count in events.items()))
    holds = ask_in_batches(site.producer, ({"op": "hold", "event": name, "seconds": 3_600 + n}
                                           for name, count in events.items() for n in range(count)))
    assert set(statuses(holds)) == {"held"}
    site.daemons[-1].stop()
    make_holds_due(site, "due-")


@pytest.mark.slow
@pytest.mark.parametrize("hold_counts, connections", [
    pytest.param([5] * 500, 8, id="few"), pytest.param([5] * 500, 1, id="one connection"),
    pytest.param(([1] * 19 + [3]) * 5_000, 8, id="many")])
def test_due_events_share_commits_and_hold_up_no_request(quiet_site, hold_counts, connections):
    site, hold_count = quiet_site, sum(hold_counts)
    other = Event(site.producer, capacity="unlimited")
    fall_due(site, hold_counts)

    def commits():
        return site.database.status("Com_commit")["Com_commit"]

    def grant_and_see_if_done():
        before = commits()
        expect(other.register(), "confirmed")
        commits_ahead.append(commits() - before - 1)
        return site.producer.redis.xlen(site.producer.key("notices")) == hold_count

    commits_ahead, at_start = [], commits()
    site.start(database_connections=connections)
    wait_until(grant_and_see_if_done, "the expiries", LONG_WORK_S)
    for_expiries = commits() - at_start - len(commits_ahead)
    print(f"{for_expiries} commits, and at most {max(commits_ahead)} ahead of a request")
    assert for_expiries < min(hold_count / 100, 1_000) and max(commits_ahead) < 30
    assert site.value("SELECT SUM(held) FROM headcount_events") == 0
