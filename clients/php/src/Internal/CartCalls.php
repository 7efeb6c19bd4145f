<?php

declare(strict_types=1);

namespace Headcount\Internal;

use DateTimeInterface;
use Headcount\Client;
use Headcount\Names;
use Headcount\Outcome;
use Headcount\Result;

/** The calls that one action of a cart makes. It changes `state`. */
final class CartCalls
{
    /** @param list<array<string, mixed>> $lines */
    public function __construct(
        private readonly Client $client,
        private readonly string $id,
        private readonly array $lines,
        private readonly CartState $state,
        private readonly DateTimeInterface|string|int|float|null $deadline,
    ) {
    }

    public function hold(bool $again): Result
    {
        if (!Json::same($this->state->pending, $this->lines) && $undecided = $this->settlePending()) {
            return $undecided;
        }
        if ($this->isUnedited()) {
            $result = $this->sendFirstHold($this->lines);
            if ($result->status !== 'id_conflict' && ($result->ok || self::isUndecided($result) || !$again)) {
                return $result;
            }
        }
        if (!$this->state->next_edit) {
            if (self::isUndecided($result = $this->readHoldings())) {
                return $result;
            }
            $this->state->next_edit = 1;
        }
        return $this->edit();
    }

    public function confirm(?string $attempt): Result
    {
        if ($failure = $this->learnHoldings()) {
            return $failure;
        }
        $ending = $attempt === null ? 'confirm' : "confirm:$attempt";
        if (!$this->plan()->isHeldAsShown() && !self::tookEffect($result = $this->editOnceFor($ending))) {
            return $result;
        }
        $id = "{$this->state->held_by}:$ending";
        $result = $this->send($id, $this->plan()->confirm());
        if ($result->status === 'id_conflict') {
            $result = $this->confirmAsVersion2($id, $result);
        }
        $is_repeat = !empty($result->reply['replayed']) || $result->status === 'already_redeemed';
        return $result->outcome === Outcome::Refusal && $is_repeat ? $this->lookForAnotherAttempt($result) : $result;
    }

    /** @param array<string, mixed> $fields */
    public function askEachLine(string $op, array $fields = []): Result
    {
        return $this->learnHoldings() ?? $this->send(
            $op === 'extend' ? Names::newId() : "{$this->state->held_by}:$op",
            $this->plan()->each(fn (): array => ['op' => $op] + $fields),
        );
    }

    private static function tookEffect(Result $result): bool
    {
        return $result->outcome === Outcome::Success || $result->outcome === Outcome::Lapsed;
    }

    private static function isUndecided(Result $result): bool
    {
        return $result->outcome === Outcome::Undecided;
    }

    /**
     * @param list<PlannedStep> $plan
     * @return list<PlannedStep>
     */
    private static function refusedSteps(Result $result, array $plan): array
    {
        $numbers = $result->reply['refused_steps'] ?? (array) ($result->reply['step'] ?? []);
        return array_map(fn (int $number): PlannedStep => $plan[$number - 1], $numbers);
    }

    /**
     * By line, the replies about its registrations.
     *
     * @param list<PlannedStep> $plan
     * @return list<list<array<string, mixed>>>
     */
    private static function repliesByLine(int $line_count, array $plan, Result $result): array
    {
        $found = array_fill(0, $line_count, []);
        foreach ($result->reply['steps'] as $index => $reply) {
            if (isset($found[$plan[$index]->line_index ?? -1])) {
                array_push($found[$plan[$index]->line_index], ...$reply['steps'] ?? [$reply]);
            }
        }
        return $found;
    }

    private function plan(): CartPlan
    {
        return new CartPlan($this->lines, $this->state->held);
    }

    private function isUnedited(): bool
    {
        return !$this->state->next_edit || (
            $this->state->held_by === $this->id && $this->state->pending === null
            && Json::same($this->lines, array_column($this->state->held, 'line'))
        );
    }

    /** @param list<PlannedStep> $plan */
    private function send(string $id, array $plan): Result
    {
        $result = $this->client->all(array_column($plan, 'step'), id: $id, deadline: $this->deadline);
        if (!self::tookEffect($result)) {
            $refused = array_column(self::refusedSteps($result, $plan), 'line_index');
            $indexes = array_values(array_intersect(array_keys($this->lines), $refused));
            return new Result($result->reply, $result->request, refused_lines: $indexes);
        }
        $is_live = fn (array $reply): bool => in_array($reply['status'], ['held', 'confirmed'], true);
        $places = array_map(
            fn (array $found): int => array_sum(array_column(array_filter($found, $is_live), 'quantity')),
            self::repliesByLine(count($this->lines), $plan, $result),
        );
        return new Result($result->reply, $result->request, places: $places);
    }

    /** Sends an undecided hold again. Returns its result if it is still undecided. */
    private function settlePending(): ?Result
    {
        if (($lines = $this->state->pending) === null) {
            return null;
        }
        $result = $this->state->next_edit ? $this->sendEdit($lines) : $this->sendFirstHold($lines);
        return self::isUndecided($result) ? $result : null;
    }

    /** @param list<array<string, mixed>> $lines */
    private function sendFirstHold(array $lines): Result
    {
        $plan = (new CartPlan($lines, []))->hold();
        return $this->state->next_edit ? $this->send($this->id, $plan) : $this->sendAndNote($this->id, $lines, $plan);
    }

    /** @param list<array<string, mixed>> $lines */
    private function sendEdit(array $lines): Result
    {
        [$number, $plan] = [$this->state->next_edit, (new CartPlan($lines, $this->state->held))->hold()];
        $result = $this->sendAndNote("$this->id:hold:$number", $lines, $plan);
        if (!self::isUndecided($result)) {
            $this->state->next_edit = $number + 1;
            $this->noteLosses($result->status, self::refusedSteps($result, $plan));
        }
        return $result;
    }

    /**
     * @param list<array<string, mixed>> $lines
     * @param list<PlannedStep> $plan
     */
    private function sendAndNote(string $id, array $lines, array $plan): Result
    {
        $this->state->pending = $lines;
        $result = $this->send($id, $plan);
        if (!self::isUndecided($result)) {
            $this->state->pending = null;
        }
        if (self::tookEffect($result)) {
            $this->state->noteHeld(array_map(
                fn (array $line, array $found): array => ['line' => $line, 'parts' => self::parts($found)],
                $lines,
                self::repliesByLine(count($lines), $plan, $result),
            ), $id);
        }
        return $result;
    }

    /**
     * @param list<array<string, mixed>> $found Requests or replies that name a registration.
     * @return list<array<string, mixed>>
     */
    private static function parts(array $found): array
    {
        return array_map(
            fn (array $named): array => ['event' => $named['event'], 'registration' => $named['registration']],
            $found,
        );
    }

    /**
     * @param string $status That of the first refused step.
     * @param list<PlannedStep> $refused
     */
    private function noteLosses(string $status, array $refused): void
    {
        if ($status === 'unknown_registration' && isset($refused[0]->held_index)) {
            array_splice($this->state->held, $refused[0]->held_index, 1);
        } elseif ($status === 'wrong_state') {
            foreach ($refused as $planned) {
                if ($planned->held_index !== null && $planned->step['op'] !== 'release') {
                    $this->state->held[$planned->held_index]['lost'] = true;
                }
            }
        }
    }

    /** Goes on past ids that another copy of the cart used, and holds lost lines anew. */
    private function edit(): Result
    {
        do {
            $before = $this->state->held;
            $result = $this->sendEdit($this->lines);
        } while (
            $result->outcome === Outcome::Refusal
            && ($result->status === 'id_conflict' || $before !== $this->state->held)
        );
        return $result;
    }

    /** A duplicate of a refused attempt repeats the last edit, and so is refused alike. */
    private function editOnceFor(string $attempt): Result
    {
        $is_duplicate = in_array($attempt, $this->state->refused_attempts, true);
        if ($is_duplicate) {
            $this->state->next_edit--;
        }
        $result = $this->edit();
        if ($result->outcome === Outcome::Refusal && !$is_duplicate) {
            $this->state->refused_attempts[] = $attempt;
        }
        return $result;
    }

    /** Makes `state` certain. Returns the result that prevents that, if there is one. */
    private function learnHoldings(): ?Result
    {
        if (($undecided = $this->settlePending()) || $this->state->held_by !== null) {
            return $undecided;
        }
        if (!($result = $this->readHoldings())->ok) {
            return $result;
        }
        // The cart's id has been used, so this is only a question: are these the lines it held?
        $result = $this->sendAndNote($this->id, $this->lines, (new CartPlan($this->lines, []))->hold());
        if (!self::isUndecided($result)) {
            return null;
        }
        $this->state->forget();
        return $result;
    }

    /** Looks where the first hold would have put the lines. It succeeds if any is there. */
    private function readHoldings(): Result
    {
        $requests = $line_indexes = $found = $held = [];
        foreach ($this->lines as $index => $line) {
            foreach (CartLine::possibleParts($line, "$this->id." . ($index + 1)) as $part) {
                $requests[] = ['op' => 'get_registration'] + $part;
                $line_indexes[] = $index;
            }
        }
        $results = $this->client->batch($requests);
        foreach ($results as $place => $result) {
            if (self::isUndecided($result)) {
                return $result;
            }
            if ($result->ok) {
                $found[$line_indexes[$place]][] = $result;
            }
        }
        if (!$found) {
            return $results[0] ?? $this->send($this->id, []);
        }
        foreach ($found as $index => $some) {
            $is_same = CartLine::isShownBy($this->lines[$index], array_column($some, 'reply'));
            $parts = self::parts(array_column($some, 'request'));
            $held[] = ['line' => $is_same ? $this->lines[$index] : null, 'parts' => $parts];
        }
        $this->state->noteHeld($held, $this->id);
        return reset($found)[0];
    }

    /** A cart that a client of 2.0 has confirmed replays only without the guards. */
    private function confirmAsVersion2(string $id, Result $refusal): Result
    {
        if ($this->state->held_by !== $this->id || array_filter(array_column($this->lines, 'coupon'))) {
            return $refusal;
        }
        return $this->send($id, $this->plan()->each(fn (): array => ['op' => 'confirm']));
    }

    /** A duplicate webhook must not be told `expired` of a cart that has been sold since. */
    private function lookForAnotherAttempt(Result $refusal): Result
    {
        $result = $this->send(Names::newId(), $this->plan()->saleCheck());
        $marks = ['replayed' => true];
        // After `wrong_state`, what differs is another copy's edit, and no refund.
        if ($result->outcome === Outcome::Refusal && $refusal->status !== 'wrong_state') {
            $marks['lapsed'] = $result->reply['refused_steps'] ?? [];
            $result = $this->send(Names::newId(), $this->plan()->refundCheck());
        }
        if (array_sum($result->places)) {
            return new Result($marks + $result->reply, $result->request, $result->places);
        }
        return self::isUndecided($result) ? $result : $refusal;
    }
}
