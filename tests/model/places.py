"""Giving a registration its places, and taking them back. Nothing here refuses."""

from . import codes
from .seats import seats_for


def grant(event, r, seconds):
    """Any code or seats that it asked for by name are in it already."""
    if event.seats and not r.seats:
        r.seats = seats_for(event, r)
    event.leave_line(r)
    if r.is_hold:
        r.state, r.expires = "held", event.now + seconds
        for code in r.codes:
            code.state, code.registration = "held", r.name
    else:
        sell(event, r)


def sell(event, r):
    r.state = "confirmed"
    codes.issue(event, r)


def shrink(event, r, quantity, reuse=False):
    """Keeps its first codes and seats."""
    codes.give_back(event, r, r.codes[quantity:], reuse)
    r.quantity, r.seats = quantity, r.seats[:quantity]


def end(event, r, reuse=False):
    codes.give_back(event, r, r.codes, reuse)
    event.leave_line(r)
    r.was_sold |= r.state == "confirmed"
    r.state = "cancelled"
