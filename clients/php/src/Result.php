<?php

declare(strict_types=1);

namespace Headcount;

/** What became of a request. Like any object it is true in an `if`, so look at `ok`. */
final class Result
{
    private const UNDECIDED_STATUSES = ['silence', 'busy', 'error'];
    private const ENDED_STATUSES = ['expired', 'cancelled'];
    /** Those whose caller wants to end up with places. */
    private const TAKING_OPS = [
        'register', 'hold', 'confirm', 'extend', 'change', 'admit', 'set_order', 'confirm_order',
    ];

    public readonly string $id;
    /** The reply's, except that a lapsed `all` or cart is `lapsed`. */
    public readonly string $status;
    public readonly Outcome $outcome;
    public readonly bool $ok;

    /**
     * @param array<string, mixed> $reply If nothing came, it is made up, with the status `silence`.
     * @param array<string, mixed> $request As it was sent.
     * @param list<int> $places From a cart: the places that each line has now.
     * @param list<int> $refused_lines From a cart: the indexes of the lines at fault.
     */
    public function __construct(
        public readonly array $reply,
        public readonly array $request,
        public readonly array $places = [],
        public readonly array $refused_lines = [],
    ) {
        $this->id = is_scalar($request['id']) ? (string) $request['id'] : '';
        $this->status = empty($reply['lapsed']) ? $reply['status'] : 'lapsed';
        $this->outcome = match (true) {
            in_array($this->status, self::UNDECIDED_STATUSES, true) => Outcome::Undecided,
            isset($reply['message']) => Outcome::Refusal,
            $this->hasLapsed() => Outcome::Lapsed,
            default => Outcome::Success,
        };
        $this->ok = $this->outcome === Outcome::Success;
    }

    private function hasLapsed(): bool
    {
        $op = $this->request['op'] ?? 'register';
        if ($op === 'redeem') {
            return $this->status !== 'redeemed' && $this->status !== 'possible';
        }
        if ($op === 'confirm_order' && in_array(0, array_column($this->reply['lines'], 'quantity'), true)) {
            return true;
        }
        return $this->status === 'lapsed' || $this->status === 'passed_on' || (
            in_array($op, self::TAKING_OPS, true) && in_array($this->status, self::ENDED_STATUSES, true)
        );
    }
}
