"""A pretend payment provider, which moves no money. Replace this file with your provider's library.

The shop uses `create_charge`, `refund` and `sign`. The rest is the provider's own site.
"""

import hmac
import json
from urllib.request import ProxyHandler, Request, build_opener

from flask import Blueprint, abort, current_app, flash, redirect, render_template, request
from werkzeug import Response

from .common import sql

pages = Blueprint("provider", __name__, url_prefix="/provider")

TABLES = "CREATE TABLE IF NOT EXISTS charges (id TEXT PRIMARY KEY, cents INTEGER, state TEXT);"


def create_charge(charge_id: str, cents: int) -> str:
    """Returns the page where the buyer pays."""
    sql("INSERT INTO charges VALUES (?, ?, 'open')", charge_id, cents)
    return f"/provider/{charge_id}"


def refund(charge_id: str) -> None:
    """A repeat pays nothing more. With a real provider, pass the id as the idempotency key."""
    sql("UPDATE charges SET state = 'refunded' WHERE id = ? AND state = 'paid'", charge_id)


def sign(body: bytes) -> str:
    return hmac.new(current_app.config["WEBHOOK_SECRET"].encode(), body, "sha256").hexdigest()


def send_webhook(charge_id: str) -> None:
    body = json.dumps({"paid": charge_id}).encode()
    call = Request(f"{current_app.config['SHOP_URL']}/webhook", body,
                   {"Content-Type": "application/json", "Signature": sign(body)})
    try:
        build_opener(ProxyHandler({})).open(call, timeout=60).close()
        flash("The shop has taken the webhook.")
    except OSError:
        flash("The webhook failed. A real provider would send it again.")


@pages.get("/<charge_id>")
def show(charge_id: str) -> str:
    found = sql("SELECT * FROM charges WHERE id = ?", charge_id)
    return render_template("provider.html", charge=found[0]) if found else abort(404)


@pages.post("/<charge_id>")
def pay(charge_id: str) -> Response:
    if not sql("SELECT 1 FROM charges WHERE id = ?", charge_id):
        abort(404)
    sql("UPDATE charges SET state = 'paid' WHERE id = ? AND state = 'open'", charge_id)
    if request.form.get("webhook") == "now":
        send_webhook(charge_id)
    return redirect(f"/provider/{charge_id}", 303)
