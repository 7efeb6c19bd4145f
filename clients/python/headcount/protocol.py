# Made by ./dev generate from `headcount schema`. Do not edit.
"""The shapes of the protocol's messages. Times in replies, notices and changes are RFC 3339."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Required, TypedDict
from uuid import UUID

Request = Mapping[str, Any]

Name = str | int | UUID
# A datetime with a time zone, RFC 3339 or Unix seconds. "never" clears a setting, and as a
# deadline, "timeout" is the time at which the call gives up.
Time = datetime | str | float
Names = Name | Sequence[Name]
Limit = int | Literal["unlimited"]
State = Literal["confirmed", "held", "waiting", "cancelled", "expired", "entered"]
States = State | Sequence[State]
Rule = Literal["window", "line", "user_limit", "lone_seats"]
Override = Rule | Sequence[Rule]


class OnlyIf(TypedDict, total=False):
    state: States
    user: Name
    quantity: int
    redeemed: int
    options: Names
    data: Any


class EventOnlyIf(TypedDict, total=False):
    last_change: int
    capacity: int


class OrderOnlyIf(TypedDict, total=False):
    state: States
    quantity: int
    redeemed: int
    version: int


class OptionSettings(TypedDict, total=False):
    capacity: Limit
    reserved: int
    reserved_until: Time
    opens_at: Time
    closes_at: Time
    max_per_user: Limit


class Line(TypedDict, total=False):
    event: Name
    code: Name
    min_quantity: int
    data: Any
    options: Names
    override: Override
    priority: int
    seats: Names
    together: bool
    events: Names
    quantity: int
    coupon: bool


OptionChanges = Mapping[str, Limit | OptionSettings]
Lines = Mapping[str, Line]
LineQuantities = Mapping[str, int]


class OrderLine(TypedDict, total=False):
    quantity: Required[int]
    redeemed: Required[int]
    coupon: bool
    parts: Required[list["Reply"]]


class Reply(TypedDict, total=False):
    id: str
    event: str
    status: Required[str]
    replayed: bool
    truncated: bool
    message: str
    field: str
    state: str
    option: str
    step: int
    available: int | None
    room: int | None
    opens_at: str | None
    max_per_user: int | None
    registration: str
    order: str
    line: str
    user: str
    quantity: int
    options: Any
    data: Any
    expires_at: str
    position: int
    priority: int
    wants: list[str]
    codes: Any
    seats: Any
    redeemed: int
    redeemed_at: str
    code: str
    ticket: str
    registrations: list[str]
    most_together: int
    steps: list["Reply"]
    lapsed: list[int]
    refused_steps: list[int]
    confirmed: int
    held: int
    waiting: int
    entered: int
    on_shelf: int | None
    incoming: int
    short: int
    sale: Literal["open", "not_open", "closed", "cancelled"]
    created: bool
    last_change: int
    cancelled: bool
    entries_digest: str
    seed: str
    added: int
    duplicates: int
    case_duplicates: int
    voided: int
    removed: int
    erased: int
    archived: int
    capacity: int | None
    closes_at: str | None
    codes_expire_at: str | None
    hold_seconds: int
    offer_seconds: int
    waitlist: bool
    waitlist_order: Literal["strict", "fill"]
    case_sensitive: bool
    recount: bool
    changes_until: str | None
    promote_until: str | None
    entries_until: str | None
    draw: Literal["auto", "manual"]
    no_lone_seats: bool
    min_options: int
    version: int
    lines: dict[str, OrderLine]
    refused_lines: list[str]


class Notice(TypedDict, total=False):
    event: Required[str]
    available: Required[int | None]
    registration: Required[str]
    order: str
    line: str
    user: str
    quantity: Required[int]
    options: list[str]
    data: Any
    expires_at: str
    position: int
    priority: int
    wants: list[str]
    codes: list[str]
    seats: list[str]
    redeemed: int
    redeemed_at: str
    type: Required[Literal["expired", "promoted", "cancelled"]]
    status: Required[State]
    notice: Required[str]
    at: Required[str]


class Change(TypedDict, total=False):
    event: Required[str]
    available: Required[int | None]
    registration: str
    order: str
    line: str
    quantity: int
    options: list[str]
    type: Required[Literal["registration", "event", "code"]]
    status: State
    at: Required[str]
    number: Required[int]
    cause: Required[str]
    request: str
    was: State
    before: str
    sales: bool
