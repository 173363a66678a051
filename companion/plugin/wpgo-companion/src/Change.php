<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_Comment;
use WP_Post;

/** One row of the change log. It says only "read this again", and who could read the item at the time. */
final class Change
{
    public const OPEN = 'open';
    public const RESTRICTED = 'restricted';
    public const CLOSED = 'closed';

    /** One of post, term, comment and user. */
    public string $kind;
    /** The post type or taxonomy, or empty. */
    public string $type;
    public int $id;
    /** OPEN to visitors, RESTRICTED as a private post is, or CLOSED as a draft is. */
    public string $access;
    public int $owner;
    /** Whether other items show something of this one that may have changed. */
    public bool $spreads = false;

    public function __construct(string $kind, string $type, int $id, string $access, int $owner)
    {
        $this->kind = $kind;
        $this->type = $type;
        $this->id = $id;
        $this->access = $access;
        $this->owner = $owner;
    }

    /** Returns the item as it is now, or null if it is gone. */
    public static function of(string $kind, int $id): ?self
    {
        if ($id <= 0) {
            return null; // get_post and get_comment would give the current one
        }
        switch ($kind) {
            case 'post':
                return ($post = get_post($id)) ? self::ofPost($post) : null;
            case 'comment':
                return ($comment = get_comment($id)) ? self::ofComment($comment) : null;
            case 'term':
                return ($term = get_term($id)) instanceof \WP_Term ? self::ofTerm($id, $term->taxonomy) : null;
        }
        return get_userdata($id) ? self::ofUser($id) : null;
    }

    public static function ofPost(WP_Post $post, ?WP_Post $parent = null): self
    {
        $status = $post->post_status;
        if ($status === 'inherit') {
            $parent ??= $post->post_parent ? get_post($post->post_parent) : null;
            $status = $parent ? $parent->post_status : 'publish';
        }
        $registered = get_post_status_object($status);
        $access = $registered && $registered->public ? self::OPEN : ($registered && $registered->private ? self::RESTRICTED : self::CLOSED);
        return new self('post', $post->post_type, (int) $post->ID, $access, (int) $post->post_author);
    }

    public static function ofComment(WP_Comment $comment, ?WP_Post $post = null): self
    {
        $post ??= $comment->comment_post_ID ? get_post((int) $comment->comment_post_ID) : null;
        $open = $comment->comment_approved === '1' && in_array($comment->comment_type, ['', 'comment'], true)
            && $post && $post->post_password === '' && is_post_type_viewable($post->post_type) && self::ofPost($post)->access === self::OPEN;
        return new self('comment', '', (int) $comment->comment_ID, $open ? self::OPEN : self::CLOSED, (int) $comment->user_id);
    }

    public static function ofTerm(int $id, string $taxonomy): self
    {
        return new self('term', $taxonomy, $id, self::OPEN, 0);
    }

    /** Visitors may read those who have published. */
    public static function ofUser(int $id, bool $hasPublished = false): self
    {
        $open = $hasPublished || count_user_posts($id, get_post_types(['show_in_rest' => true]), true) > 0;
        return new self('user', '', $id, $open ? self::OPEN : self::CLOSED, $id);
    }

    public function spreading(bool $spreads = true): self
    {
        $this->spreads = $spreads;
        return $this;
    }

    /** Returns the route of the item's collection, or '' if the API does not have it. */
    public function collection(): string
    {
        switch ($this->kind) {
            case 'post':
                return rest_get_route_for_post_type_items($this->type);
            case 'term':
                return rest_get_route_for_taxonomy_items($this->type);
        }
        return "/wp/v2/{$this->kind}s";
    }
}
