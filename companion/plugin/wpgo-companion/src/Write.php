<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_Error;
use WP_REST_Request;
use WP_REST_Response;

/** One REST write on its way through WordPress: its key, its condition and the lock on its post. */
final class Write
{
    public ?KeyedWrite $keyed;
    private WP_REST_Request $request;
    private Endpoint $endpoint;
    private ?PostLock $lock = null;
    /** Takes the place of the route's reply. */
    private ?WP_REST_Response $answer = null;

    public function __construct(WP_REST_Request $request, Endpoint $endpoint, ?Key $key)
    {
        $this->request = $request;
        $this->endpoint = $endpoint;
        $this->keyed = $key ? new KeyedWrite($key, $request, $endpoint) : null;
    }

    /** Comes before the permission check, which would refuse a repeated deletion. Returns an error if the route is not to run. */
    public function open(): ?WP_Error
    {
        return $this->answering(fn() => $this->answer = $this->keyed ? $this->keyed->recall() : null);
    }

    /**
     * Comes after the permission check. Returns null if the route is to run.
     *
     * @param callable(int): void $onPost is told of the existing post that is about to be written
     * @return WP_REST_Response|WP_Error|null
     */
    public function begin(callable $onPost)
    {
        $result = null;
        return $this->answering(function () use ($onPost, &$result): void {
            $post = $this->endpoint->postId($this->request) ?: ($this->keyed ? $this->keyed->unfinishedPost() : 0);
            if ($post !== 0) {
                $this->lockPost($post);
                $onPost($post);
            } elseif ($this->request->get_header(Guard::TAG_HEADER)) {
                throw Refusal::unavailable('only a write to a post can have a condition');
            }
            $result = $this->keyed ? $this->keyed->begin($post) : null;
        }) ?? $result;
    }

    /**
     * @param mixed $result what the route returned
     * @return mixed
     */
    public function end($result)
    {
        $result = $this->answer ?? $result;
        if ($this->lock) {
            PostTag::attach($result, $this->endpoint->postId($this->request));
        }
        if ($this->keyed) {
            $result = $this->keyed->end(is_wp_error($result) ? rest_convert_error_to_response($result) : rest_ensure_response($result));
        }
        if ($this->lock) {
            $this->lock->release();
        }
        return $result;
    }

    private function lockPost(int $post): void
    {
        $condition = PostLock::conditionOf($this->request);
        try {
            $this->lock = new PostLock($post);
        } catch (DatabaseError $error) {
            if ($condition === '' && !$this->keyed) {
                return; // an ordinary write needs nothing of this plugin
            }
            throw $error;
        }
        // A write that died halfway has met its condition, and may have changed the tag itself.
        if ($condition !== '' && !($this->keyed && $this->keyed->isResumed())) {
            $this->lock->check($condition);
        }
    }

    /** Other plugins' hooks see an error in place of an answer, so that they do not act on a write that did not run. */
    private function answering(callable $step): ?WP_Error
    {
        try {
            $step();
        } catch (Refusal $refusal) {
            $this->answer = $refusal->response();
        } catch (DatabaseError $error) {
            $this->answer = Refusal::unavailable($error->getMessage())->response();
        }
        return $this->answer ? new WP_Error('wpgo_answered', 'The companion plugin answers this request.') : null;
    }
}
