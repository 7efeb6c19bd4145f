"""Just enough of both wire protocols to split what a client sends into messages, and name them."""

import re
from dataclasses import dataclass
from hashlib import sha1
from pathlib import Path

COM_QUERY = 3
MYSQL_COMMANDS = {1: "quit", 14: "ping", 22: "prepare", 250: "execute arrays"}
TLS_REQUEST_BYTES = 32

LUA = Path(__file__).resolve().parents[2] / "src" / "engine" / "queue" / "lua"
SCRIPTS = {sha1((LUA / "prelude.lua").read_bytes() + file.read_bytes()).hexdigest(): file.stem
           for file in LUA.glob("*.lua")}


@dataclass
class Message:
    raw: bytes
    kind: str  # The same for messages that differ only in their values.


def database_messages(stream):
    while body := stream.read(int.from_bytes((header := stream.read(4))[:3], "little")):
        if header[3] == 1 and len(body) == TLS_REQUEST_BYTES:
            yield Message(header + body, "start TLS")
            while data := stream.read1():
                yield Message(data, "encrypted")
        elif header[3] > 0:
            yield Message(header + body, "login")
        elif body[0] == COM_QUERY:
            yield Message(header + body, outline(body[1:].decode(errors="replace")))
        else:
            yield Message(header + body, MYSQL_COMMANDS.get(body[0], f"command {body[0]}"))


def outline(sql):
    """The first statement's verb and the first table, such as `SELECT headcount_events`."""
    return " ".join(re.findall(r"^\w+", sql) + re.findall(r"headcount_\w+", sql)[:1])


def redis_messages(stream):
    while (start := stream.readline()).endswith(b"\r\n"):
        parts, words = [start], []
        for _ in range(int(start[1:])):
            if not (header := stream.readline()).endswith(b"\r\n"):
                return
            parts += header, stream.read(int(header[1:]) + 2)
            words.append(parts[-1][:-2])
        kind = SCRIPTS[words[1].decode()] if words[0] == b"EVALSHA" else words[0].decode()
        yield Message(b"".join(parts), kind)


def is_commit(message):
    return message.kind == "COMMIT"


def is_claim(message):
    return message.kind == "claim"


def is_reply(message):
    return message.kind == "answer"


def mentions(text):
    return lambda message: text.encode() in message.raw
