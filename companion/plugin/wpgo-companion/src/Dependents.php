<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_Comment;
use WP_Post;

/** The items whose replies show something of another: its name, its slug in a link, or its blocks. Every method throws DatabaseError. */
final class Dependents
{
    private const STEP_ROWS = 1000;

    /** @return iterable<Change> */
    public static function of(Change $change): iterable
    {
        global $wpdb;
        if ($change->kind === 'term') {
            $holders = "SELECT object_id FROM $wpdb->term_relationships JOIN $wpdb->term_taxonomy USING (term_taxonomy_id) WHERE term_id = $change->id";
            yield from self::childrenOf($change->id, $change->type);
            yield from self::posts("ID IN ($holders)");
        } elseif ($change->kind === 'user') {
            yield from self::posts("post_author = $change->id");
        } elseif ($change->type === 'attachment') {
            yield from self::posts("ID IN (SELECT post_id FROM $wpdb->postmeta WHERE meta_key = '_thumbnail_id' AND meta_value = '$change->id')");
        } elseif (self::isIncluded($change->type)) {
            foreach (self::posts("INSTR(post_content, '\"ref\"') AND post_content REGEXP '\"ref\": ?\"?{$change->id}[^0-9]'") as $post) {
                yield $post->spreading(self::isIncluded($post->type));
            }
        } else {
            foreach (self::posts("post_parent = $change->id") as $child) {
                yield $child->spreading();
            }
            yield from self::comments(get_post($change->id));
        }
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

    /**
     * @param list<int|string> $rows ids in the table of posts' meta
     * @return list<Change>
     */
    public static function holdingMeta(array $rows): array
    {
        global $wpdb;
        $owners = [];
        foreach (array_chunk(array_map('intval', $rows), self::STEP_ROWS) as $chunk) {
            array_push($owners, ...self::posts("ID IN (SELECT post_id FROM $wpdb->postmeta WHERE meta_id IN (" . implode(',', $chunk) . '))'));
        }
        return $owners;
    }

    /** @return list<Change> the files and comments that are as public as $post, in the state given */
    public static function following(WP_Post $post): array
    {
        return [...self::posts('post_parent = ' . (int) $post->ID . " AND post_type = 'attachment'", $post), ...self::comments($post)];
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
     * Reads in steps and loads no post, since one term or author can have more than PHP's memory holds.
     *
     * @return iterable<Change>
     */
    private static function posts(string $condition, ?WP_Post $parent = null): iterable
    {
        global $wpdb;
        $query = "SELECT ID, post_type, post_status, post_author, (SELECT post_status FROM $wpdb->posts WHERE ID = p.post_parent) AS parent_status"
            . " FROM $wpdb->posts p WHERE post_type <> 'revision' AND $condition AND ID > %d ORDER BY ID LIMIT %d";
        $after = 0;
        do {
            $rows = Database::rows($query, $after, self::STEP_ROWS);
            foreach ($rows as $row) {
                $after = (int) $row->ID;
                yield Change::ofPost(new WP_Post($row), $parent ?? new WP_Post((object) ['post_status' => $row->parent_status ?? 'publish']));
            }
        } while (count($rows) === self::STEP_ROWS);
    }
}
