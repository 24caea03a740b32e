"""Learning a value from the games of the search that uses it."""
