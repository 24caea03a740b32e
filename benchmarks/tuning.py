"""Tuning a strategy's weights by self-play, with SciPy's differential evolution."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from numpy.typing import NDArray
from scipy.optimize import differential_evolution

from warboard.agents.anniversary.bots import following
from warboard.agents.anniversary.strategy import Strategy, load_strategy
from warboard.benchmarks.tournament.run import run_tournament
from warboard.configs.files import write_atomically
from warboard.configs.locks import claim_file
from warboard.configs.outputs import make_folders, writes
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.checks import whole_number
from warboard.engine.core import rng
from warboard.engine.ruleset import GameSource, Ruleset

# The weights that are tuned, and the range of each. The rest say what the strategy is for.
RANGES = {
    "income": (0.5, 5.0),
    "city": (2.0, 30.0),
    "odds": (0.5, 0.95),
    "thrift": (0.0, 0.6),
    "caution": (0.0, 1.5),
    "sea_caution": (0.0, 3.0),
    "retreat": (0.1, 0.6),
    "guard": (0.05, 0.8),
    "march": (0.15, 0.8),
    "embark": (1.0, 3.5),
    "navy": (0.2, 2.0),
}
_SPREAD = 0.2  # of the first candidates around the start, as a share of each range


def _standing(
    ruleset: Ruleset, strategy: Strategy, start: Strategy, games: int, seed: int
) -> dict[str, Any]:
    agents = {"tuned": following(strategy), "start": following(start)}
    results = run_tournament(ruleset, agents, games=games, seed=seed)
    return dict(results["cross_table"]["tuned"]["start"])


@writes("out")
def tune_strategy(
    game: GameSource,
    strategy: str | os.PathLike[str],
    out: Path,
    *,
    generations: int,
    population: int,
    games: int,
    seed: int,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Write to `out` the weights that score best against `strategy`, and test them on new seeds."""
    ruleset, start = anniversary_rules(game), load_strategy(strategy)
    whole_number("generations", generations, 1, 10_000)
    whole_number("population", population, 5, 10_000)
    whole_number("games", games, 2, 1_000_000)
    whole_number("seed", seed, 0, 2**31)
    make_folders(out)
    # Derived, so that no run tests on the games with which another searched.
    search_seed, test_seed = (rng.derive(seed, purpose) for purpose in range(2))
    tried, total = 0, population * (generations + 1)

    def candidate(weights: NDArray[np.float64]) -> Strategy:
        return start.model_copy(update=dict(zip(RANGES, weights.round(3).tolist(), strict=True)))

    def loss(weights: NDArray[np.float64]) -> float:
        nonlocal tried
        score = _standing(ruleset, candidate(weights), start, games, search_seed)["score"]
        tried += 1
        if progress is not None:
            progress(tried, total)
        return -score

    random = np.random.default_rng(seed)
    low, high = np.array(list(RANGES.values())).T
    noise = random.normal(0, _SPREAD, (population, len(RANGES))) * (high - low)
    noise[0] = 0
    first = np.clip([getattr(start, key) for key in RANGES] + noise, low, high)
    with claim_file(out):
        found = differential_evolution(
            loss, list(RANGES.values()), init=first, maxiter=generations, polish=False, seed=random
        )
        best = candidate(found.x)
        write_atomically(out, tomli_w.dumps(best.model_dump()).encode())
    return {
        "game": ruleset.name,
        "out": out,
        "candidates": tried,
        "weights": {key: getattr(best, key) for key in RANGES},
        # The best of many noisy scores is biased upwards, so it is measured again on other games.
        "test": _standing(ruleset, best, start, 4 * games, test_seed),
    }
