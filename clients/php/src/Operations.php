<?php

// Made by ./dev generate from `headcount schema`. Do not edit.

declare(strict_types=1);

namespace Headcount;

use DateTimeInterface;
use Headcount\Internal\Json;
use Stringable;

/**
 * A method for each op. Its arguments are the op's fields, and null leaves one out. Pass the
 * optional ones by name. A time may be "never", and a deadline "timeout".
 */
abstract class Operations
{
    /**
     * Takes any request of the protocol.
     *
     * @param array<string, mixed> $request
     */
    abstract public function ask(array $request): Result;

    /**
     * Takes places.
     *
     * @param string|int|Stringable|list<string|int|Stringable>|null $options
     * @param 'window'|'line'|'user_limit'|'lone_seats'|list<'window'|'line'|'user_limit'|'lone_seats'>|null
     *     $override
     * @param string|int|Stringable|list<string|int|Stringable>|null $seats
     */
    public function register(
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
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'register'] + Json::fields(get_defined_vars()));
    }

    /**
     * Takes places for a while.
     *
     * @param string|int|Stringable|list<string|int|Stringable>|null $options
     * @param 'window'|'line'|'user_limit'|'lone_seats'|list<'window'|'line'|'user_limit'|'lone_seats'>|null
     *     $override
     * @param string|int|Stringable|list<string|int|Stringable>|null $seats
     */
    public function hold(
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
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'hold'] + Json::fields(get_defined_vars()));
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
     */
    public function confirm(
        string|int|Stringable $event,
        string|int|Stringable $registration,
        int|null $quantity = null,
        bool|null $late = null,
        array|null $only_if = null,
        string|array|null $override = null,
        bool|null $dry_run = null,
        bool|null $revive = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'confirm'] + Json::fields(get_defined_vars()));
    }

    /**
     * Gives a hold more time.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     */
    public function extend(
        string|int|Stringable $event,
        string|int|Stringable $registration,
        int|null $seconds = null,
        array|null $only_if = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'extend'] + Json::fields(get_defined_vars()));
    }

    /**
     * Abandons a checkout.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     */
    public function release(
        string|int|Stringable $event,
        string|int|Stringable $registration,
        array|null $only_if = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'release'] + Json::fields(get_defined_vars()));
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
     */
    public function cancel(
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
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'cancel'] + Json::fields(get_defined_vars()));
    }

    /**
     * Checks a ticket in, or uses a code.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     */
    public function redeem(
        string|int|Stringable $event,
        string|int|Stringable|null $registration = null,
        string|int|Stringable|null $user = null,
        string|int|Stringable|null $code = null,
        int|null $quantity = null,
        array|null $only_if = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $ticket = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'redeem'] + Json::fields(get_defined_vars()));
    }

    /**
     * Undoes a `redeem`.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     */
    public function unredeem(
        string|int|Stringable $event,
        string|int|Stringable|null $registration = null,
        string|int|Stringable|null $code = null,
        int|null $quantity = null,
        array|null $only_if = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $ticket = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'unredeem'] + Json::fields(get_defined_vars()));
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
     */
    public function change(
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
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'change'] + Json::fields(get_defined_vars()));
    }

    /**
     * Promotes out of turn.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     */
    public function admit(
        string|int|Stringable $event,
        string|int|Stringable $registration,
        array|null $only_if = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'admit'] + Json::fields(get_defined_vars()));
    }

    /**
     * Records a delivery or a stock take.
     *
     * @param string|int|Stringable|list<string|int|Stringable>|null $options
     * @param array{last_change?: int, capacity?: int}|null $only_if
     */
    public function restock(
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
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'restock'] + Json::fields(get_defined_vars()));
    }

    /**
     * Reads a registration.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     user?: string|int|Stringable, quantity?: int, redeemed?: int, options?:
     *     string|int|Stringable|list<string|int|Stringable>, data?: mixed}|null $only_if
     */
    public function getRegistration(
        string|int|Stringable $event,
        string|int|Stringable|null $registration = null,
        array|null $only_if = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $ticket = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'get_registration'] + Json::fields(get_defined_vars()));
    }

    /** Reads a code. */
    public function getCode(
        string|int|Stringable $event,
        string|int|Stringable $code,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'get_code'] + Json::fields(get_defined_vars()));
    }

    /** Reads settings and counts. */
    public function getEvent(
        string|int|Stringable $event,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'get_event'] + Json::fields(get_defined_vars()));
    }

    /**
     * Creates or changes an event.
     *
     * @param array<int|'unlimited'|array{capacity?: int|'unlimited', reserved?: int, reserved_until?:
     *     DateTimeInterface|string|int|float, opens_at?: DateTimeInterface|string|int|float, closes_at?:
     *     DateTimeInterface|string|int|float, max_per_user?: int|'unlimited'}>|null $options
     * @param string|int|Stringable|list<string|int|Stringable>|null $remove_options
     * @param array{last_change?: int, capacity?: int}|null $only_if
     * @param int|'unlimited'|null $capacity
     * @param int|'unlimited'|null $max_per_user
     * @param 'strict'|'fill'|null $waitlist_order
     * @param 'auto'|'manual'|null $draw
     */
    public function setEvent(
        string|int|Stringable $event,
        array|null $options = null,
        bool|null $create = null,
        string|int|Stringable|array|null $remove_options = null,
        array|null $only_if = null,
        int|string|null $capacity = null,
        int|string|null $max_per_user = null,
        DateTimeInterface|string|int|float|null $opens_at = null,
        DateTimeInterface|string|int|float|null $closes_at = null,
        DateTimeInterface|string|int|float|null $codes_expire_at = null,
        int|null $hold_seconds = null,
        int|null $offer_seconds = null,
        bool|null $waitlist = null,
        string|null $waitlist_order = null,
        bool|null $codes = null,
        bool|null $case_sensitive = null,
        bool|null $recount = null,
        DateTimeInterface|string|int|float|null $changes_until = null,
        DateTimeInterface|string|int|float|null $promote_until = null,
        DateTimeInterface|string|int|float|null $entries_until = null,
        string|null $draw = null,
        bool|null $seats = null,
        bool|null $no_lone_seats = null,
        int|null $min_options = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        $options = $options ? (object) $options : null;
        return $this->ask(['op' => 'set_event'] + Json::fields(get_defined_vars()));
    }

    /**
     * Fills a code pool.
     *
     * @param string|int|Stringable|list<string|int|Stringable> $codes
     */
    public function addCodes(
        string|int|Stringable $event,
        string|int|Stringable|array $codes,
        DateTimeInterface|string|int|float|null $expires_at = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'add_codes'] + Json::fields(get_defined_vars()));
    }

    /**
     * Withdraws free codes.
     *
     * @param string|int|Stringable|list<string|int|Stringable> $codes
     */
    public function voidCodes(
        string|int|Stringable $event,
        string|int|Stringable|array $codes,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'void_codes'] + Json::fields(get_defined_vars()));
    }

    /**
     * Adds adjacent seats.
     *
     * @param string|int|Stringable|list<string|int|Stringable>|null $labels
     */
    public function addSeats(
        string|int|Stringable $event,
        string|int|Stringable|null $row = null,
        string|int|Stringable|array|null $labels = null,
        int|null $from = null,
        int|null $to = null,
        string|int|Stringable|null $option = null,
        string|int|Stringable|null $after = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'add_seats'] + Json::fields(get_defined_vars()));
    }

    /**
     * Takes seats off sale.
     *
     * @param string|int|Stringable|list<string|int|Stringable> $seats
     */
    public function blockSeats(
        string|int|Stringable $event,
        string|int|Stringable|array $seats,
        bool|null $blocked = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'block_seats'] + Json::fields(get_defined_vars()));
    }

    /**
     * Takes seats out of the plan.
     *
     * @param string|int|Stringable|list<string|int|Stringable> $seats
     */
    public function removeSeats(
        string|int|Stringable $event,
        string|int|Stringable|array $seats,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'remove_seats'] + Json::fields(get_defined_vars()));
    }

    /** Draws a lottery. */
    public function draw(
        string|int|Stringable $event,
        string|int|Stringable $seed,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'draw'] + Json::fields(get_defined_vars()));
    }

    /** Closes an event for good. */
    public function cancelEvent(
        string|int|Stringable $event,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'cancel_event'] + Json::fields(get_defined_vars()));
    }

    /** Removes an event. */
    public function deleteEvent(
        string|int|Stringable $event,
        bool|null $force = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'delete_event'] + Json::fields(get_defined_vars()));
    }

    /** Removes a user and their data. */
    public function erase(
        string|int|Stringable $event,
        string|int|Stringable $user,
        bool|null $cancel = null,
        bool|null $withdraw = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'erase'] + Json::fields(get_defined_vars()));
    }

    /** Removes old registrations. */
    public function archive(
        string|int|Stringable $event,
        DateTimeInterface|string|int|float $before,
        bool|null $sales = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'archive'] + Json::fields(get_defined_vars()));
    }

    /**
     * Runs steps, all or nothing.
     *
     * @param list<array<string, mixed>> $steps
     */
    public function all(
        array $steps,
        bool|null $dry_run = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'all'] + Json::fields(get_defined_vars()));
    }

    /**
     * Keeps the first step that fits, or splits a quantity among them.
     *
     * @param list<array<string, mixed>> $steps
     */
    public function any(
        array $steps,
        int|null $quantity = null,
        bool|null $dry_run = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'any'] + Json::fields(get_defined_vars()));
    }

    /**
     * Makes or edits an order, and holds its lines.
     *
     * @param array<array{event?: string|int|Stringable, code?: string|int|Stringable, min_quantity?: int, data?:
     *     mixed, options?: string|int|Stringable|list<string|int|Stringable>, override?:
     *     'window'|'line'|'user_limit'|'lone_seats'|list<'window'|'line'|'user_limit'|'lone_seats'>, priority?: int,
     *     seats?: string|int|Stringable|list<string|int|Stringable>, together?: bool, events?:
     *     string|int|Stringable|list<string|int|Stringable>, quantity?: int, coupon?: bool}> $lines
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     quantity?: int, redeemed?: int, version?: int}|null $only_if
     */
    public function setOrder(
        string|int|Stringable $order,
        array $lines,
        string|int|Stringable|null $user = null,
        int|null $seconds = null,
        bool|null $dry_run = null,
        array|null $only_if = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        $lines = $lines ? (object) $lines : null;
        return $this->ask(['op' => 'set_order'] + Json::fields(get_defined_vars()));
    }

    /**
     * Reads an order.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     quantity?: int, redeemed?: int, version?: int}|null $only_if
     */
    public function getOrder(
        string|int|Stringable $order,
        array|null $only_if = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'get_order'] + Json::fields(get_defined_vars()));
    }

    /**
     * Turns all of an order into a sale.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     quantity?: int, redeemed?: int, version?: int}|null $only_if
     */
    public function confirmOrder(
        string|int|Stringable $order,
        int $version,
        bool|null $late = null,
        array|null $only_if = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'confirm_order'] + Json::fields(get_defined_vars()));
    }

    /**
     * Abandons an order's checkout.
     *
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     quantity?: int, redeemed?: int, version?: int}|null $only_if
     */
    public function releaseOrder(
        string|int|Stringable $order,
        array|null $only_if = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        return $this->ask(['op' => 'release_order'] + Json::fields(get_defined_vars()));
    }

    /**
     * Gives back some or all of an order.
     *
     * @param array<int>|null $lines
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     quantity?: int, redeemed?: int, version?: int}|null $only_if
     */
    public function cancelOrder(
        string|int|Stringable $order,
        bool|null $returned = null,
        array|null $lines = null,
        array|null $only_if = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        $lines = $lines ? (object) $lines : null;
        return $this->ask(['op' => 'cancel_order'] + Json::fields(get_defined_vars()));
    }

    /**
     * Ships or checks in some or all of an order.
     *
     * @param array<int>|null $lines
     * @param array{state?:
     *     'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'|list<'confirmed'|'held'|'waiting'|'cancelled'|'expired'|'entered'>,
     *     quantity?: int, redeemed?: int, version?: int}|null $only_if
     */
    public function redeemOrder(
        string|int|Stringable $order,
        array|null $lines = null,
        array|null $only_if = null,
        string|int|Stringable|null $id = null,
        DateTimeInterface|string|int|float|null $deadline = null,
    ): Result {
        $lines = $lines ? (object) $lines : null;
        return $this->ask(['op' => 'redeem_order'] + Json::fields(get_defined_vars()));
    }
}
