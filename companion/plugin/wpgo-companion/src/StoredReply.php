<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use stdClass;
use WP_REST_Response;

/** A reply as it is kept for a repeat: without its secrets, and encrypted in case it has one under an unknown name. */
final class StoredReply
{
    private const SECRET_NAME = '/(password|passphrase|secret|token|credential|cookie|(api|access|consumer|licen[cs]e|private|secret)[_-]?key)s?$/iD';

    /** @param bool $ofPost whether the reply is a post, whose password can be read from the post again */
    public static function pack(WP_REST_Response $response, Key $key, bool $ofPost): string
    {
        $reply = json_decode((string) wp_json_encode([
            'status' => $response->get_status(),
            'headers' => (object) $response->get_headers(),
            'links' => (object) $response->get_links(),
            'body' => $response->get_data(),
        ]));
        if (!$reply instanceof stdClass) {
            return '';
        }
        if ($ofPost && !empty($reply->body->password) && isset($reply->body->id)) {
            $reply->body->password = '';
            $reply->protected = true;
        }
        if ($ofPost && !empty($reply->body->previous->password)) {
            $reply->body->previous->password = ''; // the post is gone, and the password opens nothing
        }
        $reply->withheld = array_merge(self::removeSecrets($reply->body), self::removeSecrets($reply->headers));
        $nonce = random_bytes(SODIUM_CRYPTO_SECRETBOX_NONCEBYTES);
        return base64_encode($nonce . sodium_crypto_secretbox((string) json_encode($reply), $nonce, $key->secret('reply')));
    }

    /** @throws Refusal if the reply cannot be given whole. */
    public static function unpack(string $packed, Key $key): WP_REST_Response
    {
        $bytes = (string) base64_decode($packed);
        $start = SODIUM_CRYPTO_SECRETBOX_NONCEBYTES;
        $text = strlen($bytes) > $start ? sodium_crypto_secretbox_open(substr($bytes, $start), substr($bytes, 0, $start), $key->secret('reply')) : '';
        $reply = json_decode((string) $text);
        if (!$reply instanceof stdClass) {
            throw Refusal::outcomeUnknown('ran, but its reply is no longer kept', ['ran' => true]);
        }
        if ($reply->withheld !== []) {
            $names = implode(', ', array_unique($reply->withheld));
            throw Refusal::outcomeUnknown("ran, but its reply held a secret ($names), which was not kept", ['ran' => true, 'reply' => $reply->body]);
        }
        if (isset($reply->protected) && current_user_can('edit_post', $reply->body->id)) {
            $reply->body->password = get_post_field('post_password', $reply->body->id, 'raw');
        }
        $response = new WP_REST_Response(self::toArrays($reply->body), $reply->status, (array) $reply->headers);
        foreach ((array) $reply->links as $relation => $links) {
            foreach ($links as $link) {
                $response->add_link($relation, $link->href, (array) self::toArrays($link->attributes));
            }
        }
        return $response;
    }

    /**
     * @param mixed $value decoded JSON
     * @return list<string> the names of the members that were removed
     */
    private static function removeSecrets($value): array
    {
        $removed = [];
        foreach (is_array($value) || $value instanceof stdClass ? (array) $value : [] as $name => $member) {
            $holdsText = is_string($member) ? $member !== '' : !is_scalar($member) && (array) $member !== [];
            if ($holdsText && preg_match(self::SECRET_NAME, (string) $name)) {
                unset($value->$name);
                $removed[] = $name;
            } else {
                array_push($removed, ...self::removeSecrets($member));
            }
        }
        return $removed;
    }

    /**
     * Gives WordPress the arrays that it expects, except where one would be encoded as a list.
     *
     * @param mixed $value decoded JSON
     * @return mixed
     */
    private static function toArrays($value)
    {
        if (!is_array($value) && !$value instanceof stdClass) {
            return $value;
        }
        $members = array_map([self::class, 'toArrays'], (array) $value);
        return $value instanceof stdClass && $members === array_values($members) ? (object) $members : $members;
    }
}
