<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use Throwable;
use WP_Comment;
use WP_Post;
use WP_User;

/** Logs each change as soon as it is stored, since a process that is killed runs no later hook. */
final class Recorder
{
    public const RECORDED_ACTION = Plugin::PREFIX . 'recorded';

    /** The API shows none of these, and some change all the time. */
    private const UNSEEN_META = '/^_(edit_lock|edit_last|encloseme|pingme|oembed_.*|wp_old_slug|wp_old_date)$/D';
    private const PROFILE_META = '/^(description|nickname|first_name|last_name|locale|.*capabilities)$/D';

    /** @var array<string, list<Change>> what a deletion under way will change without a hook */
    private array $doomed = [];

    public function register(): void
    {
        $this->watchPosts();
        $this->watchTerms();
        $this->watchComments();
        $this->watchUsers();
        $this->watchMeta();
    }

    /** In these hooks $rows is the id of a row of meta or, for a deletion, a list of them. */
    private function watchMeta(): void
    {
        // Without an id the key goes from all posts, as that of a featured image does when the image is deleted.
        self::on('delete_post_meta', function ($rows, ?int $id, string $key): array {
            if (!$id && !preg_match(self::UNSEEN_META, $key)) {
                $this->doomed["meta $key"] = Dependents::holdingMeta((array) $rows);
            }
            return [];
        });
        self::on('deleted_post_meta', fn($rows, ?int $id, string $key) => $this->afterDeleting("meta $key"));
        foreach (['added', 'updated', 'deleted'] as $verb) {
            foreach (['post', 'term', 'comment'] as $kind) {
                self::on("{$verb}_{$kind}_meta", fn($rows, ?int $id, string $key) => [self::ownerOfMeta($kind, $id ?? 0, $key)]);
            }
            self::on("{$verb}_user_meta", function ($rows, int $id, string $key): array {
                $shown = preg_match(self::PROFILE_META, $key) || registered_meta_key_exists('user', $key);
                return $shown ? self::everywhere($id, $key === 'description') : [];
            });
        }
    }

    private function watchPosts(): void
    {
        // It also runs where save_post does not: for files, for a deleted page's children, for a deleted user's posts.
        self::on('clean_post_cache', function (int $id, WP_Post $post): array {
            return [Change::ofPost($post)->spreading($post->post_type === 'attachment' || Dependents::isIncluded($post->post_type))];
        });
        foreach (['post_updated', 'attachment_updated'] as $hook) {
            self::on($hook, function (int $id, WP_Post $after, WP_Post $before): array {
                $moved = [$before->post_name, $before->post_parent] !== [$after->post_name, $after->post_parent];
                $changes = [Change::ofPost($before)->spreading($moved)];
                $access = fn(WP_Post $post) => [$post->post_status, $post->post_password, $post->post_author];
                if ($access($before) !== $access($after)) {
                    array_push($changes, self::author($before), self::author($after), ...Dependents::following($before));
                }
                return $changes;
            });
        }
        // A new or scheduled post is published without an update.
        self::on('transition_post_status', function (string $new, ?string $old, WP_Post $post): array {
            return [Change::ofPost($post), ...($new === 'publish' && $old !== $new ? [self::author($post), ...Dependents::following($post)] : [])];
        });
        foreach (['trashed_post_comments', 'untrashed_post_comments'] as $hook) {
            self::on($hook, fn(int $id) => ($post = get_post($id)) ? Dependents::following($post) : []);
        }
        foreach (['add_attachment', 'post_stuck', 'post_unstuck', 'set_object_terms', 'deleted_term_relationships'] as $hook) {
            self::on($hook, fn(int $id) => [Change::of('post', $id)]);
        }
        foreach (['before_delete_post', 'delete_attachment'] as $hook) {
            self::on($hook, function (int $id, WP_Post $post): array {
                if ($post->post_type !== 'revision') {
                    $this->doomed["post $id"] = [self::author($post), ...Dependents::following($post)];
                }
                return [];
            });
        }
        self::on('deleted_post', fn(int $id) => $this->afterDeleting("post $id"));
    }

    private function watchTerms(): void
    {
        foreach (['created_term' => false, 'edited_term' => true, 'delete_term' => false] as $hook => $spreads) {
            self::on($hook, fn(int $id, int $row, string $taxonomy) => [Change::ofTerm($id, $taxonomy)->spreading($spreads)]);
        }
        self::on('pre_delete_term', function (int $id, string $taxonomy): array {
            $this->doomed["term $id"] = Dependents::childrenOf($id, $taxonomy);
            return [];
        });
        self::on('delete_term', fn(int $id) => $this->afterDeleting("term $id"));
        // It runs after a new count.
        self::on('clean_term_cache', fn(array $ids, string $taxonomy) => array_map(fn(int $term) => Change::ofTerm($term, $taxonomy), wp_parse_id_list($ids)));
    }

    private function watchComments(): void
    {
        self::on('clean_comment_cache', fn(int $id) => [Change::of('comment', $id)]);
        self::on('deleted_comment', fn(int $id, WP_Comment $comment) => [Change::ofComment($comment)]);
        self::on('transition_comment_status', function (string $new, ?string $old, WP_Comment $comment): array {
            $before = clone $comment;
            $before->comment_approved = $old === 'approved' ? '1' : '0';
            return [Change::ofComment($before)];
        });
    }

    private function watchUsers(): void
    {
        self::on('user_register', fn(int $id) => [Change::ofUser($id)]);
        self::on('profile_update', function (int $id, WP_User $before): array {
            $shown = fn(WP_User $user) => [$user->display_name, $user->user_nicename, $user->user_url, $user->user_email];
            return self::everywhere($id, $shown($before) !== $shown(new WP_User($id)));
        });
        foreach (['delete_user', 'remove_user_from_blog'] as $hook) {
            self::on($hook, function (int $id): array {
                return $this->doomed["user $id"] = [Change::ofUser($id)];
            });
        }
        self::on('deleted_user', fn(int $id, ?int $heir = null) => [...$this->afterDeleting("user $id"), Change::of('user', $heir ?? 0)]);
    }

    /** @return list<Change|null> */
    private function afterDeleting(string $item): array
    {
        $changes = $this->doomed[$item] ?? [];
        unset($this->doomed[$item]);
        return $changes;
    }

    /** A user is public while they have a published post. */
    private static function author(WP_Post $post): ?Change
    {
        $type = get_post_type_object($post->post_type);
        return $post->post_status === 'publish' && $post->post_author && $type && $type->show_in_rest ? Change::ofUser((int) $post->post_author, true) : null;
    }

    private static function ownerOfMeta(string $kind, int $id, string $key): ?Change
    {
        $change = preg_match(self::UNSEEN_META, $key) ? null : Change::of($kind, $id);
        return $change ? $change->spreading($change->type === 'attachment') : null;
    }

    /**
     * The sites of a network share their users, so this tells the user's other sites too.
     *
     * @return list<Change>
     */
    private static function everywhere(int $user, bool $spreads): array
    {
        foreach (is_multisite() ? array_diff(array_keys(get_blogs_of_user($user)), [get_current_blog_id()]) : [] as $site) {
            switch_to_blog($site);
            self::record(fn() => [Change::ofUser($user)->spreading($spreads)]);
            restore_current_blog();
        }
        return [Change::ofUser($user)->spreading($spreads)];
    }

    /** @param callable(mixed...): array<Change|null> $changes is given the hook's arguments, and if they do not fit, the log has a gap */
    private static function on(string $hook, callable $changes): void
    {
        // It is first, because another plugin's hook may end the request.
        // Ids often come as strings, which call_user_func_array converts and a direct call would refuse.
        add_action($hook, fn(...$arguments) => self::record(fn() => call_user_func_array($changes, $arguments)), PHP_INT_MIN, 3);
    }

    /**
     * The site works on without its log, and readers learn of the gap.
     *
     * @param callable(): array<Change|null> $changes
     */
    private static function record(callable $changes): void
    {
        global $wpdb;
        // The code that ran the hook may be about to read these.
        $results = [$wpdb->insert_id, $wpdb->rows_affected, $wpdb->last_error];
        try {
            $found = array_values(array_filter($changes(), fn(?Change $change) => $change && $change->type !== 'revision'));
            if ($found !== []) {
                ChangeTable::add($found);
                do_action(self::RECORDED_ACTION);
            }
        } catch (Throwable $error) {
            Cursor::expireAll();
        }
        [$wpdb->insert_id, $wpdb->rows_affected, $wpdb->last_error] = $results;
    }
}
