"""The command line, the settings, and headcount config."""

import configparser
import json
import re
import socket
from pathlib import Path

import pytest

from harness import RedisServer, Site, headcount_binary, run_headcount
from harness.sandbox import Sandbox


@pytest.fixture
def config(tmp_path):
    """Runs `headcount config` on a file's text, with sockets that lead nowhere."""
    def run(text, **settings):
        path = tmp_path / "test.conf"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        nowhere = {"redis_socket": tmp_path / "none", "database_socket": tmp_path / "none"}
        return run_headcount("config", "--config", path, settings=nowhere | settings)

    return run


def effective(done):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(done.stdout)
    return {f"{section}.{key}": value
            for section in parser for key, value in parser[section].items()}


def test_help_and_version_need_no_settings():
    overview = run_headcount("--help")
    commands = re.findall(r"^  (\w+) ", overview.stdout, re.M)
    assert overview.returncode == 0 and "run" in commands
    version = run_headcount("--version").stdout
    assert re.fullmatch(r"headcount \d+\.\d+\.\d+\n", version)
    for command in commands:
        done = run_headcount(command, "--help", settings={"redis_port": "wrong"})
        assert done.returncode == 0 and done.stdout.startswith(f"Usage: headcount {command} ")
        assert run_headcount(command, "--version").stdout == version


@pytest.mark.parametrize("arguments, cause", [
    ([], "no command"), (["dance"], 'unknown command "dance"'),
    (["status", "--fast"], "unrecognized option '--fast'"),
    (["status", "-xy"], "invalid option -- 'x'"),
    (["status", "--limit"], "'--limit' requires an argument"),
    (["status", "--json=1"], "'--json' doesn't allow an argument"),
    (["import", "pool"], "takes EVENT FILE"), (["run", "now"], "takes no arguments"),
    (["config", "--config", "/missing.conf"], "/missing.conf: No such file"),
])
def test_bad_usage(arguments, cause):
    done = run_headcount(*arguments)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr, done.stderr


def test_the_environment_wins_over_the_file_and_that_over_the_defaults(config):
    shown = effective(config("[redis]\ndb = 3\nprefix = file\nport = 1\n", redis_prefix="env",
                             redis_port=""))
    assert [shown[f"redis.{key}"] for key in ("host", "db", "prefix", "port")] == [
        "127.0.0.1", "3", "env", "6379"]


@pytest.mark.parametrize("server", ["redis", "database"])
def test_a_host_in_the_environment_never_loses_to_the_files_socket(config, tmp_path, server):
    text = f"[{server}]\nsocket = {tmp_path / 'real'}\n"
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = {f"{server}_host": f"127.0.0.1:{unused.getsockname()[1]}"}
        done = config(text, **host, **{f"{server}_socket": None})
        assert (done.returncode, done.stdout) == (2, "")
        assert f"set HEADCOUNT_{server.upper()}_SOCKET to nothing" in done.stderr
        assert effective(config(text, **host, **{f"{server}_socket": ""}))[f"{server}.socket"] == ""


def test_a_sandboxs_commands_reach_only_the_sandbox(shared_site, producer):
    real = producer.new_event(capacity=7)
    with Sandbox() as sandbox:
        def run(*words):
            return shared_site.run(*words, "--config", sandbox.config, servers_pinned="false")

        assert run("send", "op=set_event", f"event={real}", "capacity=0").returncode == 0
        assert producer.ask(op="get_event", event=real)["capacity"] == 7
        events = json.loads(run("status", "--json").stdout)["events"]
        assert [(event["event"], event["capacity"]) for event in events] == [(real, 0)]


def test_a_file_as_windows_or_a_person_saves_it(config):
    text = "\ufeff# " + "long " * 80 + "\r\n[Database] ; ours\r\n\tName=shop ; note\r\n  tls : Yes"
    shown = effective(config(text))
    assert (shown["database.name"], shown["database.tls"]) == ("shop", "true")


@pytest.mark.parametrize("written, value", [
    ("a#b;c # ours", "a#b;c"), ('"a # b" # it\'s "ours"', "a # b"), ("'\"a'", '"a'), ('""', ""),
    ("\u00a0a\u00a0", "a"), ("#a", "#a"), ('"a ; b" ; ours', "a ; b"), ("x" * 300, "x" * 300),
    ("; none", ""),
])
def test_quotes_comments_and_spaces(config, written, value):
    assert effective(config(f"[redis]\ruser = {written}\r"))["redis.user"] == value


def test_a_semicolon_right_after_the_equals_sign_is_text(config):
    assert effective(config("[redis]\nuser=;a\n"))["redis.user"] == ";a"


@pytest.mark.parametrize("text, cause", [
    ('[redis]\r\nuser = "a" b\r\n', "test.conf:2: the value does not end at its closing quote"),
    ("[redis]\n\nhots = x\n", "test.conf:3: unknown setting redis.hots"),
    ("[cache]\nhost = x\n", "test.conf:2: unknown section [cache]"),
    ("host = x\n", 'test.conf:1: "host" comes before any [section]'),
    ("[redis\n", "test.conf:1: expected [section] or key = value"),
    ("[redis]\nport = 65536\n", "test.conf:2: redis.port must be a whole number from 1 to 65535"),
    ("[database]\nconnections = 8x\n", "test.conf:2: database.connections must be a whole"),
    ("[database]\ntls = maybe\n", "test.conf:2: database.tls must be true or false"),
    ("[database]\nhost = a,,b\n", "test.conf:2: database.host must be"),
    ("[metrics]\nlisten = 9464\n", "test.conf:2: metrics.listen must be host:port"),
    ("[redis]\n".encode("utf-16"), "test.conf: a NUL byte: save the file as UTF-8"),
    ("[redis]\nmaster = m\n", "redis.sentinels and redis.master must be set together"),
    ("[redis]\ntls_key = k\n", "redis.tls_cert and redis.tls_key must be set together"),
    ("[redis]\npassword_file = /missing\n", "redis.password_file: /missing: No such file"),
], ids=lambda value: value[:30])
def test_a_mistake_is_named(config, text, cause):
    done = config(text)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr, done.stderr


def test_a_mistake_in_the_environment_is_named(config):
    assert "HEADCOUNT_REDIS_DB: redis.db must be" in config("", redis_db="-1").stderr
    assert "HEADCOUNT_REDIS_HOTS: unknown setting" in config("", redis_hots="x").stderr


def test_the_variables_that_kubernetes_sets_for_a_service_are_skipped(config):
    address = "tcp://10.0.0.1:6379"
    shapes = {"service_host": "10.0.0.1", "service_port": 6379, "service_port_tcp_redis": 6379,
              "port": address, "port_6379_tcp": address, "port_6379_tcp_proto": "tcp",
              "port_6379_tcp_port": 6379, "port_6379_tcp_addr": "10.0.0.1"}
    variables = {f"{service}_{shape}": value for shape, value in shapes.items()
                 for service in ("redis", "redis_master", "database", "metrics")}
    assert effective(config("[redis]\nport = 7\n", **variables))["redis.port"] == "7"
    assert "redis.port must be" in config("", redis_port="redis://cache").stderr


@pytest.mark.parametrize("line", [
    "password = s3cret", "sentinel_password = s3cret", "password s3cret", "password s3cret=x",
    "pasword = s3cret", "host = user:s3cret@host", "password = " + "s3cret" * 50,
], ids=lambda line: line[:30])
def test_a_password_is_never_shown(config, line):
    done = config(f"[redis]\n{line}\n")
    assert done.returncode == 2 and "s3cret" not in done.stdout + done.stderr


def test_redis_tls_is_used_or_else_refused_with_advice(config):
    done = config("[redis]\ntls = true\n")
    if b"libhiredis_ssl" in Path(headcount_binary()).read_bytes():
        assert effective(done)["redis.tls"] == "true"
    else:
        assert (done.returncode, done.stdout) == (2, "") and "stunnel" in done.stderr


def test_both_servers_are_tried_and_passwords_stay_out_of_the_log(database, tmp_path):
    with RedisServer(["--requirepass", "s3cret r", "--maxmemory-policy", "volatile-lru",
                      "--maxmemory", "1gb"]) as redis, Site(database, redis) as site:
        site.settings |= {"redis_password": "s3cret r"}
        done = site.run("config")
        assert done.returncode == 2 and "# redis: ok" in done.stdout
        assert re.search("warning: .*volatile-lru", done.stderr)
        assert re.search("database: .*headcount migrate", done.stderr)
        site.migrate()

        for saved in f"{site.password}\r\n", f"\ufeff{site.password}":
            (tmp_path / "password").write_text(saved, encoding="utf-8")
            done = site.run("config", database_password="s3cret wrong",
                            database_password_file=tmp_path / "password")
            assert done.returncode == 0 and "# database: ok" in done.stdout
        assert effective(done)["database.password"] == "(hidden)"

        wrong = {"redis_password": "s3cret wrong", "database_password": "s3cret wrong"}
        refused = site.run("config", **wrong)
        assert refused.returncode == 2
        assert re.search("redis: .*WRONGPASS.*\n.*database: .*Access denied", refused.stderr)
        daemon = site.start(wait=False, **wrong)
        daemon.wait_for_log("WRONGPASS")
        daemon.wait_for_log("Access denied")
        said = done.stdout + done.stderr + refused.stdout + refused.stderr + daemon.log
        assert "s3cret" not in said and site.password not in said
