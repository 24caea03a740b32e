"""Copying an object that keeps bound kernels and views of its own arrays."""

from functools import cached_property
from typing import Any


class Rebinding:
    """A pickle or a copy leaves out each `cached_property`, which would refer to the original."""

    def _rebind(self) -> None:
        """Forget them, as one of the arrays has been replaced."""
        for key in vars(self).keys() - Rebinding.__getstate__(self).keys():
            del vars(self)[key]

    def __getstate__(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in vars(self).items()
            if not isinstance(getattr(type(self), key, None), cached_property)
        }
