"""One run's games on one task: half on each side, against the task's opponent."""

import zlib
from collections import Counter
from typing import NamedTuple

import numpy as np

from warboard.benchmarks.study.arms import Arm
from warboard.benchmarks.study.playing import ArmPlayer
from warboard.benchmarks.suite.runs import Run
from warboard.benchmarks.suite.tasks import Task
from warboard.benchmarks.tournament.entrants import enter
from warboard.benchmarks.tournament.ratings import Floats
from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import within
from warboard.engine.core import rng
from warboard.engine.ruleset import sides_of

SIDES = 2
_AGENT = "agent"  # in the store. Under its own name, a run that was moved would get other games


class Match(NamedTuple):
    points: Floats  # (sides, games)
    distinct: int  # how many of the games are
    lineups: list[int]  # in the store, by side
    forfeits: int
    reasons: Counter[str]  # the commonest for those
    counts: Counter[str]  # of its own play

    @property
    def score(self) -> float:
        return round(float(self.points.mean()), 4)


def arm_of(task: Task, split: str, run: Run) -> Arm:
    ruleset = task.rules(split)
    agents = {_AGENT: run.source, task.opponent: task.opponent}
    with within(task.name):
        return Arm(f"{task.name}, {split}: {run.name}", Start(ruleset), enter(agents, ruleset), {})


def play(
    player: ArmPlayer, task: Task, split: str, run: Run, games: int, seed: int, *keys: int
) -> Match:
    """`keys` tell this match from the task's others, so that each has boards of its own.

    The luck of the boards and the dice is then part of the spread between runs.
    """
    arm = arm_of(task, split, run)
    for key in (zlib.crc32(f"{task.name} {split}".encode()), *keys):
        seed = rng.derive(seed, key)
    played = [
        player.play(arm, side, games // SIDES, rng.derive(seed, number))
        for number, side in enumerate(sides_of(arm.start.ruleset))
    ]
    reasons, counts = Counter[str](), Counter[str]()
    for _, row in played:
        for fault in row["forfeit_reasons"].get(_AGENT, ()):
            reasons[fault["reason"]] += fault["games"]
        counts.update(row["counts"].get(_AGENT, {}))
    return Match(
        np.array([points for points, _ in played]),
        sum(row["distinct_games"] for _, row in played),
        [row["lineup"] for _, row in played],
        sum(row["endings"]["forfeit"] for _, row in played),
        reasons,
        counts,
    )
