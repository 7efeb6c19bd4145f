"""A TCP proxy between the daemon and a real server, which can spoil one chosen exchange."""

import socket
import threading
from contextlib import suppress
from enum import Enum

from harness import Database
from harness.waiting import PATIENCE_S

from .wire import database_messages, redis_messages


class Fault(Enum):
    CUT = "the connection is closed before the server gets the message"
    CUT_ANSWER = "the server acts, and the connection is closed in place of its answer"
    SWALLOW = "the server acts, and the connection stays open and silent for ever"
    STALL = "the message is held back, and the connection stays open and silent for ever"
    DELAY = "the server gets the message only when the daemon has hung up, or on release()"


class Trap:
    """Springs once, on the `nth` message for which `matches` is true."""

    def __init__(self, fault, matches, nth):
        self.fault = fault
        self.matches = matches
        self.left = nth
        self.sprung = threading.Event()
        self.link = None

    def wait(self):
        assert self.sprung.wait(PATIENCE_S), "the daemon never sent the message to be spoiled"

    def release(self):
        self.link.deliver_held()

    def release_and_cut_answer(self):
        self.link.deliver_held(Fault.CUT_ANSWER)


def hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


class Link:
    """One client's connection, with a thread for each direction."""

    def __init__(self, proxy, client, server):
        self.proxy, self.client, self.server = proxy, client, server
        self.fault = None
        self.held = []
        self.lock = threading.RLock()
        self.threads = [threading.Thread(target=self.carry_messages, daemon=True),
                        threading.Thread(target=self.carry_answers, daemon=True)]
        for connection in client, server:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for thread in self.threads:
            thread.start()

    @property
    def is_silent(self):
        """Then not even a hang-up gets through, as when a cable is pulled."""
        return self.fault in (Fault.SWALLOW, Fault.STALL, Fault.DELAY)

    @property
    def client_is_there(self):
        return self.threads[0].is_alive()

    def carry_messages(self):
        with suppress(OSError), self.client.makefile("rb") as stream:
            for message in self.proxy.split(stream):
                with self.lock:
                    self.carry(message)
        if self.fault is Fault.DELAY:
            self.deliver_held()
        if not self.is_silent:
            # Not reading as well would reset the connection, and could undo the last message.
            with suppress(OSError):
                self.server.shutdown(socket.SHUT_WR)

    def carry(self, message):
        if self.fault:
            self.held.append(message.raw)
            return
        trap = self.proxy.observe(message)
        if not trap:
            self.server.sendall(message.raw)
            return
        self.fault, trap.link = trap.fault, self
        try:
            if trap.fault is Fault.CUT:
                self.cut()
            elif trap.fault in (Fault.CUT_ANSWER, Fault.SWALLOW):
                self.server.sendall(message.raw)
            else:
                self.held.append(message.raw)
        finally:
            trap.sprung.set()

    def deliver_held(self, then=None):
        with self.lock, suppress(OSError):
            self.fault = then
            held, self.held = self.held, []
            self.server.sendall(b"".join(held))

    def carry_answers(self):
        with suppress(OSError):
            while (data := self.server.recv(1 << 16)) and self.fault is not Fault.CUT_ANSWER:
                if not self.is_silent:
                    self.client.sendall(data)
        if not self.is_silent:
            self.cut()

    def cut(self):
        hang_up(self.client)
        hang_up(self.server)

    def close(self):
        self.cut()
        for thread in self.threads:
            thread.join()
        self.client.close()
        self.server.close()


class Proxy:
    """`settings` lead a daemon through it. `kinds` lists the messages that it has seen."""

    def __init__(self, server, edit_greeting=None):
        self.server = server
        self.edit_greeting = edit_greeting
        self.kinds = []
        self.links = []
        self.trap = None
        self.lock = threading.Lock()
        self.listener = socket.create_server((server.host, 0))
        section = "database" if isinstance(server, Database) else "redis"
        self.split = database_messages if section == "database" else redis_messages
        self.settings = {f"{section}_socket": None, f"{section}_host": server.host,
                         f"{section}_port": self.listener.getsockname()[1]}
        self.acceptor = threading.Thread(target=self.accept, daemon=True)

    def spoil(self, fault, matches, nth=1):
        self.trap = Trap(fault, matches, nth)
        return self.trap

    def cut(self):
        for link in self.links:
            link.cut()

    def silence(self):
        """Drops every open connection without a word to either end. New ones work."""
        for link in self.links:
            link.fault = Fault.STALL

    def observe(self, message):
        """Returns the trap if this message springs it."""
        with self.lock:
            self.kinds.append(message.kind)
            if self.trap and self.trap.matches(message):
                self.trap.left -= 1
                if self.trap.left == 0:
                    return self.trap
        return None

    def accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                try:
                    server = socket.create_connection((self.server.host, self.server.port))
                except ConnectionError:
                    client.close()
                    continue
                if self.edit_greeting:
                    client.sendall(self.edit_greeting(server.recv(1 << 16)))
                self.links.append(Link(self, client, server))

    def __enter__(self):
        self.acceptor.start()
        return self

    def __exit__(self, *_):
        hang_up(self.listener)
        self.acceptor.join()
        self.listener.close()
        for link in self.links:
            link.close()
