"""A learned value: what a game provides to play one, and reading one from a checkpoint.

A game's `ValueModel` is named as `value` in `families/__init__.py`. Nothing here needs torch.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from warboard.agents.base import Agent
from warboard.agents.networks import calibration, checkpoint
from warboard.agents.networks.checkpoint import Tensors
from warboard.configs.errors import InputError, brief, within
from warboard.configs.names import fold
from warboard.configs.schema import Schema, validate
from warboard.engine import checks
from warboard.engine.play.policies import Compiled
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View
from warboard.families import family_of

KIND = "value"
_MOST_WEIGHT = 1_000_000  # so that no layer overflows float32
# The keys of [network] and [practice] that checkpoints and users' files may have by a former name.
_FORMER_KEYS = {
    "caution": "own_battles",
    "depth": "hinterland",
    "greed": "worth_steps",
    "grudges": "ganging_up",
    "heat": "temperature",
    "loyalty": "script_bonus",
    "menace": "enemy_battles",
    "satiety": "saturation",
    "trace": "td_lambda",
}


class ValueAgent(Compiled, Agent):
    """A search over a learned value."""

    folder: Path | None = None  # of its checkpoint
    measurements: Sequence[calibration.Measurement] = ()

    @abstractmethod
    def raw_chances(self, view: View) -> NDArray[np.floating[Any]]:
        """`win_chances` as the value gives them."""

    def win_chances(self, view: View) -> NDArray[np.floating[Any]]:
        """For each row, the chance that the first side wins."""
        for measurement in self.measurements:
            if measurement.is_of(view.ruleset):
                return calibration.sharpened(self.raw_chances(view), measurement.slope)
        return self.raw_chances(view)

    def calibrated_for(self, ruleset: Ruleset, position: Mapping[str, Any] | None = None) -> bool:
        """Whether those chances were measured to come true in this game, from this start."""
        return position is None and any(found.is_of(ruleset) for found in self.measurements)


class ValueModel(ABC):
    """The shape of a value for one game, and the agent that searches with it. It has no weights."""

    # The table [network]: all that playing needs to know besides the weights. It is stored with
    # them, and a resumed run cannot change it. It has no key `kind` or `version`.
    Settings: ClassVar[type[Schema]]
    # Stored with the weights. Raise it when old weights would mean something else.
    version: ClassVar[int] = 1

    def __init__(self, ruleset: Ruleset, settings: Any) -> None:
        self.ruleset = ruleset
        self.settings = settings

    def table(self) -> dict[str, Any]:
        """What a checkpoint stores as its `network`."""
        return {"kind": KIND, "version": self.version, **self.settings.model_dump()}

    @classmethod
    @abstractmethod
    def shipped(cls, ruleset: Ruleset) -> Path:
        """The checkpoint folder of `expert` for this game."""

    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of each tensor. Saved weights play every game of the family in which these are equal."""

    @abstractmethod
    def first_weights(self, seed: int) -> Tensors: ...

    @abstractmethod
    def agent(self, weights: Tensors, budget: int | None = None) -> ValueAgent:
        """The player, at its default budget for None. InputError for a budget out of range."""


def with_present_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """The table with former keys renamed.

    If it has both names, the former wins: the present one came from the shipped settings, and the
    former from a user's file that was merged over them.
    """
    found = dict(table)
    for key, setting in table.items():
        if fold(key) in _FORMER_KEYS:
            found[_FORMER_KEYS[fold(key)]] = found.pop(key)
        elif fold(key) == "trust" and isinstance(setting, int | float):
            found["td_lambda"] = 1 - found.pop(key)
    return found


def _model_class(ruleset: Ruleset) -> type[ValueModel]:
    return resolve_name(family_of(ruleset).value)


def build_model(ruleset: Ruleset, network: Mapping[str, Any]) -> ValueModel:
    model = _model_class(ruleset)
    with within("network"):
        return model(ruleset, validate(model.Settings, with_present_keys(network)))


def holds_value(folder: Path) -> bool:
    try:
        return checkpoint.read_manifest(folder).network.get("kind") == KIND
    except InputError:
        return False


def load(folder: Path, ruleset: Ruleset) -> tuple[ValueModel, Tensors]:
    """A value reads states and not observations, so any game in which its shapes fit will do."""
    manifest = checkpoint.read_manifest(folder)
    table, trained = dict(manifest.network), manifest.game.name
    if table.pop("kind", None) != KIND:
        raise InputError("it holds a policy that PPO trained, not a value")
    if manifest.game.rules != ruleset.family:
        raise InputError(f"it was trained on {trained}, not {ruleset.name}")
    found, known = table.pop("version", None), _model_class(ruleset).version
    if found != known:
        raise InputError(f"its value has version {brief(found)}, but this Warboard reads {known}")
    model = build_model(ruleset, table)
    with within(f"its weights, from {trained}, cannot play {ruleset.name}"):
        weights = checkpoint.read_weights(folder, manifest, model)
    for name, tensor in weights.items():
        if (abs(tensor) > _MOST_WEIGHT).any():
            raise InputError(f"the tensor {name} has a weight above {_MOST_WEIGHT:,}: it diverged")
    return model, weights


def value_agent(path: Path, ruleset: Ruleset, budget: int | None = None) -> ValueAgent:
    if budget is not None:
        budget = checks.whole_number("budget", budget, 1, 2**31 - 1)
    model, weights = load(path, ruleset)
    agent = model.agent(weights, budget)
    agent.folder = path
    agent.measurements = calibration.read(path, checkpoint.read_manifest(path).weights)
    return agent


def expert_folder(ruleset: Ruleset) -> Path:
    folder = _model_class(ruleset).shipped(ruleset)
    if not (folder / checkpoint.MANIFEST).is_file():
        raise InputError(f"no expert is shipped for {ruleset.name}")
    return folder


def expert_agent(ruleset: Ruleset, budget: int | None = None) -> ValueAgent:
    return value_agent(expert_folder(ruleset), ruleset, budget)
