"""Debian's Chromium, used as a person uses it: by the words that are on the page."""

import os
import time
from pathlib import Path
from typing import Any, Callable, Optional, Self
from urllib.parse import quote

from selenium.common.exceptions import (ElementClickInterceptedException,
                                        StaleElementReferenceException)
from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service

from .console import PASSWORD
from .server import find_program
from .waiting import wait_until

ZONE = "Europe/Berlin"
WIDE = (1200, 800)
NARROW = (375, 720)
SCANNER_KEY_S = 0.002
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
         "--lang=en-US"]

# While a dialog is open, nothing else can be used.
SCOPE = "([...document.querySelectorAll('dialog:modal')].at(-1) ?? document)"
FIND_BUTTON = f"""
    const [words, beside] = arguments;
    return [...{SCOPE}.querySelectorAll('button, a, label.tick')].find((element) =>
        element.checkVisibility() && element.textContent.trim() === words &&
        (!beside || element.closest('tr, li, .field')?.textContent.includes(beside)))"""
FIND_FIELD = f"""
    const [words] = arguments;
    return [...{SCOPE}.querySelectorAll('input, select, textarea')].find((element) =>
        element.checkVisibility() &&
        (element.labels[0]?.textContent ?? element.ariaLabel).startsWith(words))"""
FIND_REFUSAL = f"""
    const refusal = {SCOPE}.querySelector('.refusal');
    const label = refusal?.closest('.field')?.querySelector('label, legend');
    return refusal && [label?.textContent ?? '', refusal.textContent]"""
SET_VALUE = """
    const [field, value] = arguments;
    field.value = [...field.options ?? []].find((option) => option.text === value)?.value ?? value;
    for (const type of ['input', 'change']) field.dispatchEvent(new Event(type, {bubbles: true}))"""


def address(*parts: str) -> str:
    return "#/" + "/".join(quote(part, safe="") for part in parts)


class Browser:
    def __init__(self) -> None:
        options = ChromeOptions()
        options.binary_location = find_program("CHROMIUM", "chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.accept_insecure_certs = True  # A test makes its proxy's certificate itself.
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        service = Service(find_program("CHROMEDRIVER", "chromedriver"))
        self.driver = Chrome(service=service, options=options)
        self.driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": ZONE})
        self.resize(*WIDE)

    def resize(self, width: int, height: int, is_dark: bool = False) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [
            {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}]})

    def run(self, script: str, *arguments: object) -> Any:
        return self.driver.execute_script(script, *arguments)

    def text(self, selector: str = "body") -> str:
        """With each stretch of white space as one space."""
        found = self.run("return document.querySelector(arguments[0])?.innerText", selector)
        return " ".join((found or "").split())

    def _wait(self, condition: Callable[[], Any], what: str) -> Any:
        try:
            return wait_until(condition, what)
        except TimeoutError as error:
            raise TimeoutError(f"{error}; the page says: {self.text()}") from None

    def see(self, words: str, selector: str = "body") -> None:
        self._wait(lambda: words in self.text(selector), f"{words!r} in {selector}")

    def miss(self, words: str, selector: str = "body") -> None:
        self._wait(lambda: words not in self.text(selector), f"{words!r} to leave {selector}")

    def button(self, words: str, beside: Optional[str] = None) -> Any:
        """Or a link or a tick box. `beside` is other text in its row."""
        return self._wait(lambda: self.run(FIND_BUTTON, words, beside), f"the button {words!r}")

    def field(self, label: str) -> Any:
        return self._wait(lambda: self.run(FIND_FIELD, label), f"the field {label!r}")

    def click(self, words: str, beside: Optional[str] = None) -> None:
        def try_click() -> bool:
            try:
                self.button(words, beside).click()
                return True
            except (StaleElementReferenceException, ElementClickInterceptedException):
                return False

        self._wait(try_click, f"{words!r} to take a click")

    def type(self, label: str, keys: object) -> None:
        field = self.field(label)
        field.clear()
        field.send_keys(str(keys))

    def choose(self, label: str, value: str) -> None:
        """For lists and times, whose keys differ from one system to another."""
        self.run(SET_VALUE, self.field(label), value)

    def submit(self, words: str) -> None:
        """Presses a dialog's button, and waits for the dialog to close."""
        self._wait(lambda: self.text("dialog"), "a dialog")
        self.click(words)
        self._wait(lambda: not self.text("dialog"), "the dialog to close")

    def accept(self, warning: str) -> None:
        """Waits for the question that comes before what cannot be undone, and says yes."""
        self.see(warning, "dialog:last-of-type")
        self.click("Yes, go on")

    def open(self, url: str) -> None:
        """Loads it anew, and signs in if that is asked for."""
        self.driver.get("about:blank")
        self.driver.get(url)
        self._wait(lambda: self.text("#sign-in") or self.text("#health"), "the console")
        if self.text("#sign-in"):
            self.sign_in()
        self._wait(lambda: self.text(".heading"), "the page")

    def reload(self) -> None:
        self.driver.refresh()
        self._wait(lambda: self.text(".heading"), "the page")

    def sign_in(self) -> None:
        """With the button, because the door takes quick keys that end in Enter for a scan."""
        self.type("Password", PASSWORD)
        self.click("Sign in")
        self.miss("Sign in to headcount")

    def scan(self, text: str) -> None:
        """As a keyboard scanner does it: into whatever has the focus, at its own pace."""
        self.press(*text, "Enter")

    def press(self, *keys: str) -> None:
        start_s = time.time()
        for index, key in enumerate(keys):
            self.driver.execute_cdp_cmd("Input.dispatchKeyEvent", {
                "type": "keyDown", "key": key, "text": "\r" if key == "Enter" else key,
                "timestamp": start_s + index * SCANNER_KEY_S})

    def refusal(self) -> tuple[str, str]:
        """Waits for a form to be refused. Gives the marked field's label, or "", and the words."""
        label, words = self._wait(lambda: self.run(FIND_REFUSAL), "a refusal")
        return label, words

    def hold_still(self) -> None:
        """The page stops keeping itself up to date, as it does in a tab that is hidden."""
        self.run("Object.defineProperty(document, 'hidden', {value: true})")

    def allow_downloads(self, folder: Path) -> None:
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                    {"behavior": "allow", "downloadPath": str(folder)})

    def take_errors(self) -> list[str]:
        """What scripts threw and the content security policy refused, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["source"] != "network"]

    def save_picture(self, path: Path) -> None:
        path.write_bytes(self.driver.get_screenshot_as_png())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.driver.quit()
