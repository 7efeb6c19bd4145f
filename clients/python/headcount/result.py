"""What became of a request."""

from dataclasses import dataclass, field
from enum import StrEnum

from .protocol import Reply, Request

UNDECIDED_STATUSES = frozenset({"silence", "busy", "error"})
ENDED_STATUSES = frozenset({"expired", "cancelled"})
# Those whose caller wants to end up with places.
TAKING_OPS = frozenset({"register", "hold", "confirm", "extend", "change", "admit",
                        "set_order", "confirm_order"})


class Outcome(StrEnum):
    SUCCESS = "success"
    """It took effect. A registration may still be `waiting` or `entered`."""
    REFUSAL = "refusal"
    """It changed nothing."""
    LAPSED = "lapsed"
    """It took effect when it was sent before, but its places have ended or been passed on."""
    UNDECIDED = "undecided"
    """It may have taken effect, or may yet. Send `request` again."""


@dataclass(frozen=True)
class Result:
    """True only for a success. If nothing came, `reply` is made up, with the status `silence`."""

    reply: Reply
    request: Request = field(repr=False)
    # From a cart: by line, the places that it has now; or the refused lines' indexes.
    places: list[int] = field(default_factory=list, repr=False)
    refused_lines: list[int] = field(default_factory=list, repr=False)

    @property
    def id(self) -> str:
        return str(self.request["id"])

    @property
    def status(self) -> str:
        """The reply's, except that a lapsed `all` or cart is `lapsed`."""
        return "lapsed" if self.reply.get("lapsed") else self.reply["status"]

    @property
    def outcome(self) -> Outcome:
        if self.status in UNDECIDED_STATUSES:
            return Outcome.UNDECIDED
        if "message" in self.reply:
            return Outcome.REFUSAL
        return Outcome.LAPSED if self._has_lapsed() else Outcome.SUCCESS

    def _has_lapsed(self) -> bool:
        op = self.request.get("op", "register")
        if op == "redeem":
            return self.status not in ("redeemed", "possible")
        if op == "confirm_order" and not all(
                line["quantity"] for line in self.reply["lines"].values()):
            return True
        return (self.status in ("lapsed", "passed_on")
                or op in TAKING_OPS and self.status in ENDED_STATUSES)

    @property
    def ok(self) -> bool:
        return self.outcome is Outcome.SUCCESS

    def __bool__(self) -> bool:
        return self.ok
