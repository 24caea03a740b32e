"""The `warboard` command."""
