"""The console behind nginx, with TLS and under a path, as its page of the docs shows it."""

import socket

import pytest

from deployment.downloads import debian, run
from harness import Server
from harness.browser import address
from operations.manual import block


class Nginx(Server):
    def __init__(self, console_port):
        super().__init__()
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost",
            "-keyout", "key.pem", "-out", "cert.pem", cwd=self.directory)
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

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.mark.slow
def test_under_a_path_of_a_proxy_with_tls(browser, console, producer):
    event = producer.new_event(capacity=1)
    producer.ask(id="r1", event=event, user="ann")
    with Nginx(console.port) as nginx:
        browser.open(f"https://localhost:{nginx.port}/console/" + address("event", event, "door"))
        browser.type("Scan", "r1\n")
        browser.see("Let in ann")
        [cookie] = browser.driver.get_cookies()
        assert (cookie["path"], cookie["secure"], cookie["httpOnly"]) == ("/console", True, True)
        browser.click("Sign out")
        browser.see("Whoever started the console has it")
