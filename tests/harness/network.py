"""The network between a browser and a real console, which a test can make fail."""

import threading
from contextlib import closing, suppress
from enum import Enum
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Callable, Optional, Self

from .waiting import PATIENCE_S


class Fault(Enum):
    CUT = "the connection is closed before the console gets the request"
    CUT_ANSWER = "the console acts, and the connection is closed in place of its answer"
    STALL = "the request is held back until the browser gives up"
    SWALLOW = "the console acts, and no answer comes until the browser gives up"


class Relay(BaseHTTPRequestHandler):
    server: "Network"

    def forward(self, body: bytes) -> bytes:
        with closing(HTTPConnection(*self.server.target, timeout=PATIENCE_S)) as console:
            console.request(self.command, self.path, body or None, dict(self.headers))
            answer = console.getresponse()
            head = [f"HTTP/1.0 {answer.status} {answer.reason}"] + [
                f"{name}: {value}" for name, value in answer.getheaders()
                if name not in ("Transfer-Encoding", "Connection")]
            return "\r\n".join([*head, "", ""]).encode() + answer.read()

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, body))
        fault = self.server.fault(self.path, body) if self.command == "POST" else None
        with suppress(OSError, HTTPException):
            answer = b"" if fault in (Fault.CUT, Fault.STALL) else self.forward(body)
            if fault in (Fault.STALL, Fault.SWALLOW):
                self.connection.recv(1)
            elif not fault:
                self.wfile.write(answer)

    do_POST = do_GET


class Network(ThreadingHTTPServer):
    """`fault` picks what happens to each call, by its path and body. The pages' files get through.
    `requests` has the address and the body of all that the browser has sent."""

    request_queue_size = 64

    def __init__(self, console_port: int) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.target = ("127.0.0.1", console_port)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.requests: list[tuple[str, bytes]] = []
        self.fault: Callable[[str, bytes], Optional[Fault]] = lambda path, body: None

    def spoil(self, fault: Optional[Fault], *words: str) -> None:
        """From now on, for the calls that have any of `words`, or else for all."""
        def pick(path: str, body: bytes) -> Optional[Fault]:
            return fault if any(word in path + body.decode() for word in words or [""]) else None

        self.fault = pick

    def mend(self) -> None:
        self.spoil(None)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
