<?php

declare(strict_types=1);

namespace Headcount;

use InvalidArgumentException;
use Normalizer;
use Stringable;

/** Making ids, and comparing users as the daemon does. */
final class Names
{
    /** Unicode's White_Space. */
    private const SPACE = '[\t-\r\x{85}\p{Z}]';

    /** A UUID of version 7. These sort by time, so new rows land together in the index. */
    public static function newId(): string
    {
        $bytes = substr(pack('J', (int) (microtime(true) * 1000)), 2) . random_bytes(10);
        $bytes[6] = chr(0x70 | ord($bytes[6]) & 0x0f);
        $bytes[8] = chr(0x80 | ord($bytes[8]) & 0x3f);
        return vsprintf('%s%s-%s-%s-%s-%s%s%s', str_split(bin2hex($bytes), 4));
    }

    /** What the column `user_key` of headcount_roster holds for this user. */
    public static function userKey(string|int|Stringable $user, bool $case_sensitive = false): string
    {
        $space = self::SPACE;
        $trimmed = preg_replace("/\\A$space++|(?<!$space)$space++\\z/u", '', (string) $user)
            ?? throw new InvalidArgumentException('a user must be UTF-8');
        if ($case_sensitive) {
            return $trimmed;
        }
        $decomposed = (string) Normalizer::normalize($trimmed, Normalizer::NFD);
        return (string) Normalizer::normalize(mb_convert_case($decomposed, MB_CASE_FOLD, 'UTF-8'));
    }
}
