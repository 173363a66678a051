<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use Throwable;
use WP_REST_Comments_Controller;
use WP_REST_Request;
use WP_REST_Users_Controller;

/** Shows the change log to the current user. */
final class LogReader
{
    /**
     * Without a cursor it gives no changes, and the cursor of the present. It returns null for a cursor that has expired.
     *
     * @return array{changes: list<array{kind: string, type: string, id: int, route: string, removed: bool}>, cursor: string, more: bool}|null
     * @throws DatabaseError
     */
    public static function after(string $cursor, int $limit, ?string $kind = null): ?array
    {
        $last = ChangeTable::number();
        if ($cursor === '') {
            return ['changes' => [], 'cursor' => Cursor::at($last), 'more' => false];
        }
        $rows = ChangeTable::from(Cursor::seqOf($cursor), $limit);
        if ($rows === [] || Cursor::at($rows[0]) !== $cursor) {
            return null;
        }
        $changes = array_filter(
            array_map([ChangeTable::class, 'changeOf'], array_slice($rows, 1)),
            fn(Change $change) => $change->kind !== 'start' && $change->kind === ($kind ?? $change->kind) && $change->collection() !== ''
        );
        _prime_post_caches(array_column(array_filter($changes, fn(Change $change) => $change->kind === 'post'), 'id'), false, false);
        [$shown, $listable] = [[], []];
        foreach ($changes as $change) {
            $route = $change->collection() . "/$change->id";
            $listable[$change->collection()] ??= self::mayList($change);
            $removed = isset($shown[$route]) || !$listable[$change->collection()] ? null : self::isRemoved($change);
            if ($removed !== null) {
                $shown[$route] = ['kind' => $change->kind, 'type' => $change->type, 'id' => $change->id, 'route' => $route, 'removed' => $removed];
            }
        }
        return ['changes' => array_values($shown), 'cursor' => Cursor::at(end($rows)), 'more' => (int) end($rows)->seq < (int) $last->seq];
    }

    /** Returns null unless the log names all that changes in the list. Menus and templates also follow theme files and settings. */
    public static function kindOf(string $collection): ?string
    {
        $kinds = ['/wp/v2/comments' => 'comment', '/wp/v2/users' => 'user', '/wp/v2/blocks' => 'post']
            + array_fill_keys(array_map('rest_get_route_for_post_type_items', get_post_types(['public' => true])), 'post')
            + array_fill_keys(array_map('rest_get_route_for_taxonomy_items', get_taxonomies(['public' => true])), 'term');
        return $collection === '' ? null : $kinds[$collection] ?? null;
    }

    /** Returns null for an item that the user may not read now, and could not when it was logged. */
    private static function isRemoved(Change $then): ?bool
    {
        $now = Change::of($then->kind, $then->id);
        if ($now && $now->type === $then->type) {
            if (self::mayRead($now)) {
                return false;
            }
            if ([$now->access, $now->owner] === [$then->access, $then->owner]) {
                return null;
            }
        }
        return self::couldRead($then) ? true : null;
    }

    /** Sites close whole routes, above all that of users, in ways that no controller knows of. */
    private static function mayList(Change $sample): bool
    {
        if (current_user_can('manage_options')) {
            return true; // also for types that have no list
        }
        $request = new WP_REST_Request('GET', $sample->collection());
        $request->set_query_params(['include' => [$sample->id], 'per_page' => 1, '_fields' => 'id']);
        return !in_array(rest_do_request($request)->get_status(), [401, 403, 404], true);
    }

    /** Asks the item's own controller, so that plugins' rules count. */
    private static function mayRead(Change $item): bool
    {
        $request = new WP_REST_Request('GET', $item->collection() . "/$item->id");
        $request->set_url_params(['id' => $item->id]);
        $request->set_default_params(['context' => 'view']);
        try {
            $registered = $item->kind === 'post' ? get_post_type_object($item->type) : get_taxonomy($item->type);
            $controller = $registered ? $registered->get_rest_controller() : null;
            $controller ??= $item->kind === 'user' ? new WP_REST_Users_Controller() : new WP_REST_Comments_Controller();
            return $controller->get_item_permissions_check($request) === true;
        } catch (Throwable $error) {
            return false;
        }
    }

    private static function couldRead(Change $then): bool
    {
        if ($then->owner !== 0 && $then->owner === get_current_user_id()) {
            return true;
        }
        $open = $then->access === Change::OPEN;
        switch ($then->kind) {
            case 'post':
                $type = get_post_type_object($then->type);
                if ($open) {
                    return is_post_type_viewable($type) || current_user_can($type->cap->edit_posts);
                }
                return current_user_can($then->access === Change::RESTRICTED ? $type->cap->read_private_posts : $type->cap->edit_others_posts);
            case 'term':
                return is_taxonomy_viewable($then->type) || current_user_can(get_taxonomy($then->type)->cap->assign_terms);
        }
        return $open || current_user_can($then->kind === 'user' ? 'list_users' : 'moderate_comments');
    }
}
