"""A producer on redis-py.

    REDIS_URL=redis://127.0.0.1:6379 python3 producer.py EVENT USER
"""

import json
import os
import sys
import time
import uuid
from typing import Any

import redis

PREFIX = "headcount"
ATTEMPTS = 10
REPLY_WAIT_S = 3
PAUSE_S = 0.5


def ask(client: "redis.Redis[bytes]", request: dict[str, Any]) -> dict[str, Any]:
    """Returns the reply. Every attempt has the same id, so the request takes effect once."""
    # The id's own list may hold an unread reply to an earlier call, which is no longer true.
    reply_to = f"{PREFIX}:reply:{uuid.uuid4()}"
    message = json.dumps(request | {"reply_to": reply_to})
    cause = ""
    for attempt in range(ATTEMPTS):
        if attempt:
            time.sleep(PAUSE_S)
        try:
            client.lpush(f"{PREFIX}:requests", message)
            popped = client.brpop([reply_to], REPLY_WAIT_S)
        except redis.RedisError as error:
            cause = str(error)
            continue
        reply: dict[str, Any] = json.loads(popped[1]) if popped else {"status": "silence"}
        cause = reply["status"]
        if cause not in ("silence", "busy"):
            return reply
    raise TimeoutError(f"request {request['id']} may yet take effect; send it again ({cause})")


if __name__ == "__main__":
    event, user = sys.argv[1:]
    # Without a timeout, a connection that dies in silence would block for ever.
    connection = redis.Redis.from_url(os.environ.get("REDIS_URL", "redis://127.0.0.1:6379"),
                                      socket_timeout=REPLY_WAIT_S + 2)
    # An application stores the id with its order first, to ask again after a crash of its own.
    print(json.dumps(ask(connection, {"id": str(uuid.uuid4()), "event": event, "user": user})))
