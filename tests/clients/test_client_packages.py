"""The installed packages run the programs of docs/clients.md, and their types check them."""

import json
import os
import re
import subprocess
import sys

import pytest

from deployment.downloads import ROOT, run
from harness.waiting import PATIENCE_S
from installed import NODE_MODULES, environment
from operations.manual import documented_ops


def program(language):
    page = (ROOT / "docs/clients.md").read_text()
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S))


def run_program(installation, site, language):
    kind, command = {"python": ("plain", [sys.executable]),
                     "js": ("node", ["node", "--input-type=module"])}[language]
    env = environment(installation, kind) | {"REDIS_URL": f"redis://127.0.0.1:{site.redis.port}"}
    done = subprocess.run(command, input=program(language), cwd=installation / "node", env=env,
                          capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize("language", ["python", "js"])
def test_programs_print_what_their_comments_say(installation, own_site, language):
    assert (run_program(installation, own_site, language)
            == re.findall(r" (?:#|//) (.*)", program(language)))


@pytest.mark.slow
@pytest.mark.parametrize("language", ["python", "js"])
def test_programs_leave_a_waiter_able_to_pay(installation, own_site, language):
    producer = own_site.producer
    producer.ask(op="set_event", event="gig", capacity=3, waitlist=True)
    producer.ask(id="first", event="gig", quantity=3)
    run_program(installation, own_site, language)
    [order] = [id for id, row in own_site.roster("gig").items() if row["user"] == "ann"]
    producer.ask(op="cancel", event="gig", registration="first")
    paid = producer.ask(id=f"{order}:confirm", op="confirm", event="gig", registration=order)
    assert paid["status"] == "confirmed"


@pytest.mark.slow
def test_a_forked_child_can_use_its_parents_python_client(installation, shared_site, producer):
    event = producer.new_event(capacity=3)
    run(sys.executable, "-c", f"""
import os, headcount, redis
server = redis.Redis(unix_socket_path={shared_site.redis.socket!r}, decode_responses=True,
                     socket_timeout=5)
client = headcount.Client(server, prefix={shared_site.prefix!r})
assert client.register({event!r})
is_parent = os.fork()
assert client.register({event!r})
assert not is_parent or os.wait()[1] == 0
""", env=environment(installation, "plain"))
    assert len(shared_site.roster(event)) == 3


def test_pythons_methods_take_the_documented_fields(installation):
    done = subprocess.run([sys.executable, "-c", """
import headcount, inspect, json
print(json.dumps({name: list(inspect.signature(method).parameters) for name, method
                  in inspect.getmembers(headcount.Client, inspect.isfunction)}))
"""], env=environment(installation, "plain"), capture_output=True, check=True)
    taken, ops = json.loads(done.stdout), documented_ops()
    common = {"self", "event", "id", "deadline", "dry_run"}
    assert {op: {name.rstrip("_") for name in taken[op]} - common for op in ops} == ops


@pytest.mark.slow
def test_pythons_types(installation, tmp_path):
    mistake = 'client.hold("gig", quantty=2)  # type: ignore[call-arg]\n'
    (tmp_path / "use.py").write_text(program("python") + mistake)
    run(sys.executable, "-m", "mypy", "--strict", "--cache-dir", os.devnull, "use.py", cwd=tmp_path,
        env=environment(installation, "plain"))


@pytest.mark.slow
def test_nodes_types(installation):
    mistake = "// @ts-expect-error\nclient.hold({ event: 'gig', quantty: 2 });\n"
    fields = """import type { Fields } from 'headcount-client';
type Keys<T> = T extends unknown ? keyof T : never;
""" + "".join(f"const {op}_: Keys<Fields['{op}']>[] = {sorted(names)};\n"
              for op, names in documented_ops().items() if op != "batch")
    narrowing = """
const sale = await client.register({ event: 'gig' });
// @ts-expect-error
sale.reply.registration.length;
if (sale.ok) sale.reply.registration.length + sale.reply.quantity;
const [steps, lines] = [await client.all({ steps: [] }), await client.cart().hold()];
// @ts-expect-error
steps.reply.steps[0];
if (steps.ok) steps.reply.steps[0].registration ?? steps.reply.steps[0].capacity;
if (lines.ok) lines.reply.version + lines.reply.lines.mug.parts[0].registration.length;
import { createClient, createCluster, createSentinel } from 'redis';
new Client({ redis: createClient() });
new Client({ redis: createCluster({ rootNodes: [] }) });
new Client({ redis: createSentinel({ name: 'queue', sentinelRootNodes: [] }) });
"""
    (installation / "node/use.mts").write_text(program("js") + mistake + fields + narrowing)
    run(NODE_MODULES / ".bin/tsc", "--noEmit", "--strict", "--skipLibCheck", "--module", "node16",
        "--target", "es2022", "--typeRoots", NODE_MODULES / "@types", "--types", "node", "use.mts",
        cwd=installation / "node")
