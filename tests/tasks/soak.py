"""Loads many boards of each task as ordinary games, and plays them to the end at random.

NUMBA_BOUNDSCHECK=1 python -m tests.tasks.soak 10000
"""

import sys

from tests.tasks.support import TASKS
from warboard.engine import Batch, Ending, Game

_AT_ONCE = 250
_MOST_DECISIONS = 20_000


def soak(task, split, boards):
    """Returns the decisions played."""
    decisions = 0
    for first in range(0, boards, _AT_ONCE):
        batch = Batch(task, min(_AT_ONCE, boards - first), first, split=split)
        for index, seed in enumerate(batch.seeds.tolist()):
            loaded = Game(batch.game(index).ruleset, seed)
            assert (loaded.observe() == batch.observations[index]).all(), (task, split, seed)
        decisions += batch.run("random", _MOST_DECISIONS, restart=False).decisions
        assert set(batch.endings.tolist()) <= {Ending.RULES, Ending.TIEBREAK}, (task, split, first)
        assert batch.final_observations.any(axis=1).all()
    return decisions


if __name__ == "__main__":
    half = int(sys.argv[1]) // 2
    for name in TASKS:
        played = soak(name, "train", half) + soak(name, "test", half)
        print(f"{name}: {2 * half:,} boards, {played:,} decisions", flush=True)
