"""Whether an analyst's chances of winning come true, in a tournament's stored games.

python -m warboard.benchmarks.calibration FILE.sqlite AGENT
"""

import os
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.agents import load_agent
from warboard.benchmarks.tournament.store import read_games
from warboard.engine import Game, View

_BANDS = 5


def forecasts(db: str | os.PathLike[str], spec: str) -> NDArray[np.float64]:
    """A row for the start of each round: the first side's chance, and the points that it got."""
    rows: list[tuple[float, float]] = []
    with read_games(db) as (start, games):
        analyst: Any = load_agent(spec, start.ruleset)
        for stored in games:
            if stored.ending != "forfeit":
                game = Game(start.ruleset, stored.seed, position=start.position)
                chances = analyst.win_chances(View.of(list(_rounds(game, stored.actions))))
                points = (stored.winners & 1) / max(stored.winners.bit_count(), 1)
                rows += [(chance, points) for chance in chances]
    return np.array(rows).reshape(-1, 2)


def _rounds(game: Game, actions: NDArray[np.unsignedinteger]) -> Iterator[Game]:
    seen = 0
    for action in actions:
        if game.round != seen:
            seen = game.round
            yield game.clone()
        game.step(action)


def bands(rows: NDArray[np.float64]) -> Iterator[tuple[int, float, float]]:
    """For each fifth of the scale that is used: the positions, their mean chance and points."""
    band = np.minimum(rows[:, 0] * _BANDS, _BANDS - 1).astype(int)
    for index in np.unique(band):
        chance, points = rows[band == index].mean(axis=0)
        yield int((band == index).sum()), chance, points


if __name__ == "__main__":
    found = forecasts(sys.argv[1], sys.argv[2])
    for positions, said, got in bands(found):
        print(f"{positions} positions: given {said:.1%}, scored {got:.1%}")
    error, blind = np.mean((found[:, 0] - found[:, 1]) ** 2), found[:, 1].var()
    print(f"Brier score {error:.3f}, and {blind:.3f} for always giving the mean")
