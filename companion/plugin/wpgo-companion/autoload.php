<?php

declare(strict_types=1);

namespace Wpgo\Companion;

spl_autoload_register(static function (string $class): void {
    $prefix = __NAMESPACE__ . '\\';
    $file = __DIR__ . '/src/' . substr($class, strlen($prefix)) . '.php';
    if (strpos($class, $prefix) === 0 && is_file($file)) {
        require $file;
    }
});
