<?php

declare(strict_types=1);

namespace Headcount;

use Generator;
use Headcount\Internal\Json;
use Headcount\Transport\Link;
use IteratorAggregate;

/**
 * Gives each entry of a stream once, and a Gap where some were missed. Unless `follow`, it ends when it
 * has caught up.
 *
 * Repeats are known by the entries that came lately, which are read again on resuming. Numbers alone
 * would not do for the feed, because they start again from 1 when an event is deleted and made anew.
 *
 * @implements IteratorAggregate<int, array<string, mixed>|Gap>
 */
final class Consumer implements IteratorAggregate
{
    private const START = '0-0';
    private const PAGE_ENTRIES = 1000;
    /** The daemon repeats only its latest delivery, which is far smaller than this. */
    private const RECENT_ENTRIES = 20_000;

    /** That of the entry last given. Save it once the entry is dealt with. */
    public string $position;
    /** @var array<int> In the feed, each event's last number. */
    public array $numbers;

    /** If so, an event that is not in `numbers` must start at 1. */
    private bool $knows_all_events;
    private bool $must_recall;
    /** @var array<true> */
    private array $recent = [];
    /** @var array<true> */
    private array $older = [];
    /** @var array<array{int, string}> The number and the time of the latest change of each event. */
    private array $latest = [];

    /** @param array<int>|null $numbers */
    public function __construct(
        private readonly Link $link,
        private readonly string $key,
        ?string $after,
        ?array $numbers,
        private readonly bool $follow,
    ) {
        $this->position = $after ?: self::START;
        $this->numbers = $numbers ?? [];
        $this->must_recall = $this->position !== self::START;
        $this->knows_all_events = $numbers !== null || !$this->must_recall;
    }

    public function getIterator(): Generator
    {
        $page = null;
        do {
            $read = fn (bool $has_failed): array => $this->read(is_waiting: $page === [] && !$has_failed);
            [$page, $earlier] = Link::patiently($this->key, $read);
            // With `yield from`, the keys would start again on each page.
            foreach ($this->take($page, $earlier) as $item) {
                yield $item;
            }
        } while ($page || $this->follow);
    }

    /**
     * The next page, and what lies before it, newest first. Only a consumer that waits at the end of the
     * stream cannot be overtaken by its trimming, and need not look back.
     *
     * @return array{array<string, string>, array<string, string>|null}
     */
    private function read(bool $is_waiting): array
    {
        if ($is_waiting) {
            $this->link->awaitEntry($this->key, $this->position);
        }
        $page = $this->link->range('XRANGE', $this->key, "($this->position", '+', self::PAGE_ENTRIES);
        if ($is_waiting || $this->position === self::START) {
            return [$page, null];
        }
        $count = $this->must_recall ? self::RECENT_ENTRIES : 1;
        return [$page, $this->link->range('XREVRANGE', $this->key, $this->position, '-', $count)];
    }

    /**
     * @param array<string, string> $page
     * @param array<string, string>|null $earlier
     */
    private function take(array $page, ?array $earlier): Generator
    {
        if ($this->must_recall) {
            $this->recall($earlier ?? []);
        }
        if ($earlier === []) {
            $this->position = self::START;
            yield new Gap(null);
        }
        foreach ($page as $position => $json) {
            $entry = Json::decode($json);
            if (self::isGap($entry)) {
                // The database has gone back, so any number may come again, for another change.
                $this->numbers = $this->latest = $this->recent = $this->older = [];
                $this->knows_all_events = false;
                $this->position = $position;
                yield new Gap(null);
                continue;
            }
            $identity = self::identity($entry);
            $is_new = !isset($this->recent[$identity]) && !isset($this->older[$identity]);
            if ($is_new && !isset($entry['notice'])) {
                if ($this->followsGap($entry['event'], $entry['number'], $entry['at'])) {
                    yield new Gap($entry['event']);
                }
                $is_new = $this->count($entry);
            }
            $this->remember($identity);
            $this->position = $position;
            if ($is_new) {
                yield $entry;
            }
        }
    }

    /** @param array<string, string> $newest_first */
    private function recall(array $newest_first): void
    {
        $this->must_recall = false;
        foreach (array_reverse($newest_first) as $json) {
            $entry = Json::decode($json);
            $identity = self::identity($entry);
            if (self::isGap($entry)) {
                $this->numbers = $this->knows_all_events ? $this->numbers : [];
                $this->latest = $this->recent = [];
            } elseif (!$this->knows_all_events && !isset($entry['notice']) && !isset($this->recent[$identity])) {
                $this->count($entry);
            }
            $this->recent[$identity] = true;
        }
    }

    /** @param array<string, mixed> $entry */
    private static function isGap(array $entry): bool
    {
        return ($entry['type'] ?? null) === 'gap';
    }

    /** @param array<string, mixed> $entry */
    private static function identity(array $entry): string
    {
        return hash('xxh128', serialize($entry['notice'] ?? $entry), true);
    }

    private function remember(string $identity): void
    {
        if (count($this->recent) >= self::RECENT_ENTRIES) {
            [$this->older, $this->recent] = [$this->recent, []];
        }
        $this->recent[$identity] = true;
    }

    private function followsGap(string $event, int $number, string $at): bool
    {
        if (!isset($this->numbers[$event])) {
            return $this->knows_all_events && $number > 1;
        }
        [$latest_number, $latest_at] = $this->latest[$event] ?? [0, ''];
        if ($number <= $latest_number && $latest_number === $this->numbers[$event] && $at > $latest_at) {
            // A lower number at a later time: the deletion between the two was missed.
            unset($this->numbers[$event]);
            return true;
        }
        return $number > $this->numbers[$event] + 1;
    }

    /**
     * Returns whether it lies beyond its event's number.
     *
     * @param array<string, mixed> $change
     */
    private function count(array $change): bool
    {
        ['event' => $event, 'number' => $number] = $change;
        if ($number <= ($this->numbers[$event] ?? 0)) {
            return false;
        }
        if ($change['cause'] === 'delete_event') {
            unset($this->numbers[$event], $this->latest[$event]);
        } else {
            $this->numbers[$event] = $number;
            $this->latest[$event] = [$number, $change['at']];
        }
        return true;
    }
}
