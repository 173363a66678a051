<?php
// Registers on a real site what registerFixture registers on wptest, and undoes a script's writes.

add_action('init', function () {
    $type = ['public' => true, 'show_in_rest' => true];
    $supports = ['title', 'editor', 'excerpt', 'author', 'thumbnail', 'comments', 'custom-fields'];
    register_post_type('book', $type + ['supports' => $supports, 'rest_namespace' => 'library/v1', 'rest_base' => 'books']);
    register_post_type('chapter', $type + ['supports' => [...$supports, 'page-attributes'], 'hierarchical' => true]);
    register_taxonomy('genre', 'book', $type + ['rest_base' => 'genres', 'hierarchical' => true]);

    $meta = ['single' => true, 'show_in_rest' => true];
    register_post_meta('book', 'pages', ['type' => 'integer'] + $meta);
    register_post_meta('book', 'language', ['type' => 'string', 'default' => 'en'] + $meta);
    register_post_meta('book', 'in_print', ['type' => 'boolean'] + $meta);
    register_post_meta('book', 'prizes', ['type' => 'string', 'single' => false] + $meta);
    register_term_meta('genre', 'rank', ['type' => 'integer'] + $meta);
    register_meta('user', 'rank', ['type' => 'integer'] + $meta);
    register_meta('comment', 'rank', ['type' => 'integer'] + $meta);
});

add_action('rest_api_init', function () {
    register_rest_field('book', 'acf', [
        'get_callback' => fn ($book) => get_post_meta($book['id'], '_acf', true) ?: [],
        'update_callback' => fn ($value, $book) => update_post_meta($book->ID, '_acf', $value),
    ]);
});

add_action('wp_abilities_api_categories_init', function () {
    wp_register_ability_category('cf', ['label' => 'cf', 'description' => 'For tests']);
});

add_action('wp_abilities_api_init', function () {
    $add = function ($name, $run, $more = [], $annotations = []) {
        wp_register_ability($name, $more + [
            'label' => $name, 'description' => 'For tests', 'category' => 'cf',
            'execute_callback' => $run, 'permission_callback' => '__return_true',
            'meta' => ['show_in_rest' => true, 'annotations' => $annotations + ['readonly' => false, 'destructive' => false, 'idempotent' => false]],
        ]);
    };
    $input = ['input_schema' => ['type' => 'object', 'required' => ['n'], 'properties' => [
        'n' => ['type' => 'integer', 'minimum' => 1], 'tags' => ['type' => 'array', 'items' => ['type' => 'string']],
    ]]];
    $echo = fn ($input) => $input;
    $add('cf/read', $echo, $input, ['readonly' => true]);
    $add('cf/write', $echo, $input + ['permission_callback' => fn () => current_user_can('edit_posts')]);
    $add('cf/erase', $echo, $input, ['destructive' => true, 'idempotent' => true]);
    $add('cf/nothing', fn () => null);
    $add('cf/refuse', fn () => new WP_Error('cf_busy', 'Busy', ['status' => 409]));
    $add('cf/fail', fn () => new WP_Error('cf_failed', 'Failed'));
    $add('cf/throw', fn () => throw new Exception('thrown'));
    $add('cf/lie', fn () => 'text', ['output_schema' => ['type' => 'integer']]);
});

function conformance_tables()
{
    global $wpdb;
    return [
        [$wpdb->comments, 'comment_ID', fn ($id) => wp_delete_comment($id, true)],
        [$wpdb->posts, 'ID', fn ($id) => wp_delete_post($id, true)],
        [$wpdb->terms, 'term_id', fn ($id) => wp_delete_term($id, get_term($id)->taxonomy)],
        [$wpdb->users, 'ID', 'wp_delete_user'],
    ];
}

function conformance_snapshot()
{
    global $wpdb;
    $options = ['blogname', 'blogdescription', 'posts_per_page', 'timezone_string', 'default_comment_status', 'default_category', 'start_of_week'];
    return [
        'last' => array_map(fn ($t) => (int) $wpdb->get_var("SELECT MAX($t[1]) FROM $t[0]"), conformance_tables()),
        'options' => array_combine($options, array_map('get_option', $options)),
    ];
}

function conformance_restore($snapshot)
{
    global $wpdb;
    foreach ($snapshot['options'] as $name => $value) {
        update_option($name, $value);
    }
    foreach (conformance_tables() as $i => [$table, $key, $delete]) {
        foreach ($wpdb->get_col("SELECT $key FROM $table WHERE $key > {$snapshot['last'][$i]}") as $id) {
            $delete((int) $id);
        }
    }
}
