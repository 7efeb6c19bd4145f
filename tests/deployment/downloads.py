"""The programs and libraries that `./dev test` does without, unpacked into .run/ on first use.

Nothing is installed on the system, so no service starts.
"""

import fcntl
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOWNLOADS = ROOT / ".run" / "downloads"


def run(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          **options)
    assert done.returncode == 0, f"{' '.join(map(str, command))} failed:\n{done.stdout[-8000:]}"
    return done.stdout


def download_once(packages, tool, download):
    folder = DOWNLOADS / "+".join(packages).replace("=", "-")
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    with open(DOWNLOADS / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            assert shutil.which(tool), f"put {tool} on PATH: it fetches {', '.join(packages)}"
            shutil.rmtree(folder, ignore_errors=True)
            download(folder)
            (folder / "complete").touch()
    return folder


def conda_forge(*packages):
    """Returns a folder with bin/ and lib/."""
    return download_once(packages, "micromamba", lambda folder: run(
        "micromamba", "create", "--yes", "--prefix", folder, "--override-channels",
        "--channel", "conda-forge", *packages))


def debian(*packages):
    """Returns a folder with usr/. It lacks the packages' dependencies, unless they are named."""
    def unpack(folder):
        with tempfile.TemporaryDirectory() as scratch:
            run("apt-get", "download", *packages, cwd=scratch)
            for archive in Path(scratch).glob("*.deb"):
                run("dpkg", "--extract", archive, folder)

    return download_once(packages, "apt-get", unpack)


def with_libraries(folder):
    """The start of a command line whose programs find what `debian` unpacked."""
    libraries = ":".join(map(str, folder.glob("usr/lib/*-linux-gnu*")))
    return ["env", f"PATH={folder}/usr/bin:/usr/bin:/bin:/usr/sbin:/sbin",
            f"LD_LIBRARY_PATH={libraries}"]
