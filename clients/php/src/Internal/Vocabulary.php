<?php

// Made by ./dev generate from `headcount schema`. Do not edit.

declare(strict_types=1);

namespace Headcount\Internal;

/** The words that this client knows, by where they go. */
final class Vocabulary
{
    public const WORDS = [
        'op' => [
            'register', 'hold', 'confirm', 'extend', 'release', 'cancel', 'redeem', 'unredeem',
            'change', 'admit', 'restock', 'get_registration', 'get_code', 'get_event', 'set_event',
            'add_codes', 'void_codes', 'add_seats', 'block_seats', 'remove_seats', 'draw',
            'cancel_event', 'delete_event', 'erase', 'archive', 'all', 'any',
        ],
        'step' => [
            'register', 'hold', 'confirm', 'extend', 'release', 'cancel', 'redeem', 'unredeem',
            'change', 'admit', 'restock', 'get_registration', 'block_seats', 'all', 'any',
        ],
        'only_if' => [
            'state', 'user', 'quantity', 'redeemed', 'options',
        ],
        'override' => [
            'window', 'line', 'user_limit', 'lone_seats',
        ],
        'register' => [
            'event', 'user', 'code', 'quantity', 'min_quantity', 'wait', 'data', 'options',
            'override', 'priority', 'seats', 'together',
        ],
        'hold' => [
            'event', 'user', 'code', 'quantity', 'min_quantity', 'seconds', 'wait', 'data',
            'options', 'override', 'priority', 'seats', 'together',
        ],
        'confirm' => [
            'event', 'registration', 'quantity', 'late', 'only_if', 'override',
        ],
        'extend' => [
            'event', 'registration', 'seconds', 'only_if',
        ],
        'release' => [
            'event', 'registration', 'only_if',
        ],
        'cancel' => [
            'event', 'registration', 'quantity', 'keep', 'codes', 'only_if', 'reuse', 'seats',
        ],
        'redeem' => [
            'event', 'registration', 'user', 'code', 'quantity', 'only_if',
        ],
        'unredeem' => [
            'event', 'registration', 'code', 'quantity', 'only_if',
        ],
        'change' => [
            'event', 'registration', 'user', 'quantity', 'data', 'options', 'wait', 'only_if',
            'override', 'replace_codes', 'seats', 'together', 'add',
        ],
        'admit' => [
            'event', 'registration', 'only_if',
        ],
        'restock' => [
            'event', 'producer', 'quantity', 'options', 'on_hand', 'only_free', 'create',
            'on_shelf', 'skip_unchanged', 'only_if',
        ],
        'get_registration' => [
            'event', 'registration', 'only_if',
        ],
        'get_code' => [
            'event', 'code',
        ],
        'get_event' => [
            'event',
        ],
        'set_event' => [
            'event', 'options', 'remove_options', 'capacity', 'max_per_user', 'opens_at',
            'closes_at', 'codes_expire_at', 'hold_seconds', 'offer_seconds', 'waitlist',
            'waitlist_order', 'codes', 'case_sensitive', 'recount', 'changes_until',
            'promote_until', 'entries_until', 'draw', 'seats', 'no_lone_seats',
        ],
        'add_codes' => [
            'event', 'codes', 'expires_at',
        ],
        'void_codes' => [
            'event', 'codes',
        ],
        'add_seats' => [
            'event', 'row', 'labels', 'from', 'to', 'option', 'after',
        ],
        'block_seats' => [
            'event', 'seats', 'blocked',
        ],
        'remove_seats' => [
            'event', 'seats',
        ],
        'draw' => [
            'event', 'seed',
        ],
        'cancel_event' => [
            'event',
        ],
        'delete_event' => [
            'event', 'force',
        ],
        'erase' => [
            'event', 'user', 'cancel', 'withdraw',
        ],
        'archive' => [
            'event', 'before', 'sales',
        ],
        'all' => [
            'steps',
        ],
        'any' => [
            'steps', 'quantity',
        ],
    ];
}
