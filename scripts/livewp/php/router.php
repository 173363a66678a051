<?php
// Makes php -S route as nginx does for WordPress: a file if there is one, else index.php.
// On its own, php -S answers 404 to any path with a dot in it.
require_once __DIR__ . '/variants.php';

/** Returns the script to run, true once it has replied, or false to let php -S send a file. */
function livewp_route(LiveSite $site): string|bool
{
    $requested = rawurldecode(explode('?', $_SERVER['REQUEST_URI'], 2)[0]);
    if (!str_starts_with("$requested/", "$site->path/") || preg_match('~/\.\.(/|$)|\0~', $requested)) {
        return livewp_not_found();
    }
    $path = substr($requested, strlen($site->path));
    if ($site->members && !file_exists($site->root . $path)) {
        $path = preg_replace('~^/[\w-]+(?=/wp-(admin|content|includes)/|/[\w-]+\.php)~', '', $path);
    }

    unset($_SERVER['PATH_INFO']);
    if (preg_match('~^(.+?\.php)(/.*)$~s', $path, $parts) && is_file($site->root . $parts[1])) {
        [, $path, $_SERVER['PATH_INFO']] = $parts;
    } elseif (is_dir($site->root . $path)) {
        if (!str_ends_with($path, '/')) {
            header('Location: ' . preg_replace('~\?|$~', '/$0', $_SERVER['REQUEST_URI'], 1), true, 301);
            return true;
        }
        $path .= 'index.php';
    }
    if (!is_file($site->root . $path)) {
        if (!$site->rewrites) {
            return livewp_not_found();
        }
        $path = '/index.php';
    }

    $file = $site->root . $path;
    if (!str_ends_with($path, '.php')) {
        if ($site->path . $path === $requested) {
            return false;
        }
        header('Content-Type: ' . mime_content_type($file));
        header('Content-Length: ' . filesize($file));
        readfile($file);
        return true;
    }
    $_SERVER['SCRIPT_FILENAME'] = $file;
    $_SERVER['SCRIPT_NAME'] = $site->path . $path;
    $_SERVER['PHP_SELF'] = $_SERVER['SCRIPT_NAME'] . ($_SERVER['PATH_INFO'] ?? '');
    chdir(dirname($file));
    return $file;
}

function livewp_not_found(): bool
{
    http_response_code(404);
    echo "<html><head><title>404 Not Found</title></head><body><h1>404 Not Found</h1></body></html>\n";
    return true;
}

$livewp_script = livewp_route(livewp());
if (is_bool($livewp_script)) {
    return $livewp_script;
}
require $livewp_script; // WordPress needs the global scope
