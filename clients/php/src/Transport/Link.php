<?php

declare(strict_types=1);

namespace Headcount\Transport;

use Closure;
use Exception;
use Headcount\RedisFailure;
use LogicException;
use Predis\Client as Predis;
use Predis\PredisException;
use RedisClusterException;
use RedisException;

/**
 * The commands that the client sends. It connects when it must, and anew after any failure, which
 * also follows a failover. Each command throws RedisFailure. An `end_s` is a time of `now()`.
 */
final class Link
{
    /** The longest that a command may block. */
    public const BLOCK_S = 1.0;
    /** How long it takes to give up on a silent connection. */
    private const SOCKET_TIMEOUT_S = 5.0;
    /** How far past `end_s` an answer is awaited. Redis ends a wait a little late. */
    private const GRACE_S = 0.5;
    private const PAUSE_S = 0.25;

    private ?Connection $connection = null;

    /** @param Address|Closure(): (\Redis|\RedisCluster|Predis) $server */
    public function __construct(private readonly Address|Closure $server, private readonly bool $persistent)
    {
        if ($server instanceof Address && !extension_loaded('redis') && !class_exists(Predis::class)) {
            throw new LogicException('install the extension redis, or the package predis/predis');
        }
    }

    public static function now(): float
    {
        return hrtime(true) / 1e9;
    }

    /** Waits a little after a failure. */
    public static function pause(float $end_s = INF): void
    {
        usleep((int) (max(0, min(self::PAUSE_S, $end_s - self::now())) * 1e6));
    }

    /**
     * Reads a stream until that succeeds, or fails in a way that waiting cannot mend.
     *
     * @param Closure(bool): mixed $read It is told whether an earlier try has failed.
     */
    public static function patiently(string $key, Closure $read): mixed
    {
        for ($has_failed = false;; $has_failed = true) {
            try {
                return $read($has_failed);
            } catch (RedisFailure $failure) {
                if (!$failure->is_passing) {
                    throw $failure;
                }
                if (!$has_failed) {
                    error_log("headcount: cannot read $key for now: {$failure->getMessage()}");
                }
                self::pause();
            }
        }
    }

    /**
     * Only for a link that is not persistent, where no other script can have left an answer.
     *
     * @param non-empty-list<string> $words
     */
    public function command(array $words, string $key): mixed
    {
        return $this->send($words, $key, INF, fn (): bool => true);
    }

    public function push(string $key, string $message, float $end_s): void
    {
        $this->send(['LPUSH', $key, $message], $key, $end_s, is_int(...));
    }

    public function pop(string $key, float $block_s, float $end_s): ?string
    {
        $fits = fn (mixed $answer): bool => !$answer || is_array($answer) && $answer[0] === $key;
        return $this->send(['BRPOP', $key, sprintf('%.3F', $block_s)], $key, $end_s, $fits)[1] ?? null;
    }

    /** Waits a while for an entry after that position. */
    public function awaitEntry(string $key, string $position): void
    {
        $words = ['XREAD', 'COUNT', '1', 'BLOCK', (string) (self::BLOCK_S * 1000), 'STREAMS', $key, $position];
        $this->send($words, $key, INF, fn (mixed $answer): bool => !$answer || is_array($answer));
    }

    /**
     * @param 'XRANGE'|'XREVRANGE' $command
     * @return array<string, string> Each entry's JSON, by its position.
     */
    public function range(string $command, string $key, string $from, string $to, int $count): array
    {
        $entries = $this->send([$command, $key, $from, $to, 'COUNT', (string) $count], $key, INF, is_array(...));
        return array_map(fn (array $fields): string => $fields[1], array_column($entries, 1, 0));
    }

    /** Leaves a persistent connection to PHP, which checks that it is alive before it hands it out again. */
    public function release(): void
    {
        if ($this->server instanceof Address) {
            $this->connection = null;
        }
    }

    /**
     * @param non-empty-list<string> $words
     * @param Closure(mixed): bool $fits A script that was killed may have left an answer unread.
     */
    private function send(array $words, string $key, float $end_s, Closure $fits): mixed
    {
        // The libraries warn as well as throw, and a framework would turn that into an exception of its own.
        set_error_handler(fn (): bool => true, E_WARNING | E_NOTICE);
        try {
            $this->connect($end_s);
            $answer = $this->exchange($words, $key, $end_s);
            return $fits($answer) ? $answer : throw RedisFailure::lost('an answer was not for its command');
        } catch (RedisFailure $failure) {
            $this->disconnect();
            throw $failure;
        } finally {
            restore_error_handler();
        }
    }

    /** @param non-empty-list<string> $words */
    private function exchange(array $words, string $key, float $end_s): mixed
    {
        try {
            if ($this->server instanceof Address) {
                $this->connection->setReadTimeout(self::patience($end_s));
            }
            return $this->connection->send($words, $key);
        } catch (RedisException | RedisClusterException | PredisException $error) {
            throw RedisFailure::lost($error->getMessage());
        }
    }

    private function connect(float $end_s): void
    {
        if ($this->connection) {
            return;
        }
        try {
            if ($this->server instanceof Closure) {
                $redis = PhpRedisConnection::withoutSlotCache($this->server);
                $this->connection = $redis instanceof Predis
                    ? new PredisConnection($redis->getConnection())
                    : new PhpRedisConnection($redis);
                return;
            }
            $this->connection = extension_loaded('redis')
                ? PhpRedisConnection::open($this->server, $this->persistent, self::patience($end_s))
                : PredisConnection::open($this->server, $this->persistent, self::patience($end_s));
            foreach ($this->server->greeting as $words) {
                $this->exchange($words, '', $end_s);
            }
        } catch (Exception $error) {
            throw RedisFailure::unsent($error);
        }
    }

    private function disconnect(): void
    {
        try {
            $this->connection?->close();
        } catch (RedisException | RedisClusterException) {
            // phpredis cannot close what it has already lost.
        }
        $this->connection = null;
    }

    private static function patience(float $end_s): float
    {
        return min(self::SOCKET_TIMEOUT_S, max(0, $end_s - self::now()) + self::GRACE_S);
    }
}
