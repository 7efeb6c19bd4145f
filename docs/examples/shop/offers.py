"""The waitlist. An order's lines never wait, so a waiter is a hold that is paid for by itself."""

import re

from flask import (Blueprint, Flask, abort, current_app, flash, redirect, render_template, request,
                   session)
from itsdangerous import BadData, URLSafeSerializer
from werkzeug import Response

from headcount import Gap

from .common import ITEMS, client, decided, sql
from .payments import start_payment

pages = Blueprint("offers", __name__)


def signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="offer")


def link_to(item: str, registration: str) -> str:
    """It is signed, so it works in any browser, and nobody can make up another's."""
    return f"{current_app.config['SHOP_URL']}/offers/{signer().dumps([item, registration])!s}"


def read_link(code: str) -> tuple[str, str]:
    try:
        item, registration = signer().loads(code)
    except BadData:
        abort(404)
    return item, registration


@pages.post("/waitlist/<item>")
def join(item: str) -> Response:
    """The id comes from the form, so a second click is a replay. The address goes in `data`,
    where an erasure reaches it."""
    email = request.form["email"]
    if item not in ITEMS or not re.fullmatch(r"[!-?A-~]{1,64}@[\w.-]{1,190}", email):
        abort(400, "Please choose an item, and give an email address.")
    hold = decided(client().hold(item, user=session["buyer"], data={"email": email},
                                 id=f"wait-{session['buyer']}-{request.form['form_name']}"))
    if not hold.ok:
        flash("You could not join the waitlist. You may have as many of this item as we allow.")
        return redirect("/", 303)
    return redirect(link_to(item, hold.id), 303)


@pages.get("/offers/<code>")
def show(code: str) -> str:
    item, registration = read_link(code)
    offer = decided(client().get_registration(item, registration))
    return render_template("offer.html", code=code, item=ITEMS[item], offer=offer.reply)


@pages.post("/offers/<code>/accept")
def accept(code: str) -> Response:
    item, registration = read_link(code)
    if decided(client().get_registration(item, registration)).status != "held":
        return redirect(link_to(item, registration), 303)
    return start_payment({item: 1}, event=item, registration=registration)


@pages.post("/offers/<code>/decline")
def decline(code: str) -> Response:
    item, registration = read_link(code)
    decided(client().release(item, registration))
    return redirect(link_to(item, registration), 303)


def mail_offers(app: Flask) -> None:
    """The worker. Any number can run, and the notice of one that dies goes to another."""
    with app.app_context():
        for notice in client().notices(group="mailer"):
            if isinstance(notice, Gap):
                app.logger.error("Redis has lost notices, so some offers may not have been mailed")
            elif (notice["type"] == "promoted" and notice["event"] in ITEMS
                  and "email" in notice.get("data", {})):
                # A notice can come twice, so its name is the mail's key.
                sql("INSERT OR IGNORE INTO mail VALUES (?, ?, ?, ?)", notice["notice"],
                    notice["data"]["email"], f"Your {ITEMS[notice['event']].title} is here",
                    link_to(notice["event"], notice["registration"]))
