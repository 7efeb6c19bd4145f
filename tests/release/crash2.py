"""Kills version 2.0.0 in the middle of work that takes several transactions."""

from contextlib import contextmanager
from typing import Any, Iterator

from harness import Json, Site, wait_until
from player import Player
from story1 import SNAPSHOT_SECONDS

STREAMS = ["notices", "changes"]
# A transaction shares its budget among its events, so with these a page has only a few rows.
PADDING = [{"id": "padding", "op": "get_event", "event": f"padding {n}"} for n in range(200)]


@contextmanager
def killed_when_stalled(site: Site, condition: str) -> Iterator[None]:
    """Stalls the transaction that would end an operation, or go on from a row of this kind."""
    with site.database.connect(site.name) as connection, connection.cursor() as cursor:
        cursor.execute("DO GET_LOCK('stall', 0)")
        for write, stalls in ("UPDATE", condition), ("DELETE", "TRUE"):
            cursor.execute(f"CREATE TRIGGER stall_{write} BEFORE {write} ON headcount_operations "
                           f"FOR EACH ROW DO IF({stalls}, GET_LOCK('stall', 600), 0)")
        yield
        stalled = wait_for_stall(site)
        site.daemons[-1].kill()
        cursor.execute(f"KILL {stalled}")
        for write in "UPDATE", "DELETE":
            cursor.execute(f"DROP TRIGGER stall_{write}")


def wait_for_stall(site: Site) -> int:
    sql = "SELECT id FROM information_schema.processlist WHERE state = 'User lock'"
    return int(wait_until(lambda: site.query(sql), "a stalled transaction")[0]["id"])


def start_and_answer_padding(site: Site) -> None:
    site.start(database_connections=1)
    site.producer.replies([request["id"] for request in PADDING])


def interrupt(player: Player, begun: list[Json], draw: Json, decided_last: list[Json],
              in_flight: list[Json], queued: list[Json]) -> None:
    """Leaves `begun` and the draw half done, and the last notices and changes undelivered."""
    site, producer = player.site, player.producer
    client: Any = producer.redis
    player.stop_at(60)
    producer.push("not JSON", *begun)
    with killed_when_stalled(site, "TRUE"):
        site.start(database_connections=1)

    for name in STREAMS:
        client.rename(producer.key(name), name)
        client.set(producer.key(name), "not a stream")
    player.stop_at(SNAPSHOT_SECONDS)
    producer.push(draw, *PADDING)
    with killed_when_stalled(site, "OLD.done_to > 0"):
        start_and_answer_padding(site)
    # The draw took that transaction's budget before the erasure had changed a row.
    producer.push(*decided_last, *PADDING)
    with killed_when_stalled(site, "OLD.op = 'erase' AND OLD.done_to > 0"):
        start_and_answer_padding(site)
        producer.push(*in_flight)
        wait_until(lambda: not client.exists(producer.key("requests")), "all to be claimed")
    producer.push(*queued)
    for name in STREAMS:
        client.rename(name, producer.key(name))

    operations = site.query("SELECT * FROM headcount_operations WHERE done_to > 0")
    assert len(operations) == len(begun), site.query("SELECT * FROM headcount_operations")
    assert site.query("SELECT 1 FROM headcount_feed")
    assert site.query("SELECT 1 FROM headcount_outbox")
