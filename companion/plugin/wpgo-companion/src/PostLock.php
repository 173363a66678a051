<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_REST_Request;

/**
 * Holds a post for one REST write. Writes without a condition take it too: WordPress
 * writes the whole row back, so one of them could undo a conditional write to another field.
 */
final class PostLock
{
    private const WAIT_SECONDS = 15;

    private int $id;
    private Lock $lock;

    /** @throws Refusal|DatabaseError */
    public function __construct(int $id)
    {
        $lock = Lock::take("post_$id", self::WAIT_SECONDS);
        if (!$lock) {
            throw Refusal::postBusy();
        }
        $this->id = $id;
        $this->lock = $lock;
        PostTag::refresh($id);
    }

    /** Returns '' for a request without one. */
    public static function conditionOf(WP_REST_Request $request): string
    {
        return trim((string) ($request->get_header(Guard::TAG_HEADER) ?: $request->get_header('If-Match')));
    }

    /** @throws Refusal|DatabaseError */
    public function check(string $condition): void
    {
        $this->lock->requireHeld();
        if (!PostTag::matches($this->id, $condition)) {
            throw Refusal::postChanged();
        }
        add_action('pre_post_update', [$this, 'confirm'], PHP_INT_MAX);
    }

    public function confirm(int $id): void
    {
        if ($id === $this->id) {
            $this->lock->holdOrDie();
        }
    }

    public function release(): void
    {
        remove_action('pre_post_update', [$this, 'confirm'], PHP_INT_MAX);
        $this->lock->release();
    }
}
