<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use stdClass;

/**
 * The rows of the change log. A row gets its place, seq, only when a reader finds it committed:
 * an id is taken before the commit, so a cursor on ids would skip the rows of a slow transaction.
 */
final class ChangeTable
{
    public const NAME = 'changes';
    public const LINES = [
        'id bigint(20) unsigned NOT NULL AUTO_INCREMENT',
        'seq bigint(20) unsigned DEFAULT NULL',
        'kind varchar(8) NOT NULL',
        'type varchar(32) NOT NULL',
        'item bigint(20) unsigned NOT NULL',
        'access varchar(10) NOT NULL',
        'owner bigint(20) unsigned NOT NULL',
        'spreads tinyint(1) NOT NULL',
        'logged bigint(20) unsigned NOT NULL',
        'PRIMARY KEY  (id)',
        'UNIQUE KEY seq (seq)',
    ];

    public const DAYS = 14;

    private const STEP_ROWS = 1000;
    private const LOCK_SECONDS = 20;

    /**
     * @param iterable<Change> $changes
     * @throws DatabaseError
     */
    public static function add(iterable $changes): void
    {
        Schema::requireCurrent();
        $chunk = [];
        foreach ($changes as $change) {
            if (count($chunk) === self::STEP_ROWS) {
                self::insert($chunk);
                $chunk = [];
            }
            $chunk[] = $change;
        }
        if ($chunk !== []) {
            self::insert($chunk);
        }
    }

    /**
     * Gives a place to every row that is committed by now, and returns the last row.
     *
     * @throws DatabaseError
     */
    public static function number(): stdClass
    {
        Schema::requireCurrent();
        $lock = Lock::take(self::NAME, self::LOCK_SECONDS);
        if (!$lock) {
            throw new DatabaseError('another request holds the change log');
        }
        try {
            self::spread();
            if (self::last() === null) {
                self::add([new Change('start', '', 0, Change::CLOSED, 0)]); // so that every cursor names a row
            }
            do {
                $rows = Database::rows('SELECT * FROM ' . self::table() . ' WHERE seq IS NULL AND spreads = 0 ORDER BY id LIMIT %d', self::STEP_ROWS);
                self::place($rows, $lock);
            } while (count($rows) === self::STEP_ROWS);
            $last = self::last();
            if ($last === null) {
                throw new DatabaseError('the change log keeps no rows');
            }
            return $last;
        } finally {
            $lock->release();
        }
    }

    /**
     * Returns the row at $seq, if it is still there, and those that follow it.
     *
     * @return list<stdClass>
     * @throws DatabaseError
     */
    public static function from(int $seq, int $limit): array
    {
        return Database::rows('SELECT * FROM ' . self::table() . ' WHERE seq >= %d ORDER BY seq LIMIT %d', $seq, $limit + 1);
    }

    public static function changeOf(stdClass $row): Change
    {
        return new Change($row->kind, $row->type, (int) $row->item, $row->access, (int) $row->owner);
    }

    /**
     * Deletes from the start only, so a cursor whose row is there has lost nothing.
     * The last of the old rows stays, since a reader who is up to date may stand on it.
     *
     * @throws DatabaseError
     */
    public static function prune(): void
    {
        $last = (int) self::number()->seq;
        $since = (time() - self::DAYS * DAY_IN_SECONDS) * 1000000;
        $recent = Database::value('SELECT seq FROM ' . self::table() . ' WHERE seq IS NOT NULL AND logged >= %d ORDER BY seq LIMIT 1', $since);
        $kept = (int) Database::value('SELECT MAX(seq) FROM ' . self::table() . ' WHERE seq < %d', (int) ($recent ?? $last + 1));
        do {
            $deleted = Database::run('DELETE FROM ' . self::table() . ' WHERE seq < %d ORDER BY seq LIMIT %d', $kept, self::STEP_ROWS);
        } while ($deleted === self::STEP_ROWS);
    }

    /** @param non-empty-list<Change> $changes */
    private static function insert(array $changes): void
    {
        $now = (int) (microtime(true) * 1000000);
        Database::run(
            'INSERT INTO ' . self::table() . ' (kind, type, item, access, owner, spreads, logged) VALUES '
                . implode(', ', array_fill(0, count($changes), '(%s, %s, %d, %s, %d, %d, %d)')),
            ...array_merge(...array_map(fn(Change $c) => [$c->kind, $c->type, $c->id, $c->access, $c->owner, (int) $c->spreads, $now], $changes))
        );
    }

    /** Logs the items that show a changed one. That can be many, so it is not done in the editor's request. */
    private static function spread(): void
    {
        $done = [];
        while ($rows = Database::rows('SELECT * FROM ' . self::table() . ' WHERE seq IS NULL AND spreads = 1 ORDER BY id LIMIT %d', self::STEP_ROWS)) {
            foreach (array_map([self::class, 'changeOf'], $rows) as $change) {
                if (!isset($done["$change->kind $change->id"])) {
                    $done["$change->kind $change->id"] = true;
                    self::add(Dependents::of($change));
                }
            }
            Database::run('UPDATE ' . self::byId() . ' SET spreads = 0 WHERE id IN (' . self::ids($rows) . ')');
        }
    }

    /** @param list<stdClass> $rows by id */
    private static function place(array $rows, Lock $lock): void
    {
        $latest = [];
        foreach ($rows as $row) {
            $latest["$row->kind $row->type $row->item $row->access $row->owner"] = $row;
        }
        if ($latest === []) {
            return;
        }
        $offset = (int) (self::last()->seq ?? 0) + 1;
        if (!$lock->isHeld()) {
            throw new DatabaseError('the database connection was lost');
        }
        Database::run('UPDATE ' . self::byId() . ' SET seq = id - %d + %d WHERE id IN (' . self::ids($latest) . ')', (int) $rows[0]->id, $offset);
        Database::run('DELETE c FROM ' . self::byId() . ' WHERE seq IS NULL AND id IN (' . self::ids($rows) . ')');
    }

    private static function last(): ?stdClass
    {
        return Database::rows('SELECT * FROM ' . self::table() . ' WHERE seq IS NOT NULL ORDER BY seq DESC LIMIT 1')[0] ?? null;
    }

    /** @param array<stdClass> $rows */
    private static function ids(array $rows): string
    {
        return implode(',', array_map(fn(stdClass $row) => (int) $row->id, $rows));
    }

    /** Any other way to the rows would wait for those of open transactions. */
    private static function byId(): string
    {
        return self::table() . ' c FORCE INDEX (PRIMARY)';
    }

    private static function table(): string
    {
        return Database::table(self::NAME);
    }
}
