<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use stdClass;

/** Sends the change log to one webhook, in order, by the Standard Webhooks specification. */
final class Delivery
{
    public const RETRY_EVENT = Plugin::PREFIX . 'retry';

    private const MESSAGE_ROWS = 200;
    private const RUN_SECONDS = 20;
    private const TIMEOUT_SECONDS = 15;
    /** The last one repeats, for as long as the webhook exists. */
    private const PAUSE_SECONDS = [5, 30, 120, 600, 1800, 3600];

    private stdClass $hook;

    private function __construct(stdClass $hook)
    {
        $this->hook = $hook;
    }

    public static function sendAll(): void
    {
        $user = get_current_user_id();
        try {
            foreach (Database::rows('SELECT id FROM ' . Database::table(Webhooks::TABLE) . ' ORDER BY failures') as $row) {
                $due = self::sendAlone($row->id);
                if ($due !== null) {
                    wp_schedule_single_event($due, self::RETRY_EVENT, [$due]); // with the same arguments, WP-Cron would take it for a duplicate
                }
            }
        } catch (DatabaseError $error) {
            error_log('wpgo Companion cannot send webhooks: ' . $error->getMessage());
        } finally {
            wp_set_current_user($user);
        }
    }

    public static function keyOf(string $secret): string
    {
        return (string) base64_decode(preg_replace('/^whsec_/', '', $secret), true);
    }

    /** Returns when to come back, or null if all is sent. */
    private static function sendAlone(string $id): ?int
    {
        $lock = Lock::take("webhook $id", 0);
        if (!$lock) {
            return time() + self::PAUSE_SECONDS[0]; // its holder may have read the log already
        }
        try {
            $hook = Database::rows('SELECT * FROM ' . Database::table(Webhooks::TABLE) . ' WHERE id = %s', $id)[0] ?? null;
            return $hook ? (new self($hook))->catchUp() : null;
        } finally {
            $lock->release();
        }
    }

    private function catchUp(): ?int
    {
        if ((int) $this->hook->next_try > time()) {
            return (int) $this->hook->next_try;
        }
        wp_set_current_user((int) $this->hook->owner);
        if (!current_user_can('manage_options')) {
            return $this->fail('the user who set it up is no longer an administrator');
        }
        for ($end = time() + self::RUN_SECONDS; time() < $end;) {
            if ($this->hook->message_id === null && !$this->compose()) {
                return null;
            }
            $failure = $this->send();
            if ($failure !== null) {
                return $this->fail($failure);
            }
            $this->update('message_id = NULL, message = NULL, failures = 0, last_error = NULL');
            [$this->hook->message_id, $this->hook->failures] = [null, 0];
        }
        return time();
    }

    /** Stores the next message, so that each retry has the same id and body. It returns false if there is none. */
    private function compose(): bool
    {
        do {
            $page = LogReader::after($this->hook->place, self::MESSAGE_ROWS);
            $type = $page === null ? 'site.reset' : 'items.changed';
            $page ??= LogReader::after('', 0);
            $this->hook->place = $page['cursor'];
            $isEmpty = $type === 'items.changed' && $page['changes'] === [];
        } while ($isEmpty && $page['more']);
        if ($isEmpty) {
            $this->update('place = %s', $this->hook->place);
            return false;
        }
        $this->hook->message_id = 'msg_' . wp_generate_uuid4();
        $this->hook->message = wp_json_encode(['type' => $type, 'timestamp' => gmdate('c'), 'data' => ['site' => home_url(), 'changes' => $page['changes']]]);
        $this->update('place = %s, message_id = %s, message = %s', $this->hook->place, $this->hook->message_id, $this->hook->message);
        return true;
    }

    /** Returns why it failed, or null. */
    private function send(): ?string
    {
        [$id, $body, $now] = [$this->hook->message_id, $this->hook->message, (string) time()];
        $signature = base64_encode(hash_hmac('sha256', "$id.$now.$body", self::keyOf($this->hook->secret), true));
        $reply = wp_safe_remote_post($this->hook->url, [
            'headers' => ['Content-Type' => 'application/json', 'webhook-id' => $id, 'webhook-timestamp' => $now, 'webhook-signature' => "v1,$signature"],
            'body' => $body,
            'timeout' => self::TIMEOUT_SECONDS,
            'redirection' => 0,
            'limit_response_size' => 1024,
        ]);
        if (is_wp_error($reply)) {
            return $reply->get_error_message();
        }
        $status = (int) wp_remote_retrieve_response_code($reply);
        return intdiv($status, 100) === 2 ? null : "status $status";
    }

    private function fail(string $cause): int
    {
        $due = time() + self::PAUSE_SECONDS[min((int) $this->hook->failures, count(self::PAUSE_SECONDS) - 1)];
        $this->update('failures = failures + 1, next_try = %d, last_error = %s', $due, $cause);
        return $due;
    }

    /** @param int|string ...$values */
    private function update(string $assignments, ...$values): void
    {
        Database::run('UPDATE ' . Database::table(Webhooks::TABLE) . " SET $assignments WHERE id = %s", ...[...$values, $this->hook->id]);
    }
}
