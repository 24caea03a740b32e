"""The shipped TOML files, and the one way to read them and a user's own."""

from warboard.configs.errors import InputError

__all__ = ["InputError"]
