<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_REST_Response;

/** A hash of a post's row, meta and terms. modified_gmt counts whole seconds, and overlooks meta and terms. */
final class PostTag
{
    /** It is not an ETag, which caches and web servers would act on. */
    private const HEADER = 'X-Wpgo-Tag';
    /** These change when nobody has edited the post. */
    private const HOUSEKEEPING = ['comment_count', 'filter', 'to_ping', 'pinged', '_edit_lock', '_edit_last', '_pingme', '_encloseme', '_trackbackme'];

    /**
     * Gives a successful reply its post's tag, unless the plugin could not set itself up and so may not be able to check one.
     *
     * @param mixed $result what the route returned
     */
    public static function attach($result, int $id): void
    {
        $succeeded = $result instanceof WP_REST_Response && !$result->is_error();
        if ($id !== 0 && $succeeded && Schema::installedVersion() > 0 && current_user_can('edit_post', $id)) {
            $result->header(self::HEADER, '"' . self::of($id) . '"');
        }
    }

    /** Reads through the request's object cache, as the controller does, so that a reply and its tag agree. */
    private static function of(int $id): ?string
    {
        $post = get_post($id);
        if (!$post) {
            return null;
        }
        $ignored = array_flip(self::HOUSEKEEPING);
        $row = array_intersect_key(get_object_vars($post), get_class_vars('WP_Post'));
        $meta = array_diff_key((array) get_post_meta($id), $ignored);
        ksort($meta);
        $terms = [];
        foreach (get_object_taxonomies($post) as $taxonomy) {
            $assigned = get_the_terms($post, $taxonomy);
            array_push($terms, ...(is_array($assigned) ? array_column($assigned, 'term_taxonomy_id') : []));
        }
        sort($terms);
        return substr(hash('sha256', serialize([array_map('strval', array_diff_key($row, $ignored)), $meta, $terms, is_sticky($id)])), 0, 32);
    }

    /** Takes an If-Match header's list, and allows for the W/ that a compressing proxy adds. */
    public static function matches(int $id, string $condition): bool
    {
        Database::forgetOption('sticky_posts');
        $tag = self::of($id);
        $wanted = array_map(fn(string $part) => trim(preg_replace('~^\s*W/~', '', $part), " \t\""), explode(',', $condition));
        return $tag !== null && (in_array($tag, $wanted, true) || $wanted === ['*']);
    }

    /** Drops what this request read before it had the post's lock. clean_post_cache would tell other plugins of a change. */
    public static function refresh(int $id): void
    {
        foreach (get_object_taxonomies((string) get_post_type($id)) as $taxonomy) {
            wp_cache_delete($id, "{$taxonomy}_relationships");
        }
        wp_cache_delete('last_changed', 'terms');
        wp_cache_delete($id, 'posts');
        wp_cache_delete($id, 'post_meta');
    }
}
