"""A consumer that knows nothing but the change feed."""

import json


def read_feed(producer):
    """Every entry, oldest first, without repeats."""
    texts = (fields["json"] for _, fields in producer.redis.xrange(producer.key("changes")))
    return [json.loads(text) for text in dict.fromkeys(texts)]


def rebuild_rosters(producer):
    """Each event's last number, and each registration's state, quantity and options."""
    numbers, rosters = {}, {}
    for entry in read_feed(producer):
        event = entry["event"]
        assert entry["number"] == numbers.get(event, 0) + 1, f"a gap before {entry}"
        numbers[event], roster = entry["number"], rosters.setdefault(event, {})
        if entry["cause"] == "delete_event":
            del numbers[event], rosters[event]
        elif entry["type"] == "registration":
            name = entry["registration"]
            assert entry.get("was") == (roster[name][0] if name in roster else None), entry
            roster[name] = entry["status"], entry["quantity"], entry["options"]
    return numbers, rosters


def check_feed(site):
    """Nothing may be on its way, or happen meanwhile."""
    numbers, rosters = rebuild_rosters(site.producer)
    assert numbers == {row["event"]: row["last_change"]
                       for row in site.query("SELECT * FROM headcount_event_list")}
    stored = {event: {} for event in numbers}
    for row in site.query("SELECT * FROM headcount_roster"):
        stored[row["event"]][row["registration"]] = (
            row["status"], row["quantity"], json.loads(row["options"]))
    assert rosters == stored
