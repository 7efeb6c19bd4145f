"""The catalogue and the cart. A cart is an order in headcount, so every tab sees the same one."""

from flask import Blueprint, abort, flash, redirect, render_template, request, session
from werkzeug import Response

from headcount import Reply, Result

from .common import ITEMS, client, decided, price, sql
from .payments import start_payment

pages = Blueprint("buyers", __name__)

SECONDS_TO_PAY = 900
CHANGED = "Your cart has changed. Please look at it again."


def cart() -> tuple[str, Reply]:
    """The order's name and fields. Once it is closed, every tab moves on to the same next name."""
    while True:
        name = f"{session['buyer']}-{session['cart_number']}"
        order = decided(client().get_order(name))
        if order.status not in ("confirmed", "cancelled"):
            return name, order.reply
        session["cart_number"] += 1


def quantities(order: Reply) -> dict[str, int]:
    return {item: line["quantity"] for item, line in order.get("lines", {}).items()}


def back_to_shop(result: Result) -> Response:
    if result.status == "full":
        flash(f"{ITEMS[result.reply['line']].title}: there are not enough left.")
    elif result.status == "user_limit":
        flash(f"You can have at most {result.reply['max_per_user']} of each item.")
    elif not decided(result).ok:
        flash(CHANGED)
    return redirect("/", 303)


@pages.get("/stock")
def stock() -> dict[str, int]:
    """`room` leaves out what is set aside for the waitlist, and `available` does not."""
    events = client().batch({"op": "get_event", "event": item} for item in ITEMS)
    return {item: decided(event).reply.get("room") or 0 for item, event in zip(ITEMS, events)}


@pages.get("/")
def catalogue() -> str:
    name, order = cart()
    bought = sql("SELECT * FROM payments WHERE buyer = ? ORDER BY rowid DESC", session["buyer"])
    return render_template("catalogue.html", stock=stock(), name=name, order=order,
                           cart=quantities(order), cents=price(quantities(order)),
                           payments=bought)


@pages.post("/cart/<item>")
def set_quantity(item: str) -> Response:
    """It names one line, so the other tab's lines stay. A second click changes nothing."""
    quantity = request.form.get("quantity", -1, type=int)
    if item not in ITEMS or not 0 <= quantity <= 99:
        abort(400, "Please choose an item, and a quantity from 0 to 99.")
    return back_to_shop(client().set_order(
        cart()[0], {item: {"event": item, "quantity": quantity}}, user=session["buyer"]))


@pages.post("/cart")
def empty_cart() -> Response:
    """An expired order is edited only if all the rest fits, so Remove alone may be refused."""
    name, order = cart()
    return back_to_shop(client().set_order(
        name, {item: {"quantity": 0} for item in quantities(order)}, user=session["buyer"]))


@pages.post("/checkout")
def check_out() -> Response:
    """Gives time to pay, and charges only for the cart that this tab has shown."""
    name, order = cart()
    if request.form["shown"] != f"{name}:{order.get('version')}" or not quantities(order):
        flash(CHANGED)
        return redirect("/", 303)
    held = client().set_order(name, {}, seconds=SECONDS_TO_PAY,
                              only_if={"version": order["version"]})
    if not held.ok:
        return back_to_shop(held)
    return start_payment(quantities(held.reply), order_name=name, version=held.reply["version"])
