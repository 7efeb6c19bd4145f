"""The PHP client's ops, with their types."""

import textwrap
from typing import Any

from described import NOTICE, Field, Op, Protocol, Schema, camel_case, referred

NAME = ["string", "int", "Stringable"]
# By definition, the types that the schema does not tell.
OWN_TYPES = {"name": NAME, "time": ["DateTimeInterface", "string", "int", "float"],
             "step": ["array<string, mixed>"]}
SIMPLE_TYPES = {"string": "string", "integer": "int", "number": "float", "boolean": "bool",
                "null": "null", "any": "mixed"}
ENVELOPE = [Field("id", {"$ref": "#/$defs/name"}, False),
            Field("deadline", {"$ref": "#/$defs/time"}, False)]

HEAD = f"""<?php

// {NOTICE}

declare(strict_types=1);

namespace Headcount"""

USES = """;

use DateTimeInterface;
use Headcount\\Internal\\Json;
use Stringable;
"""

OPERATIONS_HEAD = """
/**
 * A method for each op. Its arguments are the op's fields, and null leaves one out. Pass the
 * optional ones by name. A time may be "never", and a deadline "timeout".
 */
abstract class Operations
{
    /**
     * Takes any request of the protocol.
     *
     * @param array<string, mixed> $request
     */
    abstract public function ask(array $request): Result;
"""

STEP_HEAD = """
/** Makes the steps of `all` and `any`, and sends nothing. */
final class Step
{"""


def literal(value: Any) -> str:
    return "bool" if value is True else f"'{value}'"


def choices(protocol: Protocol, schema: Schema) -> list[str]:
    """The members of a union, as PHPDoc writes them."""
    def union(inner: Schema) -> str:
        return "|".join(choices(protocol, inner))

    if "$ref" in schema:
        name = referred(schema)
        return OWN_TYPES.get(name) or choices(protocol, protocol.definitions[name])
    if "properties" in schema:
        members = (f"{name}?: {union(value)}" for name, value in schema["properties"].items())
        return [f"array{{{', '.join(members)}}}"]
    if "anyOf" in schema:
        return [choice for inner in schema["anyOf"] for choice in choices(protocol, inner)]
    if "enum" in schema or "const" in schema:
        return list(map(literal, schema.get("enum") or [schema["const"]]))
    types = schema.get("type", "any")
    if types == "array":
        return [f"list<{union(schema['items'])}>"]
    if types == "object":
        return [f"array<{union(schema['additionalProperties'])}>"]
    return [SIMPLE_TYPES[name] for name in ([types] if isinstance(types, str) else types)]


def native(choice: str) -> str:
    if choice.startswith(("list", "array")):
        return "array"
    return "string" if choice.startswith("'") else choice


def types_of(protocol: Protocol, field: Field) -> tuple[str, str]:
    """The type that PHP checks, and the closer one for PHPDoc."""
    found = choices(protocol, field.schema)
    if not field.is_required and found != ["mixed"]:
        found = [*found, "null"]
    return "|".join(dict.fromkeys(map(native, found))), "|".join(dict.fromkeys(found))


def doc_comment(paragraphs: list[str]) -> str:
    lines = [line for paragraph in paragraphs
             for line in textwrap.wrap(paragraph, 110, subsequent_indent="    ",
                                       break_long_words=False) or [""]]
    if len(lines) == 1:
        return f"    /** {lines[0]} */\n"
    return "    /**\n" + "".join(f"     * {line}".rstrip() + "\n" for line in lines) + "     */\n"


def method(protocol: Protocol, op: Op, is_step: bool) -> str:
    parameters, tags, casts = "", [], ""
    for field in op.fields if is_step else op.fields + ENVELOPE:
        checked, documented = types_of(protocol, field)
        parameters += f"        {checked} ${field.name}{'' if field.is_required else ' = null'},\n"
        if documented != checked:
            tags.append(f"@param {documented} ${field.name}")
        if documented.startswith("array<"):  # With the keys 0 and 1, it would be sent as a list.
            casts += f"        ${field.name} = ${field.name} ? (object) ${field.name} : null;\n"
    request = f"['op' => '{op.name}'] + Json::fields(get_defined_vars())"
    if is_step:
        tags.append("@return array<string, mixed>")
    return ("\n" + doc_comment([op.summary, *[""] * bool(tags), *tags])
            + f"    public {'static ' * is_step}function {camel_case(op.name)}(\n{parameters}"
            + f"    ): {'array' if is_step else 'Result'} {{\n{casts}"
            + f"        return {request if is_step else f'$this->ask({request})'};\n    }}\n")


def files(protocol: Protocol) -> dict[str, str]:
    operations = "".join(method(protocol, op, False) for op in protocol.ops)
    steps = "".join(method(protocol, op, True) for op in protocol.ops if op.may_be_step)
    return {"php/src/Operations.php": f"{HEAD}{USES}{OPERATIONS_HEAD}{operations}}}\n",
            "php/src/Step.php": (HEAD + USES.replace("use DateTimeInterface;\n", "")
                                 + f"{STEP_HEAD}{steps}}}\n")}
