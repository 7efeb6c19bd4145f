"""Reads the recorded transcripts, and compares today's answers with them."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from harness import Json
from player import fixture_folder

# These must be there, but their wording is no promise.
FREELY_WORDED = {"message", "notice", "last_rejection"}

# A bar of `headcount status` may now end with how its sale stands.
SALE = re.compile(r"(.* confirmed.*), (not open yet|open|closed)")


@dataclass
class Exchange:
    """A line of a transcript. `step` and `answer` start as recorded, and changed/ edits them."""

    format: int
    transcript: str  # "before" the snapshot, or "after" it.
    line: int
    step: Json
    answer: Any
    recorded: Any = field(repr=False)

    @property
    def request(self) -> Json:
        """What the step asks, or {} if it is another kind of step."""
        request: Json = self.step.get("ask", {})
        return request

    @property
    def replies(self) -> list[Json]:
        """The step's reply, if it has one, and the replies that are nested in it."""
        def within(reply: Json) -> list[Json]:
            nested = reply.get("steps", []) + reply.get("replies", [])
            return [reply, *(each for inner in nested for each in within(inner))]

        return within(self.answer) if self.step.keys() & {"ask", "reply"} else []

    def difference(self, seen: Any) -> str:
        """Says how `seen` differs from the answer, and is empty if it does not."""
        known = _known_part(seen, self.answer, self.recorded)
        if known == self.answer:
            return ""
        lines = [f"format{self.format}/{self.transcript}.jsonl:{self.line}: {self.step}",
                 *_differences(known, self.answer, "")]
        return "\n    ".join(line[:600] for line in lines[:12])


def read(format: int, transcript: str) -> list[Exchange]:
    lines = (fixture_folder(format) / f"{transcript}.jsonl").read_text("utf-8").splitlines()
    return [Exchange(format, transcript, number, step, answer, recorded=json.loads(line)[1])
            for number, line in enumerate(lines, 1) for step, answer in [json.loads(line)]]


def _known_part(seen: Any, expected: Any, recorded: Any) -> Any:
    """What was seen, less the fields that replies have gained. A user's `data` gains nothing."""
    if isinstance(seen, dict) and isinstance(expected, dict):
        was = recorded if isinstance(recorded, dict) else {}
        return {key: expected[key] if key in FREELY_WORDED and key in expected
                else value if key == "data" else _known_part(value, expected.get(key), was.get(key))
                for key, value in seen.items() if key in expected or key in was or key == "message"}
    if isinstance(seen, list) and isinstance(expected, list) and len(seen) == len(expected):
        is_aligned = isinstance(recorded, list) and len(recorded) == len(expected)
        return list(map(_known_part, seen, expected, recorded if is_aligned else expected))
    if isinstance(seen, str) and (bar := SALE.fullmatch(seen)):
        return bar[1]
    return seen


def _differences(seen: Any, expected: Any, path: str) -> list[str]:
    if seen == expected:
        return []
    if isinstance(seen, dict) and isinstance(expected, dict):
        return [line for key in expected | seen for line in _differences(
            seen.get(key, "(absent)"), expected.get(key, "(absent)"), f"{path}.{key}")]
    if isinstance(seen, list) and isinstance(expected, list):
        if len(seen) == len(expected):
            return [line for n, pair in enumerate(zip(seen, expected))
                    for line in _differences(pair[0], pair[1], f"{path}[{n}]")]
        return ([f"{path} has gained {each}" for each in seen if each not in expected]
                + [f"{path} has lost {each}" for each in expected if each not in seen])
    return [f"{path} is {seen!r}, not {expected!r}"]
