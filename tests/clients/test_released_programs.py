"""Programs written against the released clients run on today's daemon, with those clients and
with today's.

They are never edited: a failure is a broken promise.
"""

import subprocess
import sys

import pytest

from deployment.downloads import ROOT
from harness.releases import release_binary, release_source
from harness.waiting import PATIENCE_S
from installed import environment, install_node, install_python

PROGRAMS = ROOT / "tests/release/programs"


def run_program(installation, site, kind, interpreter, program):
    site.start(feed_enabled="true")
    url = f"redis://127.0.0.1:{site.redis.port}"
    done = subprocess.run([interpreter, PROGRAMS / program, url, site.prefix], text=True,
                          env=environment(installation, kind), capture_output=True,
                          timeout=5 * PATIENCE_S)
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr
    site.check()


@pytest.mark.parametrize("kind, interpreter, program", [
    pytest.param("plain", sys.executable, "client_2_0.py", id="python"),
    pytest.param("node", "node", "client_2_0.js", id="node"),
    pytest.param("old-node", "node", "client_2_0.js", id="old-node", marks=pytest.mark.slow)])
def test_a_released_program_runs_unchanged(installation, site, kind, interpreter, program):
    run_program(installation, site, kind, interpreter, program)


@pytest.mark.slow
@pytest.mark.parametrize("install, kind, interpreter, program", [
    pytest.param(install_python, "plain", sys.executable, "client_2_0.py", id="python"),
    pytest.param(install_node, "node", "node", "client_2_0.js", id="node")])
def test_a_released_client_works_with_this_daemon(tmp_path, site, install, kind, interpreter,
                                                  program):
    release_binary("2.0.0")
    install(tmp_path, release_source("2.0.0"))
    run_program(tmp_path, site, kind, interpreter, program)
