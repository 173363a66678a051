<?php

declare(strict_types=1);

namespace Wpgo\Companion;

defined('WP_UNINSTALL_PLUGIN') || exit;

require_once __DIR__ . '/autoload.php';

(new Plugin())->uninstall();
