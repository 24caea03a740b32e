"""How a bot plays 1939 against itself, and how long it takes over a round.

python -m warboard.benchmarks.bots AGENT GAMES
"""

import sys
import time

import numpy as np

from warboard.agents import load_agent
from warboard.engine import Batch, View
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.terms import Event, Power

_AT_ONCE = 50
_LATE = 20  # rounds
_LANDING = (Power.JAPAN, Power.UNITED_KINGDOM, Power.UNITED_STATES)


def survey(spec: str, games: int) -> dict[str, float]:
    """The share of games in which each thing happens, and the bot's milliseconds a round."""
    batch = Batch("aa-1939", min(games, _AT_ONCE), threads=1)
    agent, states = load_agent(spec, batch.ruleset), batch._states
    regions = anniversary_rules(batch.ruleset).regions
    agent.act(View(batch))  # loads the compiled code
    poland, paris = np.zeros((2, games), np.bool_)
    assaults = np.zeros((games, len(Power)), np.bool_)
    seconds, rounds = np.zeros(2), np.zeros(2)  # early and late
    for first in range(0, games, len(batch)):
        waiting = np.arange(min(len(batch), games - first))
        batch.reset(first + waiting, waiting)
        # The games keep in step, so that each call is within one round.
        for number in range(1, batch.ruleset.config["max_rounds"] + 1):
            late, live = int(number > _LATE), waiting
            rounds[late] += len(live)
            while len(live):
                started = time.perf_counter()
                actions = agent.act(View(batch, live))
                seconds[late] += time.perf_counter() - started
                batch.step(actions, live)
                waiting, live = (found[~batch.done[found]] for found in (waiting, live))
                entries = states["events"][live, 0]  # an order's first event
                ordered = (entries["event"] == Event.ASSAULT) & (states["event_count"][live] > 0)
                assaults[first + live[ordered], entries["power"][ordered]] = True
                for fallen, name, by in ((poland, "Poland", 1), (paris, "France", 4)):
                    german = states["owner"][live, regions.index(name)] == Power.GERMANY
                    fallen[first + live] |= german & (number <= by)
                live = live[states["round_number"][live] == number]
    return {
        "Poland falls in round 1": poland.mean(),
        "Paris falls by round 4": paris.mean(),
        **{
            f"{power.name.lower()} makes a landing": assaults[:, power].mean() for power in _LANDING
        },
        "milliseconds a round": 1000 * seconds.sum() / rounds.sum(),
        f"and after round {_LATE}": 1000 * seconds[1] / max(rounds[1], 1),
    }


if __name__ == "__main__":
    for what, figure in survey(sys.argv[1], int(sys.argv[2])).items():
        print(f"{what}: {figure:.3f}")
