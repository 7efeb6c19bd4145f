"""What `headcount schema` says, in the form that the emitters need."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

NOTICE = "Made by ./dev generate from `headcount schema`. Do not edit."
LINE_WIDTH = 100
OPS_PAGE = Path(__file__).resolve().parents[2] / "docs/protocol.md"
# The client sets these, or gives them to every op alike.
ENVELOPE = ("op", "id", "reply_to", "deadline")


@dataclass(frozen=True)
class Field:
    name: str
    schema: Schema
    is_required: bool


@dataclass(frozen=True)
class Op:
    name: str
    summary: str
    fields: list[Field]  # Without those of ENVELOPE. The required ones come first.
    may_be_step: bool
    reply: str  # The name of a definition.


class Protocol:
    def __init__(self, schema: Schema) -> None:
        self.definitions: dict[str, Schema] = schema["$defs"]
        page = re.sub(r"\[([^][]*)]\(.*?\)", r"\1", OPS_PAGE.read_text())  # Without its links.
        summaries = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", page, re.M)[::-1])
        names = [referred(choice).removesuffix("_request")
                 for choice in self.definitions["single_request"]["anyOf"]]
        self.ops = [self._op(name, summaries[name]) for name in names]

    def _op(self, name: str, summary: str) -> Op:
        fields = [field for field in self.fields(f"{name}_request") if field.name not in ENVELOPE]
        fields.sort(key=lambda field: not field.is_required)
        return Op(name, f"{summary}.", fields, f"{name}_step" in self.definitions,
                  referred(self.definitions[f"{name}_reply"]))

    def fields(self, definition: str) -> list[Field]:
        schema = self.definitions[definition]
        return [Field(name, value, name in schema.get("required", ()))
                for name, value in schema["properties"].items()]

    def certain_in_success(self, reply: str) -> list[str]:
        return list(self.definitions[reply]["else"]["required"])


@dataclass(frozen=True)
class TypeSpelling:
    """How one language writes types. `{}` stands for the type of an item."""

    simple: dict[str, str]  # By JSON's name for the type, and "any".
    array: str
    map: str
    literals: Callable[[list[Any]], str]
    named: Callable[[str], str]

    def of(self, schema: Schema) -> str:
        if "$ref" in schema:
            return self.named(referred(schema))
        if "anyOf" in schema:
            return " | ".join(map(self.of, schema["anyOf"]))
        if "enum" in schema or "const" in schema:
            return self.literals(schema.get("enum") or [schema["const"]])
        types = schema.get("type", "any")
        if types == "array":
            return self.array.format(self.of(schema["items"]))
        if types == "object":
            return self.map.format(self.of(schema["additionalProperties"]))
        names = [types] if isinstance(types, str) else types
        return " | ".join(self.simple[name] for name in names)


def referred(schema: Schema) -> str:
    return str(schema["$ref"]).removeprefix("#/$defs/")


def pascal_case(name: str) -> str:
    return name.title().replace("_", "")


def camel_case(name: str) -> str:
    return name[0] + pascal_case(name)[1:]


def fill(start: str, pieces: Iterable[str], indent: int) -> str:
    """Joins the pieces with spaces, and breaks the line between them where it grows too long."""
    first, *rest = pieces
    lines = [start + first]
    for piece in rest:
        if len(lines[-1]) + 1 + len(piece) > LINE_WIDTH:
            lines.append(" " * indent + piece)
        else:
            lines[-1] += " " + piece
    return "\n".join(lines)
