"""A game with its config loaded: what `Game`, `Batch` and the adapters need to know of it."""

import importlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError, unknown
from warboard.configs.files import locate, merge, read_config
from warboard.configs.schema import within
from warboard.engine.core.state import Bytes, Indices, Records

# A config's `rules` key, and the module whose `build(name, config)` makes its Ruleset.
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
        return restore_ruleset(game.name, merge(game.config, options)) if options else game
    if not isinstance(game, str | os.PathLike):
        raise InputError(f"a game is a name or the path of a TOML file, not {game!r}")
    path = locate("games", game)
    config = merge(read_config(path, "games"), options)
    with within(os.fspath(game)):
        return restore_ruleset(Path(path).stem, config)


def restore_ruleset(name: str, config: Mapping[str, Any]) -> Ruleset:
    """The Ruleset whose `name` and `config` were stored."""
    return _build(name, json.dumps(config, default=_plain))


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise InputError(f"a config cannot hold {value!r}")


@lru_cache(maxsize=32)
def _build(name: str, config_json: str) -> Ruleset:
    config = json.loads(config_json)
    family = config.get("rules") if isinstance(config, dict) else None
    if family is None:
        raise InputError("a game's config needs the key `rules` or `extends`")
    if not isinstance(family, str) or family not in _FAMILIES:
        raise InputError(unknown("rules", family, _FAMILIES))
    ruleset: Ruleset = importlib.import_module(_FAMILIES[family]).build(name, config)
    return ruleset
