"""`headcount console`, and calls to it as its pages make them."""

import json
import uuid
from contextlib import suppress
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from typing import Any, Mapping, NamedTuple, Optional, Sequence

from .daemon import Daemon, Settings
from .server import free_port
from .waiting import PATIENCE_S

PASSWORD = "open sesame"
OWN_PAGE = {"X-Headcount-Console": "1"}


class Response(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def change_id() -> str:
    return f"console-{uuid.uuid4().hex}"


class Console(Daemon):
    """It listens when this returns. Calls carry the cookie from the last `sign_in`."""

    COMMAND = "console"

    def __init__(self, settings: Settings, arguments: Sequence[object] = (),
                 port: Optional[int] = None, env: Optional[Mapping[str, str]] = None) -> None:
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.cookie = ""
        own = dict[str, object](console_listen=f"127.0.0.1:{self.port}", console_password=PASSWORD)
        super().__init__({**own, **settings}, arguments, env)
        self.wait_for_log("^Console: ")

    def call(self, path: str, body: object = None, headers: Mapping[str, Optional[str]] = {},
             method: Optional[str] = None) -> Response:
        """With a body it is a POST. A header that is None is left out."""
        sent: dict[str, Optional[str]] = {**OWN_PAGE, "Cookie": self.cookie, **headers}
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            connection.request(method or ("GET" if body is None else "POST"), f"/{path}",
                               body if body is None or isinstance(body, bytes)
                               else json.dumps(body),
                               {name: value for name, value in sent.items() if value})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())
        finally:
            connection.close()

    def sign_in(self, password: str = PASSWORD) -> Response:
        response = self.call("login", {"password": password})
        self.cookie = response.headers.get("Set-Cookie", "").split(";")[0]
        return response

    def get(self, path: str, /, **arguments: object) -> Any:
        response = self.call(f"api/{path}", {key: str(value) for key, value in arguments.items()})
        assert response.status == 200, response
        return response.json

    def download(self, path: str, /, **arguments: str) -> bytes:
        text, _, ending = self.call(f"download/{path}", arguments).body.partition(b"\0")
        assert ending == b"ok", ending
        return text

    def commands(self) -> dict[int, str]:
        """The command line of each command that the console is running, by its process id."""
        found = {}
        for status in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError):
                if f"PPid:\t{self.pid}\n" in status.read_text():
                    found[int(status.parent.name)] = (status.parent / "cmdline").read_text()
        return {pid: line for pid, line in found.items() if line.startswith("headcount\0")}

    def change(self, **request: object) -> Response:
        request.setdefault("id", change_id())
        return self.call("api/change", request)
