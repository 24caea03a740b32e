"""What every environment shares: names, spaces, seeds and checked numbers."""

import numbers
import secrets
from typing import Any

import numpy as np
from gymnasium import spaces

from warboard.configs.errors import InputError, brief
from warboard.configs.names import fold
from warboard.engine.batch import wants_graph
from warboard.engine.checks import MAX_SEED, whole_number
from warboard.engine.core.state import Bytes
from warboard.engine.graph.features import Features
from warboard.engine.ruleset import Ruleset


def agent_names(ruleset: Ruleset) -> list[str]:
    """The seats in PettingZoo's form: player_0 stays, soviet_union becomes sovietunion_0."""
    names = []
    for seat in ruleset.seats:
        stem, _, number = seat.rpartition("_")
        names.append(f"{fold(stem)}_{number}" if number.isdigit() else f"{fold(seat)}_0")
    return names


def features_for(ruleset: Ruleset, observation: str) -> Features | None:
    """What the keyword `observation` asks for: the graph's features, or None for plain bytes."""
    return ruleset.features if wants_graph(observation) else None


def shown(features: Features | None, observations: Bytes) -> Any:
    """Plain observations in the form that the caller asked for."""
    return observations if features is None else features.graph(observations)


def shaped_space(ruleset: Ruleset, features: Features | None) -> spaces.Space[Any]:
    if features is None:
        return spaces.Box(0, ruleset.observation_high, dtype=np.uint8)
    bounds = features.high.items()
    return spaces.Dict({key: spaces.Box(0, high, dtype=high.dtype.type) for key, high in bounds})


def flat_space(ruleset: Ruleset, features: Features | None) -> spaces.Space[Any]:
    """Bytes are flat, because SB3 would take planes for a picture, and rescale them."""
    if features is None:
        return spaces.Box(0, ruleset.observation_high.reshape(-1), dtype=np.uint8)
    return shaped_space(ruleset, features)


def masked_space(ruleset: Ruleset, features: Features | None) -> spaces.Dict:
    mask = spaces.Box(0, 1, (ruleset.action_count,), np.int8)
    return spaces.Dict({"observation": shaped_space(ruleset, features), "action_mask": mask})


def checked_seed(seed: Any, games: int = 1) -> int | None:
    """None, or a seed with room for `games` consecutive ones."""
    return None if seed is None else whole_number("seed", seed, 0, MAX_SEED - games + 1)


def first_seed(seed: Any, games: int = 1, default: int | None = None) -> int:
    """`reset`'s seed, or else the `default` that the environment was made with, or a random one."""
    checked = checked_seed(default if seed is None else seed, games)
    return secrets.randbits(62) if checked is None else checked


def number(name: str, value: Any, most: float) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not 0 <= float(value) <= most
    ):
        raise InputError(f"{name} must be a number from 0 to {most:g}, not {brief(value)}")
    return float(value)
