"""A small disk that a test may fill, and servers that keep their data on it."""

import errno
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import Database, RedisServer

from .sites import PERSISTENT_REDIS


class Disk:
    """A tmpfs in a private mount namespace. Programs that start with `enter` have it at `path`."""

    def __init__(self, path, holder_pid):
        self.path = path
        self.from_outside = Path(f"/proc/{holder_pid}/root{path}")
        self.enter = ["nsenter", f"--target={holder_pid}", "--user", "--mount",
                      "--preserve-credentials"]

    @contextmanager
    def filled(self, spare_bytes):
        filler = self.from_outside / "filler"
        with filler.open("wb", buffering=0) as file:
            with pytest.raises(OSError) as refusal:
                while True:
                    file.write(bytes(1 << 20))
            assert refusal.value.errno == errno.ENOSPC
            os.truncate(filler, file.tell() - spare_bytes)
        yield
        filler.unlink()


@contextmanager
def small_disk(size_mib):
    # The namespace lasts until `cat` has no more input, and its servers have ended.
    mount = f'mount -t tmpfs -o size={size_mib}m tmpfs "$0" && echo mounted && exec cat'
    with tempfile.TemporaryDirectory() as path, subprocess.Popen(
            ["unshare", "--map-current-user", "--keep-caps", "--mount", "sh", "-c", mount, path],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"mounted\n", "this test needs user namespaces"
        yield Disk(path, holder.pid)


class DatabaseOn(Database):
    def __init__(self, disk):
        super().__init__([f"--datadir={disk.path}/data"])
        self.disk = disk

    def install(self):
        super().install()
        shutil.copytree(self.data_directory, self.disk.from_outside / "data")

    def command(self):
        return self.disk.enter + super().command()


class RedisOn(RedisServer):
    def __init__(self, disk):
        super().__init__([*PERSISTENT_REDIS, "--dir", disk.path])
        self.disk = disk

    def command(self):
        return self.disk.enter + super().command()
