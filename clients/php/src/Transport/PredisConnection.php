<?php

declare(strict_types=1);

namespace Headcount\Transport;

use Headcount\RedisFailure;
use Predis\Client;
use Predis\Command\RawCommand;
use Predis\Response\ErrorInterface;

final class PredisConnection implements Connection
{
    public function __construct(private readonly Client $redis)
    {
    }

    public static function open(Address $address, bool $persistent, float $timeout_s): self
    {
        $redis = new Client([
            'scheme' => $address->uses_tls ? 'tls' : 'tcp',
            'host' => $address->host,
            'port' => $address->port,
            'timeout' => $timeout_s,
            'persistent' => $persistent ? $address->persistentId() : false,
        ]);
        $redis->connect();
        return new self($redis);
    }

    public function send(array $words, string $key): mixed
    {
        [$connection, $command] = [$this->redis->getConnection(), RawCommand::create(...$words)];
        // Predis does not know where a stream's commands have their key.
        if (method_exists($connection, 'getClusterStrategy')) {
            $command->setSlot($connection->getClusterStrategy()->getSlotByKey($key));
        }
        $answer = $connection->executeCommand($command);
        return $answer instanceof ErrorInterface ? throw RedisFailure::refused($answer->getMessage()) : $answer;
    }

    public function setReadTimeout(float $timeout_s): void
    {
        stream_set_timeout($this->redis->getConnection()->getResource(), 0, (int) ($timeout_s * 1e6));
    }

    public function close(): void
    {
        $this->redis->disconnect();
    }
}
