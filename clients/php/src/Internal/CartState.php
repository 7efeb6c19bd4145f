<?php

declare(strict_types=1);

namespace Headcount\Internal;

/** What a cart knows of its holds. The properties are the stored form's `state`. */
final class CartState
{
    /**
     * @param list<array{line: array<string, mixed>|null, parts: list<array<string, mixed>>, lost?: bool}> $held
     *     Each has the line as it was held, or null if its registrations are not what the cart shows.
     * @param string|null $held_by The id of the last request that held the cart.
     * @param int $next_edit 0 until the cart is known to be held, or its own id is used up.
     * @param list<array<string, mixed>>|null $pending The lines of a hold that is undecided.
     * @param list<string> $refused_attempts Those of `confirm` whose edit was refused since the last hold.
     */
    public function __construct(
        public array $held = [],
        public ?string $held_by = null,
        public int $next_edit = 0,
        public ?array $pending = null,
        public array $refused_attempts = [],
    ) {
    }

    /** @param list<array{line: array<string, mixed>|null, parts: list<array<string, mixed>>}> $held */
    public function noteHeld(array $held, string $held_by): void
    {
        [$this->held, $this->held_by, $this->next_edit] = [$held, $held_by, max($this->next_edit, 1)];
        $this->refused_attempts = [];
    }

    public function forget(): void
    {
        [$this->held, $this->held_by, $this->next_edit, $this->pending] = [[], null, 0, null];
    }
}
