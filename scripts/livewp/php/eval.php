<?php
// Runs the PHP on standard input with WordPress loaded.
require __DIR__ . '/load.php';
eval(stream_get_contents(STDIN));
