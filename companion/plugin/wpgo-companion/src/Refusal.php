<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use Exception;
use WP_Error;
use WP_REST_Response;

/** The plugin's own answer to a write that it does not let run. */
final class Refusal extends Exception
{
    private WP_REST_Response $response;

    /** @param array<string, mixed> $data */
    private function __construct(int $status, string $code, string $message, array $data = [])
    {
        parent::__construct($message);
        $this->response = rest_convert_error_to_response(new WP_Error($code, $message, ['status' => $status] + $data));
        if ($status === 503) {
            $this->response->header('Retry-After', '1');
        }
    }

    public function response(): WP_REST_Response
    {
        return $this->response;
    }

    public static function unavailable(string $cause): self
    {
        return new self(501, 'wpgo_unavailable', "The companion plugin cannot guard this write, so it was not run: $cause.");
    }

    public static function needsUser(): self
    {
        return new self(401, 'wpgo_key_needs_user', 'An idempotency key belongs to a user, and nobody is logged in.');
    }

    public static function keyReused(): self
    {
        return new self(409, 'wpgo_key_reused', 'This idempotency key was used for another request.');
    }

    public static function keyBusy(): self
    {
        return new self(503, 'wpgo_key_busy', 'A request with this idempotency key is not finished. Send it again.');
    }

    /** @param array<string, mixed> $data */
    public static function outcomeUnknown(string $cause, array $data = []): self
    {
        return new self(500, 'wpgo_outcome_unknown', "The first request with this idempotency key $cause. It will not be run again.", $data);
    }

    public static function postBusy(): self
    {
        return new self(503, 'wpgo_post_busy', 'Another write to this post is not finished. Send this one again.');
    }

    public static function postChanged(): self
    {
        return new self(412, 'wpgo_post_changed', 'The post has changed since it was read.');
    }
}
