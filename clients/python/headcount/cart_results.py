"""What the actions of a cart have in common.

An action does no I/O, so both clients can share it. It is a generator that yields requests, is sent
their results, and returns its own.
"""

from collections.abc import Generator
from dataclasses import replace

from .protocol import OrderLine, Request
from .result import Outcome, Result

Action = Generator[list[Request], list[Result], Result]


def is_undecided(result: Result) -> bool:
    return result.outcome is Outcome.UNDECIDED


def took_effect(result: Result) -> bool:
    return result.outcome in (Outcome.SUCCESS, Outcome.LAPSED)


def places_of(line: OrderLine | None) -> int:
    has_expired = line and any(part["status"] == "expired" for part in line["parts"])
    return line["quantity"] if line and not has_expired else 0


def with_lapsed(result: Result) -> Result:
    """A call that should leave the buyer with every line has lapsed if one has no places."""
    lapsed = [number for number, places in enumerate(result.places, 1) if not places]
    return replace(result, reply={**result.reply, "lapsed": lapsed}) if lapsed else result


def unless_sold(result: Result, read_sale: Action) -> Action:
    """A duplicate of a refused `confirm` must not cause a refund if another attempt succeeded."""
    if result.outcome is not Outcome.REFUSAL or result.status == "wrong_state":
        return result
    sale = yield from read_sale
    if any(sale.places):
        return replace(sale, reply={**sale.reply, "replayed": True})
    return sale if is_undecided(sale) else result
