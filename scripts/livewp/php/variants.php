<?php
// Describes the site that LIVEWP_SITE names. Loaded before WordPress.

final class LiveSite
{
    private const VARIANTS = [
        'main' => [],
        // The web server hands unknown paths to WordPress, so /wp-json/ is a web page.
        'plain-permalinks' => ['permalinks' => ''],
        // The web server cannot rewrite, so /wp-json/ is its own 404.
        'index-permalinks' => ['permalinks' => '/index.php/%postname%/', 'rewrites' => false],
        'subdirectory' => ['path' => '/blog'],
        'renamed-prefix' => ['prefix' => 'api'],
        'warnings' => ['warnings' => true],
        'multisite' => ['members' => ['/alpha', '/beta']],
    ];

    public string $dir;
    public string $set;
    public string $name;
    public string $origin;
    public string $host;
    public string $url;
    public string $root;
    public string $database;

    public string $path = '';
    public string $permalinks = '/%postname%/';
    public string $prefix = 'wp-json';
    public bool $rewrites = true;
    public bool $warnings = false;
    public array $members = [];

    public function __construct()
    {
        $this->dir = getenv('LIVEWP_SITE');
        $this->set = dirname($this->dir, 2);
        $this->name = basename($this->dir);
        foreach (self::VARIANTS[$this->name] as $setting => $value) {
            $this->$setting = $value;
        }
        $this->origin = trim(file_get_contents("$this->dir/origin"));
        $this->host = explode('//', $this->origin)[1];
        $this->url = $this->origin . $this->path;
        $this->root = "$this->dir/www$this->path";
        $this->database = strtr($this->name, '-', '_');
    }
}

function livewp(): LiveSite
{
    static $site = new LiveSite();
    return $site;
}
