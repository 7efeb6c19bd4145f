"""The docs' examples work as they are printed.

A ```redis block holds commands, each optionally followed by its reply, indented. In a reply, `,...`
before a closing brace stands for more fields. A line `# N minutes later` moves the clock.
"""

import json
import re
import shlex
from datetime import datetime
from pathlib import Path

import pytest

from harness import wait_until

ROOT = Path(__file__).resolve().parents[2]
PAGES = [page for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
         if "```redis" in page.read_text()]
START_MS = int(datetime.fromisoformat("2030-06-01T08:00:00Z").timestamp()) * 1000


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


def abridge(actual, shown):
    """`actual`, without the fields for which `shown` has dots."""
    if isinstance(shown, list) and isinstance(actual, list) and len(shown) == len(actual):
        return list(map(abridge, actual, shown))
    if isinstance(shown, dict) and isinstance(actual, dict) and "..." in shown:
        return {name: abridge(actual.get(name), shown[name]) for name in shown}
    return actual


def replay(clock, transcript):
    redis, reply, entry_id, compared = clock.producer.redis, None, "", 0
    for line in filter(None, transcript.splitlines()):
        if line.startswith(" "):
            shown = json.loads(re.sub(r", ?\.\.\.}", ',"...":null}', line))
            assert abridge(reply, shown) == shown, reply
            compared += 1
        elif later := re.fullmatch(r"# (\d+) minutes later", line):
            clock.producer.wait_drained()
            clock.advance(60 * int(later[1]))
        elif not line.startswith("#"):
            words = shlex.split(line.replace("headcount:", clock.producer.key(""))
                                .replace("ENTRY-ID", entry_id))
            if words[0] == "XGROUP":
                # A reader types slowly enough for earlier notices to have arrived.
                wait_until(lambda: not clock.site.query("SELECT 1 FROM headcount_outbox"))
            result = redis.execute_command(*words)
            assert result, line
            if words[0] == "BRPOP":
                reply = json.loads(result[1])
            elif words[0] == "XREADGROUP":
                [(_, [(entry_id, fields)])] = result
                reply = json.loads(fields["json"])
    return compared


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_redis_exchanges(clock, page):
    clock.advance((START_MS - clock.now_ms) / 1000)
    assert replay(clock, blocks(page, "redis")) > 0


def test_the_readme_has_an_exchange():
    assert ROOT / "README.md" in PAGES


def test_the_sql_page_runs_and_names_every_column(site):
    page = ROOT / "docs/sql.md"
    with site.database.connect(site.name) as connection:
        for statement in blocks(page, "sql").split(";")[:-1]:
            connection.cursor().execute(statement)
    views = re.findall(r"^## `(\w+)`\n(.*?)(?=^## )", page.read_text(), re.M | re.S)
    assert len(views) == 9
    for view, section in views:
        documented = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| `.*? \|", section, re.M)))
        assert documented == [row["Field"] for row in site.query(f"SHOW COLUMNS FROM {view}")]
