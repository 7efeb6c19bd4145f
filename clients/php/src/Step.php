<?php

// Made by ./dev generate from `headcount schema`. Do not edit.

declare(strict_types=1);

namespace Headcount;

use Headcount\Internal\Json;
use Stringable;

/** Makes the steps of `all` and `any`, and sends nothing. */
final class Step
{
    /**
     * Takes places.
     *
     * @param string|int|Stringable|list<string|int|Stringable>|null $options
     * @param 'window'|'line'|'user_limit'|'lone_seats'|list<'window'|'line'|'user_limit'|'lone_seats'>|null
     *     $override
     * @param string|int|Stringable|list<string|int|Stringable>|null $seats
     * @return array<string, mixed>
     */
    public static function register(
        string|int|Stringable $event,
        string|int|Stringable|null $user = null,
        string|int|Stringable|null $code = null,
        int|null $quantity = null,
        int|null $min_quantity = null,
        bool|null $wait = null,
        mixed $data = null,
        string|int|Stringable|array|null $options = null,
        string|array|null $override = null,
        int|null $priority = null,
        string|int|Stringable|array|null $seats = null,
        bool|null $together = null,
        bool|null $dry_run = null,
    ): array {
        return ['op' => 'register'] + Json::fields(get_defined_vars());
    }

    /**
     * Takes places for a while.
     *
     * @param string|int|Stringable|list<string|int|Stringable>|null $options
     * @param 'window'|'line'|'user_limit'|'lone_seats'|list<'window'|'line'|'user_limit'|'lone_seats'>|null
     *     $override
     * @param string|int|Stringable|list<string|int|Stringable>|null $seats
     * @return array<string, mixed>
     */
    public static function hold(
        string|int|Stringable $event,
        string|int|Stringable|null $user = null,
        string|int|Stringable|null $code = null,
        int|null $quantity = null,
        int|null $min_quantity = null,
        int|null $seconds = null,
        bool|null $wait = null,
        mixed $data = null,
        string|int|Stringable|array|null $options = null,
        string|array|null $override = null,
        int|null $priority = null,
        string|int|Stringable|array|null $seats = null,
        bool|null $together = null,
        bool|null $dry_run = null,
    ): array {
        return ['op' => 'hold'] + Json::fields(get_defined_vars());
    }

    /**
     * Turns a hold into a sale.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     * @param 'window'|'line'|'user_limit'|'lone_seats'|list<'window'|'line'|'user_limit'|'lone_seats'>|null
     *     $override
     * @return array<string, mixed>
     */
    public static function confirm(
        string|int|Stringable $event,
        string|int|Stringable $registration,
        int|null $quantity = null,
        bool|null $late = null,
        array|null $only_if = null,
        string|array|null $override = null,
        bool|null $dry_run = null,
        bool|null $revive = null,
    ): array {
        return ['op' => 'confirm'] + Json::fields(get_defined_vars());
    }

    /**
     * Gives a hold more time.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     * @return array<string, mixed>
     */
    public static function extend(
        string|int|Stringable $event,
        string|int|Stringable $registration,
        int|null $seconds = null,
        array|null $only_if = null,
        bool|null $dry_run = null,
    ): array {
        return ['op' => 'extend'] + Json::fields(get_defined_vars());
    }

    /**
     * Abandons a checkout.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     * @return array<string, mixed>
     */
    public static function release(
        string|int|Stringable $event,
        string|int|Stringable $registration,
        array|null $only_if = null,
        bool|null $dry_run = null,
    ): array {
        return ['op' => 'release'] + Json::fields(get_defined_vars());
    }

    /**
     * Gives back some or all places.
     *
     * @param string|int|Stringable|list<string|int|Stringable>|null $codes
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     * @param string|int|Stringable|list<string|int|Stringable>|null $seats
     * @return array<string, mixed>
     */
    public static function cancel(
        string|int|Stringable $event,
        string|int|Stringable $registration,
        int|null $quantity = null,
        int|null $keep = null,
        string|int|Stringable|array|null $codes = null,
        array|null $only_if = null,
        bool|null $reuse = null,
        string|int|Stringable|array|null $seats = null,
        bool|null $returned = null,
        bool|null $dry_run = null,
    ): array {
        return ['op' => 'cancel'] + Json::fields(get_defined_vars());
    }

    /**
     * Checks a ticket in, or uses a code.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     * @return array<string, mixed>
     */
    public static function redeem(
        string|int|Stringable $event,
        string|int|Stringable|null $registration = null,
        string|int|Stringable|null $user = null,
        string|int|Stringable|null $code = null,
        int|null $quantity = null,
        array|null $only_if = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $ticket = null,
    ): array {
        return ['op' => 'redeem'] + Json::fields(get_defined_vars());
    }

    /**
     * Undoes a `redeem`.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     * @return array<string, mixed>
     */
    public static function unredeem(
        string|int|Stringable $event,
        string|int|Stringable|null $registration = null,
        string|int|Stringable|null $code = null,
        int|null $quantity = null,
        array|null $only_if = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $ticket = null,
    ): array {
        return ['op' => 'unredeem'] + Json::fields(get_defined_vars());
    }

    /**
     * Changes a registration in place.
     *
     * @param string|int|Stringable|list<string|int|Stringable>|null $options
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     * @param 'window'|'line'|'user_limit'|'lone_seats'|list<'window'|'line'|'user_limit'|'lone_seats'>|null
     *     $override
     * @param string|int|Stringable|list<string|int|Stringable>|null $replace_codes
     * @param string|int|Stringable|list<string|int|Stringable>|null $seats
     * @return array<string, mixed>
     */
    public static function change(
        string|int|Stringable $event,
        string|int|Stringable $registration,
        string|int|Stringable|null $user = null,
        int|null $quantity = null,
        mixed $data = null,
        string|int|Stringable|array|null $options = null,
        bool|null $wait = null,
        array|null $only_if = null,
        string|array|null $override = null,
        string|int|Stringable|array|null $replace_codes = null,
        string|int|Stringable|array|null $seats = null,
        bool|null $together = null,
        int|null $add = null,
        bool|null $dry_run = null,
        bool|null $new_ticket = null,
    ): array {
        return ['op' => 'change'] + Json::fields(get_defined_vars());
    }

    /**
     * Promotes out of turn.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     * @return array<string, mixed>
     */
    public static function admit(
        string|int|Stringable $event,
        string|int|Stringable $registration,
        array|null $only_if = null,
        bool|null $dry_run = null,
    ): array {
        return ['op' => 'admit'] + Json::fields(get_defined_vars());
    }

    /**
     * Records a delivery or a stock take.
     *
     * @param string|int|Stringable|list<string|int|Stringable>|null $options
     * @param array{last_change?: int, capacity?: int}|null $only_if
     * @return array<string, mixed>
     */
    public static function restock(
        string|int|Stringable $event,
        string|int|Stringable|null $producer = null,
        int|null $quantity = null,
        string|int|Stringable|array|null $options = null,
        int|null $on_hand = null,
        bool|null $only_free = null,
        bool|null $create = null,
        int|null $on_shelf = null,
        bool|null $skip_unchanged = null,
        array|null $only_if = null,
        int|null $was_on_shelf = null,
        int|null $incoming = null,
        int|null $arrived = null,
        bool|null $dry_run = null,
    ): array {
        return ['op' => 'restock'] + Json::fields(get_defined_vars());
    }

    /**
     * Reads a registration.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     * @return array<string, mixed>
     */
    public static function getRegistration(
        string|int|Stringable $event,
        string|int|Stringable|null $registration = null,
        array|null $only_if = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $ticket = null,
    ): array {
        return ['op' => 'get_registration'] + Json::fields(get_defined_vars());
    }

    /**
     * Takes seats off sale.
     *
     * @param string|int|Stringable|list<string|int|Stringable> $seats
     * @return array<string, mixed>
     */
    public static function blockSeats(
        string|int|Stringable $event,
        string|int|Stringable|array $seats,
        bool|null $blocked = null,
        bool|null $dry_run = null,
    ): array {
        return ['op' => 'block_seats'] + Json::fields(get_defined_vars());
    }

    /**
     * Runs steps, all or nothing.
     *
     * @param list<array<string, mixed>> $steps
     * @return array<string, mixed>
     */
    public static function all(
        array $steps,
        bool|null $dry_run = null,
    ): array {
        return ['op' => 'all'] + Json::fields(get_defined_vars());
    }

    /**
     * Keeps the first step that fits, or splits a quantity among them.
     *
     * @param list<array<string, mixed>> $steps
     * @return array<string, mixed>
     */
    public static function any(
        array $steps,
        int|null $quantity = null,
        bool|null $dry_run = null,
    ): array {
        return ['op' => 'any'] + Json::fields(get_defined_vars());
    }
}
