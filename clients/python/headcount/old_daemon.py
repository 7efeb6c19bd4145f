"""Tells a mistake from a word that this client knows and the daemon does not know yet."""

import re
from typing import Any

from .protocol import Reply, Request
from .vocabulary import WORDS

TOO_OLD = "The headcount daemon is too old for "


def explain_age(request: Request, reply: Reply) -> Reply:
    """The same reply, with a plainer message if the daemon's age is its cause."""
    if reply["status"] != "invalid" or not (novelty := find_novelty(request, reply)):
        return reply
    explained = reply.copy()
    explained["message"] = f"{TOO_OLD}{novelty}. Upgrade it to this client's version."
    return explained


def find_novelty(request: Request, reply: Reply) -> str | None:
    message, field, is_step = reply["message"], reply.get("field"), "step" in reply
    refused = request["steps"][reply["step"] - 1] if is_step else request

    def is_new(word: Any, place: str) -> bool:
        """The message lists the words that the daemon takes."""
        return word in WORDS[place] and word not in re.findall(r"\w+", message)

    if found := re.match(r"\w+ is not a field of (\w+)", message):
        return f"the field {field} of {found[1]}" if field in WORDS.get(found[1], ()) else None
    if message.startswith("op must be") and is_new(refused.get("op"), "step" if is_step else "op"):
        return f"the op {refused['op']}" + " as a step" * is_step
    if found := re.match(r"only_if (\w+) is neither", message):
        return f"{found[1]} in only_if" if found[1] in WORDS["only_if"] else None
    if message.startswith("override must be"):
        rules = refused.get("override")
        return next((f"the override {rule}" for rule in WORDS["override"]
                     if rule in (rules if isinstance(rules, list | tuple) else [rules])
                     and is_new(rule, "override")), None)
    return None
