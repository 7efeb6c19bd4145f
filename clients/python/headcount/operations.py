# Made by ./dev generate from `headcount schema`. Do not edit.
"""A method for each op. Its arguments are the op's fields, and None leaves one out.

`R` is what a method returns: a Result, a coroutine that gives one, or a step for `all` and `any`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, Literal, TypeVar

from .protocol import (EventOnlyIf, Limit, LineQuantities, Lines, Name, Names, OnlyIf,
                       OptionChanges, OrderOnlyIf, Override, Request, Time)

R = TypeVar("R")


class StepOperations(ABC, Generic[R]):
    """The ops that may also be steps. A step has no `id` or `deadline`."""

    @abstractmethod
    def ask(self, request: Request) -> R:
        """Takes any request of the protocol."""

    def _ask(self, op: str, arguments: Mapping[str, Any]) -> R:
        """Takes a method's locals(). The underscore of `from_` is dropped."""
        fields = {name.rstrip("_"): value for name, value in arguments.items()
                  if name != "self" and value is not None}
        return self.ask({"op": op} | fields)

    def register(self, event: Name, *, user: Name | None = None, code: Name | None = None,
                 quantity: int | None = None, min_quantity: int | None = None,
                 wait: bool | None = None, data: Any = None, options: Names | None = None,
                 override: Override | None = None, priority: int | None = None,
                 seats: Names | None = None, together: bool | None = None,
                 dry_run: bool | None = None, id: Name | None = None,
                 deadline: Time | None = None) -> R:
        """Takes places."""
        return self._ask("register", locals())

    def hold(self, event: Name, *, user: Name | None = None, code: Name | None = None,
             quantity: int | None = None, min_quantity: int | None = None,
             seconds: int | None = None, wait: bool | None = None, data: Any = None,
             options: Names | None = None, override: Override | None = None,
             priority: int | None = None, seats: Names | None = None, together: bool | None = None,
             dry_run: bool | None = None, id: Name | None = None,
             deadline: Time | None = None) -> R:
        """Takes places for a while."""
        return self._ask("hold", locals())

    def confirm(self, event: Name, registration: Name, *, quantity: int | None = None,
                late: bool | None = None, only_if: OnlyIf | None = None,
                override: Override | None = None, dry_run: bool | None = None,
                revive: bool | None = None, id: Name | None = None,
                deadline: Time | None = None) -> R:
        """Turns a hold into a sale."""
        return self._ask("confirm", locals())

    def extend(self, event: Name, registration: Name, *, seconds: int | None = None,
               only_if: OnlyIf | None = None, dry_run: bool | None = None, id: Name | None = None,
               deadline: Time | None = None) -> R:
        """Gives a hold more time."""
        return self._ask("extend", locals())

    def release(self, event: Name, registration: Name, *, only_if: OnlyIf | None = None,
                dry_run: bool | None = None, id: Name | None = None,
                deadline: Time | None = None) -> R:
        """Abandons a checkout."""
        return self._ask("release", locals())

    def cancel(self, event: Name, registration: Name, *, quantity: int | None = None,
               keep: int | None = None, codes: Names | None = None, only_if: OnlyIf | None = None,
               reuse: bool | None = None, seats: Names | None = None, returned: bool | None = None,
               dry_run: bool | None = None, id: Name | None = None,
               deadline: Time | None = None) -> R:
        """Gives back some or all places."""
        return self._ask("cancel", locals())

    def redeem(self, event: Name, *, registration: Name | None = None, user: Name | None = None,
               code: Name | None = None, quantity: int | None = None, only_if: OnlyIf | None = None,
               dry_run: bool | None = None, ticket: Name | None = None, id: Name | None = None,
               deadline: Time | None = None) -> R:
        """Checks a ticket in, or uses a code."""
        return self._ask("redeem", locals())

    def unredeem(self, event: Name, *, registration: Name | None = None, code: Name | None = None,
                 quantity: int | None = None, only_if: OnlyIf | None = None,
                 dry_run: bool | None = None, ticket: Name | None = None, id: Name | None = None,
                 deadline: Time | None = None) -> R:
        """Undoes a `redeem`."""
        return self._ask("unredeem", locals())

    def change(self, event: Name, registration: Name, *, user: Name | None = None,
               quantity: int | None = None, data: Any = None, options: Names | None = None,
               wait: bool | None = None, only_if: OnlyIf | None = None,
               override: Override | None = None, replace_codes: Names | None = None,
               seats: Names | None = None, together: bool | None = None, add: int | None = None,
               dry_run: bool | None = None, new_ticket: bool | None = None, id: Name | None = None,
               deadline: Time | None = None) -> R:
        """Changes a registration in place."""
        return self._ask("change", locals())

    def admit(self, event: Name, registration: Name, *, only_if: OnlyIf | None = None,
              dry_run: bool | None = None, id: Name | None = None,
              deadline: Time | None = None) -> R:
        """Promotes out of turn."""
        return self._ask("admit", locals())

    def restock(self, event: Name, *, producer: Name | None = None, quantity: int | None = None,
                options: Names | None = None, on_hand: int | None = None,
                only_free: bool | None = None, create: bool | None = None,
                on_shelf: int | None = None, skip_unchanged: bool | None = None,
                only_if: EventOnlyIf | None = None, was_on_shelf: int | None = None,
                incoming: int | None = None, arrived: int | None = None,
                dry_run: bool | None = None, id: Name | None = None,
                deadline: Time | None = None) -> R:
        """Records a delivery or a stock take."""
        return self._ask("restock", locals())

    def get_registration(self, event: Name, registration: Name | None = None, *,
                         only_if: OnlyIf | None = None, dry_run: bool | None = None,
                         ticket: Name | None = None, id: Name | None = None,
                         deadline: Time | None = None) -> R:
        """Reads a registration."""
        return self._ask("get_registration", locals())

    def block_seats(self, event: Name, seats: Names, *, blocked: bool | None = None,
                    dry_run: bool | None = None, id: Name | None = None,
                    deadline: Time | None = None) -> R:
        """Takes seats off sale."""
        return self._ask("block_seats", locals())

    def all(self, steps: Sequence[Request], *, dry_run: bool | None = None, id: Name | None = None,
            deadline: Time | None = None) -> R:
        """Runs steps, all or nothing."""
        return self._ask("all", locals())

    def any(self, steps: Sequence[Request], *, quantity: int | None = None,
            dry_run: bool | None = None, id: Name | None = None, deadline: Time | None = None) -> R:
        """Keeps the first step that fits, or splits a quantity among them."""
        return self._ask("any", locals())


class Operations(StepOperations[R]):
    def get_code(self, event: Name, code: Name, *, id: Name | None = None,
                 deadline: Time | None = None) -> R:
        """Reads a code."""
        return self._ask("get_code", locals())

    def get_event(self, event: Name, *, id: Name | None = None, deadline: Time | None = None) -> R:
        """Reads settings and counts."""
        return self._ask("get_event", locals())

    def set_event(self, event: Name, *, options: OptionChanges | None = None,
                  create: bool | None = None, remove_options: Names | None = None,
                  only_if: EventOnlyIf | None = None, capacity: Limit | None = None,
                  max_per_user: Limit | None = None, opens_at: Time | None = None,
                  closes_at: Time | None = None, codes_expire_at: Time | None = None,
                  hold_seconds: int | None = None, offer_seconds: int | None = None,
                  waitlist: bool | None = None,
                  waitlist_order: Literal["strict", "fill"] | None = None,
                  codes: bool | None = None, case_sensitive: bool | None = None,
                  recount: bool | None = None, changes_until: Time | None = None,
                  promote_until: Time | None = None, entries_until: Time | None = None,
                  draw: Literal["auto", "manual"] | None = None, seats: bool | None = None,
                  no_lone_seats: bool | None = None, min_options: int | None = None,
                  id: Name | None = None, deadline: Time | None = None) -> R:
        """Creates or changes an event."""
        return self._ask("set_event", locals())

    def add_codes(self, event: Name, codes: Names, *, expires_at: Time | None = None,
                  id: Name | None = None, deadline: Time | None = None) -> R:
        """Fills a code pool."""
        return self._ask("add_codes", locals())

    def void_codes(self, event: Name, codes: Names, *, id: Name | None = None,
                   deadline: Time | None = None) -> R:
        """Withdraws free codes."""
        return self._ask("void_codes", locals())

    def add_seats(self, event: Name, row: Name | None = None, *, labels: Names | None = None,
                  from_: int | None = None, to: int | None = None, option: Name | None = None,
                  after: Name | None = None, id: Name | None = None,
                  deadline: Time | None = None) -> R:
        """Adds adjacent seats."""
        return self._ask("add_seats", locals())

    def remove_seats(self, event: Name, seats: Names, *, id: Name | None = None,
                     deadline: Time | None = None) -> R:
        """Takes seats out of the plan."""
        return self._ask("remove_seats", locals())

    def draw(self, event: Name, seed: Name, *, id: Name | None = None,
             deadline: Time | None = None) -> R:
        """Draws a lottery."""
        return self._ask("draw", locals())

    def cancel_event(self, event: Name, *, id: Name | None = None,
                     deadline: Time | None = None) -> R:
        """Closes an event for good."""
        return self._ask("cancel_event", locals())

    def delete_event(self, event: Name, *, force: bool | None = None, id: Name | None = None,
                     deadline: Time | None = None) -> R:
        """Removes an event."""
        return self._ask("delete_event", locals())

    def erase(self, event: Name, user: Name, *, cancel: bool | None = None,
              withdraw: bool | None = None, id: Name | None = None,
              deadline: Time | None = None) -> R:
        """Removes a user and their data."""
        return self._ask("erase", locals())

    def archive(self, event: Name, before: Time, *, sales: bool | None = None,
                id: Name | None = None, deadline: Time | None = None) -> R:
        """Removes old registrations."""
        return self._ask("archive", locals())

    def set_order(self, order: Name, lines: Lines, *, user: Name | None = None,
                  seconds: int | None = None, dry_run: bool | None = None,
                  only_if: OrderOnlyIf | None = None, id: Name | None = None,
                  deadline: Time | None = None) -> R:
        """Makes or edits an order, and holds its lines."""
        return self._ask("set_order", locals())

    def get_order(self, order: Name, *, only_if: OrderOnlyIf | None = None, id: Name | None = None,
                  deadline: Time | None = None) -> R:
        """Reads an order."""
        return self._ask("get_order", locals())

    def confirm_order(self, order: Name, version: int, *, late: bool | None = None,
                      only_if: OrderOnlyIf | None = None, id: Name | None = None,
                      deadline: Time | None = None) -> R:
        """Turns all of an order into a sale."""
        return self._ask("confirm_order", locals())

    def release_order(self, order: Name, *, only_if: OrderOnlyIf | None = None,
                      id: Name | None = None, deadline: Time | None = None) -> R:
        """Abandons an order's checkout."""
        return self._ask("release_order", locals())

    def cancel_order(self, order: Name, *, returned: bool | None = None,
                     lines: LineQuantities | None = None, only_if: OrderOnlyIf | None = None,
                     id: Name | None = None, deadline: Time | None = None) -> R:
        """Gives back some or all of an order."""
        return self._ask("cancel_order", locals())

    def redeem_order(self, order: Name, *, lines: LineQuantities | None = None,
                     only_if: OrderOnlyIf | None = None, id: Name | None = None,
                     deadline: Time | None = None) -> R:
        """Ships or checks in some or all of an order."""
        return self._ask("redeem_order", locals())


class Steps(StepOperations[Request]):
    """Makes the requests, and sends nothing."""

    def ask(self, request: Request) -> Request:
        return request


step = Steps()
