<?php
// Loads WordPress on the command line, as the administrator. LIVEWP_MEMBER picks a network member.
require_once __DIR__ . '/variants.php';
require_once livewp()->set . '/core/wp-includes/plugin.php';

function livewp_fail(mixed $reason): never
{
    fwrite(STDERR, ($reason instanceof WP_Error ? $reason->get_error_message() : $reason) . "\n");
    exit(1);
}

$_SERVER['HTTP_HOST'] = livewp()->host;
$_SERVER['SERVER_NAME'] = $_SERVER['REMOTE_ADDR'] = '127.0.0.1';
$_SERVER['REQUEST_METHOD'] = 'GET';
$_SERVER['REQUEST_URI'] = livewp()->path . getenv('LIVEWP_MEMBER') . '/';
define('WP_DISABLE_FATAL_ERROR_HANDLER', true);
add_filter('wp_die_handler', fn() => 'livewp_fail', PHP_INT_MAX); // the default exits with status 0

require livewp()->set . '/core/wp-load.php';
require_once ABSPATH . 'wp-admin/includes/admin.php';
if (!wp_installing()) {
    wp_set_current_user(1);
}
