"""What a game provides for `warboard train --method value`: its training games, and its loss.

A game's `Recipe` is named as `value_recipe` in `families/__init__.py`. Its settings are
`configs/training/FAMILY-value.toml`, or `FAMILY-value-4p.toml`, if there is one, for four sides.
The tables [network] and [practice] are the game's own. The others are in `settings.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.networks.policy import OwnClass
from warboard.agents.networks.value import ValueModel, build_model
from warboard.agents.training.value.settings import ValueSettings
from warboard.configs.errors import InputError, within
from warboard.configs.schema import Schema, validate
from warboard.engine.ruleset import Ruleset
from warboard.families import family_of

Samples = dict[str, NDArray[Any]]  # plain numbers of any type and shape, with equal first axes

_MOST_JOB_BYTES = 8 * 2**30
_OWN = "warboard.agents.training.value.own:OwnRecipe"  # for a user's torch module, in any game


@dataclass(frozen=True)
class Job:
    """A few training games. Its arrays are shared with other jobs, and must not be written to."""

    weights: Tensors  # the learner's
    opponent: Tensors | None  # a past self for the other sides; None if the learner plays them all
    games: int
    seed: int  # below 2**62, and the job's own: `seed + game` is free for each of its games
    first_side: int  # the learner takes side `(first_side + game) % sides` against an opponent
    progress: float  # of the run, from 0 to 1
    # From earlier `Experience.states`, for the first `len(starts)` games. The rest use the set-up.
    starts: NDArray[Any] | None = None


@dataclass(frozen=True)
class Experience:
    """What a job's games gave."""

    samples: Samples  # always with the same keys, types and shapes after the first axis
    results: NDArray[np.floating[Any]]  # the learner's in each game: 1 won, 0 drawn, -1 lost
    steps: int  # decisions or turns played, at least 1: the unit of `--steps`
    # Offered to the archive of starts, a row each: state records, or any array of one type.
    states: NDArray[Any] | None = None
    # A small whole number for each of `states`. The archive keeps and draws each stratum alike.
    strata: NDArray[np.integer[Any]] | None = None
    metrics: Mapping[str, float] = field(default_factory=dict)  # averaged, and logged as games/KEY
    # Added once to weights that the loss leaves alone.
    nudges: Tensors = field(default_factory=dict)


class Recipe(ABC):
    """Several threads call one object at once, and it is pickled for Ray's workers."""

    # The table [practice]: how training games are played, made into targets and weighed.
    Practice: ClassVar[type[Schema]]

    def __init__(self, model: ValueModel, practice: Any) -> None:
        self.model, self.ruleset, self.practice = model, model.ruleset, practice

    @abstractmethod
    def game_bytes(self) -> int:
        """About the most memory that each game of a job takes."""

    @abstractmethod
    def play(self, job: Job) -> Experience:
        """Play on the calling thread alone, mostly without the GIL. Equal jobs give equal results.

        Long compiled loops must call `listen`, which is how a run that stops ends its jobs.
        """

    @abstractmethod
    def loss(
        self, parameters: Mapping[str, Tensor], batch: Mapping[str, Tensor]
    ) -> dict[str, Tensor]:
        """Named scalars, from a tensor for each of the weights and each key of the samples.

        The batch is rows drawn at random, in the samples' own types. The trainer logs every entry,
        and minimises the sum of those that have a gradient: `detach` one that is only a metric.
        """


def build_recipe(ruleset: Ruleset, settings: ValueSettings, own: OwnClass | None = None) -> Recipe:
    model = build_model(ruleset, settings.network, own)
    kind: type[Recipe] = resolve_name(family_of(ruleset).value_recipe if own is None else _OWN)
    with within("practice"):
        recipe = kind(model, validate(kind.Practice, settings.practice))
    games, most = settings.self_play.games_per_job, _MOST_JOB_BYTES // recipe.game_bytes()
    if games > most:
        limit = f"{most:,} such games, or {_MOST_JOB_BYTES >> 30} GB"
        raise InputError(f"self_play.games_per_job: {games:,} is past the limit of {limit}")
    return recipe
