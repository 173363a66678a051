<?php

declare(strict_types=1);

namespace Wpgo\Companion;

/** One job of the plugin. Plugin lists them. Its options and cron events have names that start with Plugin::PREFIX. */
interface Feature
{
    /** Adds its hooks. It runs in every request, perhaps before the tables exist. */
    public function register(): void;

    /**
     * Names its tables, for Database::table, each with its lines for dbDelta: columns in lower case, then keys.
     * Any change to released tables needs a higher Schema::VERSION.
     *
     * @return array<string, list<string>>
     */
    public function tables(): array;

    /**
     * Deletes the current site's old rows. It runs hourly.
     *
     * @throws DatabaseError
     */
    public function prune(): void;

    /**
     * Gives its members of the status route's reply, which any logged-in user may read.
     *
     * @return array<string, scalar|array|null>
     * @throws DatabaseError
     */
    public function status(): array;
}
