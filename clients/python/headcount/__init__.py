"""A client for headcount, which hands out limited things and never one too many."""

from .async_client import AsyncClient, AsyncConsumer
from .cart import Cart
from .client import Client, Consumer
from .names import new_id, user_key
from .operations import step
from .protocol import Change, Notice, OnlyIf, OptionSettings, Reply, Request
from .result import Outcome, Result
from .sandbox import Sandbox
from .stream import Gap

__all__ = [
    "AsyncClient", "AsyncConsumer", "Cart", "Change", "Client", "Consumer", "Gap", "Notice",
    "OnlyIf", "OptionSettings", "Outcome", "Reply", "Request", "Result", "Sandbox", "new_id",
    "step", "user_key",
]
