"""Puts the shop together, and guards every page."""

import secrets
import sqlite3
from contextlib import closing

from flask import Flask, Response, abort, request, session

from headcount import Client

from . import buyers, offers, payments, provider, staff
from .common import ITEMS, TABLES


def create_app(client: Client, **config: str) -> Flask:
    """`config` has SHOP_URL, DATABASE, SECRET_KEY, WEBHOOK_SECRET and STAFF_PASSWORD."""
    app = Flask(__name__)
    app.config.update(config, MAX_CONTENT_LENGTH=16_384, SESSION_COOKIE_SAMESITE="Lax",
                      SESSION_COOKIE_SECURE=config["SHOP_URL"].startswith("https:"))
    app.extensions["headcount"] = client
    app.jinja_env.globals.update(ITEMS=ITEMS, random_name=secrets.token_hex)
    app.add_template_filter(lambda cents: f"€{cents // 100}.{cents % 100:02}", "euros")
    app.before_request(check_session)
    app.after_request(add_headers)
    for pages in buyers.pages, offers.pages, payments.pages, staff.pages, provider.pages:
        app.register_blueprint(pages)
    with closing(sqlite3.connect(config["DATABASE"])) as database:
        database.executescript(TABLES + provider.TABLES)
    return app


def check_session() -> None:
    """A form must bring the session's token, which another site cannot read."""
    if request.endpoint in (None, "static", "buyers.stock", "payments.webhook"):
        return
    if request.method == "POST":
        sent = request.form.get("token", "").encode()
        if "token" not in session or not secrets.compare_digest(sent, session["token"].encode()):
            abort(403, "This form is out of date. Please load the page again.")
    elif "token" not in session:
        session.update(token=secrets.token_hex(), buyer=secrets.token_hex(16), cart_number=1)


def add_headers(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "no-store"
    return response
