<?php
// A producer on phpredis.
//
//     REDIS_URL=redis://127.0.0.1:6379 php producer.php EVENT USER
declare(strict_types=1);

const PREFIX = 'headcount';
const ATTEMPTS = 10;
const REPLY_WAIT_S = 3;
const PAUSE_US = 500_000;

function connect(string $url): Redis
{
    $parts = parse_url($url);
    $redis = new Redis();
    // Without a timeout, a connection that dies in silence would block for ever.
    $timeout_s = REPLY_WAIT_S + 2;
    $redis->connect($parts['host'], $parts['port'] ?? 6379, $timeout_s, null, 0, $timeout_s);
    if (isset($parts['pass'])) {
        $redis->auth([rawurldecode($parts['user'] ?: 'default'), rawurldecode($parts['pass'])]);
    }
    if ($db = (int) ltrim($parts['path'] ?? '', '/')) {
        $redis->select($db);
    }
    return $redis;
}

// Returns the reply. Every attempt has the same id, so the request takes effect once.
function ask(string $url, array $request): array
{
    $message = json_encode($request, JSON_THROW_ON_ERROR);
    for ($attempt = 0; $attempt < ATTEMPTS; $attempt++) {
        if ($attempt) {
            usleep(PAUSE_US);
        }
        try {
            $redis = connect($url);
            $redis->lPush(PREFIX . ':requests', $message);
            $popped = $redis->brPop([PREFIX . ":reply:{$request['id']}"], REPLY_WAIT_S);
        } catch (RedisException $error) {
            $cause = $error->getMessage();
            continue;
        }
        $reply = $popped ? json_decode($popped[1], true, 1024) : ['status' => 'silence'];
        $cause = $reply['status'];
        if ($cause !== 'silence' && $cause !== 'busy') {
            return $reply;
        }
    }
    throw new RuntimeException(
        "request {$request['id']} may yet take effect; send it again ($cause)"
    );
}

[, $event, $user] = $argv;
// An application stores the id with its order first, to ask again after a crash of its own.
$request = ['id' => bin2hex(random_bytes(16)), 'event' => $event, 'user' => $user];
echo json_encode(ask(getenv('REDIS_URL') ?: 'redis://127.0.0.1:6379', $request)), "\n";
