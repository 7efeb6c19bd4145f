<?php

declare(strict_types=1);

namespace Headcount\Internal;

use Closure;
use Headcount\Outcome;
use Headcount\Result;

/** What the actions of a cart give. */
final class CartResults
{
    public static function isUndecided(Result $result): bool
    {
        return $result->outcome === Outcome::Undecided;
    }

    public static function tookEffect(Result $result): bool
    {
        return $result->ok || $result->outcome === Outcome::Lapsed;
    }

    /** @param array<string, mixed>|null $line Of an order's reply. */
    public static function placesOf(?array $line): int
    {
        return !$line || in_array('expired', array_column($line['parts'], 'status'), true) ? 0 : $line['quantity'];
    }

    /** A call that should leave the buyer with every line has lapsed if one has no places. */
    public static function withLapsed(Result $result): Result
    {
        $lapsed = array_map(fn (int $index): int => $index + 1, array_keys($result->places, 0, true));
        $marks = $lapsed ? ['lapsed' => $lapsed] : [];
        return $marks ? new Result($marks + $result->reply, $result->request, $result->places) : $result;
    }

    /**
     * A duplicate of a refused `confirm` must not cause a refund if another attempt succeeded.
     *
     * @param Closure(): Result $read_sale
     */
    public static function unlessSold(Result $result, Closure $read_sale): Result
    {
        if ($result->outcome !== Outcome::Refusal || $result->status === 'wrong_state') {
            return $result;
        }
        $sale = $read_sale();
        if (array_sum($sale->places)) {
            return new Result(['replayed' => true] + $sale->reply, $sale->request, $sale->places);
        }
        return self::isUndecided($sale) ? $sale : $result;
    }
}
