from pathlib import Path

import numpy as np

from warboard.agents import load_agent
from warboard.engine import Batch

EXAMPLE = Path(__file__).parents[2] / "examples" / "mcts.py"


def standing(game, agent, games, **options):
    batch = Batch(game, games, **options)
    batch.run([agent, "random"], 10**6, restart=False)
    return batch.potentials(np.zeros(games, int), final=True)


def test_it_gains_on_random_play_in_both_games():
    for game, games, rounds in [("wwii-half", 24, 15), ("aa-1939", 6, 2)]:
        searched, random = (
            standing(game, load_agent(spec, game), games, max_rounds=rounds).mean()
            for spec in (EXAMPLE, "random")
        )
        assert searched > random + 0.02


def test_a_game_does_not_depend_on_the_others_of_its_view():
    agent = load_agent(f"{EXAMPLE}:simulations=6", "wwii-half")
    many, alone = (standing("wwii-half", agent, games, max_rounds=8) for games in (5, 1))
    assert many[0] == alone[0]
