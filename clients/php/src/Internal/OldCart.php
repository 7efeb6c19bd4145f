<?php

declare(strict_types=1);

namespace Headcount\Internal;

use Headcount\Client;
use Headcount\Result;

/**
 * A cart that a client of 2.0 or 3.0 stored, which has registrations and no order. The public properties are stored.
 *
 * @phpstan-type Line array<string, mixed>
 */
final class OldCart
{
    private const LONG_AGO = 1;

    /**
     * @param list<array{line: Line, parts: list<array{event: mixed, registration: string}>}> $held
     * @param string|null $held_by The request that last held it. It is null while the parts are guesses.
     */
    public function __construct(private readonly Client $client, public array $held, public ?string $held_by)
    {
    }

    /**
     * Gives each line today's form, and a name by its position if it has none.
     *
     * @param list<Line> $lines
     * @return list<Line>
     */
    public static function converted(array $lines): array
    {
        foreach ($lines as $index => $line) {
            if (isset($line['steps'])) {
                $line = ['quantity' => $line['quantity'], 'events' => array_column($line['steps'], 'event')]
                    + CartLines::without($line['steps'][0], 'event');
            }
            $lines[$index] = CartLines::without($line, 'op') + ['name' => 'line-' . ($index + 1)];
        }
        return $lines;
    }

    /**
     * Without a record of its registrations, they are where a first hold would have put them.
     *
     * @param list<Line> $lines
     * @param array<string, mixed>|null $state As 3.0 stored it.
     */
    public static function opened(Client $client, string $id, array $lines, ?array $state): ?self
    {
        $held = $state['held'] ?? [];
        $line_of = fn (array $holding): array => $holding['line'] ?? ['event' => $holding['parts'][0]['event']];
        foreach (self::converted(array_map($line_of, $held) ?: $state['pending'] ?? $lines) as $index => $line) {
            $parts = $held[$index]['parts'] ?? self::guess($line, "$id." . ($index + 1));
            $held[$index] = ['line' => $line, 'parts' => $parts];
        }
        return $held ? new self($client, $held, empty($state['held']) ? null : $state['held_by']) : null;
    }

    /**
     * @param array<string, mixed> $fields
     * @return list<array<string, mixed>>
     */
    public function steps(string $op, array $fields = []): array
    {
        $step_of = fn (array $part): array => ['op' => $op] + $part + Json::withoutNulls($fields);
        return array_map($step_of, array_merge(...array_column($this->held, 'parts')));
    }

    /** @param list<array<string, mixed>> $steps */
    public function send(array $steps, mixed ...$fields): Result
    {
        $result = $this->client->ask(['op' => 'all', 'steps' => $steps] + $fields);
        [$replies, $places] = [$result->reply['steps'] ?? [], []];
        $has_places = fn (array $reply): bool => $reply['status'] === 'held' || $reply['status'] === 'confirmed';
        foreach (CartResults::tookEffect($result) ? $this->held : [] as $holding) {
            $live = array_filter(array_splice($replies, 0, count($holding['parts'])), $has_places);
            $places[] = array_sum(array_column($live, 'quantity'));
        }
        return new Result($result->reply, $result->request, $places);
    }

    public function read(string ...$states): Result
    {
        return $this->send($this->steps('get_registration', ['only_if' => ['state' => $states]]));
    }

    /**
     * It first sends what 3.0 sent, so a webhook that came before the upgrade is replayed. With a payment that
     * is only a question, since its deadline has passed.
     */
    public function confirm(?string $payment_id, ?string $attempt, mixed $deadline): Result
    {
        $id = "$this->held_by:confirm" . ($attempt === null ? '' : ":$attempt");
        $result = $this->send($this->confirmSteps([]), id: $id, deadline: $payment_id ? self::LONG_AGO : $deadline);
        if ($payment_id && $result->status === 'too_late') {
            $steps = $this->confirmSteps(['state' => ['held', 'expired']]);
            return $this->send($steps, id: $payment_id, deadline: $deadline);
        }
        return CartResults::unlessSold($result, fn (): Result => $this->read('confirmed', 'cancelled'));
    }

    /**
     * @param Line $line
     * @return list<array{event: mixed, registration: string}>
     */
    private static function guess(array $line, string $name): array
    {
        $parts = [];
        foreach ((array) ($line['events'] ?? []) as $index => $event) {
            $parts[] = ['event' => $event, 'registration' => "$name." . ($index + 1)];
        }
        return $parts ?: [['event' => $line['event'] ?? null, 'registration' => $name]];
    }

    /**
     * @param array<string, mixed> $conditions
     * @return list<array<string, mixed>>
     */
    private function confirmSteps(array $conditions): array
    {
        $confirms = $coupons = [];
        foreach ($this->held as ['line' => $line, 'parts' => $parts]) {
            $is_plain = !array_intersect(array_keys($line), ['events', 'min_quantity', 'seats', 'code']);
            $guard = $conditions + ($is_plain ? ['quantity' => CartLines::quantityOf($line)] : []);
            foreach ($parts as $part) {
                $confirms[] = ['op' => 'confirm'] + $part + ($guard ? ['only_if' => $guard] : []);
            }
            if ($parts && !empty($line['coupon'])) {
                $coupons[] = ['op' => 'redeem', 'event' => $line['event'], 'code' => $line['code']];
            }
        }
        return [...$confirms, ...$coupons];
    }
}
