<?php

declare(strict_types=1);

namespace Headcount\Internal;

/** Tells a mistake from a word that this client knows and the daemon does not know yet. */
final class OldDaemon
{
    public const TOO_OLD = 'The headcount daemon is too old for ';

    /**
     * The same reply, with a plainer message if the daemon's age is its cause.
     *
     * @param array<string, mixed> $request
     * @param array<string, mixed> $reply
     * @return array<string, mixed>
     */
    public static function explainAge(array $request, array $reply): array
    {
        if ($reply['status'] === 'invalid' && $novelty = self::findNovelty($request, $reply)) {
            $reply['message'] = self::TOO_OLD . "$novelty. Upgrade it to this client's version.";
        }
        return $reply;
    }

    /**
     * @param array<string, mixed> $request
     * @param array<string, mixed> $reply
     */
    private static function findNovelty(array $request, array $reply): ?string
    {
        [$message, $field, $is_step] = [$reply['message'], $reply['field'] ?? null, isset($reply['step'])];
        $refused = $is_step ? (array) ((array) $request['steps'])[$reply['step'] - 1] : $request;
        $op = $refused['op'] ?? null;
        if (preg_match('/^\w+ is not a field of (\w+)/', $message, $found)) {
            return self::isKnown($field, $found[1]) ? "the field $field of $found[1]" : null;
        }
        if (str_starts_with($message, 'op must be') && self::isNew($op, $is_step ? 'step' : 'op', $message)) {
            return "the op $op" . ($is_step ? ' as a step' : '');
        }
        if (preg_match('/^only_if (\w+) is neither/', $message, $found)) {
            return self::isKnown($found[1], 'only_if') ? "$found[1] in only_if" : null;
        }
        if (str_starts_with($message, 'override must be')) {
            foreach ((array) ($refused['override'] ?? []) as $rule) {
                if (self::isNew($rule, 'override', $message)) {
                    return "the override $rule";
                }
            }
        }
        return null;
    }

    private static function isKnown(mixed $word, string $place): bool
    {
        return in_array($word, Vocabulary::WORDS[$place] ?? [], true);
    }

    /** The message lists the words that the daemon takes. */
    private static function isNew(mixed $word, string $place, string $message): bool
    {
        return self::isKnown($word, $place) && !preg_match("/\\b$word\\b/", $message);
    }
}
