"""Several holds that are taken, confirmed and released together."""

from collections.abc import Iterable
from typing import Any, Generic, Self

from .names import new_id
from .operations import Operations, R, step
from .protocol import Name, Names, Request


class Cart(Generic[R]):
    """Store `id` and `lines`, which are plain JSON, and make the cart again from them to pay.

    Its requests' ids are built from its own, so each takes effect once. A refusal sticks to its
    id, so to try other lines, make another cart.
    """

    def __init__(self, client: Operations[R], id: str | None = None,
                 lines: Iterable[Request] = ()) -> None:
        self._client = client
        self.id = id or new_id()
        self.lines = list(lines)

    def add(self, event: Name, *, user: Name | None = None, quantity: int | None = None,
            min_quantity: int | None = None, options: Names | None = None,
            code: Name | None = None, seats: Names | None = None, together: bool | None = None,
            seconds: int | None = None, data: Any = None) -> Self:
        """Adds a line. Nothing is sent until `hold`."""
        self.lines.append(step.hold(
            event, user=user, quantity=quantity, min_quantity=min_quantity, options=options,
            code=code, seats=seats, together=together, seconds=seconds, data=data))
        return self

    def hold(self) -> R:
        return self._client.all(self.lines, id=self.id)

    def extend(self, seconds: int | None = None) -> R:
        """Unlike the others, each call counts."""
        return self._ask_each_line("extend", new_id(), seconds=seconds)

    def confirm(self) -> R:
        return self._ask_each_line("confirm", f"{self.id}:confirm")

    def release(self) -> R:
        return self._ask_each_line("release", f"{self.id}:release")

    def cancel(self) -> R:
        return self._ask_each_line("cancel", f"{self.id}:cancel")

    def _ask_each_line(self, op: str, id: str, **fields: object) -> R:
        steps = [{"op": op, "event": line["event"], "registration": f"{self.id}.{number}"} | fields
                 for number, line in enumerate(self.lines, 1)]
        return self._client.all(steps, id=id)
