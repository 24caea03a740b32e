"""Measures the references of every task or of those named, and rewrites their file.

python -m warboard.benchmarks.suite.references [TASK...]
"""

import hashlib
import json
import sys
from typing import Any

from warboard.agents.registry import built_in_agents
from warboard.benchmarks.study.playing import arm_player
from warboard.benchmarks.suite import playing, tasks
from warboard.benchmarks.suite.runs import Run
from warboard.benchmarks.suite.tasks import TEST, Task
from warboard.benchmarks.tournament.runner import Runner
from warboard.configs.files import write_atomically
from warboard.engine import Batch

_BOTS = "random", "greedy", "general"
_SEED = 1_000_000_007  # so that a suite with the usual seeds plays other games
_GAMES, _LONG_GAMES = 10_000, 1000
_LONG_TASKS = "aa-1939", "aa-1939-even", "aa-1941", "aa-1942"
_SIGNATURE_GAMES, _SIGNATURE_STEPS = 8, 300


def scores(task: Task, games: int) -> dict[str, float]:
    bots = [bot for bot in _BOTS if bot in built_in_agents(task.rules())]
    with arm_player(None, Runner(), 0, None) as player:
        return {
            bot: playing.play(player, task, TEST, Run(bot, bot), games, _SEED, number).score
            for number, bot in enumerate(bots)
        }


def signature(task: Task) -> str:
    """A digest of the opponent's play in a few games. It changes if the boards or the bot do."""
    digest = hashlib.sha256()
    for split in task.splits:
        batch = Batch(task.rules(split), _SIGNATURE_GAMES, _SEED, threads=1)
        batch.run(task.opponent, _SIGNATURE_STEPS)
        digest.update(batch.observations.tobytes())
    return digest.hexdigest()[:16]


def measure(task: Task) -> dict[str, Any]:
    games = _LONG_GAMES if task.name in _LONG_TASKS else _GAMES
    return {
        "opponent": task.opponent,
        "games": games,
        "scores": scores(task, games),
        "config": task.digest(),
        "signature": signature(task),
    }


def row(name: str, measured: dict[str, Any]) -> str:
    """Of the manual's table."""
    shares = (
        f"{measured['scores'][bot]:.1%}" if bot in measured["scores"] else "" for bot in _BOTS
    )
    cells = f"`{name}`", f"`{measured['opponent']}`", *shares, f"{measured['games']:,}"
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    measured = dict(tasks.stored_references()) if sys.argv[1:] else {}
    for task in tasks.named_tasks(sys.argv[1:] or tasks.TASKS):
        measured[task.name] = measure(task)
        print(row(task.name, measured[task.name]), flush=True)
    stored = {"suite": tasks.SUITE_VERSION, "tasks": measured}
    write_atomically(tasks.REFERENCES, f"{json.dumps(stored, indent=1)}\n".encode())
