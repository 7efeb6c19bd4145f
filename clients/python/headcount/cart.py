"""A buyer's view of an order, which the daemon keeps."""

import inspect
from collections.abc import Iterable
from typing import Any, Generic, Self, TypedDict, cast

from .cart_calls import CartCalls, CartState
from .cart_lines import Line, plain, stated, without
from .cart_results import Action
from .names import new_id
from .operations import Operations, R
from .protocol import Name, Names, Request, Time
from .result import Result


class StoredCart(TypedDict):
    id: str
    lines: list[Request]
    state: CartState


class Cart(Generic[R]):
    """`lines` is what the buyer wants. Edit it, and `hold` sends the edits in one request.

    Store `to_dict()` after each call, and make the cart again with `client.cart(**stored)`.
    """

    def __init__(self, client: Operations[R], id: Name | None = None,
                 lines: Iterable[Request] = (), state: CartState | None = None) -> None:
        self._client: Any = client
        self.id = str(id or new_id())
        self._calls = CartCalls(self.id, plain([stated(line) for line in lines]), plain(state))

    @property
    def lines(self) -> list[Request]:
        return self._calls.lines

    @lines.setter
    def lines(self, lines: Iterable[Request]) -> None:
        self._calls.lines = list(lines)

    @property
    def version(self) -> int:
        """The order's, as the cart last saw it. Keep it with a payment, for `confirm`."""
        return self._calls.state["version"]

    def to_dict(self) -> StoredCart:
        """Plain JSON, which the other languages' clients can read too."""
        return {"id": self.id, "lines": self._calls.wanted(), "state": plain(self._calls.state)}

    def add(self, event: Name, *, user: Name | None = None, quantity: int | None = None,
            min_quantity: int | None = None, options: Names | None = None,
            code: Name | None = None, seats: Names | None = None, together: bool | None = None,
            seconds: int | None = None, data: Any = None) -> Self:
        """Adds a line. Like the other edits, it sends nothing."""
        return self._add(locals())

    def add_split(self, events: Iterable[Name], *, quantity: int = 1, user: Name | None = None,
                  options: Names | None = None, seconds: int | None = None,
                  data: Any = None) -> Self:
        """Adds a line that takes what it can from each event in turn."""
        return self._add(locals() | {"events": list(events)})

    def add_coupon(self, event: Name, code: Name, *, user: Name | None = None,
                   seconds: int | None = None) -> Self:
        """Adds a code of a pool, which `hold` keeps for the buyer and `confirm` uses up."""
        return self._add(locals() | {"coupon": True})

    def set_quantity(self, index: int, quantity: int) -> Self:
        """`index` is the line's in `lines`. A quantity of 0 removes it."""
        if quantity == 0:
            return self.remove(index)
        self.lines[index] = {**self.lines[index], "quantity": quantity}
        return self

    def remove(self, index: int) -> Self:
        del self.lines[index]
        return self

    def hold(self, *, again: bool = False, deadline: Time | None = None) -> R:
        """Sends the edits, or with `again` every line. With nothing to send, it reads the order."""
        return self._run(self._calls.hold(again, deadline))

    def extend(self, seconds: int | None = None) -> R:
        """By default, for the shortest `hold_seconds` of its events."""
        return self._run(self._calls.extend(seconds))

    def confirm(self, *, version: int | None = None, payment: Name | None = None,
                attempt: Name | None = None, deadline: Time | None = None) -> R:
        """Confirms the `version` that was paid for, or else what this object shows. The same
        arguments again are a replay, so after a refusal only a new `attempt` tries again."""
        return self._run(self._calls.confirm(version, payment, attempt, deadline))

    def release(self) -> R:
        return self._run(self._calls.give_back("release"))

    def cancel(self, *, returned: bool | None = None) -> R:
        """If any of it was shipped, `returned` must say whether that came back."""
        return self._run(self._calls.give_back("cancel", returned))

    def _add(self, arguments: Line) -> Self:
        self.lines.append(stated({"name": new_id(), **without(arguments, "self")}))
        return self

    def _run(self, action: Action) -> R:
        run = run_async if inspect.iscoroutinefunction(self._client.batch) else run_plain
        return cast(R, run(self._client, action))


def run_plain(client: Any, action: Action) -> Result:
    try:
        requests = next(action)
        while True:
            requests = action.send(client.batch(requests))
    except StopIteration as end:
        return cast(Result, end.value)


async def run_async(client: Any, action: Action) -> Result:
    try:
        requests = next(action)
        while True:
            requests = action.send(await client.batch(requests))
    except StopIteration as end:
        return cast(Result, end.value)
