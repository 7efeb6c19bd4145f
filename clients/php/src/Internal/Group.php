<?php

declare(strict_types=1);

namespace Headcount\Internal;

use Headcount\Names;
use Headcount\Result;
use InvalidArgumentException;

/**
 * The requests of one `ask` or `batch`, and which replies settle them. It does no I/O.
 *
 * Every push is a batch with a new id, and carries the oldest open requests in order. The daemon lets
 * no request of a message overtake another on the same event. So the order holds whichever pushes
 * are lost, repeated or answered `busy`.
 */
final class Group
{
    private const MAX_BATCH_REQUESTS = 1000;
    /** A message holds 1 MiB, of which the batch's own fields take less than 1 KiB. */
    private const MAX_BATCH_BYTES = 1023 * 1024;
    /** The daemon decides each push of such a request afresh, so another push may yet succeed. */
    private const UNREMEMBERED_REFUSALS = ['invalid', 'unknown_event', 'id_conflict'];

    /** @var list<Result> So far. */
    private array $results = [];
    /** @var array<int, string> The JSON of each request without a final result, by index. */
    private array $open = [];
    /** @var array<string, list<int>> By batch id, the indexes of the requests that it carries. */
    private array $unanswered = [];
    /** @var array<string, true> The ids of the pushes that failed but may still reach Redis. */
    private array $in_doubt = [];
    private string $latest_push = '';
    private bool $was_busy = false;

    /** @param iterable<array<string, mixed>> $requests */
    public function __construct(iterable $requests, float $timeout_s)
    {
        $timeout_at_s = round(microtime(true) + $timeout_s, 3);
        foreach ($requests as $request) {
            $request = Json::withoutNulls($request);
            $request['id'] ??= Names::newId();
            if (is_object($request['id'])) {
                $request['id'] = Json::decode(Json::encode($request['id']));
            }
            if (($request['deadline'] ?? null) === 'timeout') {
                $request['deadline'] = $timeout_at_s;
            }
            $this->open[] = $json = Json::encode($request);
            if (strlen($json) >= self::MAX_BATCH_BYTES) {
                throw new InvalidArgumentException('a request must be smaller than 1,023 KiB');
            }
            $this->results[] = new Result(['status' => 'silence', 'message' => 'No reply came in time.'], $request);
        }
    }

    /** @return list<Result> */
    public function results(): array
    {
        return $this->results;
    }

    public function isOpen(): bool
    {
        return (bool) $this->open;
    }

    /** The message for the oldest open requests, which becomes the latest push. */
    public function nextMessage(string $reply_key): string
    {
        $carried = [];
        $size_bytes = 0;
        foreach ($this->open as $index => $json) {
            $size_bytes += strlen($json) + 1;
            if (count($carried) === self::MAX_BATCH_REQUESTS || $size_bytes > self::MAX_BATCH_BYTES) {
                break;
            }
            $carried[$index] = $json;
        }
        $this->latest_push = Names::newId();
        $this->unanswered[$this->latest_push] = array_keys($carried);
        $head = Json::encode(['op' => 'batch', 'id' => $this->latest_push, 'reply_to' => $reply_key]);
        return substr($head, 0, -1) . ',"requests":[' . implode(',', $carried) . ']}';
    }

    public function doubtLatestPush(): void
    {
        $this->in_doubt[$this->latest_push] = true;
    }

    /** Tells the open requests why they have no decision. */
    public function noteCause(string $status, string $message): void
    {
        foreach (array_keys($this->open) as $index) {
            $this->note($index, ['status' => $status, 'message' => $message]);
        }
    }

    /** Takes the reply to a push, and returns whether to push again at once. */
    public function receive(string $json): bool
    {
        $batch = Json::decode($json);
        $indexes = $this->unanswered[$batch['id']] ?? [];
        unset($this->unanswered[$batch['id']], $this->in_doubt[$batch['id']]);
        if ($indexes && !isset($batch['replies'])) {
            $this->noteCause('error', "Its batch failed: {$batch['message']}");
            $this->open = [];
        }
        $is_latest = $batch['id'] === $this->latest_push;
        $goes_on = false;
        foreach ($indexes as $place => $index) {
            if (isset($this->open[$index])) {
                $goes_on = $this->take($index, $batch['replies'][$place], $is_latest) || $goes_on;
            }
        }
        return $goes_on && $is_latest;
    }

    /** @param array<string, mixed> $reply */
    private function take(int $index, array $reply, bool $is_latest): bool
    {
        if ($reply['status'] === 'busy') {
            $this->note($index, $reply);
            $gets_quick_try = !$this->was_busy;
            $this->was_busy = true;
            return $gets_quick_try;
        }
        if (empty($reply['truncated'])) {
            $this->settle($index, $reply, $is_latest);
        }
        return true;
    }

    /**
     * The latest push is decided after all that Redis took before it, so its reply is final.
     *
     * @param array<string, mixed> $reply
     */
    private function settle(int $index, array $reply, bool $is_latest): void
    {
        $op = $this->results[$index]->request['op'] ?? null;
        $is_read = is_string($op) && str_starts_with($op, 'get_');
        if (!$is_read && in_array($reply['status'], self::UNREMEMBERED_REFUSALS, true)) {
            if (!$is_latest) {
                return;
            }
            if ($this->in_doubt) {
                $message = "One push was answered {$reply['status']}, but another may still arrive.";
                $reply = ['status' => 'silence', 'message' => $message];
            }
        }
        $this->note($index, $reply);
        unset($this->open[$index]);
    }

    /** @param array<string, mixed> $reply */
    private function note(int $index, array $reply): void
    {
        $this->results[$index] = new Result($reply, $this->results[$index]->request);
    }
}
