"""headcount tail."""

import json
import signal

from contract import Event
from terminal import running

from harness import RedisServer, Site


def change(event, number, **fields):
    return {"event": event, "number": number, "type": "event", "cause": "restock",
            "at": "2030-06-01T08:00:00.000Z", "available": 5} | fields


def feed(site, *changes):
    for one in changes:
        site.producer.redis.xadd(site.producer.key("changes"), {"json": json.dumps(one)})


def printed(command):
    return [json.loads(line) for line in command.output.splitlines() if line.startswith("{")]


def test_starts_with_the_last_few_of_its_event_and_follows(empty_site):
    feed(empty_site, *(change("a", n) for n in range(1, 5)))
    feed(empty_site, *(change("b", n) for n in range(1, 500)))
    with running(empty_site.settings, "tail", "--json", "--last", "2", "a") as command:
        command.wait_for('"number": 4')
        feed(empty_site, change("b", 500), change("a", 5))
        command.wait_for('"number": 5')
        command.process.send_signal(signal.SIGINT)
        assert command.finish() == 0
        assert printed(command) == [change("a", n) for n in (3, 4, 5)]


def test_drops_repeats_and_warns_of_gaps(empty_site):
    changes = [change("a", 1), change("a", 2), change("a", 5, cause="delete_event"),
               change("a", 1, cause="set_event")]
    feed(empty_site, *changes[:2], *changes)
    with running(empty_site.settings, "tail", "--json") as command:
        command.wait_for("set_event")
        assert printed(command) == changes
        assert 'warning: the feed lacks changes 3 to 4 of "a"' in command.output


def test_follows_a_daemons_feed_past_a_deletion(site):
    site.start(feed_enabled=True)
    event = Event(site.producer, capacity=1, waitlist=True)
    sold = event.register(id="sold")
    event.register(id="next"), event.cancel(sold), event.delete_event(force=True)
    event.set(capacity=7)
    with running(site.settings, "tail", event.name) as command:
        command.wait_for("7 available")
        assert [line.split(event.name)[1] for line in command.output.splitlines()
                if "the feed is empty" not in line] == [
            " #1  set_event  (1 available)",
            " #2  register  sold is confirmed, 1 place  (0 available)",
            " #3  register  next is waiting, 1 place  (0 available)",
            " #4  cancel  sold is cancelled, was confirmed, 1 place  (1 available)",
            " #5  promotion  next is confirmed, was waiting, 1 place  (0 available)",
            " #6  delete_event  (0 available)",
            " #1  set_event  (7 available)",
        ]


def test_shows_people_a_line_that_cannot_drive_their_terminal(empty_site):
    feed(empty_site, change("conf", 7, type="registration", cause="promotion", status="held",
                            was="waiting", registration="r\x9b1", quantity=2, options=["a", "b"]))
    with running(empty_site.settings, "tail") as command:
        command.wait_for("\n")
        assert command.output == ("2030-06-01T08:00:00.000Z  conf #7  promotion  r\\xC2\\x9B1 is "
                                  "held, was waiting, 2 places in a and b  (5 available)\n")


def test_says_when_the_feed_is_empty_and_outlasts_an_outage(database):
    with RedisServer() as redis, Site(database, redis) as site, \
            running(site.settings, "tail") as command:
        command.wait_for("feed.enabled")
        redis.stop()
        command.wait_for("trying again")
        redis.start()
        feed(site, change("conf", 1))
        command.wait_for("conf #1  restock")
