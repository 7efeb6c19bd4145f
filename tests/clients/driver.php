<?php

// Calls the PHP client for the tests, as driver.py does: `driver.php URL PREFIX TIMEOUT_S`.
// Each call has a process and a client of its own, like a web request.

declare(strict_types=1);

use Headcount\Client;
use Headcount\Gap;
use Headcount\Internal\Json;
use Headcount\Names;
use Headcount\Result;

require getenv('PHP_AUTOLOAD');

function camelCase(string $name): string
{
    return lcfirst(str_replace('_', '', ucwords($name, '_')));
}

function connect(string $host, int $port): Redis|Predis\Client
{
    if (!extension_loaded('redis')) {
        return new Predis\Client(['host' => $host, 'port' => $port, 'read_write_timeout' => 5]);
    }
    $redis = new Redis();
    $redis->connect($host, $port, 5, null, 0, 5);
    return $redis;
}

// It has a prefix of its own, with a hash tag.
function applicationsCluster(string $address): RedisCluster
{
    $cluster = new RedisCluster(null, [$address], 5, 5);
    $cluster->setOption(Redis::OPT_PREFIX, '{shop}:');
    return $cluster;
}

// `cluster://HOST:PORT` and `sentinel://:PASSWORD@HOST:PORT/NAME` need a function.
function server(string $url): string|Closure
{
    $parts = parse_url($url);
    $address = "{$parts['host']}:{$parts['port']}";
    return match ($parts['scheme']) {
        'cluster' => fn () => extension_loaded('redis')
            ? applicationsCluster($address)
            : new Predis\Client(["tcp://$address?read_write_timeout=5"], ['cluster' => 'redis']),
        'sentinel' => function () use ($parts) {
            $sentinel = connect($parts['host'], $parts['port']);
            $sentinel->auth($parts['pass']);
            $words = ['SENTINEL', 'get-master-addr-by-name', substr($parts['path'], 1)];
            [$host, $port] = $sentinel instanceof Redis
                ? $sentinel->rawCommand(...$words)
                : $sentinel->executeRaw($words);
            return connect($host, (int) $port);
        },
        default => $url,
    };
}

function show(Result $result): array
{
    return get_object_vars($result);
}

function cart(Client $client, string $action, $saved = null, $add = [], $edits = [], $options = []): array
{
    $cart = $saved ? $client->cartFromJson(Json::encode($saved + ['lines' => []])) : $client->cart();
    foreach ([...array_map(fn ($line) => ['add', $line], $add), ...$edits] as [$method, $arguments]) {
        $cart->{camelCase($method)}(...$arguments);
    }
    return show($cart->$action(...(array) $options)) + ['saved' => $cart];
}

function consume(Client $client, string $stream, $count = null, $mend = [], ...$options): array
{
    $consumer = $client->$stream(...$options, follow: (bool) $count);
    $items = [];
    foreach ($consumer as $item) {
        if ($item instanceof Gap) {
            $consumer->numbers = $mend + $consumer->numbers;
            $item = ['type' => 'gap', 'event' => $item->event];
        }
        if (array_push($items, $item) === $count) {
            break;
        }
    }
    return ['items' => $items, 'position' => $consumer->position];
}

function work(Client $client, $follow = false, $crash_at = null, $stop_at = null, ...$options): array
{
    [$worker, $items] = [$client->notices(...$options, follow: $follow), []];
    foreach ($worker as $item) {
        $items[] = $item instanceof Gap ? ['type' => 'gap', 'event' => $item->event] : $item;
        if (count($items) === $crash_at) {
            break;
        }
        if (count($items) === $stop_at) {
            $worker->stop();
        }
    }
    return $items;
}

function answer(Client $client, string $method, array $fields): mixed
{
    return match ($method) {
        'op' => show($client->{camelCase($fields['op'])}(...array_diff_key($fields, ['op' => 0]))),
        'batch', 'at_once' => array_map(show(...), $client->batch($fields['requests'])),
        'not_a_number' => show($client->register($fields['event'], data: NAN)),
        'cart' => cart($client, ...$fields),
        'user_keys' => array_map(fn ($user) => Names::userKey($user, $fields['case_sensitive']), $fields['users']),
        'work' => work($client, ...$fields),
        'consume' => consume($client, ...$fields),
    };
}

// As strict as a framework, except with Predis 1, whose signatures are deprecated.
error_reporting(E_ALL);
set_error_handler(fn ($level, $message, $file) => $level === E_DEPRECATED && str_contains($file, '/Predis/')
    ?: throw new ErrorException($message));

ini_set('redis.clusters.cache_slots', '1');
[, $url, $prefix, $timeout_s] = $argv;
$children = [];
while ($line = fgets(STDIN)) {
    while (($ended = pcntl_wait($status, WNOHANG)) > 0) {
        unset($children[$ended]);
    }
    if ($child = pcntl_fork()) {
        $children[$child] = $child;
        continue;
    }
    [$number, $method, $fields] = Json::decodeExactly($line);
    try {
        $value = answer(new Client(server($url), $prefix, (float) $timeout_s), $method, (array) $fields);
    } catch (Throwable $error) {
        $value = ['raised' => $error->getMessage()];
    }
    // The lock keeps long lines whole.
    flock($lock = fopen(__FILE__, 'r'), LOCK_EX);
    echo Json::encode([$number, $value]), "\n";
    exit;
}
foreach ($children as $child) {
    posix_kill($child, SIGTERM);
}
