"""Who and what the console's server lets in."""

import re
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import run_headcount, unique, wait_until
from harness.console import PASSWORD, Console, change_id
from harness.waiting import PATIENCE_S

SOURCE = Path(__file__).resolve().parents[2] / "src/tools/console"
ROUTES = dict(re.findall(r'\{"/([a-z/]+)", (\S+)', (SOURCE / "routes.c").read_text()))
CHANGES = [path for path, kind in ROUTES.items() if kind == "ROUTE_CHANGE,"]


def restock(event):
    return {"id": change_id(), "op": "restock", "event": event, "quantity": 1}


def capacity(producer, event):
    return producer.ask(op="get_event", event=event)["capacity"]


def test_all_but_the_pages_files_needs_the_password(console):
    paths = set(ROUTES) - {"login", "logout"}
    assert len(CHANGES) == 3 and {"api/events", "download/roster"} < paths
    for cookie in None, f"headcount_{console.port}=", console.cookie[:-1] + "x":
        assert {console.call(path, {}, {"Cookie": cookie}).status for path in paths} == {401}
        assert console.call("", headers={"Cookie": cookie}).status == 200


def test_the_cookie_is_guarded_and_ends_with_signing_out(console):
    def sign_in(origin):
        response = console.call("login", {"password": PASSWORD}, {"Origin": origin})
        return response.headers["Set-Cookie"].split("; ")

    cookie, *attributes = sign_in(console.url)
    assert attributes == ["Max-Age=43200", "HttpOnly", "SameSite=Strict"]
    assert sign_in("https://tickets.example")[-1] == "Secure"
    assert console.call("api/status", {}, {"Cookie": cookie}).status == 200
    console.call("logout", {}, {"Cookie": cookie})
    assert console.call("api/status", {}, {"Cookie": cookie}).status == 401


def test_a_made_up_password_is_printed_and_guessing_is_slowed(console_site):
    with Console(console_site.settings | {"console_password": None}) as console:
        password = console.wait_for_log("^Password: ").split()[1]
        assert console.sign_in(password).status == 200
        assert [console.sign_in(guess).status for guess in ["", *"abcd"]] == [403] * 5
        wait_until(lambda: console.sign_in("e").status == 429, "a pause")
        assert len(console.log_lines("wrong password from 127.0.0.1")) >= 5


def test_only_the_console_reads_its_password_file(console_site, tmp_path):
    settings = console_site.settings | {"console_password_file": tmp_path / "password"}
    assert run_headcount("status", settings=settings).returncode == 0
    refused = run_headcount("console", settings=settings)
    assert refused.returncode == 2 and "console.password_file" in refused.stderr

    (tmp_path / "password").write_text("from a file\n")
    with Console(settings) as console:
        assert [console.sign_in(given).status for given in (PASSWORD, "from a file")] == [403, 200]
        assert "Password" not in console.log and "from a file" not in console.log


def test_an_address_that_cannot_be_used_is_named(console, console_site):
    taken = f"127.0.0.1:{console.port}"
    for listen, words in (taken, f"cannot listen on {taken}"), ("8390", "must be host:port"):
        done = console_site.run("console", "--listen", listen)
        assert done.returncode == 2 and words in done.stderr


def test_another_site_cannot_send_a_change(console, producer):
    event = producer.new_event(capacity=0)
    for headers in {"X-Headcount-Console": None}, {"Sec-Fetch-Site": "same-site"}, \
                   {"Sec-Fetch-Site": "cross-site"}:
        for path in *CHANGES, "login":
            assert console.call(path, restock(event), headers).status == 403
    for method in "GET", "OPTIONS":
        response = console.call("api/change", restock(event), method=method)
        assert response.status == 405 and "Access-Control" not in str(response.headers)
    assert capacity(producer, event) == 0


@pytest.mark.parametrize("host, status", [
    ("localhost:9", 200), ("[::1]:8390", 200), ("evil.example", 421), ("192.0.2.1", 421),
    ("127.0.0.1.evil.example", 421)])
def test_only_its_own_host_names_are_answered(console, host, status):
    assert {console.call(path, body, {"Host": host}).status
            for path, body in [("", None), ("api/status", {})]} == {status}


def test_read_only_is_kept_by_the_server(console_site, producer):
    event = producer.new_event(capacity=1)
    producer.ask(id="r1", event=event, user=(user := unique("ann")))
    with Console(console_site.settings, ["--read-only"]) as console:
        console.sign_in()
        assert console.call("api/ask", restock(event)).status == 400
        for path, body in [("change", restock(event)), ("settle", restock(event)),
                           ("erase", {"user": user, "places": "keep"})]:
            response = console.call(f"api/{path}", body)
            assert response.status == 403 and "read-only" in response.json["message"]
        assert console.get("person", name=user)["rows"][0]["name"] == "r1"
    assert capacity(producer, event) == 1


def test_every_answer_has_a_strict_policy(console):
    for path in "", "app.js", "api/status", "nowhere":
        headers = console.call(path).headers
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "*" not in policy
        assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == (
            "nosniff", "no-store")


@pytest.mark.parametrize("body", [
    {"op": "delete_event"}, {"op": "all"}, {"op": None}, {"id": "order-1"}, {"event": None},
    {"op": "all", "steps": [{"op": "admit", "event": "gig"}, {"event": "gig"}]},
    {"reply_to": "headcount:reply:x"}, {"deadline": 1}, b"", b"[]", b'{"id":'], ids=str)
def test_only_the_pages_own_kinds_of_change_are_sent(console, producer, body):
    event = producer.new_event(capacity=0)
    sent = body if isinstance(body, bytes) else restock(event) | body
    assert console.call("api/change", sent).status == 400
    assert capacity(producer, event) == 0


def test_a_repeat_takes_effect_once_and_the_log_has_no_personal_data(console, producer):
    event, user = producer.new_event(capacity=1), unique("ann")
    request = restock(event)
    assert [console.call("api/change", request).json["capacity"] for _ in "12"] == [2, 2]
    producer.ask(id="r1", event=event)
    passed = console.change(op="change", event=event, registration="r1", user=user, data=user)
    assert passed.json["user"] == user
    assert console.call("api/erase", {"user": user, "places": "cancel"}).status == 200

    assert len(console.log_lines(f'{request["id"]}: sending restock for the event "{event}"')) == 2
    assert console.log_lines(f"{passed.json['id']}: answered confirmed")
    assert console.log_lines("erasing a user") and user not in console.log


def test_arguments_stay_text(console, producer):
    event = producer.new_event(capacity=1)
    producer.ask(event=event, user="ann")
    for search in "' OR '1'='1", "%", "_nn", "\\":
        found = console.get("registrations", event=event, search=search, **{"from": search})
        assert found["rows"] == [] and console.get("people", search=search)["rows"] == []
    for name in b"\xff", b"a\\u0000", b"a" * 1025:
        assert console.call("api/person", b'{"name":"%s"}' % name).status == 400
    assert console.call("download/roster", {"event": "--help"}).body.startswith(b"\0there is no")


def connect(console, start):
    client = socket.create_connection(("127.0.0.1", console.port), PATIENCE_S)
    client.sendall(start.encode())
    return client


@pytest.mark.parametrize("header, status", [
    ("Content-Length: 262145", 413), ("Transfer-Encoding: chunked", 411),
    ("Padding: " + "x" * 33_000, 431)], ids=["body", "chunks", "headers"])
def test_an_oversized_request_is_refused_before_its_body(console, header, status):
    with connect(console, f"POST /login HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n") as client:
        assert client.recv(12).decode() == f"HTTP/1.1 {status}"


def is_dropped(client):
    try:
        client.sendall(b"x")
        return False
    except OSError:
        return True


@pytest.mark.slow
def test_slow_requests_hold_up_nobody_and_are_dropped(console):
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(console, "GET / HTTP/1.1\r\nSlow: "))
                   for _ in range(200)]
        assert console.get("status")["queue"]["daemon"]
        assert not is_dropped(clients[-1])
        wait_until(lambda: all([is_dropped(client) for client in clients]), "all to be dropped")


@pytest.mark.slow
def test_a_stranger_who_reads_no_answer_is_dropped_too(console):
    more_than_buffers_hold = "GET /style.css HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1000
    with connect(console, more_than_buffers_hold) as client:
        # One who has signed in would get a minute.
        wait_until(lambda: is_dropped(client), "it to be dropped", timeout_s=40)
