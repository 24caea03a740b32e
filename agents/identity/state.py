"""A digest of what an agent in memory holds, which is the same in every process."""

import hashlib
import inspect
import pickle
import sys
import types
from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from warboard.agents.user_code import is_installed
from warboard.engine import Batch, View
from warboard.engine.play.policies import Compiled, policy_of
from warboard.engine.ruleset import Ruleset

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_SCRATCH = (Ruleset, Batch, View, WeakKeyDictionary, WeakValueDictionary)


class State(NamedTuple):
    own: str  # of its attributes, as pickling finds them
    shared: str  # of the user's classes and functions among them, and the variables that those use
    definitions: list[Any]  # every class and function that was met
    agents: set[type]  # the classes of the agents that were met: itself, and its delegates


def state_of(agent: object, ruleset: Ruleset) -> State:
    walk = _Walk(ruleset)
    own = walk.digest([agent])
    # Each may bring in further definitions.
    shared = walk.digest(_contents(each) for each in walk.definitions if is_users(each))
    return State(own, shared, walk.definitions, walk.agents)


def file_of(definition: Any) -> Path | None:
    """None for a class or function that is built in, or was typed at a prompt."""
    file = getattr(sys.modules.get(definition.__module__), "__file__", None)
    return Path(file) if file else None


def is_users(definition: Any) -> bool:
    package, file = str(definition.__module__).partition(".")[0], file_of(definition)
    if package == "__main__" or file is None:
        return package == "__main__" or package not in {*sys.modules, "warboard"}
    return package != "warboard" and not is_installed(file)


class _Walk:
    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self._seen: dict[int, tuple[int, object]] = {}  # each is kept, or its id could be reused
        self.definitions: list[Any] = []
        self.agents: set[type] = set()

    def digest(self, values: Iterable[Any]) -> str:
        digest = hashlib.sha256()
        for first in values:
            waiting = [first]
            while waiting:
                value = waiting.pop()
                if type(value) in _PLAIN:
                    digest.update(pickle.dumps(value, 4))
                elif id(value) in self._seen:
                    digest.update(b"@%d" % self._seen[id(value)][0])
                else:
                    if not issubclass(type(value), (tuple, np.dtype, *_SCRATCH)):
                        self._seen[id(value)] = len(self._seen), value
                    try:
                        parts = self._parts(value)
                    except Exception:  # a lock, a socket or the like is known by its type alone
                        parts = []
                    waiting += [*parts, len(parts), type(value).__qualname__]
        return digest.hexdigest()

    def _parts(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple):
            return list(value)
        if type(value) is dict:
            by_name = all(type(key) is str for key in value)  # safetensors gives them in any order
            return sorted(value.items()) if by_name else list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, _SCRATCH):
            return []
        if isinstance(value, types.ModuleType):
            return [value.__name__]
        if isinstance(value, type | types.FunctionType):
            self.definitions.append(value)
            return [value.__qualname__]
        if isinstance(value, types.CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return [value.dtype.str, value.shape, _hash(np.asarray(value).ravel().view(np.uint8))]
        if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
            data = value.detach().cpu().ravel().view(torch.uint8)  # its pickle holds an address
            return [str(value.dtype), tuple(value.shape), _hash(data.numpy())]
        if hasattr(type(value), "act"):
            self.agents.add(type(value))
        # One that holds addresses says for itself what it is made of.
        if isinstance(value, Compiled) and not _pickles_itself(type(value)):
            policy = value.compiled_policy(self._ruleset)  # which may fill a cache in `value`
            if policy_of(value, self._ruleset):
                return [type(value), policy]
        if isinstance(value, types.MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property):
            return [value.fget]
        if type(value) is not partial and inspect.getattr_static(value, "__wrapped__", None):
            return [value.__wrapped__]  # a decorated function
        return _reduced(value)


def _pickles_itself(kind: type) -> bool:
    return any(getattr(kind, n) is not getattr(object, n) for n in ("__getstate__", "__reduce__"))


def _hash(data: Any) -> bytes:
    return hashlib.sha256(data).digest()


def _reduced(value: Any) -> list[Any]:
    """What pickling would keep, but for cached properties."""
    reduced = value.__reduce_ex__(4)
    if isinstance(reduced, str):
        return [reduced]
    maker, arguments, state, items, pairs = [*reduced, None, None, None][:5]
    if type(state) is dict:
        cached = [k for k in state if type(getattr(type(value), str(k), None)) is cached_property]
        state = {key: item for key, item in state.items() if key not in cached} or None
    return [maker, arguments, state, list(items or ()), list(pairs or ())]


def _contents(definition: Any) -> list[Any]:
    if isinstance(definition, type):
        members = vars(definition).items()
        own = [(k, v) for k, v in members if not k.startswith("__") or inspect.isfunction(v)]
        return [definition.__bases__, own]
    empty = types.CellType()
    cells = [cell for cell in definition.__closure__ or () if cell != empty]
    scope, code = definition.__globals__, definition.__code__
    used = [scope[name] for name in _names_in(code) if name in scope]
    defaults = definition.__defaults__, definition.__kwdefaults__
    return [code, defaults, [cell.cell_contents for cell in cells], used]


def _names_in(code: types.CodeType) -> list[str]:
    inner = [each for each in code.co_consts if isinstance(each, types.CodeType)]
    names = [*code.co_names, *(name for each in inner for name in _names_in(each))]
    return [name for name in names if not name.startswith("__")]
