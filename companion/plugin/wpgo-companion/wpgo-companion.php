<?php

/**
 * Plugin Name:       wpgo Companion
 * Description:       Lets programs write to this site's REST API exactly once, and follow its changes.
 * Version:           1.0.0
 * Requires at least: 6.1
 * Requires PHP:      7.4
 * Update URI:        false
 */

declare(strict_types=1);

namespace Wpgo\Companion;

defined('ABSPATH') || exit;

require_once __DIR__ . '/autoload.php';

(new Plugin())->register(__FILE__);
