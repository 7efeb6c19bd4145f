"""docs/tutorial.md works from top to bottom, with the steps that the page itself gives.

In a ```console block, `$ ` starts a command, and `...` in its output stands for any text. In a
numbered step, what is bold is clicked or typed into, and what is in quotes must appear.
"""

import os
import re
import shutil
import subprocess
import tempfile
import venv
from contextlib import ExitStack
from pathlib import Path

import pytest

from clients.installed import copy_source
from harness import headcount_binary, wait_until
from harness.daemon import environment
from harness.server import free_port
from harness.waiting import PATIENCE_S

PAGE = (Path(__file__).resolve().parents[2] / "docs/tutorial.md").read_text()
PARTS = r"^```(\w+)\n((?s:.*?))^```|^\d\. (.*(?:\n   .*)*)"
ACTIONS = r'`(.*?)` into \*\*(.*?)\*\*|\*\*(.*?)\*\*|"(.*?)"|(Type the password)'
# Debian's Python has pytest, redis-py and setuptools, so pip needs no network.
OFFLINE_PIP = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0",
               "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_CONFIG_FILE": os.devnull}


def fits(output, shown):
    pattern = re.escape(shown).replace(re.escape("..."), ".*").replace("SETTINGS", r"\S+")
    return re.fullmatch(pattern, output, re.S)


class Newcomer:
    def __init__(self, folder, browser, running):
        self.browser, self.running = browser, running
        self.project = folder / "project"
        self.project.mkdir()
        self.source = folder / "headcount"
        shutil.move(copy_source("python", folder), self.source / "clients/python")
        programs = folder / "venv/bin"
        venv.create(programs.parent, system_site_packages=True, symlinks=True)
        (programs / "headcount").symlink_to(headcount_binary())
        self.env = environment({"console_listen": f"127.0.0.1:{free_port()}"}) | OFFLINE_PIP | {
            "PATH": f"{programs}:{os.environ['PATH']}", "PYTEST_ADDOPTS": ""}
        self.printed = ""

    def recall(self, label):
        return re.search(rf"{label} (\S+)", self.printed)[1]

    def type(self, command, shown):
        command = command.replace("HEADCOUNT", str(self.source))
        if assignment := re.fullmatch(r"(\w+)=SETTINGS", command):
            self.env[assignment[1]] = self.recall("--config")
        elif command.endswith((" sandbox", " &")):
            self.leave_running(command.removesuffix(" &"), shown)
        else:
            done = subprocess.run(["bash", "-c", command], cwd=self.project, env=self.env,
                                  capture_output=True, text=True, timeout=5 * PATIENCE_S)
            assert done.returncode == 0 and fits(done.stdout, shown), done

    def leave_running(self, command, shown):
        log = Path(self.running.enter_context(tempfile.NamedTemporaryFile()).name)
        with log.open("w") as output:
            process = subprocess.Popen(["bash", "-c", f"exec {command}"], env=self.env,
                                       stdin=subprocess.PIPE, stdout=output)
        self.running.callback(stop, process)
        wait_until(lambda: fits(log.read_text(), shown), f"{command} to print {shown!r}")
        self.printed += log.read_text()

    def follow(self, step):
        actions = re.findall(ACTIONS, " ".join(step.split()))
        assert actions, step
        for keys, field, button, words, password in actions:
            if password:
                self.browser.driver.get(self.recall("Console:"))
                self.browser.type("Password", self.recall("Password:"))
            elif field:
                self.browser.type(field, keys)
            elif button:
                self.browser.click(button)
            else:
                self.browser.see(words)


def stop(process):
    process.terminate()
    with process:
        assert process.wait(PATIENCE_S) == 0


@pytest.mark.slow
def test_a_newcomer_gets_to_a_first_sale_and_a_first_test(tmp_path, browser):
    parts = re.findall(PARTS, PAGE, re.M)
    assert {language for language, _, _ in parts} == {"console", "python", ""}
    with ExitStack() as running:
        newcomer = Newcomer(tmp_path, browser, running)
        for language, text, step in parts:
            if step:
                newcomer.follow(step)
            elif language == "python":
                (newcomer.project / re.search(r"Save this as `(.*?)`", PAGE)[1]).write_text(text)
            else:
                for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.M):
                    newcomer.type(command, shown)
        browser.driver.get("about:blank")
