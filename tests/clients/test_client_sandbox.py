"""A new application's tests, in an empty folder with only headcount and one client installed."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from deployment.downloads import ROOT, run
from harness import headcount_binary, wait_until
from harness.waiting import PATIENCE_S
from installed import environment

# For each language of docs/testing.md: the kind of client, the test's file, the command that runs
# it, and what that prints.
LANGUAGES = {
    "python": ("plain", "test_gig.py", [sys.executable, "-m", "pytest"], r"\b1 passed"),
    "js": ("node", "gig.test.mjs", ["node", "--test"], r"\bpass 1\b"),
    "php": ("phpredis", "GigTest.php",
            ["phpunit", "--bootstrap", "vendor/autoload.php", "GigTest.php"], r"\bOK \(1 test,"),
}


class Application:
    def __init__(self, folder, installation, programs, temporary, language):
        self.folder, self.temporary = folder, temporary
        kind, self.file, self.command, self.success = LANGUAGES[language]
        if kind == "node":
            (folder / "node_modules").symlink_to(installation / "node/node_modules")
        elif kind == "phpredis":
            (folder / "vendor").symlink_to(installation / "php/vendor")
        self.env = environment(installation, kind) | {
            "PATH": f"{programs}:{os.environ['PATH']}", "TMPDIR": str(temporary),
            "PYTEST_ADDOPTS": ""}

    def test(self, source):
        """Runs one test, which must pass and leave no sandbox behind."""
        (self.folder / self.file).write_text(source)
        done = subprocess.run(self.command, cwd=self.folder, env=self.env, capture_output=True,
                              text=True, timeout=5 * PATIENCE_S)
        assert done.returncode == 0 and re.search(self.success, done.stdout), done
        wait_until(lambda: not list(self.temporary.glob("headcount-*")), "the sandbox to go")


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", Path(headcount_binary()).parent, "--prefix", prefix)
    return prefix / "bin"


@pytest.fixture
def application(tmp_path, installation, programs, language):
    temporary = Path(tempfile.mkdtemp(dir="/tmp"))
    yield Application(tmp_path, installation, programs, temporary, language)
    shutil.rmtree(temporary)


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_documented_test_passes(application, language):
    page = (ROOT / "docs" / ("tutorial.md" if language == "python" else "testing.md")).read_text()
    [source] = re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S)
    application.test(source)


TROUBLE = {
    "python": """
import os, shutil, pytest, headcount

def test_trouble(headcount_sandbox, headcount_client, monkeypatch):
    with pytest.raises(ValueError, match="0 or more"):
        headcount_sandbox.advance(-1)
    headcount_client.set_event("gig", capacity=1)
    headcount_sandbox.reset()
    assert headcount_client.register("gig").status == "unknown_event"
    headcount_sandbox.close()
    assert not os.path.exists(headcount_sandbox.config)
    with pytest.raises(RuntimeError, match="closed"):
        headcount_sandbox.reset()

    program = shutil.which("headcount")
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.raises(RuntimeError, match="install the package headcount"):
        headcount.Sandbox()
    with pytest.raises(RuntimeError, match="apt install mariadb"):
        headcount.Sandbox(program)
""",
    "js": """
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { Sandbox } from 'headcount-client';

test('trouble', async () => {
  const [sandbox, neverClosed] = await Promise.all([Sandbox.start(), Sandbox.start()]);
  await Promise.all([assert.rejects(sandbox.advance(-1), /0 or more/), sandbox.reset()]);
  await sandbox.close();
  assert.deepEqual([sandbox.config, neverClosed.config].map(existsSync), [false, true]);
  await assert.rejects(sandbox.reset(), /has ended/);

  const program = `${process.env.PATH.split(':')[0]}/headcount`;
  process.env.PATH = '/nowhere';
  await assert.rejects(Sandbox.start(), /install the package headcount/);
  await assert.rejects(Sandbox.start({ program }), /apt install mariadb/);
});
""",
    "php": """<?php
use Headcount\\Sandbox;

final class GigTest extends PHPUnit\\Framework\\TestCase
{
    private function assertThrows(string $text, Closure $call): void
    {
        try {
            $call();
        } catch (Exception $error) {
        }
        $this->assertStringContainsString($text, isset($error) ? $error->getMessage() : '');
    }

    public function testTrouble(): void
    {
        [$sandbox, $GLOBALS['never_closed']] = [new Sandbox(), new Sandbox()];
        $this->assertThrows('0 or more', fn () => $sandbox->advance(-1));
        $sandbox->reset();
        $sandbox->close();
        $this->assertFileDoesNotExist($sandbox->config);
        $this->assertThrows('closed', $sandbox->reset(...));

        $program = strtok(getenv('PATH'), ':') . '/headcount';
        putenv('PATH=/nowhere');
        $this->assertThrows('install the package headcount', fn () => new Sandbox());
        $this->assertThrows('apt install mariadb', fn () => new Sandbox($program));
    }
}
""",
}


@pytest.mark.slow
@pytest.mark.parametrize("language", TROUBLE)
def test_trouble_is_reported_with_its_cause(application, language):
    application.test(TROUBLE[language])
