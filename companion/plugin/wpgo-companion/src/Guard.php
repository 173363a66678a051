<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_REST_Request;

/**
 * Reads a write that is sent under a method of its own: WPGO.<method>.<key digest>.<post tag>[.<key table>].
 * WordPress alone has no route for such a method, so the write runs with this plugin or not at all.
 */
final class Guard
{
    public const KEY_HEADER = 'X-Wpgo-Key';
    public const TAG_HEADER = 'X-Wpgo-If-Match';
    /** A repeat names the key table that its first try would have reached. */
    public const TABLE_HEADER = 'X-Wpgo-Key-Table';

    private const FORM = '/^WPGO\.(POST|PUT|PATCH|DELETE)\.([0-9A-F]{32}|[0-9A-F]{64}|)\.([0-9A-F]{32}|)(?:\.([0-9A-F]{16}))?$/D';

    /**
     * @param mixed $result what an earlier filter answers the request with
     * @return mixed
     */
    public static function unwrap($result, ?object $server, WP_REST_Request $request)
    {
        if (preg_match(self::FORM, $request->get_method(), $parts)) {
            $request->set_method($parts[1]);
            $request->set_header(self::KEY_HEADER, strtolower($parts[2]));
            $request->set_header(self::TAG_HEADER, strtolower($parts[3]));
            $request->set_header(self::TABLE_HEADER, strtolower($parts[4] ?? ''));
        }
        return $result;
    }

    public static function isWrite(WP_REST_Request $request): bool
    {
        return !in_array($request->get_method(), ['GET', 'HEAD', 'OPTIONS'], true);
    }
}
