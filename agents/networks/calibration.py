"""The games in which a value's chances of winning have been measured to come true.

`benchmarks/calibration.py` measures them, and records them in a file beside the checkpoint.
"""

import json
import math
from pathlib import Path
from typing import Any, Literal

from numpy.typing import NDArray
from pydantic import Field

from warboard.configs.errors import within
from warboard.configs.files import parse_json, read_text, write_atomically
from warboard.configs.schema import Schema, validate
from warboard.engine.ruleset import Ruleset, restore_ruleset

FILE = "calibration.json"
_NOT_PLAY = ("seats", "map")  # the keys of a config that change no game's course


class Band(Schema):
    """The positions whose chance lies in one fifth of the scale."""

    games: int
    positions: int
    chance: float  # the mean that was given
    score: float  # and the mean that followed


class Measurement(Schema):
    """Of games from the set-up."""

    game: str
    config: dict[str, Any]
    slope: float = Field(gt=0, le=10)  # for `corrected`
    shift: float = Field(0.0, ge=-10, le=10)
    bands: list[Band]  # in other games than those to which these were fitted

    def is_of(self, ruleset: Ruleset) -> bool:
        if self.game != ruleset.name:  # restoring every measured game would be slow
            return False
        configs = restore_ruleset(self.game, self.config).config, ruleset.config
        ours, theirs = ({**config, **dict.fromkeys(_NOT_PLAY)} for config in configs)
        return ours == theirs


class _Calibration(Schema):
    format: Literal[1]
    weights: str  # the checkpoint's file, which is named after its contents
    measurements: list[Measurement]


def corrected(chances: NDArray[Any], slope: float, shift: float) -> NDArray[Any]:
    """Platt scaling of the log odds. A value that plays many games may favour a side in one."""
    wins = chances**slope * math.exp(shift)
    return wins / (wins + (1 - chances).clip(0) ** slope)


def read(folder: Path, weights: str) -> list[Measurement]:
    """None count once the weights have changed, as they do when a run is resumed."""
    path = folder / FILE
    if not path.exists():
        return []
    text = read_text(path)
    with within(path):
        found = validate(_Calibration, parse_json(text))
    return found.measurements if found.weights == weights else []


def write(folder: Path, weights: str, measurements: list[Measurement]) -> None:
    table = _Calibration(format=1, weights=weights, measurements=measurements).model_dump()
    write_atomically(folder / FILE, f"{json.dumps(table, separators=(',', ':'))}\n".encode())
