"""A client for headcount, which hands out limited things and never one too many."""

from .async_client import AsyncClient, AsyncConsumer, AsyncGroupConsumer
from .cart import Cart, StoredCart
from .client import Client, Consumer, GroupConsumer
from .names import new_id, user_key
from .operations import step
from .protocol import Change, EventOnlyIf, Notice, OnlyIf, OptionSettings, Reply, Request
from .result import Outcome, Result
from .sandbox import Sandbox
from .stream import Gap

__all__ = [
    "AsyncClient", "AsyncConsumer", "AsyncGroupConsumer", "Cart", "Change", "Client", "Consumer",
    "EventOnlyIf", "Gap", "GroupConsumer", "Notice", "OnlyIf", "OptionSettings", "Outcome", "Reply",
    "Request", "Result", "Sandbox", "StoredCart", "new_id", "step", "user_key",
]
