"""A game with its config loaded: what `Game`, `Batch` and the adapters need to know of it."""

import importlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from types import ModuleType
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError, brief
from warboard.configs.files import ROOT, locate, plain, read_layers
from warboard.configs.names import Names, lookup
from warboard.engine.core.state import Bytes, Indices, Records

# A config's `rules` key, and its module. That has `build(name, config)`, which makes the Ruleset,
# and `merge(config, changes)`.
_FAMILIES = {
    "wwii-half": "warboard.engine.half.ruleset",
    "anniversary": "warboard.engine.anniversary.ruleset",
}


class Kernels(Protocol):
    """A game's compiled entry points. `core.stepping` says what each does."""

    def reset(self, tables: Records, states: Records, game: int, seed: int) -> None: ...

    def step(self, tables: Records, states: Records, action: int, mask: Bytes) -> None:
        """Step the first game and write its new mask."""

    def write_mask(self, tables: Records, states: Records, game: int, mask: Bytes) -> None: ...

    def step_games(
        self,
        tables: Records,
        states: Records,
        slots: Records,
        observations: Bytes,
        masks: Bytes,
        final_states: Records,
        games: Indices,
        actions: Indices,
    ) -> int: ...

    def observe_games(
        self, tables: Records, states: Records, games: Indices, seats: Indices, out: Bytes
    ) -> None: ...

    def potentials(
        self,
        tables: Records,
        states: Records,
        games: Indices,
        seats: Indices,
        out: NDArray[np.float32],
    ) -> None: ...


class Ruleset(ABC):
    """One game's rules and config. It never changes, so any number of games share it.

    Methods that take a `state` take an array of one record.
    """

    family: ClassVar[str]  # the config's `rules` key
    version: ClassVar[int]  # of the observations and actions
    kernels: ClassVar[Kernels]
    state_type: ClassVar[np.dtype[np.void]]
    games_per_thread: ClassVar[int]  # with fewer, waking a thread costs more than it saves

    name: str
    config: dict[str, Any]  # whole and JSON-ready: loading it gives this Ruleset again
    tables: Records
    seats: tuple[str, ...]
    sides: tuple[str, ...]  # for each seat, the team whose result it shares
    action_count: int
    observation_shape: tuple[int, ...]

    @property
    def observation_high(self) -> Bytes:
        """An upper bound, of at least 1, for each entry of an observation."""
        return np.full(self.observation_shape, 255, np.uint8)

    @abstractmethod
    def question(self, state: Records) -> str:
        """What the mover is being asked."""

    @abstractmethod
    def describe(self, state: Records, action: int) -> str:
        """The name of an action in range, which no other legal action of this state shares."""

    @abstractmethod
    def refusal(self, state: Records, action: int) -> str:
        """Why an action in range is illegal in a live game."""

    @abstractmethod
    def events(self, state: Records) -> list[str]:
        """What the last step caused: cards, dice, losses, captures."""

    @abstractmethod
    def position(self, state: Records) -> dict[str, Any]:
        """The public position as JSON-ready data."""

    @abstractmethod
    def set_position(self, state: Records, position: Mapping[str, Any], seed: int) -> None:
        """Check `position` and write it into a zeroed state, ready for its first question."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _build, (self.name, json.dumps(self.config))

    def __repr__(self) -> str:
        return f"<Ruleset {self.name}>"


GameSource = str | os.PathLike[str] | Ruleset


def load_ruleset(game: GameSource, **options: Any) -> Ruleset:
    """The rules of a shipped game or a TOML file, with `options` over the config's keys."""
    if isinstance(game, Ruleset):
        return varied(game, options)
    if not isinstance(game, str | os.PathLike):
        raise InputError(f"a game is a name or the path of a TOML file, not {brief(game)}")
    path = locate("games", game)
    sources, layers = zip(*read_layers(path, "games"), strict=True)
    try:
        return _layered(path.stem, [*layers, options])
    except InputError as error:
        # The fault may lie in a file of the user's that this one extends.
        for count, source in enumerate(sources[:-1], 1):
            if not source.is_relative_to(ROOT) and _fault(layers[:count]) == str(error):
                raise InputError(f"{source}: {error}") from None
        raise InputError(f"{os.fspath(game)}: {error}") from None


def sides_of(ruleset: Ruleset) -> list[str]:
    """Each side once, in order of play."""
    return list(dict.fromkeys(ruleset.sides))


def varied(ruleset: Ruleset, changes: Mapping[str, Any]) -> Ruleset:
    """A game of the same name, with `changes` over its config."""
    return _layered(ruleset.name, [ruleset.config, changes]) if changes else ruleset


def restore_ruleset(name: str, config: Mapping[str, Any]) -> Ruleset:
    """The Ruleset whose `name` and `config` were stored."""
    try:
        text = json.dumps(config, default=plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"a config cannot hold that: {error}") from None
    return _build(name, text)


def _layered(name: str, layers: Sequence[Mapping[str, Any]]) -> Ruleset:
    return restore_ruleset(name, reduce(_family(layers).merge, layers, {}))


def _fault(layers: Sequence[Mapping[str, Any]]) -> str | None:
    try:
        _layered("", layers)
    except InputError as error:
        return str(error)
    return None


def _family(layers: Sequence[Any]) -> ModuleType:
    names = Names("rules", _FAMILIES)
    for layer in reversed(layers):
        if isinstance(layer, Mapping) and (rules := lookup(layer, "rules")) is not None:
            return importlib.import_module(_FAMILIES[names.spelt(str(rules))])
    raise InputError('a game\'s config needs the key `extends`, as in extends = "aa-1939"')


@lru_cache(maxsize=32)
def _build(name: str, config_json: str) -> Ruleset:
    config = json.loads(config_json)
    ruleset: Ruleset = _family([config]).build(name, config)
    return ruleset
