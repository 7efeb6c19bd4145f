"""A fresh Debian under its own systemd, in namespaces of its own, with no network but loopback."""

import os
import re
import shutil
import subprocess
import tempfile
import zlib
from contextlib import contextmanager
from pathlib import Path

from deployment.downloads import download_once, run
from harness import unique, wait_until
from harness.waiting import PATIENCE_S
from manual import ROOT, block

SET_UP = ["Passwords", "Database", "Redis", "Settings", "Migrate", "Start"]
BASE_PACKAGES = ["systemd", "dbus", "sudo", "mariadb-server", "redis-server", "python3-redis"]


def debian_image(depends):
    """The least Debian of this machine's release that has the servers and `depends`."""
    def bootstrap(folder):
        mirrors = run("apt-get", "indextargets", "--format", "deb $(REPO_URI) $(RELEASE) main",
                      "Origin: Debian", "Created-By: Packages", "Component: main")
        run("mmdebstrap", "--variant=apt", f"--include={','.join(BASE_PACKAGES + depends)}", "",
            folder, "-", input=mirrors)

    return download_once(["image", f"{zlib.crc32(' '.join(depends).encode()):08x}"], "mmdebstrap",
                         bootstrap)


@contextmanager
def own_cgroup():
    """A systemd takes charge of its cgroup and all below it, so it gets an empty one."""
    mount = run("findmnt", "--noheadings", "--first-only", "--types=cgroup2", "--output=TARGET")
    _, current = Path("/proc/self/cgroup").read_text().split("0::/")
    cgroup = Path(mount.strip(), current.strip(), unique("headcount"))
    cgroup.mkdir()
    try:
        yield cgroup
    finally:
        wait_until(lambda: "populated 0" in (cgroup / "cgroup.events").read_text(), "shutdown")
        for folder, _, _ in os.walk(cgroup, topdown=False):
            os.rmdir(folder)


class Machine:
    def __init__(self, init_pid):
        self.init_pid = init_pid
        self.root = Path(f"/proc/{init_pid}/root")

    def attempt(self, script):
        return subprocess.run(
            ["nsenter", f"--target={self.init_pid}", "--mount", "--pid", "--net", "--uts", "--ipc",
             "env", "-i", "PATH=/usr/sbin:/usr/bin", "bash", "-euo", "pipefail", "-c", script],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            timeout=2 * PATIENCE_S)

    def run(self, script):
        """Runs a script as root, and returns what it printed."""
        done = self.attempt(script)
        assert done.returncode == 0, f"{script}\n{done.stdout}\n{self.journal()}"
        return done.stdout.strip()

    def journal(self):
        return self.attempt("journalctl --lines=40 --unit='headcount*'").stdout

    def show(self, name, unit="headcount"):
        return self.run(f"systemctl show --value --property={name} {unit}")

    def wait_for(self, name, value, unit="headcount"):
        wait_until(lambda: self.show(name, unit) == value, f"{name}={value} of {unit}")


def wait_for_systemd(unshare):
    children = Path(f"/proc/{unshare.pid}/task/{unshare.pid}/children")

    def booted():
        assert unshare.poll() is None, "the machine did not boot"
        pid = children.read_text().strip()
        # Until it is systemd, its root folder is still the host's.
        return pid and Path(f"/proc/{pid}/comm").read_text() == "systemd\n" and int(pid)

    return wait_until(booted, "systemd to start")


@contextmanager
def boot(image):
    with own_cgroup() as cgroup, tempfile.TemporaryDirectory() as scratch:
        unshare = subprocess.Popen(
            ["sh", "-c", 'echo $$ >"$0" && exec "$@"', cgroup / "cgroup.procs",
             "unshare", "--pid", "--kill-child", "--mount", "--net", "--uts", "--ipc", "--cgroup",
             Path(__file__).with_name("boot.sh"), image, scratch], stdin=subprocess.DEVNULL)
        try:
            machine = Machine(wait_for_systemd(unshare))
            wait_until(lambda: machine.attempt(
                "systemctl is-active multi-user.target").returncode == 0, "the boot to end")
            yield machine
        finally:
            unshare.kill()
            unshare.wait()


def boot_for(*packages):
    """A machine with only the libraries that these ask for, and those of the servers."""
    depends = ", ".join(run("dpkg-deb", "--field", package, "Depends") for package in packages)
    return boot(debian_image(sorted(set(re.findall(r"(?:^|, )([^ ,\n]+)", depends)))))


def install(machine, package):
    shutil.copy(package, machine.root / "srv/headcount.deb")
    machine.run("apt-get install --yes /srv/headcount.deb")


def follow(machine, *headings, root=ROOT):
    return "\n".join(machine.run(block("install.md", heading, root=root)) for heading in headings)
