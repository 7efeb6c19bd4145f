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
UNREMEMBERED = ("invalid", "unknown_event", "id_conflict")


def ask(client: "redis.Redis[bytes]", request: dict[str, Any]) -> dict[str, Any]:
    """Returns the reply. Every attempt has the same id, so the request takes effect once."""
    cause = reply_to = ""
    pushes = 0  # That name this reply list.
    is_in_doubt = False  # A push that failed may still reach Redis.
    for attempt in range(ATTEMPTS):
        if attempt:
            time.sleep(PAUSE_S)
        if not pushes:
            # The id's own list may hold an unread reply to an earlier call, which is out of date.
            reply_to = f"{PREFIX}:reply:{uuid.uuid4()}"
        pushes += 1
        is_pushed = False
        try:
            client.lpush(f"{PREFIX}:requests", json.dumps(request | {"reply_to": reply_to}))
            is_pushed = True
            popped = client.brpop([reply_to], REPLY_WAIT_S)
        except (redis.RedisError, redis.exceptions.RedisClusterException) as error:
            cause = str(error)
            is_in_doubt |= not is_pushed and not isinstance(error, redis.ResponseError)
            if isinstance(error, redis.ReadOnlyError):  # After a failover, connect anew.
                client.connection_pool.disconnect(inuse_connections=False)
            continue
        reply: dict[str, Any] = json.loads(popped[1]) if popped else {"status": "silence"}
        cause = reply["status"]
        if cause in UNREMEMBERED and is_in_doubt:
            break
        if cause in UNREMEMBERED and pushes > 1:
            pushes = 0  # Another push may yet succeed. One more, behind them all, will tell.
        elif cause not in ("silence", "busy"):
            return reply
    raise TimeoutError(f"request {request['id']} may yet take effect; send it again ({cause})")


if __name__ == "__main__":
    event, user = sys.argv[1:]
    url = os.environ.get("REDIS_URL", "redis://127.0.0.1:6379")
    # Before its version 6, redis-py would accept a trusted certificate for any other host.
    tls: dict[str, Any] = {"ssl_check_hostname": True} if url.startswith("rediss:") else {}
    # Without a timeout, a connection that dies in silence would block for ever.
    connection = redis.Redis.from_url(url, socket_timeout=REPLY_WAIT_S + 2, **tls)
    # An application stores the id with its order first, to ask again after a crash of its own.
    print(json.dumps(ask(connection, {"id": str(uuid.uuid4()), "event": event, "user": user})))
