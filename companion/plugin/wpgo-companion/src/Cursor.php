<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use stdClass;

/** A place in the change log: 1.<seq>.<check>. The check covers all that would make the log from there an incomplete account. */
final class Cursor
{
    private const VERSION = 1;
    private const EPOCH_OPTION = Plugin::PREFIX . 'epoch';

    /** Any of these can change every reply. */
    private const SITE_OPTIONS = [
        'active_plugins', 'stylesheet', 'home', 'siteurl', 'permalink_structure', 'category_base', 'tag_base',
        'show_on_front', 'page_on_front', 'timezone_string', 'gmt_offset', 'WPLANG',
    ];

    /** The row's time tells it from another with its place, after a backup was restored. */
    public static function at(stdClass $row): string
    {
        $user = wp_get_current_user();
        $rights = array_keys(array_filter($user->allcaps));
        sort($rights);
        $facts = [
            $row->logged, self::epoch(), $user->ID, $rights, $user->ID && is_super_admin(), get_bloginfo('version'),
            array_map(fn(string $name) => self::stored($name), self::SITE_OPTIONS), array_keys((array) get_site_option('active_sitewide_plugins', [])),
        ];
        return self::VERSION . ".$row->seq." . substr(hash('sha256', serialize($facts)), 0, 16);
    }

    public static function seqOf(string $cursor): int
    {
        return (int) (explode('.', $cursor)[1] ?? 0);
    }

    /** For when changes went unlogged. */
    public static function expireAll(): void
    {
        delete_option(self::EPOCH_OPTION);
    }

    private static function epoch(): string
    {
        if (!get_option(self::EPOCH_OPTION)) {
            add_option(self::EPOCH_OPTION, wp_generate_uuid4());
        }
        return (string) get_option(self::EPOCH_OPTION);
    }

    /** Filters can make an option differ from one request to the next. */
    private static function stored(string $name): string
    {
        return (string) (wp_load_alloptions()[$name] ?? '');
    }
}
