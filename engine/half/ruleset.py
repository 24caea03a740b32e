"""WWII 1/2 as a `Ruleset`."""

import json
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from warboard.configs import files
from warboard.configs.names import Names
from warboard.configs.schema import validate
from warboard.engine import revisions
from warboard.engine.core.state import Records, frozen
from warboard.engine.events import Event
from warboard.engine.half import accounts, narration, observation, rules, wording
from warboard.engine.half import position as positions
from warboard.engine.half.config import Config, make_tables
from warboard.engine.half.state import ACTIONS, SQUARES, STATE
from warboard.engine.play.interface import Topic
from warboard.engine.ruleset import Ruleset, Symmetry


class HalfRuleset(Ruleset):
    family = "wwii-half"
    rules: ClassVar[Any] = rules
    latest_revision = 0
    observers = (observation,)
    accounts: ClassVar[Any] = accounts
    graph_builder = "warboard.engine.half.features:build"
    state_type = STATE
    questions_name_the_seat = False
    effort = 0.04

    def __init__(self, name: str, config: Config, version: int) -> None:
        self.name, self.version = name, version
        self._config_json = json.dumps(config.model_dump())
        self.tables = frozen(make_tables(config))
        self.seats = self.sides = tuple(f"player_{seat}" for seat in range(config.players))
        self.action_count = ACTIONS
        self.observation_shape = self.observers[version].shape(self)
        self.topics = tuple(map(Topic, range(config.players)))
        self.start = frozen(positions.set_up(self.tables))
        self._names = Names("player", self.seats)
        self._tables = _record(self.tables)

    @property
    def symmetries(self) -> list[Symmetry]:
        """For two, the mirror through the capitals. For four, that would reverse the turn order."""
        (same,) = super().symmetries
        if len(self.seats) > 2:
            return [same]
        mirror = np.arange(SQUARES).reshape(8, 8).T.ravel()
        actions = np.concatenate([mirror, same.actions[SQUARES:]])
        return [same, Symmetry(self.observers[self.version].turned(self, mirror), actions)]

    def question(self, state: Records) -> str:
        return wording.question(_record(state))

    def describe(self, state: Records, action: int) -> str:
        return wording.describe(self._tables, _record(state), action)

    def refusal(self, state: Records, action: int) -> str:
        return wording.refusal(self._tables, _record(state), action)

    def log(self, state: Records, before: Callable[[], Records | None]) -> list[Event]:
        return narration.log(self._tables, _record(state), self.seats)

    def position(self, state: Records) -> dict[str, Any]:
        return positions.export(self._tables, _record(state), self._names)

    def set_position(self, state: Records, position: Mapping[str, Any]) -> None:
        positions.restore(self.tables, state, self._names, position)


class _Fields:
    """A record's fields as attributes, each read once: numpy's own records are slow to read."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def __getattr__(self, name: str) -> Any:
        field = self._records[name]
        value = field.item() if field.ndim == 1 else np.asarray(field[0])
        setattr(self, name, value)
        return value


def _record(records: Records) -> Any:
    return _Fields(records)


merge = files.merge


def build(name: str, config: Mapping[str, Any], version: int) -> HalfRuleset:
    revisions.check(config, HalfRuleset)
    return HalfRuleset(name, validate(Config, config), version)
