<?php

declare(strict_types=1);

namespace Wpgo\Companion;

/** Puts the features together, and looks after what they share from activation to uninstalling. */
final class Plugin
{
    public const VERSION = '1.0.0';
    public const REST_NAMESPACE = 'wpgo/v1';
    /** Starts the name of each option and cron event, by which they are found and removed. */
    public const PREFIX = 'wpgo_companion_';

    private const PROTOCOL = '1';
    private const PRUNE_EVENT = self::PREFIX . 'prune';

    /** @var list<Feature> */
    private array $features;
    private Schema $schema;

    public function __construct()
    {
        $this->features = [
            new Writes(),
            new ChangeLog(),
            new Webhooks(),
        ];
        $this->schema = new Schema(array_merge(...array_map(fn(Feature $feature) => $feature->tables(), $this->features)));
    }

    public function register(string $file): void
    {
        register_activation_hook($file, [$this->schema, 'install']);
        register_activation_hook($file, [Cursor::class, 'expireAll']);
        register_deactivation_hook($file, [$this, 'deactivate']);
        add_action('init', [$this, 'prepareSite'], PHP_INT_MIN);
        add_action(self::PRUNE_EVENT, [$this, 'prune']);
        add_action('rest_api_init', [new Status($this->schema, $this->features), 'register']);
        add_filter('rest_pre_serve_request', [$this, 'announce'], PHP_INT_MIN);
        add_filter('wpmu_drop_tables', fn(array $tables, ?int $site = null): array => array_merge($tables, $this->schema->names($site)), 10, 2);
        foreach ($this->features as $feature) {
            $feature->register();
        }
    }

    /** Runs on each request, because neither an update nor a network's other sites see the activation hook. */
    public function prepareSite(): void
    {
        if (wp_installing()) {
            return;
        }
        $this->schema->upgrade();
        if (!wp_next_scheduled(self::PRUNE_EVENT)) {
            wp_schedule_event(time() + HOUR_IN_SECONDS, 'hourly', self::PRUNE_EVENT);
        }
    }

    /**
     * Lets a client notice the plugin without asking.
     *
     * @param mixed $served true if an earlier filter has sent the reply
     * @return mixed
     */
    public function announce($served)
    {
        if (!headers_sent()) {
            rest_get_server()->send_header('X-Wpgo-Companion', self::PROTOCOL);
            rest_get_server()->send_header(Guard::TABLE_HEADER, KeyTable::identity());
        }
        return $served;
    }

    public function prune(): void
    {
        foreach ($this->features as $feature) {
            try {
                $feature->prune();
            } catch (DatabaseError $error) {
                error_log('wpgo Companion cannot prune: ' . $error->getMessage());
            }
        }
    }

    public function deactivate(?bool $networkWide): void
    {
        $stop = function (): void {
            self::unschedule();
            Cursor::expireAll();
        };
        $networkWide ? self::onEverySite($stop) : $stop();
    }

    public function uninstall(): void
    {
        self::onEverySite(function (): void {
            global $wpdb;
            self::unschedule();
            $this->schema->drop();
            $pattern = $wpdb->esc_like(self::PREFIX) . '%';
            array_map('delete_option', $wpdb->get_col($wpdb->prepare("SELECT option_name FROM $wpdb->options WHERE option_name LIKE %s", $pattern)));
        });
    }

    private static function unschedule(): void
    {
        foreach (_get_cron_array() ?: [] as $events) {
            foreach (array_keys($events) as $hook) {
                if (strpos((string) $hook, self::PREFIX) === 0) {
                    wp_unschedule_hook($hook);
                }
            }
        }
    }

    private static function onEverySite(callable $work): void
    {
        if (!is_multisite()) {
            $work();
            return;
        }
        foreach (get_sites(['fields' => 'ids', 'number' => 0]) as $site) {
            switch_to_blog($site);
            $work();
            restore_current_blog();
        }
    }
}
