<?php

declare(strict_types=1);

namespace Headcount;

enum Outcome: string
{
    /** It took effect. A registration may still be `waiting` or `entered`. */
    case Success = 'success';
    /** It changed nothing. */
    case Refusal = 'refusal';
    /** It took effect when it was sent before, but its places have ended or been passed on. */
    case Lapsed = 'lapsed';
    /** It may have taken effect, or may yet. Send `request` again. */
    case Undecided = 'undecided';
}
