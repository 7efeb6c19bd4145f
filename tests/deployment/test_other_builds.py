"""The integration tests again, on other servers and with other client libraries."""

import os
import sys

import pytest

from downloads import ROOT, conda_forge, run

pytestmark = pytest.mark.slow

INTEGRATION = "tests/integration"
RELEASES_AND_CONSOLE = ["tests/release", "tests/console/test_console_questions.py"]
# What leans most on the server's SQL.
CORE_FILES = ["commands/test_migrate.py", "views_and_streams/test_view_rows.py",
              "against_model/test_model.py", "failures/test_crashes.py", "failures/test_overlap.py",
              "ops/test_cart_records.py", "ops/test_archive.py", "ops/test_shipping.py",
              "ops/test_erasure_histories.py", "commands/test_export.py",
              "commands/test_export_people.py", "commands/test_archive_command.py",
              "commands/test_erase_command.py"]


def run_tests(*arguments, **variables):
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith("PYTEST_")}
    print(run(sys.executable, "-m", "pytest", "-q", "--numprocesses=2", "-p", "no:cacheprovider",
              *arguments, cwd=ROOT,
              env=environment | {name: str(path) for name, path in variables.items()}))


def mysql(version):
    return conda_forge(f"mysql-server={version}") / "bin" / "mysqld"


def test_mysql_9_and_valkey():
    run_tests(INTEGRATION, *RELEASES_AND_CONSOLE, TEST_DATABASE_SERVER=mysql("9.6.0"),
              TEST_REDIS_SERVER=conda_forge("valkey-server=9.1.0") / "bin" / "valkey-server")


@pytest.mark.parametrize("mysql_version, redis_version", [("8.0.19", "6.2.5"), ("8.4.2", "8.8.0")])
def test_other_versions_match_the_model(mysql_version, redis_version):
    redis = conda_forge(f"redis-server={redis_version}") / "bin" / "redis-server"
    run_tests(*(f"{INTEGRATION}/{file}" for file in CORE_FILES), *RELEASES_AND_CONSOLE,
              TEST_DATABASE_SERVER=mysql(mysql_version), TEST_REDIS_SERVER=redis)


@pytest.mark.parametrize("version", ["8.0.19", "9.6.0"])
def test_a_migration_on_mysql_can_be_cut_short_and_reads_little(version):
    run_tests("--all", "tests/release", f"{INTEGRATION}/commands/test_migrate.py",
              "-k", "cut_short_anywhere or only_a_few_times", TEST_DATABASE_SERVER=mysql(version))


def test_hiredis_1_and_connector_c_3_4(newer_libraries):
    run_tests(INTEGRATION, HEADCOUNT_BINARY=newer_libraries)
    run_tests("--all", "tests/deployment/test_tls.py", HEADCOUNT_BINARY=newer_libraries)
