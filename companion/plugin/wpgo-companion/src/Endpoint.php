<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use ReflectionMethod;
use WP_REST_Autosaves_Controller;
use WP_REST_Posts_Controller;
use WP_REST_Request;
use WP_REST_Server;

/** What is known of the code that serves a request. */
final class Endpoint
{
    private ?object $controller = null;
    private string $method = '';

    /** @param array<string, mixed> $handler */
    public function __construct(array $handler)
    {
        $callback = $handler['callback'] ?? null;
        if (is_array($callback) && is_object($callback[0] ?? null) && is_string($callback[1] ?? null)) {
            [$this->controller, $this->method] = $callback;
        }
    }

    public function isBatch(): bool
    {
        return $this->controller instanceof WP_REST_Server && $this->method === 'serve_batch_request_v1';
    }

    public function postsController(): ?WP_REST_Posts_Controller
    {
        return $this->controller instanceof WP_REST_Posts_Controller ? $this->controller : null;
    }

    /** Is for a posts controller, which keeps its type to itself. The title of its schema can be anything. */
    public function postType(): string
    {
        return (fn(): string => $this->post_type)->call($this->controller);
    }

    /** Returns the id of the existing post that the request is about, or 0. An autosave of a draft writes the draft itself. */
    public function postId(WP_REST_Request $request): int
    {
        $ofPost = $this->postsController() || $this->controller instanceof WP_REST_Autosaves_Controller && Guard::isWrite($request);
        return $ofPost && isset($request->get_url_params()['id']) && is_numeric($request['id']) ? (int) $request['id'] : 0;
    }

    /** Whether WordPress's own code creates a post here. What a subclass does besides cannot be finished by an update. */
    public function createsPost(): bool
    {
        return $this->isStock('create_item');
    }

    public function updatesPost(): bool
    {
        return $this->isStock('update_item');
    }

    private function isStock(string $method): bool
    {
        return $this->postsController() && $this->method === $method
            && (new ReflectionMethod($this->controller, $method))->class === WP_REST_Posts_Controller::class;
    }
}
