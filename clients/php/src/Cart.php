<?php

declare(strict_types=1);

namespace Headcount;

use DateTimeInterface;
use Headcount\Internal\CartCalls;
use Headcount\Internal\CartState;
use Headcount\Internal\Json;
use JsonSerializable;
use OutOfRangeException;
use Stringable;

/**
 * Several holds that are taken, edited, confirmed and released together.
 *
 * Store `json_encode($cart)` after each call, and make the cart again with `$client->cartFromJson()`.
 * Its requests' ids are built from its own, so each takes effect once.
 */
final class Cart implements JsonSerializable
{
    public readonly string $id;
    private readonly CartState $state;

    /**
     * @param array<array<string, mixed>> $lines What the buyer wants. Edit it, and `hold` makes it so in one request.
     * @param array<string, mixed>|null $state
     */
    public function __construct(
        private readonly Client $client,
        string|int|Stringable|null $id = null,
        public array $lines = [],
        ?array $state = null,
    ) {
        $this->id = (string) $id === '' ? Names::newId() : (string) $id;
        $this->state = new CartState(...$state ?? []);
    }

    /**
     * The stored form, which the other languages' clients can read too. `$client->cart(...$stored)` takes it.
     *
     * @return array{id: string, lines: list<array<string, mixed>>, state: array<string, mixed>}
     */
    public function toArray(): array
    {
        return ['id' => $this->id, 'lines' => $this->plainLines(), 'state' => get_object_vars($this->state)];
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
        $this->lines[] = Step::hold(...get_defined_vars());
        return $this;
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
        $steps = [];
        foreach ($events as $event) {
            $steps[] = Step::hold($event, user: $user, options: $options, seconds: $seconds, data: $data);
        }
        $this->lines[] = ['op' => 'any', 'quantity' => $quantity, 'steps' => $steps];
        return $this;
    }

    /** Adds a code of a pool, which `hold` keeps for the buyer and `confirm` uses up. */
    public function addCoupon(
        string|int|Stringable $event,
        string|int|Stringable $code,
        string|int|Stringable|null $user = null,
        ?int $seconds = null,
    ): self {
        $this->lines[] = Step::hold($event, user: $user, code: $code, seconds: $seconds) + ['coupon' => true];
        return $this;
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

    /**
     * Holds the cart as it now stands. Without an edit it repeats the first hold, whose refusal or lapse
     * sticks unless `again`.
     */
    public function hold(bool $again = false, DateTimeInterface|string|int|float|null $deadline = null): Result
    {
        return $this->calls($deadline)->hold($again);
    }

    /** Unlike the others, each call counts. */
    public function extend(?int $seconds = null): Result
    {
        return $this->calls()->askEachLine('extend', Json::withoutNulls(['seconds' => $seconds]));
    }

    /** Holds any edits first. After a refusal, only a new `attempt`, such as 2, tries again. */
    public function confirm(
        string|int|Stringable|null $attempt = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->calls($deadline)->confirm($attempt === null ? null : (string) $attempt);
    }

    public function release(): Result
    {
        return $this->calls()->askEachLine('release');
    }

    public function cancel(): Result
    {
        return $this->calls()->askEachLine('cancel');
    }

    /** An application's `unset` or `array_filter` leaves holes in the keys. */
    private function keyOf(int $index): int|string
    {
        return array_keys($this->lines)[$index] ?? throw new OutOfRangeException("the cart has no line $index");
    }

    /**
     * A copy that compares the same before and after it has been stored.
     *
     * @return list<array<string, mixed>>
     */
    private function plainLines(): array
    {
        return Json::decodeExactly(Json::encode(array_map(Json::withoutNulls(...), array_values($this->lines))));
    }

    private function calls(DateTimeInterface|string|int|float|null $deadline = null): CartCalls
    {
        return new CartCalls($this->client, $this->id, $this->plainLines(), $this->state, $deadline);
    }
}
