"""numba's own cache, for a user's file that is run under another name than `import` gives it.

numba files `cache=True` code by the source's path, but stores the module's name in it and imports
that name on loading. Code cached under one name would break the file under the other.
"""

import os
from typing import Any

from numba.core import caching

_MODULES: set[str] = set()


def cache_apart(module: str) -> None:
    """From now on, the functions of `module` are cached in a subfolder of that name."""
    _MODULES.add(module)


def _apart(usual: Any) -> type:
    class Locator(usual):
        def __init__(self, function: Any, file: str) -> None:
            super().__init__(function, file)
            self._module: str = function.__module__

        def get_cache_path(self) -> str:
            return os.path.join(super().get_cache_path(), self._module)

        @classmethod
        def from_function(cls, function: Any, file: str) -> Any:
            wanted = function.__module__ in _MODULES
            return super().from_function(function, file) if wanted else None

    return Locator


caching.CacheImpl._locator_classes[:0] = map(
    _apart,
    (caching.UserProvidedCacheLocator, caching.InTreeCacheLocator, caching.UserWideCacheLocator),
)
