"""Checks messages against what `headcount schema` prints."""

import json
import subprocess
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator

from .daemon import headcount_binary


@cache
def printed_schema() -> Any:
    return json.loads(subprocess.check_output([headcount_binary(), "schema"]))


@cache
def validator(definition: str) -> Any:
    """The schema lets replies gain fields. This does not, so that an undeclared one shows."""
    closed = {name: {"additionalProperties": False} | value if "properties" in value else value
              for name, value in printed_schema()["$defs"].items()}
    return Draft202012Validator({"$defs": closed, "$ref": f"#/$defs/{definition}"})


def mistakes(definition: str, message: Any) -> list[str]:
    return [error.message for error in validator(definition).iter_errors(message)]
