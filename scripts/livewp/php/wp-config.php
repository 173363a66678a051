<?php
// The configuration of every site in a set.
require_once __DIR__ . '/variants.php';
require_once ABSPATH . 'wp-includes/plugin.php';

if (is_file(livewp()->set . '/extra/wp-config.php')) {
    require livewp()->set . '/extra/wp-config.php';
}

(function (LiveSite $site) {
    $constants = [
        'DB_HOST' => "localhost:$site->set/db.sock",
        'DB_NAME' => $site->database,
        'DB_USER' => 'root',
        'DB_PASSWORD' => '',
        'DB_CHARSET' => 'utf8mb4',
        'DB_COLLATE' => '',
        'WP_CONTENT_DIR' => "$site->root/wp-content",
        'WP_ENVIRONMENT_TYPE' => 'local', // allows application passwords without HTTPS
        'WP_HTTP_BLOCK_EXTERNAL' => true,
        'WP_DEBUG_DISPLAY' => false,
        'DISABLE_WP_CRON' => true,
        'AUTOMATIC_UPDATER_DISABLED' => true,
        'FS_METHOD' => 'direct',
    ];
    if (is_file("$site->dir/network")) {
        $constants += [
            'MULTISITE' => true,
            'SUBDOMAIN_INSTALL' => false,
            'DOMAIN_CURRENT_SITE' => $site->host,
            'PATH_CURRENT_SITE' => '/',
            'SITE_ID_CURRENT_SITE' => 1,
            'BLOG_ID_CURRENT_SITE' => 1,
        ];
    }
    foreach ($constants as $name => $value) {
        defined($name) || define($name, $value);
    }

    add_filter('pre_wp_mail', fn() => true);
    add_filter('rest_url_prefix', fn() => $site->prefix);
    // WordPress 7.1 otherwise offers sideload and finalize only on HTTPS or the host "localhost".
    add_filter('wp_client_side_media_processing_enabled', fn() => true);
    // Older versions strip the colon from a new network member's host and port.
    add_filter('wp_normalize_site_data', fn($data) => ['domain' => $site->host] + $data, 99);

    add_filter('http_request_args', fn($args) => ['sslcertificates' => "$site->set/cert.pem"] + $args);

    // Behind livewp.Proxy or a front, the site takes that address as its own.
    $origin = $_SERVER['HTTP_X_LIVEWP_ORIGIN'] ?? $_SERVER['LIVEWP_ORIGIN'] ?? $site->origin;
    [$scheme, $host] = explode('://', $origin);
    $_SERVER['HTTPS'] = $scheme === 'https' ? 'on' : 'off';
    if ($origin !== $site->origin) {
        foreach (['option_home', 'option_siteurl', 'network_site_url', 'network_home_url'] as $hook) {
            add_filter($hook, fn($url) => str_replace(["http://$site->host", "https://$site->host"], $origin, $url));
        }
        add_action('muplugins_loaded', fn() => $_SERVER['HTTP_HOST'] = $host);
    }
})(livewp());

$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
