"""The clients as a user gets them: built into packages, installed, and run in their own process."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from deployment.downloads import ROOT, later_debian, run
from harness.waiting import PATIENCE_S

HERE = Path(__file__).parent
NODE_MODULES = ROOT / "clients/node/node_modules"
PREDIS_KINDS = ("predis", "predis-2", "predis-3")
PHP_KINDS = ("phpredis", *PREDIS_KINDS)
PIP = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check"]


def copy_source(language: str, folder: Path, root: Path = ROOT) -> Path:
    leftovers = shutil.ignore_patterns("node_modules", "dist", "build", "*.egg-info")
    source = folder / "source" / language
    shutil.copytree(root / "clients" / language, source, ignore=leftovers)
    return source


def install_python(folder: Path, root: Path = ROOT) -> None:
    source = copy_source("python", folder, root)
    run(*PIP, "wheel", "--no-index", "--no-build-isolation", "--no-deps", ".", cwd=source)
    run(*PIP, "install", "--no-index", "--no-deps", "--target", folder / "python",
        *source.glob("*.whl"))


def install_node(folder: Path, root: Path = ROOT) -> None:
    """Into node/, beside the node-redis of the lock file, and into old-node/ without one."""
    assert NODE_MODULES.exists(), "./dev test installs clients/node/node_modules"
    source = copy_source("node", folder, root)
    (source / "node_modules").symlink_to(NODE_MODULES)
    run("npm", "pack", cwd=source)
    project = folder / "node"
    project.mkdir()
    run("npm", "install", "--prefix", project, "--offline", "--legacy-peer-deps",
        *source.glob("*.tgz"))
    shutil.copytree(project, folder / "old-node")
    (project / "node_modules/redis").symlink_to(NODE_MODULES / "redis")


def install_php(folder: Path) -> None:
    """Into php/. Each kind has a folder of PHP's settings, with only its own Redis library."""
    project = folder / "php"
    project.mkdir()
    (project / "composer.json").write_text(json.dumps({"repositories": [
        {"type": "path", "url": str(copy_source("php", folder)), "options": {"symlink": False}},
        {"packagist.org": False}]}))
    run("composer", "require", "--no-interaction", "--no-audit", "headcount/client", cwd=project,
        env=os.environ | {"COMPOSER_HOME": str(folder / "composer"),
                          "COMPOSER_DISABLE_NETWORK": "1", "COMPOSER_ALLOW_SUPERUSER": "1"})
    settings = subprocess.check_output(["php", "-r", "echo PHP_CONFIG_FILE_SCAN_DIR;"], text=True)
    shutil.copytree(settings, project / "phpredis")
    shutil.copytree(settings, project / "predis", ignore=shutil.ignore_patterns("*redis*"))
    (project / "phpredis.php").write_text("<?php require __DIR__ . '/vendor/autoload.php';")
    # Debian's own autoloaders would look in /usr/share/php only.
    (project / "predis.php").write_text(r"""<?php require __DIR__ . '/vendor/autoload.php';
        spl_autoload_register(function ($class) {
            $file = getenv('PHP_LIBRARIES') . '/' . strtr($class, '\\', '/') . '.php';
            if (is_file($file)) require $file;
        });""")


def php_libraries(kind: str) -> str:
    """Debian 12 has only version 1 of Predis."""
    root = Path("/")
    if kind == "predis-2":
        root = later_debian(["trixie"], "php-predis=2.*")
    elif kind == "predis-3":
        root = later_debian(["unstable", "experimental"], "php-predis=3.*", "php-psr-http-message")
    return str(root / "usr/share/php")


def environment(folder: Path, kind: str) -> dict[str, str]:
    if kind in PHP_KINDS:
        library = folder / "php" / kind.split("-")[0]
        return os.environ | {"PHP_INI_SCAN_DIR": str(library), "PHP_AUTOLOAD": f"{library}.php",
                             "PHP_LIBRARIES": php_libraries(kind)}
    if "node" not in kind:
        return os.environ | {"PYTHONPATH": str(folder / "python")}
    return os.environ | {"NODE_PATH": f"{folder / kind}/node_modules:/usr/share/nodejs"}


class Driver:
    """`driver.hold(event=...)` calls the client's method for that op, and gives its result."""

    def __init__(self, folder: Path, kind: str, url: str, prefix: str,
                 timeout_s: float = PATIENCE_S) -> None:
        program = (["node", f"{HERE}/driver.js"] if "node" in kind
                   else ["php", f"{HERE}/driver.php"] if kind in PHP_KINDS
                   else [sys.executable, f"{HERE}/driver.py", kind])
        self.process = subprocess.Popen(
            [*program, url, prefix, str(timeout_s)], env=environment(folder, kind),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.futures: list[Future[Any]] = []
        self.starting = threading.Lock()
        threading.Thread(target=self.read_values, daemon=True).start()

    def read_values(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            number, *value = json.loads(line)
            self.futures[number].set_result(*value)
        for future in self.futures:
            if not future.done():
                future.set_exception(EOFError("the driver has ended"))

    def start(self, method: str, **fields: object) -> Callable[[], Any]:
        """Returns a function that waits for the value."""
        future: Future[Any] = Future()
        with self.starting:
            self.futures.append(future)
            print(json.dumps([len(self.futures) - 1, method, fields]), file=self.process.stdin,
                  flush=True)
        return lambda: future.result(2 * PATIENCE_S)

    def call(self, method: str, **fields: object) -> Any:
        return self.start(method, **fields)()

    def __getattr__(self, op: str) -> Callable[..., Any]:
        return lambda **fields: self.call("op", op=op, **fields)

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        """A client that has been closed must let its process end."""
        assert self.process.stdin
        self.process.stdin.close()
        try:
            assert self.process.wait(PATIENCE_S) == 0
        finally:
            self.process.kill()
