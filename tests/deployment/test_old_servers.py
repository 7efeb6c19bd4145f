"""A server that is too old is refused at start-up, with the version that is needed."""

from pathlib import Path

import pytest

from downloads import conda_forge
from faults.sites import site_on
from harness import Database, RedisServer, Site

pytestmark = pytest.mark.slow


class MySQL57(Database):
    @property
    def program(self):
        return str(conda_forge("mysql=5.7.20") / "bin" / "mysqld")

    def command(self):
        return [word for word in super().command() if not word.startswith("--mysqlx")]


def expect_refusal(site, needed):
    daemon = site.start(wait=False)
    assert daemon.wait() == 1
    assert daemon.log_lines(f"error: .*{needed}")
    done = site.run("config")
    assert done.returncode == 2 and needed in done.stderr


@pytest.mark.parametrize("server, needed", [
    pytest.param(MySQL57, "8.0.17", id="MySQL 5.7"),
    # Neither source of downloads has an old MariaDB, but a new one can be told what to report.
    pytest.param(lambda: Database(["--version=10.5.23-MariaDB"]), "10.6", id="MariaDB 10.5"),
])
def test_an_old_database_is_refused(redis_server, server, needed):
    with server() as database, Site(database, redis_server) as site:
        expect_refusal(site, needed)
        done = site.run("migrate", database_user=site.owner)
        assert done.returncode != 0 and needed in done.stderr
        assert site.query("SHOW TABLES") == []


def test_an_old_redis_is_refused(database, redis_server, tmp_path, monkeypatch):
    """No old build is to be had either, so this is a copy with another version written in."""
    version = redis_server.client().info()["redis_version"].encode()
    program = tmp_path / "redis-server"
    program.write_bytes(Path(redis_server.program).read_bytes().replace(
        version, b"6.0.9".ljust(len(version), b"\0")))
    program.chmod(0o755)
    monkeypatch.setenv("TEST_REDIS_SERVER", str(program))
    with site_on(database, RedisServer()) as site:
        expect_refusal(site, "6.2")
