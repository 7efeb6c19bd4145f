"""`./dev picture`: saves the README's picture of the console in the file that is named."""

import sys
from pathlib import Path

from demo_events import THEATRE, Crowd
from harness.browser import Browser, address
from harness.console import Console
from harness.sandbox import Sandbox


def main() -> None:
    with (Sandbox() as sandbox, Console({}, ["--config", sandbox.config]) as console,
          Browser() as browser):
        Crowd(sandbox.producer).open_sales()
        browser.resize(1120, 900)
        browser.open(console.url + address("event", THEATRE, "seats") + "?seat=C-15")
        browser.see("Seat C-15")
        browser.save_picture(Path(sys.argv[1]))


if __name__ == "__main__":
    main()
