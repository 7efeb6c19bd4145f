"""The alert rules and the live metrics, as Prometheus's own checker sees them."""

import re
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from deployment.downloads import debian, run
from harness import free_port
from manual import ROOT, block

RULES = ROOT / "conf" / "alerts.yml"
RULE_TESTS = Path(__file__).with_name("alerts_test.yml")


@pytest.fixture(scope="module")
def promtool():
    return debian("prometheus") / "usr/bin/promtool"


@pytest.fixture
def metrics(site):
    address = f"127.0.0.1:{free_port()}"
    site.start(metrics_listen=address)
    event = site.producer.new_event(capacity=1)
    site.producer.ask_many([{"event": event}] * 2)
    with build_opener(ProxyHandler({})).open(f"http://{address}/metrics") as response:
        return response.read().decode()


def test_every_alert_is_tested_and_documented():
    alerts = set(re.findall(r"alert: (\w+)", RULES.read_text()))
    assert set(re.findall(r"alertname: (\w+)\n +exp_alerts", RULE_TESTS.read_text())) == alerts
    assert set(re.findall(r"`(Headcount\w+)`", (ROOT / "docs/monitoring.md").read_text())) == alerts


def test_alerts_watch_series_that_a_daemon_has(metrics):
    watched = re.findall(r"(headcount_\w+)(?:\{(.*?)\})?", RULES.read_text())
    assert watched
    for name, label in watched:
        assert re.search(rf"^{name}\b.*{label}", metrics, re.M), (name, label)


@pytest.mark.slow
def test_alerts_fire_when_they_should(promtool):
    run(promtool, "check", "rules", "--lint-fatal", RULES)
    run(promtool, "test", "rules", RULE_TESTS)


@pytest.mark.slow
def test_promtool_accepts_the_live_metrics(promtool, metrics):
    assert 'status="full"} 1' in metrics
    run(promtool, "check", "metrics", input=metrics)


@pytest.mark.slow
def test_promtool_accepts_the_documented_settings(promtool, tmp_path):
    settings = block("monitoring.md", "Alerts", "yaml").replace("/usr/share/doc/headcount", "")
    (tmp_path / "prometheus.yml").write_text(settings.replace("/conf/alerts.yml", str(RULES)))
    assert "1 rule files found" in run(promtool, "check", "config", tmp_path / "prometheus.yml")
