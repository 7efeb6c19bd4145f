"""The shapes of the protocol's messages. Times in replies, notices and changes are RFC 3339."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Required, TypedDict

Request = Mapping[str, Any]

Name = str | int
Names = Name | Sequence[Name]
Limit = int | Literal["unlimited"]
# A datetime with a time zone, RFC 3339 or Unix seconds. "never" clears a setting.
Time = datetime | str | float
State = Literal["confirmed", "held", "waiting", "entered", "cancelled", "expired"]
Rule = Literal["window", "line", "user_limit"]
Override = Rule | Sequence[Rule]


class OnlyIf(TypedDict, total=False):
    state: State | Sequence[State]
    user: Name


class OptionSettings(TypedDict, total=False):
    capacity: Limit
    reserved: int
    reserved_until: Time
    opens_at: Time
    closes_at: Time
    max_per_user: Limit


class RegistrationFields(TypedDict, total=False):
    event: str
    registration: str
    user: str
    quantity: int
    options: Any  # A registration's is a list of names. An event's is a dict, by name.
    data: Any
    available: int | None
    expires_at: str
    position: int
    priority: int
    wants: list[str]
    codes: Any  # A registration's is a list of codes. An event's is a bool.
    seats: Any  # Likewise.
    redeemed: int
    redeemed_at: str


class EventFields(TypedDict, total=False):
    capacity: int | None
    max_per_user: int | None
    opens_at: str | None
    closes_at: str | None
    changes_until: str | None
    hold_seconds: int
    waitlist: bool
    waitlist_order: Literal["strict", "fill"]
    offer_seconds: int
    promote_until: str | None
    codes_expire_at: str | None
    entries_until: str | None
    draw: Literal["auto", "manual"]
    no_lone_seats: bool
    case_sensitive: bool
    recount: bool
    confirmed: int
    held: int
    waiting: int
    entered: int
    room: int | None
    last_change: int
    cancelled: bool
    entries_digest: str
    seed: str


class Reply(RegistrationFields, EventFields, total=False):
    id: str
    status: Required[str]
    replayed: bool
    message: str
    field: str
    state: State
    option: str
    registrations: list[str]
    most_together: int
    code: str
    added: int
    duplicates: int
    case_duplicates: int
    voided: int
    erased: int
    step: int
    steps: list["Reply"]
    lapsed: list[int]


class Notice(RegistrationFields):
    type: Literal["expired", "promoted", "cancelled"]
    status: State
    notice: str
    at: str


class Change(TypedDict, total=False):
    event: Required[str]
    number: Required[int]
    type: Required[Literal["registration", "event", "code"]]
    cause: Required[str]
    at: Required[str]
    request: str
    available: int | None
    registration: str
    status: State
    was: State
    quantity: int
    options: list[str]
