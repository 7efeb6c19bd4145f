"""Released versions, built from this repository's history, to upgrade from and measure against."""

import fcntl
import shutil
import subprocess
from pathlib import Path

COMMITS = {"1.0.0": "1785ff8", "2.0.0": "46b4c5e", "3.0.0": "6583ac2"}
ROOT = Path(__file__).resolve().parents[2]


def release_source(version: str) -> Path:
    """Where release_binary() puts its source."""
    return ROOT / ".run" / f"headcount-{version}"


def release_binary(version: str) -> Path:
    return binary_of(COMMITS[version], release_source(version))


def binary_of(commit: str, source: Path) -> Path:
    """Returns its optimised binary, which is built in that folder the first time."""
    binary = source / "build" / "headcount"

    def run(*command: object) -> None:
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"cannot build {commit}:\n{done.stdout}{done.stderr}")

    source.parent.mkdir(exist_ok=True)
    with (source.parent / f"{source.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not binary.exists():
            shutil.rmtree(source, ignore_errors=True)
            run("git", "clone", "--no-checkout", ROOT, source)
            run("git", "-C", source, "checkout", "--detach", commit)
            run("cmake", "-S", source, "-B", binary.parent)
            run("cmake", "--build", binary.parent, "--parallel", 2)
    return binary
