"""What is particular to PHP: web requests, kept connections, and its arrays."""

import json
import re
import subprocess
import urllib.request
from contextlib import contextmanager, suppress

import pytest

from deployment.downloads import ROOT
from faults.proxy import Link, Proxy
from harness import free_port, wait_until
from harness.waiting import PATIENCE_S
from installed import PREDIS_KINDS, environment
from operations.manual import server_commands

HEAD = """<?php declare(strict_types=1);
require getenv('PHP_AUTOLOAD');
use Headcount\\{Client, Step};
"""


@pytest.fixture(params=["phpredis",
                        *(pytest.param(kind, marks=pytest.mark.slow) for kind in PREDIS_KINDS)])
def library(request):
    return request.param


@pytest.fixture
def php(installation, library):
    """Runs statements, and gives what they return."""
    def run(code):
        done = subprocess.run(
            ["php"], input=f"{HEAD}echo json_encode((function () {{ {code} }})());", text=True,
            env=environment(installation, library), capture_output=True, timeout=PATIENCE_S)
        assert (done.returncode, done.stderr) == (0, ""), done
        return json.loads(done.stdout)

    return run


@pytest.fixture
def new_client(shared_site):
    return f"new Client('redis://127.0.0.1:{shared_site.redis.port}', '{shared_site.prefix}', 60)"


def test_the_documented_program_prints_what_its_comments_say(installation, library, own_site):
    program = "".join(re.findall(r"^```php\n(.*?)^```", (ROOT / "docs/php.md").read_text(),
                                 re.M | re.S))
    env = environment(installation, library) | {
        "REDIS_URL": f"redis://127.0.0.1:{own_site.redis.port}"}
    done = subprocess.run(["php"], input=f"<?php require getenv('PHP_AUTOLOAD'); {program}",
                          env=env, capture_output=True, text=True, timeout=PATIENCE_S)
    assert (done.stdout.splitlines(), done.stderr) == (re.findall(r" // (.*)", program), "")


@contextmanager
def web_server(env, script):
    """One process that serves one request after another, as a worker of PHP-FPM does."""
    address = f"127.0.0.1:{free_port()}"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(page):
        with opener.open(f"http://{address}/?page={page}", timeout=PATIENCE_S) as response:
            return response.read().decode()

    def is_up():
        with suppress(OSError):
            return get("ready")

    with subprocess.Popen(["php", "-S", address, script], env=env) as server:
        try:
            wait_until(is_up, "the web server")
            yield get
        finally:
            server.kill()


def test_web_requests_share_one_connection_but_not_with_the_application(installation, library,
                                                                        own_site, tmp_path):
    redis = own_site.producer.redis
    for command in server_commands("Redis"):
        if command.startswith("ACL SETUSER producer"):
            redis.execute_command(*command.split())
    own_site.producer.ask(op="set_event", event="gig", capacity=9)
    with Proxy(own_site.redis) as proxy:
        port = proxy.settings["redis_port"]
        whoami = {
            "phpredis": f"($redis = new Redis())->pconnect('tcp://127.0.0.1', {port});"
                        "echo $redis->rawCommand('ACL', 'WHOAMI');",
            "predis": f"echo (new Predis\\Client('tcp://127.0.0.1:{port}?persistent=1'))"
                      "->executeRaw(['ACL', 'WHOAMI']);"}[library.split("-")[0]]
        (tmp_path / "index.php").write_text(f"""{HEAD}
            $client = new Client('redis://producer:producer-password@127.0.0.1:{port}');
            if ($_GET['page'] === 'ready') exit('ready');
            echo $client->register($_GET['page'] === 'typo' ? 'gigg' : 'gig')->status;
            if ($_GET['page'] === 'own') {{ {whoami} }}""")
        with web_server(environment(installation, library), tmp_path / "index.php") as get:
            assert [get("buy") for _ in range(3)] == ["confirmed"] * 3
            assert proxy.kinds.count("AUTH") == 3
            [kept] = [each["id"] for each in redis.client_list() if each["user"] == "producer"]
            assert (get("own"), get("buy")) == ("confirmeddefault", "confirmed")
            assert len(proxy.links) == 2
            # A connection that died while it was idle leaves no push in doubt.
            redis.client_kill_filter(_id=kept)
            assert get("typo") == "unknown_event"


def test_arrays_times_and_stringable_names_keep_their_meaning(php, new_client, producer):
    event = producer.new_event(capacity=5)
    assert php(f"""
        $client = {new_client};
        $event = new class {{ function __toString() {{ return '{event}'; }} }};
        $opens_at = new DateTimeImmutable('2001-02-03 04:05:06 +02:00');
        $set = $client->setEvent($event, options: [0 => 1, 1 => 2], opens_at: $opens_at);
        $all = $client->all([Step::hold($event, options: 1, quantity: 2)], id: $event);
        return [substr($set->reply['opens_at'], 0, 19), $all->id, $all->status];
    """) == ["2001-02-03T02:05:06", event, "ok"]


def test_an_empty_array_is_an_object_where_the_protocol_has_one(php, new_client, producer):
    event = producer.new_event(capacity=5, options={"vip": 2})
    assert php(f"""
        $client = {new_client};
        $id = $client->hold('{event}', options: [])->id;
        return array_column([
            $client->setEvent('{event}', options: []),
            $client->setEvent('{event}', options: ['vip' => []]),
            $client->getRegistration('{event}', $id, only_if: []),
            $client->all([Step::confirm('{event}', $id, only_if: [])]),
            $client->restock('{event}', quantity: 1, only_if: []),
        ], 'status');""") == ["ok", "ok", "held", "ok", "ok"]


def test_a_list_may_have_holes_in_its_keys(php, new_client, producer):
    """`array_filter` and `array_unique` leave them, and JSON would make an object of it."""
    event = producer.new_event(capacity=5, options={"vip": 5})
    assert php(f"""
        [$client, $options] = [{new_client}, array_filter([null, 'vip'])];
        return [
            $client->all([3 => Step::register('{event}', options: $options)])->status,
            $client->cart()->add('{event}', options: $options)->hold()->status,
            $client->register('{event}', options: $options, data: [1 => 'a'])->reply['data'],
        ];""") == ["ok", "held", {"1": "a"}]


def test_large_integers_stay_whole_or_are_refused(php, new_client, producer):
    event = producer.new_event(capacity=5)
    assert php(f"""
        $client = {new_client};
        return [
            $client->register('{event}', data: 2 ** 53 - 1)->reply['data'],
            $client->register('{event}', user: (string) PHP_INT_MAX)->reply['user'],
            $client->register('{event}', data: PHP_INT_MAX)->status,
            $client->register('{event}', user: PHP_INT_MAX)->status,
        ];""") == [2**53 - 1, str(2**63 - 1), "invalid", "invalid"]


def test_every_class_loads_and_declares_its_types(php):
    """Debian has no static type checker for PHP, so PHP's own checks must have types to go by."""
    count, untyped = php(r"""
        $folder = dirname((new ReflectionClass(Client::class))->getFileName());
        $untyped = [];
        foreach ($files = glob("$folder/{,*/}*.php", GLOB_BRACE) as $file) {
            $name = strtr(substr($file, strlen($folder), -4), '/', '\\');
            $class = new ReflectionClass("Headcount$name");
            $methods = array_filter($class->getMethods(), fn ($method) => $method->isUserDefined());
            foreach ($methods as $method) {
                if (!$method->hasReturnType() && !str_ends_with($method->name, 'struct')
                    || array_filter($method->getParameters(), fn ($each) => !$each->hasType())) {
                    $untyped[] = "$class->name::$method->name";
                }
            }
        }
        return [count($files), $untyped];""")
    assert (count, untyped) == (len(list((ROOT / "clients/php/src").rglob("*.php"))), [])


@pytest.mark.slow
@pytest.mark.parametrize("library", PREDIS_KINDS)  # phpredis cannot be made to leave an answer.
@pytest.mark.parametrize("words", ["BRPOP none 0.1", "EXISTS none", "PING"])
def test_an_answer_left_on_a_kept_connection_is_not_taken(php, shared_site, producer, words):
    event, url = producer.new_event(capacity=1), f"redis://127.0.0.1:{shared_site.redis.port}"
    assert php(f"""
        $id = (new Headcount\\Transport\\Address('{url}'))->persistentId();
        $killed = stream_socket_client("tcp://127.0.0.1:{shared_site.redis.port}/$id",
                                       flags: STREAM_CLIENT_CONNECT | STREAM_CLIENT_PERSISTENT);
        fwrite($killed, "{words}\\r\\n");
        $client = new Client('{url}', '{shared_site.prefix}', 60);
        $statuses = [$client->register('{event}')->status, $client->register('{event}')->status];
        return [...$statuses, is_resource($killed)];
    """) == ["confirmed", "full", False]


def test_a_stored_cart_keeps_its_objects_and_tells_numeric_names_apart(php, new_client, producer):
    event = producer.new_event(capacity=5, options={"1e3": 1, "1000": 1})
    line = {"name": "0", "event": event, "options": "1e3",
            "data": {"none": {}, "list": [], "map": {"0": 1.0}}}
    stored, options = php(f"""
        $cart = ({new_client})->cartFromJson('{json.dumps({"id": event, "lines": [line]})}');
        $cart->lines = [3 => $cart->lines[0]];
        $cart->hold();
        $stored = json_encode($cart);
        $cart->lines[0]['options'] = '1000';
        return [$stored, $cart->confirm()->reply['lines'][0]['parts'][0]['options']];""")
    assert (json.loads(stored)["lines"], options) == ([line], ["1000"])


def test_a_bad_url_is_refused_without_its_password(php):
    messages = php("""
        foreach (['http://:secret@a', 'redis://:secret@a/x', 'redis://:secret@a?b', ''] as $url) {
            try { new Client($url); } catch (InvalidArgumentException $e) { $all[] = (string) $e; }
        }
        return $all;""")
    assert [("must be redis" in text, "secret" in text) for text in messages] == [(True, False)] * 4


@pytest.mark.slow
def test_an_applications_connection_keeps_its_prefix_to_itself(php, library, shared_site, producer):
    path = shared_site.redis.socket
    connect = {
        "phpredis": f"""$redis = new Redis(); $redis->connect('{path}', 0, 5, null, 0, 5);
            $redis->setOption(Redis::OPT_PREFIX, 'shop:');
            $redis->setOption(Redis::OPT_SERIALIZER, Redis::SERIALIZER_PHP); return $redis;""",
        "predis": f"return new Predis\\Client('unix:{path}', ['prefix' => 'shop:']);",
    }[library.split("-")[0]]
    assert php(f"""
        $client = new Client(function () {{ {connect} }}, '{shared_site.prefix}');
        return $client->register('{producer.new_event(capacity=1)}')->status;""") == "confirmed"


@pytest.mark.slow
def test_a_connection_that_ends_within_an_answer_is_made_again(php, shared_site, producer,
                                                               monkeypatch):
    event, cuts = producer.new_event(capacity=1), []

    def carry_answers(link):
        with suppress(OSError):
            while (data := link.server.recv(1 << 16)) and (cuts or b"replies" not in data):
                link.client.sendall(data)
            cuts.append(data)
            link.client.sendall(data[:-20])
        link.cut()

    monkeypatch.setattr(Link, "carry_answers", carry_answers)
    with Proxy(shared_site.redis) as proxy:
        url = f"redis://127.0.0.1:{proxy.settings['redis_port']}"
        assert php(f"return (new Client('{url}', '{shared_site.prefix}'))"
                   f"->register('{event}')->status;") == "confirmed"
    assert b"replies" in cuts[0]
