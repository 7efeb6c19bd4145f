"""Runs the functions that the recipes' pages print, on a site whose clock stands still."""

import re
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import Clock, Site
from harness.waiting import PATIENCE_S

ROOT = Path(__file__).resolve().parents[3]
START_MS = int(datetime.fromisoformat("2030-06-01T08:00:00Z").timestamp()) * 1000


@pytest.fixture
def clock(frozen_database, redis_server):
    with Site(frozen_database, redis_server) as site:
        site.migrate()
        yield Clock(site, START_MS)
        site.check()


@pytest.fixture
def page(request, clock, monkeypatch):
    """What the test file's PAGE defines, and its query as `sql`."""
    monkeypatch.syspath_prepend(ROOT / "clients/python")
    import headcount

    path = ROOT / "docs" / request.module.PAGE
    code, sql = ("".join(re.findall(rf"^```{language}\n(.*?)^```", path.read_text(), re.M | re.S))
                 for language in ("python", "sql"))
    with headcount.Client(f"redis://127.0.0.1:{clock.site.redis.port}", prefix=clock.site.prefix,
                          timeout_s=PATIENCE_S) as client:
        names = {"headcount": headcount, "step": headcount.step, "client": client, "sql": sql}
        exec(compile(code, f"the code of {path.name}", "exec"), names)
        yield SimpleNamespace(**names)
