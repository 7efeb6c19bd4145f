<?php

// A producer on phpredis. For an application, there is a whole client: see docs/php.md.
//
//     REDIS_URL=redis://127.0.0.1:6379 php producer.php EVENT USER

declare(strict_types=1);

const PREFIX = 'headcount';
const TIMEOUT_S = 10;
const REPLY_WAIT_S = 3;
const PAUSE_US = 500_000;
const UNREMEMBERED = ['invalid', 'unknown_event', 'id_conflict'];

function connect(string $url, float $wait_s = REPLY_WAIT_S): Redis
{
    $parts = parse_url($url);
    $transport = match (strtolower($parts['scheme'] ?? '')) {
        'redis' => 'tcp',
        'rediss' => 'tls',
        default => throw new ValueError('the URL must start with redis:// or rediss://'),
    };
    $host = "$transport://{$parts['host']}";
    $redis = new Redis();
    // Without a timeout, a connection that dies in silence would block for ever.
    $timeout_s = ceil($wait_s) + 1;
    if (!$redis->connect($host, $parts['port'] ?? 6379, $timeout_s, null, 0, $timeout_s)) {
        throw new RedisException("no connection to $host");
    }
    if (isset($parts['pass'])) {
        $redis->auth([rawurldecode($parts['user'] ?: 'default'), rawurldecode($parts['pass'])]);
    }
    if ($db = (int) ltrim($parts['path'] ?? '', '/')) {
        $redis->select($db);
    }
    return $redis;
}

// A request's own deadline wins, and null means none. A batch has one in each of its requests.
function with_deadline(array $request, float $deadline_s): array
{
    if (($request['op'] ?? null) !== 'batch') {
        return $request + ['deadline' => $deadline_s];
    }
    $requests = array_map(fn ($each) => (array) $each + ['deadline' => $deadline_s], $request['requests'] ?? []);
    return ['requests' => $requests] + $request;
}

// Returns the reply. Every attempt has the same id, so the request takes effect once.
// After $timeout_s it throws, and the request's deadline keeps it from taking effect any later.
function ask(string $url, array $request, float $timeout_s = TIMEOUT_S): array
{
    $end_s = microtime(true) + $timeout_s;
    $request = with_deadline($request, round($end_s, 3));
    $cause = 'no time';
    $pushes = 0; // That name this reply list.
    $is_in_doubt = false; // A push that failed may still reach Redis.
    for (; ($wait_s = min(REPLY_WAIT_S, $end_s - microtime(true))) > 0; usleep(PAUSE_US)) {
        if (!$pushes) {
            // The id's own list may hold an unread reply to an earlier call, which is out of date.
            $reply_to = PREFIX . ':reply:' . bin2hex(random_bytes(16));
            $message = json_encode(['reply_to' => $reply_to] + $request, JSON_THROW_ON_ERROR);
        }
        $pushes++;
        $is_pushing = false;
        try {
            $redis = connect($url, $wait_s);
            $is_pushing = true;
            $redis->lPush(PREFIX . ':requests', $message);
            $is_pushing = false;
            $popped = $redis->brPop([$reply_to], (int) ceil($wait_s));
        } catch (RedisException $error) {
            $cause = $error->getMessage();
            $is_in_doubt = $is_in_doubt || $is_pushing;
            continue;
        }
        $reply = $popped ? json_decode($popped[1], true, 1024) : ['status' => 'silence'];
        $cause = $reply['status'];
        if (in_array($cause, UNREMEMBERED) && $is_in_doubt) {
            break;
        }
        if (in_array($cause, UNREMEMBERED) && $pushes > 1) {
            $pushes = 0; // Another push may yet succeed. One more, behind them all, will tell.
        } elseif ($cause !== 'silence' && $cause !== 'busy') {
            return $reply;
        }
    }
    throw new RuntimeException(
        "request {$request['id']} is undecided, and may yet take effect until its deadline; send it again ($cause)"
    );
}

if (realpath($_SERVER['SCRIPT_FILENAME']) === __FILE__) {
    [, $event, $user] = $argv;
    // An application stores the id with its order first, to ask again after a crash of its own.
    $request = ['id' => bin2hex(random_bytes(16)), 'event' => $event, 'user' => $user];
    echo json_encode(ask(getenv('REDIS_URL') ?: 'redis://127.0.0.1:6379', $request)), "\n";
}
