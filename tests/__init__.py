"""A regular package, as otherwise the one named `tests` that pgx installs would hide it."""
