<?php

declare(strict_types=1);

namespace Headcount;

use Headcount\Internal\Json;
use InvalidArgumentException;
use RuntimeException;

/**
 * A private MariaDB, Redis and daemon for an application's tests, which are ready when the constructor
 * returns. They end, and their data goes, with `close()`, with this object or with this process.
 */
final class Sandbox
{
    private const NOT_FOUND_STATUS = 127;

    public readonly string $redis_url;
    public readonly string $config;
    public readonly string $database_socket;

    /** @var resource|null */
    private $process;
    /** @var array<resource> */
    private array $pipes;
    /** @var resource */
    private $errors;

    public function __construct(private readonly string $program = 'headcount')
    {
        $this->errors = tmpfile() ?: throw new RuntimeException('cannot make a temporary file');
        $streams = [['pipe', 'r'], ['pipe', 'w'], $this->errors];
        $this->process = @proc_open([$program, 'sandbox', '--json'], $streams, $pipes) ?: throw $this->notFound();
        $this->pipes = $pipes;
        ['redis_url' => $this->redis_url, 'config' => $this->config, 'database_socket' => $this->database_socket]
            = Json::decode($this->readLine());
    }

    public function __destruct()
    {
        $this->close();
    }

    /** Moves the clock and stops it there. All that falls due has happened on return. */
    public function advance(float $seconds): void
    {
        $this->command(sprintf('advance %.6F', $seconds));
    }

    /** Empties everything, remembered ids too, and goes back to the real clock. */
    public function reset(): void
    {
        $this->command('reset');
    }

    public function close(): void
    {
        if ($this->process) {
            proc_terminate($this->process);
            $this->awaitEnd();
        }
    }

    private function command(string $line): void
    {
        if (!$this->process) {
            throw new RuntimeException('the sandbox is closed');
        }
        // If it has ended, the reading tells why.
        @fwrite($this->pipes[0], "$line\n");
        if (($answer = $this->readLine()) !== 'ok') {
            throw new InvalidArgumentException(preg_replace('/^error: /', '', $answer));
        }
    }

    private function readLine(): string
    {
        if (($line = fgets($this->pipes[1])) !== false) {
            return trim($line);
        }
        if ($this->awaitEnd() === self::NOT_FOUND_STATUS) {
            throw $this->notFound();
        }
        rewind($this->errors);
        throw new RuntimeException(trim("the sandbox has ended\n" . stream_get_contents($this->errors)));
    }

    private function awaitEnd(): int
    {
        [$process, $this->process] = [$this->process, null];
        return proc_close($process);
    }

    private function notFound(): RuntimeException
    {
        return new RuntimeException("cannot find $this->program: install the package headcount");
    }
}
