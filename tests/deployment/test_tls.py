"""TLS to the database, and to Redis through stunnel."""

import re
import socket
from pathlib import Path

import pytest

from downloads import ROOT, debian, with_libraries
from faults.daemons import wait_for_lease_renewal
from faults.proxy import Fault, Proxy
from faults.rush import Rush
from faults.sites import site_on
from harness import Database, RedisServer, Server, free_port

pytestmark = pytest.mark.slow

HOST = "localhost"


def database_called(name, keys, *options):
    return Database([f"--ssl-cert={keys}/{name}.crt", f"--ssl-key={keys}/{name}.key", *options])


def tls_settings(site, keys):
    return {"database_socket": None, "database_host": HOST, "database_port": site.database.port,
            "database_tls": True, "database_tls_ca": keys / "ca.crt"}


def expect_a_rush_to_work(site):
    rush = Rush(site.producer, site.producer.new_event(capacity=4_000))
    rush.push(5_000).expect_first(site, 4_000)


@pytest.mark.parametrize("requirement", ["SSL", "X509"])
def test_it_works_with_an_account_that_requires_tls(keys, redis_server, requirement):
    with site_on(database_called(HOST, keys, f"--ssl-ca={keys}/ca.crt"), redis_server) as site:
        site.query(f"ALTER USER %s REQUIRE {requirement}", site.user)
        site.settings |= tls_settings(site, keys)
        if requirement == "X509":
            site.settings |= {"database_tls_cert": keys / "client.crt",
                              "database_tls_key": keys / "client.key"}
        site.start()
        expect_a_rush_to_work(site)
        site.check()


@pytest.mark.parametrize("server_name, authority", [
    pytest.param(HOST, "other-ca.crt", id="wrong authority"),
    pytest.param(HOST, None, id="not signed by the system's authorities"),
    pytest.param("ca", None, id="signed by itself"),
    pytest.param("elsewhere.invalid", None, id="a stranger's, with another name"),
    pytest.param("elsewhere.invalid", "ca.crt", id="wrong name"),
    pytest.param(None, "ca.crt", id="server without TLS"),
])
def test_a_server_that_is_not_verified_gets_no_login(keys, redis_server, server_name, authority):
    database = database_called(server_name, keys) if server_name else Database(["--skip-ssl"])
    with site_on(database, redis_server) as site, Proxy(database) as proxy:
        settings = tls_settings(site, keys) | {"database_port": proxy.settings["database_port"],
                                               "database_tls_ca": authority and keys / authority}
        site.query("SET GLOBAL log_output = 'TABLE', GLOBAL general_log = ON")
        assert site.run("check", **settings).returncode == 2
        with site.start(wait=False, **settings) as daemon:
            daemon.wait_for_log("error: database: .*(TLS|SSL)")
        assert daemon.log_lines("active: ") == []
        assert site.query("SELECT 1 FROM mysql.general_log WHERE command_type = 'Connect' "
                          "AND argument LIKE %s", f"%{site.user}%") == []
        assert set(proxy.kinds) <= {"start TLS", "encrypted"}


def test_the_systems_authorities_are_trusted(keys, redis_server):
    with site_on(database_called(HOST, keys), redis_server) as site:
        site.start(True, {"SSL_CERT_FILE": str(keys / "ca.crt")},
                   **tls_settings(site, keys) | {"database_tls_ca": None})


def test_a_stalled_handshake_does_not_freeze_the_loop(keys, redis_server):
    with site_on(database_called(HOST, keys), redis_server) as site, Proxy(site.database) as proxy:
        daemon = site.start(**tls_settings(site, keys)
                            | {"database_port": proxy.settings["database_port"]})
        trap = proxy.spoil(Fault.STALL, lambda message: message.kind == "start TLS")
        proxy.cut()
        trap.wait()
        wait_for_lease_renewal(site)
        assert trap.link.client_is_there, "the handshake was over before the loop went on"
        expect_a_rush_to_work(site)
        daemon.stop()


def test_a_connection_that_is_cut_in_a_query_spoils_no_later_one(keys, redis_server):
    with site_on(database_called(HOST, keys), redis_server) as site, Proxy(site.database) as proxy:
        daemon = site.start(**tls_settings(site, keys)
                            | {"database_port": proxy.settings["database_port"]})
        trap = proxy.spoil(Fault.CUT_ANSWER, lambda message: len(message.raw) > 4000)
        expect_a_rush_to_work(site)
        trap.wait()
        assert len(daemon.log_lines("error: database: ")) == 1


class Stunnel(Server):
    """Runs the manual's recipe, with only its addresses and its authority changed."""

    def __init__(self, redis_port, authority):
        super().__init__()
        manual = (ROOT / "docs" / "deployment.md").read_text()
        recipe = re.search(r"```ini\n(; /etc/stunnel/.*?)```", manual, re.DOTALL)[1]
        for name, value in {"accept": f"{self.host}:{self.port}", "checkHost": HOST,
                            "connect": f"{self.host}:{redis_port}", "CAfile": authority}.items():
            recipe, count = re.subn(f"(?m)^{name} = .*$", f"{name} = {value}", recipe)
            assert count == 1, f"the recipe has no {name}"
        self.file = Path(self.directory, "stunnel.conf")
        self.file.write_text("foreground = yes\nsyslog = no\npid =\n" + recipe)

    def command(self):
        return [*with_libraries(debian("stunnel4", "libwrap0")), "stunnel4", str(self.file)]

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((self.host, self.port)) == 0


def test_the_stunnel_recipe_reaches_a_redis_that_speaks_only_tls(keys, database):
    port = free_port()
    redis = RedisServer(["--port", "0", "--tls-port", str(port), "--tls-auth-clients", "no",
                         "--tls-cert-file", f"{keys}/{HOST}.crt",
                         "--tls-key-file", f"{keys}/{HOST}.key"])
    with site_on(database, redis) as site:
        with (Stunnel(port, keys / "other-ca.crt") as tunnel,
              site.start(wait=False, redis_socket=None, redis_port=tunnel.port) as daemon):
            daemon.wait_for_log("error: redis: ")
            assert "certificate verify failed" in tunnel.log
        with (Stunnel(port, keys / "ca.crt") as tunnel,
              site.start(redis_socket=None, redis_port=tunnel.port)):
            expect_a_rush_to_work(site)
