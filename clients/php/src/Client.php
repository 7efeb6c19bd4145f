<?php

declare(strict_types=1);

namespace Headcount;

use Closure;
use Headcount\Internal\Group;
use Headcount\Internal\Json;
use Headcount\Internal\Sender;
use Headcount\Transport\Address;
use Headcount\Transport\Link;
use InvalidArgumentException;
use SensitiveParameter;
use Stringable;

/** Cheap to make: it connects at its first call, and needs no closing. */
final class Client extends Operations
{
    private readonly Address|Closure $server;
    private readonly Link $link;

    /**
     * @param string|Closure(): (\Redis|\RedisCluster|\Predis\Client) $server A Redis URL, or a function that
     *     makes a new connection with a read timeout of a few seconds. It is called again after a failure.
     * @param float $timeout_s After this long, a call is undecided.
     * @param bool $persistent Whether the process keeps a URL's connection for later calls and web requests.
     */
    public function __construct(
        #[SensitiveParameter] string|Closure $server = 'redis://127.0.0.1:6379',
        private readonly string $prefix = 'headcount',
        private readonly float $timeout_s = 10.0,
        bool $persistent = true,
    ) {
        if (!($timeout_s > 0)) {
            throw new InvalidArgumentException('timeout_s must be more than 0');
        }
        $this->server = is_string($server) ? new Address($server) : $server;
        $this->link = new Link($this->server, $persistent);
    }

    public function ask(array $request): Result
    {
        return $this->batch([$request])[0];
    }

    /**
     * Sends any number of requests. Each is decided on its own, and each event's in order.
     *
     * @param iterable<array<string, mixed>> $requests
     * @return list<Result>
     */
    public function batch(iterable $requests): array
    {
        $group = new Group($requests, $this->timeout_s);
        try {
            (new Sender($this->link, $this->prefix, $group, $this->timeout_s))->run();
        } finally {
            $this->link->release();
        }
        return $group->results();
    }

    /**
     * @param array<array<string, mixed>> $lines
     * @param array<string, mixed>|null $state
     */
    public function cart(string|int|Stringable|null $id = null, array $lines = [], ?array $state = null): Cart
    {
        return new Cart($this, $id, $lines, $state);
    }

    /** Makes a cart again from `json_encode($cart)`, or from what another language's client stored. */
    public function cartFromJson(string $json): Cart
    {
        $stored = Json::decodeExactly($json);
        if (!is_array($stored) || !isset($stored['id'], $stored['lines'])) {
            throw new InvalidArgumentException('a stored cart must have an id and lines');
        }
        return $this->cart($stored['id'], $stored['lines'], $stored['state'] ?? null);
    }

    /**
     * The notices after a saved position, or else from the oldest. The workers of a `group` share them, and
     * take over one that is unacknowledged for `claim_after_s`.
     *
     * @return ($group is null ? Consumer : GroupConsumer)
     */
    public function notices(
        ?string $after = null,
        bool $follow = true,
        ?string $group = null,
        float $claim_after_s = 60.0,
    ): Consumer|GroupConsumer {
        [$link, $key] = [new Link($this->server, false), "$this->prefix:notices"];
        return match (true) {
            $group === null => new Consumer($link, $key, $after, null, $follow),
            !$after => new GroupConsumer($link, $key, $group, $follow, $claim_after_s),
            default => throw new InvalidArgumentException('a group keeps its own position'),
        };
    }

    /**
     * The same for the feed. Changes up to their event's entry in `numbers` are skipped.
     *
     * @param array<int>|null $numbers
     */
    public function changes(?string $after = null, ?array $numbers = null, bool $follow = true): Consumer
    {
        return new Consumer(new Link($this->server, false), "$this->prefix:changes", $after, $numbers, $follow);
    }
}
