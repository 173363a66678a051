<?php
// A careless plugin: it makes PHP print a warning before and after every reply.
if (PHP_SAPI !== 'cli') {
    $livewp_warn = function () {
        $display = ini_set('display_errors', '1');
        $settings = [];
        $settings['colour'];
        ini_set('display_errors', $display);
    };
    add_action('plugins_loaded', $livewp_warn);
    add_action('shutdown', $livewp_warn);
}
