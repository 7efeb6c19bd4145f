"""The benchmark still runs, at a size that says nothing about speed."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import headcount_binary

from bench.figures import PROCESSES
from bench.history import RESTOCKS, make_restocked_events
from bench.peers import CounterProcedure, SkipLocked
from bench.rush import Shape, WrongResult, check_grants


def trial_run(*arguments: str) -> str:
    done = subprocess.run(
        [sys.executable, "-m", "bench", "--scale=0.002", "--rounds=1", *arguments,
         f"--headcount={headcount_binary()}", f"--generator={headcount_binary()}-bench"],
        capture_output=True, text=True, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)})
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_every_row_gets_a_result_and_the_chart_is_drawn(tmp_path: Path) -> None:
    chart = tmp_path / "chart.svg"
    report = trial_run("--all", f"--chart={chart}")

    assert "the best SQL peer's rate" in report
    assert "needs the peers" not in report
    assert {"headcount", "Counter procedure"} <= set(ElementTree.parse(chart).getroot().itertext())


@pytest.mark.slow
def test_a_comparison_gives_each_build_its_ratio_and_costs() -> None:
    report = trial_run("--only=carts", "--against", headcount_binary())

    headings, _, ours, theirs = ([cell.strip() for cell in line.strip("|").split("|")]
                                 for line in report.splitlines()[:4])
    assert (ours[1], theirs[1]) == ("this one", headcount_binary()) and "×" in theirs[2]
    for process in PROCESSES:
        assert float(theirs[headings.index(f"{process} µs")].replace(",", "")) > 0


def test_an_event_with_a_copied_history_is_like_the_original(site) -> None:
    site.start()
    make_restocked_events(site, ["original", "copy"])

    original, copy = (site.producer.ask(id="read", op="get_event", event=name) | {"event": None}
                      for name in ("original", "copy"))
    assert copy == original and copy["capacity"] == RESTOCKS
    used_id = site.query("SELECT id FROM headcount_requests")[0]["id"]
    assert site.producer.ask(id=used_id, event="copy")["status"] == "id_conflict"
    site.check()


@pytest.mark.parametrize("index, status, complaint", [
    (999, "confirmed", "oversold"), (1, "full", "were granted"), (999, "error", "unexpected")])
def test_one_wrong_reply_fails_the_round(index: int, status: str, complaint: str) -> None:
    rush = Shape().draw(1_000)
    statuses = list(rush.statuses)
    assert len(check_grants(rush, statuses)) == 990

    statuses[index] = status
    with pytest.raises(WrongResult, match=complaint):
        check_grants(rush, statuses)


@pytest.mark.parametrize("peer, size, allowed", [
    (SkipLocked(), 20, 10), (SkipLocked(), 10_000, 99), (CounterProcedure(), 20, 0)])
def test_a_peer_fails_the_round_one_place_past_its_allowance(peer, size, allowed) -> None:
    rush = Shape(events=20).draw(size)
    statuses = ["full"] * allowed + rush.statuses[allowed:]
    peer.check_grants(rush, statuses)

    statuses[allowed] = "full"
    with pytest.raises(WrongResult, match="were granted"):
        peer.check_grants(rush, statuses)
