<?php

declare(strict_types=1);

namespace Wpgo\Companion;

/** A named lock of the current site, across all its PHP processes. The database frees it when a process dies. */
final class Lock
{
    private string $name;

    private function __construct(string $name)
    {
        $this->name = $name;
    }

    /**
     * Returns null if another process held the lock for all of $seconds.
     *
     * @throws DatabaseError
     */
    public static function take(string $name, int $seconds): ?self
    {
        // Names are shared by all databases of a server, and have at most 64 characters.
        $lock = new self('wpgo_' . sha1(DB_NAME . '.' . Database::table($name)));
        $taken = Database::value('SELECT GET_LOCK(%s, %d)', $lock->name, $seconds);
        // WordPress's SQLite driver only pretends, and answers '1=1'.
        if ($taken !== '0' && $taken !== '1') {
            throw new DatabaseError('the database gave no lock');
        }
        return $taken === '1' ? $lock : null;
    }

    /** @throws DatabaseError on a database that only pretends to lock, or frees one lock when it gives another. */
    public static function requireSupport(): void
    {
        $locks = [self::take(wp_generate_uuid4(), 0), self::take(wp_generate_uuid4(), 0)];
        $works = $locks[0] && $locks[1] && $locks[0]->isHeld();
        foreach (array_filter($locks) as $lock) {
            $lock->release();
        }
        if (!$works) {
            throw new DatabaseError('the database cannot hold two named locks at once');
        }
    }

    /** $wpdb reconnects without a word, and the lock is then gone. */
    public function isHeld(): bool
    {
        try {
            return Database::value('SELECT IS_USED_LOCK(%s) = CONNECTION_ID()', $this->name) === '1';
        } catch (DatabaseError $error) {
            return false;
        }
    }

    /** @throws DatabaseError */
    public function requireHeld(): void
    {
        if (!$this->isHeld()) {
            throw new DatabaseError('the database does not keep named locks');
        }
    }

    /** Ends the request if the lock is gone, since another may be doing the same work by now. */
    public function holdOrDie(): void
    {
        if (!$this->isHeld()) {
            wp_die('The database connection was lost in the middle of this write.', '', 500);
        }
    }

    public function release(): void
    {
        try {
            Database::run('SELECT RELEASE_LOCK(%s)', $this->name);
        } catch (DatabaseError $error) {
            return; // it goes with the connection
        }
    }
}
