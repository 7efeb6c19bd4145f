<?php

declare(strict_types=1);

namespace Headcount\Transport;

use Headcount\RedisFailure;
use Predis\Command\RawCommand;
use Predis\Connection\ConnectionInterface;
use Predis\Connection\Parameters;
use Predis\Connection\ParametersInterface;
use Predis\Connection\Resource\Stream;
use Predis\Connection\Resource\StreamFactory;
use Predis\Connection\StreamConnection;
use Predis\Response\ErrorInterface;
use RuntimeException;

final class PredisConnection implements Connection
{
    /** @param resource|null $socket That of a connection that came from an Address. */
    public function __construct(
        private readonly ConnectionInterface $connection,
        private readonly mixed $socket = null,
    ) {
    }

    /** It uses no Predis\Client, which in version 3 greets Redis before a read timeout can be set. */
    public static function open(Address $address, bool $persistent, float $timeout_s): self
    {
        $parameters = new Parameters([
            'scheme' => $address->uses_tls ? 'tls' : 'tcp',
            'host' => $address->host,
            'port' => $address->port,
            'timeout' => $timeout_s,
            'persistent' => $persistent ? $address->persistentId() : false,
        ]);
        if (!class_exists(StreamFactory::class)) {
            $connection = new StreamConnection($parameters);
            // Predis 2 would keep another persistent connection for each new object.
            if (isset($parameters->conn_uid)) {
                $parameters->conn_uid = null;
            }
            return new self($connection, $connection->getResource());
        }
        // Predis 3 hides the socket of its connections, so it is given one that is already open.
        $socket = (new StreamFactory())->createStream($parameters)->detach();
        $connection = new StreamConnection($parameters, self::factoryOf($socket));
        $connection->connect();
        return new self($connection, $socket);
    }

    public function send(array $words, string $key): mixed
    {
        $command = RawCommand::create(...$words);
        // Predis does not know where a stream's commands have their key.
        if (method_exists($this->connection, 'getClusterStrategy')) {
            $command->setSlot($this->connection->getClusterStrategy()->getSlotByKey($key));
        }
        try {
            $answer = $this->connection->executeCommand($command);
        } catch (RuntimeException $error) { // Predis 3 lets some errors of its streams through.
            throw RedisFailure::lost($error->getMessage());
        }
        return $answer instanceof ErrorInterface ? throw RedisFailure::refused($answer->getMessage()) : $answer;
    }

    public function setReadTimeout(float $timeout_s): void
    {
        stream_set_timeout($this->socket, 0, (int) ($timeout_s * 1e6));
    }

    public function close(): void
    {
        $this->connection->disconnect();
    }

    /** @param resource $socket */
    private static function factoryOf(mixed $socket): StreamFactory
    {
        $stream = new class ($socket) extends Stream {
            /** Predis 3 would read for ever from a socket that was closed in the middle of an answer. */
            public function read(int $length): string
            {
                $bytes = parent::read($length);
                return $bytes === '' && $length ? throw new RuntimeException('the connection was closed') : $bytes;
            }
        };
        return new class ($stream) extends StreamFactory {
            public function __construct(private readonly Stream $stream)
            {
            }

            public function createStream(ParametersInterface $parameters): Stream
            {
                return $this->stream;
            }
        };
    }
}
