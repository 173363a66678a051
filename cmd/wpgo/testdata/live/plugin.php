<?php
add_action('init', function () {
    register_post_type('concert', ['public' => true, 'show_in_rest' => true, 'rest_base' => 'concerts', 'supports' => ['title', 'editor', 'custom-fields']]);
    register_taxonomy('medium', 'concert', ['show_in_rest' => true, 'rest_base' => 'format']); // one of core's field names
    register_taxonomy('genre', 'concert', ['show_in_rest' => true]);
    $meta = fn($key, $type, $more = []) => register_post_meta('concert', $key, $more + ['type' => $type, 'single' => true, 'show_in_rest' => true]);
    $meta('seats', 'integer');
    $meta('sold-out', 'boolean');
    $meta('bands', 'string', ['single' => false]);
    $meta('venue', 'object', ['show_in_rest' => ['schema' => ['properties' => ['city' => ['type' => 'string']]]]]);
    register_post_meta('post', 'mood', ['type' => 'string', 'single' => true, 'show_in_rest' => true]);
});

add_action('rest_api_init', function () {
    register_rest_field('concert', 'undeclared', ['get_callback' => fn() => 42]);
    register_rest_route('acme/v1', '/greetings/(?P<name>[^/]+)', [
        [
            'methods' => 'GET',
            'permission_callback' => '__return_true',
            'args' => ['times' => ['type' => 'integer', 'default' => 1]],
            'callback' => fn($request) => ['text' => str_repeat("Hi {$request['name']}.", $request['times'])],
        ],
        'schema' => fn() => ['title' => 'greeting', 'type' => 'object', 'properties' => ['text' => ['type' => 'string']]],
    ]);
});

add_action('wp_abilities_api_init', function () {
    wp_register_ability('acme/add', [
        'label' => 'Add',
        'description' => 'Adds numbers.',
        'category' => 'site',
        'input_schema' => ['type' => 'object', 'required' => ['numbers'], 'properties' => [
            'numbers' => ['type' => 'array', 'items' => ['type' => 'integer']],
            'start' => ['type' => 'integer'],
        ]],
        'output_schema' => ['type' => 'object', 'properties' => ['sum' => ['type' => 'integer']]],
        'execute_callback' => fn($input) => ['sum' => ($input['start'] ?? 100) + array_sum($input['numbers'])],
        'permission_callback' => 'is_user_logged_in',
        'meta' => ['show_in_rest' => true],
    ]);
});
