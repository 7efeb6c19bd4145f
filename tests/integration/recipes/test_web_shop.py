"""The web shop in docs/examples, started by its command and used from outside."""

import html
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from racing import race

from harness import headcount_binary, run_headcount, wait_until
from harness.browser import NARROW, Browser
from harness.daemon import environment
from harness.waiting import PATIENCE_S

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[3]
MARKUP = "<img src=x onerror=alert(1)> O'Neil & Co"


class Shop:
    def __init__(self, process):
        self.process = process
        self.url, _, self.password, self.config, _ = (
            process.stdout.readline().split()[-1] for _ in range(5))

    def advance(self, minutes):
        print(minutes, file=self.process.stdin, flush=True)
        assert "has moved" in self.process.stdout.readline()

    def run(self, command, *arguments):
        done = run_headcount(command, "--config", self.config, *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def shop(tmp_path):
    paths = f"{ROOT}/docs/examples:{ROOT}/clients/python"
    with open(tmp_path / "errors", "w") as errors, subprocess.Popen(
            [sys.executable, "-B", "-m", "shop", "--headcount", headcount_binary()], text=True,
            env=environment({}) | {"PYTHONPATH": paths}, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=errors) as process:
        try:
            shop = Shop(process)
            yield shop
            shop.run("check")
        finally:
            process.terminate()
            print((tmp_path / "errors").read_text())
    assert (process.returncode, (tmp_path / "errors").read_text()) == (0, "")
    assert not Path(shop.config).exists()


class Visitor:
    """Has cookies of its own, and sends the forms of the page that it is on."""

    def __init__(self, shop, path="/"):
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.url = shop.url
        self.go(path)

    def go(self, path, body=None):
        try:
            response = self.opener.open(urljoin(self.url, path), body, 5 * PATIENCE_S)
        except HTTPError as refusal:
            response = refusal
        with response:
            self.url, self.status = response.url, response.status
            self.page = response.read().decode()
        return self

    def value(self, name):
        return html.unescape(re.search(rf'name="{name}" value="(.*?)"', self.page)[1])

    def post(self, path, **fields):
        hidden = {name: self.value(name) for name in ("token", "form_name") if name not in fields}
        return self.go(path, urlencode(hidden | fields).encode())

    def check_out(self):
        return self.post("/checkout", shown=self.value("shown"), address="1 Kiln Lane")

    def pay(self, webhook="now"):
        """Returns the state of the charge."""
        return re.search(r"is <b>(\w+)</b>", self.post(self.url, webhook=webhook).page)[1]


def staff_of(shop):
    return Visitor(shop, "/staff/").post("/staff/sign-in", password=shop.password)


def stock(shop):
    return json.loads(Visitor(shop, "/stock").page)


def fill_cart(browser, title, quantity):
    browser.type(f"How many: {title}", quantity)
    browser.click("Put in cart", beside=title)
    browser.see(f"{quantity} × {title}", "#cart")


def check_out(browser, address="1 Kiln Lane"):
    browser.type("Deliver to", address)
    browser.click("Check out")


def test_a_day_in_the_shop(shop, tmp_path):
    with Browser() as browser:
        driver = browser.driver
        driver.get(shop.url)
        first_tab = driver.current_window_handle
        driver.switch_to.new_window("tab")
        second_tab = driver.current_window_handle
        driver.get(shop.url)
        fill_cart(browser, "Mug", 2)
        driver.switch_to.window(first_tab)
        browser.see("98 left")
        fill_cart(browser, "Teapot", 1)
        browser.see("Total €69.00")
        browser.save_picture(tmp_path / "catalogue.png")

        driver.switch_to.window(second_tab)
        check_out(browser)
        browser.see("Your cart has changed")
        check_out(browser, MARKUP)
        browser.see("moves no money")
        browser.click("Pay, and hold the webhook back")
        browser.see("€69.00 is paid")
        shop.advance(20)
        assert stock(shop) == {"mug": 100, "bowl": 5, "teapot": 1}
        browser.click("Send the webhook")
        browser.see("The shop has taken the webhook")
        browser.save_picture(tmp_path / "provider.png")
        assert Visitor(shop, driver.current_url).pay() == "paid"
        browser.click("Shop")
        browser.see("It is empty", "#cart")
        browser.see("2 × Mug, 1 × Teapot Paid", "#payments")
        browser.see("98 left")

        driver.delete_all_cookies()
        driver.get(shop.url)
        browser.type("Email: Teapot", "bob@example.com")
        browser.click("Join the waitlist", beside="Teapot")
        browser.see("You are number 1 in line")

        driver.delete_all_cookies()
        browser.click("Staff")
        browser.type("Password", f"{shop.password}\n")
        browser.click("Ship")
        browser.see(f"was shipped to {MARKUP}", "#sales")
        browser.save_picture(tmp_path / "staff.png")
        browser.click("Refund and restock")
        browser.see("There are no sales")
        wait_until(lambda: driver.refresh() or "bob@example.com" in browser.text("#mail"), "mail")
        browser.click("Your Teapot is here")
        check_out(browser, "2 Glaze Road")
        browser.click("Pay")
        browser.see("€45.00 is paid")
        browser.click("Staff")
        browser.click("Ship")
        browser.see("1 × Teapot was shipped to 2 Glaze Road")
        browser.click("Refund and write off")
        browser.see("There are no sales")
        assert stock(shop) == {"mug": 100, "bowl": 5, "teapot": 0}
        browser.click("Shop")
        browser.see("1 × Teapot Refunded", "#payments")
        browser.resize(*NARROW)
        browser.save_picture(tmp_path / "narrow.png")
        assert browser.run("return document.documentElement.scrollWidth <= innerWidth")
        assert browser.take_errors() == []


def test_a_payment_that_buys_nothing_is_refunded(shop):
    ann = Visitor(shop).post("/cart/mug", quantity=1)
    stale = ann.check_out().url
    ann.go("/").post("/cart/mug", quantity=3)
    first, second = (ann.go("/").check_out().url for _ in range(2))
    assert [ann.go(url).pay() for url in (stale, first, second, first, stale)] == [
        "refunded", "paid", "refunded", "paid", "refunded"]

    late = ann.go("/").post("/cart/teapot", quantity=1).post("/cart/bowl", quantity=5).check_out()
    assert late.pay("later") == "paid"
    shop.advance(20)
    bob = Visitor(shop).post("/cart/teapot", quantity=1).post("/cart/bowl", quantity=1)
    assert late.pay() == "refunded"
    assert "5 × Bowl" in ann.go("/").page and "time has run out" in ann.page
    assert "not enough left" in ann.check_out().page
    assert "1 × Mug</span>" in ann.post("/cart").post("/cart/mug", quantity=1).page

    offer = ann.post("/waitlist/teapot", email="ann@example.com").url
    assert "in line" in ann.post(f"{offer}/accept", address="x").page
    bob.post("/cart/teapot", quantity=0)
    charges = [ann.go(offer).post(f"{offer}/accept", address="x").url for _ in range(2)]
    assert [ann.go(url).pay() for url in charges] == ["paid", "refunded"]
    assert "You have bought it" in ann.post(f"{offer}/decline").page

    shop.advance(20)
    assert bob.go("/").check_out().pay() == "paid"
    assert stock(shop) == {"mug": 97, "bowl": 4, "teapot": 0}


def test_a_refund_that_was_cut_short_can_be_finished(shop):
    ann = Visitor(shop).post("/cart/mug", quantity=1)
    order = ann.value("shown").rpartition(":")[0]
    assert ann.check_out().pay() == "paid"
    shop.run("send", json.dumps({"op": "cancel_order", "order": order}))
    payment = ann.url.rpartition("/")[2]
    staff = staff_of(shop)
    assert "Nothing was done" in staff.post(f"/staff/ship/{payment}").page
    assert "Done." in staff.post(f"/staff/refund/{payment}").page
    assert ann.pay() == "refunded"


def test_the_guards(shop):
    ann, bob = Visitor(shop), Visitor(shop)
    for token in "", "é", bob.value("token"):
        assert ann.go("/").post("/cart/mug", quantity=1, token=token).status == 403
    for quantity in -1, "many", 10**30:
        assert ann.go("/").post("/cart/mug", quantity=quantity).status == 400
    assert "at most 5" in ann.go("/").post("/cart/mug", quantity=6).page
    assert ann.post("/waitlist/mug", email="a@example.com\nBcc: b@example.com").status == 400
    offer = ann.go("/").post("/waitlist/bowl", email="a@example.com").url
    assert bob.go(offer.rpartition(".")[0] + ".forged").status == 404
    ann.post(f"{offer}/decline")

    charge = ann.go("/").post("/cart/mug", quantity=1).check_out().url
    payment = charge.rpartition("/")[2]
    assert bob.go("/webhook", json.dumps({"paid": payment}).encode()).status == 403
    assert "No payment has arrived" in ann.go("/").page
    assert ann.go(charge).pay() == "paid"
    assert "Kiln Lane" not in ann.go("/staff/").post("/staff/sign-in", password="é").page
    for path in f"ship/{payment}", f"refund/{payment}", "deliveries/mug":
        assert ann.go("/").post(f"/staff/{path}", quantity=1).status == 403

    staff = staff_of(shop)
    assert "Done." in staff.post(f"/staff/ship/{payment}").page
    assert "Nothing was done" in staff.post(f"/staff/ship/{payment}").page
    assert "Nothing was done" in staff.post(f"/staff/refund/{payment}").page
    assert "is <b>paid" in ann.go(charge).page
    for _ in range(2):
        staff.post("/staff/deliveries/mug", quantity=10, form_name="one form")
    assert stock(shop) == {"mug": 109, "bowl": 5, "teapot": 1}


def test_500_buyers_rush_100_mugs(shop):
    def buy(buyer):
        if "not enough left" in buyer.post("/cart/mug", quantity=1).page:
            assert "in line" in buyer.post("/waitlist/mug", email="someone@example.com").page
            return "waiting"
        return buyer.check_out().pay("later")

    buyers = [Visitor(shop) for _ in range(500)]
    assert Counter(race(buy, buyers)) == {"paid": 100, "waiting": 400}
    charges = [buyer.url for buyer in buyers if "/provider/" in buyer.url]
    assert set(race(Visitor.pay, [Visitor(shop, url) for url in charges * 2])) == {"paid"}
    staff = staff_of(shop)
    refunds = re.findall(r'action="(/staff/refund/\w+)"', staff.page)
    assert len(refunds) == 100

    for path in refunds[:10]:
        staff.post(path)
    wait_until(lambda: staff.go("/staff/").page.count("is here") == 10, "ten offers")
    assert sum("is <b>refunded" in staff.go(url).page for url in charges) == 10
    mugs = json.loads(shop.run("send", json.dumps({"op": "get_event", "event": "mug"})))
    assert [mugs[count] for count in ("confirmed", "held", "waiting")] == [90, 10, 390]
