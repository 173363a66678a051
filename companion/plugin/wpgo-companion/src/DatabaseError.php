<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use RuntimeException;

/** The plugin's tables or locks do not work. The message holds neither a query nor the database's name. */
final class DatabaseError extends RuntimeException
{
}
