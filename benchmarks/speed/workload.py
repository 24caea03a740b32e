"""What every contender in the benchmark provides."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

LIBRARY = "warboard"
Row = dict[str, Any]

_UNITS = ("decisions", "turns", "games", "simulations")


@dataclass
class Tally:
    """The work done in a pass. A turn is one or more decisions."""

    decisions: int = 0
    turns: int = 0
    games: int = 0
    simulations: int = 0
    seconds: float = 0.0  # stepping, observing and masking; for a search, searching
    choosing_seconds: float = 0.0

    def add_game(self, started: float, choosing: float, decisions: int, turns: int) -> None:
        """One that has just ended. It spent `choosing` of its seconds on choosing actions."""
        self.seconds += time.perf_counter() - started - choosing
        self.choosing_seconds += choosing
        self.decisions += decisions
        self.turns += turns
        self.games += 1


@dataclass(frozen=True)
class Workload:
    """One library playing one game through one interface."""

    library: str
    game: str
    interface: str
    size: int  # games at once
    advance: Callable[[Tally], None]  # plays on a little, and adds to the tally
    whole_games: bool = True  # False where a pass of whole games would take too long

    def warm_up(self, seconds: float) -> None:
        """Compile, and take a batch past the openings that all its games start in."""
        self.advance(Tally())
        self.run(0 if self.whole_games else seconds)

    def run(self, seconds: float) -> Tally:
        """Play until as many games have ended as run at once, and for at least `seconds`."""
        tally, end = Tally(), time.perf_counter() + seconds
        least = self.size if self.whole_games else 0
        while not tally.seconds or tally.games < least or time.perf_counter() < end:
            self.advance(tally)
        return tally


def summarise(workload: Workload, tallies: Sequence[Tally]) -> Row:
    row: Row = {key: getattr(workload, key) for key in ("library", "game", "interface", "size")}
    for unit in _UNITS:
        row[f"{unit}_per_second"] = median(getattr(t, unit) / t.seconds for t in tallies)
    row["choosing_ns"] = median(1e9 * t.choosing_seconds / max(t.decisions, 1) for t in tallies)
    row["games"] = sum(tally.games for tally in tallies)
    return row


def label(row: Row) -> str:
    return row["game"] if row["library"] == LIBRARY else f"{row['library']} {row['game']}"


def any_legal(mask: NDArray[Any], random: np.random.Generator) -> int:
    legal = mask.nonzero()[0]
    return int(legal[int(random.random() * len(legal))])


def aec_workload(library: str, game: str, env: Any, turns: Callable[[int], int]) -> Workload:
    """PettingZoo's usual loop. `turns` gives a finished game's turns from its decisions."""
    random = np.random.default_rng(0)

    def play_game(tally: Tally) -> None:
        seed, decisions, choosing = int(random.integers(2**31)), 0, 0.0
        started = time.perf_counter()
        env.reset(seed=seed)
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            action = None
            if not (terminated or truncated):
                asked = time.perf_counter()
                action = any_legal(observation["action_mask"], random)
                decisions += 1
                choosing += time.perf_counter() - asked
            env.step(action)
        tally.add_game(started, choosing, decisions, turns(decisions))

    return Workload(library, game, "aec", 1, play_game)
