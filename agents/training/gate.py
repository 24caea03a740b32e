"""The games by which new weights must show that they beat the pool."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from warboard.agents.base import Agent
from warboard.agents.networks.checkpoint import Tensors
from warboard.engine.batch import Batch
from warboard.engine.play.places import UNLIMITED
from warboard.engine.ruleset import Ruleset, sides_of


class Duel(NamedTuple):
    """Games in which new weights take every other side, so that a half is par in any game."""

    weights: Tensors
    rival: Tensors
    games: int
    seed: int
    parity: int  # of the sides that `weights` take


def duels(
    weights: Tensors, rivals: Sequence[Tensors], games: int, seed: int, workers: int
) -> Iterator[Duel]:
    """Pairs of games on one seed, shared among the rivals in their order, in enough parts."""
    pairs = math.ceil(games / 2)
    for place, rival in enumerate(rivals):
        own = np.arange(len(range(place, pairs, len(rivals))))
        for part in np.array_split(own, math.ceil(workers / len(rivals))):
            for parity in range(2 if len(part) else 0):
                yield Duel(weights, rival, len(part), seed + place * pairs + int(part[0]), parity)


def scores(ruleset: Ruleset, player: Callable[[Tensors], Agent], duel: Duel) -> list[float]:
    """For each game: 1 if the new weights' best seat did better than the rival's, or 0.5, or 0."""
    sides, agents = sides_of(ruleset), (player(duel.weights), player(duel.rival))
    batch = Batch(ruleset, duel.games, duel.seed, threads=1)
    batch.run([agents[(k + duel.parity) % 2] for k in range(len(sides))], UNLIMITED, restart=False)
    ours = np.array([sides.index(side) % 2 == duel.parity for side in ruleset.sides])
    lead = batch.rewards[:, ours].max(axis=1) - batch.rewards[:, ~ours].max(axis=1)
    return (0.5 + 0.5 * np.sign(lead)).tolist()
