"""What a consumer knows of a stream: its position, what it has seen, and what it has missed.

It does no I/O. Repeats are known by the entries that came lately, which are read again on
resuming. Numbers alone would not do for the feed, because they start again from 1 when an event is
deleted and made anew.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Generic, TypeVar, cast

from .connection import Outage

T = TypeVar("T")
# As redis-py gives it, in bytes or in text.
StreamEntry = tuple[bytes | str, Mapping[Any, bytes | str]]

START = "0-0"
PAGE_ENTRIES = 1000
# The daemon repeats only its latest delivery, which is far smaller than this.
RECENT_ENTRIES = 20_000


@dataclass(frozen=True)
class Gap:
    """Changes of `event` were missed. If it is None, any entries may have been."""

    event: str | None


def decode(entry: StreamEntry) -> tuple[str, dict[str, Any]]:
    id, fields = entry
    [text] = fields.values()
    return id.decode() if isinstance(id, bytes) else id, json.loads(text)


def identity(entry: Mapping[str, Any]) -> int:
    return hash(entry.get("notice") or json.dumps(entry))


class Stream(Generic[T]):
    """`position` is that of the entry last given. In the feed, `numbers` has each event's last."""

    def __init__(self, key: str, after: str | None, numbers: Mapping[str, int] | None) -> None:
        self.position = after or START
        self.numbers = dict(numbers or {})
        self._key = key
        # If so, an event that is not in `numbers` must start at 1.
        self._knows_all_events = numbers is not None or self.position == START
        self._must_recall = self.position != START
        # Only a consumer that waits at the end of the stream cannot be overtaken by its trimming.
        self._is_waiting = False
        self._outage = Outage(key)
        self._recent: set[int] = set()
        self._older: set[int] = set()
        # The number and the time of the latest change of each event.
        self._latest: dict[str, tuple[int, str]] = {}

    def _look_back_count(self) -> int:
        """How many entries to read backwards from the position, after reading a page."""
        if self.position == START or self._is_waiting:
            return 0
        return RECENT_ENTRIES if self._must_recall else 1

    def _note_failure(self, error: Exception) -> None:
        """Raises the error again unless waiting may mend it."""
        self._outage.note(error)
        self._is_waiting = False

    def _take(self, page: Sequence[StreamEntry],
              earlier: Sequence[StreamEntry] | None) -> Iterator[T | Gap]:
        self._outage.end()
        self._is_waiting = not page
        if self._must_recall:
            self._recall(earlier or [])
        if earlier is not None and not earlier:
            self.position = START
            yield Gap(None)
        for id, entry in map(decode, page):
            if entry.get("type") == "gap":
                self._forget()
                self.position = id
                yield Gap(None)
                continue
            entry_identity = identity(entry)
            is_new = entry_identity not in self._recent and entry_identity not in self._older
            if is_new and "notice" not in entry:
                if self._follows_gap(entry):
                    yield Gap(entry["event"])
                is_new = self._count(entry)
            self._remember(entry_identity)
            self.position = id
            if is_new:
                yield cast(T, entry)

    def _recall(self, newest_first: Sequence[StreamEntry]) -> None:
        self._must_recall = False
        entries = (entry for _, entry in map(decode, newest_first))
        for entry in reversed([*takewhile(lambda entry: entry.get("type") != "gap", entries)]):
            entry_identity = identity(entry)
            if not (self._knows_all_events or "notice" in entry or entry_identity in self._recent):
                self._count(entry)
            self._recent.add(entry_identity)

    def _forget(self) -> None:
        """The database has gone back, so any number may come again, for another change."""
        self._knows_all_events = False
        self.numbers.clear()
        self._latest, self._recent, self._older = {}, set(), set()

    def _remember(self, entry_identity: int) -> None:
        if len(self._recent) >= RECENT_ENTRIES:
            self._older, self._recent = self._recent, set()
        self._recent.add(entry_identity)

    def _follows_gap(self, change: Mapping[str, Any]) -> bool:
        event, number = change["event"], change["number"]
        if event not in self.numbers:
            return self._knows_all_events and bool(number > 1)
        latest_number, latest_at = self._latest.get(event, (0, ""))
        if number <= latest_number == self.numbers[event] and change["at"] > latest_at:
            # A lower number at a later time: the deletion between the two was missed.
            del self.numbers[event]
            return True
        return bool(number > self.numbers[event] + 1)

    def _count(self, change: Mapping[str, Any]) -> bool:
        """Returns whether it lies beyond its event's number."""
        event, number = change["event"], change["number"]
        if number <= self.numbers.get(event, 0):
            return False
        if change["cause"] == "delete_event":
            self.numbers.pop(event, None)
            self._latest.pop(event, None)
        else:
            self.numbers[event] = number
            self._latest[event] = (number, change["at"])
        return True
