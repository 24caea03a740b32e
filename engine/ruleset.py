"""A game with its config loaded: what `Game`, `Batch` and the adapters need to know of it."""

import importlib
import json
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, reduce
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError, brief, within
from warboard.configs.files import ROOT, locate, plain, read_layers, shipped
from warboard.configs.names import Names, lookup
from warboard.engine.checks import whole_number
from warboard.engine.core.state import Bytes, Indices, Records, allocate, duplicate
from warboard.engine.events import Event
from warboard.engine.play.interface import Topic
from warboard.engine.play.kernels import Kernels
from warboard.engine.positions import Position, Positions, is_list, numbered

# A config's `rules` key, and its module. That has `build(name, config, version)`, which makes the
# Ruleset, and `merge(config, changes)`.
_FAMILIES = {
    "wwii-half": "warboard.engine.half.ruleset",
    "anniversary": "warboard.engine.anniversary.ruleset",
}
_SHIPPED = shipped("games")
_UNCHANGING = "a Ruleset is shared and never changes; load_ruleset(ruleset, key=value) varies it"


class Symmetry(NamedTuple):
    """A way to turn a position into one that plays alike, as orders to index with.

    The other position has `observation.ravel()[cells]` and `mask[actions]`, and action `a` here is
    `actions[a]` there.
    """

    cells: Indices
    actions: Indices


class Ruleset(ABC):
    """One game's rules and config. It never changes, so any number of games share it.

    Methods that take a `state` take an array of one record.
    """

    family: ClassVar[str]  # the config's `rules` key
    rules: ClassVar[Any]  # the module that is its `play.interface.Rules`
    latest_revision: ClassVar[int]  # of the rules
    observers: ClassVar[Sequence[Any]]  # a `play.interface.Observer` for each version
    accounts: ClassVar[Any]  # the module that is its `play.ledger.Accounts`
    graph_builder: ClassVar[str]  # the import path of what makes its `features`
    state_type: ClassVar[np.dtype[np.void]]
    questions_name_the_seat: ClassVar[bool]
    effort: ClassVar[float]  # roughly, the microseconds that a step takes
    generated: ClassVar[bool] = False  # whether each game draws a board of its own

    name: str
    version: int  # of the observations
    tables: Records  # frozen, as is `start`
    start: Records  # the set-up, before `rules.begin`
    topics: tuple[Topic, ...]
    seats: tuple[str, ...]
    sides: tuple[str, ...]  # for each seat, the team whose result it shares
    action_count: int
    observation_shape: tuple[int, ...]
    _config_json: str
    _shared = False

    @property
    def config(self) -> dict[str, Any]:
        """A new copy, whole and JSON-ready: loading it gives this Ruleset again."""
        return json.loads(self._config_json)

    @cached_property
    def revision(self) -> int:
        """Of the rules: how the game plays, whatever a learner sees of it."""
        return int(self.config["revision"])

    @cached_property
    def kernels(self) -> Kernels:
        return Kernels(self.rules, self.observers[self.version])

    @property
    def observation_high(self) -> Bytes:
        """An upper bound, of at least 1, for each entry of an observation."""
        return self.observers[self.version].high(self)

    @cached_property
    def features(self) -> Any:
        """Its `graph.features.Features`: the columns of `observation="graph"`."""
        # Loaded by name, so that no compiled code's cache depends on the graph.
        return resolve_name(self.graph_builder)(self)

    @property
    def symmetries(self) -> list[Symmetry]:
        """The first changes nothing."""
        cells = np.arange(math.prod(self.observation_shape))
        return [Symmetry(cells, np.arange(self.action_count))]

    def of_game(self, state: Records) -> "Ruleset":
        """The rules of one game: these, or if they are `generated`, those of its board."""
        return self

    def follows_up(self, states: Records, games: Indices) -> NDArray[np.bool_]:
        """Which questions go on with an order that a bot could not take over."""
        return np.zeros(len(games), np.bool_)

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
    def log(self, state: Records, before: Callable[[], Records | None]) -> list[Event]:
        """What the last step caused. `before` is slow, and gives the earlier state if it can."""

    def events(self, state: Records) -> list[str]:
        """What the last step caused, in words: cards, dice, losses, captures."""
        return [event.text for event in self.log(state, lambda: None) if event.text]

    @abstractmethod
    def position(self, state: Records) -> dict[str, Any]:
        """The public position as JSON-ready data."""

    @abstractmethod
    def set_position(self, state: Records, position: Mapping[str, Any]) -> None:
        """Check `position` and write it into a zeroed state, ready for `rules.begin`."""

    def start_from(self, position: Positions) -> Records:
        """A new array with a state for each position, or else of the set-up."""
        if position is None:
            return duplicate(self.start)
        if is_list(position):
            states = allocate(self.state_type, len(position))
            for index, (place, one) in enumerate(numbered(position)):
                with within(place):
                    states[index] = self.start_from(one)[0]
            return states
        state = allocate(self.state_type, 1)
        self.set_position(state, cast(Position, position))
        return state

    def __setattr__(self, name: str, value: Any) -> None:
        if self._shared:
            raise AttributeError(_UNCHANGING)
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError(_UNCHANGING)

    def __reduce__(self) -> tuple[Any, ...]:
        return _build, (self.name, self._config_json, self.version)

    def __repr__(self) -> str:
        return f"<Ruleset {self.name}>"


GameSource = str | os.PathLike[str] | Ruleset


def load_ruleset(game: GameSource, **options: Any) -> Ruleset:
    """The rules of a shipped game or a TOML file, with `options` over the config's keys.

    The option `version` chooses the observation. It is no part of the rules or their config.
    """
    if "version" in options:
        version = options.pop("version")
        return observed(load_ruleset(game, **options), version)
    if isinstance(game, Ruleset):
        return varied(game, options)
    if not isinstance(game, str | os.PathLike):
        raise InputError(f"a game is a name or the path of a TOML file, not {brief(game)}")
    if game in _SHIPPED and all(isinstance(value, str | int | float) for value in options.values()):
        return _read_shipped(game, **options)
    return _read(game, **options)


def _read(game: str | os.PathLike[str], /, **options: Any) -> Ruleset:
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


# A user's file may change while a program runs, and a shipped one does not.
_read_shipped = lru_cache(maxsize=32, typed=True)(_read)


def sides_of(ruleset: Ruleset) -> list[str]:
    """Each side once, in order of play."""
    return list(dict.fromkeys(ruleset.sides))


def varied(ruleset: Ruleset, changes: Mapping[str, Any]) -> Ruleset:
    """A game of the same name, with `changes` over its config."""
    if not changes:
        return ruleset
    return observed(_layered(ruleset.name, [ruleset.config, changes]), ruleset.version)


def observed(ruleset: Ruleset, version: Any) -> Ruleset:
    """The same rules, with that version of the observation."""
    version = whole_number(f"{ruleset.name}: version", version, 0, len(ruleset.observers) - 1)
    return (
        ruleset
        if version == ruleset.version
        else _build(ruleset.name, ruleset._config_json, version)
    )


def restore_ruleset(name: str, config: Mapping[str, Any]) -> Ruleset:
    """The Ruleset whose `name` and `config` were stored."""
    try:
        text = json.dumps(config, default=plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"a config cannot hold that: {error}") from None
    return _build(name, text, 0)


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
def _build(name: str, config_json: str, version: int) -> Ruleset:
    config = json.loads(config_json)
    ruleset: Ruleset = _family([config]).build(name, config, version)
    ruleset._shared = True
    return ruleset
