"""The programs and libraries that `./dev test` does without, unpacked into .run/ on first use.

Nothing is installed on the system, so no service starts.
"""

import fcntl
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
DOWNLOADS = ROOT / ".run" / "downloads"
DEBIAN_KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"


def run(*command: str | Path, **options: Any) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          **options)
    assert done.returncode == 0, f"{' '.join(map(str, command))} failed:\n{done.stdout[-8000:]}"
    return str(done.stdout)


def download_once(packages: Sequence[str], tool: str, download: Callable[[Path], object]) -> Path:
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


def conda_forge(*packages: str) -> Path:
    """Returns a folder with bin/ and lib/."""
    return download_once(packages, "micromamba", lambda folder: run(
        "micromamba", "create", "--yes", "--prefix", folder, "--override-channels",
        "--channel", "conda-forge", *packages))


def unpack_debian(apt: list[str], packages: Sequence[str], folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run(*apt, "download", *packages, cwd=scratch)
        for archive in Path(scratch).glob("*.deb"):
            run("dpkg", "--extract", archive, folder)


def debian(*packages: str) -> Path:
    """Returns a folder with usr/. It lacks the packages' dependencies, unless they are named."""
    return download_once(packages, "apt-get", partial(unpack_debian, ["apt-get"], packages))


def apt_of_suites(scratch: str, kind: str, *suites: str) -> list[str]:
    """The start of a command line for `deb` or `deb-src` of Debian's later suites."""
    mirror = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian",
                 "Created-By: Packages").split()[0]
    Path(scratch, "lists", "partial").mkdir(parents=True)
    Path(scratch, "sources.list").write_text(
        "".join(f"{kind} [signed-by={DEBIAN_KEYS}] {mirror} {suite} main\n" for suite in suites))
    apt = ["apt-get", f"-oDir::Etc::SourceList={scratch}/sources.list",
           "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={scratch}/lists",
           f"-oDir::Cache={scratch}"]
    run(*apt, "update")
    return apt


def later_debian(suites: list[str], *packages: str) -> Path:
    """Like `debian`, for versions that only those suites have."""
    def unpack(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            unpack_debian(apt_of_suites(scratch, "deb", *suites), packages, folder)

    return download_once([package.rstrip(".*") for package in packages], "apt-get", unpack)


def with_libraries(folder: Path) -> list[str]:
    """The start of a command line whose programs find what `debian` unpacked."""
    libraries = ":".join(map(str, folder.glob("usr/lib/*-linux-gnu*")))
    return ["env", f"PATH={folder}/usr/bin:/usr/bin:/bin:/usr/sbin:/sbin",
            f"LD_LIBRARY_PATH={libraries}"]


def hiredis_with_tls() -> Path:
    """Returns a folder with lib/. Debian 12's hiredis and conda-forge's have no SSL library, so
    this builds Debian 13's source."""
    def build(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            run(*apt_of_suites(scratch, "deb-src", "trixie"), "source", "hiredis", cwd=scratch)
            [source] = Path(scratch).glob("hiredis-*/")
            run("make", "-C", source, "USE_SSL=1", f"PREFIX={folder}", "LIBRARY_PATH=lib",
                "install")

    return download_once(["hiredis-with-tls"], "apt-get", build)
