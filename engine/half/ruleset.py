"""WWII 1/2 as a `Ruleset`."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from warboard.configs import files
from warboard.configs.names import Names
from warboard.configs.schema import validate
from warboard.engine.core.state import Bytes, Records
from warboard.engine.half import kernels, observation, wording
from warboard.engine.half import position as positions
from warboard.engine.half.config import Config, make_tables
from warboard.engine.half.state import ACTIONS, MOST_ARMIES, MOST_SEATS, RANKS, STATE, SUITS
from warboard.engine.ruleset import Kernels, Ruleset


class HalfRuleset(Ruleset):
    family = "wwii-half"
    version = 0
    kernels: ClassVar[Kernels] = kernels
    state_type = STATE
    games_per_thread = 4096

    def __init__(self, name: str, config: Config) -> None:
        self.name = name
        self.config = config.model_dump()
        self.tables = make_tables(config)
        self.seats = self.sides = tuple(f"player_{seat}" for seat in range(config.players))
        self.action_count = ACTIONS
        self.observation_shape = (config.players + observation.OTHER_PLANES, 8, 8)
        self._names = Names("player", self.seats)
        self._tables = _record(self.tables)

    @property
    def observation_high(self) -> Bytes:
        high = np.ones(self.observation_shape, np.uint8)
        high[: len(self.seats)] = MOST_ARMIES
        facts = high[-1].reshape(-1)
        facts[observation.ARMIES :][:MOST_SEATS] = 255
        facts[observation.TO_SEND :][:MOST_SEATS] = MOST_ARMIES // 2
        facts[observation.UNSEEN :][:RANKS] = SUITS
        facts[observation.CARDS_LEFT] = RANKS * SUITS
        facts[observation.ROUNDS_LEFT] = 255
        facts[observation.ROUND :][:3] = 255
        return high

    def question(self, state: Records) -> str:
        return wording.question(_record(state))

    def describe(self, state: Records, action: int) -> str:
        return wording.describe(self._tables, _record(state), action)

    def refusal(self, state: Records, action: int) -> str:
        return wording.refusal(self._tables, _record(state), action)

    def events(self, state: Records) -> list[str]:
        return wording.events(self._tables, _record(state), self.seats)

    def position(self, state: Records) -> dict[str, Any]:
        return positions.export(self._tables, _record(state), self._names)

    def set_position(self, state: Records, position: Mapping[str, Any], seed: int) -> None:
        positions.restore(self.tables, state, self._names, position, seed)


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


def build(name: str, config: Mapping[str, Any]) -> HalfRuleset:
    return HalfRuleset(name, validate(Config, config))
