"""What every environment shares: names, spaces, seeds and the lenient mode."""

import numbers
import secrets
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from warboard.configs.errors import InputError, brief
from warboard.configs.names import fold
from warboard.engine.checks import MAX_SEED, whole_number
from warboard.engine.core import rng
from warboard.engine.ruleset import Ruleset

_NEXT_EPISODE = 100


def agent_names(ruleset: Ruleset) -> list[str]:
    """The seats in PettingZoo's form: player_0 stays, soviet_union becomes sovietunion_0."""
    names = []
    for seat in ruleset.seats:
        stem, _, number = seat.rpartition("_")
        names.append(f"{fold(stem)}_{number}" if number.isdigit() else f"{fold(seat)}_0")
    return names


def shaped_space(ruleset: Ruleset) -> spaces.Box:
    return spaces.Box(0, ruleset.observation_high, dtype=np.uint8)


def flat_space(ruleset: Ruleset) -> spaces.Box:
    """Flat, because SB3 would take planes for a picture, and transpose and rescale them."""
    return spaces.Box(0, ruleset.observation_high.reshape(-1), dtype=np.uint8)


def masked_space(ruleset: Ruleset) -> spaces.Dict:
    mask = spaces.Box(0, 1, (ruleset.action_count,), np.int8)
    return spaces.Dict({"observation": shaped_space(ruleset), "action_mask": mask})


def first_seed(seed: Any, games: int = 1) -> int:
    """A checked seed with room for `games` consecutive ones, or without one a random seed."""
    if seed is None:
        return secrets.randbits(62)
    return whole_number("seed", seed, 0, MAX_SEED - games + 1)


def next_seed(seed: int) -> int:
    """The seed of the episode after the one that had `seed`."""
    return rng.derive(seed, _NEXT_EPISODE)


def forgive(actions: NDArray[np.int64], masks: NDArray[Any]) -> NDArray[np.bool_]:
    """Replace each masked action by its game's first legal one, and say which were replaced."""
    in_range = (actions >= 0) & (actions < masks.shape[1])
    masked = in_range & (masks[np.arange(len(actions)), actions * in_range] == 0)
    actions[masked] = masks[masked].argmax(axis=1)
    return masked


def number(name: str, value: Any, most: float) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not 0 <= float(value) <= most
    ):
        raise InputError(f"{name} must be a number from 0 to {most:g}, not {brief(value)}")
    return float(value)
