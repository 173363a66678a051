<?php

declare(strict_types=1);

namespace Wpgo\Companion;

/** The tables of the current site. Each site of a network has its own. */
final class Schema
{
    public const VERSION = 1;

    private const VERSION_OPTION = Plugin::PREFIX . 'schema';
    private const RETRY_OPTION = Plugin::PREFIX . 'schema_retry';
    private const WAIT_SECONDS = 10;

    /** @var array<string, list<string>> */
    private array $tables;

    /** @param array<string, list<string>> $tables */
    public function __construct(array $tables)
    {
        $this->tables = $tables;
    }

    /** Returns 0 before the tables are made. */
    public static function installedVersion(): int
    {
        return (int) get_option(self::VERSION_OPTION, 0);
    }

    /** @throws DatabaseError unless the tables were made for this version of the plugin. */
    public static function requireCurrent(): void
    {
        $installed = self::installedVersion();
        if ($installed !== self::VERSION) {
            throw new DatabaseError($installed === 0 ? 'it could not set up the database' : "its tables have version $installed, not " . self::VERSION);
        }
    }

    /** Does not replace a table that has gone: with an empty one, writes that have run would run again. */
    public function upgrade(): void
    {
        if (self::installedVersion() >= self::VERSION || (int) get_option(self::RETRY_OPTION, 0) > time()) {
            return;
        }
        try {
            $lock = Lock::take('schema', self::WAIT_SECONDS);
        } catch (DatabaseError $error) {
            $lock = null; // install notes the failure
        }
        Database::forgetOption(self::VERSION_OPTION); // another request may have done the work meanwhile
        if (self::installedVersion() < self::VERSION) {
            $this->install();
        }
        if ($lock) {
            $lock->release();
        }
    }

    /** Makes or completes the tables, and keeps their rows. */
    public function install(): void
    {
        global $wpdb;
        if (self::installedVersion() > self::VERSION) {
            return;
        }
        // A site without salts in wp-config.php makes them at first use, and concurrent requests would each make their own.
        wp_salt('secure_auth');
        KeyTable::renewIdentityIfGone();
        require_once ABSPATH . 'wp-admin/includes/upgrade.php';
        $suppressed = $wpdb->suppress_errors();
        foreach ($this->tables as $name => $lines) {
            dbDelta('CREATE TABLE ' . Database::table($name) . " (\n" . implode(",\n", $lines) . "\n) " . $wpdb->get_charset_collate());
        }
        $wpdb->suppress_errors($suppressed);
        if ($this->problems() === []) {
            update_option(self::VERSION_OPTION, self::VERSION, true);
            delete_option(self::RETRY_OPTION);
        } else {
            update_option(self::RETRY_OPTION, time() + 10 * MINUTE_IN_SECONDS, true);
        }
    }

    /** @return list<string> */
    public function problems(): array
    {
        $problems = [];
        try {
            Lock::requireSupport();
        } catch (DatabaseError $error) {
            $problems[] = $error->getMessage();
        }
        foreach ($this->tables as $name => $lines) {
            $columns = array_map(fn(string $line) => explode(' ', $line)[0], preg_grep('/^[a-z]/', $lines));
            try {
                Database::rows('SELECT ' . implode(', ', $columns) . ' FROM ' . Database::table($name) . ' LIMIT 1');
            } catch (DatabaseError $error) {
                $problems[] = $error->getMessage();
            }
        }
        return $problems;
    }

    /** @return list<string> */
    public function names(?int $site): array
    {
        return array_map(fn(string $name) => Database::table($name, $site), array_keys($this->tables));
    }

    public function drop(): void
    {
        global $wpdb;
        $wpdb->query('DROP TABLE IF EXISTS ' . implode(', ', $this->names(get_current_blog_id())));
    }
}
