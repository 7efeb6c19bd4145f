"""The docs' examples work as they are printed.

A ```redis block holds commands, each optionally followed by its replies, indented. In a reply,
`,...` before a closing brace stands for more fields. A request whose reply is not shown must
succeed. A line `# N minutes later` moves the clock. Every message must fit `headcount schema`.
"""

import json
import re
import shlex
from datetime import datetime
from pathlib import Path

import pytest

from harness import Clock, Site, wait_until
from harness.schema import mistakes
from harness.waiting import PATIENCE_S
from operations.manual import documented_ops

ROOT = Path(__file__).resolve().parents[3]
ALL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = [page for page in ALL_PAGES if "```redis" in page.read_text()]
START_MS = int(datetime.fromisoformat("2030-06-01T08:00:00Z").timestamp()) * 1000


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


def abridge(actual, shown):
    """`actual`, without the fields for which `shown` has dots."""
    if isinstance(shown, list) and isinstance(actual, list) and len(shown) == len(actual):
        return list(map(abridge, actual, shown))
    if isinstance(shown, dict) and isinstance(actual, dict):
        if "..." in shown:
            actual = {name: actual[name] for name in shown if name in actual} | {"...": None}
        return {name: abridge(value, shown.get(name)) for name, value in actual.items()}
    return actual


class Reader:
    """Types a page's commands, slowly enough for the daemon to finish what came before."""

    def __init__(self, clock):
        self.clock, self.producer = clock, clock.producer
        self.entry_id = ""
        self.ops = {}  # By id.

    def settle(self):
        self.producer.wait_drained()
        wait_until(lambda: not self.clock.site.query(
            "SELECT 1 FROM headcount_outbox UNION SELECT 1 FROM headcount_feed"))

    def type(self, line):
        """Returns the replies or the stream's entries that the line gives."""
        if later := re.fullmatch(r"# (\d+) minutes later", line):
            self.settle()
            self.clock.advance(60 * int(later[1]))
            return []
        words = shlex.split(line.replace("headcount:", self.producer.key(""))
                            .replace("ENTRY-ID", self.entry_id))
        if words[0].startswith("X"):
            self.settle()
        if words[0] == "LPUSH":
            self.check_request(json.loads(words[2]))
        result = self.producer.redis.execute_command(*with_patience(words))
        assert result, line
        if words[0] == "BRPOP":
            return [self.checked_reply(result[1])]
        if words[0].startswith("XREAD"):
            [(stream, entries)] = result
            self.entry_id = entries[-1][0]
            shape = "notice" if stream.endswith("notices") else "change"
            return [checked(shape, fields["json"]) for _, fields in entries]
        return []

    def check_request(self, request):
        op = self.ops[str(request["id"])] = request.get("op", "register")
        assert mistakes(f"{op}_request", request) == []

    def checked_reply(self, text):
        return checked(f"{self.ops[json.loads(text)['id']]}_reply", text)

    def unread_replies(self):
        self.settle()
        redis = self.producer.redis
        return [self.checked_reply(reply)
                for key in redis.scan_iter(self.producer.key("reply:*"), 10_000)
                for reply in redis.lrange(key, 0, -1)]


def checked(definition, text):
    message = json.loads(text)
    assert mistakes(definition, message) == []
    return message


def with_patience(words):
    """A loaded machine may need more than the 5 seconds that the pages wait."""
    if words[0] == "BRPOP":
        return [*words[:-1], PATIENCE_S]
    return [int(1000 * PATIENCE_S) if word == "5000" else word for word in words]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_redis_exchanges(frozen_database, redis_server, page):
    exchanges = re.findall(r"^(\S.*)\n((?: .*\n)*)", blocks(page, "redis"), re.M)
    assert any(printed for _, printed in exchanges)
    with Site(frozen_database, redis_server) as site:
        site.migrate()
        site.settings["feed_enabled"] = True
        reader = Reader(Clock(site, START_MS))
        for line, printed in exchanges:
            shown = [json.loads(re.sub(r", ?\.\.\.}", ',"...":null}', reply))
                     for reply in printed.splitlines()]
            actual = reader.type(line)
            assert abridge(actual, shown) == shown, (line, actual)
        assert [reply for reply in reader.unread_replies() if "message" in reply] == []


def test_the_requests_outside_exchanges_fit_the_schema():
    requests = [json.loads(text) for page in ALL_PAGES
                for text in re.findall(r"""(?:^|')({"(?:id|op)":.*})(?:'|$)""",
                                       blocks(page, "(?:sh|json|console)"), re.M)
                if '"status"' not in text]
    assert requests
    assert [request for request in requests if mistakes("request", {"id": 1} | request)] == []


def test_the_readme_and_each_subject_have_an_exchange():
    expected = [ROOT / "README.md", *ROOT.glob("docs/protocol/*")]
    assert set(expected) - set(PAGES) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_no_exchange_confirms_a_hold_that_might_be_waiting(page):
    """The refusal would stick to the id by which the offer is paid later."""
    may_wait = set()
    for line, printed in re.findall(r"^(\S.*)\n((?: .*\n)*)", blocks(page, "redis"), re.M):
        request = json.loads(shlex.split(line)[2]) if line.startswith("LPUSH") else {}
        if request.get("op") == "hold" and not request.keys() & {"seats", "code", "min_quantity"}:
            may_wait |= {request["id"]} if request.get("wait", True) else set()
        if '"status":"held"' in printed:
            may_wait -= {id for id in may_wait if f"reply:{id} " in line or f'"{id}"' in printed}
        for step in request.get("steps", [request]):
            assert step.get("op") != "confirm" or step["registration"] not in may_wait, line


def test_the_table_of_ops_has_the_daemons_ops_and_their_fields(producer):
    ops = documented_ops()
    assert set(re.findall(r"\w+", producer.ask(op="?")["message"])) - {
        "op", "must", "be", "or"} == set(ops)
    pairs = [(op, field) for op in ops for field in set().union(*ops.values())]
    replies = producer.ask_many({"op": op, field: "?"} for op, field in pairs)
    taken = {pair for pair, reply in zip(pairs, replies) if "not a field" not in reply["message"]}
    assert taken == {(op, field) for op in ops for field in ops[op]}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings]


def test_links_lead_somewhere():
    def is_broken(page, path, anchor):
        target = page.parent / path if path else page
        return not target.exists() or anchor and anchor not in anchors(target)

    assert [(page.name, *link) for page in ALL_PAGES
            for link in re.findall(r"\]\(([^:)#]*)#?([^:)]*)\)", page.read_text())
            if is_broken(page, *link)] == []


def test_the_sql_page_runs_and_names_every_column(site):
    page = ROOT / "docs/sql.md"
    with site.database.connect(site.name) as connection:
        for statement in blocks(page, "sql").split(";")[:-1]:
            connection.cursor().execute(statement)
    views = re.findall(r"^## `(\w+)`\n(.*?)(?=^## )", page.read_text(), re.M | re.S)
    assert len(views) == 12
    for view, section in views:
        documented = re.findall(r"`(\w+)`", re.search(r"^Columns: ([^.]*)", section, re.M)[1])
        assert documented == [row["Field"] for row in site.query(f"SHOW COLUMNS FROM {view}")]
