<?php

declare(strict_types=1);

namespace Headcount;

use DateTimeInterface;
use Headcount\Internal\CartCalls;
use Headcount\Internal\Json;
use JsonSerializable;
use OutOfRangeException;
use Stringable;

/**
 * A buyer's view of an order, which the daemon keeps.
 *
 * Store `json_encode($cart)` after each call, and make the cart again with `$client->cartFromJson()`.
 */
final class Cart implements JsonSerializable
{
    public readonly string $id;
    private readonly CartCalls $calls;

    /**
     * @param array<array<string, mixed>> $lines What the buyer wants. Edit it, and `hold` sends the edits.
     * @param array<string, mixed>|null $state
     */
    public function __construct(
        Client $client,
        string|int|Stringable|null $id = null,
        public array $lines = [],
        ?array $state = null,
    ) {
        $this->id = (string) $id === '' ? Names::newId() : (string) $id;
        $this->calls = new CartCalls($client, $this->id, $this->lines, $state);
    }

    /** The order's, as the cart last saw it. Keep it with a payment, for `confirm`. */
    public function version(): int
    {
        return $this->calls->version;
    }

    /**
     * The stored form, which the other languages' clients can read too. `$client->cart(...$stored)` takes it.
     *
     * @return array{id: string, lines: list<array<string, mixed>>, state: array<string, mixed>}
     */
    public function toArray(): array
    {
        return ['id' => $this->id, 'lines' => $this->calls->wanted(), 'state' => $this->calls->state()];
    }

    /** @return array<string, mixed> */
    public function jsonSerialize(): array
    {
        return $this->toArray();
    }

    /**
     * Adds a line. Like the other edits, it sends nothing.
     *
     * @param string|int|Stringable|list<string|int|Stringable>|null $options
     * @param string|int|Stringable|list<string|int|Stringable>|null $seats
     */
    public function add(
        string|int|Stringable $event,
        string|int|Stringable|null $user = null,
        ?int $quantity = null,
        ?int $min_quantity = null,
        string|int|Stringable|array|null $options = null,
        string|int|Stringable|null $code = null,
        string|int|Stringable|array|null $seats = null,
        ?bool $together = null,
        ?int $seconds = null,
        mixed $data = null,
    ): self {
        return $this->addLine(get_defined_vars());
    }

    /**
     * Adds a line that takes what it can from each event in turn.
     *
     * @param iterable<string|int|Stringable> $events
     * @param string|int|Stringable|list<string|int|Stringable>|null $options
     */
    public function addSplit(
        iterable $events,
        int $quantity = 1,
        string|int|Stringable|null $user = null,
        string|int|Stringable|array|null $options = null,
        ?int $seconds = null,
        mixed $data = null,
    ): self {
        return $this->addLine(['events' => iterator_to_array($events, false)] + get_defined_vars());
    }

    /** Adds a code of a pool, which `hold` keeps for the buyer and `confirm` uses up. */
    public function addCoupon(
        string|int|Stringable $event,
        string|int|Stringable $code,
        string|int|Stringable|null $user = null,
        ?int $seconds = null,
    ): self {
        return $this->addLine(get_defined_vars() + ['coupon' => true]);
    }

    /** `index` counts the lines from 0. A quantity of 0 removes the line. */
    public function setQuantity(int $index, int $quantity): self
    {
        if ($quantity === 0) {
            return $this->remove($index);
        }
        $key = $this->keyOf($index);
        $this->lines[$key]['quantity'] = $quantity;
        return $this;
    }

    public function remove(int $index): self
    {
        $key = $this->keyOf($index);
        unset($this->lines[$key]);
        $this->lines = array_values($this->lines);
        return $this;
    }

    /** Sends the edits, or with `again` every line. With nothing to send, it reads the order. */
    public function hold(bool $again = false, DateTimeInterface|string|int|float|null $deadline = null): Result
    {
        return $this->calls->hold($again, $deadline);
    }

    /** By default, for the shortest `hold_seconds` of its events. */
    public function extend(?int $seconds = null): Result
    {
        return $this->calls->extend($seconds);
    }

    /**
     * Confirms the `version` that was paid for, or else what this object shows. The same arguments again are a
     * replay, so after a refusal only a new `attempt` tries again.
     */
    public function confirm(
        string|int|Stringable|null $attempt = null,
        DateTimeInterface|string|int|float|null $deadline = null,
        ?int $version = null,
        string|int|Stringable|null $payment = null,
    ): Result {
        $text_of = fn (mixed $key): ?string => $key === null ? null : (string) $key;
        return $this->calls->confirm($version, $text_of($payment), $text_of($attempt), $deadline);
    }

    public function release(): Result
    {
        return $this->calls->giveBack('release');
    }

    /** If any of it was shipped, `returned` must say whether that came back. */
    public function cancel(?bool $returned = null): Result
    {
        return $this->calls->giveBack('cancel', $returned);
    }

    /** @param array<string, mixed> $arguments */
    private function addLine(array $arguments): self
    {
        $this->lines[] = ['name' => Names::newId()] + Json::fields($arguments);
        return $this;
    }

    /** An application's `unset` or `array_filter` leaves holes in the keys. */
    private function keyOf(int $index): int|string
    {
        return array_keys($this->lines)[$index] ?? throw new OutOfRangeException("the cart has no line $index");
    }
}
