"""The Python client's ops and types."""

import json
import keyword
from dataclasses import replace
from typing import Any

from described import NOTICE, Field, Op, Protocol, TypeSpelling, fill, pascal_case

# Optional fields that programs pass by position.
POSITIONAL = {"add_seats": ["row"], "get_registration": ["registration"]}
NAMED_TYPES = {"step": "Request", "reply": '"Reply"', "status": "str", "order_part": '"Reply"'}


def literals(values: list[Any]) -> str:
    return "bool" if values == [True] else f"Literal{json.dumps(values)}"


SENT = TypeSpelling(
    {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None",
     "any": "Any"}, "Sequence[{}]", "Mapping[str, {}]", literals,
    lambda name: NAMED_TYPES.get(name, pascal_case(name)))
RECEIVED = replace(SENT, array="list[{}]", map="dict[str, {}]")

PROTOCOL_HEAD = f'''# {NOTICE}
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
'''

OPERATIONS_HEAD = f'''# {NOTICE}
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
        fields = {{name.rstrip("_"): value for name, value in arguments.items()
                  if name != "self" and value is not None}}
        return self.ask({{"op": op}} | fields)
'''

OPERATIONS_TAIL = '''

class Steps(StepOperations[Request]):
    """Makes the requests, and sends nothing."""

    def ask(self, request: Request) -> Request:
        return request


step = Steps()
'''


def alias(protocol: Protocol, name: str) -> str:
    return f"{pascal_case(name)} = {SENT.of(protocol.definitions[name])}\n"


def typed_dict(name: str, types: dict[str, str]) -> str:
    members = "".join(f"    {field}: {type}\n" for field, type in types.items())
    return f"\n\nclass {name}(TypedDict, total=False):\n{members}"


def member_types(fields: list[Field], spelling: TypeSpelling) -> dict[str, str]:
    return {field.name: ("Required[{}]" if field.is_required else "{}").format(
        spelling.of(field.schema)) for field in fields}


def reply_types(protocol: Protocol) -> dict[str, str]:
    """One class serves all replies. A field whose type depends on the op is Any."""
    types = member_types(protocol.fields("steps_reply"), RECEIVED)
    for reply in "event_reply", "order_reply":
        for name, type in member_types(protocol.fields(reply), RECEIVED).items():
            types[name] = type if types.get(name, type) == type else "Any"
    return types | {"id": "str"}  # A client always sends a usable one.


def protocol_module(protocol: Protocol) -> str:
    def classes(spelling: TypeSpelling, *names: str) -> str:
        return "".join(typed_dict(pascal_case(name), member_types(protocol.fields(name), spelling))
                       for name in names)

    aliases = ("names", "limit", "state", "states", "rule", "override")
    return (PROTOCOL_HEAD + "".join(alias(protocol, name) for name in aliases)
            + classes(SENT, "only_if", "event_only_if", "order_only_if", "option_settings", "line")
            + "\n\n" + "".join(alias(protocol, name)
                               for name in ("option_changes", "lines", "line_quantities"))
            + classes(RECEIVED, "order_line")
            + typed_dict("Reply", reply_types(protocol)) + classes(RECEIVED, "notice", "change"))


def parameter(field: Field) -> str:
    name, type = field.name + "_" * keyword.iskeyword(field.name), SENT.of(field.schema)
    if field.is_required:
        return f"{name}: {type},"
    return f"{name}: {type if type == 'Any' else f'{type} | None'} = None,"


def method(op: Op) -> str:
    positional = [field for field in op.fields
                  if field.is_required or field.name in POSITIONAL.get(op.name, ())]
    named = [field for field in op.fields if field not in positional]
    start = f"    def {op.name}("
    signature = fill(start, ["self,", *map(parameter, positional), "*,", *map(parameter, named),
                             "id: Name | None = None,", "deadline: Time | None = None) -> R:"],
                     len(start))
    return (f'\n{signature}\n        """{op.summary}"""\n'
            f'        return self._ask("{op.name}", locals())\n')


def operations_module(protocol: Protocol) -> str:
    return (OPERATIONS_HEAD + "".join(method(op) for op in protocol.ops if op.may_be_step)
            + "\n\nclass Operations(StepOperations[R]):"
            + "".join(method(op) for op in protocol.ops if not op.may_be_step) + OPERATIONS_TAIL)


def files(protocol: Protocol) -> dict[str, str]:
    return {"python/headcount/protocol.py": protocol_module(protocol),
            "python/headcount/operations.py": operations_module(protocol)}
