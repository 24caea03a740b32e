"""How a bot plays 1939 against itself, and how long it takes over a round.

python -m warboard.benchmarks.bots AGENT GAMES
"""

import sys
import time
from collections import Counter

import numpy as np

from warboard.agents import load_agent
from warboard.engine import Batch, EventKind, Game
from warboard.engine.play.places import Log
from warboard.engine.play.seating import Seating

_AT_ONCE = 50
_FALLS = {"Poland": 1, "France": 4}  # by which round
_LANDING = ("japan", "united_kingdom", "united_states")


def audit(spec: str, games: int) -> dict[str, float]:
    """The share of games in which each thing happens, and the milliseconds that a round takes."""
    agent = load_agent(spec, "aa-1939")
    Batch("aa-1939").run(agent, 1)  # loads the compiled code
    seen: Counter[str] = Counter()
    seconds = rounds = 0.0
    for first in range(0, games, _AT_ONCE):
        batch = Batch("aa-1939", min(_AT_ONCE, games - first), first, threads=1)
        seating, every = Seating(batch, [agent], log=True), np.arange(len(batch))
        seating.seat(every, [0] * len(batch.ruleset.seats))
        started = time.perf_counter()
        seating.play(every)
        seconds += time.perf_counter() - started
        rounds += seating.final("round_number").sum()
        for game in range(len(batch)):
            seen.update(_milestones(Game(batch.ruleset, first + game), seating.take_actions(game)))
    return {
        **{f"{name} falls by round {by}": seen[name] / games for name, by in _FALLS.items()},
        **{f"{power} makes a landing": seen[power] / games for power in _LANDING},
        "milliseconds a round": 1000 * seconds / rounds,
    }


def _milestones(game: Game, actions: Log) -> set[str]:
    """The territories that fall to Germany in time, and the powers that order a landing."""
    found: set[str] = set()
    for action in actions:
        now = game.round
        if now > max(_FALLS.values()) and found.issuperset(_LANDING):
            break
        game.step(action)
        for event in game.log:
            taken = event.kind == EventKind.CAPTURED and event.power == "germany"
            if taken and event.region and now <= _FALLS.get(event.region, 0):
                found.add(event.region)
            elif event.kind == EventKind.ASSAULT and event.power:
                found.add(event.power)
    return found


if __name__ == "__main__":
    for what, figure in audit(sys.argv[1], int(sys.argv[2])).items():
        print(f"{what}: {figure:.3f}")
