<?php

declare(strict_types=1);

namespace Wpgo\Companion;

/** GET /wpgo/v1/status: whether the plugin works on this site. */
final class Status
{
    private Schema $schema;
    /** @var list<Feature> */
    private array $features;

    /** @param list<Feature> $features */
    public function __construct(Schema $schema, array $features)
    {
        $this->schema = $schema;
        $this->features = $features;
    }

    public function register(): void
    {
        register_rest_route(Plugin::REST_NAMESPACE, '/status', [
            'methods' => 'GET',
            'callback' => [$this, 'report'],
            'permission_callback' => 'is_user_logged_in',
        ]);
    }

    /** @return array<string, scalar|array|null> */
    public function report(): array
    {
        $problems = $this->schema->problems();
        $report = ['version' => Plugin::VERSION, 'schema' => Schema::installedVersion()];
        $checks = array_map(fn(Feature $feature) => [$feature, 'status'], $this->features);
        foreach ([[Schema::class, 'requireCurrent'], ...$checks] as $check) {
            try {
                $report += $check() ?? [];
            } catch (DatabaseError $error) {
                $problems[] = $error->getMessage();
            }
        }
        return $report + ['problems' => array_values(array_unique($problems))];
    }
}
