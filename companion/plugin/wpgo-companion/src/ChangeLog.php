<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_Error;
use WP_REST_Request;
use WP_REST_Response;

/** GET /wpgo/v1/changes: what has changed since a cursor. */
final class ChangeLog implements Feature
{
    private const PAGE_ROWS = 1000;

    public function register(): void
    {
        (new Recorder())->register();
        add_action('rest_api_init', fn() => register_rest_route(Plugin::REST_NAMESPACE, '/changes', [
            'methods' => 'GET',
            'callback' => [$this, 'read'],
            'permission_callback' => '__return_true', // each change is checked
            'args' => ['after' => ['type' => 'string', 'default' => ''], 'collection' => ['type' => 'string', 'default' => '']],
        ]));
    }

    public function tables(): array
    {
        return [ChangeTable::NAME => ChangeTable::LINES];
    }

    public function prune(): void
    {
        ChangeTable::prune();
    }

    public function status(): array
    {
        return ['log_days' => ChangeTable::DAYS];
    }

    /** @return WP_REST_Response|WP_Error */
    public function read(WP_REST_Request $request)
    {
        // All of its kind count, because a post can leave a list by changing its type.
        $kind = LogReader::kindOf($request['collection']);
        if ($request['collection'] !== '' && $kind === null) {
            return new WP_Error('wpgo_not_logged', 'The change log does not cover this collection.', ['status' => 400]);
        }
        try {
            $page = LogReader::after($request['after'], self::PAGE_ROWS, $kind);
        } catch (DatabaseError $error) {
            $cause = current_user_can('manage_options') ? $error->getMessage() : 'an administrator can see why';
            return new WP_Error('wpgo_unavailable', "The change log does not work: $cause.", ['status' => 501]);
        }
        if ($page === null) {
            return new WP_Error('wpgo_cursor_expired', 'The change log is not complete from this cursor. Read everything again.', ['status' => 410]);
        }
        return new WP_REST_Response($page, 200, ['Cache-Control' => 'no-store, private']);
    }
}
