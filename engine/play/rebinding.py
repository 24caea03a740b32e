"""Copying an object that keeps bound kernels and views of its own arrays."""

from functools import cached_property
from typing import Any


class Rebinding:
    """A pickle or a copy leaves out each `cached_property`, which would refer to the original."""

    def __getstate__(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in vars(self).items()
            if not isinstance(getattr(type(self), key, None), cached_property)
        }
