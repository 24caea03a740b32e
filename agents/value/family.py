"""What a family of games provides, for `warboard train --method value` and to play the result.

A family's module, listed in `FAMILIES`, defines `ValueFamily`, a subclass of `Family`. Importing
it must not import torch. Its training settings are `configs/training/FAMILY-value.toml`, as in
`anniversary-value.toml`; `FAMILY-value-4p.toml`, if there is one, serves games of four sides. The
tables `[network]` and `[practice]` are the family's. The others are the trainer's, have defaults,
and are described in `agents/training/value/settings.py`.

The registry's line for shipped weights is `"expert": "warboard.agents.value.stored:expert_agent"`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from warboard.agents.base import Agent
from warboard.configs.schema import Schema
from warboard.engine.play.policies import Compiled
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View
from warboard.envs.families import family_of

KIND = "value"

Tensors = dict[str, NDArray[np.float32]]
Samples = dict[str, NDArray[Any]]  # plain numbers of any type and shape, with equal first axes


class ValueAgent(Compiled, Agent):
    """A search over a learned value."""

    @abstractmethod
    def win_chances(self, view: View) -> NDArray[np.floating[Any]]:
        """For each row, the chance that the first side wins."""


@dataclass(frozen=True)
class Job:
    """A few training games. Its arrays are shared with other jobs, and must not be written to."""

    weights: Tensors  # the learner's
    rival: Tensors | None  # a past self for the other sides; None if the learner plays them all
    games: int
    seed: int  # below 2**62, and the job's own: `seed + game` is free for each of its games
    first_side: int  # the learner takes side `(first_side + game) % sides` against a rival
    progress: float  # of the run, from 0 to 1
    # From earlier `Harvest.states`, for the first `len(starts)` games. The rest use the set-up.
    starts: NDArray[Any] | None = None


@dataclass(frozen=True)
class Harvest:
    """What a job's games gave."""

    samples: Samples  # always with the same keys, types and shapes after the first axis
    results: NDArray[np.floating[Any]]  # the learner's in each game: 1 won, 0 drawn, -1 lost
    steps: int  # decisions or turns played, at least 1: the unit of `--steps`
    # Offered to the archive of starts, a row each: state records, or any array of one type.
    states: NDArray[Any] | None = None
    # A small whole number for each of `states`. The archive keeps and draws each stratum alike.
    strata: NDArray[np.integer[Any]] | None = None
    notes: Mapping[str, float] = field(default_factory=dict)  # averaged, and logged as games/KEY


class Family(ABC):
    """The shape of a value for one game, and the ways to play and learn it. It holds no weights.

    Several threads call one object at once, and it is pickled for Ray's workers.
    """

    # The table [network]: all that playing needs to know besides the weights. It is stored with
    # them, and a resumed run cannot change it. It has no key `kind` or `version`.
    Settings: ClassVar[type[Schema]]
    # The table [practice]: how training games are played, made into targets and weighed.
    Practice: ClassVar[type[Schema]]
    # Stored with the weights. Raise it when old weights would mean something else.
    version: ClassVar[int] = 1

    def __init__(self, ruleset: Ruleset, settings: Any, practice: Any = None) -> None:
        self.ruleset = ruleset
        self.settings = settings
        self.practice = practice  # None outside training

    def table(self) -> dict[str, Any]:
        """What a checkpoint stores as its `network`."""
        return {"kind": KIND, "version": self.version, **self.settings.model_dump()}

    @classmethod
    @abstractmethod
    def shipped(cls, ruleset: Ruleset) -> Path:
        """The checkpoint folder of `expert` for this game, inside the family's own package."""

    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of each tensor. Saved weights play every game of the family in which these are equal."""

    @abstractmethod
    def first_weights(self, seed: int) -> Tensors: ...

    @abstractmethod
    def agent(self, weights: Tensors, budget: int | None = None) -> ValueAgent:
        """The player, at its default budget for None. InputError for a budget out of range."""

    @abstractmethod
    def play(self, job: Job) -> Harvest:
        """Play on the calling thread alone, mostly without the GIL. Equal jobs give equal harvests.

        Long compiled loops must call `listen`, which is how a run that stops ends its jobs.
        """

    @abstractmethod
    def loss(self, parameters: Mapping[str, Any], batch: Mapping[str, Any]) -> dict[str, Any]:
        """Named torch scalars, from a tensor for each of `shapes` and for each key of the samples.

        The batch is rows drawn at random, in the samples' own types. The trainer logs every entry,
        and minimises the sum of those that have a gradient: `detach` one that is only a measure.
        Import the module that uses torch inside this method.
        """


def family_class(ruleset: Ruleset) -> type[Family]:
    return resolve_name(family_of(ruleset).value)
