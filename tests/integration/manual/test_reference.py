"""Every setting, command, flag, status and metric is in the reference, which names no others."""

import re
from pathlib import Path

import pytest

from harness import run_headcount

ROOT = Path(__file__).resolve().parents[3]


def read(path):
    return (ROOT / path).read_text()


def settings_in(ini):
    """Also those that are commented out."""
    sections = re.findall(r"^\[(\w+)\]$([^\0]*?)(?=^\[|\Z)", ini, re.M)
    return {f"{section}.{key}": value for section, body in sections
            for key, value in re.findall(r"^#?(\w+) = ?(.*)$", body, re.M)}


def flags_named(text):
    return set(re.findall(r"--\w[\w-]*", text))


@pytest.fixture(scope="module")
def flags():
    """By command, with the common ones under None."""
    def flags_in(text):
        return set(re.findall(r"^  (?:-h, |    )(--[\w-]+)", text, re.M))

    overview = run_headcount("--help").stdout
    return {None: flags_in(overview)} | {
        command: flags_in(run_headcount(command, "--help").stdout) - flags_in(overview)
        for command in re.findall(r"^  (\w+) ", overview, re.M)}


def test_settings_and_their_defaults(tmp_path):
    nowhere = {"redis_socket": tmp_path / "none", "database_socket": tmp_path / "none"}
    defaults = settings_in(run_headcount("config", settings=nowhere).stdout)
    defaults |= {"redis.socket": "", "database.socket": ""}
    assert settings_in(read("conf/headcount.conf")) == defaults
    sections = "|".join({name.split(".")[0] for name in defaults})
    named = {name for page in ROOT.glob("docs/**/*.md")
             for name in re.findall(rf"`((?:{sections})\.(?!env`)\w+)[` ]", page.read_text())}
    assert named and named - set(defaults) == set()


def test_commands_and_flags_in_the_docs(flags):
    start, *rest = re.split(r"^## headcount (\w+)$", read("docs/commands.md"), flags=re.M)
    sections = {None: start} | dict(zip(rest[::2], rest[1::2]))
    assert ({name: flags_named(text) - flags[name] for name, text in sections.items()}
            == {name: set() for name in flags})


def test_commands_and_flags_in_the_manual_page(flags):
    text = re.sub(r"\\f[BIRP]", "", read("docs/headcount.1")).replace("\\-", "-")
    sections = dict(re.findall(r"^\.SH (\w+)\n(.*?)(?=^\.SH )", text, re.M | re.S))
    described = {None: flags_named(sections["OPTIONS"])}
    for entry in sections["COMMANDS"].split(".TP\n")[1:]:
        command = entry.removeprefix(".B ").split()[0]
        described.setdefault(command, set()).update(flags_named(entry))
    assert described == flags


def test_statuses():
    names = re.findall(r"^    STATUS_(\w+),$", read("src/engine/rules/reply.h"), re.M)
    rows = "".join(re.findall(r"^\|.*?\|", read("docs/protocol.md"), re.M))
    assert names and [name for name in names if f"`{name.lower()}`" not in rows] == []


def test_metrics():
    names = set(re.findall(r'"(headcount_\w+)"', read("src/engine/worker/metrics_text.c")))
    rows = "".join(re.findall(r"^\|.*?\|", read("docs/monitoring.md"), re.M))
    assert names and set(re.findall(r"`(headcount_\w+)", rows)) == names
