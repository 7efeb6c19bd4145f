"""Nobody is shown another person."""

from transcripts import Exchange

# The transfers that did not say what became of the data, and what the new owner got.
DATA_BY_TRANSFER = {
    "old lamp:pass": "engraved",
    "gift:pass": {"from": "Kai"},
    "club:pass": "secret",
    "crossing:to Fay": {"passport": "E-1"},
    "crossing:to Gus": {"passport": "E-1"},
    "deck:to Lou": {"passport": "K-5"},
    "bench:to Ned": {"passport": "M-6"},
}

# The successes whose registration went to another user before the snapshot. "gift:grow" came after
# its transfer, but names no user, and the earlier releases did not note which came first.
PASSED_ON = {"gift", "gift:grow", "club 24", "crossing", "crossing:to Fay", "cabin", "deck",
             "bench"}


def a_refusal_has_no_user_or_data(exchange: Exchange) -> None:
    for reply in exchange.replies:
        if "message" in reply:
            reply.pop("user", None)
            reply.pop("data", None)


def a_transfer_says_what_the_new_owner_gets(exchange: Exchange) -> None:
    if exchange.transcript == "before" and exchange.request.get("id") in DATA_BY_TRANSFER:
        exchange.request["data"] = DATA_BY_TRANSFER[exchange.request["id"]]


def a_repeat_from_before_a_transfer_is_passed_on(exchange: Exchange) -> None:
    for reply in exchange.replies:
        is_repeat = reply.get("replayed") and "registration" in reply
        if exchange.format > 1 and is_repeat and reply.get("id") in PASSED_ON:
            for name in reply.keys() - {"id", "event", "registration", "replayed"}:
                del reply[name]
            reply["status"] = "passed_on"
