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
from warboard.agents.networks import calibration, checkpoint, choosing
from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.networks.choosing import CANDIDATES, DICE, Candidate, Evaluator
from warboard.agents.networks.policy import OwnClass
from warboard.agents.registry import load_evaluator
from warboard.agents.user_code import check_own_class
from warboard.configs.errors import InputError, brief, unknown, within
from warboard.configs.names import fold
from warboard.configs.schema import Schema, validate
from warboard.engine import checks, turns
from warboard.engine.core.state import Indices
from warboard.engine.game import Game
from warboard.engine.play.policies import Compiled, Planner
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View
from warboard.families import family_of

KIND = "value"
OWN_KIND = "own-value"  # a user's torch module, which judges the turns of `expert`
_OPTIONS = "budget", "evaluator", "candidates", "dice"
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

    budget: int
    folder: Path | None = None  # of its checkpoint
    measurements: Sequence[calibration.Measurement] = ()

    @abstractmethod
    def compiled_policy(self, ruleset: Ruleset) -> Planner: ...

    @abstractmethod
    def raw_chances(self, view: View) -> NDArray[np.floating[Any]]:
        """`win_chances` as the value gives them."""

    def win_chances(self, view: View) -> NDArray[np.floating[Any]]:
        """For each row, the chance that the first side wins."""
        for measurement in self.measurements:
            if measurement.is_of(view.ruleset):
                slope, shift = measurement.slope, measurement.shift
                return calibration.corrected(self.raw_chances(view), slope, shift)
        return self.raw_chances(view)

    def calibrated_for(self, ruleset: Ruleset, position: Mapping[str, Any] | None = None) -> bool:
        """Whether those chances were measured to come true in this game, from this start."""
        return position is None and any(found.is_of(ruleset) for found in self.measurements)

    def varied_policy(self, ruleset: Ruleset) -> Planner:
        """A policy whose turn depends on its decision seeds: other seeds give other good turns.

        Like `compiled_policy`, it must be able to begin at any question, with a memory of zeros.
        """
        return self.compiled_policy(ruleset)

    def candidates(
        self, view: View, count: int = CANDIDATES, dice: int = DICE
    ) -> list[list[Candidate]]:
        """For each row, up to `count` ways to play the rest of the turn, its own choice first.

        A turn with chance in it leads to `dice` positions, and any other to one.
        """
        if not isinstance(view, View):
            raise InputError(f"expected a View, such as View.of(game), not {brief(view)}")
        count = checks.whole_number("count", count, 1, choosing.MOST)
        dice = checks.whole_number("dice", dice, 1, choosing.MOST)
        found = self._openings(view, count)
        return choosing.played_out(view, found, self.compiled_policy(view.ruleset), dice)

    def with_evaluator(
        self, evaluator: Evaluator, candidates: int = CANDIDATES, dice: int = DICE
    ) -> "EvaluatedAgent":
        """A new agent, which plays whichever of this one's candidates `evaluator` rates best."""
        return EvaluatedAgent(self, evaluator, candidates, dice)

    def _openings(self, view: View, count: int) -> list[list[turns.Opening]]:
        own, varied = self.compiled_policy(view.ruleset), self.varied_policy(view.ruleset)
        return turns.openings(view, own, varied, count)


class EvaluatedAgent(ValueAgent):
    """It follows the turn that it chose up to the first dice or card, and then chooses again."""

    def __init__(
        self, proposer: ValueAgent, evaluator: Evaluator, candidates: int, dice: int
    ) -> None:
        choosing.check_evaluator(evaluator)
        self.proposer, self.evaluator, self.budget = proposer, evaluator, proposer.budget
        self.count = checks.whole_number("candidates", candidates, 1, choosing.MOST)
        self.dice = checks.whole_number("dice", dice, 1, choosing.MOST)
        self._plans = choosing.Plans()

    def compiled_policy(self, ruleset: Ruleset) -> Planner:
        """The proposer's. It is never seated, as this class has an `act` of its own."""
        return self.proposer.compiled_policy(ruleset)

    def varied_policy(self, ruleset: Ruleset) -> Planner:
        return self.proposer.varied_policy(ruleset)

    def raw_chances(self, view: View) -> NDArray[np.float64]:
        return choosing.chances_by(self.evaluator, view)[:, 0]

    def act(self, view: View) -> Indices:
        return self._plans.follow(view, self._choose)

    def _choose(self, view: View) -> list[turns.Opening]:
        chosen = [one for (one,) in self._openings(view, 1)]
        self.compiled_policy(view.ruleset).remember(view, [one.memory for one in chosen])
        return chosen

    def _openings(self, view: View, count: int) -> list[list[turns.Opening]]:
        found = super()._openings(view, max(count, self.count))
        judged, policy = [each[: self.count] for each in found], self.compiled_policy(view.ruleset)
        chosen = choosing.best(view, judged, policy, self.dice, self.evaluator)
        for each, best in zip(found, chosen, strict=True):
            each.insert(0, each.pop(best))
        return [each[:count] for each in found]


class ValueModel(ABC):
    """The shape of a value for one game, and the agent that searches with it. It has no weights."""

    # The table [network]: all that playing needs to know besides the weights. It is stored with
    # them, and a resumed run cannot change it. It has no key `kind` or `version`.
    Settings: ClassVar[type[Schema]]
    # Stored with the weights. Raise it when old weights would mean something else.
    version: ClassVar[int] = 1
    own: OwnClass | None = None  # as the caller named it, if it is a user's torch module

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


def build_model(
    ruleset: Ruleset, network: Mapping[str, Any], own: OwnClass | None = None
) -> ValueModel:
    """The model that a [network] table describes. One of `OWN_KIND` needs its class."""
    with within("network"):
        if network.get("kind") == OWN_KIND:
            model = _own_model_class(own)
            return model(ruleset, validate(model.Settings, dict(network)), own)
        if own is not None:
            raise InputError("it is the game's own value, which takes no class of your own")
        model = _model_class(ruleset)
        return model(ruleset, validate(model.Settings, with_present_keys(network)))


def _own_model_class(own: OwnClass | None) -> Any:
    check_own_class(own)
    return resolve_name("warboard.agents.networks.own_value:OwnValue")  # it imports torch


def holds_value(folder: Path) -> bool:
    try:
        return checkpoint.read_manifest(folder).network.get("kind") in (KIND, OWN_KIND)
    except InputError:
        return False


def load(folder: Path, ruleset: Ruleset, own: OwnClass | None = None) -> tuple[ValueModel, Tensors]:
    """Any game of the same rules in which its shapes fit will do."""
    manifest = checkpoint.read_manifest(folder)
    table, trained = dict(manifest.network), manifest.game.name
    if table.get("kind") == OWN_KIND:
        manifest.game.check_rules(ruleset)  # only this kind reads observations
        known = _own_model_class(own).version
    elif table.pop("kind", None) == KIND:
        known = _model_class(ruleset).version
    else:
        raise InputError("it holds a policy that PPO trained, not a value")
    if manifest.game.rules != ruleset.family:
        raise InputError(f"it was trained on {trained}, not {ruleset.name}")
    if (found := table.pop("version", None)) != known:
        raise InputError(f"its value has version {brief(found)}, but this Warboard reads {known}")
    model = build_model(ruleset, table, own)
    with within(f"its weights, from {trained}, cannot play {ruleset.name}"):
        weights = checkpoint.read_weights(folder, manifest, model)
    for name, tensor in weights.items():
        if (abs(tensor) > _MOST_WEIGHT).any():
            raise InputError(f"the tensor {name} has a weight above {_MOST_WEIGHT:,}: it diverged")
    return model, weights


def value_agent(
    path: Path,
    ruleset: Ruleset,
    budget: int | None = None,
    *,
    network: OwnClass | None = None,
    evaluator: str | None = None,
    candidates: int | None = None,
    dice: int | None = None,
    **options: Any,
) -> ValueAgent:
    """`evaluator` is a spec, and `options` are further ones for it."""
    if options and evaluator is None:
        raise InputError(unknown("option", next(iter(options)), _OPTIONS))
    if budget is not None:
        budget = checks.whole_number("budget", budget, 1, 2**31 - 1)
    model, weights = load(path, ruleset, network)
    agent = model.agent(weights, budget)
    agent.folder = path
    agent.measurements = calibration.read(path, checkpoint.read_manifest(path).weights)
    if evaluator is not None:
        agent = agent.with_evaluator(load_evaluator(str(evaluator), ruleset, options))
    if not isinstance(agent, EvaluatedAgent):
        if candidates is not None or dice is not None:
            raise InputError("candidates and dice are for an evaluator; name one as evaluator=")
        return agent
    if candidates is not None:
        agent.count = checks.whole_number("candidates", candidates, 1, choosing.MOST)
    if dice is not None:
        agent.dice = checks.whole_number("dice", dice, 1, choosing.MOST)
    # A bad answer is refused now, rather than forfeiting every game of a tournament.
    if not (game := Game(ruleset)).done:
        agent.raw_chances(View.of([game] * 3))
    return agent


def expert_folder(ruleset: Ruleset) -> Path:
    folder = _model_class(ruleset).shipped(ruleset)
    if not (folder / checkpoint.MANIFEST).is_file():
        raise InputError(f"no expert is shipped for {ruleset.name}")
    return folder


def expert_agent(ruleset: Ruleset, budget: int | None = None, **options: Any) -> ValueAgent:
    return value_agent(expert_folder(ruleset), ruleset, budget, **options)
