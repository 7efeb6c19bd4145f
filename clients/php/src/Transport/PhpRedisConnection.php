<?php

declare(strict_types=1);

namespace Headcount\Transport;

use Closure;
use Headcount\RedisFailure;
use Redis;
use RedisCluster;
use RedisException;

final class PhpRedisConnection implements Connection
{
    private const POOLING = 'redis.pconnect.pooling_enabled';
    private const SLOT_CACHE = 'redis.clusters.cache_slots';

    /** @param string|false $pooling The setting to put back when this object goes, if any. */
    public function __construct(private Redis|RedisCluster $redis, private readonly string|false $pooling = false)
    {
    }

    /**
     * phpredis's pool ignores the persistent id, and would hand our login to the application. It also
     * tests a connection with ECHO, which a producer may not send. So the pool is off while this
     * object lives, and where that is forbidden the connection is not kept.
     */
    public static function open(Address $address, bool $persistent, float $timeout_s): self
    {
        $redis = new Redis();
        $connection = new self($redis, $persistent && function_exists('ini_set') ? ini_set(self::POOLING, '0') : false);
        $host = ($address->uses_tls ? 'tls://' : 'tcp://') . $address->host;
        try {
            $is_open = $connection->pooling === false
                ? $redis->connect($host, $address->port, $timeout_s)
                : $redis->pconnect($host, $address->port, $timeout_s, $address->persistentId());
            // A connection that it made again by itself would not be logged in.
            if (!$is_open || !$redis->setOption(Redis::OPT_MAX_RETRIES, 0)) {
                throw new RedisException("no connection to $host");
            }
        } finally {
            unset($redis);
        }
        return $connection;
    }

    /**
     * Calls the application's function for a new connection. A RedisCluster that is made from cached slots
     * would send raw commands to a dead primary for as long as the process lives.
     */
    public static function withoutSlotCache(Closure $connect): mixed
    {
        $setting = function_exists('ini_set') ? ini_set(self::SLOT_CACHE, '0') : false;
        try {
            return $connect();
        } finally {
            if ($setting !== false) {
                ini_set(self::SLOT_CACHE, $setting);
            }
        }
    }

    public function __destruct()
    {
        unset($this->redis);
        if ($this->pooling !== false) {
            ini_set(self::POOLING, $this->pooling);
        }
    }

    /** phpredis throws some of Redis's errors, and only notes the others. */
    public function send(array $words, string $key): mixed
    {
        $this->redis->clearLastError();
        try {
            $answer = $this->redis instanceof RedisCluster
                ? $this->sendToNode($words, $key)
                : $this->redis->rawCommand(...$words);
        } catch (RedisException $error) {
            $is_answer = preg_match('/^[A-Z]+ /', $error->getMessage()) && $error->getMessage() === $this->lastError();
            throw $is_answer ? RedisFailure::refused($error->getMessage()) : $error;
        }
        if ($answer === false && $this->lastError() !== '') {
            throw RedisFailure::refused($this->lastError());
        }
        return $answer;
    }

    public function setReadTimeout(float $timeout_s): void
    {
        $this->redis->setOption(Redis::OPT_READ_TIMEOUT, $timeout_s);
    }

    public function close(): void
    {
        $this->redis->close();
    }

    /**
     * RedisCluster puts its own prefix before the key by which it finds the node, and that may have a hash tag.
     *
     * @param non-empty-list<string> $words
     */
    private function sendToNode(array $words, string $key): mixed
    {
        $prefix = (string) $this->redis->getOption(Redis::OPT_PREFIX);
        $this->redis->setOption(Redis::OPT_PREFIX, '');
        try {
            return $this->redis->rawCommand($key, ...$words);
        } finally {
            $this->redis->setOption(Redis::OPT_PREFIX, $prefix);
        }
    }

    private function lastError(): string
    {
        return rtrim((string) $this->redis->getLastError(), "\0");
    }
}
