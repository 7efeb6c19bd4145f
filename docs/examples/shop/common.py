"""What all pages share: the catalogue, headcount's client and the shop's own database."""

import sqlite3
from contextlib import closing
from typing import Any, NamedTuple, cast

from flask import abort, current_app

from headcount import Client, Outcome, Result


class Item(NamedTuple):
    title: str
    cents: int


# Each key is the name of an event.
ITEMS = {"mug": Item("Mug", 1200), "bowl": Item("Bowl", 1800), "teapot": Item("Teapot", 4500)}

# headcount keeps the stock, the carts and what is shipped. The shop keeps money and addresses.
# A payment is for a `version` of an order, or for an offer, which is an `event`'s `registration`.
# Its state goes from open to declined or paid, and from paid to refunded.
TABLES = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS payments (
        id TEXT PRIMARY KEY, buyer TEXT, address TEXT, goods TEXT, cents INTEGER,
        order_name TEXT, version INTEGER, event TEXT, registration TEXT, state TEXT DEFAULT 'open');
    CREATE INDEX IF NOT EXISTS payments_by_buyer ON payments (buyer);
    CREATE TABLE IF NOT EXISTS mail (notice TEXT PRIMARY KEY, email TEXT, subject TEXT, link TEXT);
"""


def price(quantities: dict[str, int]) -> int:
    return sum(ITEMS[item].cents * quantity for item, quantity in quantities.items())


def sql(statement: str, *values: object) -> list[Any]:
    with closing(sqlite3.connect(current_app.config["DATABASE"], timeout=60)) as database, database:
        database.row_factory = sqlite3.Row
        return database.execute(statement, values).fetchall()


def client() -> Client:
    return cast(Client, current_app.extensions["headcount"])


def decided(result: Result) -> Result:
    """An undecided request may yet take effect, so it must never pass for a refusal."""
    if result.outcome is Outcome.UNDECIDED:
        abort(503, "The shop is busy. Please try again.")
    return result
