<?php

declare(strict_types=1);

namespace Headcount\Internal;

use DateTimeInterface;
use JsonSerializable;
use stdClass;
use Stringable;

/** JSON as the other languages' clients see it. PHP's arrays cannot tell {} from [], or {"0":1} from [1]. */
final class Json
{
    /** More than the daemon takes, so that the daemon is the one to refuse. */
    private const DEPTH = 2048;

    public static function encode(mixed $value): string
    {
        $flags = JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES | JSON_PRESERVE_ZERO_FRACTION;
        return json_encode(self::withText($value), $flags | JSON_THROW_ON_ERROR, self::DEPTH);
    }

    /** Every object becomes an array. */
    public static function decode(string $json): mixed
    {
        return json_decode($json, true, self::DEPTH, JSON_THROW_ON_ERROR);
    }

    /** An object that would pass for a list stays an object, so the value encodes as it was. */
    public static function decodeExactly(string $json): mixed
    {
        return self::withArrays(json_decode($json, false, self::DEPTH, JSON_THROW_ON_ERROR));
    }

    /** Unlike `===` it ignores the order of keys, and unlike `==` it tells "1e3" from "1000". */
    public static function same(mixed $one, mixed $other): bool
    {
        if ($one instanceof stdClass && $other instanceof stdClass) {
            return self::same((array) $one, (array) $other);
        }
        if (!is_array($one) || !is_array($other)) {
            return is_int($one) && is_float($other) || is_float($one) && is_int($other)
                ? $one == $other
                : $one === $other;
        }
        foreach ($one as $key => $value) {
            if (!array_key_exists($key, $other) || !self::same($value, $other[$key])) {
                return false;
            }
        }
        return count($one) === count($other);
    }

    /**
     * @param array<string, mixed> $fields
     * @return array<string, mixed>
     */
    public static function withoutNulls(array $fields): array
    {
        return array_filter($fields, fn (mixed $value): bool => $value !== null);
    }

    /**
     * The fields that an op's arguments give. `array_filter` and its like leave holes in a list's keys,
     * which would make it an object. Only `data` may be meant as one.
     *
     * @param array<string, mixed> $arguments
     * @return array<string, mixed>
     */
    public static function fields(array $arguments): array
    {
        foreach ($arguments as $name => $value) {
            if ($name !== 'data' && is_array($value) && !array_filter(array_keys($value), is_string(...))) {
                $arguments[$name] = array_values($value);
            }
        }
        return self::withoutNulls($arguments);
    }

    /** Turns times, and names such as UUID objects, into strings. */
    private static function withText(mixed $value): mixed
    {
        return match (true) {
            is_array($value) => array_map(self::withText(...), $value),
            $value instanceof stdClass => (object) self::withText((array) $value),
            $value instanceof DateTimeInterface => $value->format('Y-m-d\TH:i:s.uP'),
            $value instanceof Stringable && !$value instanceof JsonSerializable => (string) $value,
            default => $value,
        };
    }

    private static function withArrays(mixed $value): mixed
    {
        if (!is_array($value) && !is_object($value)) {
            return $value;
        }
        $items = array_map(self::withArrays(...), (array) $value);
        return is_object($value) && array_is_list($items) ? (object) $items : $items;
    }
}
