<?php

declare(strict_types=1);

namespace Headcount\Internal;

use Closure;

/**
 * The steps that take what is held to what the cart shows. It does no I/O.
 *
 * docs/cart-format.md has the stored form and the ids, which every client must keep to.
 */
final class CartPlan
{
    /** @var array<int, int> By a holding's index, its line's. */
    private array $pairs = [];

    /**
     * Equal lines pair first, and then those of another quantity.
     *
     * @param list<array<string, mixed>> $lines
     * @param list<array{line: array<string, mixed>|null, parts: list<array<string, mixed>>, lost?: bool}> $held
     */
    public function __construct(private readonly array $lines, private readonly array $held)
    {
        $this->pair(Json::same(...));
        $this->pair(fn (array $line, ?array $was): bool => $was !== null && CartLine::isResizable($line)
            && Json::same(['quantity' => 0] + $line, ['quantity' => 0] + $was));
        ksort($this->pairs);
    }

    public function isHeldAsShown(): bool
    {
        foreach ($this->pairs as $index => $line_index) {
            if (!Json::same($this->held[$index]['line'], $this->lines[$line_index])) {
                return false;
            }
        }
        return count($this->pairs) === count($this->lines) && count($this->pairs) === count($this->held);
    }

    /**
     * What frees places comes first, so that the other steps can take them.
     *
     * @return list<PlannedStep>
     */
    public function hold(): array
    {
        [$first, $last, $new_lines] = [[], [], $this->lines];
        foreach ($this->held as $index => $holding) {
            $line_index = empty($holding['lost']) ? $this->pairs[$index] ?? null : null;
            if ($line_index === null) {
                array_push($first, ...$this->forParts($index, null, ['op' => 'release']));
                continue;
            }
            unset($new_lines[$line_index]);
            $quantity = CartLine::quantity($this->lines[$line_index]);
            $steps = $this->forParts($index, $line_index, self::keeping($holding['line'], $quantity));
            if ($quantity > CartLine::quantity($holding['line'])) {
                array_push($last, ...$steps);
            } else {
                array_push($first, ...$steps);
            }
        }
        foreach ($new_lines as $line_index => $line) {
            unset($line['coupon']);
            $last[] = new PlannedStep($line + ['op' => 'hold'], $line_index, null);
        }
        return [...$first, ...$last];
    }

    /**
     * @param Closure(array<string, mixed>): array<string, mixed> $fields_for The op and fields of a line's steps.
     * @return list<PlannedStep>
     */
    public function each(Closure $fields_for): array
    {
        $plan = [];
        foreach ($this->held as $index => ['line' => $line]) {
            array_push($plan, ...$this->forParts($index, $this->pairs[$index] ?? null, $fields_for($line ?? [])));
        }
        return $plan;
    }

    /**
     * The guards stop an older copy of the cart from confirming what a newer one has changed.
     *
     * @return list<PlannedStep>
     */
    public function confirm(): array
    {
        $plan = $this->each(fn (array $line): array => array_filter(
            ['op' => 'confirm', 'only_if' => CartLine::quantityGuard($line)]
        ));
        foreach ($this->pairs as $index => $line_index) {
            $line = $this->lines[$line_index];
            if (!empty($line['coupon'])) {
                $step = ['op' => 'redeem', 'event' => $line['event'], 'code' => $line['code']];
                $plan[] = new PlannedStep($step, $line_index, $index);
            }
        }
        return $plan;
    }

    /**
     * Steps that change nothing, and succeed if the cart has been sold.
     *
     * @return list<PlannedStep>
     */
    public function saleCheck(): array
    {
        return $this->each(fn (array $line): array => [
            'op' => 'get_registration',
            'only_if' => CartLine::quantityGuard($line) + ['state' => 'confirmed'],
        ]);
    }

    /**
     * The same for a sale of which some places, or all, may have been given back.
     *
     * @return list<PlannedStep>
     */
    public function refundCheck(): array
    {
        return $this->each(fn (): array => [
            'op' => 'get_registration',
            'only_if' => ['state' => ['confirmed', 'cancelled']],
        ]);
    }

    private function pair(Closure $fits): void
    {
        foreach (array_diff_key($this->lines, array_flip($this->pairs)) as $line_index => $line) {
            foreach (array_diff_key($this->held, $this->pairs) as $index => $holding) {
                if ($fits($line, $holding['line'])) {
                    $this->pairs[$index] = $line_index;
                    break;
                }
            }
        }
    }

    /**
     * @param array<string, mixed> $fields
     * @return list<PlannedStep>
     */
    private function forParts(int $index, ?int $line_index, array $fields): array
    {
        return array_map(
            fn (array $part): PlannedStep => new PlannedStep($fields + $part, $line_index, $index),
            $this->held[$index]['parts'],
        );
    }

    /**
     * @param array<string, mixed> $was
     * @return array<string, mixed>
     */
    private static function keeping(array $was, int $quantity): array
    {
        $guard = CartLine::quantityGuard($was) + ['state' => 'held'];
        return $quantity === CartLine::quantity($was)
            ? ['op' => 'get_registration', 'only_if' => $guard]
            : ['op' => 'change', 'quantity' => $quantity, 'only_if' => $guard];
    }
}
