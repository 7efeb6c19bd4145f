"""Work that could grow faster than the job, counted in rows, statements or bytes."""

import itertools

import pytest

from contract import LONG_WORK_S, Event, expect, new_hall, statuses
from costs import assert_cheap, assert_small, fill, insert_rows, set_tallies, sizes
from faults.daemons import start_capped
from faults.proxy import Proxy
from terminal import on_terminal


@pytest.mark.slow
def test_promoting_waiters_who_all_differ_takes_few_round_trips(site):
    options = [str(number) for number in range(90)]
    pairs = list(itertools.combinations(options, 2))[:4000]
    with Proxy(site.database) as proxy, site.start(**proxy.settings):
        event = Event(site.producer, capacity=0, waitlist=True, options=dict.fromkeys(options, 99))
        site.producer.ask_many(event.request(options=pair) for pair in pairs)
        before = len(proxy.kinds)
        event.restock(quantity=len(pairs))
        expect(event.get(), "ok", confirmed=len(pairs), waiting=0)
        # Notices are delivered without the event's lock, and an idle daemon polls by the clock.
        trips = [kind for kind in proxy.kinds[before:]
                 if kind not in ("SELECT headcount_outbox", "DELETE headcount_outbox", "ping")]
    assert len(trips) < 100, trips


def test_the_steps_of_a_cart_and_the_lines_of_an_order_load_their_rows_together(site):
    with Proxy(site.database) as proxy, site.start(**proxy.settings):
        halls = [new_hall(site.producer, [("A", 1, 3)]).name for _ in range(20)]
        steps = [{"event": hall} for hall in halls]
        order = {"op": "set_order", "order": "1"}
        split = {"a": {"events": halls, "quantity": 20}}
        for request, status in [
                ({"op": "all", "steps": steps}, "ok"),
                ({"op": "any", "steps": steps, "quantity": 40, "dry_run": True}, "possible"),
                (order | {"lines": dict(zip(halls, steps))}, "held"),
                (order | {"order": "2", "lines": split}, "held")]:
            before = len(proxy.kinds)
            expect(site.producer.ask(request), status)
            assert proxy.kinds[before:].count("SELECT headcount_runs") == 1


@pytest.mark.parametrize("count", sizes(3_000, 100_000))
@pytest.mark.parametrize("state", ["cancelled", "confirmed"])
def test_a_user_with_many_registrations_costs_few_rows(quiet_site, state, count):
    event = Event(quiet_site.producer, capacity="unlimited")
    fill(quiet_site, event, count, state, user_key="'ann'")
    limit = count * (state == "confirmed") + 2
    event.set(max_per_user=limit)
    expect(event.register(user="ann"), "confirmed")  # Only this one may add them all up.
    quiet_site.daemons[0].stop()
    quiet_site.start()
    assert_cheap(
        quiet_site, 1000,
        register=lambda: expect(event.register(user="ann"), "confirmed"),
        refuse=lambda: expect(event.register(user="ann"), "user_limit"),
        cancel=lambda: expect(event.cancel(registration="r1"), "cancelled"),
        refuse_again=lambda: expect(event.register(user="ann", quantity=2), "user_limit"))
    quiet_site.check()


def test_an_event_without_a_limit_for_users_keeps_no_totals(quiet_site):
    event = Event(quiet_site.producer, capacity="unlimited")
    fill(quiet_site, event, 3_000, user_key="'ann'")
    assert_cheap(quiet_site, register=lambda: expect(event.register(user="ann"), "confirmed"),
                 cancel=lambda: expect(event.cancel(registration="r1"), "cancelled"))
    assert quiet_site.value("SELECT COUNT(*) FROM headcount_user_totals") == 0


@pytest.mark.parametrize("count", sizes(60, 2_000))
def test_cancelling_many_codes_is_spread_over_transactions(site, count):
    def version():
        return site.value("SELECT version FROM headcount_events")

    daemon = start_capped(site, 1024)
    pool, codes = Event(site.producer, codes=True), 1000 * count
    insert_rows(site, "codes", pool, codes, ordinal="n", code_key="n", spelling="n",
                state="'issued'", registration_seq="(n + 999) DIV 1000", redeemed_ms=0)
    ordinals = ", ".join(f"1000 * n - {back}" for back in reversed(range(1000)))
    fill(site, pool, count, quantity=1000, codes=f"CONCAT_WS(',', {ordinals})")
    set_tallies(site, pool, capacity=codes, last_code=codes, codes_used_to=codes)
    before = version()
    replies = site.producer.ask_many((pool.request("cancel", registration=f"r{n + 1}")
                                      for n in range(count)), LONG_WORK_S)
    assert set(statuses(replies)) == {"cancelled"}
    assert codes / (version() - before) < 50_000
    assert_small(daemon)
    assert site.value("SELECT COUNT(*) FROM headcount_codes WHERE state = 'void'") == codes


@pytest.mark.parametrize("count", sizes(1_000, 10_000))
def test_check_takes_many_events_to_a_statement_and_shows_progress(quiet_site, count):
    quiet_site.producer.ask_many({"op": "restock", "event": n, "quantity": 1} for n in range(count))
    quiet_site.daemons[0].stop()

    def counters():
        return (quiet_site.database.status("Questions")
                | quiet_site.database.status("Created_tmp_disk_tables"))

    before = counters()
    output = on_terminal(quiet_site.settings, "check")
    costs = {name: value - before[name] for name, value in counters().items()}
    assert max(costs.values()) < count / 5, costs
    assert f"Checked {count} events: no differences." in output
    assert "\r" in output.replace("\r\n", ""), "no line of progress was overwritten"


@pytest.mark.slow
def test_recounting_a_huge_event_is_no_outage_and_holds_up_no_other(site):
    count, daemon = 2_500_000, site.start()
    event, quiet = Event(site.producer, capacity=count + 1), Event(site.producer, capacity=1)
    fill(site, event, count)
    set_tallies(site, event, recount=True)
    slow, quick = event.request(), quiet.request()
    site.producer.push(slow, quick)
    expect(site.producer.reply(quick["id"]), "confirmed")
    assert not site.producer.redis.exists(site.producer.key(f"reply:{slow['id']}"))
    expect(site.producer.reply(slow["id"], LONG_WORK_S), "confirmed", available=0)
    assert not daemon.log_lines("error: ")
