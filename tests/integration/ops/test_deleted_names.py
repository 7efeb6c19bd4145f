"""A name that is deleted again and again, as by a test suite or a nightly import."""

import pytest

from contract import LONG_WORK_S, Event, expect, statuses
from costs import ask_in_batches, assert_cheap, sizes, wait_until_settled
from harness import wait_until

A_DAY_S = 24 * 3600


@pytest.mark.parametrize("count", sizes(30, 1_000))
def test_a_request_costs_few_rows_however_often_its_name_was_deleted(quiet_site, count):
    producer = quiet_site.producer
    event = Event(producer, capacity=9)
    lives = [request for _ in range(count) for request in (
        event.request(), event.request("delete_event", force=True),
        event.request("set_event", capacity=9))]
    assert statuses(ask_in_batches(producer, lives)) == ["confirmed", "ok", "ok"] * count
    wait_until_settled(quiet_site, LONG_WORK_S)
    assert_cheap(quiet_site, 50, new=lambda: expect(event.register(), "confirmed"),
                 old=lambda: expect(producer.ask(lives[3]), "unknown_event"))

    *repeats, _ = ask_in_batches(producer, lives)
    assert statuses(repeats) == (["unknown_event", "ok", "unknown_event"] * count)[:-1]
    expect(event.get(), "ok", confirmed=1)


def test_the_ids_of_each_deletion_last_for_their_own_week(clock):
    site, producer = clock.site, clock.producer
    event = Event(producer, capacity="unlimited")
    lives = []
    for count in 1, 4_100, 1:  # The second takes several pages.
        lives.append([*(event.request() for _ in range(count)),
                      event.request("delete_event", force=True)])
        ask_in_batches(producer, lives[-1])
        event.set(capacity="unlimited")
        wait_until_settled(site, LONG_WORK_S)
        clock.advance(A_DAY_S)
    assert site.value("SELECT COUNT(*) FROM headcount_deleted_events") == 1

    def assert_remembered(life):
        *registrations, deletion = ask_in_batches(producer, life)
        assert set(statuses(registrations)) == {"unknown_event"}
        expect(deletion, "ok", replayed=True)

    clock.advance(4 * A_DAY_S - 1)
    assert_remembered(lives[0])
    clock.advance(2)
    wait_until(lambda: not site.query("SELECT 1 FROM headcount_requests WHERE forget_ms <= %s",
                                      clock.now_ms), "the pruning")
    assert_remembered(lives[1])
    assert_remembered(lives[2])
    expect(producer.ask(lives[0][0]), "confirmed")
    assert "replayed" not in expect(producer.ask(lives[0][1]), "ok")
