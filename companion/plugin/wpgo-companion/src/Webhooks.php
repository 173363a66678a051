<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use stdClass;
use WP_Error;
use WP_REST_Request;

/** /wpgo/v1/webhooks, for administrators: the addresses that hear of the change log. */
final class Webhooks implements Feature
{
    public const TABLE = 'webhooks';

    private const LINES = [
        'id char(64) NOT NULL',
        'url text NOT NULL',
        'secret varchar(128) NOT NULL',
        'owner bigint(20) unsigned NOT NULL',
        'place varchar(64) NOT NULL',
        'message_id varchar(64) DEFAULT NULL',
        'message longtext',
        'failures int(10) unsigned NOT NULL DEFAULT 0',
        'next_try bigint(20) unsigned NOT NULL DEFAULT 0',
        'last_error text',
        'PRIMARY KEY  (id)',
    ];

    private const IN_USE_OPTION = Plugin::PREFIX . 'has_webhooks';
    private const SEND_EVENT = Plugin::PREFIX . 'send';

    /** @var array<int, true> the sites that this request has changed */
    private array $changed = [];

    public function register(): void
    {
        add_action('rest_api_init', [$this, 'addRoute']);
        add_action(Recorder::RECORDED_ACTION, function (): void {
            if (wp_load_alloptions()[self::IN_USE_OPTION] ?? false) {
                $this->changed[get_current_blog_id()] = true;
            }
        });
        add_action('shutdown', [$this, 'schedule']);
        add_action(self::SEND_EVENT, [Delivery::class, 'sendAll']);
        add_action(Delivery::RETRY_EVENT, [Delivery::class, 'sendAll']);
    }

    public function tables(): array
    {
        return [self::TABLE => self::LINES];
    }

    /** It has nothing to delete, but makes up for a cron event that was lost. */
    public function prune(): void
    {
        Delivery::sendAll();
    }

    public function status(): array
    {
        return [];
    }

    /** Leaves the sending to WP-Cron, so that no editor waits for a receiver. */
    public function schedule(): void
    {
        foreach (array_keys($this->changed) as $site) {
            $switched = is_multisite() && switch_to_blog($site);
            if (wp_schedule_single_event(time(), self::SEND_EVENT) && !(defined('DISABLE_WP_CRON') && DISABLE_WP_CRON) && !defined('ALTERNATE_WP_CRON')) {
                spawn_cron();
            }
            if ($switched) {
                restore_current_blog();
            }
        }
    }

    public function addRoute(): void
    {
        $url = ['url' => ['type' => 'string', 'required' => true]];
        $secret = ['secret' => ['type' => 'string', 'required' => true]];
        register_rest_route(Plugin::REST_NAMESPACE, '/webhooks', [
            $this->endpoint('GET', 'listAll', []), $this->endpoint('POST', 'subscribe', $url + $secret), $this->endpoint('DELETE', 'unsubscribe', $url),
        ]);
    }

    /**
     * @param array<string, array<string, string|bool>> $args
     * @return array<string, mixed>
     */
    private function endpoint(string $method, string $handler, array $args): array
    {
        $callback = function (WP_REST_Request $request) use ($handler) {
            try {
                Schema::requireCurrent();
                return $this->$handler($request);
            } catch (DatabaseError $error) {
                return new WP_Error('wpgo_unavailable', 'Webhooks do not work: ' . $error->getMessage(), ['status' => 501]);
            }
        };
        return ['methods' => $method, 'args' => $args, 'callback' => $callback, 'permission_callback' => fn() => current_user_can('manage_options')];
    }

    /** @return list<array{url: string, failures: int, last_error: string}> */
    private function listAll(): array
    {
        return array_map(
            fn(stdClass $row) => ['url' => $row->url, 'failures' => (int) $row->failures, 'last_error' => (string) $row->last_error],
            Database::rows('SELECT url, failures, last_error FROM ' . Database::table(self::TABLE) . ' ORDER BY url')
        );
    }

    /**
     * The caller chooses the secret, so that no reply ever holds it. Sent again, it replaces the secret and loses no message.
     *
     * @return array{url: string}|WP_Error
     */
    private function subscribe(WP_REST_Request $request)
    {
        if (!wp_http_validate_url($request['url'])) {
            return new WP_Error('wpgo_unsafe_url', 'WordPress will not call this address: it must be public, and on port 80, 443 or 8080.', ['status' => 400]);
        }
        $size = strlen(Delivery::keyOf($request['secret']));
        if ($size < 24 || $size > 64) {
            return new WP_Error('wpgo_bad_secret', 'The secret must be 24 to 64 bytes in base64.', ['status' => 400]);
        }
        update_option(self::IN_USE_OPTION, 1, true);
        Database::run(
            'INSERT INTO ' . Database::table(self::TABLE) . ' (id, url, secret, owner, place) VALUES (%s, %s, %s, %d, %s)'
                . ' ON DUPLICATE KEY UPDATE secret = VALUES(secret), owner = VALUES(owner), next_try = 0',
            hash('sha256', $request['url']),
            $request['url'],
            $request['secret'],
            get_current_user_id(),
            LogReader::after('', 0)['cursor']
        );
        $this->changed[get_current_blog_id()] = true;
        return ['url' => $request['url']];
    }

    /** @return array{deleted: bool} */
    private function unsubscribe(WP_REST_Request $request): array
    {
        $deleted = Database::run('DELETE FROM ' . Database::table(self::TABLE) . ' WHERE id = %s', hash('sha256', $request['url']));
        update_option(self::IN_USE_OPTION, (int) ($this->listAll() !== []), true);
        return ['deleted' => $deleted > 0];
    }
}
