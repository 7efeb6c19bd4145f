<?php

declare(strict_types=1);

namespace Headcount\Internal;

use Headcount\Names;
use Headcount\RedisFailure;
use Headcount\Transport\Link;

/** Pushes one group and pops its replies, until all are final or the time is up. */
final class Sender
{
    private const FIRST_RETRY_S = 3.0;
    /** Redis takes a shorter wait for none, and then blocks for ever. */
    private const LEAST_BLOCK_S = 0.01;

    /** A list of its own, so that no reply to an earlier call is taken for the answer. */
    private readonly string $reply_key;
    private readonly float $end_s;
    private bool $must_push = true;
    private bool $has_pop_failed = false;

    public function __construct(
        private readonly Link $link,
        private readonly string $prefix,
        private readonly Group $group,
        float $timeout_s,
    ) {
        $this->reply_key = "$prefix:reply:" . Names::newId();
        $this->end_s = Link::now() + $timeout_s;
    }

    public function run(): void
    {
        // The wait doubles, so that retries do not feed a backlog.
        for ($wait_s = self::FIRST_RETRY_S; $this->goesOn($this->end_s); $wait_s *= 2) {
            $this->must_push = true;
            $this->exchange(min(Link::now() + $wait_s, $this->end_s));
        }
    }

    private function goesOn(float $until_s): bool
    {
        return $this->group->isOpen() && Link::now() < $until_s;
    }

    private function exchange(float $until_s): void
    {
        while ($this->goesOn($until_s)) {
            try {
                $this->must_push ? $this->push() : $this->pop($until_s);
            } catch (RedisFailure $failure) {
                $this->group->noteCause('silence', "Redis failed: {$failure->getMessage()}");
                Link::pause($this->end_s);
            }
        }
    }

    private function push(): void
    {
        $message = $this->group->nextMessage($this->reply_key);
        try {
            $this->link->push("$this->prefix:requests", $message, $this->end_s);
        } catch (RedisFailure $failure) {
            if ($failure->may_have_run) {
                $this->group->doubtLatestPush();
            }
            throw $failure;
        }
        $this->must_push = false;
    }

    private function pop(float $until_s): void
    {
        $block_s = max(self::LEAST_BLOCK_S, min(Link::BLOCK_S, $until_s - Link::now()));
        try {
            $json = $this->link->pop($this->reply_key, $block_s, $this->end_s);
        } catch (RedisFailure $failure) {
            // Redis may have lost the push or its reply, so it goes again, but only once in an outage.
            $this->must_push = !$this->has_pop_failed;
            $this->has_pop_failed = true;
            throw $failure;
        }
        if ($json !== null) {
            $this->has_pop_failed = false;
            $this->must_push = $this->group->receive($json);
        }
    }
}
