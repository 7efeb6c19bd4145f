<?php

declare(strict_types=1);

namespace Headcount\Internal;

use Headcount\Client;
use Headcount\Names;
use Headcount\Result;

/**
 * The calls that each of a cart's actions makes. The other languages' clients make the same.
 *
 * @phpstan-type Line array<string, mixed>
 */
final class CartCalls
{
    private const STORED_EDITS = 'The cart was stored with edits that are not held. Hold it, or name a version.';

    /** @var array<Line> The cart's own list, which the replies keep up to date. */
    private array $lines;
    /** @var list<Line> The order's lines, as the cart last saw them. */
    private array $sent = [];
    /** The order's at that time, or 0. */
    public int $version = 0;
    /** The one that a `confirm` without a version chose. */
    private ?int $paid_version = null;
    /** @var array{lines: list<Line>, fields: array<string, mixed>}|null An undecided edit, which goes again first. */
    private ?array $pending = null;
    /** Set while it may be a cart without an order. */
    private ?OldCart $old;
    /** @var list<Line> */
    private array $opened_lines;
    private ?int $held_version = null;

    /**
     * @param array<Line> $lines
     * @param array<string, mixed>|null $state
     */
    public function __construct(
        private readonly Client $client,
        private readonly string $id,
        array &$lines,
        ?array $state,
    ) {
        $this->lines = &$lines;
        if (isset($state['sent'])) {
            ['sent' => $this->sent, 'version' => $this->version, 'pending' => $this->pending] = $state;
            $this->paid_version = $state['paid_version'];
            $this->old = $state['old'] ? new OldCart($client, ...$state['old']) : null;
        } else {
            $this->old = OldCart::opened($client, $id, CartLines::plain($lines), $state);
            $lines = OldCart::converted(CartLines::plain($lines));
        }
        $this->opened_lines = $this->wanted();
    }

    /** @return array<string, mixed> */
    public function state(): array
    {
        return [
            'sent' => $this->sent, 'version' => $this->version, 'paid_version' => $this->paid_version,
            'pending' => $this->pending, 'old' => $this->old ? get_object_vars($this->old) : null,
        ];
    }

    /**
     * A plain copy of the lines. It first names those that the caller put in the list.
     *
     * @return list<Line>
     */
    public function wanted(): array
    {
        $names = [];
        foreach ($this->lines as $key => $line) {
            if (!isset($line['name']) || isset($names[$line['name']])) {
                $this->lines[$key] = $line = ['name' => Names::newId()] + OldCart::converted([$line])[0];
            }
            $names[$line['name']] = true;
        }
        return CartLines::plain($this->lines);
    }

    public function hold(bool $again, mixed $deadline): Result
    {
        if ($undecided = $this->prepare()) {
            return $undecided;
        }
        if ($result = $this->old?->read('held')) {
            if (CartResults::isUndecided($result) || $result->ok && !$this->edits()) {
                return CartResults::withLapsed($result);
            }
            if ($failure = $this->releaseOld()) {
                return $failure;
            }
        }
        $edits = array_values(CartLines::byName([...$again ? $this->wanted() : [], ...$this->edits()]));
        $result = $edits ? $this->edit($edits, id: Names::newId(), deadline: $deadline) : $this->send('get_order');
        if (CartResults::tookEffect($result)) {
            $this->held_version = $this->version;
        }
        return CartResults::withLapsed($result);
    }

    public function extend(?int $seconds): Result
    {
        if ($result = $this->prepare() ?? $this->old?->send($this->old->steps('extend', ['seconds' => $seconds]))) {
            return $result;
        }
        if ($seconds === null) {
            $order = $this->send('get_order');
            $parts = array_merge(...array_column($order->reply['lines'] ?? [], 'parts'));
            $read_of = fn (array $part): array => ['op' => 'get_event', 'event' => $part['event']];
            $events = $this->client->batch(array_map($read_of, $parts));
            $failure = current(array_filter($events, fn (Result $event): bool => !$event->ok));
            if ($failure || !$events) {
                return $failure ?: $order;
            }
            $seconds = min(array_column(array_column($events, 'reply'), 'hold_seconds'));
        }
        return CartResults::withLapsed($this->send('set_order', lines: (object) [], seconds: $seconds));
    }

    public function confirm(?int $version, ?string $payment, ?string $attempt, mixed $deadline): Result
    {
        if (($this->old || $version === null) && $undecided = $this->prepare()) {
            return $undecided;
        }
        if ($this->old && ($version !== null || Json::same($this->wanted(), $this->opened_lines))) {
            $id = $payment === null ? null : $this->idOf('confirm', 0, $payment, $attempt);
            if (CartResults::tookEffect($result = $this->old->confirm($id, $attempt, $deadline))) {
                $this->lines = $this->opened_lines = $this->sent;
            }
            return CartResults::withLapsed($result);
        }
        if ($version === 0) { // The payment was for an old cart, so the daemon refuses any order.
            return $this->send('get_order', only_if: ['version' => 0]);
        }
        $version ??= $this->chooseVersion($payment, $attempt, $deadline);
        if ($version instanceof Result) {
            return $version;
        }
        $id = $this->idOf('confirm', $version, $payment, $attempt);
        $result = $this->send('confirm_order', id: $id, version: $version, deadline: $deadline);
        $is_sold = ['state' => 'confirmed', 'version' => $version];
        $read_sale = fn (): Result => $this->send('get_order', only_if: $is_sold);
        return CartResults::withLapsed($payment === null ? CartResults::unlessSold($result, $read_sale) : $result);
    }

    /**
     * Its success is replayed, but no refusal sticks.
     *
     * @param 'release'|'cancel' $op
     */
    public function giveBack(string $op, ?bool $returned = null): Result
    {
        if ($undecided = $this->prepare()) {
            return $undecided;
        }
        $action = $returned === null ? $op : $op . ($returned ? '-back' : '-gone');
        $send = fn (string $id): Result => $this->old?->send($this->old->steps($op, ['returned' => $returned]), id: $id)
            ?? $this->send("{$op}_order", id: $id, returned: $returned);
        $result = $send($this->old ? "{$this->old->held_by}:$action" : $this->idOf($action));
        return CartResults::tookEffect($result) || empty($result->reply['replayed']) ? $result : $send(Names::newId());
    }

    /** A digest, since the keys together may be longer than an id. */
    private function idOf(string $action, string|int|null ...$keys): string
    {
        return "$action:" . substr(hash('sha256', implode("\0", [$this->id, ...$keys])), 0, 32);
    }

    /** @return list<Line> */
    private function edits(): array
    {
        return CartLines::editsBetween($this->sent, $this->wanted());
    }

    /** Makes the state certain. Returns the undecided result that prevents that. */
    private function prepare(): ?Result
    {
        if ($this->pending) {
            $result = $this->edit($this->pending['lines'], ...$this->pending['fields']);
            return CartResults::isUndecided($result) ? $result : null;
        }
        if (!$old = $this->old) {
            return null;
        }
        $guesses = $old->held_by ? [] : $old->steps('get_registration');
        $reads = $this->client->batch([['op' => 'get_order', 'order' => $this->id], ...$guesses]);
        if ($undecided = array_filter($reads, CartResults::isUndecided(...))) {
            return current($undecided);
        }
        $order = array_shift($reads);
        $found = array_column(array_filter($reads, fn (Result $read): bool => $read->ok), 'request');
        if ($order->ok || !$found && !$old->held_by) {
            [$this->old, $this->version] = [null, $order->reply['version'] ?? 0];
            $this->sent = CartLines::ofOrder($order->reply['lines'] ?? [], $this->opened_lines);
            return null;
        }
        $names = array_column($found, 'registration');
        $is_found = fn (array $part): bool => in_array($part['registration'], $names, true);
        foreach ($found ? $old->held : [] as $index => $holding) {
            $old->held[$index]['parts'] = array_values(array_filter($holding['parts'], $is_found));
        }
        $old->held_by ??= $this->id;
        $this->sent = array_column($old->held, 'line');
        return null;
    }

    /** An old cart becomes an order at its first edit. Returns the result that prevents that. */
    private function releaseOld(): ?Result
    {
        CartLines::setOrderFields([], $this->wanted()); // It throws before anything is given up.
        $result = $this->giveBack('release');
        $is_gone = $result->status === 'unknown_registration' || $result->status === 'unknown_event';
        if (!CartResults::tookEffect($result) && !$is_gone) {
            return $result;
        }
        [$this->old, $this->sent, $this->held_version] = [null, [], 0];
        return null;
    }

    /**
     * Holds the edits, and gives the version to confirm, or the result that prevents that. What came from
     * storage, beyond version 1, may have been edited after the payment.
     */
    private function chooseVersion(?string $payment, ?string $attempt, mixed $deadline): int|Result
    {
        if ($this->old && $failure = $this->releaseOld()) {
            return $failure;
        }
        $version = $this->held_version ?? $this->paid_version ?? min($this->version, 1);
        if ($edits = $this->edits()) {
            if ($this->held_version === null && CartLines::editsBetween($this->sent, $this->opened_lines)) {
                $request = ['op' => 'get_order', 'order' => $this->id, 'id' => Names::newId()];
                return new Result(['status' => 'wrong_state', 'message' => self::STORED_EDITS], $request);
            }
            $keys = array_map(fn (array $line): string => "{$line['name']}=" . ($line['quantity'] ?? ''), $edits);
            $id = $this->idOf('edit', $version, $payment, $attempt, ...$keys);
            $result = $this->edit($edits, id: $id, deadline: $deadline, only_if: ['version' => $version]);
            if (!CartResults::tookEffect($result)) {
                return $result;
            }
            // A replay shows the order as it is now, perhaps with a later edit.
            $version = $this->held_version = min($this->version, $version + 1);
        }
        return $this->paid_version = $version ?: 1;
    }

    /** @param list<Line> $edits */
    private function edit(array $edits, mixed ...$fields): Result
    {
        $result = $this->send('set_order', $edits, ...CartLines::setOrderFields($this->sent, $edits), ...$fields);
        // The request has the time that 'timeout' meant.
        $fields['deadline'] = Json::decode(Json::encode($result->request['deadline'] ?? null));
        $this->pending = CartResults::isUndecided($result) ? ['lines' => $edits, 'fields' => $fields] : null;
        return $result;
    }

    /** @param list<Line> $edits */
    private function send(string $op, array $edits = [], mixed ...$fields): Result
    {
        $result = $this->client->ask(['op' => $op, 'order' => $this->id] + $fields);
        $reply = $result->reply;
        if (!CartResults::tookEffect($result)) {
            $refused = $reply['refused_lines'] ?? (array) ($reply['line'] ?? []);
            $indexes = array_keys(array_intersect(array_column($this->wanted(), 'name'), $refused));
            return new Result($reply, $result->request, refused_lines: $indexes);
        }
        $this->follow($reply, $edits);
        $places_of = fn (array $line): int => CartResults::placesOf($reply['lines'][$line['name']] ?? null);
        return new Result($reply, $result->request, array_map($places_of, $this->lines));
    }

    /**
     * The cart takes the order's lines, with its own unsent edits on top until it is paid.
     *
     * @param array<string, mixed> $order
     * @param list<Line> $edits
     */
    private function follow(array $order, array $edits): void
    {
        [$known, $lines] = [CartLines::edited($this->sent, $edits), $this->wanted()];
        [$this->sent, $this->version] = [CartLines::ofOrder($order['lines'], $known), $order['version']];
        $unsent = $order['status'] === 'confirmed' ? [] : CartLines::editsBetween($known, $lines);
        $kept = CartLines::byName(CartLines::edited($this->sent, $unsent));
        $this->lines = CartLines::plain(array_intersect_key(array_replace(CartLines::byName($lines), $kept), $kept));
    }
}
