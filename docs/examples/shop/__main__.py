"""Runs the shop and its mailer on a sandbox, which leaves nothing behind."""

import argparse
import logging
import secrets
import signal
import socket
import sys
from contextlib import suppress
from tempfile import TemporaryDirectory
from threading import Thread

from werkzeug.serving import make_server

from headcount import Client, Sandbox

from .app import create_app
from .offers import mail_offers

FIRST_STOCK = {"mug": 100, "bowl": 5, "teapot": 1}


def serve(sandbox: Sandbox, client: Client, listener: socket.socket, folder: str) -> None:
    for item, quantity in FIRST_STOCK.items():
        client.set_event(item, capacity=quantity, max_per_user=5, waitlist=True, offer_seconds=3600)
    host, port = listener.getsockname()
    url, password = f"http://{host}:{port}", secrets.token_urlsafe(12)
    app = create_app(client, SHOP_URL=url, DATABASE=f"{folder}/shop.db", STAFF_PASSWORD=password,
                     SECRET_KEY=secrets.token_hex(), WEBHOOK_SECRET=secrets.token_hex())
    server = make_server(host, port, app, threaded=True, fd=listener.fileno())
    Thread(target=mail_offers, args=[app], daemon=True).start()
    Thread(target=server.serve_forever, daemon=True).start()
    print(f"Shop:      {url}/\nStaff:     {url}/staff/\nPassword:  {password}\n"
          f"Settings:  {sandbox.config}\n"
          "Type a number of minutes to move the clock, or Ctrl-C to stop.", flush=True)
    for line in sys.stdin:
        try:
            sandbox.advance(60 * float(line))
            print("The clock has moved, and stands still.", flush=True)
        except ValueError as error:
            print(error, flush=True)
    signal.pause()


def main() -> None:
    parser = argparse.ArgumentParser("shop", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="by default, a free one")
    parser.add_argument("--headcount", default="headcount", help="the program's path")
    options = parser.parse_args()
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (suppress(KeyboardInterrupt), TemporaryDirectory() as folder,
          socket.create_server(("127.0.0.1", options.port), backlog=1024) as listener,
          Sandbox(options.headcount) as sandbox, Client(sandbox.redis_url) as client):
        serve(sandbox, client, listener, folder)


if __name__ == "__main__":
    main()
