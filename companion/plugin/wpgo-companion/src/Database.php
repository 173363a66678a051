<?php

declare(strict_types=1);

namespace Wpgo\Companion;

/** Queries that throw DatabaseError, where $wpdb would print an error or pass a failure off as no rows. */
final class Database
{
    public static function table(string $name, ?int $site = null): string
    {
        global $wpdb;
        return $wpdb->get_blog_prefix($site) . "wpgo_$name";
    }

    /** Makes get_option ask the database again, for an option that was loaded before a lock was taken. */
    public static function forgetOption(string $name): void
    {
        foreach (['alloptions', 'notoptions', $name] as $entry) {
            wp_cache_delete($entry, 'options');
        }
    }

    /**
     * Returns how many rows the statement changed.
     *
     * @param int|string ...$values for the placeholders of $wpdb->prepare
     */
    public static function run(string $sql, ...$values): int
    {
        global $wpdb;
        $suppressed = $wpdb->suppress_errors();
        $result = $wpdb->query($values === [] ? $sql : $wpdb->prepare($sql, ...$values));
        $wpdb->suppress_errors($suppressed);
        if ($result === false) {
            throw new DatabaseError(str_replace("'" . DB_NAME . '.', "'", $wpdb->last_error ?: 'the database did not answer'));
        }
        return (int) $result;
    }

    /**
     * @param int|string ...$values
     * @return list<\stdClass> whose members are strings or null
     */
    public static function rows(string $sql, ...$values): array
    {
        global $wpdb;
        self::run($sql, ...$values);
        return $wpdb->last_result ?? [];
    }

    /**
     * Returns the first column of the first row.
     *
     * @param int|string ...$values
     */
    public static function value(string $sql, ...$values): ?string
    {
        $value = array_values((array) (self::rows($sql, ...$values)[0] ?? []))[0] ?? null;
        return $value === null ? null : (string) $value;
    }
}
