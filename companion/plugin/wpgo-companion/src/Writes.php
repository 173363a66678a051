<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_REST_Request;

/** Idempotency keys and conditional updates. Its hooks also run for each item of a batch. */
final class Writes implements Feature
{
    /** @var array<int, Write> the writes under way, by the object id of their request */
    private array $open = [];

    public function register(): void
    {
        add_filter('rest_pre_dispatch', [Guard::class, 'unwrap'], PHP_INT_MIN, 3);
        add_filter('rest_request_before_callbacks', [$this, 'open'], PHP_INT_MAX, 3);
        add_filter('rest_dispatch_request', [$this, 'begin'], PHP_INT_MIN, 2);
        add_filter('rest_request_after_callbacks', [$this, 'end'], PHP_INT_MAX, 3);
        add_action('pre_post_update', [$this, 'overtake']);
        add_action('before_delete_post', [$this, 'overtake']);
    }

    public function tables(): array
    {
        return [KeyTable::NAME => KeyTable::LINES];
    }

    public function prune(): void
    {
        KeyTable::prune();
    }

    public function status(): array
    {
        return ['key_days' => KeyTable::KEY_DAYS, 'reply_days' => KeyTable::REPLY_DAYS];
    }

    /**
     * @param mixed $result an error if the request has been refused
     * @param array<string, mixed> $handler
     * @return mixed
     */
    public function open($result, array $handler, WP_REST_Request $request)
    {
        if (!Guard::isWrite($request) || isset($this->open[spl_object_id($request)])) {
            return $result;
        }
        $key = Key::of($request);
        // A route may pass its headers on to a request of its own.
        $write = new Write($request, new Endpoint($handler), $key && !in_array($key->id, $this->openKeys(), true) ? $key : null);
        $this->open[spl_object_id($request)] = $write;
        return $write->open() ?? $result;
    }

    /**
     * @param mixed $result null unless an earlier filter has taken the route's place
     * @return mixed
     */
    public function begin($result, WP_REST_Request $request)
    {
        $write = $this->open[spl_object_id($request)] ?? null;
        return $result ?? ($write ? $write->begin([$this, 'overtake']) : null);
    }

    /**
     * @param mixed $result what the route returned
     * @param array<string, mixed> $handler
     * @return mixed
     */
    public function end($result, array $handler, WP_REST_Request $request)
    {
        $write = $this->open[spl_object_id($request)] ?? null;
        unset($this->open[spl_object_id($request)]);
        if ($write) {
            return $write->end($result);
        }
        PostTag::attach($result, (new Endpoint($handler))->postId($request));
        return $result;
    }

    /**
     * Keeps a write that died halfway from being finished over this change to its post.
     *
     * @param mixed $post its id. Plugins fire these hooks too, and a declared type would make their slips fatal.
     */
    public function overtake($post): void
    {
        if (!is_numeric($post) || $post <= 0) {
            return;
        }
        try {
            KeyTable::overtake((int) $post, $this->openKeys());
        } catch (DatabaseError $error) {
            return; // without the table, no write is finished
        }
    }

    /** @return list<string> */
    private function openKeys(): array
    {
        return array_values(array_filter(array_map(fn(Write $write) => $write->keyed ? $write->keyed->key->id : null, $this->open)));
    }
}
