<?php

declare(strict_types=1);

namespace Headcount\Transport;

use InvalidArgumentException;
use SensitiveParameter;

/** What a Redis URL says. */
final class Address
{
    public readonly bool $uses_tls;
    public readonly string $host;
    public readonly int $port;
    /** @var list<non-empty-list<string>> The commands that log in and choose the database. */
    public readonly array $greeting;

    public function __construct(#[SensitiveParameter] string $url)
    {
        $parts = parse_url($url) ?: [];
        $scheme = strtolower($parts['scheme'] ?? '');
        if (
            !in_array($scheme, ['redis', 'rediss'], true) || !isset($parts['host']) || isset($parts['query'])
            || !preg_match('~^/?(\d*)$~', $parts['path'] ?? '', $database)
        ) {
            throw new InvalidArgumentException('the URL must be redis[s]://[USER:PASSWORD@]HOST[:PORT][/DATABASE]');
        }
        $this->uses_tls = $scheme === 'rediss';
        $this->host = trim($parts['host'], '[]');
        $this->port = $parts['port'] ?? 6379;
        $user = rawurldecode($parts['user'] ?? '');
        $this->greeting = [
            ...isset($parts['pass']) ? [['AUTH', $user === '' ? 'default' : $user, rawurldecode($parts['pass'])]] : [],
            ...(int) $database[1] ? [['SELECT', $database[1]]] : [],
        ];
    }

    /** No other login or database shares the connection, nor the application, nor a forked child. */
    public function persistentId(): string
    {
        return 'headcount-' . hash('sha256', serialize([$this->uses_tls, $this->greeting, getmypid()]));
    }
}
