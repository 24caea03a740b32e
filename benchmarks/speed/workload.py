"""What every contender in the benchmark provides."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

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


@dataclass(frozen=True)
class Workload:
    """One library playing one game through one interface."""

    library: str
    game: str
    interface: str  # batch, copy, playout, loop, aec, search or odds
    size: int  # games at once
    advance: Callable[[Tally], None]  # plays on a little, and adds to the tally

    def run(self, seconds: float) -> Tally:
        """Play until as many games have ended as run at once, and for at least `seconds`."""
        tally, end = Tally(), time.perf_counter() + seconds
        while tally.games < self.size or time.perf_counter() < end:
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
                legal = observation["action_mask"].nonzero()[0]
                action = int(legal[int(random.random() * len(legal))])
                decisions += 1
                choosing += time.perf_counter() - asked
            env.step(action)
        tally.seconds += time.perf_counter() - started - choosing
        tally.choosing_seconds += choosing
        tally.decisions += decisions
        tally.turns += turns(decisions)
        tally.games += 1

    return Workload(library, game, "aec", 1, play_game)
