"""A buyer whose cart is stored, and made again for each call of a client."""

import json

from harness import unique


class Buyer:
    def __init__(self, client, *lines, saved=None):
        self.client = client
        self.saved = saved or {"id": unique("order"), "lines": list(lines)}

    @property
    def version(self):
        return self.saved["state"]["version"]

    def call(self, action, *edits, **options):
        result = self.client.call("cart", action=action, saved=self.saved, edits=edits,
                                  **{"options": options} if options else {})
        assert "raised" not in result, result
        self.saved = result["saved"]
        return result

    def copy(self, *parts):
        """Only those parts of the stored form, if any are named."""
        saved = json.loads(json.dumps(self.saved))
        return Buyer(self.client, saved={part: saved[part] for part in parts or saved})


def line(event, quantity=1):
    return {"event": event, "quantity": quantity}


def add(event, quantity=1, **fields):
    return "add", line(event, quantity) | fields


def add_split(events, quantity):
    return "add_split", {"events": events, "quantity": quantity}


def set_quantity(index, quantity):
    return "set_quantity", {"index": index, "quantity": quantity}


def remove(index):
    return "remove", {"index": index}


def counts(producer, *events):
    """Each event's confirmed and held places."""
    replies = producer.ask_many({"op": "get_event", "event": event} for event in events)
    return [(reply["confirmed"], reply["held"]) for reply in replies]
