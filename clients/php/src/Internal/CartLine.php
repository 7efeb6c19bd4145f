<?php

declare(strict_types=1);

namespace Headcount\Internal;

use Headcount\Names;

/** What one line of a cart asks for. */
final class CartLine
{
    /**
     * Only these lines are ever changed in place. Any other is released and held anew.
     *
     * @param array<string, mixed> $line
     */
    public static function isResizable(array $line): bool
    {
        return !array_intersect(array_keys($line), ['steps', 'min_quantity', 'seats', 'code']);
    }

    /** @param array<string, mixed> $line */
    public static function quantity(array $line): int
    {
        return (int) ($line['quantity'] ?? max(1, count(array_unique((array) ($line['seats'] ?? [])))));
    }

    /**
     * @param array<string, mixed> $line
     * @return array{quantity?: int}
     */
    public static function quantityGuard(array $line): array
    {
        return self::isResizable($line) ? ['quantity' => self::quantity($line)] : [];
    }

    /**
     * The registrations that the line can have, if its step is named `name`.
     *
     * @param array<string, mixed> $line
     * @return list<array{event: mixed, registration: string}>
     */
    public static function possibleParts(array $line, string $name): array
    {
        if (!isset($line['steps'])) {
            return [['event' => $line['event'], 'registration' => $name]];
        }
        $parts = [];
        foreach ($line['steps'] as $index => $step) {
            $parts[] = ['event' => $step['event'], 'registration' => "$name." . ($index + 1)];
        }
        return $parts;
    }

    /**
     * Whether these registrations are what the line asks for. A hold does not show its code.
     *
     * @param array<string, mixed> $line
     * @param list<array<string, mixed>> $found
     */
    public static function isShownBy(array $line, array $found): bool
    {
        $asked = $line['steps'][0] ?? $line;
        [$most, $has] = [self::quantity($line), array_sum(array_column($found, 'quantity'))];
        return !isset($asked['code']) && (int) ($line['min_quantity'] ?? $most) <= $has && $has <= $most
            && !array_filter($found, fn (array $reply): bool => !self::hasDetails($asked, $reply));
    }

    /**
     * Seats bring their price class with them.
     *
     * @param array<string, mixed> $asked
     * @param array<string, mixed> $reply
     */
    private static function hasDetails(array $asked, array $reply): bool
    {
        [$wanted, $has] = [(array) ($asked['options'] ?? []), $reply['options'] ?? []];
        return Names::userKey($asked['user'] ?? '') === Names::userKey($reply['user'] ?? '')
            && !array_diff((array) ($asked['seats'] ?? []), $reply['seats'] ?? [])
            && Json::same(Json::decode(Json::encode($asked['data'] ?? null)), $reply['data'] ?? null)
            && !array_diff($wanted, $has)
            && (isset($reply['seats']) || !array_diff($has, $wanted));
    }
}
