"""The commands that the docs tell an operator to type, so that tests run exactly those."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def section(page: str, heading: str, root: Path = ROOT) -> str:
    text = (root / "docs" / page).read_text()
    found = re.search(rf"^##? {heading}\n(.*?)(?=^## |\Z)", text, re.M | re.S)
    assert found, f"{page} has no section {heading}"
    return found[1]


def block(page: str, heading: str, language: str = "sh", root: Path = ROOT) -> str:
    """The first block of code in a section."""
    found = re.search(rf"^```{language}\n(.*?)^```", section(page, heading, root), re.M | re.S)
    assert found, f"{page} has no {language} block under {heading}"
    return found[1]


def server_commands(heading: str) -> list[str]:
    """What install.md feeds to a server's client. Each password is its file's name."""
    _, *lines, _ = block("install.md", heading).replace("\\\n", "").splitlines()
    return [re.sub(r"\$\(sudo cat /etc/headcount/(\S+)\)", r"\1", line) for line in lines]


def first_cell_names(text: str) -> list[str]:
    return re.findall(r"`(\w+)`", "".join(re.findall(r"^\|.*?\|", text, re.M)))


def documented_ops() -> dict[str, set[str]]:
    """Each op in the table of protocol.md, with its own fields."""
    rows = re.findall(r"^\| \[`(\w+)`.*?\|.*?\|(.*)\|", section("protocol.md", "Ops"), re.M)
    ops = {op: set(re.findall(r"`(\w+)`", fields)) for op, fields in rows}
    ops["hold"] |= ops["register"]
    ops["set_event"].update(first_cell_names(section("protocol/events.md", "Settings")))
    return {op: fields | {"only_if"} if fields & {"registration", "order"} else fields
            for op, fields in ops.items()}
