<?php

declare(strict_types=1);

namespace Headcount;

use RuntimeException;
use Throwable;

/** A command to Redis failed. Only a consumer throws it: a call is undecided. */
final class RedisFailure extends RuntimeException
{
    private const PASSING = '/^(UNBLOCKED|CLUSTERDOWN|MASTERDOWN|BUSY|TRYAGAIN|READONLY|LOADING|ERR max number) /';

    private function __construct(
        string $message,
        public readonly bool $may_have_run,
        /** Whether waiting may mend it. */
        public readonly bool $is_passing,
    ) {
        parent::__construct($message);
    }

    /** Redis answered with this error. */
    public static function refused(string $error): self
    {
        return new self($error, false, (bool) preg_match(self::PASSING, $error));
    }

    /** The connection failed during the command. */
    public static function lost(string $cause): self
    {
        return new self($cause, true, true);
    }

    /** There was no connection to send the command on. The error's trace may hold a password, so it is dropped. */
    public static function unsent(Throwable $error): self
    {
        $cause = $error->getMessage();
        $is_passing = $error instanceof self ? $error->is_passing : !preg_match('/NOAUTH|WRONGPASS/', $cause);
        return new self($cause, false, $is_passing);
    }
}
