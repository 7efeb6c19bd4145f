"""The console behind the proxies that its page of the docs shows, and beside other sites."""

import os
import socket
from pathlib import Path
from signal import SIGKILL

import pytest

from deployment.downloads import conda_forge, debian, run
from harness import Server, wait_until
from harness.browser import address
from harness.console import Console
from operations.manual import block


pytestmark = pytest.mark.slow


class Proxy(Server):
    def __init__(self):
        super().__init__()
        self.url = f"https://localhost:{self.port}/console/"
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost",
            "-keyout", "key.pem", "-out", "cert.pem", cwd=self.directory)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Nginx(Proxy):
    def __init__(self, console_port):
        super().__init__()
        location = block("console.md", "Behind a proxy", "nginx").replace("8390", str(console_port))
        folders = "".join(f"{name}_temp_path .;"
                          for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.directory / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid pid; events {{}}
            http {{ access_log off; {folders}
                server {{ listen 127.0.0.1:{self.port} ssl;
                    ssl_certificate cert.pem; ssl_certificate_key key.pem; {location} }} }}""")

    def command(self):
        return [str(debian("nginx") / "usr/sbin/nginx"), "-e", "stderr", "-p", str(self.directory),
                "-c", "nginx.conf"]


class Caddy(Proxy):
    def __init__(self, console_port):
        super().__init__()
        route = block("console.md", "Behind a proxy", "caddy").replace("8390", str(console_port))
        (self.directory / "Caddyfile").write_text("\n".join([
            "{", "admin off", "auto_https off", "ocsp_stapling off", "}",
            f"https://localhost:{self.port} {{", "bind 127.0.0.1", "tls cert.pem key.pem", route,
            "}"]))

    def command(self):
        caddy = debian("caddy") / "usr/bin/caddy"
        return ["env", "-i", f"HOME={self.directory}", str(caddy), "run"]


@pytest.mark.parametrize("kind", [Nginx, Caddy])
def test_under_a_path_of_a_proxy_with_tls(browser, console, producer, read, kind):
    event = producer.new_event(capacity=1)
    producer.ask(id="r1", event=event, user="ann")
    with kind(console.port) as proxy:
        browser.open(proxy.url + address("event", event, "door"))
        browser.scan(read(event, "r1")["ticket"])
        browser.see("Let in ann")
        cookie = browser.driver.get_cookie(f"headcount_{console.port}")
        assert (cookie["path"], cookie["secure"], cookie["httpOnly"]) == ("/console", True, True)
        browser.click("Sign out")
        browser.see("Whoever started the console has it")
        assert "ann" not in browser.text(".door")


@pytest.mark.parametrize("victim", ["export", "console"])
def test_a_download_that_is_cut_behind_nginx_is_not_saved(browser, console_site, producer, tmp_path,
                                                          victim):
    event = producer.new_event(capacity=1)
    producer.ask(event=event, user="ann")
    browser.allow_downloads(tmp_path)
    with Console(console_site.settings) as console, Nginx(console.port) as nginx:
        browser.open(nginx.url + address("event", event, "settings"))
        with console_site.locked_table("headcount_registrations"):
            browser.click("Download the roster")
            [export] = wait_until(console.commands, "the export")
            if victim == "console":
                console.kill()
            os.kill(export, SIGKILL)
            browser.see("Nothing was saved. It was cut short.", "#toast")
    assert not list(tmp_path.iterdir())


def test_another_sites_cookie_locks_nobody_out(browser, console_site, tmp_path):
    """With libmicrohttpd 1.0, whose own reader gives up at such a cookie."""
    library = (conda_forge("libmicrohttpd=1.0.1") / "lib/libmicrohttpd.so.12").resolve()
    (tmp_path / "libmicrohttpd.so.12").symlink_to(library)
    env = {"LD_LIBRARY_PATH": f"{tmp_path}"}
    with Console(console_site.settings, env=env) as console:
        assert str(library) in Path(f"/proc/{console.pid}/maps").read_text()
        browser.driver.get(console.url)
        browser.run("""document.cookie = 'g_state={"i_l":0, "a b":1}'""")
        try:
            browser.open(console.url)
            browser.see("Running", "#health")
        finally:
            browser.driver.delete_cookie("g_state")
