"""What only the Python or the Node.js client has. Every client passes the test_client_*.py that
use the fixtures `client` and `connect`."""

import subprocess
import sys

import pytest

from deployment.downloads import run
from harness import RedisServer, Site, free_port, wait_until
from harness.waiting import PATIENCE_S
from installed import environment


def test_python_takes_a_uuid_as_a_name(installation, shared_site, producer):
    event = producer.new_event(capacity=3)
    run(sys.executable, "-c", f"""
import headcount, json, uuid
client = headcount.Client("redis://127.0.0.1:{shared_site.redis.port}",
                          prefix={shared_site.prefix!r})
order, user = uuid.uuid4(), uuid.uuid4()
held = client.hold({event!r}, id=order, user=user)
assert (held.id, held.reply["user"]) == (str(order), headcount.user_key(user))
assert client.confirm({event!r}, order)
cart = client.cart(uuid.uuid4()).add({event!r}, user=user)
assert cart.hold() and client.cart(**json.loads(json.dumps(cart.to_dict()))).confirm()
""", env=environment(installation, "plain"))
    assert len(shared_site.roster(event)) == 2


@pytest.mark.parametrize("kind", ["node", pytest.param("old-node", marks=pytest.mark.slow)])
def test_node_takes_a_client_of_node_redis_and_leaves_it_alone(installation, shared_site, producer,
                                                               kind):
    event = producer.new_event(capacity=3)
    run("node", "-e", """
const assert = require('node:assert');
const [path, prefix, event] = process.argv.slice(1);
const redis = require('redis').createClient({ socket: { path }, RESP: 3 });
const client = new (require('headcount-client').Client)({ redis, prefix });
redis.connect().then(async () => {
  assert((await client.register({ event })).ok);
  client.close();
  assert.equal(await redis.ping(), 'PONG');
  await redis.quit();
});""", shared_site.redis.socket, shared_site.prefix, event, env=environment(installation, kind),
        timeout=PATIENCE_S)
    assert len(shared_site.roster(event)) == 1


def test_an_edit_that_is_too_large_to_send_can_be_undone(installation, shared_site, producer):
    arguments = (f"redis://127.0.0.1:{shared_site.redis.port}", shared_site.prefix,
                 producer.new_event(capacity=2))
    run(sys.executable, "-c", """
import headcount, pytest, sys
url, prefix, event = sys.argv[1:]
cart = headcount.Client(url, prefix=prefix).cart().add(event).add(event, data="x" * 2**20)
pytest.raises(ValueError, cart.hold)
assert cart.remove(1).hold().places == [1]
""", *arguments, env=environment(installation, "plain"))
    run("node", "-e", """
const assert = require('node:assert');
const [url, prefix, event] = process.argv.slice(1);
const client = new (require('headcount-client').Client)({ url, prefix });
const cart = client.cart().add({ event }).add({ event, data: 'x'.repeat(2 ** 20) });
assert.rejects(cart.hold()).then(() => cart.remove(1).hold()).then(({ places }) => {
  assert.deepEqual(places, [1]);
  client.close();
});""", *arguments, env=environment(installation, "node"))


def test_python_refuses_a_client_of_redis_py_that_is_unsafe(installation):
    run(sys.executable, "-c", """
import headcount, pytest, redis.asyncio
for Client, library in (headcount.Client, redis), (headcount.AsyncClient, redis.asyncio):
    for make in (lambda **options: library.Redis(ssl=True, **options),
                 lambda **options: library.Redis.from_url("rediss://localhost", **options),
                 lambda **options: library.Sentinel([]).master_for("m", ssl=True, **options)):
        with pytest.raises(ValueError, match="socket_timeout"):
            Client(make(ssl_check_hostname=True))
        with pytest.raises(ValueError, match="ssl_check_hostname"):
            Client(make(socket_timeout=5))
        Client(make(socket_timeout=5, ssl_check_hostname=True))
        Client(make(socket_timeout=5, ssl_cert_reqs="none"))
""", env=environment(installation, "plain"))


EARLY_CLOSE = {
    "plain": """
import headcount, sys, threading
client = headcount.Client(sys.argv[1])
threading.Timer(0, client.close).start()
list(client.notices())""",
    "asyncio": """
import asyncio, headcount, sys
async def read(client):
    return [notice async for notice in client.notices()]
async def main():
    client = headcount.AsyncClient(sys.argv[1])
    tasks = [asyncio.create_task(work) for work in (client.register("gig"), read(client))]
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    await client.aclose()
    await asyncio.gather(*tasks)
asyncio.run(main())""",
    "node": """
const client = new (require('headcount-client').Client)({ url: process.argv[1] });
client.register({ event: 'gig' });
client.notices()[Symbol.asyncIterator]().next();
setImmediate(() => client.close());"""}


@pytest.mark.parametrize("kind", ["plain", "asyncio", "node",
                                  pytest.param("old-node", marks=pytest.mark.slow)])
def test_a_process_ends_after_closing_a_client_that_is_still_connecting(installation, kind):
    command = (["node", "-e", EARLY_CLOSE["node"]] if "node" in kind
               else [sys.executable, "-c", EARLY_CLOSE[kind]])
    with RedisServer() as server:
        run(*command, f"redis://127.0.0.1:{server.port}", env=environment(installation, kind),
            timeout=PATIENCE_S / 3)


THROUGH_A_CLUSTER = {
    "plain": """
import headcount, redis.cluster, sys, threading
cluster = redis.cluster.RedisCluster("127.0.0.1", int(sys.argv[1]), socket_timeout=5)
client = headcount.Client(cluster, prefix="{q}", timeout_s=20)
reader = threading.Thread(target=lambda: print(next(iter(client.notices()))["notice"]))
reader.start()
for line in sys.stdin:
    print(client.get_event("gig").status, flush=True)
reader.join()""",
    "asyncio": """
import asyncio, headcount, redis.asyncio.cluster, sys
async def main():
    cluster = redis.asyncio.cluster.RedisCluster("127.0.0.1", int(sys.argv[1]), socket_timeout=5)
    client = headcount.AsyncClient(cluster, prefix="{q}", timeout_s=20)
    notice = asyncio.ensure_future(anext(aiter(client.notices())))
    while await asyncio.to_thread(sys.stdin.readline):
        print((await client.get_event("gig")).status, flush=True)
    print((await notice)["notice"])
    await client.aclose()
    await cluster.close()
asyncio.run(main())"""}


@pytest.mark.slow
@pytest.mark.parametrize("python", THROUGH_A_CLUSTER)
def test_pythons_clients_outlast_a_clusters_outage(installation, database, python):
    options = ["--cluster-enabled", "yes", "--cluster-port", str(free_port()),
               "--cluster-announce-ip", "127.0.0.1"]
    with RedisServer(options) as node, Site(database, node, prefix="{q}") as site:
        redis = node.client()
        redis.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        wait_until(lambda: "cluster_state:ok" in redis.execute_command("CLUSTER", "INFO"))
        site.migrate()
        site.start()
        with subprocess.Popen([sys.executable, "-c", THROUGH_A_CLUSTER[python], str(node.port)],
                              env=environment(installation, python), text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            try:
                print(file=process.stdin, flush=True)
                assert process.stdout.readline() == "unknown_event\n"
                node.kill()
                print(file=process.stdin, flush=True)
                assert process.stdout.readline() == "silence\n"
                node.start()
                wait_until(lambda: "cluster_state:ok" in redis.execute_command("CLUSTER", "INFO"))
                redis.xadd("{q}:notices", {"json": '{"notice":"n1"}'})
                output, _ = process.communicate("\n", timeout=PATIENCE_S)
                assert sorted(output.split()) == ["n1", "unknown_event"]
            finally:
                process.kill()
