<?php

declare(strict_types=1);

namespace Headcount\Transport;

use Headcount\RedisFailure;

/** One connection of phpredis or Predis. Commands go raw, so an application's key prefix or serializer is not used. */
interface Connection
{
    /**
     * @param non-empty-list<string> $words
     * @param string $key By which a Cluster finds the node.
     * @throws RedisFailure If Redis answers with an error. Other failures are the library's own exceptions.
     */
    public function send(array $words, string $key): mixed;

    /** Only for a connection that came from an Address. */
    public function setReadTimeout(float $timeout_s): void;

    /** Closes it, even if it is persistent. */
    public function close(): void;
}
