<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use stdClass;

/** A row for each key whose write has begun. Every method throws DatabaseError. */
final class KeyTable
{
    public const NAME = 'keys';
    public const LINES = [
        'id char(64) NOT NULL',
        'seal char(8) NOT NULL',
        'fingerprint char(64) NOT NULL',
        'state varchar(16) NOT NULL',
        'post_id bigint(20) unsigned NOT NULL DEFAULT 0',
        'last_post_id bigint(20) unsigned NOT NULL DEFAULT 0',
        'reply longtext',
        'reply_expires bigint(20) unsigned DEFAULT NULL',
        'expires bigint(20) unsigned NOT NULL',
        'PRIMARY KEY  (id)',
        'KEY post_id (post_id)',
        'KEY reply_expires (reply_expires)',
        'KEY expires (expires)',
    ];

    public const BEGUN = 'begun';
    /** Begun, but someone else has changed the post since, or the row has gone with an earlier table. It must not be finished. */
    public const OVERTAKEN = 'overtaken';
    public const DONE = 'done';

    public const KEY_DAYS = 90;
    public const REPLY_DAYS = 7;
    private const BRIEF_DAYS = 1;
    private const PRUNE_ROWS = 1000;
    private const IDENTITY_OPTION = Plugin::PREFIX . 'key_table';

    /** Tells this table from those that the site had before it, whose keys it lacks. */
    public static function identity(): string
    {
        return (string) get_option(self::IDENTITY_OPTION);
    }

    /** Comes before the table is made, so that no request finds a new table under an old identity. */
    public static function renewIdentityIfGone(): void
    {
        try {
            Database::run('SELECT id FROM ' . self::table() . ' LIMIT 1');
            add_option(self::IDENTITY_OPTION, bin2hex(random_bytes(8)));
        } catch (DatabaseError $error) {
            update_option(self::IDENTITY_OPTION, bin2hex(random_bytes(8)), true);
        }
    }

    /** Asks the database, since the table may have been replaced after this request loaded its options. */
    public static function hasIdentity(string $identity): bool
    {
        global $wpdb;
        return Database::value("SELECT option_value FROM $wpdb->options WHERE option_name = %s", self::IDENTITY_OPTION) === $identity;
    }

    public static function find(Key $key): ?stdClass
    {
        Schema::requireCurrent();
        return Database::rows('SELECT seal, fingerprint, state, post_id, last_post_id, reply FROM ' . self::table() . ' WHERE id = %s', $key->id)[0] ?? null;
    }

    public static function begin(Key $key, string $fingerprint, int $post, string $state = self::BEGUN): void
    {
        global $wpdb;
        Database::run(
            'INSERT INTO ' . self::table() . ' (id, seal, fingerprint, state, post_id, last_post_id, expires) VALUES (%s, %s, %s, %s, %d, %d, %d)',
            $key->id,
            $key->seal(),
            $fingerprint,
            $state,
            $post,
            (int) Database::value("SELECT MAX(ID) FROM $wpdb->posts"),
            time() + DAY_IN_SECONDS * ($key->isBrief() ? self::BRIEF_DAYS : self::KEY_DAYS)
        );
    }

    public static function notePost(Key $key, int $post): void
    {
        Database::run('UPDATE ' . self::table() . ' SET post_id = %d WHERE id = %s', $post, $key->id);
    }

    /** Without a reply, the row still says that the write ran. */
    public static function finish(Key $key, string $reply): void
    {
        Database::run(
            'UPDATE ' . self::table() . ' SET state = %s, post_id = 0, reply = %s, reply_expires = %d WHERE id = %s',
            self::DONE,
            $reply,
            time() + DAY_IN_SECONDS * self::REPLY_DAYS,
            $key->id
        );
    }

    public static function forget(Key $key): void
    {
        Database::run('DELETE FROM ' . self::table() . ' WHERE id = %s', $key->id);
    }

    /** @param list<string> $ownKeys the ids of the keys that this process is working for */
    public static function overtake(int $post, array $ownKeys): void
    {
        $unfinished = Database::rows(
            'SELECT id FROM ' . self::table() . ' WHERE state = %s AND (post_id = %d OR id = %s)',
            self::BEGUN,
            $post,
            PostMark::keyIdOf($post)
        );
        foreach (array_diff(array_column($unfinished, 'id'), $ownKeys) as $id) {
            Database::run('UPDATE ' . self::table() . ' SET state = %s WHERE id = %s AND state = %s', self::OVERTAKEN, $id, self::BEGUN);
        }
    }

    /** Works in small steps, so that no write waits long for it. */
    public static function prune(): void
    {
        $table = self::table();
        foreach (["DELETE FROM $table WHERE expires", "UPDATE $table SET reply = NULL, reply_expires = NULL WHERE reply_expires"] as $statement) {
            do {
                $changed = Database::run("$statement < %d LIMIT %d", time(), self::PRUNE_ROWS);
            } while ($changed === self::PRUNE_ROWS);
        }
    }

    private static function table(): string
    {
        return Database::table(self::NAME);
    }
}
