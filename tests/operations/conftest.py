"""A fresh clone, and the package that is built in it."""

import pytest

from deployment.downloads import run
from manual import ROOT


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """Has what a commit of the work tree would have, and so none of the ignored files."""
    folder = tmp_path_factory.mktemp("git")
    git = ["git", f"--git-dir={folder}/origin", f"--work-tree={ROOT}", "-c", "user.name=test",
           "-c", "user.email=test@localhost", "-c", "commit.gpgSign=false"]
    run("git", "init", "--bare", folder / "origin")
    run(*git, "add", "--all")
    run(*git, "commit", "--message=The work tree")
    run("git", "clone", f"file://{folder}/origin", folder / "a clone")
    return folder / "a clone"


@pytest.fixture(scope="session")
def package(clone):
    run("./dev", "package", cwd=clone)
    [path] = clone.glob("build/headcount_*.deb")
    return path
