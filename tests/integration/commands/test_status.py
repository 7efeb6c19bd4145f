"""headcount status."""

import json
import re
import signal
import socket

import pytest
from terminal import on_terminal, running

from harness import Site, wait_until


@pytest.fixture(scope="module")
def shop(database, redis_server):
    with Site(database, redis_server) as site:
        site.migrate()
        site.start()
        site.producer.push("not JSON")
        site.producer.ask_many([
            {"op": "set_event", "event": "conf", "capacity": 30, "waitlist": True,
             "options": {"crew": "unlimited", "player": 10}},
            {"event": "conf", "quantity": 10, "options": "player"},
            {"event": "conf", "op": "hold", "quantity": 5, "options": "crew"},
            {"event": "conf", "options": "player"},
            {"op": "set_event", "event": "祭", "capacity": 1000}, {"event": "祭"},
            {"op": "set_event", "event": "shut", "capacity": 0},
        ])
        yield site


def assert_agrees(shown, reply):
    """As far as the released fields go. test_draw_commands.py has the others."""
    for name in "capacity", "confirmed", "held", "available":
        assert shown[name] == reply[name]
    assert shown.get("waiting") == reply.get("waiting")
    for name, option in reply.get("options", {}).items():
        assert_agrees(shown["options"][name], option)


def test_text(shop):
    with running(shop.settings, "status", LC_ALL="C") as command:
        assert command.finish() == 0
        lines = command.output.splitlines()
    assert lines[:3] == [f"Queue     {shop.prefix}",
                         f"Daemon    {socket.gethostname()}:{shop.daemons[0].pid}",
                         "Backlog   0 queued, 0 in flight"]
    assert re.fullmatch("Rejected  1, the last: .*JSON.*", lines[3])
    assert lines[5:] == [
        "conf      ########+++++.............  10/30 confirmed, 5 held, 1 waiting",
        "  crew    no limit                    0 confirmed, 5 held",
        "  player  ##########################  10/10 confirmed",
        "shut      ..........................  0/0 confirmed",
        "祭        #.........................  1/1000 confirmed",
    ]


def test_json_agrees_with_the_daemon(shop):
    status = json.loads(shop.run("status", "--json").stdout)
    assert (status["backlog"], status["rejected"], status["events_left_out"]) == (0, 1, 0)
    assert [event["event"] for event in status["events"]] == ["conf", "shut", "祭"]
    for event in status["events"]:
        reply = shop.producer.ask(op="get_event", event=event["event"])
        assert_agrees(event, reply)


def test_one_event_or_the_first_few(shop):
    assert [e["event"] for e in json.loads(shop.run("status", "--json", "shut").stdout)["events"]
            ] == ["shut"]
    assert shop.run("status", "--limit", "1").stdout.endswith("10/10 confirmed\nand 2 more\n")
    done = shop.run("status", "Conf")
    assert (done.returncode, done.stderr) == (2, 'headcount: there is no event "Conf"\n')


def test_match_takes_only_a_star_for_any_text(site):
    site.start()
    names = ["mug@north", "mug@south", "mugs", "Mug@east", "a_%!\\'", "ab%!\\'"]
    site.producer.ask_many({"op": "set_event", "event": name, "capacity": 1} for name in names)

    def matching(pattern, *flags):
        status = json.loads(site.run("status", "--json", "--match", pattern, *flags).stdout)
        return [event["event"] for event in status["events"]], status["events_left_out"]

    assert matching("mug@*") == (names[:2], 0)
    assert matching("*@*th", "--limit", "1") == (names[:1], 1)
    assert matching(names[4]) == ([names[4]], 0)
    assert matching("%") == matching("mug") == ([], 0)
    assert site.run("status", "--match", "x*").stdout.endswith("No event matches.\n")
    assert "only one of" in site.run("status", "--match", "*", "mugs").stderr


def test_says_whether_a_sale_is_open_as_the_daemon_would(site):
    site.start()
    future = "2999-01-01T00:00:00Z"
    events = {"a": {"opens_at": future, "options": {"early": {"opens_at": 1}, "usual": 1}},
              "b": {"closes_at": 1}, "c": {"options": {"past": {"closes_at": 1}}},
              "d": {"entries_until": 1, "draw": "manual"}, "e": {}}
    site.producer.ask_many({"op": "set_event", "event": name, "capacity": 9} | settings
                           for name, settings in events.items())
    site.producer.ask(op="cancel_event", event="e")
    assert [line.partition("confirmed")[2] for line in site.run("status").stdout.splitlines()[5:]
            ] == [", not open yet", ", open", "", ", closed", "", ", closed", ", not open yet",
                  ", cancelled"]
    for event in json.loads(site.run("status", "--json").stdout)["events"]:
        for options, shown in [([], event), *event["options"].items()]:
            reply = site.producer.ask(event=event["event"], options=options)
            assert shown.get("sale", "confirmed") == reply["status"]


def test_shows_what_is_short(site):
    site.start()
    site.producer.ask_many([{"op": "restock", "event": "mug", "quantity": 3},
                            {"op": "hold", "event": "mug", "quantity": 3},
                            {"op": "restock", "event": "mug", "on_shelf": 1}])
    assert site.run("status").stdout.endswith("0/1 confirmed, 3 held, 2 short\n")
    assert json.loads(site.run("status", "--json").stdout)["events"][0]["short"] == 2


def test_colour_only_on_a_terminal_that_wants_it(shop):
    assert "\033[32m█" in on_terminal(shop.settings, "status")
    assert "\033" not in on_terminal(shop.settings, "status", NO_COLOR="1")
    assert "\033" not in on_terminal(shop.settings, "status", TERM="dumb")
    assert "\033" not in on_terminal(shop.settings, "status", "--json")


def test_without_a_daemon(site):
    site.producer.push("a", "b")
    site.producer.redis.lpush(site.producer.key("rejected"), '{"reason":"\\u001b[2J"}')
    done = site.run("status")
    assert done.returncode == 0
    assert done.stdout.splitlines()[1:] == [
        "Daemon    none: no daemon holds the lease", "Backlog   2 queued, 0 in flight",
        "Rejected  1, the last: \\x1B[2J", "", "No events yet."]
    assert json.loads(site.run("status", "--json").stdout)["daemon"] is None


@pytest.mark.parametrize("lost, kept", [("redis", "events"), ("database", "backlog")])
def test_shows_what_the_other_server_knows(shop, tmp_path, lost, kept):
    done = shop.run("status", "--json", **{f"{lost}_socket": tmp_path / "nothing"})
    assert done.returncode == 2 and done.stderr.startswith(f"headcount: {lost}: ")
    assert json.loads(done.stdout).keys() & {"events", "backlog"} == {kept}


def test_watch_redraws_within_the_screen_and_counts_the_rate(shop):
    with running(shop.settings, "status", "--watch", rows=9) as screen, \
            running(shop.settings, "status", "--watch", "--json") as script:
        screen.wait_for("Backlog")
        script.wait_for("\n")
        shop.producer.ask_many([{"op": "get_event", "event": "conf"}] * 200)
        wait_until(lambda: re.search(r"Rate +[1-9]\d* requests/s", screen.output))
        wait_until(lambda: re.search(r'"rate":[1-9]', script.output))
        screen.process.send_signal(signal.SIGINT)
        assert screen.finish() == 0
        frames = screen.output.split("\033[H")[1:]
    assert len(frames) >= 2
    assert all(frame.count("\n") == 8 and "and more" in frame for frame in frames)


@pytest.mark.slow
def test_watch_outlasts_an_outage(shop, tmp_path):
    links = {"redis_socket": tmp_path / "r", "database_socket": tmp_path / "d"}
    with running(shop.settings | links, "status", "--watch") as command:
        command.wait_for("headcount: database: ")
        for name, link in links.items():
            link.symlink_to(shop.settings[name])
        command.wait_for("Backlog")
        command.wait_for("10/30 confirmed")
