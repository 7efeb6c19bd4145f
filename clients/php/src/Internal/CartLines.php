<?php

declare(strict_types=1);

namespace Headcount\Internal;

use Headcount\Names;
use InvalidArgumentException;

/**
 * A cart's lines, and how they differ from those of its order. It does no I/O.
 *
 * A line has a `name`, the fields of an order's line, and perhaps the order's `user` and `seconds`.
 *
 * @phpstan-type Line array<string, mixed>
 */
final class CartLines
{
    /**
     * A copy that compares the same before and after it has been stored.
     *
     * @param array<Line> $lines
     * @return list<Line>
     */
    public static function plain(array $lines): array
    {
        return Json::decodeExactly(Json::encode(array_map(Json::fields(...), array_values($lines))));
    }

    /**
     * @param list<Line> $lines
     * @return array<Line>
     */
    public static function byName(array $lines): array
    {
        return array_column($lines, null, 'name');
    }

    /**
     * @param Line $line
     * @return Line
     */
    public static function without(array $line, string ...$fields): array
    {
        return array_diff_key($line, array_flip($fields));
    }

    /** @param Line $line */
    public static function quantityOf(array $line): int
    {
        return (int) ($line['quantity'] ?? max(1, count(array_unique((array) ($line['seats'] ?? [])))));
    }

    /**
     * The lines that are new or changed, and a line of quantity 0 for each that has gone.
     *
     * @param list<Line> $sent
     * @param list<Line> $lines
     * @return list<Line>
     */
    public static function editsBetween(array $sent, array $lines): array
    {
        $before = self::byName($sent);
        $changed = array_filter($lines, fn (array $line): bool => !Json::same($line, $before[$line['name']] ?? null));
        $gone = array_column(array_diff_key($before, self::byName($lines)), 'name');
        return [...$changed, ...array_map(fn (string $name): array => ['name' => $name, 'quantity' => 0], $gone)];
    }

    /**
     * @param list<Line> $lines
     * @param list<Line> $edits
     * @return list<Line>
     */
    public static function edited(array $lines, array $edits): array
    {
        $stays = fn (array $line): bool => ($line['quantity'] ?? null) !== 0;
        return array_values(array_filter(self::byName([...$lines, ...$edits]), $stays));
    }

    /**
     * Only a new line's `seconds` count, since an edit gives no more time.
     *
     * @param list<Line> $sent
     * @param list<Line> $edits
     * @return array<string, mixed>
     */
    public static function setOrderFields(array $sent, array $edits): array
    {
        [$lines, $users] = [self::byName($edits), array_column($edits, 'user')];
        if (count(array_unique(array_map(Names::userKey(...), $users))) > 1) {
            throw new InvalidArgumentException('all lines of a cart must have the same user');
        }
        $seconds = array_column(array_diff_key($lines, self::byName($sent)), 'seconds');
        $fields_of = fn (array $line): object => (object) self::without($line, 'name', 'user', 'seconds');
        return [
            'lines' => (object) array_map($fields_of, $lines),
            'user' => $users[0] ?? null,
            'seconds' => $seconds ? min($seconds) : null,
        ];
    }

    /**
     * A known line keeps its place and what no reply shows.
     *
     * @param array<array<string, mixed>> $shown A reply's `lines`.
     * @param list<Line> $known
     * @return list<Line>
     */
    public static function ofOrder(array $shown, array $known): array
    {
        $known = self::byName($known);
        return array_map(
            fn (string|int $name): array => self::asShown((string) $name, $shown[$name], $known[$name] ?? []),
            array_keys(array_intersect_key($known + $shown, $shown)),
        );
    }

    /**
     * @param array<string, mixed> $shown
     * @param Line $line As the cart knows it, or empty.
     * @return Line
     */
    private static function asShown(string $name, array $shown, array $line): array
    {
        [$quantity, $events] = [$shown['quantity'], array_column($shown['parts'], 'event')];
        if (array_diff($events, (array) ($line['events'] ?? $line['event'] ?? []))) {
            $line = ['name' => $name, 'quantity' => $quantity ?: 1, 'coupon' => $shown['coupon'] ?? null]
                + (count($events) === 1 ? ['event' => $events[0]] : ['events' => $events]);
        }
        $is_own = fn (array $part): bool => in_array($part['status'], ['held', 'expired', 'confirmed'], true);
        if (!$part = current(array_filter($shown['parts'], $is_own))) {
            return Json::withoutNulls($line);
        }
        if ($quantity < ($line['min_quantity'] ?? self::quantityOf($line)) || $quantity > self::quantityOf($line)) {
            $line['quantity'] = $quantity;
        }
        if (isset($part['truncated'])) {
            return Json::withoutNulls($line);
        }
        // Seats bring options of their own, which the line did not ask for.
        foreach (['options', 'seats'] as $field) {
            [$asked, $has] = [(array) ($line[$field] ?? []), $part[$field] ?? []];
            if (array_diff($asked, $has) || !isset($part['seats']) && array_diff($has, $asked)) {
                $line[$field] = $part[$field] ?? null;
            }
        }
        // A reply cannot tell {} from [], so the line's own `data` is the better one.
        if (!Json::same(Json::decode(Json::encode($line['data'] ?? null)), $part['data'] ?? null)) {
            $line['data'] = $part['data'] ?? null;
        }
        return Json::withoutNulls($line);
    }
}
