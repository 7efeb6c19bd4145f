"""A payment ends in a sale or a refund, however late or often its webhook comes."""

import hmac
import json
import secrets

from flask import Blueprint, abort, redirect, request, session
from werkzeug import Response

from headcount import Outcome

from . import provider
from .common import ITEMS, client, decided, price, sql

pages = Blueprint("payments", __name__)


def start_payment(quantities: dict[str, int], *, order_name: str | None = None,
                  version: int | None = None, event: str | None = None,
                  registration: str | None = None) -> Response:
    """Stores what the payment is for, so that the webhook needs no session."""
    address = request.form["address"].strip()
    if not 0 < len(address) <= 200:
        abort(400, "Please give an address of at most 200 characters.")
    payment_id = secrets.token_hex(16)
    goods = ", ".join(f"{count} × {ITEMS[item].title}" for item, count in quantities.items())
    cents = price(quantities)
    sql("INSERT INTO payments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'open')", payment_id,
        session["buyer"], address, goods, cents, order_name, version, event, registration)
    return redirect(provider.create_charge(payment_id, cents), 303)


@pages.post("/webhook")
def webhook() -> str:
    """Any answer but 200 makes a provider send it again, and every step here may be repeated."""
    signature = request.headers.get("Signature", "").encode()
    if not hmac.compare_digest(signature, provider.sign(request.get_data()).encode()):
        abort(403)
    for payment in sql("SELECT * FROM payments WHERE id = ? AND state = 'open'",
                       json.loads(request.get_data())["paid"]):
        # The id is the payment's, so a duplicate is a replay, and a second payment is refused.
        confirm_id = f"payment-{payment['id']}"
        if payment["order_name"]:
            sale = client().confirm_order(payment["order_name"], payment["version"], id=confirm_id)
        else:
            sale = client().confirm(payment["event"], payment["registration"], id=confirm_id,
                                    only_if={"state": ["held", "expired"]})
        is_refused = decided(sale).outcome is Outcome.REFUSAL
        if is_refused:
            provider.refund(payment["id"])
        sql("UPDATE payments SET state = ? WHERE id = ? AND state = 'open'",
            "declined" if is_refused else "paid", payment["id"])
    return "ok"
