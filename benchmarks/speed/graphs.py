"""A task with graph observations, against a full game with plain ones."""

from statistics import median

from warboard.benchmarks.speed.ours import batch_workload
from warboard.benchmarks.speed.workload import Row
from warboard.engine.ruleset import Ruleset

TASK, FULL_GAME = "skirmish", "aa-1939"
SIZE = 32
_ROUNDS_A_PASS = 3


def against_full_game(task: Ruleset, full_game: Ruleset, seconds: float, passes: int) -> Row:
    """The three take turns, and each ratio is the median of those within a round."""
    workloads = (
        batch_workload(task, SIZE, observation="graph"),
        batch_workload(task, SIZE),
        batch_workload(full_game, SIZE),
    )
    for workload in workloads:
        workload.warm_up(seconds)
    rounds = [[each.run(seconds) for each in workloads] for _ in range(_ROUNDS_A_PASS * passes)]
    rates = [[tally.decisions / tally.seconds for tally in tallies] for tallies in rounds]
    return {
        "game": task.name,
        "against": full_game.name,
        "size": SIZE,
        "decisions_per_second": median(graph for graph, _, _ in rates),
        "ratio": median(graph / full for graph, _, full in rates),
        "plain_ratio": median(plain / full for _, plain, full in rates),
    }
