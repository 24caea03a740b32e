"""Code that is written once, and compiled for each game.

Python cannot pass a module to compiled code, and code that is passed a function is never cached.
So a template is a module that is run again for each game, and is given that game's modules.
"""

import importlib.util
import sys
from types import ModuleType
from typing import Any

from warboard.engine.compile.cache import GIVEN


def given(namespace: dict[str, Any], name: str) -> Any:
    """A module that this copy of a template was given. In the template itself it is None."""
    return namespace.get(GIVEN, {}).get(name)


def instantiate(template: ModuleType, **modules: Any) -> Any:
    """A copy of `template` for one game. Its own name keeps its symbols apart from other games'."""
    if None in modules.values():
        return template
    name = f"{[*modules.values()][-1].__name__}_{template.__name__.rpartition('.')[2]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, template.__file__)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    setattr(module, GIVEN, modules)
    spec.loader.exec_module(module)
    return sys.modules.setdefault(name, module)
