<?php

declare(strict_types=1);

namespace Headcount;

/** Changes of `event` were missed. If it is null, any entries may have been. */
final class Gap
{
    public function __construct(public readonly ?string $event)
    {
    }
}
