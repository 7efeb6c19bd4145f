<?php

declare(strict_types=1);

namespace Headcount;

use Generator;
use Headcount\Internal\Json;
use Headcount\Transport\Link;
use InvalidArgumentException;
use IteratorAggregate;

/**
 * Reads notices as one worker of a group. A notice is acknowledged when the loop asks for the next.
 *
 * Redis keeps each entry pending until it is acknowledged. A worker takes one entry at a time, so one
 * that has been pending for long belongs to a worker that died, and any other may claim it.
 *
 * @implements IteratorAggregate<int, array<string, mixed>|Gap>
 */
final class GroupConsumer implements IteratorAggregate
{
    /** Claims go by time alone, so all workers use one name, and Redis keeps no list of dead ones. */
    private const WORKER = 'worker';

    private readonly string $claim_after_ms;
    private ?string $to_acknowledge = null;
    private bool $has_read = false;
    private bool $is_stopped = false;

    public function __construct(
        private readonly Link $link,
        private readonly string $key,
        private readonly string $group,
        private readonly bool $follow,
        float $claim_after_s,
    ) {
        if (!($claim_after_s > 0)) {
            throw new InvalidArgumentException('claim_after_s must be more than 0');
        }
        $this->claim_after_ms = sprintf('%d', ceil($claim_after_s * 1000));
    }

    /** Ends the loop once the current notice is acknowledged. A signal handler may call it. */
    public function stop(): void
    {
        $this->is_stopped = true;
    }

    public function getIterator(): Generator
    {
        do {
            $entry = Link::patiently($this->key, $this->next(...));
            if ($entry instanceof Gap) {
                yield $entry;
            } elseif ($entry) {
                yield Json::decode($entry[1][1]);
                $this->to_acknowledge = $entry[0];
            }
        } while ($entry || $this->follow && !$this->is_stopped);
    }

    /** @return array{string, array{string, string}}|Gap|null An entry as Redis gives it, if one is due. */
    private function next(): array|Gap|null
    {
        try {
            return $this->read();
        } catch (RedisFailure $failure) {
            if (!str_starts_with($failure->getMessage(), 'NOGROUP ')) {
                throw $failure;
            }
        }
        $this->createGroup();
        [$was_lost, $this->has_read] = [$this->has_read, false];
        return $was_lost ? new Gap(null) : $this->next();
    }

    /** @return array{string, array{string, string}}|null */
    private function read(): ?array
    {
        [$key, $group] = [$this->key, $this->group];
        while (true) {
            if ($this->to_acknowledge) {
                $this->command('XACK', $key, $group, $this->to_acknowledge);
                $this->to_acknowledge = null;
            }
            if ($this->is_stopped) {
                return null;
            }
            $id = $this->command('XPENDING', $key, $group, 'IDLE', $this->claim_after_ms, '-', '+', '1')[0][0] ?? null;
            $this->has_read = true;
            if ($id === null) {
                $wait = $this->follow ? ['BLOCK', (string) (Link::BLOCK_S * 1000)] : [];
                $words = ['XREADGROUP', 'GROUP', $group, self::WORKER, 'COUNT', '1', ...$wait, 'STREAMS', $key, '>'];
                return $this->command(...$words)[0][1][0] ?? null;
            }
            $claimed = $this->command('XCLAIM', $key, $group, self::WORKER, $this->claim_after_ms, $id);
            if (!empty($claimed[0])) {
                return $claimed[0];
            }
            // Redis 6.2 gives null for an erased entry, and leaves it pending. Later versions drop it.
            $this->to_acknowledge = $claimed ? $id : null;
        }
    }

    private function createGroup(): void
    {
        try {
            $this->command('XGROUP', 'CREATE', $this->key, $this->group, '0', 'MKSTREAM');
        } catch (RedisFailure $failure) {
            if (!str_starts_with($failure->getMessage(), 'BUSYGROUP ')) {
                throw $failure;
            }
        }
    }

    private function command(string ...$words): mixed
    {
        return $this->link->command($words, $this->key);
    }
}
