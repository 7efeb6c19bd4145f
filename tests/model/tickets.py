"""Tickets. The model cannot know their texts, so it learns each from the first reply with it."""

import re
from typing import NamedTuple

from .replies import refuse_if


class Claim(NamedTuple):
    """Which ticket of which registration. A name may be used again, but an identity is not."""
    registration: str
    identity: int
    number: int


class Shown:
    """In a reply, it equals any text that has the form of a ticket."""

    def __init__(self, r):
        self.claim = Claim(r.name, r.identity, r.ticket_number)

    def __eq__(self, text):
        return isinstance(text, str) and bool(re.fullmatch("[0-9A-Z]{20,32}", text))


class Ticket(str):
    """In a request, a text that the daemon has shown. Any other text is a forgery."""
    claim = Claim(None, 0, 0)


def ticket_of(text, claim):
    ticket = Ticket(text)
    ticket.claim = claim
    return ticket


def learn(texts, wanted, reply):
    """`texts` has each by its event and its claim. A claim must keep its text."""
    if "ticket" in wanted:
        key = wanted["event"], wanted["ticket"].claim
        assert texts.setdefault(key, reply["ticket"]) == reply["ticket"]
    for pair in zip(wanted.get("steps", []), reply.get("steps", [])):
        learn(texts, *pair)


def named(event, request):
    """The registration that the request names by its name or by a ticket, or None."""
    if "ticket" not in request:
        return event.registrations.get(request.get("registration"))
    claim = getattr(request["ticket"], "claim", Ticket.claim)
    r = event.registrations.get(claim.registration)
    return r if r and r.identity == claim.identity else None


def is_void(request, r):
    return "ticket" in request and request["ticket"].claim.number != r.ticket_number


def find(event, request):
    r = named(event, request)
    refuse_if(r is None, "unknown_registration")
    refuse_if(is_void(request, r), "void")
    return r
