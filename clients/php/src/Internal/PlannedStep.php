<?php

declare(strict_types=1);

namespace Headcount\Internal;

/** A step of a cart's request, with what it is about. */
final class PlannedStep
{
    /**
     * @param array<string, mixed> $step
     * @param int|null $held_index Null for a step that makes new registrations.
     */
    public function __construct(
        public readonly array $step,
        public readonly ?int $line_index,
        public readonly ?int $held_index,
    ) {
    }
}
