"""Calls a Python client for the tests: `driver.py plain|asyncio URL PREFIX TIMEOUT_S`.

Each line of input is [number, method, fields], and starts a call at once. When that ends, it prints
[number, value]. driver.js does the same for the Node.js client.
"""

import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlsplit

import headcount
import redis.asyncio

kind, url, prefix, timeout_s = sys.argv[1:]


def server():
    """`cluster://HOST:PORT` and `sentinel://:PASSWORD@HOST:PORT/NAME` need redis-py's clients."""
    parts = urlsplit(url)
    library = redis.asyncio if kind == "asyncio" else redis
    if parts.scheme == "cluster":
        return library.RedisCluster(parts.hostname, parts.port, socket_timeout=5)
    if parts.scheme == "sentinel":
        return library.Sentinel([(parts.hostname, parts.port)], socket_timeout=5, sentinel_kwargs={
            "password": parts.password, "socket_timeout": 5}).master_for(parts.path[1:])
    return url


client = {"plain": headcount.Client, "asyncio": headcount.AsyncClient}[kind](
    server(), prefix=prefix, timeout_s=float(timeout_s))
threads = ThreadPoolExecutor(100)


async def run(function, *arguments, **fields):
    call = partial(function, *arguments, **fields)
    if kind == "asyncio":
        return await call()
    return await asyncio.get_running_loop().run_in_executor(threads, call)


def show(result):
    assert bool(result) == result.ok
    return {name: getattr(result, name) for name in ("ok", "outcome", "id", "status", "reply")}


class Methods:
    async def op(op, **fields):
        fields = {"from_" if name == "from" else name: value for name, value in fields.items()}
        return show(await run(getattr(client, op), **fields))

    async def batch(requests):
        return list(map(show, await run(client.batch, requests)))

    async def at_once(requests):
        return list(map(show, await asyncio.gather(*(run(client.ask, r) for r in requests))))

    async def not_a_number(event):
        return show(await run(client.register, event, quantity=float("nan")))

    async def cart(action, saved=None, add=(), edits=(), options=None):
        """Each edit is a method's name and its arguments, by name."""
        cart = client.cart(**saved or {})
        for method, arguments in [*(("add", line) for line in add), *edits]:
            getattr(cart, method)(**arguments)
        result = await run(getattr(cart, action), **options or {})
        return show(result) | {"saved": cart.to_dict(), "places": result.places,
                               "refused_lines": result.refused_lines}

    async def user_keys(users, case_sensitive):
        return [headcount.user_key(user, case_sensitive=case_sensitive) for user in users]

    async def consume(stream, count=None, mend=None, **options):
        consumer = getattr(client, stream)(follow=bool(count), **options)
        if kind == "asyncio":
            take = partial(anext, aiter(consumer), None)
        else:
            take = partial(next, iter(consumer), None)
        items = []
        while len(items) != count and (item := await run(take)):
            if isinstance(item, headcount.Gap):
                consumer.numbers.update(mend or {})
                item = {"type": "gap", "event": item.event}
            items.append(item)
        return {"items": items, "position": consumer.position}

    async def work(follow=False, crash_at=None, stop_at=None, **options):
        worker, items = client.notices(follow=follow, **options), []
        take = partial(anext, aiter(worker)) if kind == "asyncio" else partial(next, iter(worker))
        while len(items) != crash_at and (item := await run(take, None)):
            items.append({"type": "gap", **vars(item)} if isinstance(item, headcount.Gap) else item)
            if len(items) == stop_at:
                worker.stop()
        return items

    async def close():
        await run(client.aclose if kind == "asyncio" else client.close)


async def answer(number, method, fields):
    try:
        value = await getattr(Methods, method)(**fields)
    except Exception as error:
        value = {"raised": str(error)}
    print(json.dumps([number, value]), flush=True)


async def main():
    async with asyncio.TaskGroup() as tasks:
        while line := await asyncio.to_thread(sys.stdin.readline):
            tasks.create_task(answer(*json.loads(line)))
        await Methods.close()


asyncio.run(main())
