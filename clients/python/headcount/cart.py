"""Several holds that are taken, edited, confirmed and released together."""

import copy
import inspect
import json
from collections.abc import Iterable
from typing import Any, Generic, Self, TypedDict, cast

from .cart_calls import Action, CartCalls, CartState, new_state
from .group import encode_value
from .names import new_id
from .operations import Operations, R, step
from .protocol import Name, Names, Request, Time
from .result import Result


class StoredCart(TypedDict):
    id: str
    lines: list[Request]
    state: CartState


class Cart(Generic[R]):
    """`lines` is what the buyer wants. Edit it, and `hold` makes it so in one request.

    Store `to_dict()` after each call, and make the cart again with `client.cart(**stored)`. Its
    requests' ids are built from its own, so each takes effect once. Make one call at a time.
    """

    def __init__(self, client: Operations[R], id: Name | None = None,
                 lines: Iterable[Request] = (), state: CartState | None = None) -> None:
        self._client: Any = client
        self.id = str(id or new_id())
        self.lines = list(lines)
        self._state = copy.deepcopy(state) or new_state()

    def to_dict(self) -> StoredCart:
        """Plain JSON, which the other languages' clients can read too."""
        return {"id": self.id, "lines": self._plain_lines(), "state": copy.deepcopy(self._state)}

    def add(self, event: Name, *, user: Name | None = None, quantity: int | None = None,
            min_quantity: int | None = None, options: Names | None = None,
            code: Name | None = None, seats: Names | None = None, together: bool | None = None,
            seconds: int | None = None, data: Any = None) -> Self:
        """Adds a line. Like the other edits, it sends nothing."""
        self.lines.append(step.hold(
            event, user=user, quantity=quantity, min_quantity=min_quantity, options=options,
            code=code, seats=seats, together=together, seconds=seconds, data=data))
        return self

    def add_split(self, events: Iterable[Name], *, quantity: int = 1, user: Name | None = None,
                  options: Names | None = None, seconds: int | None = None,
                  data: Any = None) -> Self:
        """Adds a line that takes what it can from each event in turn."""
        self.lines.append({"op": "any", "quantity": quantity, "steps": [
            step.hold(event, user=user, options=options, seconds=seconds, data=data)
            for event in events]})
        return self

    def add_coupon(self, event: Name, code: Name, *, user: Name | None = None,
                   seconds: int | None = None) -> Self:
        """Adds a code of a pool, which `hold` keeps for the buyer and `confirm` uses up."""
        self.lines.append({**step.hold(event, code=code, user=user, seconds=seconds),
                           "coupon": True})
        return self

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
        """Holds the cart as it now stands. Without an edit it repeats the first hold, whose
        refusal or lapse sticks unless `again`."""
        return self._run(self._calls(deadline).hold(again))

    def extend(self, seconds: int | None = None) -> R:
        """Unlike the others, each call counts."""
        fields = {} if seconds is None else {"seconds": seconds}
        return self._run(self._calls().ask_each_line("extend", **fields))

    def confirm(self, *, attempt: Name | None = None, deadline: Time | None = None) -> R:
        """Holds any edits first. After a refusal, only a new `attempt`, such as 2, tries again."""
        return self._run(self._calls(deadline).confirm(attempt))

    def release(self) -> R:
        return self._run(self._calls().ask_each_line("release"))

    def cancel(self) -> R:
        return self._run(self._calls().ask_each_line("cancel"))

    def _plain_lines(self) -> list[Request]:
        """A copy that compares the same before and after it has been stored."""
        lines = [{name: value for name, value in line.items() if value is not None}
                 for line in self.lines]
        return list(json.loads(json.dumps(lines, allow_nan=False, default=encode_value)))

    def _calls(self, deadline: Time | None = None) -> CartCalls:
        return CartCalls(self.id, self._plain_lines(), self._state, deadline)

    def _run(self, action: Action) -> R:
        run = run_async if inspect.iscoroutinefunction(self._client.batch) else run_plain
        return cast(R, run(self._client, action))


def run_plain(client: Any, action: Action) -> Result:
    requests = next(action)
    while True:
        results = client.batch(requests)
        try:
            requests = action.send(results)
        except StopIteration as end:
            return cast(Result, end.value)


async def run_async(client: Any, action: Action) -> Result:
    requests = next(action)
    while True:
        results = await client.batch(requests)
        try:
            requests = action.send(results)
        except StopIteration as end:
            return cast(Result, end.value)
