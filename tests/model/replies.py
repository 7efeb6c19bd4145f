"""What replies are made of."""

from math import inf

from harness import timestamp


class Refusal(Exception):
    def __init__(self, status, **fields):
        self.reply = fields | {"status": status, "message": True}


class OneOf(tuple):
    """Equals each of its members, for where the protocol leaves the choice to the daemon."""

    def __eq__(self, other):
        return other in tuple(self)


def refuse_if(condition, status, **fields):
    if condition:
        raise Refusal(status, **fields)


def refuse_invalid(**is_wrong):
    """By field. If several are wrong, the reply may name any of them."""
    wrong = OneOf(name for name, condition in is_wrong.items() if condition)
    refuse_if(wrong, "invalid", field=wrong)


def stated(**fields):
    return {name: value for name, value in fields.items() if value not in (None, [])}


def finite(count):
    return None if count == inf else count


def moment(seconds):
    return None if seconds is None else timestamp(seconds * 1000)
