"""What two requests must share for the second to be a repeat of the first."""

import json

from .settings import named_options

CONSTANT_DEFAULTS = {
    "late": True, "keep": 0, "reuse": False, "override": [], "priority": 0, "only_if": {},
    "only_free": False, "create": True, "force": False, "cancel": False, "blocked": True,
    "skip_unchanged": False, "withdraw": False, "sales": False, "revive": False,
    "new_ticket": False,
}
SETS = ("options", "override", "remove_options", "seats")


def meaning(events, request):
    if "steps" in request:
        return request["op"], request.get("quantity"), [
            meaning(events, step) for step in request["steps"]]
    key, fields = events[request["event"]].key, dict(request)
    defaults = CONSTANT_DEFAULTS | {"wait": request["op"] != "change"}
    if request["op"] in ("register", "hold"):
        quantity = len(set(request.get("seats", []))) or request.get("quantity", 1)
        fields |= {"quantity": quantity}
        defaults |= {"min_quantity": quantity, "options": [], "together": True}
    if request["op"] == "set_event":
        fields["options"] = named_options(request)
    for name, value in fields.items():
        if name in ("user", "code"):
            fields[name] = key(value)
        elif name in ("codes", "replace_codes") and isinstance(value, list):
            fields[name] = [key(code) for code in value]
        elif name in SETS and isinstance(value, list):
            fields[name] = sorted(set(value))
        elif name == "only_if" and value:
            fields[name] = value | {"user": key(value.get("user"))} | {
                listed: set(value[listed]) for listed in ("state", "options") if listed in value}
            fields[name]["data"] = json.dumps(value.get("data"), sort_keys=True)
        elif name == "ticket":
            fields[name] = value.lower()
        elif name == "data":
            fields[name] = json.dumps(value, sort_keys=True)
    return {name: value for name, value in fields.items()
            if name not in ("id", "deadline", "dry_run") and defaults.get(name) != value}
