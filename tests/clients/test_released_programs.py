"""Programs written against the released clients run on today's clients and daemon.

They are never edited: a failure is a broken promise.
"""

import subprocess
import sys

import pytest

from deployment.downloads import ROOT
from harness.waiting import PATIENCE_S
from installed import environment

PROGRAMS = ROOT / "tests/release/programs"


@pytest.mark.parametrize("kind, interpreter, program", [
    pytest.param("plain", sys.executable, "client_2_0.py", id="python"),
    pytest.param("node", "node", "client_2_0.js", id="node"),
    pytest.param("old-node", "node", "client_2_0.js", id="old-node", marks=pytest.mark.slow)])
def test_a_released_program_runs_unchanged(installation, site, kind, interpreter, program):
    site.start(feed_enabled="true")
    url = f"redis://127.0.0.1:{site.redis.port}"
    done = subprocess.run([interpreter, PROGRAMS / program, url, site.prefix], text=True,
                          env=environment(installation, kind), capture_output=True,
                          timeout=5 * PATIENCE_S)
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr
    site.check()
