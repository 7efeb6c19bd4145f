"""Programs written against the released clients run on today's daemon, with those clients and
with today's.

They are never edited: a failure is a broken promise. With today's clients they first take the steps
that the changelog gives.
"""

import subprocess
import sys

import pytest

from deployment.downloads import ROOT
from harness.releases import release_binary, release_source
from harness.waiting import PATIENCE_S
from installed import environment, install_node, install_python

PROGRAMS = ROOT / "tests/release/programs"
# A cart's reply is now an order's, and its registrations have other names.
UPGRADE_STEPS = {
    "client_2_0.py": {
        'expect(result, "ok").reply["steps"])': '''expect(result, result.status).reply.get(
            "steps") or [part for line in result.reply["lines"].values()
                         for part in line["parts"]])''',
        'cart.hold(), "ok", replayed=True': 'cart.hold(), "held"',
        '"order-1.1"': 'cart.hold().reply["lines"][cart.lines[0]["name"]]["parts"][0]'
                       '["registration"]',
        'id, lines).confirm(), "ok"': 'id, lines).confirm(), "confirmed"',
        '99).hold(), "full", "refusal", step=2': '99).hold(), "full", "refusal"',
        'lines).hold(), "ok", replayed=True': 'lines).hold(), "ok"'},
    "client_2_0.js": {
        "assert.deepEqual((await succeeds(call, 'ok')).reply.steps.map(": """
            const { steps, lines } = (await succeeds(call, (await call).status)).reply;
            assert.deepEqual((steps ?? Object.values(lines).flatMap(({ parts }) => parts)).map(""",
        "cart.hold(), 'ok', { replayed: true }": "cart.hold(), 'held'",
        "'order-1.1'": "(await cart.hold()).reply.lines[cart.lines[0].name].parts[0].registration",
        "cart.lines }).confirm(), 'ok'": "cart.lines }).confirm(), 'confirmed'",
        "99 }).hold(), 'full', { step: 1 }": "99 }).hold(), 'full'",
        "lines }).hold(), 'ok', { replayed: true }": "lines }).hold(), 'ok'"}}


def upgraded(program, folder):
    text = (PROGRAMS / program).read_text()
    for old, new in UPGRADE_STEPS[program].items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    (folder / program).write_text(text)
    return folder / program


def run_program(installation, site, kind, interpreter, program):
    site.start(feed_enabled="true")
    url = f"redis://127.0.0.1:{site.redis.port}"
    done = subprocess.run([interpreter, PROGRAMS / program, url, site.prefix], text=True,
                          env=environment(installation, kind), capture_output=True,
                          timeout=5 * PATIENCE_S)
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr
    site.check()


@pytest.mark.slow
@pytest.mark.parametrize("kind, interpreter, program", [
    pytest.param("plain", sys.executable, "client_2_0.py", id="python"),
    pytest.param("node", "node", "client_2_0.js", id="node"),
    pytest.param("old-node", "node", "client_2_0.js", id="old-node")])
def test_a_released_program_runs_after_the_upgrade_steps(installation, site, kind, interpreter,
                                                         program, tmp_path):
    run_program(installation, site, kind, interpreter, upgraded(program, tmp_path))


@pytest.mark.slow
@pytest.mark.parametrize("install, kind, interpreter, program", [
    pytest.param(install_python, "plain", sys.executable, "client_2_0.py", id="python"),
    pytest.param(install_node, "node", "node", "client_2_0.js", id="node")])
def test_a_released_client_works_with_this_daemon(tmp_path, site, install, kind, interpreter,
                                                  program):
    release_binary("2.0.0")
    install(tmp_path, release_source("2.0.0"))
    run_program(tmp_path, site, kind, interpreter, program)
