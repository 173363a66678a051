<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_Comment;
use WP_Post;

/** The items whose replies show something of another: its name, its slug in a link, or its blocks. Every method throws DatabaseError. */
final class Dependents
{
    /** @return list<Change> */
    public static function of(Change $change): array
    {
        global $wpdb;
        switch ($change->kind) {
            case 'term':
                $holders = "SELECT object_id FROM $wpdb->term_relationships JOIN $wpdb->term_taxonomy USING (term_taxonomy_id) WHERE term_id = %d";
                return array_merge(self::childrenOf($change->id, $change->type), self::posts("ID IN ($holders)", $change->id));
            case 'user':
                return self::posts('post_author = %d', $change->id);
        }
        if ($change->type === 'attachment') {
            return self::featuring($change->id);
        }
        if (self::isIncluded($change->type)) {
            $including = self::posts("post_content LIKE '%%\"ref\"%%' AND post_content REGEXP %s", "\"ref\": ?\"?{$change->id}[^0-9]");
            return array_map(fn(Change $post) => $post->spreading(self::isIncluded($post->type)), $including);
        }
        $children = array_map(fn(Change $child) => $child->spreading(), self::posts('post_parent = %d', $change->id));
        return array_merge($children, self::comments(get_post($change->id)));
    }

    /** @return list<Change> */
    public static function childrenOf(int $term, string $taxonomy): array
    {
        global $wpdb;
        $rows = Database::rows("SELECT term_id FROM $wpdb->term_taxonomy WHERE parent = %d AND taxonomy = %s", $term, $taxonomy);
        return array_map(fn(\stdClass $row) => Change::ofTerm((int) $row->term_id, $taxonomy)->spreading(), $rows);
    }

    /** Whether other posts take in the content of this type, as they do that of synced patterns. */
    public static function isIncluded(string $type): bool
    {
        return in_array($type, ['wp_block', 'wp_navigation'], true);
    }

    /** @return list<Change> the posts that have this featured image */
    public static function featuring(int $image): array
    {
        global $wpdb;
        return self::posts("ID IN (SELECT post_id FROM $wpdb->postmeta WHERE meta_key = '_thumbnail_id' AND meta_value = %s)", (string) $image);
    }

    /** @return list<Change> the files and comments that are as public as $post, in the state given */
    public static function following(WP_Post $post): array
    {
        return array_merge(self::posts("post_parent = %d AND post_type = 'attachment'", $post->ID, $post), self::comments($post));
    }

    /** @return list<Change> */
    private static function comments(?WP_Post $post): array
    {
        global $wpdb;
        $query = "SELECT comment_ID, comment_approved, comment_type, user_id FROM $wpdb->comments WHERE comment_post_ID = %d";
        $rows = $post ? Database::rows($query, $post->ID) : [];
        return array_map(fn(\stdClass $row) => Change::ofComment(new WP_Comment($row), $post), $rows);
    }

    /**
     * @param int|string $value
     * @return list<Change>
     */
    private static function posts(string $condition, $value, ?WP_Post $parent = null): array
    {
        global $wpdb;
        $query = "SELECT ID, post_type, post_status, post_author, post_parent FROM $wpdb->posts WHERE post_type <> 'revision' AND $condition";
        return array_map(fn(\stdClass $row) => Change::ofPost(new WP_Post($row), $parent), Database::rows($query, $value));
    }
}
