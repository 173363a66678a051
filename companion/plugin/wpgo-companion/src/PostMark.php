<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_Post;

/**
 * Ties a new post to its key in the very INSERT that makes it, so that no crash can part them.
 * The mark stands in the guid until the key's row has the post's id.
 */
final class PostMark
{
    private const PREFIX = 'http://wpgo.invalid/';

    private Key $key;
    private Lock $lock;
    private string $type;
    /** What the guid would have been, once a post has been marked. */
    private ?string $guid = null;

    public function __construct(Key $key, Lock $lock, string $type)
    {
        $this->key = $key;
        $this->lock = $lock;
        $this->type = $type;
    }

    /** Returns '' for a post without a mark. */
    public static function keyIdOf(int $post): string
    {
        $guid = get_post($post)->guid ?? '';
        return strpos($guid, self::PREFIX) === 0 ? substr($guid, strlen(self::PREFIX)) : '';
    }

    /** Returns the id of the post that an earlier request marked, or 0. */
    public function find(int $after): int
    {
        global $wpdb;
        return (int) Database::value("SELECT ID FROM $wpdb->posts WHERE ID > %d AND guid = %s", $after, self::PREFIX . $this->key->id);
    }

    public function watch(): void
    {
        add_filter('wp_insert_post_data', [$this, 'mark'], PHP_INT_MAX, 4);
        add_action('clean_post_cache', [$this, 'adopt'], PHP_INT_MIN, 2);
    }

    public function stop(): void
    {
        remove_filter('wp_insert_post_data', [$this, 'mark'], PHP_INT_MAX);
        remove_action('clean_post_cache', [$this, 'adopt'], PHP_INT_MIN);
    }

    /**
     * @param array<string, scalar> $data
     * @param array<string, mixed> $given the post before other filters changed it
     * @param array<string, mixed> $unsanitized
     * @return array<string, scalar>
     */
    public function mark(array $data, array $given = [], array $unsanitized = [], bool $update = false): array
    {
        $byPlugin = doing_filter("rest_pre_insert_$this->type") || count(array_keys($GLOBALS['wp_current_filter'], 'wp_insert_post_data', true)) > 1;
        if ($this->guid === null && !$update && !$byPlugin && ($given['post_type'] ?? '') === $this->type) {
            $this->lock->holdOrDie();
            $this->guid = wp_unslash((string) $data['guid']);
            $data['guid'] = self::PREFIX . $this->key->id;
        }
        return $data;
    }

    /** Moves the tie from the post to the key's row. */
    public function adopt(?int $id, ?WP_Post $post = null): void
    {
        global $wpdb;
        if (!$post || $post->guid !== self::PREFIX . $this->key->id) {
            return;
        }
        try {
            KeyTable::notePost($this->key, $post->ID);
        } catch (DatabaseError $error) {
            return; // the mark stays, and does the same job
        }
        $wpdb->update($wpdb->posts, ['guid' => $this->guid ?: get_permalink($post)], ['ID' => $post->ID]);
        wp_cache_delete($post->ID, 'posts');
    }
}
