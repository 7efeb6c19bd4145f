"""What `cmake --install` and the package put in place, and that it works there."""

import gzip
import re
import shlex
from pathlib import Path

import pytest

from deployment.downloads import run
from harness import headcount_binary, run_headcount
from harness.console import Console
from manual import ROOT, block

EDIT = "[redis]\nprefix = edited\n"


def install(prefix):
    run("cmake", "--install", Path(headcount_binary()).parent, "--prefix", prefix)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    install(folder)
    return folder


def assert_does_its_job(site, binary, monkeypatch):
    monkeypatch.setenv("HEADCOUNT_BINARY", str(binary))
    monkeypatch.chdir("/")
    site.migrate()
    site.start()
    event = site.producer.new_event(capacity=100)
    statuses = [reply["status"] for reply in site.producer.ask_many([{"event": event}] * 150)]
    assert statuses == ["confirmed"] * 100 + ["full"] * 50
    site.check()
    with Console(site.settings) as console:
        console.sign_in()
        assert b"app.js" in console.call("").body and console.call("app.js").status == 200
        assert console.download("roster", event=event).count(b"confirmed") == 100


def test_installing_again_keeps_edited_settings(tmp_path):
    install(tmp_path)
    settings = tmp_path / "etc/headcount/headcount.conf"
    assert settings.read_text() == (ROOT / "conf/headcount.conf").read_text()
    settings.write_text(EDIT)
    install(tmp_path)
    assert settings.read_text() == EDIT


@pytest.mark.parametrize("name, command, folder", [
    ("headcount", "run", ""), ("headcount@", "run", "/%i"), ("headcount-console", "console", "")])
def test_units_are_valid_and_sandboxed(prefix, name, command, folder):
    unit = prefix / f"lib/systemd/system/{name}.service"
    assert (f"ExecStart={prefix}/bin/headcount {command} --config "
            f"{prefix}/etc/headcount{folder}/headcount.conf\n") in unit.read_text()
    assert run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit) == ""
    report = run("systemd-analyze", "security", "--offline=true", unit)
    assert float(re.search(r"Overall exposure level .*: ([\d.]+)", report)[1]) <= 2.0


def test_the_console_is_confined_as_the_daemon_is():
    [confinement] = {unit.read_text().split("DynamicUser=")[1] for unit in ROOT.glob("systemd/*")}
    assert "SystemCallFilter" in confinement


def test_links_between_installed_pages_lead_somewhere(prefix):
    links = [(page, target) for page in (prefix / "share/doc/headcount").rglob("*.md")
             for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text())]
    assert links
    assert [link for link in links if not (link[0].parent / link[1]).exists()] == []


def test_the_manual_page_is_well_formed(prefix):
    page = gzip.decompress((prefix / "share/man/man1/headcount.1.gz").read_bytes()).decode()
    assert ".TH " in page and run("groff", "-man", "-Tutf8", "-ww", "-z", input=page) == ""


@pytest.mark.parametrize("line, expected", [
    ("", "archive check config console erase export import load migrate resume run sandbox schema "
         "send status tail"),
    ("--config x st", "status"),
    ("status --", "--config --help --json --limit --match --order --version --watch"),
    ("export conf --co", "--codes --config"),
    ("run --config co", "codes.csv"),
    ("import co", ""),
    ("import --column code pool co", "codes.csv"),
    ("send --timeout ", ""),
    ("load --set event=x co", "codes.csv"),
    ("nonsense --", ""),
])
def test_completion(prefix, tmp_path, line, expected):
    (tmp_path / "codes.csv").touch()
    words = [str(prefix / "bin/headcount"), *line.split(" ")]
    script = f"""
        . /usr/share/bash-completion/bash_completion
        . {prefix}/share/bash-completion/completions/headcount
        compopt() {{ :; }}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        COMP_LINE={shlex.quote(" ".join(words))} COMP_POINT=${{#COMP_LINE}}
        _headcount
        echo "${{COMPREPLY[@]}}"
    """
    assert sorted(run("bash", "-c", script, cwd=tmp_path).split()) == expected.split()


@pytest.mark.parametrize("credential, works", [("{}\n", True), ("wrong\n", False)])
def test_a_credential_wins_over_the_settings(site, tmp_path, credential, works):
    (tmp_path / "database.password").write_text(credential.format(site.password))
    settings = {"database_password_file": "/root/only"} if works else {}
    done = check_with_credentials(site, tmp_path, **settings)
    assert done.returncode == (0 if works else 2), done.stderr


def test_an_empty_credential_leaves_the_settings(site, tmp_path):
    (tmp_path / "database.password").write_text("\n")
    assert check_with_credentials(site, tmp_path).returncode == 0


def check_with_credentials(site, folder, **settings):
    return run_headcount("check", settings=site.settings | settings,
                         env={"CREDENTIALS_DIRECTORY": str(folder)})


@pytest.mark.slow
def test_installed_from_a_clone(clone, empty_site, tmp_path, monkeypatch):
    monkeypatch.setenv("DESTDIR", str(tmp_path))
    run("sh", "-ec", block("install.md", "From source").replace("sudo ", ""), cwd=clone)
    assert (tmp_path / "etc/headcount/headcount.conf").exists()
    hidden = clone.rename(clone.with_name("hidden"))
    try:
        assert_does_its_job(empty_site, tmp_path / "usr/local/bin/headcount", monkeypatch)
    finally:
        hidden.rename(clone)


def dpkg(root, *arguments):
    """Works on a folder that stands for a machine, and has no other package."""
    (root / "var/lib/dpkg").mkdir(parents=True, exist_ok=True)
    run("env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "dpkg", f"--root={root}", "--log=/dev/null",
        "--force-depends,not-root,script-chrootless", *arguments, input="")


@pytest.mark.slow
def test_installed_from_the_package(package, empty_site, tmp_path, monkeypatch):
    dpkg(tmp_path, "--install", package)
    assert_does_its_job(empty_site, tmp_path / "usr/bin/headcount", monkeypatch)
    assert run_headcount("sandbox", input="reset\n").stdout.endswith("\nok\n")


@pytest.mark.slow
def test_the_package_is_an_upgrade_and_lacks_only_a_maintainer_and_a_licence(package):
    run("dpkg", "--compare-versions", run("dpkg-deb", "--field", package, "Version").strip(),
        "gt", "1.0.0")
    errors = re.findall(r"^E: headcount: (\S+)", run("lintian", "--fail-on=none", package), re.M)
    assert sorted(errors) == ["malformed-contact", "no-copyright-file"]


@pytest.mark.slow
def test_edited_settings_last_until_a_purge(package, tmp_path):
    root, tree, newer = tmp_path / "root", tmp_path / "tree", tmp_path / "newer.deb"
    run("dpkg-deb", "--raw-extract", package, tree)
    control = tree / "DEBIAN/control"
    control.write_text(control.read_text().replace("Version: ", "Version: 1:"))
    run("dpkg-deb", "--root-owner-group", "--build", tree, newer)

    dpkg(root, "--install", package)
    settings = root / "etc/headcount/headcount.conf"
    settings.write_text(EDIT)
    dpkg(root, "--install", newer)
    assert settings.read_text() == EDIT
    dpkg(root, "--remove", "headcount")
    assert settings.read_text() == EDIT
    dpkg(root, "--purge", "headcount")
    assert [path.name for path in root.iterdir()] == ["var"]
