"""What has changed on purpose since the transcripts were recorded, with a file for each subject.

Each function there whose name has no leading underscore is one entry of docs/changelog.md, and is
named for it. It is given every recorded exchange, and edits those that the entry concerns:

    def a_refusal_has_no_user(exchange: Exchange) -> None:
        for reply in exchange.replies:
            if "message" in reply:
                reply.pop("user", None)

A field that it removes from an answer must now be absent. It may edit the step too, where the
changelog tells programs to send something else. A function that edits nothing fails a test.
"""

import importlib
import inspect
import pkgutil
from typing import Callable

from transcripts import Exchange


def intended_changes() -> list[Callable[[Exchange], None]]:
    """In the order of the files' names, and then of their lines."""
    modules = [importlib.import_module(f"{__name__}.{found.name}")
               for found in pkgutil.iter_modules(__path__)]
    return [function for module in modules for name, function in vars(module).items()
            if inspect.isfunction(function) and function.__module__ == module.__name__
            and not name.startswith("_")]
