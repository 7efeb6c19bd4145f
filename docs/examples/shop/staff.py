"""The pages behind the password: shipping, refunds, deliveries and the mail."""

import secrets
from typing import Any

from flask import Blueprint, abort, current_app, flash, redirect, render_template, request, session
from werkzeug import Response

from headcount import Reply, Request, Result

from . import provider
from .common import ITEMS, client, decided, sql

pages = Blueprint("staff", __name__, url_prefix="/staff")


@pages.before_request
def check_staff() -> tuple[str, int] | None:
    if session.get("is_staff") or request.endpoint == "staff.sign_in":
        return None
    return render_template("sign_in.html"), 403


@pages.post("/sign-in")
def sign_in() -> Response:
    session["is_staff"] = secrets.compare_digest(request.form["password"].encode(),
                                                 current_app.config["STAFF_PASSWORD"].encode())
    if not session["is_staff"]:
        flash("That is not the password.")
    return redirect("/staff/", 303)


def about(payment: Any, order_op: str, offer_op: str, **fields: object) -> Request:
    """A request about what the payment has bought."""
    if payment["order_name"]:
        return {"op": order_op, "order": payment["order_name"], **fields}
    return {"op": offer_op, "event": payment["event"], "registration": payment["registration"],
            **fields}


def is_shipped(sale: Reply) -> bool:
    return bool(sale.get("redeemed") or any(line["redeemed"]
                                            for line in sale.get("lines", {}).values()))


def find_paid(payment_id: str) -> Any:
    found = sql("SELECT * FROM payments WHERE id = ? AND state = 'paid'", payment_id)
    return found[0] if found else abort(409, "This sale is not paid, or has been refunded.")


def back_to_sales(result: Result) -> Response:
    flash("Done." if decided(result).ok else f"Nothing was done: {result.reply['message']}")
    return redirect("/staff/", 303)


@pages.get("/")
def sales() -> str:
    paid = sql("SELECT * FROM payments WHERE state = 'paid' ORDER BY rowid")
    found = client().batch(about(payment, "get_order", "get_registration") for payment in paid)
    return render_template("staff.html", mail=sql("SELECT * FROM mail ORDER BY rowid DESC"),
                           sales=[(payment, is_shipped(decided(sale).reply))
                                  for payment, sale in zip(paid, found)])


@pages.post("/ship/<payment_id>")
def ship(payment_id: str) -> Response:
    """Of two packers, only one is told "Done"."""
    return back_to_sales(client().ask(about(find_paid(payment_id), "redeem_order", "redeem")))


@pages.post("/refund/<payment_id>")
def refund(payment_id: str) -> Response:
    """The goods go first, so that nothing is refunded and then shipped. If they were shipped
    since the page was drawn, the form has no `returned`, and headcount refuses."""
    returned = {"yes": True, "no": False}.get(request.form.get("returned", ""))
    result = client().ask(about(find_paid(payment_id), "cancel_order", "cancel", returned=returned))
    if result.ok:
        provider.refund(payment_id)
        sql("UPDATE payments SET state = 'refunded' WHERE id = ?", payment_id)
    return back_to_sales(result)


@pages.post("/deliveries/<item>")
def deliver(item: str) -> Response:
    if item not in ITEMS:
        abort(404)
    return back_to_sales(client().restock(item, quantity=request.form.get("quantity", type=int),
                                          id=f"delivery-{request.form['form_name']}"))
