"""The orders of the combat and noncombat moves."""
