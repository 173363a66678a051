<?php
// Runs one step of building the site that LIVEWP_SITE names. Each step needs a freshly loaded WordPress.
require_once __DIR__ . '/variants.php';

function livewp_must(mixed $result): mixed
{
    return is_wp_error($result) ? livewp_fail($result) : $result;
}

/** Gives the site a wp-content of its own beside links to the shared core. */
function livewp_create_files(LiveSite $site): void
{
    mkdir("$site->root/wp-content/mu-plugins", recursive: true);
    foreach (glob("$site->set/core/*") as $entry) {
        if (basename($entry) !== 'wp-content') {
            symlink($entry, "$site->root/" . basename($entry));
        }
    }
    passthru('cp -r ' . escapeshellarg("$site->set/core/wp-content") . ' ' . escapeshellarg($site->root), $status);
    $status === 0 || exit(1);
    symlink(__DIR__ . '/wp-config.php', "$site->dir/wp-config.php");
    if ($site->warnings) {
        copy(__DIR__ . '/warnings.php', "$site->root/wp-content/mu-plugins/warnings.php");
    }
}

function livewp_create_database(LiveSite $site): mysqli
{
    $db = new mysqli('localhost', 'root', socket: "$site->set/db.sock");
    $db->query("CREATE DATABASE $site->database CHARACTER SET utf8mb4");
    $db->select_db($site->database);
    return $db;
}

function livewp_copy_main(LiveSite $site, mysqli $db): void
{
    $db->query("SET sql_mode = ''"); // WordPress uses zero dates
    foreach ($db->query('SHOW TABLES FROM main')->fetch_all() as [$table]) {
        $db->query("CREATE TABLE $table LIKE main.$table");
        $db->query("INSERT INTO $table SELECT * FROM main.$table");
    }
    $db->execute_query("UPDATE wp_options SET option_value = ? WHERE option_name IN ('home', 'siteurl')", [$site->url]);
    $db->execute_query("UPDATE wp_options SET option_value = ? WHERE option_name = 'permalink_structure'", [$site->permalinks]);
}

function livewp_configure(LiveSite $site): void
{
    update_option('permalink_structure', $site->permalinks);
    update_option('timezone_string', 'Asia/Kolkata'); // a client that confuses date with date_gmt is 5:30 out
    delete_option('rewrite_rules');
}

function livewp_install(LiveSite $site): void
{
    require_once ABSPATH . 'wp-admin/includes/upgrade.php';
    add_filter('pre_http_request', fn() => new WP_Error('livewp', 'not yet serving'));
    wp_install('Test Site', 'admin', 'admin@example.test', true, '', 'admin-password');
    livewp_configure($site);
    switch_theme(array_key_first(wp_get_themes()));
}

function livewp_seed(LiveSite $site): void
{
    $accounts = [];
    foreach (['admin' => 'administrator', 'editor' => 'editor', 'reader' => 'subscriber'] as $login => $role) {
        $password = "$login-password";
        $id = username_exists($login) ?: livewp_must(wp_insert_user(
            ['user_login' => $login, 'user_pass' => $password, 'user_email' => "$login@example.test", 'role' => $role]
        ));
        [$secret] = livewp_must(WP_Application_Passwords::create_new_application_password($id, ['name' => 'live tests']));
        $accounts[$login] = ['ID' => $id, 'Login' => $login, 'Password' => $password, 'AppPassword' => $secret];
    }
    file_put_contents("$site->set/accounts.json", json_encode($accounts));

    $topics = ['Crème brûlée', 'Salt & pepper', 'The "best" bread', '抹茶 at home', "Baker's dozen 🥐"];
    $categories = array_map(fn($name) => livewp_must(wp_create_category($name)), ['News', 'Recipes', 'Reviews']);
    foreach (range(1, 30) as $n) {
        $topic = $topics[$n % count($topics)];
        $paragraph = "<!-- wp:paragraph -->\n<p>Notes on <em>" . esc_html($topic) . "</em>, part $n.</p>\n<!-- /wp:paragraph -->\n\n";
        livewp_must(wp_insert_post(wp_slash([
            'post_name' => "seed-$n",
            'post_title' => "Seed $n: $topic",
            'post_content' => trim(str_repeat($paragraph, 10)),
            'post_status' => 'publish',
            'post_author' => $accounts[$n % 2 ? 'admin' : 'editor']['ID'],
            'post_date' => sprintf('2024-01-%02d 09:00:00', $n),
            'post_category' => [$categories[$n % 3]],
            'tags_input' => ['tag-' . $n % 5],
        ]), true));
    }
}

function livewp_network(LiveSite $site): void
{
    global $wpdb;
    require_once ABSPATH . 'wp-admin/includes/upgrade.php';
    foreach ($wpdb->tables('ms_global') as $property => $table) {
        $wpdb->$property = $table;
    }
    install_network();
    livewp_must(populate_network(1, $site->host, 'admin@example.test', 'Test Network'));
    touch("$site->dir/network");
}

function livewp_members(LiveSite $site): void
{
    update_site_option('fileupload_maxk', 512 * 1024);
    update_site_option('upload_filetypes', strtr(implode(' ', array_keys(wp_get_mime_types())), '|', ' '));
    update_site_option(WP_Application_Passwords::OPTION_KEY_IN_USE, true); // not carried over from the single site
    livewp_configure($site);
    $theme = get_stylesheet();
    foreach ($site->members as $path) {
        switch_to_blog(livewp_must(wpmu_create_blog($site->host, "$path/", ucfirst(substr($path, 1)), 1, ['public' => 1])));
        livewp_configure($site);
        switch_theme($theme);
        livewp_must(add_user_to_blog(get_current_blog_id(), username_exists('editor'), 'editor'));
        livewp_must(add_user_to_blog(get_current_blog_id(), username_exists('reader'), 'subscriber'));
        restore_current_blog();
    }
}

function livewp_activate(LiveSite $site): void
{
    foreach (glob("$site->set/extra/*.php") as $file) {
        if (basename($file) !== 'wp-config.php') {
            copy($file, WPMU_PLUGIN_DIR . '/' . basename($file));
        }
    }
    $plugins = [];
    foreach (array_map('basename', glob("$site->set/extra/*", GLOB_ONLYDIR)) as $folder) {
        symlink("$site->set/extra/$folder", WP_PLUGIN_DIR . "/$folder") || livewp_fail("cannot add plugin $folder");
        $plugins[] = "$folder/" . (array_key_first(get_plugins("/$folder")) ?? livewp_fail("$folder holds no plugin"));
    }
    wp_clean_plugins_cache(false);
    // "Requires Plugins" is enforced, so those that have the header go last.
    $dependent = fn($plugin) => !empty(get_plugins()[$plugin]['RequiresPlugins']);
    usort($plugins, fn($a, $b) => $dependent($a) <=> $dependent($b));
    foreach ($plugins as $plugin) {
        livewp_must(activate_plugin($plugin, '', is_multisite()));
    }
}

/** Checks that the site answers, then describes it to package livewp and the shell. */
function livewp_finish(LiveSite $site): void
{
    flush_rewrite_rules(false);
    $reply = livewp_must(wp_remote_get(rest_url('wp/v2/posts/1'), ['timeout' => 120, 'redirection' => 0]));
    // usefulteam's JWT Auth 2 refuses every visitor under plain permalinks.
    if (!preg_match('/"slug":"hello-world"|"code":"jwt_auth_no_auth_header"/', $reply['body'])) {
        livewp_fail("$site->name does not serve the REST API: {$reply['response']['code']} " . substr($reply['body'], 0, 500));
    }

    $accounts = json_decode(file_get_contents("$site->set/accounts.json"), true);
    $description = ['URL' => $site->url, 'Version' => get_bloginfo('version'), 'Members' => $site->members];
    file_put_contents("$site->dir/site.json", json_encode($description + $accounts));
    if ($site->name === 'main') {
        $variables = [
            'LIVEWP_SET' => $site->set,
            'LIVEWP_VERSION' => $description['Version'],
            'SSL_CERT_FILE' => "$site->set/trusted.pem",
            'WP_URL' => $site->url,
            'WP_USER' => 'admin',
            'WP_APP_PASSWORD' => $accounts['admin']['AppPassword'],
        ];
        foreach ($variables as $name => $value) {
            file_put_contents("$site->set/env", "export $name=" . escapeshellarg($value) . "\n", FILE_APPEND);
        }
    }
}

$livewp_step = $argv[1];
if ($livewp_step === 'clone') {
    livewp_create_files(livewp());
    livewp_copy_main(livewp(), livewp_create_database(livewp()));
    exit;
}
if ($livewp_step === 'install') {
    livewp_create_files(livewp());
    livewp_create_database(livewp());
    define('WP_INSTALLING', true);
    define('WP_SITEURL', livewp()->url);
}
require __DIR__ . '/load.php';
"livewp_$livewp_step"(livewp());
