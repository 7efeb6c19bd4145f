"""Version 1.0.0, built from this repository's history, to upgrade from and to measure against."""

import fcntl
import shutil
import subprocess
from pathlib import Path

COMMIT = "1785ff8"
ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / ".run" / "headcount-1.0.0"


def _run(*command: object) -> None:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"cannot build version 1.0.0:\n{done.stdout}{done.stderr}")


def first_release() -> Path:
    """Returns its optimised binary. The source is in SOURCE."""
    binary = SOURCE / "build" / "headcount"
    SOURCE.parent.mkdir(exist_ok=True)
    with (SOURCE.parent / "first-release.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not binary.exists():
            shutil.rmtree(SOURCE, ignore_errors=True)
            _run("git", "clone", "--no-checkout", ROOT, SOURCE)
            _run("git", "-C", SOURCE, "checkout", "--detach", COMMIT)
            _run("cmake", "-S", SOURCE, "-B", binary.parent)
            _run("cmake", "--build", binary.parent, "--parallel", 2)
    return binary
