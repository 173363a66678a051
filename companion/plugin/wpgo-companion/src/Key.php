<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use WP_REST_Request;

/** A user's idempotency key. The database gets only what is derived from it. */
final class Key
{
    /** The length of a digest that a client made up for the tries of one call. */
    private const BRIEF_LENGTH = 32;
    /** These say how a request travels, not what it does. */
    private const TRANSPORT_PARAMS = ['_method', '_fresh', '_wpnonce', '_locale', '_envelope', 'rest_route'];

    /** Names the key's row and its lock. */
    public string $id;
    private string $digest;

    private function __construct(string $digest)
    {
        $this->digest = $digest;
        $this->id = hash('sha256', get_current_user_id() . ":$digest");
    }

    public static function of(WP_REST_Request $request): ?self
    {
        $digest = (string) $request->get_header(Guard::KEY_HEADER);
        if ($digest !== '') {
            return new self($digest);
        }
        // The header's standard puts the key in quotes. A visitor's header is meant for some other plugin.
        $text = preg_replace('/^"(.*)"$/sD', '$1', trim((string) $request->get_header('Idempotency-Key')));
        return $text !== '' && is_user_logged_in() ? new self(hash('sha256', $text)) : null;
    }

    public function isBrief(): bool
    {
        return strlen($this->digest) === self::BRIEF_LENGTH;
    }

    /** Returns the digest for an item of the batch that has this key. */
    public function digestOfItem(int $index): string
    {
        return substr(hash('sha256', "$this->digest:$index"), 0, strlen($this->digest));
    }

    /** Returns 32 bytes that the database alone does not give away. */
    public function secret(string $purpose): string
    {
        return hash_hmac('sha256', "$purpose:$this->digest", wp_salt('secure_auth'), true);
    }

    /** Changes when the site's salts do, after which nothing stored under this key can be read. */
    public function seal(): string
    {
        return bin2hex(substr($this->secret('seal'), 0, 4));
    }

    /** Is keyed, because a request can hold a password. */
    public function fingerprint(WP_REST_Request $request): string
    {
        $query = array_diff_key($request->get_query_params(), array_flip(self::TRANSPORT_PARAMS));
        ksort($query);
        $files = array_map(function (array $file): array {
            $paths = (array) $file['tmp_name'];
            array_walk_recursive($paths, fn(string &$path) => $path = $path === '' ? '' : hash_file('sha256', $path));
            return [$file['name'], $paths];
        }, $request->get_file_params());
        $body = (string) $request->get_body();
        return hash_hmac('sha256', serialize([
            $request->get_method(),
            untrailingslashit($request->get_route()),
            $query,
            $body === '' ? $request->get_body_params() : hash('sha256', $body),
            $files,
            $request->get_header('Content-Disposition'),
        ]), $this->secret('request'));
    }
}
